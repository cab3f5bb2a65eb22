package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/did"
	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// DiDSpec describes two arms under two conditions. Outcome is one column, split by Arm and Condition,
// or four: the reference arm before and after, then the other arm before and after.
type DiDSpec struct {
	Outcome        []string
	Arm, Condition table.Factor
	Margin         float64 // of equivalence; 0 for no test
	Range          Range
	Size           Size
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
func DiD(t *table.Table, spec DiDSpec, o Options) (*DiDResult, error) {
	o.bounds = spec.Range
	cells, err := spec.cells(t)
	if err != nil {
		return nil, err
	}
	r := &DiDResult{Spec: spec, Level: o.Level}
	estimate := r.fromItems
	if spec.Size.Given() {
		estimate = r.fromRates
	}
	scale, err := estimate(t, cells, o)
	if err != nil {
		return nil, err
	}
	r.noteBounds(scale)
	r.MDE, err = mdeRow("", r.DiD.SE, r.DiD.N, o)
	r.MDE.Notes = append(r.MDE.Notes, only(r.DiD.Notes, "few_changes")...)
	if err != nil || spec.Margin == 0 {
		return r, err
	}
	r.Equivalence.Notes = slices.Concat(r.Equivalence.Notes, only(r.DiD.Notes, "floor", "ceiling"))
	shortfall := r.MDE.Estimate / spec.Margin
	required := result.New("n_required", "", numeric.Ceil(r.DiD.N*shortfall*shortfall))
	required.Method, required.Notes = "items for an MDE of "+phrase.Short(spec.Margin), r.MDE.Notes
	r.NRequired = &required
	return r, scale.checkMargin(spec.Margin)
}

// fromRates is fromItems for four published rates.
func (r *DiDResult) fromRates(t *table.Table, cells []int, o Options) (s scale, err error) {
	var rates []rate
	var dropped int
	for _, outcome := range r.Spec.Outcome { // one with four cells, or four with one
		own, lacking, err := readRates(t, cells, 4/len(r.Spec.Outcome), outcome, r.Spec.Size, o)
		if err != nil {
			return s, err
		}
		rates, dropped = append(rates, own...), max(dropped, lacking)
	}
	terms, term := r.name()
	for cell, rate := range rates {
		if rate.N == 0 {
			return s, fmt.Errorf("%s has no rate, or no n; check the columns named", terms[cell])
		}
		if r.Means[cell/2][cell%2], err = rate.meanRow(terms[cell], o); err != nil {
			return s, err
		}
	}
	w := weighted{{1, rates[0]}, {-1, rates[1]}, {-1, rates[2]}, {1, rates[3]}}
	r.Binary = true
	r.DiD, err = w.row("did", term, o)
	noteDropped(&r.DiD.Notes, dropped, 0, "")
	if r.Spec.Margin > 0 {
		r.Equivalence = w.equivalence(r.DiD, 0, r.Spec.Margin)
	}
	return scale{unitRange, unitRange}, err
}

// fromItems fills the means, the estimate and the test of equivalence, and returns the outcome's scale.
func (r *DiDResult) fromItems(t *table.Table, cells []int, o Options) (s scale, err error) {
	g, err := alignWithin(t, o, cells, 4/len(r.Spec.Outcome), r.Spec.Outcome...)
	if err != nil {
		return s, err
	}
	v := g.Values
	estimate, err := estimateDiD(v, g.Clusters)
	if err != nil {
		return s, fmt.Errorf("%w; check --item and the columns named", err)
	}
	terms, term := r.name()
	r.DiD = estimateRow("did", term, estimate.Estimate, estimate.Interval(o.Level), estimate.Items, tMethod(g.Clusters))
	r.DiD.P = estimate.P(0, o.Alternative)
	if estimate.Padded {
		r.DiD.Method += ", two items added to each arm"
	}

	halves, shares := keepWholeArms(v)
	r.Binary = o.bounds.binary(v...)
	noteDropped(&r.DiD.Notes, g.Dropped, halves, "both conditions in an arm")
	if changed := nonZero(shares); !estimate.Padded {
		noteFewChanges(&r.DiD.Notes, changed)
		if changed >= enoughChanges {
			noteShapes(&r.DiD.Notes, v, estimate.SE, o)
		}
	}
	noteNoSpread(&r.DiD.Notes, estimate.SE, g.Clusters)
	for cell, values := range v {
		if r.Means[cell/2][cell%2], err = meanRow(terms[cell], values, g.Clusters, r.Binary, o); err != nil {
			return s, err
		}
	}
	s = o.bounds.scale(v...)
	if margin := r.Spec.Margin; margin > 0 {
		r.Equivalence = equivalenceRow(r.DiD, estimate.Equivalence(margin), margin, "t tests")
		if !estimate.Padded || !r.Binary {
			s.noteRareChanges(&r.Equivalence.Notes, margin, thinnerArm(v, g.Clusters), unitOf(g.Clusters), o)
		}
	}
	return s, nil
}

// estimateDiD takes the four cells' outcomes: the reference arm before and after, then the other arm.
func estimateDiD(v [][]float64, clusters []cluster.ID) (r did.Result, err error) {
	reference, other := did.Arm{Before: v[0], After: v[1]}, did.Arm{Before: v[2], After: v[3]}
	e, err := clustered(clusters, func(ids []int) (stats.Estimate, error) {
		r, err = did.Estimate(reference, other, ids)
		return r.Estimate, err
	})
	r.Estimate = e
	return r, err
}

// thinnerArm returns the number of items, or clusters, in the arm that has fewer.
func thinnerArm(v [][]float64, clusters []cluster.ID) int {
	units := func(items []int) int { return countClusters(table.Pick(clusters, items), len(items)) }
	return min(units(table.Complete(v[0], v[1])), units(table.Complete(v[2], v[3])))
}

// keepWholeArms blanks an item in an arm where it has only one condition, so that the four means give
// the estimate, and counts those. It also returns each remaining item's share of the estimate.
func keepWholeArms(v [][]float64) (halves int, shares []float64) {
	sizes := [2]int{len(table.Complete(v[0], v[1])), len(table.Complete(v[2], v[3]))}
	for item := range v[0] {
		var change [2]float64
		counts := false
		for arm, size := range sizes {
			before, after := v[2*arm], v[2*arm+1]
			if math.IsNaN(before[item]) != math.IsNaN(after[item]) {
				before[item], after[item] = math.NaN(), math.NaN()
				halves++
			} else if !math.IsNaN(before[item]) {
				change[arm], counts = numeric.Difference(before[item], after[item])/float64(size), true
			}
		}
		if counts {
			shares = append(shares, numeric.Difference(change[0], change[1]))
		}
	}
	return halves, shares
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
		cells = append(cells, r.Arms[cell/2]+"|"+r.Conditions[cell%2])
	}
	return cells, contrast(r.Arms[0], r.Arms[1])
}

