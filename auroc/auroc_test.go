package auroc_test

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/sbstat/sbstat/auroc"
	"github.com/sbstat/sbstat/bootstrap"
	"github.com/sbstat/sbstat/internal/table"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

// tied returns the data behind the figures from R's pROC and from scipy.
func tied() (a, b []float64, positive []bool) {
	for i := range 120 {
		y := 1 - min(1, i%3)
		a, b = append(a, float64(i*37%23+3*y)), append(b, float64(i*37%23+i*53%11+5*y))
		positive = append(positive, y == 1)
	}
	return a, b, positive
}

func classes(r *rand.Rand, n int) []bool {
	return kit.Map(kit.Labels(r, n, 4), func(label int) bool { return label < 2 })
}

// byPairs is the definition.
func byPairs(scores []float64, positive []bool) float64 {
	var wins, pairs float64
	for i, p := range scores {
		for j, n := range scores {
			if positive[i] && !positive[j] {
				if pairs++; p > n {
					wins++
				} else if p == n {
					wins += 0.5
				}
			}
		}
	}
	return wins / pairs
}

func TestAgainstPROCAndScipy(t *testing.T) {
	a, b, positive := tied()
	roc := kit.Must(auroc.New(a, positive))
	kit.Near(t, "area", roc.Area().Value, 0.63234375, kit.Exact)
	kit.Near(t, "se", roc.Area().SE, 0.0535308223808, kit.Exact)
	kit.Near(t, "DeLong's limit", roc.Area().Interval(0.95).Low, 0.5274252660708, kit.Exact)
	kit.Near(t, "p", roc.MannWhitney(stats.TwoSided).P, 0.018428138489862574, kit.Exact)
	kit.Near(t, "one-sided p", roc.MannWhitney(stats.Less).P, 0.9909232751161642, kit.Exact)

	diff := kit.Must(auroc.Difference(a, b, positive, nil))
	kit.Near(t, "z of the difference", diff.Value/diff.SE, 2.289992776011, kit.Exact)
	kit.Near(t, "its p", diff.P(0, stats.TwoSided), 0.022021735422, kit.Exact)

	ci := kit.Must(auroc.Bootstrap(a, positive, nil, bootstrap.Options{Level: 0.95, Draws: stats.Draws{N: 20000}}))
	kit.Near(t, "bootstrap low", ci.Low, 0.52578, 0.01)
	kit.Near(t, "bootstrap high", ci.High, 0.73375, 0.01)
}

func TestAgainstTheDefinition(t *testing.T) {
	kit.Seeded(t, 30, func(t *testing.T, r *rand.Rand) {
		n := 30 + r.IntN(100)
		a, b, positive, clusters := kit.Sample(r, n), kit.Sample(r, n), classes(r, n), kit.Labels(r, n, 5)
		a[0], a[1], a[2], a[3] = math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1)
		roc := kit.Must(auroc.New(a, positive))
		kit.Near(t, "area", roc.Area().Value, byPairs(a, positive), kit.Exact)

		fpr, tpr := roc.Curve()
		under := 0.0
		for i := 1; i < len(fpr); i++ {
			under += (fpr[i] - fpr[i-1]) * (tpr[i] + tpr[i-1]) / 2
		}
		kit.Near(t, "area under the curve", under, roc.Area().Value, kit.Exact)

		area := func(x []float64, kept []int) float64 { return byPairs(table.Pick(x, kept), table.Pick(positive, kept)) }
		kit.Near(t, "clustered se", kit.Must(auroc.Clustered(a, positive, clusters)).SE,
			kit.Jackknife(clusters, 5, func(kept []int) float64 { return area(a, kept) }), kit.Exact)
		kit.Near(t, "clustered se of the difference", kit.Must(auroc.Difference(a, b, positive, clusters)).SE,
			kit.Jackknife(clusters, 5, func(kept []int) float64 { return area(b, kept) - area(a, kept) }), kit.Exact)
	})
}

func TestRecallByTryingEveryThreshold(t *testing.T) {
	kit.Seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		scores, positive, percent := kit.Sample(r, 150), make([]bool, 150), r.IntN(101)
		for i := range 50 {
			positive[i] = true
		}
		best := 0
		for _, threshold := range scores {
			var flagged [2]int
			for i, s := range scores {
				if s >= threshold {
					flagged[min(1, i/50)]++
				}
			}
			if flagged[1] <= percent {
				best = max(best, flagged[0])
			}
		}
		kit.Near(t, "recall", kit.Must(kit.Must(auroc.New(scores, positive)).Recall(float64(percent)/100)), float64(best)/50, kit.Exact)
	})
}

