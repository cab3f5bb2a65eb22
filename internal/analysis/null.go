package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/nulls"
	"github.com/sbstat/sbstat/stats"
)

// NullSpec describes one value for each direction. With Options.Item, a direction's value is its mean
// over the items that all directions have.
type NullSpec struct {
	Value     string
	Direction Real
}

// NullResult holds the real direction's rank among the null directions.
type NullResult struct {
	Spec        NullSpec
	Alternative stats.Alternative
	Null        []float64  // may be infinite
	Rank        result.Row // the real value is its estimate
}

// Rows implements Result.
func (r *NullResult) Rows() []result.Row { return []result.Row{r.Rank} }

// Null ranks the real direction's value among those of the others.
func Null(t *table.Table, spec NullSpec, o Options) (*NullResult, error) {
	cells, n, err := directions(t, spec.Direction)
	if err != nil {
		return nil, err
	}
	var values []float64
	var notes result.Notes
	if len(o.Item) == 0 {
		values, err = valueOfEach(t, spec, cells, o, &notes)
	} else {
		values, err = meanOfEach(t, spec, cells, n, o, &notes)
	}
	switch {
	case err != nil:
		return nil, err
	case math.IsNaN(values[0]):
		return nil, fmt.Errorf("the real direction %q has no value in column %q; fill it in", spec.Direction.Value, spec.Value)
	case len(values) == 1:
		return nil, errors.New("there is no null direction to compare with; add a row for each random direction")
	}
	r := &NullResult{Spec: spec, Alternative: o.Alternative, Null: values[1:]}
	r.Rank, err = nullRankRow(values[0], r.Null, o.Alternative, o)
	r.Rank.Notes = append(r.Rank.Notes, notes...)
	return r, err
}

// valueOfEach returns the real direction's value, NaN if it has none, and then the null directions'.
func valueOfEach(t *table.Table, spec NullSpec, cells []int, o Options, notes *result.Notes) ([]float64, error) {
	column, err := t.Outcomes(spec.Value)
	if err != nil {
		return nil, err
	}
	// The directions are the items here, with the real one in a cell of its own.
	sides := make([]int, len(cells))
	for i, cell := range cells {
		sides[i] = min(cell, 1)
	}
	g, err := t.Align(table.Unit{Item: []string{spec.Direction.Column}, Average: o.Average}, sides, 2, column)
	if err != nil {
		return nil, err
	}
	noteDropped(notes, g.Dropped, 0, "")
	own := g.Complete(0)
	if len(own) == 0 {
		return []float64{math.NaN()}, nil
	} else if len(own) > 1 {
		return nil, fmt.Errorf("column %q spells the real direction %q in several ways; spell it one way", spec.Direction.Column, spec.Direction.Value)
	}
	return append(table.Pick(g.Values[0], own), table.Pick(g.Values[1], g.Complete(1))...), nil
}

func meanOfEach(t *table.Table, spec NullSpec, cells []int, n int, o Options, notes *result.Notes) ([]float64, error) {
	if slices.Equal(o.Item, []string{spec.Direction.Column}) {
		return valueOfEach(t, spec, cells, o, notes)
	}
	g, err := alignOutcomes(t, o.Unit, cells, n, spec.Value)
	if err != nil {
		return nil, err
	}
	items := g.Complete()
	if len(items) == 0 {
		return nil, errNoItems(g, "a value for every direction")
	}
	noteDropped(notes, g.Dropped, g.Items()-len(items), "a value for every direction")
	means := make([]float64, n)
	for cell := range means {
		means[cell] = numeric.Mean(table.Pick(g.Values[cell], items))
	}
	return means, nil
}

// nullRankRow ranks a value among those of null directions. With none, the row has no p.
func nullRankRow(value float64, null []float64, alt stats.Alternative, o Options) (result.Row, error) {
	row := result.New("null_rank", "", value)
	row.N, row.Method = float64(len(null)), "rank among null directions, "+alt.String()
	needed, err := nulls.Needed(o.Alpha(), alt)
	if len(null) == 0 {
		row.Notes.Add("no_null", "without random directions, nothing shows that the effect belongs to this direction: run at least %d and name the real one with --direction", needed)
		return row, err
	}
	atMost, errLess := nulls.RankP(value, null, stats.Less)
	atLeast, errGreater := nulls.RankP(value, null, stats.Greater)
	row.P = alt.P(atMost, atLeast)
	if len(null) < needed {
		floor := 1 / float64(len(null)+1)
		row.Notes.Add("few_nulls", "%s cannot support a causal claim, since p cannot fall below %s: run at least %d to reach p ≤ %s",
			phrase.Counted(len(null), "random direction"), phrase.Short(alt.P(floor, floor)), needed, phrase.Short(o.Alpha()))
	}
	if opposite := alt.P(atLeast, atMost); alt != stats.TwoSided && o.Significant(opposite) {
		row.Notes.Add("opposite_tail", "the real direction stands out from the random ones the other way (p = %s): check its sign, and treat that effect as exploratory", phrase.Short(opposite))
	}
	return row, cmp.Or(err, errLess, errGreater)
}
