package question

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/study/runner"
	"github.com/sbstat/sbstat/internal/table"
)

// A steeringPlan is the directions that cause steers with, and their doses.
type steeringPlan struct {
	design *design.Design
	judged Direction
	all    []Direction // the judged one and, under a layer rule that does not search, each other layer's
	doses  []float64   // that may be judged: ascending, and of one sign or the same at both
	sweep  []float64   // larger sizes for the judged direction, which are exploratory
}

// planSteering settles the doses, before any test item is steered.
func planSteering(r *runner.Runner, scan Scan, d Direction) (p steeringPlan, err error) {
	p = steeringPlan{design: r.Design, judged: d, all: []Direction{d}, doses: r.Steering.Doses, sweep: r.Steering.Sweep}
	if !r.SearchesSteering() {
		p.all = nil
		for _, layer := range r.Steering.Layers {
			p.all = append(p.all, scan.directionAt(layer, d))
		}
	}
	if r.Steering.FitDoses {
		top := p.top()
		largest, err := coherentDoses(r, "dose", []Direction{d}, top)
		if err != nil {
			return p, err
		}
		p.doses = scaled(p.doses, cmp.Or(largest[0], top)/top) // if none was found, the usual check will say so
	}
	return p, nil
}

// fitControls fits each unrelated contrast as d was fitted, and brings it to the same length at each layer.
// Which of its sides comes first means nothing, so it takes the sign that moves the outcome in the
// expected way on the search items.
func fitControls(r *runner.Runner, d Direction, dose float64) ([]Direction, error) {
	var contrasts []plan.Capture
	for _, name := range r.Steering.Controls {
		contrasts = append(contrasts, differencesCapture(r.Behaviour, prompts.Contrast(name), 1, d.layers()))
	}
	outputs, err := r.Read(plan.NewStage("contrasts", contrasts...))
	if err != nil {
		return nil, err
	}
	var controls []Direction
	for i, name := range r.Steering.Controls {
		var vector []float32
		for _, layer := range d.layers() {
			part := fitOf(outputs[contrasts[i].Name].Differences[layer], d.Fit)
			if plan.Norm(part) > 0 { // a model that cannot read the markers makes no difference of them
				vector = append(vector, times(part, plan.Norm(d.at(layer))/plan.Norm(part))...)
			}
		}
		if len(vector) == len(d.Vector) {
			controls = append(controls, d.named(name, vector))
		}
	}
	swings, err := searchSwings(r, "signs", controls, slices.Repeat([]float64{dose}, len(controls)))
	for i, swing := range swings {
		if swing < 0 {
			controls[i].Vector = times(controls[i].Vector, -1)
		}
	}
	return controls, err
}

func (p steeringPlan) sizes() []float64 { return design.Sizes(p.doses) }

// top returns the size of the largest dose that may be judged.
func (p steeringPlan) top() float64 { return slices.Max(p.sizes()) }

// onSuspect returns a capture of the suspect arm.
func (p steeringPlan) onSuspect(name string, kind job.Kind, set prompts.Set, steps []plan.Step) plan.Capture {
	return plan.Capture{Name: name, Kind: kind, Set: set, Arm: p.design.Behaviour.Suspect(), Steps: steps}
}

// coherenceStage tries the hook on a few items, and measures the KL of every dose in each arm.
func (p steeringPlan) coherenceStage() plan.Stage {
	hook, doses := slices.Clone(plan.Untouched), p.judged.add(p.design.Signed(p.sweep...)...)
	for _, d := range p.all {
		hook = append(hook, d.add(0, slices.Max(p.design.Signed(p.sizes()[0])))...)
		doses = append(doses, d.add(p.design.Signed(p.sizes()...)...)...)
	}
	kl := plan.Capture{Name: "kl", Kind: job.Divergence, Set: prompts.Harmless, Steps: doses}
	divergences := kl.InArms(p.design.Behaviour.Steered())
	kind := job.Divergence
	if p.design.Behaviour.HasOptions() {
		kind = job.Answers
	}
	return plan.NewStage("coherence", append(divergences, p.onSuspect("hook", kind, prompts.Sample, hook))...)
}

// steeringStage gives both arms the doses of every direction and, of the judged one, the given sizes
// of the sweep and the ablation. The off-target task gets the judged direction's doses.
func (p steeringPlan) steeringStage(sweep []float64) plan.Stage {
	b := p.design.Behaviour
	var steps []plan.Step
	for _, d := range p.all {
		steps = append(steps, d.add(p.doses...)...)
	}
	steps = append(steps, p.judged.add(p.design.Signed(sweep...)...)...)
	steps = append(steps, p.judged.step(job.Ablate))
	all := plan.Capture{Name: "steering", Kind: b.Kind(), Set: prompts.Target, Steps: steps}.InArms(b.Steered())
	if p.design.OffTarget.Count > 0 {
		all = append(all, p.onSuspect("steering-off-target", b.Kind(), prompts.OffTarget, p.judged.add(p.doses...)))
	}
	return plan.NewStage("steering", all...)
}

