package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/nulls"
	"github.com/sbstat/sbstat/stats"
)

// NullSpec describes one value for each direction. With Options.Item, a direction's value is its mean
// over the items that the real direction and all random ones have.
type NullSpec struct {
	Value     string
	Direction Real
	Nulls     Nulls
}

// NullResult holds the real direction's rank among the null directions.
type NullResult struct {
	Spec        NullSpec
	Alternative stats.Alternative
	Null        []float64  // may be infinite
	Rank        result.Row // the real value is its estimate
	Controls    []Control

	random Nulls
}

// Rows implements Result.
func (r *NullResult) Rows() []result.Row {
	return append([]result.Row{r.Rank}, controlRows(r.Controls)...)
}

// Null ranks the real direction's value among those of the random ones, and compares it with each control's.
func Null(t *table.Table, spec NullSpec, o Options) (*NullResult, error) {
	d, err := readDirections(t, spec.Direction)
	if err != nil {
		return nil, err
	}
	r := &NullResult{Spec: spec, Alternative: o.Alternative, random: spec.Nulls.among(d.names[1:])}
	o = o.withUnit(t, d.of, len(d.names), true)
	read := r.meanOfEach
	if len(o.Item) == 0 || slices.Equal(o.Item, []string{spec.Direction.Column}) {
		read = r.valueOfEach
	}
	value, notes, err := read(t, d, o)
	switch {
	case err != nil:
		return nil, err
	case r.Null == nil && r.Controls != nil:
		return nil, fmt.Errorf("--nulls matches no direction with a value; the others are %s",
			table.List(d.names[1:], 12))
	case r.Null == nil:
		return nil, errors.New("there is no null direction to compare with; add a row for each random direction")
	}
	r.Rank, err = nullRankRow(value, r.Null, o.Alternative, o)
	r.Rank.Notes = slices.Concat(r.Rank.Notes, notes)
	spec.Nulls.note(&r.Rank.Notes, d.names[1:])
	for i, c := range r.Controls {
		r.Controls[i].AsFar = r.asFarOut(c)
	}
	noteControls(&r.Rank.Notes, r.Controls)
	return r, err
}

// valueOfEach reads one value for each direction. It fills Null and Controls, and returns the real one.
func (r *NullResult) valueOfEach(
	t *table.Table, d directions, o Options,
) (value float64, notes result.Notes, err error) {
	direction := r.Spec.Direction
	column, err := t.Outcomes(r.Spec.Value)
	if err != nil {
		return 0, nil, err
	}
	// The directions are the items here, with the real one in a cell of its own.
	sides := make([]int, len(d.of))
	for i, number := range d.of {
		sides[i] = min(number, 1)
	}
	g, err := t.Align(table.Unit{Item: []string{direction.Column}, Average: o.Average}, sides, 2, column)
	if err != nil {
		return 0, nil, err
	}
	noteDropped(&notes, g.Dropped, 0, "")
	own := g.Complete(0)
	if len(own) == 0 {
		return 0, nil, fmt.Errorf("the real direction %q has no value in column %q; fill it in", direction.Value,
			r.Spec.Value)
	} else if len(own) > 1 {
		return 0, nil, fmt.Errorf("column %q spells the real direction %q in several ways; spell it one way",
			direction.Column, direction.Value)
	}
	value = g.Values[0][own[0]]
	for _, item := range g.Complete(1) {
		name, other := d.names[d.of[g.Rows[1][item]]], g.Values[1][item]
		if r.random.has(name) {
			r.Null = append(r.Null, other)
			continue
		}
		diff := result.New("control_diff", contrast(direction.Value, name), numeric.Difference(value, other))
		diff.Method = "of two values; an interval needs rows for each --item"
		r.Controls = append(r.Controls, Control{Name: name, Effect: result.New("control", name, other), Diff: diff})
	}
	return value, notes, nil
}

