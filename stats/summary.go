package stats

import (
	"fmt"
	"math"
)

// A Summary is an estimate with all that a command prints of it. A number that does not apply is NaN.
type Summary struct {
	Value, SE, DF float64
	Interval
	// Absence is the interval on which to say that an effect is absent. It holds Interval, and always allows for
	// rare large values that the sample could have missed, however tame that looks.
	Absence     Interval
	P           float64
	PBound      bool    // P is the least that its random draws could give
	Equivalence float64 // the p of the test that Options.Margin asks for
	N           int     // the items
	Method      string  // of the interval and, after "; p:", of the test
	Test        string  // the test's bare name
	Warnings    []Warning
}

// A Warning says what the data cannot show, and what to do about it. Its code is stable, and its wording is not.
type Warning struct{ Code, Finding, Advice string }

// Summary returns the pivot's interval at a level, without a test.
func (p Pivot) Summary(n int, method string, level float64) Summary {
	ci, nan := p.Interval(level), math.NaN()
	return Summary{
		Value: p.Value, SE: p.SE, DF: p.DF, Interval: ci, Absence: ci, P: nan, Equivalence: nan, N: n, Method: method,
	}
}

// Warn adds a warning.
func (s *Summary) Warn(code, finding, advice string) {
	s.Warnings = append(s.Warnings, Warning{code, finding, advice})
}

// SetTest gives the summary the p of the named test against the true value null, unless that is NaN. It warns if
// the test could not have been significant, or contradicts the interval.
func (s *Summary) SetTest(name string, test Test, null float64, o Options) {
	if math.IsNaN(test.P) {
		return
	}
	s.P, s.Test, s.Method = test.P, name, s.Method+"; "+test.describe(name, o.Alternative)
	if floor := 1 / float64(test.Draws+1); test.Draws > 0 {
		s.PBound = test.P <= floor
		if !o.Significant(floor) {
			s.Warn("few_resamples", fmt.Sprintf("%d resamples cannot give p ≤ %.3g", test.Draws, o.Alpha()),
				"ask for more")
		}
	}
	beyond := s.Low > null && o.Alternative != Less || s.High < null && o.Alternative != Greater
	// The interval is always two-sided, so a one-sided p between α/2 and α does not contradict it.
	twoSided := s.P
	if o.Alternative != TwoSided {
		twoSided *= 2
	}
	const advice = "do not rest a claim on either, and add items"
	switch {
	case beyond && !o.Significant(s.P):
		s.Warn("borderline", fmt.Sprintf("the interval excludes %.3g, but p is above %.3g", null, o.Alpha()), advice)
	case !beyond && o.Significant(twoSided) && !math.IsNaN(s.Low):
		s.Warn("borderline", fmt.Sprintf("p is at most %.3g, but the interval includes %.3g", o.Alpha(), null), advice)
	}
}

// SetNamed replaces the default interval by one that was asked for by name, and the warnings by one if the new
// interval is much the narrower. Any test is to be set again.
func (s *Summary) SetNamed(method string, ci Interval) {
	const clearly = 1.25
	s.Warnings = nil
	if s.High-s.Low > clearly*(ci.High-ci.Low) || math.IsNaN(ci.Low) && !math.IsNaN(s.Low) {
		s.Warn("small_sample", fmt.Sprintf("this method is too sure of these data, and the default interval "+
			"runs from %.3g to %.3g", s.Low, s.High), "rest a claim on that")
	}
	s.Interval, s.Method = ci, method
}

// warnNoInterval explains an interval that is withheld.
func (s *Summary) warnNoInterval(clustered bool) {
	unit := "item"
	if clustered {
		unit = "cluster"
	}
	switch {
	case !math.IsNaN(s.Low):
	case s.SE == 0:
		s.Warn("no_spread", "every "+unit+" gives the same value, which does not show that there is no uncertainty",
			"check the data, and give the outcome's range")
	default:
		s.Warn("no_interval", "too few "+unit+"s carry this estimate to give it a standard error", "add "+unit+"s")
	}
}
