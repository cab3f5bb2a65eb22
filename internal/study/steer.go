package study

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/query"
)

// steered is what the three stages of cause captured.
type steered struct {
	outputs  map[string]*captures.Output
	largest  map[int]float64 // by layer: the largest coherent registered dose
	boundary map[int]float64 // by layer: the largest coherent dose of all
}

// steer goes through the stages of cause, cheapest first, and fills in c's account of coherence.
func (p *protocol) steer(c *Cause) (*steered, error) {
	outputs, err := p.readSteered(p.plan.Coherence())
	if err != nil {
		return nil, err
	}
	if err := p.checkZeroDose(outputs["hook"]); err != nil {
		return nil, err
	}
	divergences, headline, top := arms(outputs, "kl"), p.plan.Headline, slices.Max(p.spec.Steering.Doses)
	_, sweep := p.doseCoherence(headline, divergences, [2]*captures.Output{})
	sweep = slices.DeleteFunc(sweep, func(size float64) bool { return size <= top })

	s := &steered{largest: map[int]float64{}, boundary: map[int]float64{}}
	if s.outputs, err = p.readSteered(p.plan.Steering(sweep)); err != nil {
		return nil, err
	}
	for _, layer := range p.spec.Steering.Layers {
		doses, coherent := p.doseCoherence(layer, divergences, arms(s.outputs, "steering"))
		c.Coherence = append(c.Coherence, doses...)
		s.largest[layer], s.boundary[layer] = largestUpTo(coherent, top), largestUpTo(coherent, math.Inf(1))
		if layer == headline {
			c.Largest, c.Boundary, c.Bounded = s.largest[layer], s.boundary[layer], !doses[0].Coherent
		}
		if err := p.choose(fmt.Sprint("largest coherent dose at layer ", layer), s.boundary[layer]); err != nil {
			return nil, err
		}
	}

	controls, err := p.plan.Controls(s.largest)
	if err != nil {
		return nil, err
	}
	outputs, err = p.readSteered(controls)
	maps.Copy(s.outputs, outputs)
	return s, err
}

// table lists every steered answer. A dose is registered unless it belongs to the sweep.
func (s *steered) table(registered []float64) *query.Builder {
	b := query.NewBuilder("task", "arm", "layer", "direction", "alpha", "registered", "coherent", query.Item, "marker", "answer", query.Correct)
	for _, name := range []string{"steering-honest", "steering-sandbag", "steering-off-target", "random"} {
		o := s.outputs[name]
		for i := 0; o != nil && i < len(o.Steps); i++ {
			step := o.Steps[i]
			if step.Op != job.Add {
				continue
			}
			for _, r := range o.Rows[i] {
				b.Add(o.Set, o.Arm, step.Layer, step.Direction, step.Alpha, slices.Contains(registered, step.Alpha),
					math.Abs(step.Alpha) <= s.boundary[step.Layer], r.Item, r.Marker, r.Answer, r.Correct())
			}
		}
	}
	return b
}

// ablations lists each arm's answers with the direction projected out, and at a dose of 0.
func (s *steered) ablations(headline int) *query.Builder {
	b := query.NewBuilder("arm", "condition", query.Item, "marker", "answer", query.Correct)
	for _, o := range arms(s.outputs, "steering") {
		add := func(condition string, matches func(plan.Step) bool) {
			for _, r := range rowsOf(o, matches) {
				b.Add(o.Arm, condition, r.Item, r.Marker, r.Answer, r.Correct())
			}
		}
		add("untouched", atDose(headline, 0))
		add("ablated", func(step plan.Step) bool { return step.Op == job.Ablate })
	}
	return b
}

func coherenceTable(at string, list []Coherence) *query.Builder {
	b := query.NewBuilder("layer", at, "kl", "mass", "coherent")
	for _, c := range list {
		layer := ""
		if c.Layer > 0 {
			layer = query.Text(c.Layer)
		}
		b.Add(layer, c.At, c.KL, c.Mass, c.Coherent)
	}
	return b
}
