// Package numeric holds the floating-point routines that several statistics share.
package numeric

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/parallel"
)

// Ties is the share of the data's scale within which two statistics count as equal. It is far above
// rounding error and far below any difference that a sample can resolve.
const Ties = 1e-10

// Rounding is the share of the data's scale below which a mean or a spread is only rounding error.
const Rounding = 1e-13

// A Total adds values with Neumaier's compensation.
type Total struct{ sum, lost, size float64 }

// Plus returns the total with one more value.
func (t Total) Plus(v float64) Total {
	sum := t.sum + v
	taken := sum - t.sum // Knuth's way to find what was lost, whichever of the two is larger
	return Total{sum, t.lost + ((t.sum - (sum - taken)) + (v - taken)), t.size + math.Abs(v)}
}

// Value returns the sum. One that is zero on paper, such as 0.1 + 0.2 − 0.3, is 0.
func (t Total) Value() float64 {
	if math.Abs(t.sum+t.lost) < Rounding*t.size {
		return 0
	}
	return t.sum + t.lost
}

// Values returns each total's Value.
func Values(totals []Total) []float64 {
	sums := memory.Zeros[float64](len(totals))
	for i, total := range totals {
		sums[i] = total.Value()
	}
	return sums
}

// Plain returns the sum without compensation, which would make NaN of an infinity.
func (t Total) Plain() float64 { return t.sum }

// Sum returns the Total of x.
func Sum(x []float64) float64 {
	var total Total
	for _, v := range x {
		total = total.Plus(v)
	}
	return total.Value()
}

// Mean returns the mean of x by Sum.
func Mean(x []float64) float64 { return Sum(x) / float64(len(x)) }

// Difference returns b − a, or 0 where they differ by rounding alone.
func Difference(a, b float64) float64 {
	if math.Abs(b-a) < 2e-15*math.Abs(a) {
		return 0
	}
	return b - a
}

// Largest returns the largest finite magnitude in x.
func Largest(x []float64) float64 {
	largest := 0.0
	for _, v := range x {
		if size := math.Abs(v); size > largest && size <= math.MaxFloat64 {
			largest = size
		}
	}
	return largest
}

// HasNaN reports whether any value is one.
func HasNaN(columns ...[]float64) bool {
	for _, column := range columns {
		for _, v := range column {
			if math.IsNaN(v) {
				return true
			}
		}
	}
	return false
}

// IsBinary reports whether every value is 0, 1 or NaN.
func IsBinary(columns ...[]float64) bool {
	for _, column := range columns {
		for _, v := range column {
			if math.Abs(v*(v-1)) > 0 { // one test for all three, since the processor cannot guess which comes next
				return false
			}
		}
	}
	return true
}

// Spread returns √Σ(x − x̄)² without overflow or underflow. It is 0 where x differ by rounding alone.
func Spread(x []float64) float64 {
	scale, mean := Largest(x), Mean(x)
	if scale == 0 {
		return 0
	}
	squares := 0.0
	for _, v := range x {
		d := (v - mean) / scale
		squares += d * d
	}
	if squares < Rounding*Rounding*float64(len(x)) {
		return 0
	}
	return scale * math.Sqrt(squares)
}

// Quantile interpolates linearly between the sorted values, as numpy and R do by default.
func Quantile(sorted []float64, q float64) float64 {
	at := q * float64(len(sorted)-1)
	i := int(at)
	if at == float64(i) || sorted[i] == sorted[i+1] {
		return sorted[i]
	}
	return sorted[i] + (at-float64(i))*(sorted[i+1]-sorted[i])
}

// Boundary returns the point between inside and outside at which holds stops being true.
func Boundary(inside, outside float64, holds func(float64) bool) float64 {
	for range 64 {
		if mid := (inside + outside) / 2; holds(mid) {
			inside = mid
		} else {
			outside = mid
		}
	}
	return inside
}

// Ceil rounds up, but not a value that is whole on paper.
func Ceil(x float64) float64 { return math.Ceil(x * (1 - 1e-12)) }

// Critical returns the t quantile that leaves (1 − level)/2 in each tail. Infinite df is the normal.
func Critical(level, df float64) float64 {
	if !(level > 0 && level < 1 && df > 0) {
		return math.NaN()
	}
	tail := (1 - level) / 2
	z := -distuv.UnitNormal.Quantile(tail)
	if df > 1e5 { // where the incomplete beta function loses digits and this expansion has none to lose
		return z + (z*z*z+z)/(4*df)
	}
	if df >= 3 && df < 1000 { // the inverse of the symmetric beta is several times as fast
		y := mathext.InvRegIncBeta(df/2, df/2, tail)
		return math.Sqrt(df) * (0.5 - y) / math.Sqrt(y*(1-y))
	}
	return -distuv.StudentsT{Sigma: 1, Nu: df}.Quantile(tail)
}

// Z is Critical for the normal distribution.
func Z(level float64) float64 { return Critical(level, math.Inf(1)) }

// AsNormal returns the normal quantile that leaves the same tail as t ≥ 0 does on df degrees of freedom.
func AsNormal(t, df float64) float64 {
	if tail := UpperTail(t, df); tail > 0 && !math.IsInf(df, 1) {
		return -distuv.UnitNormal.Quantile(tail)
	}
	return t
}

// UpperTail returns P(T ≥ t) on df degrees of freedom, to full relative precision far into the tail.
func UpperTail(t, df float64) float64 {
	switch {
	case math.IsNaN(t) || !(df > 0):
		return math.NaN()
	case df > 1e8: // where the incomplete beta function has lost more digits than the normal does
		return math.Erfc(t/math.Sqrt2) / 2
	case t < 0:
		return 1 - UpperTail(-t, df)
	}
	return mathext.RegIncBeta(df/2, 0.5, df/(df+t*t)) / 2
}

// Satterthwaite returns the degrees of freedom of a sum of independent variances, each with its own.
func Satterthwaite(variances, dfs []float64) float64 {
	total, weight := Sum(variances), 0.0
	for i, v := range variances {
		if v > 0 {
			weight += (v / total) * (v / total) / dfs[i]
		}
	}
	return 1 / weight
}

// Pick returns the elements of x at the given indices, or nil if x is nil.
func Pick[T any, I int | int32](x []T, indices []I) []T {
	if x == nil {
		return nil
	}
	picked := memory.Zeros[T](len(indices))
	parallel.Ranges(len(indices), func(from, to int) {
		for k, i := range indices[from:to] {
			picked[from+k] = x[i]
		}
	})
	return picked
}

// Repeat returns n copies of a value.
func Repeat[T any](value T, n int) []T {
	copies := memory.Zeros[T](n)
	for i := range copies {
		copies[i] = value
	}
	return copies
}
