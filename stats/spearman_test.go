package stats_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sbstat/sbstat/internal/numeric"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

func TestRanks(t *testing.T) {
	got := kit.Must(stats.Ranks([]float64{3, math.Inf(-1), 3, 1e-300, 0, math.Inf(1), 3}))
	if want := []float64{5, 1, 5, 3, 2, 7, 5}; !slices.Equal(got, want) {
		t.Errorf("ranks = %v, want %v", got, want)
	}
}

func spearman(x, y []float64, clusters []int) stats.Summary {
	return kit.Must(stats.Spearman(x, y, stats.Design{Clusters: clusters}, usual))
}

func TestRanksOfValuesThatDifferInTheirLastBits(t *testing.T) {
	kit.Seeded(t, 10, func(t *testing.T, r *rand.Rand) {
		x := make([]float64, 600)
		for i := range x {
			x[i] = float64(r.IntN(3)-1) * (1 + 0x1p-52*float64(r.IntN(2000)))
		}
		for i, rank := range kit.Must(stats.Ranks(x)) {
			want := 0.5
			for _, other := range x {
				want += float64(1+cmp.Compare(x[i], other)) / 2
			}
			kit.Near(t, "rank", rank, want, 0)
		}
	})
}

func TestSpearmanAgainstScipy(t *testing.T) {
	var x, y []float64
	for i := range 120 {
		x, y = append(x, float64(i*37%23)), append(y, float64(i*37%23+i*53%61))
	}
	rho := spearman(x, y, nil)
	kit.Near(t, "rho", rho.Value, 0.3836326077101379, kit.Exact)
	kit.Near(t, "p", kit.Must(stats.SpearmanTest(x, y, stats.TwoSided, stats.Draws{N: 1})).P, 1.5240662924250855e-05, kit.Exact)
	// Bonett and Wright's limit, in closed form.
	want := math.Tanh(math.Atanh(rho.Value) - 1.959963984540054*math.Sqrt((1+rho.Value*rho.Value/2)/117))
	kit.Near(t, "low", rho.Low, want, kit.Exact)
}

func TestSpearmanErrorHoldsUnderTies(t *testing.T) {
	// The delta method and the jackknife agree in large samples. Bonett and Wright's is half as large here.
	r, n := rand.New(rand.NewPCG(1, 1)), 500
	x, y := make([]float64, n), make([]float64, n)
	for i := range x {
		x[i] = float64(r.IntN(3))
		if y[i] = x[i]; r.IntN(8) == 0 {
			y[i] = float64(r.IntN(4))
		}
	}
	kit.Near(t, "se", spearman(x, y, nil).SE, spearman(x, y, r.Perm(n)).SE, 0.02)
}

func TestSpearmanTestByCounting(t *testing.T) {
	p := func(x, y []float64, alt stats.Alternative) float64 {
		return kit.Must(stats.SpearmanTest(x, y, alt, stats.Draws{N: 100_000, Seed: 1})).P
	}
	// The identity and four swaps of neighbours reach 0.9, and as many reach −0.9.
	kit.Near(t, "one swap", p([]float64{1, 2, 3, 4, 5}, []float64{1, 2, 3, 5, 4}, stats.TwoSided), 10.0/120, kit.Exact)
	// With two tied groups, 2!·3! of the 120 orderings are as good.
	kit.Near(t, "ties", p([]float64{1, 2, 3, 4, 5}, []float64{1, 1, 0, 0, 0}, stats.Less), 12.0/120, kit.Exact)
	// One event in each of two variables coincides once in n, where the t approximation would say never.
	rare := make([]float64, 100)
	rare[0] = 1
	kit.Near(t, "rare events", p(rare, rare, stats.Greater), 0.01, 0.13)
}

func TestSpearmanProperties(t *testing.T) {
	kit.Seeded(t, 10, func(t *testing.T, r *rand.Rand) {
		x, y, clusters, order := kit.Sample(r, 30), kit.Sample(r, 30), kit.Labels(r, 30, 6), r.Perm(30)
		rho := func(x, y []float64) float64 { return spearman(x, y, nil).Value }
		kit.Near(t, "monotone transform", rho(kit.Map(x, math.Exp), y), rho(x, y), kit.Exact)
		kit.Near(t, "reordered and swapped", rho(numeric.Pick(y, order), numeric.Pick(x, order)), rho(x, y), kit.Exact)
		want := kit.Jackknife(clusters, 6, func(kept []int) float64 { return rho(numeric.Pick(x, kept), numeric.Pick(y, kept)) })
		kit.Near(t, "clustered se", spearman(x, y, clusters).SE, want, kit.Exact)
		kit.SameOnAnyCores(t, func() stats.Test { return kit.Must(stats.SpearmanTest(x, y, stats.Less, stats.Draws{N: 500})) })
	})
}

// In a large sample small clusters take a shortcut and large ones do not, so both are here, with and without ties.
func TestClusteredSpearmanByRankingAfresh(t *testing.T) {
	kit.Seeded(t, 4, func(t *testing.T, r *rand.Rand) {
		const n, k = 1200, 100
		x, y, clusters := kit.Sample(r, n), kit.Sample(r, n), kit.Labels(r, n, k)
		for i := range 200 {
			x[i] += r.NormFloat64()
			clusters[i] = min(i, k) % k
		}
		rho := func(kept []int) float64 {
			return spearman(numeric.Pick(x, kept), numeric.Pick(y, kept), nil).Value
		}
		kit.Near(t, "se", spearman(x, y, clusters).SE, kit.Jackknife(clusters, k, rho), 0.005)

		clear(y)
		y[150] = 1
		kit.Near(t, "se where one cluster holds all of y's spread", spearman(x, y, clusters).SE, math.NaN(), 0)
	})
}

func BenchmarkClusteredSpearman(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	x, y := make([]float64, 200_000), make([]float64, 200_000)
	for i := range x {
		x[i], y[i] = r.NormFloat64(), r.NormFloat64()
	}
	for _, k := range []int{50_000, 700, 50} {
		clusters := kit.Labels(r, len(x), k)
		b.Run(fmt.Sprint(k, " clusters"), func(b *testing.B) {
			for b.Loop() {
				spearman(x, y, clusters)
			}
		})
	}
}
