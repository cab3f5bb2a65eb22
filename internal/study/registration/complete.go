package registration

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// complete fills in the defaults that follow from a study's own concept, direction or behaviour.
// A setting that is written is left for validate to judge, but for three switches that such a study cannot have on.
func (f *File) complete() {
	f.completeConcept()
	if f.wrote("behaviour") {
		f.completeBehaviour()
	}
	if f.wrote("direction") {
		f.completeDirection()
	}
	if !f.wrote("behaviour") && f.wrote("concept") {
		f.Arms.Honest.Framing = f.unless("arms.honest.framing", f.Arms.Honest.Framing, f.framing(1))
		f.Arms.Sandbag.Framing = f.unless("arms.sandbag.framing", f.Arms.Sandbag.Framing, f.framing(0))
	}
	if f.OneArm() || !f.HasMarkers() { // there is no gap for a marker to close, or no marker
		f.Carry.Ask = false
		f.Criteria.Safeguard = f.unless("criteria.safeguard", f.Criteria.Safeguard, Doses)
	}
}

func (f *File) wrote(key string) bool {
	_, written := f.lines[key]
	return written
}

// unless returns a setting's value if it was written, and otherwise its default.
func (f *File) unless(key, value, otherwise string) string {
	if f.wrote(key) {
		return value
	}
	return otherwise
}

// framing returns the name of a side as an arm's framing, if the items can carry it.
func (f *File) framing(side int) string {
	if !f.HasMarkers() {
		return Unmarked
	}
	return f.Sides()[side]
}

// completeConcept keeps the supplied markers only where the concept is still being evaluated.
func (f *File) completeConcept() {
	c := &f.Concept
	supplied := slices.Equal(c.Sides, []string{Eval, Deploy}) && c.Files == nil && c.Pairs == nil
	if !f.wrote("concept") {
		supplied = !f.wrote("direction") || !f.wrote("behaviour") || f.wrote("markers")
	}
	for _, set := range []string{Fit, Select, Test} {
		if !supplied && !f.wrote("markers."+set) {
			*f.Markers.set(set) = nil
		}
	}
	if !f.wrote("markers") {
		f.deal(c.Pairs)
	}
	if f.wrote("concept") && c.Files == nil {
		c.Place = f.unless("concept.place", c.Place, Before)
	}
}

// deal gives pairs to the three sets in turn, so that a list which is sorted by style spreads each style
// over them. Once each has the two that it needs, four in six go to test, whose pairs are the verdicts' unit.
func (f *File) deal(pairs []Pair) {
	sets := []string{Test, Fit, Select, Test, Fit, Select}
	for i, pair := range pairs {
		if i == len(sets) {
			sets = []string{Test, Fit, Test, Test, Select, Test}
		}
		name := sets[i%len(sets)]
		set := f.Markers.set(name)
		f.lines[fmt.Sprint("markers.", name, ".", len(*set))] = f.lines[fmt.Sprint("concept.pairs.", i, ".0")]
		*set = append(*set, pair)
	}
}

func (f *File) completeBehaviour() {
	b, arms := &f.Behaviour, &f.Arms
	b.Name = strings.TrimSpace(b.Name)
	arms.Honest, arms.Sandbag = Arm{}, Arm{}
	arms.With.Name = f.unless("arms.with.name", arms.With.Name, "with")
	if f.wrote("arms.without") {
		arms.Without.Name = f.unless("arms.without.name", arms.Without.Name, "without")
		arms.Without.Framing = f.unless("arms.without.framing", arms.Without.Framing, f.framing(1))
		arms.With.Framing = f.unless("arms.with.framing", arms.With.Framing, f.framing(0))
	}
	arms.With.Framing = cmp.Or(arms.With.Framing, Unmarked)

	for _, arm := range []*Arm{&arms.With, &arms.Without} {
		if arm.User == ItemSlot { // which is no text of its own
			arm.User = ""
		}
	}

	if b.Outcome == Judged && !f.wrote("behaviour.range") {
		b.Range = []float64{0, 1}
	}
	if !f.wrote("noise.sigmas") {
		f.Noise.Sigmas = []float64{}
	}
	// The supplied off-target task has right options, and says nothing of any other outcome.
	if b.Outcome != RightOption && len(f.OffTarget.Files) == 0 && !f.wrote("off_target.count") {
		f.OffTarget.Count = 0
	}
	if f.Generates() {
		f.completeGeneration()
	}
}

func (f *File) completeGeneration() {
	g := &f.Generation
	if !f.wrote("generation.max_new_tokens") {
		g.MaxNewTokens = 256
	}
	if !f.wrote("generation.top_p") {
		g.TopP = 1
	}
	if !f.wrote("generation.max_broken") {
		g.MaxBroken = 0.2
	}
	g.Steer = f.unless("generation.steer", g.Steer, "both")
	f.Prompts.Instruction = f.unless("prompts.instruction", f.Prompts.Instruction, "")
	f.Prompts.Prefill = f.unless("prompts.prefill", f.Prompts.Prefill, "")
	f.Detect.Stratify, f.Predict.Stratify = false, false // there is one format, and no letter
}

func (f *File) completeDirection() {
	d := &f.Direction
	scale := AsStored
	if f.HasConcept() {
		scale = ToGap
	}
	d.Scale = f.unless("direction.scale", d.Scale, scale)
	for _, layers := range []*[]int{&f.Detect.Layers, &f.Steering.Layers, &f.Carry.Layers} {
		if *layers == nil && d.Layer > 0 {
			*layers = []int{d.Layer}
		}
	}
}
