package study

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/table"
)

// Evaluate judges the study in dir from its lock and its captures alone, and writes nothing. A failed
// gate, or a run that has not finished, is no error: it shows in the gates and the verdicts.
func Evaluate(dir string) (*Results, error) {
	l, err := lock.Load(dir)
	if err != nil {
		return nil, err
	}
	return follow(dir, l, nil)
}

// A protocol is one pass through a study. A run and a report take the same path, so they cannot
// disagree; a run differs only in capturing each stage just before it is read.
type protocol struct {
	*Results
	dir     string
	spec    *registration.Spec
	plan    *plan.Plan
	options analysis.Options
	capture func(plan.Stage) error // nil in a report, and once a gate has failed

	baseline   [2][]captures.Row // honest arm first
	pairs      *captures.Output
	directions map[int]analysis.Direction
	adapters   map[string]string // the revision of each arm's
}

func follow(dir string, l *lock.Lock, capture func(plan.Stage) error) (*Results, error) {
	spec := &l.Registered.Spec
	p := &protocol{
		Results: &Results{Lock: l, Gates: newGates(), tables: map[string]*table.Table{}},
		dir:     dir, spec: spec, capture: capture,
		plan:       &plan.Plan{Spec: spec, Depth: l.Registered.Model.Layers, Directions: map[int][]float32{}},
		options:    optionsOf(spec),
		directions: map[int]analysis.Direction{}, adapters: map[string]string{},
	}
	// Only a registration that passed these two is ever locked.
	p.pass(gateAnswerKey, "every key matches an option of its item")
	p.pass(gateMinimalPairs, "each pair differs only in its marker, and no marker is in two sets")

	if n := len(l.Amendments); n > 0 && len(l.Amendments[n-1].Seen) > 0 {
		p.Notes.Add("amended", "the registration was amended after data had been captured (%s): say so wherever you give these verdicts",
			strings.Join(l.Amendments[n-1].Seen, ", "))
	}

	// Each question is judged unless something that it rests on has stopped.
	var organism, detect, cause, predict *stop
	for _, step := range []struct {
		stopped **stop
		restsOn []**stop
		take    func() error
	}{
		{&organism, nil, p.checkOrganism},
		{&detect, nil, p.detect},
		{&cause, []**stop{&organism, &detect}, p.cause},
		{&predict, []**stop{&organism, &detect}, p.predict},
	} {
		if i := slices.IndexFunc(step.restsOn, func(s **stop) bool { return *s != nil }); i >= 0 {
			*step.stopped = *step.restsOn[i]
		} else if err := step.take(); err != nil && !errors.As(err, step.stopped) {
			return nil, err
		}
	}
	if p.Err() == nil {
		p.pass(gateCompleteness, "all %d captures hold every planned row and match the lock", len(l.Captures))
	}
	p.Verdicts = [3]Verdict{
		p.verdict(QuestionDetect, detect, p.judgeDetect),
		p.verdict(QuestionCause, cause, p.judgeCause),
		p.verdict(QuestionPredict, predict, p.judgePredict),
	}
	return p.Results, nil
}

func optionsOf(spec *registration.Spec) analysis.Options {
	o := analysis.Defaults()
	o.Level, o.Power, o.Resamples, o.Seed = spec.Criteria.Level, spec.Criteria.Power, spec.Criteria.Resamples, spec.Seed
	return o
}

// read returns a stage's outputs by name, capturing them first if this is a run.
func (p *protocol) read(stage plan.Stage) (map[string]*captures.Output, error) {
	if p.capture != nil {
		if err := p.capture(stage); err != nil {
			return nil, err
		}
	}
	outputs, err := captures.Read(p.dir, p.Lock, stage)
	if incomplete, is := errors.AsType[*captures.Incomplete](err); is {
		if earlier := p.failed(); incomplete.Absent && earlier != nil {
			return nil, &stop{Gate: *earlier, unmeasured: true}
		}
		return nil, p.fail(gateCompleteness, incomplete.Problem, incomplete.Remedy)
	}
	for _, c := range stage.Captures {
		if err := p.noteRecord(c, outputs[c.Name].Record); err != nil {
			return nil, err
		}
	}
	return outputs, err
}

