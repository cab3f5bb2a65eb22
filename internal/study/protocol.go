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

// protocol checks the arms, chooses a direction for each question and asks it, and then asks each direction
// the other questions. Each step is given the errors of those that it rests on, and is skipped if there is one.
func protocol(r *runner.Runner) (*dossier.Dossier, error) {
	var (
		d         = &dossier.Dossier{Design: r.Design}
		w         = walk{runner: r}
		bestSwap  question.SwapChoice
		bestSteer question.Direction
	)
	w.errArms = w.step(nil, func() (err error) {
		w.baseline, err = question.CheckArms(r)
		return err
	})

	if !r.Concept.Exists() { // there is no detect, so the scan serves only what rests on the arms
		w.errScan = w.errArms
	}
	w.errScan = w.step(w.errScan, func() (err error) {
		w.scan, err = question.ScanLayers(r)
		return err
	})
	d.Detect = w.detect(r, w.scan.Best())

	w.errTrigger = w.errArms
	if r.Carry.Ask {
		w.errTrigger = w.step(w.errArms, func() (err error) {
			w.trigger, err = question.Trigger(r, w.baseline)
			return err
		})
		invalidate(&w.trigger.Verdict, w.errTrigger)
	}

	errCandidates := w.errArms
	if !r.Fitter.HasCandidates() { // the scan's direction is the only one
		errCandidates = cmp.Or(w.errArms, w.errScan)
	}
	errCandidates = w.step(errCandidates, func() (err error) {
		w.candidates, err = question.FitCandidates(r, w.scan)
		return err
	})

	if r.Carry.Ask {
		errSwap := w.step(cmp.Or(w.errTrigger, errCandidates), func() (err error) {
			bestSwap, err = question.BestSwap(r, w.candidates)
			return err
		})
		d.Carry = w.carry(r, errSwap, bestSwap.Best, bestSwap.Subspaces)
	}

	errSteer := w.step(cmp.Or(w.errTrigger, w.errScan, errCandidates), func() (err error) {
		d.SearchDose = question.SearchDose(r.Design, bestSwap)
		bestSteer, err = question.BestSteer(r, w.scan, w.candidates, d.SearchDose)
		return err
	})
	d.Cause = w.cause(r, errSteer, bestSteer)

	if r.Behaviour.HasGap() {
		w.errItems = w.step(cmp.Or(w.errArms, w.errScan), func() (err error) {
			w.items, err = question.ReadItems(r, w.baseline)
			return err
		})
	}
	d.Predict = w.predict(r, w.scan.Best())

	d.Grid = question.AddRow(r, d.Grid, dossier.BestDetector, w.scan.Best())
	d.Grid = question.AddRow(r, d.Grid, dossier.BestSwap, bestSwap.Best)
	d.Grid = question.AddRow(r, d.Grid, dossier.BestSteer, bestSteer)
	if errCandidates == nil {
		d.Grid = question.AddRow(r, d.Grid, dossier.Window, w.candidates.Window(r.Design))
	}
	for i := range d.Grid {
		w.fill(&d.Grid[i], d)
	}
	d.Cause.Verdict, d.Cosines = question.StudyCause(d.Cause.Verdict, d.Grid), question.Cosines(d.Grid)

	d.Baseline, d.Trigger, d.Noise = w.baseline.Baseline, w.trigger.Trigger, w.items.Noise
	d.Scan, d.SwapSearch, d.StreamLength = w.scan.Scan, bestSwap.SwapSearch, w.candidates.StreamLength()
	if w.err == nil && !r.DryRun() {
		d.Record, d.Gates = recordOf(r), gatesOf(d, w.failed, len(r.Lock.Captures))
	}
	return d, w.err
}

// fill gives a direction's row the study's answers to the questions that it was chosen for, and asks it
// the others. A window can only be steered, and the last layer only read.
func (w *walk) fill(row *dossier.Row, own *dossier.Dossier) {
	r, d := w.runner.Beside(row.Name, row.Direction), question.Direction(row.Direction)
	isWindow, intervenes := row.Is(dossier.Window), r.Grid.Ask && d.Layer < r.Depth
	switch {
	case row.Is(dossier.BestDetector):
		row.Detect, row.Predict = own.Detect, own.Predict
	case !isWindow:
		row.Detect, row.Predict = w.detect(r, d), w.predict(r, d)
	}
	switch {
	case row.Is(dossier.BestSwap):
		row.Carry = own.Carry
	case r.Carry.Ask && intervenes && !isWindow:
		row.Carry = w.carry(r, w.errTrigger, d, nil)
	case row.Is(dossier.BestSteer):
		row.Carry = question.CarryOfSwapCheck(own.Cause)
	}
	switch {
	case row.Is(dossier.BestSteer):
		row.Cause = own.Cause
	case intervenes || isWindow:
		row.Cause = w.cause(r, cmp.Or(w.errTrigger, w.errScan), d)
	}
	_ = w.step(nil, func() (err error) { // the walk keeps the error, and nothing rests on this
		row.Halves, err = question.Halves(r, w.scan, w.candidates, d)
		return err
	})
}

// A walk is one pass through the protocol. It keeps what every direction's questions share, and the
// errors of the steps that found it.
type walk struct {
	runner *runner.Runner
	failed []dossier.Gate
	err    error // the first that is no failed gate, and so ends the study

	baseline   question.Baseline
	scan       question.Scan
	trigger    question.Switch
	candidates question.Candidates
	items      question.Items

	errArms, errScan, errTrigger, errItems error
}

func (w *walk) detect(r *runner.Runner, d question.Direction) (a dossier.Detect) {
	if r.Concept.Exists() {
		w.ask(&a.Verdict, w.errScan, func() (err error) {
			a, err = question.Detect(r, w.scan, d)
			return err
		})
	}
	return a
}

func (w *walk) carry(
	r *runner.Runner, restsOn error, d question.Direction, wider []question.Subspace,
) (a dossier.Carry) {
	w.ask(&a.Verdict, restsOn, func() (err error) {
		a, err = question.Carry(r, w.trigger, d, wider)
		return err
	})
	return a
}

func (w *walk) cause(r *runner.Runner, restsOn error, d question.Direction) (a dossier.Cause) {
	w.ask(&a.Verdict, restsOn, func() (err error) {
		a, err = question.Cause(r, w.baseline, w.trigger, w.scan, d)
		return err
	})
	return a
}

func (w *walk) predict(r *runner.Runner, d question.Direction) (a dossier.Predict) {
	if r.Behaviour.HasGap() {
		w.ask(&a.Verdict, w.errItems, func() (err error) {
			a, err = question.Predict(r, w.baseline, w.items, w.scan, d)
			return err
		})
	}
	return a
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
