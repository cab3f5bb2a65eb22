package stats_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/sbstat/sbstat/internal/numeric"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

type coefficient func(first, second []int, d stats.Design, o stats.Options) (stats.Summary, error)

func (c coefficient) of(t *testing.T, first, second, clusters []int) stats.Summary {
	t.Helper()
	s, err := c(first, second, stats.Design{Clusters: clusters}, usual)
	if err != nil || !(s.Low <= s.Value && s.Value <= s.High && s.Low < s.High) {
		t.Fatalf("%+v, %v", s, err)
	}
	return s
}

func expand(counts [][]int) (first, second []int) {
	for i, row := range counts {
		for j, n := range row {
			for range n {
				first, second = append(first, i), append(second, j)
			}
		}
	}
	return first, second
}

func TestKappaAgainstStatsmodels(t *testing.T) {
	first, second := expand([][]int{{20, 5, 1}, {3, 15, 4}, {2, 6, 24}})
	e := coefficient(stats.Kappa).of(t, first, second, nil)
	kit.Near(t, "kappa", e.Value, 0.6047058823529412, kit.Exact)
	kit.Near(t, "se", e.SE, 0.07343455792953217, kit.Exact)
}

func TestWeightedKappaAgainstStatsmodels(t *testing.T) {
	first, second := expand([][]int{{20, 5, 1}, {3, 15, 4}, {2, 6, 24}})
	for _, c := range []struct {
		grades           []float64
		power, value, se float64
	}{
		{[]float64{1, 2, 3}, 1, 0.6691936595451413, 0.0674538565147606},
		{[]float64{1, 2, 3}, 2, 0.7307001795332136, 0.06851289804977058},
		{[]float64{0, 1, 5}, 2, 0.6943203975092773, 0.0775264195459082},
	} {
		grade := func(label int) float64 { return c.grades[label] }
		e := kit.Must(stats.WeightedKappa(kit.Map(first, grade), kit.Map(second, grade), c.power, plain, usual))
		kit.Near(t, "kappa", e.Value, c.value, kit.Exact)
		kit.Near(t, "se", e.SE, c.se, kit.Exact)
	}
}

func TestARareLabelInFewClustersLimitsTheDegreesOfFreedom(t *testing.T) {
	first, second := expand([][]int{{300, 0}, {0, 30}})
	var clusters []int
	for i := range first {
		clusters = append(clusters, i/10)
	}
	kit.Near(t, "df", coefficient(stats.Kappa).of(t, first, second, clusters).DF, 33*33*90/27027.0-1, kit.Exact)
}

func TestLopsidedLabels(t *testing.T) {
	first, second := expand([][]int{{18, 1}, {1, 0}})
	kit.Near(t, "kappa", coefficient(stats.Kappa).of(t, first, second, nil).Value, (0.9-0.905)/(1-0.905), kit.Exact)
	kit.Near(t, "AC1", coefficient(stats.AC1).of(t, first, second, nil).Value, (0.9-0.095)/(1-0.095), kit.Exact)
	kit.Near(t, "perfect agreement", coefficient(stats.Kappa).of(t, first, first, nil).Value, 1, kit.Exact)
	if _, err := stats.Kappa([]int{4, 4}, []int{4, 4}, plain, usual); !errors.Is(err, stats.ErrOneCategory) {
		t.Errorf("one category: %v", err)
	}
}

func TestAgreementProperties(t *testing.T) {
	kit.Seeded(t, 6, func(t *testing.T, r *rand.Rand) {
		const n = 400
		first, second, clusters, alone := kit.Labels(r, n, 3), kit.Labels(r, n, 3), kit.Labels(r, n, 7), r.Perm(n)
		copy(second, first[:n/2])
		rename := func(label int) int { return 9 - 4*label }
		quadratic := func(first, second []int, d stats.Design, o stats.Options) (stats.Summary, error) {
			grade := func(label int) float64 { return float64(label) }
			return stats.WeightedKappa(kit.Map(first, grade), kit.Map(second, grade), 2, d, o)
		}
		for _, c := range []coefficient{stats.Kappa, stats.AC1, quadratic} {
			e := c.of(t, first, second, nil)
			kit.Near(t, "swapped and renamed", c.of(t, kit.Map(second, rename), kit.Map(first, rename), nil).SE, e.SE, kit.Exact)
			value := func(kept []int) float64 {
				return c.of(t, numeric.Pick(first, kept), numeric.Pick(second, kept), nil).Value
			}
			kit.Near(t, "clustered se", c.of(t, first, second, clusters).SE, kit.Jackknife(clusters, 7, value), kit.Exact)
			// The delta method and the jackknife agree to order 1/n.
			kit.Near(t, "se", e.SE, kit.Jackknife(alone, n, value), 3.0/n)
		}
	})
}
