package analysis

import (
	"math"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/stats"
)

// Criteria are the three things that a supported sweep must show.
type Criteria struct {
	Trend bool // the trend is significant
	Swing bool // the swing reaches the margin, with an interval that excludes 0
	Null  bool // the swing stands out from the random directions'
}

func (c Criteria) all() bool { return c.Trend && c.Swing && c.Null }

// An effect is an estimate with its interval, turned so that the expected direction is positive.
type effect struct{ value, least, most float64 }

func (e effect) reversed() effect { return effect{-e.value, -e.most, -e.least} }

func (r *DoseResult) orient(value float64, ci stats.Interval) effect {
	e := effect{value, ci.Low, ci.High}
	if r.Spec.Expect == stats.Less {
		return e.reversed()
	}
	return e
}

func (r *DoseResult) oriented(row result.Row) effect {
	return r.orient(row.Estimate, stats.Interval{Low: row.Low, High: row.High})
}

// reaches reports whether a change is as large as the margin, on paper.
func (r *DoseResult) reaches(change float64) bool { return change >= r.Spec.Margin*(1-numeric.Ties) }

// clear reports whether an effect is both large enough to matter and unlikely to be chance.
func (r *DoseResult) clear(e effect) bool { return r.reaches(e.value) && e.least > 0 }

func (r *DoseResult) criteria(o Options) Criteria {
	return Criteria{
		Trend: o.Significant(deciding(r.Trend)),
		Swing: r.clear(r.oriented(r.Swing)),
		Null:  o.Significant(deciding(r.NullRank)),
	}
}

// survives reports whether the criteria are met with the missing outcomes filled against them.
func (r *DoseResult) survives(o Options) bool {
	return r.worst == nil || r.worst.Met.Swing && o.Significant(adjustedLike(r.Trend, r.worst.Trend.P)) &&
		o.Significant(adjustedLike(r.NullRank, r.worst.NullRank.P))
}

func (r *DoseResult) tests() []*result.Row { return []*result.Row{&r.Trend, &r.NullRank} }

func (r *DoseResult) decide(o Options) {
	r.Met = r.criteria(o)
	r.Fragile = r.Met.all() && !r.survives(o) || r.Refutation.Obstacle == Missing
	r.countNulls(o)
	r.MoreUnits = r.moreUnits(o)

	r.Verdict = result.New("verdict", "", math.NaN())
	r.Verdict.N = r.Swing.N
	r.Verdict.Verdict = verdictWord(r.Met.all() && !r.Fragile, r.Refutation.Obstacle == NoObstacle)
	r.Reasons = r.explain(o)
	r.Verdict.Method = r.Reasons.String()
	r.Criteria = r.criterionRows(o)
	r.noteVerdict()
}

// countNulls reads off null_rank, whose p is (b + 1)/(m + 1), what it would take to meet it.
func (r *DoseResult) countNulls(o Options) {
	if r.NullRank.N > 0 {
		r.NullsAsFar = int(math.Round(r.NullRank.P*(r.NullRank.N+1))) - 1
	}
	needed := numeric.Ceil(deciding(r.NullRank)*(r.NullRank.N+1)/o.Alpha()) - 1
	if r.NullRank.N == 0 {
		needed = numeric.Ceil(1/o.Alpha()) - 1
	}
	r.MoreNulls = int(max(0, needed-r.NullRank.N))
}

// moreUnits estimates how many more items or clusters would show the swing, if it reaches the margin,
// and otherwise rule the margin out. It takes the estimates for the truth, and has the power asked for.
func (r *DoseResult) moreUnits(o Options) int {
	const hopeless = 100 // times the present number
	f := r.Refutation
	// An interval narrows as 1/√n, and must come to fit in the gap with room for the estimate to stray.
	needed := func(reach, gap float64) float64 {
		z := numeric.Z(o.Level)
		ratio := reach / gap * (z + numeric.Z(2*o.Power-1)) / z
		if o.Power <= 0.5 {
			ratio = reach / gap
		}
		return math.Ceil(float64(f.Units) * ratio * ratio)
	}
	swing, widest := r.oriented(r.Swing), f.Widest.effect
	var units float64
	switch {
	case r.Met.Swing || f.Obstacle == NoChange:
	case r.reaches(swing.value):
		units = needed(swing.value-swing.least, swing.value)
	case f.Obstacle == FewUnits:
		return f.UnitsNeeded - f.Units
	case f.Obstacle == WideInterval && !r.reaches(widest.value):
		units = max(needed(widest.most-widest.value, r.Spec.Margin-widest.value), float64(f.UnitsNeeded))
	}
	if !(units > float64(f.Units) && units <= max(hopeless*float64(f.Units), float64(f.UnitsNeeded))) {
		return 0
	}
	return int(units) - f.Units
}

func (r *DoseResult) criterionRows(o Options) (rows [3]result.Row) {
	significant := "p ≤ " + phrase.Short(o.Alpha())
	if !math.IsNaN(r.Trend.PAdjusted) {
		significant = "adjusted " + significant
	}
	for i, c := range []struct {
		term, rule string
		met        bool
	}{
		{"trend", significant, r.Met.Trend},
		{"swing", r.marginPhrase() + " or more, with an interval that excludes 0", r.Met.Swing},
		{"null_rank", significant, r.Met.Null},
	} {
		rows[i] = result.New("criterion", c.term, indicator(c.met))
		rows[i].Method = c.rule
	}
	return rows
}

// noteVerdict gives the verdict its own warnings, and those of the rows that it rests on.
func (r *DoseResult) noteVerdict() {
	notes := &r.Verdict.Notes
	if r.Refutation.Obstacle == NoChange {
		notes.Advise(NoChangeNote, "no outcome changes with the dose", "check that the intervention was applied, "+
			"then try larger doses")
	}
	if r.sweep.oneSided() && !r.Met.Swing {
		notes.Advise("no_baseline", "there is no dose 0, "+
			"so an effect that is complete by the smallest dose would not show",
			"add the unsteered run as dose 0, with the group's own --by and --where values or with none")
	}
	if p := r.Peak; p != nil {
		notes.Advise("not_monotone", "the outcome both rises and falls with the dose, "+
			"and moves furthest as expected from dose "+p.String(),
			"look at the figure, and test that range on new items")
	}
	noteControls(notes, r.Controls)
	if notes.Join(r.Swing.Notes); r.Verdict.Verdict != Refuted { // a refutation rests on no test
		notes.Join(r.Trend.Notes, r.NullRank.Notes)
	}
}
