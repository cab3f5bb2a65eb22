package sampling

import (
	"math"

	"github.com/sbstat/sbstat/internal/cluster"
)

// Jackknife measures a statistic's error by its clusters. For one grouping, of gives the statistic without each
// cluster in turn, and the degrees of freedom. down and up are how far it would move if every cluster lay at one
// end of its scale.
func Jackknife(
	ways cluster.Ways, down, up float64, of func(set cluster.Set) (without []float64, df float64),
) (se, df float64, shape Shape) {
	var lean Crossing
	se, df = ways.Error(func(set cluster.Set, cells bool) (float64, float64) {
		without, df := of(set)
		se := cluster.Jackknife(without)
		if !cells {
			m := MomentsOf(cluster.Errors(without), nil)
			lean.Add(m.Lean(df), se)
			shape.mayMiss(m, df+1, down, up)
		}
		return se, df
	})
	shape.Skewed(lean.Lean())
	return se, df, shape
}

// Observe records the skew and the unseen units of one sample on a known scale.
func (s *Shape) Observe(m Moments, units, down, up float64) {
	s.Skewed(m.Lean(units - 1))
	s.mayMiss(m, units, down, up)
}

func (s *Shape) mayMiss(m Moments, units, down, up float64) {
	s.Unseen = append(s.Unseen, Unseen{Units: units, Down: down, Up: up, Bounded: true, Likely: m.FewerThan(units / 5)})
}

// A Crossing gives the lean of the sum of one or two ways' errors, whose third moments add.
type Crossing struct{ lean, se float64 }

// Add takes a way's lean and standard error.
func (c *Crossing) Add(lean, se float64) {
	if whole := math.Hypot(c.se, se); whole > 0 {
		old, added := c.se/whole, se/whole
		c.lean, c.se = c.lean*old*old*old+lean*added*added*added, whole
	}
}

// Lean returns the sum's.
func (c Crossing) Lean() float64 { return c.lean }
