package analysis

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/sampling"
	"github.com/sbstat/sbstat/stats"
)

// Reasons put the facts behind a sweep's verdict into clauses.
type Reasons struct {
	Found  []string // what the data show, and what they leave open
	Settle []string // what to do about it, as commands; empty unless the verdict is inconclusive
}

// String joins the clauses.
func (r Reasons) String() string {
	text := strings.Join(r.Found, "; ")
	if r.Settle != nil {
		text += ". To settle it, " + strings.Join(r.Settle, "; and ")
	}
	return text
}

func (r *Reasons) found(format string, args ...any) {
	r.Found = append(slices.Clip(r.Found), fmt.Sprintf(format, args...))
}

func (r *Reasons) settle(format string, args ...any) {
	r.Settle = append(slices.Clip(r.Settle), fmt.Sprintf(format, args...))
}

// expected is "an increase" or "a decrease".
func (r *DoseResult) expected() string {
	if r.Spec.Expect == stats.Less {
		return "a decrease"
	}
	return "an increase"
}

func (r *DoseResult) marginPhrase() string {
	return r.expected() + " of " + phrase.Short(r.Spec.Margin)
}

func (r *DoseResult) explain(o Options) (why Reasons) {
	scale := r.sweep.scale
	switch {
	case r.Fragile:
		r.explainMissing(&why)
	case r.Verdict.Verdict == Supported:
		why.found("the trend is significant, the swing reaches %s, and it stands out from %s",
			r.marginPhrase(), phrase.Counted(r.NullRank.N, "random direction"))
	case r.Verdict.Verdict == Refuted:
		why.found("at every dose, the interval rules out %s or more from the lowest dose", r.marginPhrase())
	case r.Refutation.Obstacle == NoChange:
		r.explainStillness(&why, scale)
	default:
		r.explainEffect(&why)
		if !r.Met.Swing {
			r.explainObstacle(&why, scale)
		}
		r.explainNulls(&why, o)
	}
	return why
}

// decidingP writes the p by which a verdict judges a test.
func decidingP(test result.Row) string {
	if test.PAdjusted > test.P {
		return "adjusted " + phrase.PValue(test.PAdjusted)
	}
	return phrase.PValue(test.P)
}

// missingClause says that a verdict does not stand however the missing outcomes are filled.
func missingClause(missing int) string {
	return "but the " + phrase.Counted(missing, "missing outcome") + " could undo that"
}

// explainMissing says what the outcomes that are there show.
func (r *DoseResult) explainMissing(why *Reasons) {
	if r.Met.all() {
		why.found("on the outcomes that are there, steering brings about %s or more, beyond the random directions",
			r.marginPhrase())
	} else {
		why.found("on the outcomes that are there, the intervals rule out %s or more", r.marginPhrase())
	}
	why.found("%s", missingClause(r.sweep.missing))
	why.settle("score the missing ones, or use doses at which fewer are lost")
}

// explainStillness says what a sweep in which nothing changed would show, if it could be trusted.
func (r *DoseResult) explainStillness(why *Reasons, scale scale) {
	why.found("no outcome ever changed, so the intervention may not have been applied")
	if least := r.Refutation.RuledOut; least > 0 {
		why.found("if it was, the smallest margin that these data rule out is %s", phrase.Short(least))
	}
	why.settle("check that the intervention was applied, then try larger doses")
	if same := scale.observed; same.Low == same.High && (!r.Binary || numeric.IsBinary([]float64{same.Low})) {
		why.settle("use items on which the outcome is not always %s", phrase.Short(same.Low))
	}
}

// explainEffect says what the swing and the trend show.
func (r *DoseResult) explainEffect(why *Reasons) {
	swing, size := r.oriented(r.Swing), phrase.Short(r.Swing.Estimate)
	switch {
	case r.Met.Swing:
		why.found("steering moves the outcome: the swing, %s, reaches %s with an interval that excludes 0", size,
			r.marginPhrase())
	case r.reaches(swing.value):
		why.found("the swing, %s, reaches %s, but its interval does not exclude 0", size, r.marginPhrase())
	case swing.least > 0:
		why.found("the swing, %s, has an interval that excludes 0, but falls short of %s", size, r.marginPhrase())
	case swing.most < 0:
		why.found("the swing, %s, goes against what was expected", size)
	default:
		why.found("the swing, %s, falls short of %s", size, r.marginPhrase())
	}
	if r.Met.Trend {
		why.found("the trend is significant")
		return
	}
	why.found("the trend is not significant (%s)", decidingP(r.Trend))
	if r.Met.Swing {
		why.settle("look at the figure for doses that break the trend, and add %ss", r.Refutation.Unit)
	}
}