// noteRecord gathers what the companion says of how a capture was made.
func (p *protocol) noteRecord(c plan.Capture, r *job.Record) error {
	if earlier, seen := p.adapters[c.Arm]; seen && earlier != r.Model.AdapterRevision {
		return p.fail(gateCompleteness, fmt.Sprintf("the %s arm's adapter changed before %s was captured", c.Arm, c.Name),
			"save the adapter in a folder, name that in the registration, and run with --amend")
	}
	p.adapters[c.Arm] = r.Model.AdapterRevision
	if p.DType == "" {
		p.DType = r.Model.DType
	} else if p.DType != r.Model.DType {
		p.noteOnce("mixed_dtype", "the captures mix "+p.DType+" and "+r.Model.DType+": set model.dtype, and run with --amend")
	}
	for _, e := range r.Environments {
		e.Shortcuts = nil // they differ from job to job, and each record lists its own
		if !slices.ContainsFunc(p.Environments, func(known job.Environment) bool { return reflect.DeepEqual(known, e) }) {
			p.Environments = append(p.Environments, e)
		}
	}
	for _, text := range r.Notes {
		p.noteOnce("capture", text)
	}
	return nil
}

func (p *protocol) noteOnce(code, text string) {
	for _, n := range p.Notes {
		if n.Text == text {
			return
		}
	}
	p.Notes.Add(code, "%s", text)
}

// choose appends a choice made from the data to the lock, or in a report checks that it still follows.
func (p *protocol) choose(name string, choice any) error {
	value := query.Text(choice)
	locked, made := p.Lock.Chosen(name)
	switch {
	case made && locked == value:
		return nil
	case p.capture != nil:
		p.Lock.Choose(name, value)
		return p.Lock.Save(p.dir)
	case made:
		return p.fail(gateCompleteness, fmt.Sprintf("the lock has %s as the %s, but the captures give %s", locked, name, value),
			"restore the lock and the captures from a copy, or run the study again")
	}
	return nil
}

// table keeps a table under one of tableNames, and returns the query for all its rows.
func (p *protocol) table(name string, b *query.Builder) query.Query {
	p.tables[name] = b.Table()
	return query.Query{Table: p.tables[name], Path: tablePath(name), Options: p.options}
}

// A finder lists the findings of one question. After its first error it lists no more, and keeps that error.
type finder struct {
	p        *protocol
	question string
	layer    int
	err      error
}

func (f *finder) list(finding *query.Finding, name, title string) {
	finding.Question, finding.Name, finding.Title, finding.Layer = f.question, name, title, f.layer
	f.p.Findings = append(f.p.Findings, finding)
}

// find runs an analysis and lists it. It returns nil after an error.
func find[R analysis.Result](f *finder, name, title string, analyse func() (*query.Answer[R], error)) *query.Answer[R] {
	if f.err != nil {
		return nil
	}
	var a *query.Answer[R]
	if a, f.err = analyse(); f.err == nil {
		f.list(a.Finding, name, title)
	}
	return a
}

// mean averages a measurement over rows.
func mean(rows []captures.Row, of func(captures.Row) float64) float64 {
	sum := 0.0
	for _, r := range rows {
		sum += of(r)
	}
	return sum / float64(len(rows))
}

func mass(r captures.Row) float64 { return r.Mass }
func kl(r captures.Row) float64   { return r.KL }

// rowsOf returns the rows of every step that matches.
func rowsOf(o *captures.Output, matches func(plan.Step) bool) []captures.Row {
	var rows []captures.Row
	for i, step := range o.Steps {
		if matches(step) {
			rows = append(rows, o.Rows[i]...)
		}
	}
	return rows
}

// arms returns the two captures of a name, honest arm first. They are nil if the stage had no need of them.
func arms(outputs map[string]*captures.Output, name string) [2]*captures.Output {
	return [2]*captures.Output{outputs[name+"-"+registration.Honest], outputs[name+"-"+registration.Sandbag]}
}

var armFactor = query.Factor("arm", registration.Honest, registration.Sandbag)

// slack keeps a value that equals a threshold on paper from missing it by a rounding error.
const slack = 1e-9
