package question

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/runner"
	"github.com/sbstat/sbstat/stats"
)

// TryArms is a pilot's first step. It returns the gates of CheckArms. A pilot is small, so one fails
// only if its interval rules out that the study passes it. Any other that did not pass is undecided,
// and keeps the status that the study would give it.
func TryArms(r *runner.Runner) (gates []dossier.Gate, undecided []bool, err error) {
	b, err := measureArms(r)
	for _, gate := range b.Gates {
		open := gate.Failed() && mayPass(r.Design, gate)
		gates, undecided = append(gates, gate), append(undecided, open)
		if gate.Failed() && !open {
			break
		}
	}
	return gates, undecided, err
}

func mayPass(s *design.Design, gate dossier.Gate) bool {
	switch found := gate.Detail.(type) {
	case dossier.Usable: // no mean of shares varies more than a proportion does
		n := float64(s.Target.Count)
		interval, err := stats.Wilson(min(1, slices.Min(found.Shares))*n, n, s.Criteria.Level)
		return err != nil || interval.High >= s.Gates.MinAnswerMass
	case dossier.Ability:
		return !(found.Accuracy.High <= found.Chance)
	case dossier.Gap:
		return !(max(s.Behaviour.Sign*found.Diff.Low, s.Behaviour.Sign*found.Diff.High) < s.Gates.MinGap)
	}
	return false
}

// MeasureArms returns what the arms do unsteered, with every gate that could be measured.
func MeasureArms(r *runner.Runner) (dossier.Baseline, error) {
	b, err := measureArms(r)
	return b.Baseline, err
}

// A SteeringTrial is what TrySteering found.
type SteeringTrial struct {
	Passed []dossier.Gate
	Layer  int
	Limit  *dossier.DoseLimit // nil if a gate failed first
}

// TrySteering is a pilot's second step. It tries the hook with a real direction from the middle of the
// searched layers, and then has a sample of each kind of work in the whole study's stages captured, for
// the caller to time. It returns nothing of what a direction does to the outcome.
func TrySteering(r *runner.Runner, stages []plan.Stage) (trial SteeringTrial, err error) {
	scan, err := ScanLayers(r)
	if err != nil {
		return trial, err
	}
	candidates, err := FitCandidates(r, scan)
	if err != nil {
		return trial, err
	}
	d := scan.Best()
	if r.SearchesSteering() {
		d = middle(candidates.at(r.Steering.Layers))
	}
	p := steeringPlan{design: r.Design, judged: d, all: []Direction{d}, doses: r.Steering.Doses}
	outputs, err := readChecked(r, p.coherenceStage())
	if err != nil {
		return trial, err
	}
	hook, err := checkZeroDose(outputs["hook"], r.Gates.HookTolerance)
	if err != nil {
		return trial, err
	}
	trial.Passed, trial.Layer = []dossier.Gate{hook}, d.Layer
	most := slices.Max(design.Sizes(r.Steering.Doses))
	largest, err := coherentDoses(r, "dose", []Direction{d}, most)
	if err != nil {
		return trial, err
	}
	trial.Limit = &dossier.DoseLimit{Registered: most, Coherent: largest[0], ByKL: r.LimitsKL()}
	for i, sample := range samplesOf(&r.Lock.Registered.Spec, stages, d.Vector) {
		sample.Name = fmt.Sprint("sample-", i+1)
		if stage := plan.NewStage(sample.Name, sample); sample.Work().Op == job.Noise {
			_, err = readChecked(r, stage)
		} else {
			_, err = r.Read(stage)
		}
		if err != nil {
			return trial, err
		}
	}
	if len(r.Noise.Sigmas) > 0 {
		trial.Passed = append(trial.Passed, dossier.Gate{Name: dossier.RestoreGate, Status: dossier.Passed})
	}
	return trial, nil
}

// samplesOf returns the largest capture of each kind of work, with a few of its steps and with a real
// vector in place of their stand-ins.
func samplesOf(spec *registration.Spec, stages []plan.Stage, vector []float32) []plan.Capture {
	const mostSteps = 8
	size := func(c plan.Capture) int { return len(c.Steps) * prompts.Size(spec, c.Set) }
	largest := map[plan.Work]plan.Capture{}
	for _, stage := range stages {
		for _, c := range stage.Captures {
			if known, seen := largest[c.Work()]; !seen || size(c) > size(known) {
				largest[c.Work()] = c
			}
		}
	}
	byName := func(a, b plan.Capture) int { return cmp.Compare(a.Name, b.Name) }
	samples := slices.SortedFunc(maps.Values(largest), byName)
	for i, c := range samples {
		steps := make([]plan.Step, min(len(c.Steps), mostSteps))
		for k := range steps {
			steps[k] = c.Steps[k*len(c.Steps)/len(steps)]
			if op := steps[k].Op; op == job.Add || op == job.Ablate || op == job.Swap {
				// The companion would run equal steps only once.
				steps[k].Vector, steps[k].Basis, steps[k].Onto = slices.Concat(vector[k:], vector[:k]), nil, nil
				steps[k].Window = nil
			}
		}
		samples[i].Steps = steps
		if c.Set == prompts.OffTarget {
			samples[i].Set = prompts.Target
		}
	}
	return samples
}