// noteShapes looks for skew in the items' shares of the error, and then in each arm's own changes, where
// the other arm's noise does not blur it. v holds only items that have both conditions in an arm.
func noteShapes(notes *result.Notes, v [][]float64, se float64, o Options) {
	var changes [2][]float64
	var weights [2]float64 // of each arm in the error, by a measure that a few extreme items hardly move
	shares, counts := make([]float64, len(v[0])), make([]bool, len(v[0]))
	for arm, sign := range []float64{-1, 1} {
		items := table.Complete(v[2*arm])
		for _, item := range items {
			changes[arm] = append(changes[arm], numeric.Difference(v[2*arm][item], v[2*arm+1][item]))
		}
		n, mean := float64(len(items)), numeric.Mean(changes[arm])
		for k, item := range items {
			shares[item] += sign * (changes[arm][k] - mean) / n
			counts[item] = true
		}
		_, distance := medianAndDistance(changes[arm])
		weights[arm] = distance / math.Sqrt(n)
	}
	shares = table.Pick(shares, indicesWhere(len(shares), func(item int) bool { return counts[item] }))

	skewed := tooSkewed(shares, skewStrict) && lopsided(shares)
	for _, own := range changes { // the other arm dilutes it, so it counts only half
		skewed = skewed || len(own) >= enoughChanges && tooSkewed(own, skewUsual/2) && lopsided(own)
	}
	// Arms of like weight that are skewed the same way cancel.
	a, b := numeric.Skewness(changes[0]), numeric.Skewness(changes[1])
	likeWeights := max(weights[0], weights[1]) < 2*min(weights[0], weights[1])
	cancel := a*b > 0 && min(math.Abs(a), math.Abs(b)) > 0.75 && likeWeights
	noteShapeOf(notes, len(shares), skewed && !cancel, o.bounds.collapse(v...), se)
}

// noteBounds marks the cells of an outcome of known range that have almost no room to move.
func (r *DiDResult) noteBounds(s scale) {
	const room = 0.02
	if !s.Known() {
		return
	}
	for cell := range 4 {
		mean, bound := &r.Means[cell/2][cell%2], result.Code("")
		// Small continuous values near 0, such as divergences, have their own scale and no floor.
		if mean.Estimate-s.Low <= room*(s.observed.High-s.Low) {
			bound = "floor"
		} else if mean.Estimate >= s.High-room*s.width() {
			bound = "ceiling"
		}
		if bound != "" {
			mean.Notes.Add(bound, "%s is at the %s, which can hide or mimic a difference in change: "+
				"use items that leave it room to move", mean.Term, bound)
			r.DiD.Notes = slices.Concat(r.DiD.Notes, only(mean.Notes, bound))
		}
	}
}