// explainObstacle says why a swing that was not shown is not ruled out either.
func (r *DoseResult) explainObstacle(why *Reasons, scale scale) {
	f := r.Refutation
	shown := r.reaches(r.oriented(r.Swing).value) // so nobody expects a refutation
	const hidden = "the intervals stop short of the margin, but rare large changes could hide from them"
	switch {
	case shown:
	case f.Obstacle == Moves:
		why.found("yet the outcome does move as expected from dose %s", r.Peak)
		why.settle("test that range of doses on new items")
	case f.Obstacle == NoBaseline:
		why.found("without dose 0, the step from no steering to the smallest dose was not tested")
		why.settle("add the unsteered run as dose 0")
	case f.Obstacle == WideInterval:
		why.found("yet %s from dose %s is not ruled out", r.marginPhrase(), f.Widest)
	case f.Obstacle == NoRoom:
		why.found("the outcome had only %s of room to move, so no direction could have passed", phrase.Short(f.Room))
		why.settle("use items that leave it room to move, or a smaller --margin")
	case f.Obstacle == FewUnits:
		why.found("%s: the sweep has %s, and needs %d", hidden, phrase.Counted(f.Units, f.Unit), f.UnitsNeeded)
	}
	if !shown && !math.IsNaN(f.RuledOut) {
		why.found("the smallest margin that these data rule out is %s", phrase.Short(f.RuledOut))
	}
	more := phrase.Counted(r.MoreUnits, "more "+f.Unit)
	switch {
	case f.Obstacle == FewUnits && !scale.Known():
		why.settle("run %s, or give the outcome's --range if it spans under %d margins", more, sampling.LeastMargins)
	case f.Obstacle == FewUnits:
		why.settle("run %s", more)
	case r.MoreUnits > 0:
		why.settle("run about %s", phrase.Counted(roughly(r.MoreUnits), "more "+f.Unit))
	case why.Settle != nil:
	case math.IsInf(f.Widest.effect.most, 1) || shown:
		why.settle("add %ss", f.Unit)
	case r.reaches(f.Widest.effect.value):
		why.settle("test doses %s on new items", f.Widest)
	default:
		why.settle("try larger doses, since the change is too near the margin for more %ss to decide", f.Unit)
	}
}

// roughly rounds an estimated count up to two significant digits.
func roughly(n int) int {
	unit := 1
	for n > 100*unit {
		unit *= 10
	}
	return (n + unit - 1) / unit * unit
}

// explainNulls says what the random directions show. More are asked for only where they could
// complete a supported verdict.
func (r *DoseResult) explainNulls(why *Reasons, o Options) {
	const untested = "whether any direction would do the same was not tested"
	n, hopeful := int(r.NullRank.N), r.reaches(r.oriented(r.Swing).value)
	tooFew := !o.Significant(adjustedLike(r.NullRank, 1/(r.NullRank.N+1)))
	switch {
	case r.Met.Null:
		why.found("the swing stands out from %s", phrase.Counted(n, "random direction"))
	case !hopeful && (n == 0 || tooFew):
		why.found("supporting the claim would take at least %s, and there are %d",
			phrase.Counted(n+r.MoreNulls, "random direction"), n)
	case n == 0:
		why.found("%s, since there are no random directions", untested)
		why.settle("run %s at the lowest and the highest dose", phrase.Counted(r.MoreNulls, "random direction"))
	case tooFew && r.NullsAsFar == 0:
		why.found("no random direction does as much, "+
			"but there are too few random directions (%d) to show that the effect belongs to this one", n)
		why.settle("run %s at the lowest and the highest dose", phrase.Counted(r.MoreNulls, "more random direction"))
	default:
		why.found("the swing does not stand out from the random directions', since it is matched by %d of %d (%s)",
			r.NullsAsFar, n, decidingP(r.NullRank))
		if hopeful {
			why.settle("try smaller doses, at which random directions do less, or run at least %s, "+
				"none of which may match it",
				phrase.Counted(r.MoreNulls, "more random direction"))
		}
	}
}
