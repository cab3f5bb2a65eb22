package auroc

import (
	"cmp"
	"slices"

	"github.com/sbstat/sbstat/bootstrap"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/sampling"
	"github.com/sbstat/sbstat/stats"
)

// Bootstrap returns the bootstrap interval of the AUROC. Each class of each stratum is resampled separately, except
// that the strata in which a class has one item are resampled whole. With clusters, whole clusters are resampled,
// separately for those that hold only negatives, only positives and both. A resample takes linear time, since the
// scores are sorted once. It fails as Design.ROC and bootstrap.Statistic do.
func (d Design) Bootstrap(scores []float64, o bootstrap.Options) (stats.Interval, error) {
	r, err := d.ROC(scores)
	if err != nil {
		return stats.Interval{}, err
	}
	return r.bootstrap(o)
}

func (r *ROC) bootstrap(o bootstrap.Options) (ci stats.Interval, err error) {
	if d, counts := r.design, sampling.Counts(r.design.Counts); counts != nil {
		if err := counts.CheckCopies(); err != nil {
			return ci, err
		}
		return Design{
			Positive: sampling.Copies(d.Positive, counts), Strata: sampling.Copies(d.Strata, counts),
			Clusters: sampling.Copies(d.Clusters, counts), Crossed: sampling.Copies(d.Crossed, counts),
		}.Bootstrap(sampling.Copies(r.scores, counts), o)
	}
	ci.Low, ci.High, err = r.ways.Resampled(r.Value(), func(clusters []int) (low, high float64, err error) {
		ci, err := r.resample(clusters, o)
		return ci.Low, ci.High, err
	})
	return stats.Interval{Low: max(0, ci.Low), High: min(1, ci.High)}, err
}

// resample is bootstrap for one way of clustering, or none.
func (r *ROC) resample(clusters []int, o bootstrap.Options) (stats.Interval, error) {
	// Items are resampled stratum by stratum, in this order: the negatives, then the positives, each by score.
	negatives, positives := r.Sizes()
	design := bootstrap.Design{N: negatives + positives}
	if clusters == nil {
		design.Clusters, design.Strata = r.independentUnits()
	} else {
		design.Clusters, design.Strata = r.sortedClusters(clusters)
	}
	layouts := r.layouts(design.Clusters)
	return bootstrap.Statistic(design, func(counts []int32) float64 {
		var halfWins, pairs int64
		for _, l := range layouts {
			copies := int64(1)
			if l.whole { // each copy is a stratum of its own, and is not compared with the others
				copies = max(1, int64(counts[l.start]))
			}
			ownWins, ownPairs := l.wins(counts[l.start:l.end])
			halfWins += ownWins / copies
			pairs += ownPairs / copies
		}
		return float64(halfWins) / (2 * float64(pairs))
	}, o)
}

// A layout is a stratum's place in the order of resampling.
type layout struct {
	start, end int
	*placements
	whole bool // all its items are one unit of resampling
}

func (r *ROC) layouts(units []int) (layouts []layout) {
	start := 0
	for _, s := range r.strata {
		l := layout{start: start, end: start + len(s.negatives.scores) + len(s.positives.scores)}
		l.placements = newPlacements(s.negatives.scores, s.positives.scores)
		l.whole = units != nil && slices.Min(units[l.start:l.end]) == slices.Max(units[l.start:l.end])
		layouts, start = append(layouts, l), l.end
	}
	return layouts
}

// independentUnits returns each item's unit of resampling, or nil if each is its own, and the pool that
// it is drawn from.
func (r *ROC) independentUnits() (units, pools []int) {
	whole := func(s stratum) bool { return s.thin() && len(r.strata) > 1 }
	for k, s := range r.strata {
		first := len(units)
		for i := range len(s.negatives.scores) + len(s.positives.scores) {
			unit, pool := first+i, 2*k+numeric.Count(i >= len(s.negatives.scores))
			if whole(s) {
				unit, pool = first, -1
			}
			units, pools = append(units, unit), append(pools, pool)
		}
	}
	if !slices.ContainsFunc(r.strata, whole) {
		units = nil
	}
	return units, pools
}

// sortedClusters returns each item's cluster, and which classes that cluster holds, in the order of resampling.
func (r *ROC) sortedClusters(all []int) (sorted, pools []int) {
	holds := map[int]int{}
	for _, s := range r.strata {
		scores, positive, clusters := pick(r.scores, s.items), pick(r.design.Positive, s.items), pick(all, s.items)
		order := make([]int, len(scores))
		for i, id := range clusters {
			order[i] = i
			holds[id] |= 1 << numeric.Count(positive[i])
		}
		slices.SortStableFunc(order, func(i, j int) int {
			return cmp.Or(numeric.Count(positive[i])-numeric.Count(positive[j]), cmp.Compare(scores[i], scores[j]))
		})
		sorted = append(sorted, pick(clusters, order)...)
	}
	for _, id := range sorted {
		pools = append(pools, holds[id])
	}
	return sorted, pools
}
