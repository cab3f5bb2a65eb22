package stats_test

import (
	"math"
	"math/rand/v2"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

func TestWilsonAgainstStatsmodels(t *testing.T) {
	for _, c := range [][5]float64{
		{82, 153, 0.95, 0.4570141945810369, 0.6131203226742222},
		{0, 10, 0.95, 0, 0.27753279986288926},
		{7, 9, 0.99, 0.36453041217234045, 0.955267033732957},
	} {
		ci, mirror := kit.Must(stats.Wilson(c[0], c[1], c[2])), kit.Must(stats.Wilson(c[1]-c[0], c[1], c[2]))
		kit.Near(t, "low", ci.Low, c[3], kit.Exact)
		kit.Near(t, "high", ci.High, c[4], kit.Exact)
		kit.Near(t, "failures' high", mirror.High, 1-c[3], kit.Exact)
	}
}

func TestMcNemarAgainstScipy(t *testing.T) {
	// scipy.stats.binomtest
	kit.Near(t, "p", kit.Must(stats.Changes{Gains: 104, Losses: 343, N: 1273}.McNemar(stats.TwoSided)).P, 7.171494878269503e-31, kit.Exact)
	kit.Near(t, "one-sided", kit.Must(stats.Changes{Gains: 1, Losses: 5, N: 100}.McNemar(stats.Less)).P, 0.109375, kit.Exact)
	kit.Near(t, "no change", kit.Must(stats.Changes{N: 20}.McNemar(stats.TwoSided)).P, 1, kit.Exact)
}

func TestMcNemarWithMillionsOfChanges(t *testing.T) {
	// The binomial terms, added up by mpmath at 30 digits.
	kit.Near(t, "even counts", kit.Must(stats.Changes{Gains: 1e8, Losses: 1e8, N: 1e9}.McNemar(stats.TwoSided)).P, 1, kit.Exact)
	for gains, want := range map[int]float64{2_000_500: 0.401493052141345, 2_004_000: 0.0228311791158534} {
		kit.Near(t, "p", kit.Must(stats.Changes{Gains: gains, Losses: 2_000_000, N: 5_000_000}.McNemar(stats.Greater)).P, want, 1e-6)
	}
}

// tangoScore finds the score statistic by searching the likelihood, without Tango's closed form.
func tangoScore(c stats.Changes, delta float64) float64 {
	g, l, n := float64(c.Gains), float64(c.Losses), float64(c.N)
	low, high := max(0, -delta), (1-delta)/2
	for range 100 {
		if q := (low + high) / 2; g/(q+delta)+l/q-2*(n-g-l)/(1-2*q-delta) > 0 {
			low = q
		} else {
			high = q
		}
	}
	return (g - l - n*delta) / math.Sqrt(n*(2*low+delta*(1-delta)))
}

func TestTangoInvertsTheScoreTest(t *testing.T) {
	const z = 1.959963984540054
	kit.Seeded(t, 40, func(t *testing.T, r *rand.Rand) {
		c := stats.Changes{Gains: r.IntN(8), Losses: r.IntN(8), N: 20 + r.IntN(200)}
		ci := kit.Must(c.Summary(usual))
		kit.Near(t, "score at the lower limit", tangoScore(c, ci.Low), z, 1e-7)
		kit.Near(t, "score at the upper limit", tangoScore(c, ci.High), -z, 1e-7)
		kit.Near(t, "equivalence at the far limit", kit.Must(c.Summary(stats.Options{Margin: max(-ci.Low, ci.High)})).Equivalence, 0.025, 1e-7)
		swapped := kit.Must(stats.Changes{Gains: c.Losses, Losses: c.Gains, N: c.N}.Summary(usual))
		kit.Near(t, "swapped arms", swapped.High, -ci.Low, kit.Exact)
	})
	// With no change the limits are ±z²/(n + z²), and with all gains the upper one is 1.
	kit.Near(t, "no change", kit.Must(stats.Changes{N: 20}.Summary(usual)).High, z*z/(20+z*z), kit.Exact)
	all := kit.Must(stats.Changes{Gains: 20, N: 20}.Summary(usual))
	kit.Near(t, "all gains, low", all.Low, (20-z*z)/(20+z*z), kit.Exact)
	kit.Near(t, "all gains, high", all.High, 1, kit.Exact)
}
