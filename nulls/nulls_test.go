package nulls_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/nulls"
	"github.com/sbstat/sbstat/stats"
)

func TestRankByCounting(t *testing.T) {
	a, b := 0.1, 0.2
	null := []float64{0.1, 0.2, 0.3, 0.4, math.Inf(-1), -1e300}
	kit.Near(t, "a tie on paper", kit.Must(nulls.RankP(a+b, null, stats.Greater)), 3.0/7, kit.Exact)
	kit.Near(t, "less", kit.Must(nulls.RankP(0.15, null, stats.Less)), 4.0/7, kit.Exact)
	kit.Near(t, "two-sided", kit.Must(nulls.RankP(9, null, stats.TwoSided)), 2.0/7, kit.Exact)
	kit.Near(t, "tiny values", kit.Must(nulls.RankP(3e-20, []float64{1e-20, 2e-20}, stats.Greater)), 1.0/3, kit.Exact)
}

// Whichever of a set of values is called real, at most a share α of the choices reach p ≤ α.
func TestRankIsValid(t *testing.T) {
	kit.Seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		values, rejected := kit.Sample(r, 40), 0
		for i, v := range values {
			if kit.Must(nulls.RankP(v, slices.Delete(slices.Clone(values), i, i+1), stats.TwoSided)) <= 0.1 {
				rejected++
			}
		}
		if rejected > 4 {
			t.Errorf("%d of 40 rejected", rejected)
		}
	})
}

func TestDirectionsAreUniform(t *testing.T) {
	// By Archimedes' theorem, each coordinate of a uniform point on a sphere is itself uniform.
	const n = 20000
	heights, v := make([]float64, n), make([]float64, 3)
	for i := range heights {
		if err := nulls.Direction(v, 2, 42, i); err != nil {
			t.Fatal(err)
		}
		kit.Near(t, "norm", floats.Norm(v, 2), 2, kit.Exact)
		heights[i] = (v[i%3] + 2) / 4
	}
	slices.Sort(heights)
	for i, h := range heights {
		if math.Abs(h-float64(i)/n) > 1.95/math.Sqrt(n) { // Kolmogorov's bound at 0.001
			t.Fatalf("quantile %v is %v", float64(i)/n, h)
		}
	}
}

func TestBadDataIsAnError(t *testing.T) {
	kit.AllFail(t, map[string]error{
		"no nulls":      kit.Err(nulls.RankP(1, nil, stats.Less)),
		"NaN":           kit.Err(nulls.RankP(math.NaN(), []float64{1}, stats.Less)),
		"alpha":         kit.Err(nulls.Needed(0, stats.Less)),
		"no dimensions": nulls.Direction([]float32{}, 1, 0, 0),
		"no length":     nulls.Direction([]float32{0}, 0, 0, 0),
	})
}
