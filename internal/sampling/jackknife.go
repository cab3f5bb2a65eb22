package sampling

import (
	"github.com/sbstat/sbstat/internal/cluster"
)

// Jackknife measures a statistic's error by its clusters. For one grouping, of gives the statistic without each
// cluster in turn, and the degrees of freedom. down and up are how far it would move if every cluster lay at one
// end of its scale.
func Jackknife(
	ways cluster.Ways, down, up float64, of func(set cluster.Set) (without []float64, df float64),
) (se, df float64, shape Shape) {
	se, df = ways.Error(func(set cluster.Set, cells bool) (float64, float64) {
		without, df := of(set)
		if !cells {
			shape.Observe(MomentsOf(cluster.Errors(without), nil), df+1, down, up)
		}
		return cluster.Jackknife(without), df
	})
	return se, df, shape
}

// Observe records the skew and the unseen units of one sample on a known scale.
func (s *Shape) Observe(m Moments, units, down, up float64) {
	s.Skewed(m.Skew)
	s.Unseen = append(s.Unseen, Unseen{Units: units, Down: down, Up: up, Bounded: true, Likely: m.Rare(units)})
}
