package auroc

import (
	"cmp"
	"slices"

	"github.com/sbstat/sbstat/bootstrap"
	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/stats"
)

// Bootstrap returns the bootstrap interval of the AUROC, resampling each class separately. If clusters
// is not nil, whole clusters are resampled, separately for those that hold only negatives, only
// positives and both. A resample takes linear time, since the scores are sorted once. It fails as New
// and bootstrap.Statistic do.
func Bootstrap(scores []float64, positive []bool, clusters []int, o bootstrap.Options) (stats.Interval, error) {
	r, err := New(scores, positive)
	if err != nil {
		return stats.Interval{}, err
	}
	// The items are resampled in this order: the negatives, then the positives, each by score.
	n := len(r.negatives)
	design := bootstrap.Design{N: len(scores), Strata: make([]int, len(scores))}
	for i := range r.positives {
		design.Strata[n+i] = 1
	}
	if clusters != nil {
		if err := check.Parallel(len(scores), len(clusters)); err != nil {
			return stats.Interval{}, err
		}
		design.Clusters, design.Strata = sortedClusters(scores, positive, clusters)
	}
	brackets := make([][2]int32, len(r.positives))
	for i, score := range r.positives {
		below, upTo := bracket(r.negatives, score)
		brackets[i] = [2]int32{int32(below), int32(upTo)}
	}
	return bootstrap.Statistic(design, func(counts []int32) float64 { return weightedArea(counts, brackets) }, o)
}

// weightedArea returns the AUROC when each item occurs counts times, and overwrites counts.
func weightedArea(counts []int32, brackets [][2]int32) float64 {
	n := len(counts) - len(brackets)
	// The running totals of the negatives need one more place, which is the first positive's.
	first, negatives := int64(counts[n]), int32(0)
	before := counts[:n+1]
	for i, c := range before[:n] {
		before[i], negatives = negatives, negatives+c
	}
	before[n] = negatives
	positives, wins := first, first*int64(before[brackets[0][0]]+before[brackets[0][1]])
	rest := counts[n+1:]
	for i, b := range brackets[1:][:len(rest)] {
		positives += int64(rest[i])
		wins += int64(rest[i]) * int64(before[b[0]]+before[b[1]])
	}
	return float64(wins) / (2 * float64(negatives) * float64(positives))
}

// sortedClusters returns each item's cluster, and which classes that cluster holds, in the order of resampling.
func sortedClusters(scores []float64, positive []bool, clusters []int) (sorted, strata []int) {
	order, holds := make([]int, len(scores)), map[int]int{}
	for i, id := range clusters {
		order[i] = i
		holds[id] |= 1 << count(positive[i])
	}
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Or(count(positive[i])-count(positive[j]), cmp.Compare(scores[i], scores[j]))
	})
	for _, i := range order {
		sorted, strata = append(sorted, clusters[i]), append(strata, holds[clusters[i]])
	}
	return sorted, strata
}
