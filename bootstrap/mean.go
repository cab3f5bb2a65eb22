package bootstrap

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/random"
	"github.com/sbstat/sbstat/internal/sampling"
	"github.com/sbstat/sbstat/stats"
)

// Mean returns the bootstrap interval for the mean of x. If clusters is not nil, clusters[i] names
// item i's cluster, and whole clusters are resampled. The order of the items does not matter.
//
// It is an error if x has fewer than two values, holds one that is not finite, or lies in a single cluster.
func Mean(x []float64, clusters []int, o Options) (stats.Interval, error) {
	if err := cmp.Or(check.Summable(x), o.valid()); err != nil {
		return stats.Interval{}, err
	}
	if len(x) < 2 {
		return stats.Interval{}, errTooFew
	}
	sums, sizes, err := units(x, clusters)
	if err != nil {
		return stats.Interval{}, err
	}
	n, mean := float64(len(x)), numeric.Mean(x)
	return o.interval(mean, resampleMeans(sums, sizes, o.Draws), func() [][]float64 {
		without := make([]float64, len(sums))
		for g, sum := range sums {
			size := 1.0
			if sizes != nil {
				size = sizes[g]
			}
			without[g] = (n*mean - sum) / max(1, n-size)
		}
		return [][]float64{without}
	})
}

// Paired is stats.Paired with a bootstrap interval, to match a published one. Pairs and clusters stay whole. Unless
// the pairs are 0s and 1s or the clusters are crossed, p is that of stats.SignFlip. It fails as stats.Paired does.
func Paired(reference, other []float64, method Method, d stats.Design, o stats.Options) (stats.Summary, error) {
	o, errOptions := o.Checked()
	s, err := stats.Paired(reference, other, d, o)
	counts := sampling.Counts(d.Counts)
	if err := cmp.Or(errOptions, err, counts.CheckCopies()); err != nil || math.IsNaN(s.SE) {
		return s, err
	}
	differences, changed := make([]float64, len(other)), 0.0
	for i := range differences {
		if differences[i] = numeric.Difference(reference[i], other[i]); differences[i] != 0 {
			changed += counts.At(i)
		}
	}
	differences = sampling.Copies(differences, counts)
	clusters, crossed := sampling.Copies(d.Clusters, counts), sampling.Copies(d.Crossed, counts)
	ways, _ := cluster.NewWays(clusters, crossed, len(differences)) // stats.Paired has checked them
	var ci stats.Interval
	ci.Low, ci.High, err = ways.Resampled(s.Value, func(clusters []int) (low, high float64, err error) {
		ci, err := Mean(differences, clusters, Options{method, o.Level, o.Draws})
		return ci.Low, ci.High, err
	})
	name := map[Method]string{Percentile: "percentile bootstrap", BCa: "BCa bootstrap"}[method]
	if ways != nil {
		name += " of clusters"
	}
	testName, test := s.Test, stats.Test{P: s.P}
	s.SetNamed(name, ci)
	Warn(&s, min(s.DF+1, float64(s.N), 10*changed), o)
	if s.Test != "McNemar" && crossed == nil && err == nil {
		testName = "sign flips"
		test, err = stats.SignFlip(differences, clusters, o.Alternative, o.Draws)
	} else {
		test.Exact = s.Test == "McNemar"
	}
	s.SetTest(testName, test, 0, o)
	return s, err
}

// Warn adds the warnings of a bootstrap interval that rests on so many independent items or clusters.
func Warn(s *stats.Summary, units float64, o stats.Options) {
	const enough = 100
	if units < enough && s.Warnings == nil {
		s.Warn("small_sample", "a bootstrap gives too narrow an interval where so few items or clusters carry it",
			"prefer the default")
	}
	if needed := numeric.Ceil(20 / o.Alpha()); float64(o.Draws.N) < needed {
		s.Warn("few_resamples", fmt.Sprintf("%d resamples place the limits poorly", o.Draws.N),
			fmt.Sprintf("ask for %.0f or more", needed))
	}
}

// units returns the total and size of each unit of resampling, in an order that depends on their
// values alone. Without clusters, sizes is nil.
func units(x []float64, clusters []int) (sums, sizes []float64, err error) {
	if clusters == nil {
		sums = slices.Clone(x)
		numeric.Sort(sums)
		return sums, nil, nil
	}
	set, err := cluster.Several(clusters, len(x))
	if err != nil {
		return nil, nil, err
	}
	pairs := make([][2]float64, len(set.Sizes))
	for g, sum := range set.Sums(x) {
		pairs[g] = [2]float64{sum, float64(set.Sizes[g])}
	}
	slices.SortFunc(pairs, func(a, b [2]float64) int { return slices.Compare(a[:], b[:]) })
	for _, p := range pairs {
		sums, sizes = append(sums, p[0]), append(sizes, p[1])
	}
	return sums, sizes, nil
}

// resampleMeans returns the mean of each resample of the units.
func resampleMeans(sums, sizes []float64, draws stats.Draws) *resamples {
	mean := func(s random.Stream) float64 { return resampledSum(sums, s) / resampledSum(sizes, s) }
	if sizes == nil {
		mean = func(s random.Stream) float64 { return resampledSum(sums, s) / float64(len(sums)) }
		if o := newOutline(sums); o != nil {
			return o.resample(draws, mean)
		}
	}
	start := func() func(random.Stream) float64 { return mean }
	return newResamples(random.Draws(draws.N, draws.Seed, draws.Progress, start))
}

// resampledSum adds len(x) values drawn from x with replacement. The same stream picks the same
// positions in any slice of that length.
func resampledSum[T float64 | uint32](x []T, s random.Stream) float64 {
	var a, b, c, d float64 // four sums, so that the additions overlap
	var word uint64
	n := uint64(len(x))
	for range n / 4 {
		s, word = s.Next()
		i, j := random.Pair(word, n)
		a, b = a+float64(x[i]), b+float64(x[j])
		s, word = s.Next()
		i, j = random.Pair(word, n)
		c, d = c+float64(x[i]), d+float64(x[j])
	}
	for range n % 4 {
		s, word = s.Next()
		i, _ := random.Pair(word, n)
		a += float64(x[i])
	}
	return (a + b) + (c + d)
}
