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

// Lean returns the skew in units of the one that doubles an interval's reach on so many degrees of freedom. That is
// more in a small sample, where normal values often look skewed.
func (m Moments) Lean(df float64) float64 { return m.Skew / max(0.28, 0.12+3.4/(df+1)) }

// FewerThan reports whether fewer units than that carry the variance, and under 10. In normal data a third of them do.
func (m Moments) FewerThan(units float64) bool { return m.Carriers < min(10, units) }

// Concentration takes the distances d of n values from their median, and skips a NaN. About k = (Σd²)²/Σd⁴ of them
// carry the variance, and about (Σ|d|)²/Σd² vary at all, which in normal data is two thirds.
//
// The values are rare if k is under 10 and under (n − 5)/2 vary: other such values could well have been missed.
// They are heavy if k is under n/10.
func Concentration(values []float64, counts Counts) (rare, heavy bool) {
	var n, centre, scale float64
	for i, v := range values {
		if !math.IsNaN(v) {
			n, centre, scale = n+counts.At(i), centre+counts.At(i)*v, max(scale, math.Abs(v))
		}
	}
	// Among many values, a few large ones do not pull the mean off the median.
	if centre /= n; n > 0 && n <= 1000 {
		sorted := make([]float64, 0, int(n))
		for i, v := range values {
			for k := 0.0; k < counts.At(i) && !math.IsNaN(v); k++ {
				sorted = append(sorted, v)
			}
		}
		numeric.Sort(sorted)
		centre = numeric.Quantile(sorted, 0.5)
	}
	var first, second, fourth float64
	for i, v := range values {
		if d := math.Abs(v/scale - centre/scale); d > numeric.Rounding {
			first, second, fourth = first+counts.At(i)*d, second+counts.At(i)*d*d, fourth+counts.At(i)*d*d*d*d
		}
	}
	if second == 0 {
		return true, true
	}
	k := second * second / fourth
	return k < 10 && first*first/second < (n-5)/2, k < n/10
}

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
	lowLean, highLean float64
	Unseen            []Unseen
}

// Skewed records a Lean. Items and their clusters each give one, and the interval allows for both.
func (s *Shape) Skewed(lean float64) {
	s.lowLean, s.highLean = max(s.lowLean, -lean), max(s.highLean, lean)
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
	tail := math.NaN() // which takes most of the time, so it is found only if it is needed
	for _, u := range s.Unseen {
		if math.IsNaN(tail) && (u.Bounded || always || u.Likely) {
			tail = numeric.UpperTail(c, df)
		}
		share := Missed(tail, u.Units)
		for side, distance := range [2]float64{u.Down, u.Up} {
			if possible[side] = max(possible[side], share*distance); !u.Bounded {
				possible[side] = math.Inf(1)
			}
			if always || u.Likely {
				allowed[side] = max(allowed[side], share*distance)
			}
		}
	}
	// On a known scale a long tail can hide no more than the unseen units do.
	widen := func(side int, reach, lean float64) float64 {
		if lean > 0 {
			reach = min(reach*stretch(lean, c, df), reach+possible[side])
		}
		return max(reach, allowed[side])
	}
	return widen(0, down, s.lowLean), widen(1, up, s.highLean)
}

// stretch is the factor on the side of the long tail. A sample that lacks the tail shows less skew than there is, so
// the first-order correction (Johnson 1978, Hall 1992) is too little. This one is empirical: it covers lognormal
// samples of 20 or more, and widens normal ones by under a tenth. Skew tells more far out in the tail, so it grows
// with critical values beyond that of 95%.
func stretch(lean, c, df float64) float64 {
	const most = 2.5
	usual := 1.96 + 2.4/df + 3/(df*df) // close to t's critical value at 95%
	return min(most, 1+lean*lean*max(1, c/usual))
}
