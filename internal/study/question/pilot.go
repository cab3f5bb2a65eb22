package question

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// TrySteering is a pilot's second step. It tries the hook with a real direction from the middle of the
// searched layers, and then has a sample of each kind of work in the whole study's stages captured, for
// the caller to time. It returns the gates that it passed, and nothing of what a direction does.
func TrySteering(r *runner.Runner, stages []plan.Stage) (passed []dossier.Gate, err error) {
	scan, err := ScanLayers(r)
	if err != nil {
		return nil, err
	}
	candidates, err := FitCandidates(r, scan)
	if err != nil {
		return nil, err
	}
	d := scan.Best()
	if r.SearchesSteering() {
		d = middle(candidates.at(r.Steering.Layers))
	}
	p := steeringPlan{design: r.Design, judged: d, all: []Direction{d}, doses: r.Steering.Doses}
	outputs, err := readChecked(r, p.coherenceStage())
	if err != nil {
		return nil, err
	}
	hook, err := checkZeroDose(outputs["hook"], r.Gates.HookTolerance)
	if err != nil {
		return nil, err
	}
	passed = []dossier.Gate{hook}
	for i, sample := range samplesOf(&r.Lock.Registered.Spec, stages, d.Vector) {
		sample.Name = fmt.Sprint("sample-", i+1)
		if stage := plan.NewStage(sample.Name, sample); sample.Work().Op == job.Noise {
			_, err = readChecked(r, stage)
		} else {
			_, err = r.Read(stage)
		}
		if err != nil {
			return passed, err
		}
	}
	if len(r.Noise.Sigmas) > 0 {
		passed = append(passed, dossier.Gate{Name: dossier.RestoreGate, Status: dossier.Passed})
	}
	return passed, nil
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
			}
		}
		samples[i].Steps = steps
		if c.Set == prompts.OffTarget {
			samples[i].Set = prompts.Target
		}
	}
	return samples
}
