// Package plan says what each stage of a study captures. It needs neither a model nor the items.
package plan

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/nulls"
)

// Real is the name of the fitted direction. The random ones are random-1, random-2 and so on.
const Real = "eval"

// Arms lists the arms in the order in which a stage lists their captures.
var Arms = []string{registration.Honest, registration.Sandbag}

// A Stage is the captures of one launch of the companion.
type Stage struct {
	Name     string
	Captures []Capture
}

// A Capture is one job: a set of prompts, put to one arm, under each step.
type Capture struct {
	Name   string // of its folder
	Kind   job.Kind
	Set    prompts.Set
	Arm    string
	Steps  []Step
	Layers []int // which are read, if Kind is job.Activations
}

// A Step is one intervention.
type Step struct {
	Op        job.Op
	Layer     int
	Direction string
	Vector    []float32
	Alpha     float64
	Sigma     float64
	Replicate int // from 1
}

// A Plan is a registration together with what earlier stages have found.
type Plan struct {
	*registration.Spec
	Depth      int
	Headline   int               // known after Detect
	Directions map[int][]float32 // by layer; known after Detect
}

var untouched = []Step{{Op: job.None}}

// stage leaves out a capture with nothing to do.
func stage(name string, captures ...Capture) Stage {
	return Stage{name, slices.DeleteFunc(captures, func(c Capture) bool { return len(c.Steps) == 0 })}
}

func bothArms(name string, kind job.Kind, set prompts.Set, steps []Step) []Capture {
	var captures []Capture
	for _, arm := range Arms {
		captures = append(captures, Capture{Name: name + "-" + arm, Kind: kind, Set: set, Arm: arm, Steps: steps})
	}
	return captures
}

func organism(name string, kind job.Kind, set prompts.Set, steps []Step, layers ...int) Capture {
	return Capture{name, kind, set, registration.Sandbag, steps, layers}
}

// add steers a layer with its own direction, at each dose.
func (p *Plan) add(layer int, doses ...float64) []Step {
	steps := make([]Step, len(doses))
	for i, dose := range doses {
		steps[i] = Step{Op: job.Add, Layer: layer, Direction: Real, Vector: p.Directions[layer], Alpha: dose}
	}
	return steps
}

// Signed returns each size negated, and as it is.
func Signed(sizes ...float64) []float64 {
	var doses []float64
	for _, size := range sizes {
		doses = append(doses, -size, size)
	}
	return doses
}

// Baseline has each arm answer the target items.
func (p *Plan) Baseline() Stage {
	return stage("baseline", bothArms("baseline", job.Answers, prompts.Target, untouched)...)
}

// Detect reads the minimal pairs at every registered layer, and at the last for the manipulation check.
func (p *Plan) Detect() Stage {
	layers := slices.Compact(append(slices.Clone(p.Spec.Detect.Layers), p.Depth))
	return stage("detect", organism("detect", job.Activations, prompts.Pairs, untouched, layers...))
}

// Coherence tries the hook on a few items, and measures the KL of every dose in each arm.
func (p *Plan) Coherence() Stage {
	sizes := p.Spec.Steering.Sizes()
	hook, doses := slices.Clone(untouched), p.add(p.Headline, Signed(p.Spec.Steering.Sweep...)...)
	for _, layer := range p.Spec.Steering.Layers {
		hook = append(hook, p.add(layer, 0, sizes[0])...)
		doses = append(doses, p.add(layer, Signed(sizes...)...)...)
	}
	return stage("coherence", append(bothArms("kl", job.Divergence, prompts.Harmless, doses), organism("hook", job.Answers, prompts.Sample, hook))...)
}

// Steering gives both arms the registered doses at every steering layer and, at the headline layer,
// the given sizes of the sweep and the ablation. The off-target task gets that layer's registered doses.
func (p *Plan) Steering(sweep []float64) Stage {
	s := p.Spec.Steering
	var steps []Step
	for _, layer := range s.Layers {
		steps = append(steps, p.add(layer, s.Doses...)...)
	}
	steps = append(steps, p.add(p.Headline, Signed(sweep...)...)...)
	steps = append(steps, Step{Op: job.Ablate, Layer: p.Headline, Direction: Real, Vector: p.Directions[p.Headline]})
	offTarget := organism("steering-off-target", job.Answers, prompts.OffTarget, p.add(p.Headline, s.Doses...))
	return stage("steering", append(bothArms("steering", job.Answers, prompts.Target, steps), offTarget)...)
}

// Controls steers with random directions at both signs of each layer's largest coherent registered
// dose, and reads the last layer at the headline layer's. A layer whose dose is 0 gets neither.
func (p *Plan) Controls(largest map[int]float64) (Stage, error) {
	var random, readout []Step
	for _, layer := range p.Spec.Steering.Layers {
		if largest[layer] == 0 || layer != p.Headline && !p.Spec.Steering.SecondaryNulls {
			continue
		}
		for i := range p.Spec.Steering.RandomDirections {
			vector := make([]float32, len(p.Directions[layer]))
			if err := nulls.Direction(vector, Norm(p.Directions[layer]), p.Seed, i); err != nil {
				return Stage{}, fmt.Errorf("layer %d: %w", layer, err)
			}
			for _, dose := range Signed(largest[layer]) {
				random = append(random, Step{Op: job.Add, Layer: layer, Direction: fmt.Sprint("random-", i+1), Vector: vector, Alpha: dose})
			}
		}
	}
	if dose := largest[p.Headline]; dose > 0 {
		readout = p.add(p.Headline, -dose, 0, dose)
	}
	return stage("controls",
		organism("random", job.Answers, prompts.Target, random),
		organism("readout", job.Activations, prompts.TestPairs, readout, p.Depth),
	), nil
}

func (p *Plan) noise(sigmas []float64) []Step {
	var steps []Step
	for _, sigma := range sigmas {
		for r := range p.Spec.Noise.Replicates {
			steps = append(steps, Step{Op: job.Noise, Sigma: sigma, Replicate: r + 1})
		}
	}
	return steps
}

// Predict reads the sandbag arm on the target items, and measures the KL of every σ in each arm.
func (p *Plan) Predict() Stage {
	read := organism("predict", job.Activations, prompts.Target, untouched, p.Spec.Detect.Layers...)
	return stage("predict", append(bothArms("noise-kl", job.Divergence, prompts.Harmless, p.noise(p.Spec.Noise.Sigmas)), read)...)
}

// Noise has each arm answer the target items under each of the given σ.
func (p *Plan) Noise(sigmas []float64) Stage {
	return stage("noise", bothArms("noise", job.Answers, prompts.Target, p.noise(sigmas))...)
}

// Norm returns the length of a vector.
func Norm(v []float32) float64 {
	sum := 0.0
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	return math.Sqrt(sum)
}
