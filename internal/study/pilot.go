package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"time"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/question"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/runner"
	"github.com/sbstat/sbstat/internal/wording"
)

// A pilot starts on firstItems. A gate that those leave undecided, and a comparison of prompts, get
// as many as the study has, within these limits.
const firstItems, leastItems, mostItems = 24, 96, 300

// pilotLevel is that of a pilot's intervals, unless the study's is higher. It looks twice, and must
// seldom fail what the study would pass.
const pilotLevel = 0.99

// A pilot has runners work on spare items, in a folder that is then removed.
type pilot struct {
	Run
	file       *registration.File
	material   *prompts.Material
	registered lock.Registered
	scratch    string
	tried      []string // the fingerprints of its items
}

func (r Run) startPilot(ctx context.Context) (p *pilot, err error) {
	p = &pilot{Run: r}
	if p.file, p.material, err = r.prepare(ctx); err != nil {
		return nil, err
	}
	if p.registered, err = r.registered(ctx, p.file, p.material, nil); err != nil {
		return nil, err
	}
	if _, _, enough := p.material.ForPilot(p.registered.Spec, firstItems); !enough {
		return nil, fault.Usage("%s: a pilot needs %d items beyond those that the study uses; "+
			"add items, or lower target.count", p.file.Place("target.count"), prompts.FewestPilotItems)
	}
	p.scratch, err = os.MkdirTemp("", "sbstat-pilot-")
	return p, err
}

func (p *pilot) moreItems() int { return min(max(p.file.Target.Count, leastItems), mostItems) }

// runner returns one for a registration with up to so many items, and the clock that times it. The
// runners share their folder, so the companion computes no row twice.
func (p *pilot) runner(ctx context.Context, spec registration.Spec, items int) (*runner.Runner, stopwatch) {
	small, few, _ := p.material.ForPilot(spec, items)
	registered := p.registered
	registered.Spec = *small
	maker := p.maker(lock.New(registered), p.file, few)
	maker.Dir = p.scratch
	if small.Target.Count > len(p.tried) {
		p.tried = few.Fingerprints()
	}
	clock := stopwatch{whole: p.material, few: few, seconds: map[plan.Work]float64{}}
	r := runner.New(p.scratch, maker.Lock, func(stage plan.Stage) error {
		defer clock.note(stage, time.Now())
		return maker.Make(ctx, stage)
	})
	r.Home = p.Dir
	return r, clock
}

// Pilot tries the gates on items that the study will not use, and times a sample of each kind of work.
// It returns a row for each gate and, if none failed, for the largest coherent dose and for the minutes
// of each stage and of all. A failed gate is an error that comes with the rows. It locks nothing and
// keeps no capture, but leaves word of itself for the lock.
func (r Run) Pilot(ctx context.Context) ([]result.Row, error) {
	p, err := r.startPilot(ctx)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(p.scratch)
	rows, failed, err := p.try(ctx)
	if err != nil {
		return nil, err
	}
	if err := lock.AddPilot(r.Dir, lock.Pilot{Items: p.tried, Failed: failed.Name}); err != nil {
		return nil, err
	}
	if failed.Name != "" {
		return rows, fault.Gate("in the pilot, %s", failed.Failure())
	}
	return rows, nil
}

func (p *pilot) try(ctx context.Context) (rows []result.Row, failed wording.Gate, err error) {
	spec := p.registered.Spec
	stages, err := costliestStages(&spec, p.registered.Model.Layers)
	if err != nil {
		return nil, failed, err
	}
	spec.Criteria.Level = max(spec.Criteria.Level, pilotLevel)
	timed, clock := p.runner(ctx, spec, firstItems)
	add := func(d *design.Design, gate dossier.Gate, undecided bool) {
		worded := wording.WordsOf(d).Gate(gate, "") // nothing is locked, so a change needs no amendment
		rows = append(rows, gateRow(worded, d.Target.Count, gate.Status, undecided))
		if gate.Failed() && !undecided {
			failed = worded
		}
	}
	stopped := func(err error) error {
		if stop, is := errors.AsType[*runner.Stop](err); is {
			add(timed.Design, stop.Gate, false)
			return nil
		}
		return err
	}

	arms := timed
	gates, undecided, err := question.TryArms(arms)
	last := len(gates) - 1 // which is the one that failed for certain, if any did
	if err == nil && slices.Contains(undecided, true) && (undecided[last] || !gates[last].Failed()) {
		arms, _ = p.runner(ctx, spec, p.moreItems())
		gates, undecided, err = question.TryArms(arms)
	}
	for i, gate := range gates {
		add(arms.Design, gate, undecided[i])
	}
	if err := stopped(err); err != nil || failed.Name != "" {
		return rows, failed, err
	}

	trial, err := question.TrySteering(timed, stages)
	for _, gate := range trial.Passed {
		add(timed.Design, gate, false)
	}
	if err := stopped(err); err != nil || failed.Name != "" {
		return rows, failed, err
	}
	return slices.Concat(rows, []result.Row{doseRow(timed.Design, trial)}, clock.minutes(stages)), failed, nil
}

// gateRow gives a gate 1 if it passed, 0 if it failed, and no number if the pilot cannot tell.
func gateRow(gate wording.Gate, items int, status dossier.Status, undecided bool) result.Row {
	row := result.New("gate", gate.Name, 1)
	row.N, row.Method = float64(items), gate.Detail
	switch {
	case undecided && status == dossier.TooFewItems:
		row.Estimate = math.NaN()
		row.Notes.Add(fewItems, "the estimate would pass, but the pilot has too few items to be sure: "+
			"the study may have enough")
	case undecided:
		row.Estimate = math.NaN()
		row.Notes.Add(mayFail, "the estimate would fail the %s gate, but the pilot has too few items to be sure; "+
			"if it does, %s", gate.Name, gate.Advice)
	case gate.Failed:
		row.Estimate = 0
	}
	return row
}

func doseRow(d *design.Design, trial question.SteeringTrial) result.Row {
	row := result.New("dose", "largest_coherent", trial.Limit.Coherent)
	row.Method = fmt.Sprintf("up to the largest that is registered, at layer %d", trial.Layer)
	if d.Fitter.Fits() {
		row.Method += "; the study will choose its own direction"
	}
	if trial.Limit.Coherent < trial.Limit.Registered {
		row.Notes.Add(smallDoses, "%s", wording.WordsOf(d).DoseLimit(*trial.Limit))
	}
	return row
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