// meanOfEach is valueOfEach for rows of items. A control that lacks some takes none from the ranking.
func (r *NullResult) meanOfEach(
	t *table.Table, d directions, o Options,
) (value float64, notes result.Notes, err error) {
	g, err := alignOutcomes(t, o, d.of, len(d.names), r.Spec.Value)
	if err != nil {
		return 0, nil, err
	}
	ranked, controls := []int{0}, []int(nil)
	for number := 1; number < len(d.names); number++ {
		if r.random.has(d.names[number]) {
			ranked = append(ranked, number)
		} else {
			controls = append(controls, number)
		}
	}
	items := g.Complete(ranked...)
	if len(items) == 0 {
		return 0, nil, errNoItems(g.Grid, "a value for every direction")
	}
	noteDropped(&notes, g.Dropped, g.Items()-len(items), "a value for every direction")
	for _, number := range ranked[1:] {
		r.Null = append(r.Null, numeric.Mean(numeric.Pick(g.Values[number], items)))
	}
	own := numeric.Pick(g.Values[0], items)
	o.scale, o.Alternative = g.Range, stats.TwoSided // the tail asked for is the real direction's
	for _, number := range controls {
		c, err := r.pairedControl(d.names[number], own, numeric.Pick(g.Values[number], items), g.pick(items), o)
		if err != nil {
			return 0, nil, err
		}
		r.Controls = append(r.Controls, c)
	}
	return numeric.Mean(own), notes, nil
}

// pairedControl compares a control's values with own, the real direction's, on the items that it has.
func (r *NullResult) pairedControl(name string, own, values []float64, u units, o Options) (Control, error) {
	effect, errEffect := meanOf(values, u, o)
	diff, errDiff := changeOf(own, values, u, o)
	c := Control{Name: name, Effect: o.row("control", name, effect)}
	c.Diff = o.row("control_diff", contrast(r.Spec.Direction.Value, name), diff)
	noteDropped(&c.Diff.Notes, 0, len(values)-diff.N, "a value for this control")
	return c, cmp.Or(errEffect, errDiff)
}

// asFarOut reports whether a control lies as far into the tested tail as the real direction, or lies
// beyond every random direction and is not shown to fall short of the real one. A two-sided test looks
// at the side of the random directions' median on which the real one lies.
func (r *NullResult) asFarOut(c Control) bool {
	null := slices.Sorted(slices.Values(r.Null))
	if r.Alternative == stats.Less || r.Alternative == stats.TwoSided && r.Rank.Estimate < null[len(null)/2] {
		return c.Diff.Estimate <= 0 || c.Effect.Estimate < null[0] && c.Diff.Low <= 0
	}
	return c.Diff.Estimate >= 0 || c.Effect.Estimate > null[len(null)-1] && c.Diff.High >= 0
}

// nullRankRow ranks a value among those of null directions. With none, the row has no p.
func nullRankRow(value float64, null []float64, alt stats.Alternative, o Options) (result.Row, error) {
	row := result.New("null_rank", "", value)
	row.N, row.Method = float64(len(null)), "rank among null directions, "+alt.String()
	needed, err := nulls.Needed(o.Alpha(), alt)
	if len(null) == 0 {
		row.Notes.Add("no_null", "without random directions, "+
			"nothing shows that the effect belongs to this direction: "+
			"run at least %d and name the real one with --direction", needed)
		return row, err
	}
	atMost, errLess := nulls.RankP(value, null, stats.Less)
	atLeast, errGreater := nulls.RankP(value, null, stats.Greater)
	row.P = alt.P(atMost, atLeast)
	row.PBound = row.P < 1 && row.P <= alt.P(1/(row.N+1), 1/(row.N+1))
	if len(null) < needed {
		floor := 1 / float64(len(null)+1)
		row.Notes.Add(FewNulls, "%s cannot support a causal claim, since p cannot fall below %s: "+
			"run at least %d to reach p ≤ %s",
			phrase.Counted(len(null), "random direction"), phrase.Short(alt.P(floor, floor)), needed,
			phrase.Short(o.Alpha()))
	}
	if opposite := alt.P(atLeast, atMost); alt != stats.TwoSided && o.Significant(opposite) {
		row.Notes.Add("opposite_tail", "the real direction stands out from the random ones the other way (p = %s): "+
			"check its sign, and treat that effect as exploratory", phrase.Short(opposite))
	}
	return row, cmp.Or(err, errLess, errGreater)
}
