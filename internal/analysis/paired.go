package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/bootstrap"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// Arms says where two arms' outcomes are: in one Outcome column, split by Arm, or in two Outcome
// columns, reference first.
type Arms struct {
	Outcome []string
	Arm     table.Factor
}

// Names returns what the reference and the other arm are called.
func (a Arms) Names() [2]string {
	if len(a.Outcome) == 2 {
		return [2]string(a.Outcome)
	}
	return [2]string{a.Arm.Reference, a.Arm.Other}
}

// cells places each row in an arm, or all rows in one cell if the arms are columns.
func (a Arms) cells(t *table.Table) (cells []int, n int, err error) {
	switch {
	case len(a.Outcome) == 2 && a.Arm.Column == "":
		return make([]int, t.Len()), 1, nil
	case len(a.Outcome) == 1 && a.Arm.Column != "":
		cells, err = t.Sides(a.Arm)
		return cells, 2, err
	}
	return nil, 0, fault.Usage("give --outcome COL with --arm COL=REFERENCE,OTHER and --item, " +
		"or two columns as --outcome REFERENCE,OTHER")
}

// several is cells for any number of arms, whose names it also returns, the reference first.
func (a Arms) several(t *table.Table) (cells []int, n int, names []string, err error) {
	switch {
	case len(a.Outcome) > 2 && a.Arm.Column == "":
		return nil, 1, a.Outcome, nil
	case len(a.Outcome) == 1 && a.Arm.Column != "":
		cells, names, err = t.Arms(a.Arm)
		return cells, len(names), names, err
	}
	cells, n, err = a.cells(t)
	return cells, n, a.Outcome, err
}

// PairedSpec describes a comparison of one or more arms with a reference, on the same items.
type PairedSpec struct {
	Arms
	CI     string  // auto (or empty), t, tango, percentile or bca
	Margin float64 // of equivalence; 0 for no test
	Range  Range
	Truth  []string // for each Outcome that is a judge's, the true one for a random sample of the items

	// In place of Arms, a paper's counts: how many of Size items were lost, and how many gained.
	Changes [2]Size
	Size    Size
}

// PairedResult holds the arms' means and their differences.
type PairedResult struct {
	Spec       PairedSpec
	Level      float64
	Binary     bool          // every outcome is 0 or 1
	Means      [2]result.Row // the reference, and the first other arm; without items under Spec.Changes
	Comparison               // of that arm

	MoreMeans []result.Row // of any further arms
	More      []Comparison
	Corrections
}

// AllMeans returns every arm's mean, the reference first.
func (r *PairedResult) AllMeans() []result.Row {
	if r.Spec.Size.Given() {
		return nil
	}
	return slices.Concat(r.Means[:], r.MoreMeans)
}

// Comparisons returns each other arm's comparison with the reference.
func (r *PairedResult) Comparisons() []Comparison {
	return slices.Concat([]Comparison{r.Comparison}, r.More)
}

// Rows implements Result.
func (r *PairedResult) Rows() []result.Row {
	return slices.Concat(r.AllMeans(), comparisonRows(r.Comparisons()), r.rows())
}

// Paired estimates each arm's mean difference from the reference, over the items that have both. One
// arm's gaps therefore cost the others nothing. The reference's mean is over the items in any comparison.
func Paired(t *table.Table, spec PairedSpec, given Options) (*PairedResult, error) {
	o := given.forOutcome(spec.Range, spec.CI, spec.Margin)
	if spec.Size.Given() || spec.Changes[0].Given() {
		return publishedChanges(t, spec, o)
	}
	cells, n, names, err := spec.several(t)
	if err != nil {
		return nil, err
	}
	o = o.withUnit(t, cells, n, n > 1)
	g, truth, err := spec.align(t, o, cells, n)
	if err != nil {
		return nil, err
	}
	if truth == nil {
		g.expect(o, upTo(len(names))...)
	}
	kept, unpaired, err := keepPairs(g, names)
	if err := cmp.Or(err, g.checkMargin(spec.Margin)); err != nil {
		return nil, err
	}
	r := &PairedResult{Spec: spec, Level: o.Level, Binary: g.binary(kept...)}
	o.scale = g.Range
	means, comparisons := make([]result.Row, len(names)), make([]Comparison, len(names))
	for arm, name := range names {
		var mean stats.Summary
		if truth == nil {
			mean, err = meanOf(kept[arm], g.units, o)
		} else {
			mean, err = r.correct(name, oneMean(kept[arm]), oneMean(truth[arm]), g.units, o)
		}
		if means[arm] = o.row("mean", name, mean); err != nil {
			return nil, err
		}
	}
	for arm := 1; arm < len(names); arm++ {
		term := contrast(names[0], names[arm])
		diff, err := r.differenceOf(term, arm, g, truth, o)
		if err != nil {
			return nil, err
		}
		if comparisons[arm], err = o.compare(term, diff, len(names) > 2 || spec.Arm.Rest); err != nil {
			return nil, err
		}
		noteDropped(&comparisons[arm].Diff.Notes, g.Dropped, unpaired[arm], "an outcome in both arms")
	}
	r.Means, r.MoreMeans = [2]result.Row(means), means[2:]
	r.Comparison, r.More = comparisons[1], comparisons[2:]
	return r, boundEquivalence(equivalences(comparisons), g, spec.Margin, given,
		func(arm int) bool { return arm > 0 },
		func(o Options) (*PairedResult, error) { return Paired(t, spec, o) })
}

