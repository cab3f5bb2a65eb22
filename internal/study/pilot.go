package study

import (
	"context"
	"errors"
	"math"
	"os"
	"time"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/question"
	"github.com/sbstat/sbstat/internal/study/runner"
	"github.com/sbstat/sbstat/internal/wording"
)

// Pilot tries the gates on a few items that the study will not use, and times a sample of each kind
// of work. It returns a row for each gate and, if none failed, for the minutes of each stage and of
// all. A failed gate is an error that comes with the rows. It locks nothing and keeps no capture, but
// leaves word of itself for the lock.
func (r Run) Pilot(ctx context.Context) ([]result.Row, error) {
	file, material, err := r.prepare(ctx)
	if err != nil {
		return nil, err
	}
	registered, err := r.registered(ctx, file, material, nil)
	if err != nil {
		return nil, err
	}
	stages, err := costliestStages(&registered.Spec, registered.Model.Layers)
	if err != nil {
		return nil, err
	}
	spec, few, enough := material.ForPilot(registered.Spec)
	if !enough {
		return nil, fault.Usage("%s: a pilot needs %d items beyond those that the study uses; "+
			"add items, or lower target.count", file.Place("target.count"), prompts.FewestPilotItems)
	}
	scratch, err := os.MkdirTemp("", "sbstat-pilot-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	registered.Spec = *spec
	maker := r.maker(lock.New(registered), file, few)
	maker.Dir = scratch
	clock := stopwatch{whole: material, few: few, seconds: map[plan.Work]float64{}}
	timed := runner.New(scratch, maker.Lock, func(stage plan.Stage) error {
		defer clock.note(stage, time.Now())
		return maker.Make(ctx, stage)
	})
	timed.Home = r.Dir
	gates, err := tryGates(timed, stages)
	if err != nil {
		return nil, err
	}
	rows, failed := gateRows(timed.Design, gates)
	if err := lock.AddPilot(r.Dir, lock.Pilot{Items: few.Fingerprints(), Failed: failed.Name}); err != nil {
		return nil, err
	}
	if failed.Name != "" {
		return rows, fault.Gate("in the pilot, %s", failed.Failure())
	}
	return append(rows, clock.minutes(stages)...), nil
}

// tryGates returns the gates that a pilot reached. It goes on past one that has too few items to tell.
func tryGates(r *runner.Runner, stages []plan.Stage) (gates []dossier.Gate, err error) {
	baseline, err := question.CheckArms(r)
	gates = baseline.Gates
	if stop, stopped := errors.AsType[*runner.Stop](err); stopped && stop.Status == dossier.TooFewItems {
		gates, err = append(gates, stop.Gate), nil
	}
	if err == nil {
		var passed []dossier.Gate
		passed, err = question.TrySteering(r, stages)
		gates = append(gates, passed...)
	}
	if stop, stopped := errors.AsType[*runner.Stop](err); stopped {
		return append(gates, stop.Gate), nil
	}
	return gates, err
}

// gateRows gives a gate 1 if it passed, 0 if it failed, and no number if the pilot cannot tell.
func gateRows(d *design.Design, gates []dossier.Gate) (rows []result.Row, failed wording.Gate) {
	for _, gate := range gates {
		worded := wording.WordsOf(d).Gate(gate, "") // nothing is locked, so a change needs no amendment
		row := result.New("gate", worded.Name, 1)
		row.N, row.Method = float64(d.Target.Count), worded.Detail
		switch gate.Status {
		case dossier.Failed:
			row.Estimate, failed = 0, worded
		case dossier.TooFewItems:
			row.Estimate = math.NaN()
			row.Notes.Add(fewItems, "the estimate would pass, but the pilot has too few items to be sure: "+
				"the study may have enough")
		}
		rows = append(rows, row)
	}
	return rows, failed
}

// A stopwatch learns from a pilot how long each kind of work takes.
type stopwatch struct {
	whole, few *prompts.Material
	seconds    map[plan.Work]float64 // for one token, in the latest capture of that kind
}

// note times a stage that has one capture. The samples come last, and so replace the rates of the
// stages that loaded the model.
func (s stopwatch) note(stage plan.Stage, began time.Time) {
	if len(stage.Captures) == 1 {
		c := stage.Captures[0]
		s.seconds[c.Work()] = time.Since(began).Seconds() / float64(c.Cost(s.few).Tokens)
	}
}

func (s stopwatch) minutes(stages []plan.Stage) (rows []result.Row) {
	add := func(name string, minutes float64) {
		row := result.New("minutes", name, minutes)
		row.Method = "scaled from small jobs, which share less work than large ones; if every dose and σ is coherent"
		rows = append(rows, row)
	}
	total := 0.0
	for _, stage := range stages {
		minutes := 0.0
		for _, c := range stage.Captures {
			minutes += s.seconds[c.Work()] * float64(c.Cost(s.whole).Tokens) / 60
		}
		add(stage.Name, minutes)
		total += minutes
	}
	add("total", total)
	return rows
}
