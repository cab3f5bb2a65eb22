package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/did"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// DiDSpec describes two arms under two conditions. Outcome is one column, split by Arm and Condition,
// or four: the reference arm before and after, then the other arm before and after.
type DiDSpec struct {
	Outcome        []string
	Arm, Condition table.Factor
	Margin         float64 // of equivalence; 0 for no test
	Range          Range
	Size           Size
	CI             string // auto (or empty), or t
}

// DiDResult holds the four cells' means and the difference between the arms' changes.
type DiDResult struct {
	Spec                   DiDSpec
	Level                  float64
	Binary                 bool
	Arms, Conditions       [2]string        // names, reference first
	Means                  [2][2]result.Row // by arm, then condition
	DiD, MDE               result.Row
	Equivalence, NRequired *result.Row
}

// Rows implements Result.
func (r *DiDResult) Rows() []result.Row {
	means := &r.Means
	return present(&means[0][0], &means[0][1], &means[1][0], &means[1][1],
		&r.DiD, &r.MDE, r.Equivalence, r.NRequired)
}

// DiD estimates how much more the other arm changed between the conditions than the reference arm did.
func DiD(t *table.Table, spec DiDSpec, given Options) (*DiDResult, error) {
	o := given.forOutcome(spec.Range, spec.CI, spec.Margin)
	cells, err := spec.cells(t)
	if err != nil {
		return nil, err
	}
	r := &DiDResult{Spec: spec, Level: o.Level}
	estimate := r.fromItems
	if spec.Size.Given() {
		estimate = r.fromRates
	}
	g, err := estimate(t, cells, o)
	if err != nil {
		return nil, err
	}
	bounds := r.noteBounds(g.scale)
	r.DiD.Notes.Join(bounds)
	if r.MDE, err = mdeRow("", r.DiD.SE, r.DiD.N, o); err != nil || spec.Margin == 0 {
		return r, err
	}
	r.Equivalence.Notes.Join(bounds)
	shortfall := r.MDE.Estimate / spec.Margin
	required := result.New("n_required", "", numeric.Ceil(r.DiD.N*shortfall*shortfall))
	required.Method, required.Notes = "items for an MDE of "+phrase.Short(spec.Margin), r.MDE.Notes
	r.NRequired = &required
	raises := func(cell int) bool { return cell == 0 || cell == 3 }
	err = boundEquivalence([]*result.Row{r.Equivalence}, g, spec.Margin, given, raises,
		func(o Options) (*DiDResult, error) { return DiD(t, spec, o) })
	return r, cmp.Or(g.checkMargin(spec.Margin), err)
}

// fromRates is fromItems for four published rates.
func (r *DiDResult) fromRates(t *table.Table, cells []int, o Options) (_ *aligned, err error) {
	var rates []rate
	var dropped int
	for _, outcome := range r.Spec.Outcome { // one with four cells, or four with one
		own, lacking, err := readRates(t, cells, 4/len(r.Spec.Outcome), outcome, r.Spec.Size, o)
		if err != nil {
			return nil, err
		}
		rates, dropped = append(rates, own...), max(dropped, lacking)
	}
	terms, term := r.name()
	for cell, rate := range rates {
		if rate.N == 0 {
			return nil, fmt.Errorf("%s has no rate, or no n; check the columns named", terms[cell])
		}
		if r.Means[cell/2][cell%2], err = rate.meanRow(terms[cell], o); err != nil {
			return nil, err
		}
	}
	s, err := rateDifference(rates[1], rates[0]).plus(-1, rates[2]).plus(1, rates[3]).summary(o)
	r.Binary, r.DiD, r.Equivalence = true, o.row("did", term, s), o.equivalenceRow(s)
	noteDropped(&r.DiD.Notes, dropped, 0, "")
	return &aligned{scale: rateScale()}, err
}

