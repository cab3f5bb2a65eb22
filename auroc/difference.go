package auroc

import (
	"cmp"
	"math"

	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/sampling"
	"github.com/sbstat/sbstat/stats"
)

// Difference returns the AUROC of other minus that of reference, two scores of the same items, with its p against 0.
//
// The standard error is that of DeLong, DeLong and Clarke-Pearson (1988) for correlated curves, or the clusters'
// jackknife, both as in ROC.Area. The interval is t's, widened as in stats.Mean. It fails as Design.ROC does.
func (d Design) Difference(reference, other []float64, o stats.Options) (stats.Summary, error) {
	o, err := o.Checked()
	a, errA := d.ROC(reference)
	b, errB := d.ROC(other)
	if err := cmp.Or(err, errA, errB); err != nil {
		return stats.Summary{}, err
	}
	value := b.Value() - a.Value()
	var wins [2][]float64
	numeric.Both(len(other), func(k int) { wins[k] = [2]*ROC{a, b}[k].itemWins() })
	var e stats.Estimate
	var shape sampling.Shape
	if a.ways == nil {
		e, shape = pairedDeLong(a, b, wins)
	} else {
		withoutEach := func(set cluster.Set) ([]float64, float64) {
			without := b.withoutEach(set, wins[1])
			for g, area := range a.withoutEach(set, wins[0]) {
				without[g] = numeric.Difference(area, without[g])
			}
			return without, a.clusterDF(set)
		}
		e.SE, e.DF, shape = sampling.Jackknife(a.ways, unseenGain, unseenGain, withoutEach)
	}
	se := e.SE * math.Sqrt(a.design.Inflation)
	pivot := stats.Pivot{Value: value, SE: se, DF: e.DF, Limits: func(c float64) stats.Interval {
		down, up := shape.Widen(c*se, c*se, c, e.DF, false)
		return stats.Interval{Low: max(-1, value-down), High: min(1, value+up)}
	}}
	negatives, positives := a.Sizes()
	s := pivot.Summary(negatives+positives, "t, paired "+a.errorName()+", widened for skew", o.Level)
	if math.IsNaN(se) {
		s.Warn("no_interval", "a class lies in one row or cluster, so there is no interval", "add more of that class")
	}
	s.SetTest("from the interval", stats.Test{P: pivot.P(0, o.Alternative)}, 0, o)
	return s, nil
}

// unseenGain is how much more of its pairs an item that the sample missed could win by one score than by the other.
const unseenGain = 1

// pairedDeLong measures the error of the difference between two ROCs of the same independent items, given
// the itemWins of each.
func pairedDeLong(a, b *ROC, wins [2][]float64) (e stats.Estimate, shape sampling.Shape) {
	value, errors := b.Value()-a.Value(), make([]float64, len(a.scores))
	e = a.pool(func(k int) (gain float64, variances [2]float64) {
		after := &b.strata[k]
		gain = after.wins - a.strata[k].wins
		a.eachIn(k, func(before *stratum, i int, items float64) {
			positive := a.design.Positive[i]
			own := wins[1][i] - wins[0][i]
			pairs := before.pairsOf(positive)
			distance := numeric.Difference(gain*pairs/before.pairs(), own)
			variances[numeric.Count(positive)] += items * distance * distance
			errors[i] = numeric.Difference(value*pairs, own)
		})
		m, n := after.sizes()
		return gain, [2]float64{deLongVariance(variances[0], n, m), deLongVariance(variances[1], m, n)}
	})
	negatives, positives := a.Sizes()
	smaller := float64(min(negatives, positives))
	moments := sampling.MomentsOf(errors, a.design.Counts)
	shape.Observe(moments, smaller, unseenGain, unseenGain)
	return e, shape
}