// align returns a slot for each arm, and the arms' true outcomes if the spec names any.
func (s PairedSpec) align(t *table.Table, o Options, cells []int, n int) (g *aligned, truth [][]float64, err error) {
	switch {
	case s.Truth == nil:
		g, err = alignOutcomes(t, o, cells, n, s.Outcome...)
		return g, nil, err
	case len(s.Truth) != len(s.Outcome):
		return nil, nil, fault.Usage("give --truth as many columns as --outcome, in the same order")
	case s.CI != "" && s.CI != "auto" && s.CI != "t":
		return nil, nil, fault.Usage("--truth has no --ci %s; leave that out, or use --ci t", s.CI)
	}
	g, columns, err := readOutcomes(t, o, cells, n, s.Outcome...)
	if err := cmp.Or(checkItem(o.Unit, n), err); err != nil {
		return nil, nil, err
	}
	if columns, err = g.withTruth(t, o, cells, n, columns, s.Truth...); err != nil {
		return nil, nil, err
	}
	if err := g.align(t, o, cells, n, columns...); err != nil {
		return nil, nil, err
	}
	var judged [][]float64
	for cell := range slices.Chunk(g.Values, len(columns)) {
		judged, truth = append(judged, cell[:len(s.Outcome)]...), append(truth, cell[len(s.Outcome):]...)
	}
	g.Values = judged
	return g, truth, nil
}

// keepPairs returns each arm's outcomes on the items that it is compared on, and how many items its comparison lost.
func keepPairs(g *aligned, names []string) (kept [][]float64, unpaired []int, err error) {
	kept, unpaired = make([][]float64, len(names)), make([]int, len(names))
	if g.Items() > 0 && !numeric.HasNaN(g.Values...) {
		return g.Values, unpaired, nil
	}
	for arm := range kept {
		kept[arm] = absent(g.Items())
	}
	for arm := 1; arm < len(names); arm++ {
		pairs := 0
		for item, reference := range g.Values[0] {
			switch other := g.Values[arm][item]; {
			case math.IsNaN(reference) != math.IsNaN(other):
				unpaired[arm]++
			case !math.IsNaN(other):
				kept[0][item], kept[arm][item], pairs = reference, other, pairs+1
			}
		}
		if pairs == 0 {
			return nil, nil, errNoItems(g.Grid, fmt.Sprintf("an outcome in both arms, %q and %q", names[0], names[arm]))
		}
	}
	return kept, unpaired, nil
}

// differenceOf compares an arm with the reference, by the method that the spec asks for.
func (r *PairedResult) differenceOf(
	term string, arm int, g *aligned, truth [][]float64, o Options,
) (stats.Summary, error) {
	reference, other, u := g.complete(g.Values[0], g.Values[arm])
	switch ci := r.Spec.CI; {
	case truth != nil:
		items := g.Complete(0, arm)
		labels := difference(numeric.Pick(truth[0], items), numeric.Pick(truth[arm], items))
		return r.correct(term, difference(reference, other), labels, u, o)
	case ci == "tango" && (u.clusters != nil || !g.binary(reference, other)):
		return stats.Summary{}, fault.Usage("--ci tango needs 0/1 outcomes and no clusters; leave it out")
	case ci == "percentile":
		return bootstrap.Paired(reference, other, bootstrap.Percentile, u.design(o), o.stats())
	case ci == "bca":
		return bootstrap.Paired(reference, other, bootstrap.BCa, u.design(o), o.stats())
	}
	return stats.Paired(reference, other, u.design(o), o.stats())
}