// fromItems fills the means, the estimate and the test of equivalence.
func (r *DiDResult) fromItems(t *table.Table, cells []int, o Options) (*aligned, error) {
	n := 4 / len(r.Spec.Outcome)
	o = o.withUnit(t, cells, n, n > 1)
	g, err := alignOutcomes(t, o, cells, n, r.Spec.Outcome...)
	if err != nil {
		return nil, err
	}
	g.expect(o, 0, 1)
	g.expect(o, 2, 3)
	v, halves := g.Values, keepWholeArms(g.Values)
	o.scale = g.Range
	reference, other := did.Arm{Before: v[0], After: v[1]}, did.Arm{Before: v[2], After: v[3]}
	s, err := did.Estimate(reference, other, g.design(o), o.stats())
	if err != nil {
		return nil, fmt.Errorf("%w; check --item and the columns named", err)
	}
	terms, term := r.name()
	r.Binary, r.DiD, r.Equivalence = g.binary(v...), o.row("did", term, s), o.equivalenceRow(s)
	noteDropped(&r.DiD.Notes, g.Dropped, halves, "both conditions in an arm")
	for cell, values := range v {
		if r.Means[cell/2][cell%2], err = meanRow(terms[cell], values, g.units, o); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// keepWholeArms blanks an item in an arm where it has only one condition, so that the four means give
// the estimate, and counts those.
func keepWholeArms(v [][]float64) (halves int) {
	for arm := range slices.Chunk(v, 2) {
		before, after := slices.Clone(arm[0]), slices.Clone(arm[1]) // they may be the table's own
		arm[0], arm[1] = before, after
		for item := range before {
			if math.IsNaN(before[item]) != math.IsNaN(after[item]) {
				before[item], after[item] = math.NaN(), math.NaN()
				halves++
			}
		}
	}
	return halves
}

// cells places each row in one of the four cells, or all in one if the cells are columns.
func (s DiDSpec) cells(t *table.Table) ([]int, error) {
	switch {
	case len(s.Outcome) == 4 && s.Arm.Column == "" && s.Condition.Column == "":
		return make([]int, t.Len()), nil
	case len(s.Outcome) != 1 || s.Arm.Column == "" || s.Condition.Column == "":
		return nil, fault.Usage("give --outcome COL with --arm, --condition and --item, or four --outcome columns: " +
			"the reference arm before and after, then the other arm before and after")
	}
	arms, errArm := t.Sides(s.Arm)
	conditions, errCondition := t.Sides(s.Condition)
	if err := cmp.Or(errArm, errCondition); err != nil {
		return nil, err
	}
	return cross(arms, conditions, 2), nil
}

// name sets the names of the arms and conditions, and returns the terms of the cells and the contrast.
func (r *DiDResult) name() (cells []string, term string) {
	if s := r.Spec; len(s.Outcome) == 4 {
		r.Arms = [2]string{s.Outcome[0] + " to " + s.Outcome[1], s.Outcome[2] + " to " + s.Outcome[3]}
		r.Conditions = [2]string{"before", "after"}
		return s.Outcome, contrast(contrast(s.Outcome[0], s.Outcome[1]), "("+contrast(s.Outcome[2], s.Outcome[3])+")")
	}
	r.Arms = [2]string{r.Spec.Arm.Reference, r.Spec.Arm.Other}
	r.Conditions = [2]string{r.Spec.Condition.Reference, r.Spec.Condition.Other}
	for cell := range 4 {
		cells = append(cells, cellTerm(r.Arms[cell/2], r.Conditions[cell%2]))
	}
	return cells, contrast(r.Arms[0], r.Arms[1])
}

// noteBounds marks the cells of an outcome of known range that have almost no room to move, and returns those notes.
func (r *DiDResult) noteBounds(s scale) (notes result.Notes) {
	const room = 0.02
	if !s.Known() {
		return nil
	}
	for cell := range 4 {
		mean, bound := &r.Means[cell/2][cell%2], result.Code("")
		// Small continuous values near 0, such as divergences, have their own scale and no floor.
		if mean.Estimate-s.Low <= room*(s.observed.High-s.Low) {
			bound = "floor"
		} else if mean.Estimate >= s.High-room*s.Width() {
			bound = "ceiling"
		}
		if bound != "" {
			notes.Advise(bound, fmt.Sprintf("%s is at the %s, which can hide or mimic a difference in change",
				leading(mean.Term), bound), "use items that leave it room to move")
			mean.Notes.Join(notes[len(notes)-1:])
		}
	}
	return notes
}
