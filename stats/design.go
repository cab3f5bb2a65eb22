package stats

import (
	"cmp"
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/sampling"
)

// A Design says how the items were sampled. Each slice is nil, or has an element for each item.
type Design struct {
	// Clusters names each item's group of dependent items, by any integer. The standard error is then the
	// delete-one-cluster jackknife's. The clusters are worth G = n²/Σ(cluster size)² equal ones, and the degrees
	// of freedom are G − 1, at least 1.
	Clusters []int
	// Crossed is a second such grouping, as topics are crossed with templates (Cameron, Gelbach and Miller 2011).
	Crossed []int
	// Counts says how many like items each one stands for, as in a 2×2 table.
	Counts []int
	Scale  Scale
}

// A Scale is the lowest and the highest value that an outcome could take. The zero Scale stands for the unit
// scale if every value lies within [0, 1], and otherwise for Unbounded.
type Scale struct{ Low, High float64 }

// Unbounded returns the scale of an outcome whose limits are not known.
func Unbounded() Scale { return Scale{math.Inf(-1), math.Inf(1)} }

// Known reports whether the scale has two finite ends.
func (s Scale) Known() bool { return s.Low < s.High && !math.IsInf(s.Width(), 0) }

// Width returns the distance between the ends.
func (s Scale) Width() float64 { return s.High - s.Low }

// For returns the scale, or if it is zero, the one that it stands for where the values have that extent.
func (s Scale) For(extent Scale) Scale {
	switch {
	case s != Scale{}:
		return s
	case extent.Low >= 0 && extent.High <= 1:
		return Scale{0, 1}
	}
	return Unbounded()
}

// Extent returns the smallest and the largest value that is not NaN.
func Extent(columns ...[]float64) Scale {
	e := Scale{math.Inf(1), math.Inf(-1)}
	for _, column := range columns {
		for _, v := range column {
			if v < e.Low {
				e.Low = v
			}
			if v > e.High {
				e.High = v
			}
		}
	}
	return e
}

// ways checks the design against n items, and returns its groupings.
func (d Design) ways(n int) (cluster.Ways, error) {
	ways, err := cluster.NewWays(d.Clusters, d.Crossed, n)
	return ways, cmp.Or(err, check.Counts(d.Counts, n))
}

func (d Design) counts() sampling.Counts { return d.Counts }

// Options say what is asked of an estimate.
type Options struct {
	Level       float64 // of the interval; 0 for 0.95
	Alternative Alternative
	// Against is the value that a single mean or rate is tested against. Without it, that has no p.
	Against *float64
	// Margin, if above 0, asks for the test that a difference lies within it of 0, or a mean within it of Against.
	Margin float64
	// Textbook asks for the plain t interval and the t test's p, to match a paper. They cover and err as they
	// should only for values that are close to normal.
	Textbook bool
	Draws    Draws // without N, 10,000 draws from the seed 42
}

// Checked returns the options with their defaults filled in, or an error if one is out of range.
func (o Options) Checked() (Options, error) {
	o.Level = cmp.Or(o.Level, 0.95)
	if o.Draws.N == 0 {
		o.Draws.N, o.Draws.Seed = 10000, cmp.Or(o.Draws.Seed, 42)
	}
	if !(o.Margin >= 0) || math.IsInf(o.Margin, 0) {
		return o, fmt.Errorf("the margin is %v; it must be 0 or a positive number", o.Margin)
	}
	return o, cmp.Or(check.Fraction("the level", o.Level), o.Draws.valid())
}

// Alpha returns 1 − Level, without the rounding error of the subtraction.
func (o Options) Alpha() float64 { return math.Round((1-o.Level)*1e15) / 1e15 }

// Significant reports whether p is at most Alpha. A NaN is not.
func (o Options) Significant(p float64) bool { return p <= o.Alpha()+1e-12 }