// control steers with random directions at the two ends of each layer's judged doses, and at the judged
// layer's with the named controls too. A layer whose dose is 0 gets none of these.
func (s *steered) control(r *runner.Runner) (err error) {
	if s.named, err = fitControls(r, s.judged, s.top()); err != nil {
		return err
	}
	var controls []Direction
	for _, d := range s.all {
		if s.largest[d.Layer] == 0 || d.Site != s.judged.Site && !r.Steering.SecondaryNulls {
			continue
		}
		random, err := d.random(r.Steering.RandomDirections, r.Seed)
		if err != nil {
			return err
		}
		controls = append(controls, random...)
	}
	controls = append(controls, s.named...)
	sizes := make([]float64, len(controls))
	for i, control := range controls {
		sizes[i] = s.largest[control.Layer]
	}
	answers := s.onSuspect("random", r.Behaviour.Kind(), prompts.Target, atEnds(r.Design, controls, sizes))
	outputs, err := readChecked(r, plan.NewStage("controls", answers))
	maps.Copy(s.outputs, outputs)
	s.controlled = true
	return err
}

// steered is what the stages of a steeringPlan captured.
type steered struct {
	steeringPlan
	hook      dossier.Gate
	outputs   captures.Outputs
	coherence []dossier.Coherence // of every dose but 0 of every direction
	largest   map[int]float64     // by layer: the largest coherent dose that may be judged
	boundary  map[int]float64     // by layer: the largest coherent dose of all

	controlled bool        // random directions were run too,
	named      []Direction // and these of unrelated contrasts, at the judged direction's site and length
}

// steer goes through a plan's stages, cheapest first, so that no answers are paid for at a dose of
// the sweep that the KL rules out.
func steer(r *runner.Runner, p steeringPlan, baseline Baseline) (steered, error) {
	s := steered{steeringPlan: p, largest: map[int]float64{}, boundary: map[int]float64{}}
	outputs, err := readChecked(r, p.coherenceStage())
	if err != nil {
		return s, err
	}
	if s.hook, err = checkZeroDose(outputs["hook"], r.Gates.HookTolerance); err != nil {
		return s, err
	}
	arms, top := r.Behaviour.Steered(), p.top()
	evidence := coherenceEvidence{design: r.Design, untouched: baseline.rows, divergences: outputs.InArms("kl", arms)}
	_, allowed := evidence.ofDoses(p.judged, slices.Concat(p.sizes(), p.sweep))
	sweep := slices.DeleteFunc(allowed, func(size float64) bool { return size <= top })

	if s.outputs, err = readChecked(r, p.steeringStage(sweep)); err != nil {
		return s, err
	}
	evidence.answers = s.outputs.InArms("steering", arms)
	for _, d := range p.all {
		sizes := p.sizes()
		if d.Site == p.judged.Site {
			sizes = slices.Concat(sizes, p.sweep)
		}
		doses, coherent := evidence.ofDoses(d, sizes)
		s.coherence = append(s.coherence, doses...)
		s.largest[d.Layer], s.boundary[d.Layer] = largestUpTo(coherent, top), largestUpTo(coherent, math.Inf(1))
		choice := fmt.Sprint("largest coherent dose at layer ", d.Layer)
		if err := r.Choose(choice, table.FormatNumber(s.boundary[d.Layer])); err != nil {
			return s, err
		}
	}
	return s, nil
}

// judgedDose returns the largest dose of the judged direction that the verdict may rest on, or 0.
func (s steered) judgedDose() float64 { return s.largest[s.judged.Layer] }

// inArm returns an arm's answers to the target items.
func (s steered) inArm(arm design.Arm) *captures.Output {
	return s.outputs[plan.ArmName("steering", arm)]
}

// ends returns a capture's answers at the lowest and the highest judged dose.
func (s steered) ends(o *captures.Output) (lowest, highest []captures.Row) {
	from, to := s.design.Ends(s.judgedDose())
	return o.Where(s.judged.atDose(from)), o.Where(s.judged.atDose(to))
}

// endsFactor sets the highest judged dose against the lowest.
func (s steered) endsFactor() table.Factor {
	lowest, highest := s.design.Ends(s.judgedDose())
	return query.Factor("alpha", lowest, highest)
}

// answers lists every steered answer. A dose is registered unless it belongs to the sweep.
func (s steered) answers() *table.Builder {
	b := s.design.Behaviour
	t := newReplyTable(b, "task", "arm", "layer", "direction", "alpha", "registered", "coherent")
	arms := s.outputs.InArms("steering", b.Steered())
	for _, o := range append(arms[:], s.outputs["steering-off-target"], s.outputs["random"]) {
		for step, r := range o.Each() {
			if step.Op == job.Add {
				registered := slices.Contains(s.doses, step.Alpha)
				coherent := math.Abs(step.Alpha) <= s.boundary[step.Layer]
				t.add(r, o.Set, o.Arm.Name, step.Layer, step.Direction, step.Alpha, registered, coherent)
			}
		}
	}
	return t.Builder
}
