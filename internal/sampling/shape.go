// Package sampling holds the one rule by which a t interval is widened: for skew, and for rare large values
// that a sample could have missed. docs/methods.md states it, and docs/calibration.md shows how it covers.
package sampling

import (
	"math"

	"github.com/sbstat/sbstat/internal/numeric"
)

// Moments describe a sum of independent errors, one from each unit.
type Moments struct {
	Norm     float64 // the root of their sum of squares
	Skew     float64 // of the sum, which for a mean is the values' skewness over √n
	Carriers float64 // about how many units carry the variance; for rare 0/1 changes, those that changed
}

// MomentsOf takes each unit's error. All three moments are 0 if there is none.
func MomentsOf(errors []float64, counts Counts) Moments {
	scale := numeric.Largest(errors)
	if scale == 0 {
		return Moments{}
	}
	var second, third, fourth float64
	for i, e := range errors {
		e /= scale // whose powers cannot overflow
		square := counts.At(i) * e * e
		second, third, fourth = second+square, third+square*e, fourth+square*e*e
	}
	return Moments{scale * math.Sqrt(second), third / math.Pow(second, 1.5), second * second / fourth}
}

// Rare reports whether so few of the units carry the variance that other such units could well have been missed.
// In normal data a third of them do.
func (m Moments) Rare(units float64) bool { return m.Carriers < min(10, units/5) }

// Missed returns the largest share of a population that a sample of so many units misses whole with
// the probability tail.
func Missed(tail, units float64) float64 { return -math.Expm1(math.Log(tail) / units) }

// UnitsToSee is the inverse of Missed.
func UnitsToSee(share, tail float64) float64 {
	return numeric.Ceil(math.Log(tail) / math.Log1p(-min(1, share)))
}

// LeastMargins is how many margins a scale that is not known is taken to span, for a claim of absence: as many as
// [0, 1] does at the usual margin of 0.05. The observed extent is no guide to the rare jumps that would belie it.
const LeastMargins = 20

// Unseen describes the units that one sample behind an estimate could have missed.
type Unseen struct {
	Units    float64 // in the sample
	Down, Up float64 // how far the estimate would move if all of them lay at one end of the scale
	Bounded  bool    // those ends are known, and no guess
	Likely   bool    // the sample shows that its variance comes from rare units
}

// A Shape is what is known of an estimate's error beyond its size. The zero Shape gives the t interval.
type Shape struct {
	lowSkew, highSkew float64
	Unseen            []Unseen
}

// Skewed records a skew. Crossed clusters give one for each way, and the interval allows for both.
func (s *Shape) Skewed(skew float64) {
	s.lowSkew, s.highSkew = max(s.lowSkew, -skew), max(s.highSkew, skew)
}

// AnyLikely reports whether Widen allows for unseen units without being told to.
func (s Shape) AnyLikely() bool {
	for _, u := range s.Unseen {
		if u.Likely {
			return true
		}
	}
	return false
}

// Widen takes how far a t interval reaches down and up at the critical value c, and returns how far the
// interval must. With always, it allows for unseen units whatever the sample looks like.
func (s Shape) Widen(down, up, c, df float64, always bool) (float64, float64) {
	var possible, allowed [2]float64
	tail := numeric.UpperTail(c, df)
	for _, u := range s.Unseen {
		share := Missed(tail, u.Units)
		for side, distance := range [2]float64{u.Down, u.Up} {
			possible[side] = max(possible[side], share*distance)
			if !u.Bounded {
				possible[side] = math.Inf(1)
			}
			if always || u.Likely {
				allowed[side] = max(allowed[side], share*distance)
			}
		}
	}
	// On a known scale a long tail can hide no more than the unseen units do.
	widen := func(side int, reach, skew float64) float64 {
		if skew > 0 {
			reach = min(reach*stretch(skew, df), reach+possible[side])
		}
		return max(reach, allowed[side])
	}
	return widen(0, down, s.lowSkew), widen(1, up, s.highSkew)
}

// stretch is the factor on the side of the long tail. Its linear term is that of the Cornish–Fisher expansion
// (Johnson 1978, Hall 1992). That is too little for a small sample, which shows less skew than there is. The
// cubic term makes up for it, and hardly touches normal data. It was fitted to lognormal samples of 10 to 100.
func stretch(skew, df float64) float64 {
	const most = 4
	x := skew * (1.96 + 2.4/df + 3/(df*df)) // close to t's critical value at 95%
	return min(most, 1+x/3+4*x*x*x)
}
