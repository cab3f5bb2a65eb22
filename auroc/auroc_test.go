package auroc_test

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"

	"github.com/sbstat/sbstat/auroc"
	"github.com/sbstat/sbstat/bootstrap"
	"github.com/sbstat/sbstat/internal/numeric"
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

var usual stats.Options

func summary(roc *auroc.ROC, method auroc.Method) stats.Summary {
	return kit.Must(roc.Summary(method, usual))
}

func clustered(scores []float64, positive []bool, clusters []int) stats.Pivot {
	return kit.Must(auroc.Design{Positive: positive, Clusters: clusters}.ROC(scores)).Area()
}

func difference(a, b []float64, positive []bool, clusters []int) stats.Summary {
	return kit.Must(auroc.Design{Positive: positive, Clusters: clusters}.Difference(a, b, usual))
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
	kit.Near(t, "DeLong's limit", summary(roc, auroc.DeLong).Low, 0.5274252660708, kit.Exact)
	kit.Near(t, "p", roc.MannWhitney(stats.TwoSided).P, 0.018428138489862574, kit.Exact)
	kit.Near(t, "one-sided p", roc.MannWhitney(stats.Less).P, 0.9909232751161642, kit.Exact)

	diff := difference(a, b, positive, nil)
	kit.Near(t, "z of the difference", diff.Value/diff.SE, 2.289992776011, kit.Exact)

	ci := kit.Must(auroc.Design{Positive: positive}.Bootstrap(a, bootstrap.Options{Level: 0.95, Draws: stats.Draws{N: 20000}}))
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

		area := func(x []float64, kept []int) float64 {
			return byPairs(numeric.Pick(x, kept), numeric.Pick(positive, kept))
		}
		kit.Near(t, "clustered se", clustered(a, positive, clusters).SE,
			kit.Jackknife(clusters, 5, func(kept []int) float64 { return area(a, kept) }), kit.Exact)
		kit.Near(t, "clustered se of the difference", difference(a, b, positive, clusters).SE,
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
		kit.Near(t, "recall", kit.Must(kit.Must(auroc.New(scores, positive)).Recall(float64(percent)/100, usual)).Value, float64(best)/50, kit.Exact)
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
		want := summary(kit.Must(auroc.New(scores, positive)), auroc.Default)
		if got := summary(kit.Must(auroc.New(kit.Map(numeric.Pick(scores, order), math.Exp), numeric.Pick(positive, order))), auroc.Default); got.Interval != want.Interval || got.P != want.P {
			t.Errorf("reordered and transformed: %+v, want %+v", got, want)
		}
		swapped := kit.Must(auroc.New(scores, kit.Map(positive, func(p bool) bool { return !p }))).Area()
		kit.Near(t, "swapped classes", swapped.Value, 1-want.Value, kit.Exact)
		kit.Near(t, "their limit", swapped.Interval(0.95).Low, 1-want.High, kit.Exact)
		kit.Near(t, "their se", swapped.SE, want.SE, kit.Exact)
		kit.SameOnAnyCores(t, func() stats.Interval {
			order := r.Perm(90)
			return kit.Must(auroc.Design{Positive: numeric.Pick(positive, order)}.Bootstrap(numeric.Pick(scores, order), bootstrap.Options{Level: 0.9, Draws: stats.Draws{N: 300}}))
		})
	})
}

func TestCopiesInAClusterAddNothing(t *testing.T) {
	a, _, positive := tied()
	ids := rand.New(rand.NewPCG(1, 1)).Perm(len(a))
	o := bootstrap.Options{Level: 0.95, Draws: stats.Draws{N: 20000}}
	got := kit.Must(auroc.Design{Positive: append(positive, positive...), Clusters: append(ids, ids...)}.Bootstrap(append(a, a...), o))
	kit.Near(t, "low", got.Low, 0.52578, 0.01) // pROC's, on the items alone
}

func TestMoreThan32BitsOfPairs(t *testing.T) {
	scores, positive := make([]float64, 140_000), make([]bool, 140_000)
	for i := range scores {
		scores[i], positive[i] = float64(i/2), i%2 == 1
	}
	area := summary(kit.Must(auroc.New(scores, positive)), auroc.DeLong)
	kit.Near(t, "area", area.Value, 0.5, kit.Exact)
	kit.Near(t, "pROC's limit", area.Low, 0.4969757, 1e-6)
}

func TestBadDataIsAnError(t *testing.T) {
	x, y := []float64{1, 2}, []bool{false, true}
	kit.AllFail(t, map[string]error{
		"NaN":          kit.Err(auroc.New([]float64{1, math.NaN()}, y)),
		"one class":    kit.Err(auroc.New(x, []bool{true, true})),
		"empty":        kit.Err(auroc.New(nil, nil)),
		"lengths":      kit.Err(auroc.Design{Positive: y}.Difference(x, x[:1], usual)),
		"clusters":     kit.Err(auroc.Design{Positive: y, Clusters: []int{1}}.ROC(x)),
		"rate":         kit.Err(kit.Must(auroc.New(x, y)).Recall(5, usual)),
		"area":         kit.Err(auroc.Published(2, 5, 5, usual)),
		"few controls": kit.Err(kit.Must(auroc.New(x, y)).Monitor(make([]float64, 18), stats.Design{}, 0.05, usual)),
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
