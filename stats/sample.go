package stats

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/sampling"
)

// A sample is a weighted sum of means, each of which is an arm. Every mean, difference and slope is one.
type sample struct {
	arms          []arm
	ways          cluster.Ways
	counts        sampling.Counts
	scale, extent Scale // of the outcome: what it could be, and what it was
	padded        bool  // each arm's error is taken with two more items, which changed by +1 and −1
	level         bool  // it is a plain mean, which has no natural value to be tested against
	bounds        Scale // of the estimate; zero for what the arms' ends give
	options       Options
}

type arm struct {
	weight  float64
	values  []float64 // by item; NaN where the arm lacks one
	n, mean float64
	changes bool // the values are differences of outcomes
	rare    bool // few items carry the variance, although the values do not show it
	// ends gives the lowest and highest that a value could be, if the outcome has that scale.
	ends func(outcome Scale) Scale
}

func levelsArm(weight float64, values []float64) arm {
	return arm{weight: weight, values: values, ends: func(outcome Scale) Scale { return outcome }}
}

// changesArm returns an arm whose values can reach so many widths of the scale, either way.
func changesArm(weight float64, values []float64, widths float64) arm {
	ends := func(outcome Scale) Scale { return Scale{-widths * outcome.Width(), widths * outcome.Width()} }
	return arm{weight: weight, values: values, changes: true, ends: ends}
}

// add returns the arm as measure does, and makes it a part of the sample.
func (s *sample) add(a arm) arm {
	s.arms = append(s.arms, s.measure(a))
	return s.arms[len(s.arms)-1]
}

// measure returns the arm with its number of items and its mean.
func (s *sample) measure(a arm) arm {
	parts := a.values
	if a.n = float64(len(parts)); s.counts != nil || numeric.HasNaN(parts) {
		parts, a.n = memory.Zeros[float64](len(parts)), 0
		for i, v := range a.values {
			if !math.IsNaN(v) {
				parts[i], a.n = s.counts.At(i)*v, a.n+s.counts.At(i)
			}
		}
	}
	a.mean = numeric.Sum(parts) / a.n
	return a
}

// weight returns how many items position i stands for, which is none if every arm lacks it.
func (s *sample) weight(i int) float64 {
	for k := range s.arms {
		if !math.IsNaN(s.arms[k].values[i]) {
			return s.counts.At(i)
		}
	}
	return 0
}

// items returns the number of distinct items.
func (s *sample) items() (n float64) {
	if len(s.arms) == 1 {
		return s.arms[0].n
	}
	for i := range s.arms[0].values {
		n += s.weight(i)
	}
	return n
}

// fromInterval names the test that asks at which level the interval reaches the null.
const fromInterval = "from the interval"

// summary gives the t interval, widened for the shape of the sample.
func (s *sample) summary() (Summary, error) {
	o, fit := s.options, s.fit()
	usual := s.pivot(fit, s.extent, false)
	room := max(0, sampling.LeastMargins*o.Margin-s.extent.Width())
	guess := Scale{s.extent.Low - room, s.extent.High + room}
	if s.arms[0].changes {
		guess.Low = s.extent.Low
	}
	absent := s.pivot(fit, guess, true)

	summary := usual.Summary(int(s.items()), s.method(fit.shape(s, s.extent)), o.Level)
	summary.Absence = absent.Interval(o.Level)
	summary.warnNoInterval(s.ways != nil)
	if null, tested := s.null(); tested {
		if o.Margin > 0 {
			summary.Equivalence = absent.Equivalence(null, o.Margin)
		}
		name, test := fromInterval, Test{P: usual.P(null, o.Alternative)}
		if flips, ok := s.exactFlips(); ok && !(test.P > flips.P+1e-12) {
			name, test = "sign flips", flips
		}
		summary.SetTest(s.against(name), test, null, o)
	}
	if o.Textbook {
		summary = s.textbook(summary)
	}
	return summary, nil
}

// textbook returns the plain t interval and test in place of the default ones.
func (s *sample) textbook(usual Summary) Summary {
	o, e, summary := s.options, s.fit().Estimate, usual
	summary.SE, summary.DF, summary.P = e.SE, e.DF, math.NaN()
	if summary.SetNamed(s.tMethod(), e.Pivot().Interval(o.Level)); summary.Warnings == nil {
		summary.warnNoInterval(s.ways != nil)
	}
	if null, tested := s.null(); tested {
		if o.Margin > 0 {
			summary.Equivalence = e.Pivot().Equivalence(null, o.Margin)
		}
		if o.Significant(summary.Equivalence) && !o.Significant(usual.Equivalence) && summary.Warnings == nil {
			summary.Warn("small_sample", "so few items could have missed rare large values that add up to the margin",
				"rest a claim of equivalence on the default test")
		}
		summary.SetTest(s.against("t"), Test{P: e.P(null, o.Alternative)}, null, o)
	}
	return summary
}

func (s *sample) null() (value float64, tested bool) {
	if s.level && s.options.Against != nil {
		return *s.options.Against, true
	}
	return 0, !s.level
}

func (s *sample) against(test string) string {
	if s.level {
		return fmt.Sprintf("%s against %v", test, *s.options.Against)
	}
	return test
}

func (s *sample) tMethod() string {
	switch {
	case s.ways != nil:
		return "t, " + s.ways.Method()
	case len(s.arms) == 2 && s.arms[0].weight < 0 && !s.arms[0].changes && s.items() == s.arms[0].n+s.arms[1].n:
		return "Welch"
	}
	return "t"
}

func (s *sample) method(shape sampling.Shape) string {
	switch {
	case s.padded:
		return "t, two items added to each arm"
	case shape.AnyLikely():
		return s.tMethod() + ", widened for skew and unseen values"
	}
	return s.tMethod() + ", widened for skew"
}

// pivot widens the t interval. guess stands in for a scale that is not known.
func (s *sample) pivot(f fit, guess Scale, always bool) Pivot {
	shape := f.shape(s, guess)
	bounds := cmp.Or(s.bounds, s.boundsOf(s.arms))
	return Pivot{f.Value, f.SE, f.DF, func(c float64) Interval {
		down, up := shape.Widen(c*f.SE, c*f.SE, c, f.DF, always)
		return Interval{max(bounds.Low, f.Value-down), min(bounds.High, f.Value+up)}
	}}
}

// boundsOf returns the least and the most that a weighted sum of arms could be.
func (s *sample) boundsOf(arms []arm) (bounds Scale) {
	for _, a := range arms {
		ends := a.ends(s.scale)
		bounds.Low += min(a.weight*ends.Low, a.weight*ends.High)
		bounds.High += max(a.weight*ends.Low, a.weight*ends.High)
	}
	return bounds
}

// exactFlips gives SignFlip's p for paired differences, if so few units differ that it is exact. With crossed
// clusters no set of items is independent of all the others, so none can change its sign alone.
func (s *sample) exactFlips() (test Test, ok bool) {
	if len(s.arms) > 1 || !s.arms[0].changes || len(s.ways) > 1 {
		return test, false
	}
	values, counts := s.arms[0].values, s.counts
	if s.ways != nil {
		values, _ = s.totals(s.arms[0], s.ways[0])
		counts = nil
	}
	var units []float64
	for i, v := range values {
		if v != 0 && !math.IsNaN(v) {
			if float64(len(units))+counts.At(i) > mostExactFlips {
				return test, false
			}
			units = append(units, slices.Repeat([]float64{v}, int(counts.At(i)))...)
		}
	}
	return flipSigns(units, s.options.Alternative, Draws{}), true
}
