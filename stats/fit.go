package stats

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/sampling"
)

// A fit is a sample's estimate, with what its units show of the error.
type fit struct {
	Estimate
	skews  []float64 // for each way of clustering
	counts []unitCount
}

// A unitCount says how many items or clusters an arm has, and whether few of them carry its variance.
type unitCount struct {
	arm   int
	units float64
	rare  bool
}

func (s *sample) fit() (f fit) {
	parts := make([]float64, len(s.arms))
	for k, a := range s.arms {
		parts[k] = a.weight * a.mean
	}
	if f.Value = numeric.Sum(parts); s.ways == nil {
		f.SE, f.DF = f.byItems(s)
		return f
	}
	f.SE, f.DF = s.ways.Error(func(set cluster.Set, cells bool) (se, df float64) {
		if cells {
			return new(fit).byClusters(s, set)
		}
		return f.byClusters(s, set)
	})
	return f
}

// shape describes the error. guess stands in for a scale that is not known.
func (f fit) shape(s *sample, guess Scale) (shape sampling.Shape) {
	for _, skew := range f.skews {
		shape.Skewed(skew)
	}
	if s.scale.Known() {
		guess = s.scale
	}
	for _, c := range f.counts {
		a := s.arms[c.arm]
		ends := a.ends(guess)
		low, high := a.weight*(ends.Low-a.mean), a.weight*(ends.High-a.mean)
		shape.Unseen = append(shape.Unseen, sampling.Unseen{
			Units: c.units, Down: -min(low, high), Up: max(low, high), Bounded: s.scale.Known(), Likely: c.rare || a.rare,
		})
	}
	return shape
}

// byItems measures the error of independent items.
func (f *fit) byItems(s *sample) (se, df float64) {
	total := make([]float64, len(s.arms[0].values))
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
		rare := !s.padded && (whole.Rare(a.n) || whole.Norm <= noise)
		f.counts = append(f.counts, unitCount{k, a.n, rare})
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
	if !s.padded {
		f.skews = append(f.skews, whole.Skew)
	}
	if slices.ContainsFunc(s.arms, func(a arm) bool { return a.n <= df }) { // the arms do not share all their items
		df = satterthwaite(variances, dfs)
	}
	return se, df
}

// influences returns each item's share of an arm's error, and the norm of the shares of the items of padding.
func (s *sample) influences(a arm) (errors []float64, padding float64) {
	n, mean := a.n, a.mean
	if s.padded {
		n, mean = n+2, mean*n/(n+2)
	}
	errors = make([]float64, len(a.values))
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

// byClusters measures the error by leaving out each cluster in turn.
func (f *fit) byClusters(s *sample, set cluster.Set) (se, df float64) {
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
		rare := sampling.MomentsOf(cluster.Errors(without), nil).Rare(worths[k])
		f.counts = append(f.counts, unitCount{k, worths[k], rare})
		for g, before := range total {
			without[g] = numeric.Difference(-before, without[g])
		}
		total = without
	}
	se, df = cluster.Jackknife(total), max(1, cluster.Effective(sizes)-1)
	f.skews = append(f.skews, sampling.MomentsOf(cluster.Errors(total), nil).Skew)
	if len(s.arms) == 1 {
		return se, df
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
	return se, df
}

// totals returns the sum of an arm's values within each cluster, and its number of items there.
func (s *sample) totals(a arm, set cluster.Set) (sums, sizes []float64) {
	parts, sizes := make([]float64, len(a.values)), make([]float64, len(set.Sizes))
	for i, v := range a.values {
		if !math.IsNaN(v) {
			parts[i] = s.counts.At(i) * v
			sizes[set.Of[i]] += s.counts.At(i)
		}
	}
	return set.Sums(parts), sizes
}

// satterthwaite takes standard errors, of which one is above 0, and overwrites them.
func satterthwaite(ses, dfs []float64) float64 {
	largest := slices.Max(ses)
	for k, se := range ses {
		ses[k] = (se / largest) * (se / largest) // which cannot overflow
	}
	return numeric.Satterthwaite(ses, dfs)
}
