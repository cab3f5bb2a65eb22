package stats_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sbstat/sbstat/internal/numeric"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

func TestSignFlipAgainstIntegerEnumeration(t *testing.T) {
	kit.Seeded(t, 30, func(t *testing.T, r *rand.Rand) {
		tenths := kit.Map(kit.Sample(r, 3+r.IntN(9)), func(v float64) int { return int(3 * v) })
		var observed, atMost, atLeast int
		for _, v := range tenths {
			observed += v
		}
		for signs := range 1 << len(tenths) {
			sum := 0
			for i, v := range tenths {
				sum += v * (1 - 2*(signs>>i&1))
			}
			if sum <= observed {
				atMost++
			}
			if sum >= observed {
				atLeast++
			}
		}
		d, all := kit.Map(tenths, func(v int) float64 { return float64(v) / 10 }), float64(int(1)<<len(tenths))
		for _, alt := range []stats.Alternative{stats.TwoSided, stats.Less, stats.Greater} {
			got := kit.Must(stats.SignFlip(d, nil, alt, stats.Draws{N: 1}))
			kit.Near(t, alt.String(), got.P, alt.P(float64(atMost)/all, float64(atLeast)/all), kit.Exact)
		}
	})
}

func TestSampledSignFlipsApproachTheBinomial(t *testing.T) {
	d := slices.Concat(slices.Repeat([]float64{0.1}, 110), slices.Repeat([]float64{-0.1}, 90), make([]float64, 50))
	want := kit.Must(stats.Changes{Gains: 110, Losses: 90, N: 250}.McNemar(stats.Greater)).P
	got := kit.Must(stats.SignFlip(d, nil, stats.Greater, stats.Draws{N: 200_000, Seed: 1}))
	kit.Near(t, "p", got.P, want, 4*math.Sqrt((1-want)/want/200_000))
	floor := kit.Must(stats.SignFlip(d[:110], nil, stats.Greater, stats.Draws{N: 99}))
	kit.Near(t, "smallest p", floor.P, 0.01, kit.Exact)
}

func TestSignFlipsMoveWholeClusters(t *testing.T) {
	got := kit.Must(stats.SignFlip([]float64{1, 2, 3, 4, 5, 6}, []int{7, 7, 8, 8, 9, 9}, stats.Greater, stats.Draws{N: 1}))
	kit.Near(t, "p", got.P, 1.0/8, kit.Exact)
}

func TestSignFlipIgnoresOrderAndCores(t *testing.T) {
	kit.Seeded(t, 4, func(t *testing.T, r *rand.Rand) {
		d := kit.Sample(r, 150)
		kit.SameOnAnyCores(t, func() stats.Test {
			return kit.Must(stats.SignFlip(numeric.Pick(d, r.Perm(len(d))), nil, stats.TwoSided, stats.Draws{N: 5000, Seed: 3}))
		})
	})
}
