// Package stats estimates means, differences, shares, rates, rank correlation and agreement, and corrects for
// multiplicity. The sbstat commands call it, so both give the same numbers.
//
// An estimator takes slices, a [Design] and [Options], and returns a [Summary]. The zero Design and Options are
// those of a command without flags. No function changes its arguments. A NaN is an error, except where a
// function says that it marks an item which an arm lacks.
package stats

import (
	"math"

	"github.com/sbstat/sbstat/internal/numeric"
)

// An Alternative is the direction of departure from the null hypothesis that a test looks for.
type Alternative int

// The alternatives.
const (
	TwoSided Alternative = iota // either way
	Less                        // the true value is below the null's
	Greater                     // it is above
)

// String returns "two-sided", "less" or "greater".
func (a Alternative) String() string {
	switch a {
	case Less:
		return "less"
	case Greater:
		return "greater"
	}
	return "two-sided"
}

// P picks the p-value from the probabilities of a result at most and at least as large as the one
// observed. The two-sided p is twice the smaller, at most 1.
func (a Alternative) P(atMost, atLeast float64) float64 {
	switch a {
	case Less:
		return min(1, atMost)
	case Greater:
		return min(1, atLeast)
	}
	return min(1, 2*min(atMost, atLeast))
}

// An Interval is a two-sided confidence interval. Its limits are NaN where the data cannot give one.
type Interval struct{ Low, High float64 }

// Hull returns the shortest interval that holds both.
func Hull(a, b Interval) Interval { return Interval{min(a.Low, b.Low), max(a.High, b.High)} }

// An Estimate is a value with a standard error on DF degrees of freedom. DF is +Inf where the normal
// distribution applies, and SE is NaN where the data cannot give one.
type Estimate struct{ Value, SE, DF float64 }

// Interval returns Value ± t·SE. Both limits are NaN if SE is, or if level is not between 0 and 1.
func (e Estimate) Interval(level float64) Interval {
	reach := numeric.Critical(level, e.DF) * e.SE
	return Interval{e.Value - reach, e.Value + reach}
}

// P returns the t test's p-value against the true value null. It is NaN unless SE is above 0.
func (e Estimate) P(null float64, alt Alternative) float64 {
	if !(e.SE > 0) {
		return math.NaN()
	}
	t := (e.Value - null) / e.SE
	return alt.P(numeric.UpperTail(-t, e.DF), numeric.UpperTail(t, e.DF))
}

// Pivot returns the estimate with the limits of its t interval.
func (e Estimate) Pivot() Pivot {
	return Pivot{e.Value, e.SE, e.DF, func(c float64) Interval { return Interval{e.Value - c*e.SE, e.Value + c*e.SE} }}
}

// A Pivot is an estimate whose interval need not be symmetric. Its intervals and tests all follow from Limits,
// so they cannot disagree.
type Pivot struct {
	Value, SE, DF float64
	// Limits gives the interval at a critical value c ≥ 0 of the t distribution. It never narrows as c grows.
	Limits func(c float64) Interval
}

// Interval returns the limits at a level. Both are NaN if the data give none, or if level is not between 0 and 1.
func (p Pivot) Interval(level float64) Interval {
	if c := numeric.Critical(level, p.DF); !math.IsNaN(c) {
		if ci := p.Limits(c); ci.Low < ci.High {
			return ci
		}
	}
	return Interval{math.NaN(), math.NaN()}
}

// P returns the p-value against the true value null, from the level at which a limit reaches it. It is NaN where
// there is no interval.
func (p Pivot) P(null float64, alt Alternative) float64 {
	if ci := p.Limits(1); !(ci.Low < ci.High) {
		return math.NaN()
	}
	c := p.reaching(null)
	if p.Value < null {
		c = -c
	}
	return alt.P(numeric.UpperTail(-c, p.DF), numeric.UpperTail(c, p.DF))
}

// reaching returns the largest critical value at which the interval excludes x.
func (p Pivot) reaching(x float64) float64 {
	// beyond is 0 where a limit lies at x. A reach is nearly a power of c, so secants on log c soon find that.
	beyond := func(logC float64) float64 {
		ci := p.Limits(math.Exp(logC))
		return math.Log(max((ci.Low-p.Value)/(x-p.Value), (ci.High-p.Value)/(x-p.Value)))
	}
	excludes := func(c float64) bool {
		ci := p.Limits(c)
		return x < ci.Low || x > ci.High
	}
	last, before := 0.0, beyond(0)
	for at, step := -before, 0; step < 10 && math.Abs(at) < 30; step++ {
		off := beyond(at)
		if math.Abs(off) < 1e-13 && excludes(math.Exp(at-1e-9)) {
			return math.Exp(at)
		}
		last, before, at = at, off, at-off*(at-last)/(off-before)
	}
	critical := func(u float64) float64 { return u / (1 - u) } // which takes [0, 1) to all that c can be
	return critical(numeric.Boundary(0, 1-1e-15, func(u float64) bool { return excludes(critical(u)) }))
}

// Equivalence returns the p-value of two one-sided tests that the true value lies within margin of centre
// (Schuirmann 1987): the larger of the two.
func (p Pivot) Equivalence(centre, margin float64) float64 {
	return max(p.P(centre-margin, Greater), p.P(centre+margin, Less))
}
