package stats

import (
	"cmp"
	"math"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/sampling"
)

// Share returns the mean of moved over the mean of gaps, on the same items: how much of a gap something closes.
// It can lie outside [0, 1]. The standard error is the delta method's, and there is no p.
//
// The interval starts from Fieller's (1954): the shares θ at which a t test accepts that moved − θ × gap has mean
// 0. It is widened as in Mean, and always allows for unseen items or clusters whose share is 0 or 1, since a
// switch tends to work wholly or not at all. If the gap's t interval holds 0, the share has no bounds and no interval.
//
// It fails as Paired does. The design's scale plays no part.
func Share(moved, gaps []float64, d Design, o Options) (Summary, error) {
	d.Scale = Unbounded()
	s, err := newSample(d, o, moved, gaps)
	if err := cmp.Or(check.Summable(moved), check.Summable(gaps), err); err != nil {
		return Summary{}, err
	}
	mean := func(x []float64) fit {
		s.arms = nil
		s.add(levelsArm(1, x))
		return s.fit()
	}
	// beyond gives how much further the items moved than that share of their gaps.
	beyond := func(share float64) fit {
		rest := make([]float64, len(moved))
		for i := range rest {
			rest[i] = numeric.Difference(share*gaps[i], moved[i])
		}
		return mean(rest)
	}
	gap, nan := mean(gaps), math.NaN()
	method := "share of the gap; Fieller, widened for skew and unseen values"
	if s.ways != nil {
		method += ", " + s.ways.Method()
	}
	share := Estimate{nan, nan, gap.DF}
	if gap.Value != 0 {
		share.Value = mean(moved).Value/gap.Value + 0 // adding 0 takes the sign off −0
	}
	if ci := gap.Interval(s.options.Level); !(ci.Low > 0 || ci.High < 0) {
		summary := share.Pivot().Summary(int(s.items()), method, s.options.Level)
		if math.IsNaN(gap.SE) {
			summary.warnNoInterval(s.ways != nil)
		} else {
			summary.Warn("no_gap", "the gap's interval holds 0, so a share of it has no bounds",
				"add items, or use ones on which the arms differ")
		}
		return summary, nil
	}
	pivot := fieller(share.Value, gap, beyond(share.Value), beyond(share.Value+1))
	return pivot.Summary(int(s.items()), method, s.options.Level), nil
}

// fieller takes the means of the gap, and of what moved beyond that share of it and beyond the share plus 1.
func fieller(share float64, gap, at, past fit) Pivot {
	// In units of the gap and with δ = θ − share, the mean is −δ and its variance v + 2δk + δ²w.
	// Knowing that variance at δ = 1 gives k.
	relative := func(f fit) float64 { return (f.SE / gap.Value) * (f.SE / gap.Value) }
	v, w := relative(at), relative(gap)
	k := (relative(past) - v - w) / 2
	if v == 0 {
		k = 0 // what is left is rounding
	}
	var shape sampling.Shape
	for _, lean := range at.leans {
		shape.Skewed(lean * math.Copysign(1, gap.Value))
	}
	inside := min(1, max(0, share))
	for _, c := range at.counts {
		shape.Unseen = append(shape.Unseen, sampling.Unseen{
			Units: c.units, Down: max(0, share), Up: max(0, 1-share), Bounded: share == inside,
		})
	}
	return Pivot{share, math.Sqrt(v), gap.DF, func(c float64) Interval {
		a := 1 - c*c*w // the limits solve δ² = c²(v + 2δk + δ²w)
		if a <= 0 {
			return Interval(Unbounded())
		}
		shift, reach := c*c*k/a, c*math.Sqrt(c*c*k*k+a*v)/a
		down, up := shape.Widen(reach-shift, reach+shift, c, gap.DF, true)
		return Interval{share - down, share + up}
	}}
}
