package auroc

import (
	"cmp"
	"math"
	"sort"

	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/stats"
)

// Clustered returns the AUROC with the standard error of the delete-one-cluster jackknife, on
// n²/Σ(cluster size)² − 1 degrees of freedom, at least 1. clusters[i] is any integer that names item
// i's cluster; with nil, each item is its own. SE is NaN if one cluster holds a whole class. It fails
// as New does.
func Clustered(scores []float64, positive []bool, clusters []int) (stats.Estimate, error) {
	r, errScores := New(scores, positive)
	set, errClusters := cluster.New(clusters, len(scores))
	if err := cmp.Or(errScores, errClusters); err != nil {
		return stats.Estimate{}, err
	}
	e := r.area
	e.SE, e.DF = set.Jackknife(r.withoutEach(scores, positive, set))
	return e, nil
}

// Difference returns the AUROC of other minus that of reference, two scores of the same items. The
// standard error is that of DeLong, DeLong and Clarke-Pearson (1988) for correlated curves, which is NaN
// if a class has one item, or if clusters is not nil the jackknife's, as in Clustered. It fails as New does.
func Difference(reference, other []float64, positive []bool, clusters []int) (stats.Estimate, error) {
	a, errA := New(reference, positive)
	b, errB := New(other, positive)
	if err := cmp.Or(errA, errB); err != nil {
		return stats.Estimate{}, err
	}
	e := stats.Estimate{Value: b.area.Value - a.area.Value, DF: math.Inf(1)}
	if clusters != nil {
		set, err := cluster.New(clusters, len(positive))
		if err != nil {
			return stats.Estimate{}, err
		}
		without := b.withoutEach(other, positive, set)
		for g, area := range a.withoutEach(reference, positive, set) {
			without[g] = numeric.Difference(area, without[g])
		}
		e.SE, e.DF = set.Jackknife(without)
		return e, nil
	}

	var gains [2][]float64
	for i, class := range positive {
		c := count(class)
		gains[c] = append(gains[c], b.wins(other[i], class)-a.wins(reference[i], class))
	}
	for c, gain := range gains {
		n := float64(len(gain))
		e.SE = math.Hypot(e.SE, numeric.Spread(gain)/float64(len(gains[1-c]))/math.Sqrt(n*(n-1)))
	}
	return e, nil
}

// placement returns how many of the sorted scores lie below score, with ties counted half.
func placement(sorted []float64, score float64) float64 {
	below, upTo := bracket(sorted, score)
	return float64(below+upTo) / 2
}

// bracket returns how many of the sorted scores are below score, and how many are not above it.
func bracket(sorted []float64, score float64) (below, upTo int) {
	below = sort.SearchFloat64s(sorted, score)
	if below == len(sorted) || sorted[below] != score {
		return below, below
	}
	return below, below + sort.Search(len(sorted)-below, func(i int) bool { return sorted[below+i] > score })
}

// wins returns in how many of an item's pairs the positive scores higher, with ties counted half.
func (r *ROC) wins(score float64, positive bool) float64 {
	if positive {
		return placement(r.negatives, score)
	}
	return float64(len(r.positives)) - placement(r.positives, score)
}

// withoutEach returns the AUROC without each cluster in turn, NaN where that empties a class.
func (r *ROC) withoutEach(scores []float64, positive []bool, set cluster.Set) []float64 {
	total := 0.0
	for _, score := range r.positives {
		total += placement(r.negatives, score)
	}
	without := make([]float64, len(set.Sizes))
	var own [2][]float64
	for g, members := range set.Members() {
		rest := total
		own[0], own[1] = own[0][:0], own[1][:0]
		for _, i := range members {
			rest -= r.wins(scores[i], positive[i])
			own[count(positive[i])] = append(own[count(positive[i])], scores[i])
		}
		numeric.Sort(own[0])
		for _, score := range own[1] {
			rest += placement(own[0], score) // a pair within the cluster was taken off twice
		}
		without[g] = rest / (float64(len(r.negatives)-len(own[0])) * float64(len(r.positives)-len(own[1])))
	}
	return without
}
