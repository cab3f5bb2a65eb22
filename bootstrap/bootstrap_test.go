package bootstrap_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sbstat/sbstat/bootstrap"
	"github.com/sbstat/sbstat/internal/numeric"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

// simulation is the tolerance for two bootstraps of 200,000 resamples or more.
const simulation = 0.02

var skewed = []float64{0.01, 0.02, 0.04, 0.07, 0.11, 0.16, 0.23, 0.31, 0.42, 0.57, 0.78, 1.09, 1.63, 2.71, 9.37}

func options(method bootstrap.Method, resamples int) bootstrap.Options {
	return bootstrap.Options{Method: method, Level: 0.95, Draws: stats.Draws{N: resamples, Seed: 1}}
}

func weightedMean(x []float64) func([]int32) float64 {
	return func(counts []int32) float64 {
		var sum, n float64
		for i, v := range x {
			sum, n = sum+float64(counts[i])*v, n+float64(counts[i])
		}
		return sum / n
	}
}

func near(t *testing.T, what string, got stats.Interval, low, high, tolerance float64) {
	t.Helper()
	kit.Near(t, what+", low", got.Low, low, tolerance)
	kit.Near(t, what+", high", got.High, high, tolerance)
}

func TestAgainstScipy(t *testing.T) {
	// scipy.stats.bootstrap with a million resamples
	for method, want := range map[bootstrap.Method][2]float64{bootstrap.Percentile: {0.31667, 2.50533}, bootstrap.BCa: {0.446, 3.49133}} {
		o := options(method, 200_000)
		near(t, "Mean", kit.Must(bootstrap.Mean(skewed, nil, o)), want[0], want[1], simulation)
		near(t, "Statistic", kit.Must(bootstrap.Statistic(bootstrap.Design{N: len(skewed)}, weightedMean(skewed), o)), want[0], want[1], simulation)
	}
	u, v := []float64{.3, 1.1, 2.9, .2, .8, 7.5, 1.7, .6, .1, 4.2}, []float64{2.2, 1.4, 3.1, .9, 1.8, 2.6, 5.3}
	design := bootstrap.Design{N: 17, Strata: append(make([]int, 10), slices.Repeat([]int{1}, 7)...)}
	gap := func(counts []int32) float64 { return weightedMean(u)(counts) - weightedMean(v)(counts[10:]) }
	near(t, "stratified BCa", kit.Must(bootstrap.Statistic(design, gap, options(bootstrap.BCa, 200_000))), -2.03714, 1.41857, simulation)
}

func TestTiesDoNotBiasBCa(t *testing.T) {
	// A resample's sum is binomial(20, 1/2), whose 2.5% and 97.5% points are 6 and 14. Without
	// skew or bias, BCa must agree, though 18% of the resamples tie with the observed mean.
	x := slices.Repeat([]float64{0, 0.1}, 10)
	near(t, "BCa", kit.Must(bootstrap.Mean(x, nil, options(bootstrap.BCa, 200_000))), 0.03, 0.07, kit.Exact)
}

func TestClustersAreResampledWhole(t *testing.T) {
	// Three copies of each item, as one cluster, are worth the item alone.
	x, clusters := slices.Repeat(skewed, 3), slices.Repeat(rand.New(rand.NewPCG(1, 1)).Perm(len(skewed)), 3)
	o := options(bootstrap.BCa, 200_000)
	want := kit.Must(bootstrap.Mean(skewed, nil, o))
	near(t, "Mean", kit.Must(bootstrap.Mean(x, clusters, o)), want.Low, want.High, kit.Exact)
	near(t, "Statistic", kit.Must(bootstrap.Statistic(bootstrap.Design{N: len(x), Clusters: clusters}, weightedMean(x), o)), want.Low, want.High, simulation)
}

func TestOrderAndCoresDoNotMatter(t *testing.T) {
	kit.Seeded(t, 5, func(t *testing.T, r *rand.Rand) {
		a, b := kit.Sample(r, 41), kit.Sample(r, 41)
		kit.SameOnAnyCores(t, func() stats.Interval {
			order := r.Perm(len(a))
			return kit.Must(bootstrap.Paired(numeric.Pick(a, order), numeric.Pick(b, order), bootstrap.Percentile, stats.Design{}, stats.Options{Draws: stats.Draws{N: 999}})).Interval
		})
		kit.SameOnAnyCores(t, func() stats.Interval {
			return kit.Must(bootstrap.Statistic(bootstrap.Design{N: len(a)}, weightedMean(a), options(bootstrap.BCa, 999)))
		})
	})
}

func TestBadDataIsAnError(t *testing.T) {
	o, x := options(bootstrap.BCa, 50), []float64{1, 2}
	kit.AllFail(t, map[string]error{
		"empty":         kit.Err(bootstrap.Mean(nil, nil, o)),
		"one item":      kit.Err(bootstrap.Mean(x[:1], nil, o)),
		"NaN":           kit.Err(bootstrap.Mean([]float64{1, math.NaN()}, nil, o)),
		"one cluster":   kit.Err(bootstrap.Mean(x, []int{3, 3}, o)),
		"no options":    kit.Err(bootstrap.Mean(x, nil, bootstrap.Options{})),
		"lengths":       kit.Err(bootstrap.Paired(x, x[:1], bootstrap.BCa, stats.Design{}, stats.Options{})),
		"design of one": kit.Err(bootstrap.Statistic(bootstrap.Design{N: 1}, weightedMean(x[:1]), o)),
		"undefined":     kit.Err(bootstrap.Statistic(bootstrap.Design{N: 2}, weightedMean(x[:1]), o)),
		"split cluster": kit.Err(bootstrap.Statistic(bootstrap.Design{N: 3, Strata: []int{0, 1, 1}, Clusters: []int{0, 0, 1}}, weightedMean(x), o)),
	})
}

func BenchmarkMean(b *testing.B) {
	x := kit.Sample(rand.New(rand.NewPCG(1, 1)), 100_000)
	for b.Loop() {
		kit.Must(bootstrap.Mean(x, nil, options(bootstrap.BCa, 1000)))
	}
}
