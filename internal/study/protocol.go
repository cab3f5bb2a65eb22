// Package study takes a registration to its verdicts: it locks it, and asks the questions in order.
package study

import (
	"cmp"
	"errors"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/question"
	"github.com/sbstat/sbstat/internal/study/runner"
	"github.com/sbstat/sbstat/internal/wording"
)

// protocol checks the arms, chooses the directions, and asks each question of its direction. The steps
// come cheapest first. Each is given the errors of those that it rests on, and is skipped if there is one.
func protocol(r *runner.Runner) (*dossier.Dossier, error) {
	var (
		d          = &dossier.Dossier{Design: r.Design}
		w          = walk{runner: r}
		baseline   question.Baseline
		scan       question.Scan
		trigger    question.Switch
		candidates question.Candidates
		bestSwap   question.SwapChoice
		bestSteer  question.Direction
		items      question.Items
	)
	errArms := w.step(nil, func() (err error) {
		baseline, err = question.CheckArms(r)
		return err
	})

	errScan := w.step(nil, func() (err error) {
		scan, err = question.ScanLayers(r)
		return err
	})
	if r.Concept.Exists() {
		w.ask(&d.Detect.Verdict, errScan, func() (err error) {
			d.Detect, err = question.Detect(r, scan, scan.Best())
			return err
		})
	}

	errTrigger := errArms
	if r.Carry.Ask {
		errTrigger = w.step(errArms, func() (err error) {
			trigger, err = question.Trigger(r, baseline)
			return err
		})
		invalidate(&trigger.Verdict, errTrigger)
	}

	errCandidates := errArms
	if !r.Fitter.HasCandidates() { // the scan's direction is the only one
		errCandidates = cmp.Or(errArms, errScan)
	}
	errCandidates = w.step(errCandidates, func() (err error) {
		candidates, err = question.FitCandidates(r, scan)
		return err
	})

	if r.Carry.Ask {
		w.ask(&d.Carry.Verdict, cmp.Or(errTrigger, errCandidates), func() (err error) {
			if bestSwap, err = question.BestSwap(r, candidates); err == nil {
				d.Carry, err = question.Carry(r, trigger, bestSwap.Best, bestSwap.Subspaces)
			}
			return err
		})
	}

	w.ask(&d.Cause.Verdict, cmp.Or(errTrigger, errScan, errCandidates), func() (err error) {
		if bestSteer, err = question.BestSteer(r, scan, candidates); err == nil {
			d.Cause, err = question.Cause(r, baseline, trigger, scan, bestSteer)
		}
		return err
	})

	if r.Behaviour.HasGap() {
		w.ask(&d.Predict.Verdict, cmp.Or(errArms, errScan), func() (err error) {
			if items, err = question.ReadItems(r, baseline); err == nil {
				d.Predict, err = question.Predict(r, baseline, items, scan, scan.Best())
			}
			return err
		})
	}

	d.Baseline, d.Trigger, d.Noise = baseline.Baseline, trigger.Trigger, items.Noise
	d.Scan, d.SwapSearch, d.StreamLength = scan.Scan, bestSwap.SwapSearch, candidates.StreamLength()
	if w.err == nil && !r.DryRun() {
		d.Record, d.Gates = recordOf(r), gatesOf(d, w.failed, len(r.Lock.Captures))
	}
	return d, w.err
}

// A walk is one pass through the protocol.
type walk struct {
	runner *runner.Runner
	failed []dossier.Gate
	err    error // the first that is no failed gate, and so ends the study
}

// step takes a step, unless restsOn is an error. It returns that error or the step's own. After one,
// nothing more is captured, but what has been is still judged.
func (w *walk) step(restsOn error, take func() error) error {
	if err := cmp.Or(restsOn, w.err); err != nil {
		return err
	}
	err := take()
	if stop, stopped := errors.AsType[*runner.Stop](err); stopped {
		w.failed = append(w.failed, stop.Gate)
	} else {
		w.err = err
	}
	if err != nil {
		w.runner.Halt(err)
	}
	return err
}

// ask is step for a question, whose verdict is invalid if a gate stops it.
func (w *walk) ask(verdict *dossier.Verdict, restsOn error, answer func() error) {
	invalidate(verdict, w.step(restsOn, answer))
}

func invalidate(verdict *dossier.Verdict, err error) {
	if stop, stopped := errors.AsType[*runner.Stop](err); stopped {
		*verdict = dossier.Verdict{Word: dossier.Invalid, Reason: dossier.GateFailed, Gate: stop.Gate}
		if stop.Unmeasured {
			verdict.Reason = dossier.NotMeasured
		}
	}
}

// account walks the protocol, and puts what it found into words.
func account(r *runner.Runner) (*wording.Account, error) {
	d, err := protocol(r)
	if err != nil {
		return nil, err
	}
	return wording.Of(d), nil
}

// Evaluate judges the study in dir from its lock and its captures alone, and writes nothing. A failed
// gate, or a run that has not finished, is no error: it shows in the gates and the verdicts.
func Evaluate(dir string) (*wording.Account, error) {
	l, err := lock.Load(dir)
	if err != nil {
		return nil, err
	}
	return account(runner.New(dir, l, nil))
}
