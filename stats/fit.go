package stats

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/sampling"
)

// A fit is a sample's estimate, with what its units show of the error.
type fit struct {
	Estimate
	leans  [3]float64 // of the items, of their clusters, and of an arm that has few of the items
	counts []unitCount
}

// A unitCount says how many items or clusters an arm has, and whether few of them carry its variance.
type unitCount struct {
	arm   int
	units float64
	rare  bool
	heavy bool // as in sampling.Concentration
}

func (s *sample) fit() (f fit) {
	parts := make([]float64, len(s.arms))
	for k, a := range s.arms {
		parts[k] = a.weight * a.mean
	}
	f.Value = numeric.Sum(parts)
	if f.SE, f.DF = f.byItems(s); s.ways == nil {
		return f
	}
	// A few clusters show little of the error's shape, and their items show more.
	var clusters sampling.Crossing
	items := f.counts
	f.counts = nil
	f.SE, f.DF = s.ways.Error(func(set cluster.Set, cells bool) (float64, float64) {
		se, df, lean, counts := s.byClusters(set, items)
		if !cells {
			clusters.Add(lean, se)
			f.counts = append(f.counts, counts...)
		}
		return se, df
	})
	f.leans[1] = clusters.Lean()
	return f
}

// shape describes the error. guess stands in for a scale that is not known.
func (f fit) shape(s *sample, guess Scale) (shape sampling.Shape) {
	for _, lean := range f.leans {
		shape.Skewed(lean)
	}
	if s.scale.Known() {
		guess = s.scale
	}
	for _, c := range f.counts {
		a := s.arms[c.arm]
		ends := a.ends(guess)
		low, high := a.weight*(ends.Low-a.mean), a.weight*(ends.High-a.mean)
		shape.Unseen = append(shape.Unseen, sampling.Unseen{
			Units: c.units, Down: -min(low, high), Up: max(low, high),
			Bounded: s.scale.Known(), Likely: c.rare || a.rare,
		})
	}
	return shape
}

// byItems measures the error of independent items.
func (f *fit) byItems(s *sample) (se, df float64) {
	total := memory.Zeros[float64](len(s.arms[0].values))
	variances, dfs := make([]float64, len(s.arms)), make([]float64, len(s.arms))
	var whole sampling.Moments
	var padding, rounding float64
	for k, a := range s.arms {
		errors, added := s.influences(a)
		for i, e := range errors {
			total[i] += e
		}
		whole = sampling.MomentsOf(errors, s.counts)
		noise := numeric.Rounding * math.Abs(a.weight) * numeric.Largest(a.values) / math.Sqrt(a.n)
		rare, heavy := sampling.Concentration(a.values, s.counts)
		f.counts = append(f.counts, unitCount{k, a.n, !s.padded && (rare || whole.Norm <= noise), heavy})
		if !s.padded && a.n > 1 && 4*a.n < s.items() { // the others can mask a tail that it happens to lack
			f.leans[2] = whole.Lean(a.n - 1)
		}
		variances[k], dfs[k] = math.Hypot(whole.Norm, added), a.n-1
		if padding, rounding = math.Hypot(padding, added), max(rounding, noise); s.padded {
			dfs[k] += 2
		}
	}
	if slices.Min(dfs) < 1 {
		return math.NaN(), 1
	}
	if len(s.arms) > 1 {
		whole = sampling.MomentsOf(total, s.counts)
	}
	if se, df = math.Hypot(whole.Norm, padding), s.items()-1; se <= rounding {
		return 0, df
	}
	if slices.ContainsFunc(s.arms, func(a arm) bool { return a.n <= df }) { // the arms do not share all their items
		df = satterthwaite(variances, dfs)
	}
	if !s.padded {
		f.leans[0] = whole.Lean(df)
	}
	return se, df
}

// influences returns each item's share of an arm's error, and the norm of the shares of the items of padding.
func (s *sample) influences(a arm) (errors []float64, padding float64) {
	n, mean := a.n, a.mean
	if s.padded {
		n, mean = n+2, mean*n/(n+2)
	}
	errors = memory.Zeros[float64](len(a.values))
	if n < 2 {
		return errors, 0
	}
	factor := a.weight / math.Sqrt(n*(n-1))
	for i, v := range a.values {
		if !math.IsNaN(v) {
			errors[i] = factor * (v - mean)
		}
	}
	if s.padded {
		padding = factor * math.Hypot(1-mean, 1+mean)
	}
	return errors, padding
}

// byClusters measures the error by leaving out each cluster in turn. items are the counts of byItems.
func (s *sample) byClusters(set cluster.Set, items []unitCount) (se, df, lean float64, counts []unitCount) {
	sizes := make([]float64, len(set.Sizes))
	for i, g := range set.Of {
		sizes[g] += s.weight(i)
	}
	var total []float64
	ses, worths := make([]float64, len(s.arms)), make([]float64, len(s.arms))
	for k, a := range s.arms {
		sums, own := s.totals(a, set)
		sum, without := numeric.Sum(sums), make([]float64, 0, len(sums))
		for g := range sums {
			if sizes[g] > 0 {
				without = append(without, a.weight*(sum-sums[g])/(a.n-own[g]))
			}
		}
		ses[k], worths[k] = cluster.Jackknife(without), cluster.Effective(own)
		few := items[k].heavy && sampling.MomentsOf(cluster.Errors(without), nil).FewerThan(worths[k]/2)
		counts = append(counts, unitCount{arm: k, units: worths[k], rare: items[k].rare || few || ses[k] == 0})
		for g, before := range total {
			without[g] = numeric.Difference(-before, without[g])
		}
		total = without
	}
	se, df = cluster.Jackknife(total), max(1, cluster.Effective(sizes)-1)
	whole := sampling.MomentsOf(cluster.Errors(total), nil)
	whole.Skew *= math.Sqrt(cluster.Effective(sizes) / float64(len(total))) // a large cluster's error looks like a tail
	if len(s.arms) == 1 {
		return se, df, whole.Lean(df), counts
	}
	// An arm with few clusters is known poorly. That matters by its share of the variance: both the share
	// that it shows, and the one that its clusters lead one to expect, since so few can happen to agree.
	df = min(df, cluster.ContrastDF(slices.Min(worths), slices.Max(worths)))
	if se > 0 {
		for k := range worths {
			worths[k] = max(1, worths[k]-1)
		}
		df = min(df, satterthwaite(ses, worths))
	}
	return se, df, whole.Lean(df), counts
}

// totals returns the sum of an arm's values within each cluster, and its number of items there.
func (s *sample) totals(a arm, set cluster.Set) (sums, sizes []float64) {
	totals, sizes := memory.Zeros[numeric.Total](len(set.Sizes)), memory.Zeros[float64](len(set.Sizes))
	for i, v := range a.values {
		if !math.IsNaN(v) {
			totals[set.Of[i]] = totals[set.Of[i]].Plus(float64(s.counts.At(i) * v))
			sizes[set.Of[i]] += s.counts.At(i)
		}
	}
	return numeric.Values(totals), sizes
}

// satterthwaite takes standard errors, of which one is above 0, and overwrites them.
func satterthwaite(ses, dfs []float64) float64 {
	largest := slices.Max(ses)
	for k, se := range ses {
		ses[k] = (se / largest) * (se / largest) // which cannot overflow
	}
	return numeric.Satterthwaite(ses, dfs)
}