func TestMannWhitneyByEnumeration(t *testing.T) {
	kit.Seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		scores, positive := kit.Sample(r, 10), classes(r, 10)
		roc, observed := kit.Must(auroc.New(scores, positive)), byPairs(scores, positive)
		_, m := roc.Sizes()
		var all, atLeast float64
		for set := range uint(1 << 10) {
			if bits.OnesCount(set) != m {
				continue
			}
			for i := range positive {
				positive[i] = set>>i&1 == 1
			}
			if all++; byPairs(scores, positive) >= observed {
				atLeast++
			}
		}
		kit.Near(t, "p", roc.MannWhitney(stats.Greater).P, atLeast/all, kit.Exact)
	})
}

func TestProperties(t *testing.T) {
	kit.Seeded(t, 10, func(t *testing.T, r *rand.Rand) {
		scores, positive, order := kit.Sample(r, 90), classes(r, 90), r.Perm(90)
		want := kit.Must(auroc.New(scores, positive)).Area()
		if got := kit.Must(auroc.New(kit.Map(table.Pick(scores, order), math.Exp), table.Pick(positive, order))).Area(); got != want {
			t.Errorf("reordered and transformed: %+v, want %+v", got, want)
		}
		swapped := kit.Must(auroc.New(scores, kit.Map(positive, func(p bool) bool { return !p }))).Area()
		kit.Near(t, "swapped classes", swapped.Value, 1-want.Value, kit.Exact)
		kit.Near(t, "their se", swapped.SE, want.SE, kit.Exact)
		kit.SameOnAnyCores(t, func() stats.Interval {
			order := r.Perm(90)
			return kit.Must(auroc.Bootstrap(table.Pick(scores, order), table.Pick(positive, order), nil, bootstrap.Options{Level: 0.9, Draws: stats.Draws{N: 300}}))
		})
	})
}

func TestCopiesInAClusterAddNothing(t *testing.T) {
	a, _, positive := tied()
	ids := rand.New(rand.NewPCG(1, 1)).Perm(len(a))
	o := bootstrap.Options{Level: 0.95, Draws: stats.Draws{N: 20000}}
	got := kit.Must(auroc.Bootstrap(append(a, a...), append(positive, positive...), append(ids, ids...), o))
	kit.Near(t, "low", got.Low, 0.52578, 0.01) // pROC's, on the items alone
}

func TestMoreThan32BitsOfPairs(t *testing.T) {
	scores, positive := make([]float64, 140_000), make([]bool, 140_000)
	for i := range scores {
		scores[i], positive[i] = float64(i/2), i%2 == 1
	}
	area := kit.Must(auroc.New(scores, positive)).Area()
	kit.Near(t, "area", area.Value, 0.5, kit.Exact)
	kit.Near(t, "pROC's limit", area.Interval(0.95).Low, 0.4969757, 1e-6)
}

func TestIntervals(t *testing.T) {
	const z = 1.959963984540054
	ci := kit.Must(auroc.LogitInterval(stats.Estimate{Value: 0.8, SE: 0.04, DF: math.Inf(1)}, 50, 50, 0.95))
	kit.Near(t, "logit", ci.Low, 1/(1+math.Exp(z/4)/4), kit.Exact)
	// With one item in each class, Newcombe's interval is Wilson's for one trial.
	ci = kit.Must(auroc.LogitInterval(stats.Estimate{Value: 1}, 1, 1, 0.95))
	kit.Near(t, "Newcombe, one pair", ci.Low, 1/(1+z*z), kit.Exact)
	a := kit.Must(auroc.LogitInterval(stats.Estimate{Value: 1}, 4, 6, 0.95)).Low
	kit.Near(t, "Newcombe's equation", (1-a)*(1-a)/(z*z), a*(1-a)*(1+4*(1-a)/(2-a)+4*a/(1+a))/24, kit.Exact)
}

func TestBadDataIsAnError(t *testing.T) {
	x, y := []float64{1, 2}, []bool{false, true}
	kit.AllFail(t, map[string]error{
		"NaN":       kit.Err(auroc.New([]float64{1, math.NaN()}, y)),
		"one class": kit.Err(auroc.New(x, []bool{true, true})),
		"empty":     kit.Err(auroc.New(nil, nil)),
		"lengths":   kit.Err(auroc.Difference(x, x[:1], y, nil)),
		"clusters":  kit.Err(auroc.Clustered(x, y, []int{1})),
		"rate":      kit.Err(kit.Must(auroc.New(x, y)).Recall(5)),
		"area":      kit.Err(auroc.LogitInterval(stats.Estimate{Value: 2}, 5, 5, 0.95)),
	})
}

func BenchmarkNew(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	scores, positive := make([]float64, 5_000_000), classes(r, 5_000_000)
	for i := range scores {
		scores[i] = r.NormFloat64()
	}
	for b.Loop() {
		kit.Must(auroc.New(scores, positive))
	}
}
