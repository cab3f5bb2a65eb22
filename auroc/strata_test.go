package auroc_test

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sbstat/sbstat/auroc"
	"github.com/sbstat/sbstat/bootstrap"
	"github.com/sbstat/sbstat/internal/numeric"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

// byPairsWithin is the definition: only the pairs that share a stratum count.
func byPairsWithin(scores []float64, positive []bool, strata []int) float64 {
	var wins, pairs float64
	for i := range scores {
		for j := range scores {
			if positive[i] && !positive[j] && strata[i] == strata[j] {
				wins += byPairs([]float64{scores[i], scores[j]}, []bool{true, false})
				pairs++
			}
		}
	}
	return wins / pairs
}

func TestStrataAgainstTheDefinition(t *testing.T) {
	kit.Seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		n := 120 + r.IntN(60)
		a, b := kit.Sample(r, n), kit.Sample(r, n)
		d := auroc.Design{Positive: classes(r, n), Strata: kit.Labels(r, n, 3)}
		d.Strata[0] = -7 // a stratum of one class
		roc := kit.Must(d.ROC(a))
		kit.Near(t, "area", roc.Area().Value, byPairsWithin(a, d.Positive, d.Strata), kit.Exact)

		fpr, tpr := roc.Curve()
		under := 0.0
		for i := 1; i < len(fpr); i++ {
			under += (fpr[i] - fpr[i-1]) * (tpr[i] + tpr[i-1]) / 2
		}
		kit.Near(t, "area under the curve", under, roc.Area().Value, kit.Exact)
		if !slices.IsSorted(fpr) || !slices.IsSorted(tpr) {
			t.Errorf("the curve turns back: %v, %v", fpr, tpr)
		}

		// The strata are independent, so their own errors, which are held against pROC, add in squares.
		var pairs, se, seDiff, recall float64
		for stratum := range 3 {
			var items []int
			for i, s := range d.Strata {
				if s == stratum {
					items = append(items, i)
				}
			}
			x, y, positive := numeric.Pick(a, items), numeric.Pick(b, items), numeric.Pick(d.Positive, items)
			own := kit.Must(auroc.New(x, positive))
			negatives, positives := own.Sizes()
			weight := float64(negatives * positives)
			pairs += weight
			recall += weight * kit.Must(own.Recall(0.2, usual)).Value
			se = math.Hypot(se, weight*own.Area().SE)
			seDiff = math.Hypot(seDiff, weight*difference(x, y, positive, nil).SE)
		}
		kit.Near(t, "se", roc.Area().SE, se/pairs, kit.Exact)
		kit.Near(t, "se of the difference", kit.Must(d.Difference(a, b, usual)).SE, seDiff/pairs, kit.Exact)
		kit.Near(t, "recall", kit.Must(roc.Recall(0.2, usual)).Value, recall/pairs, kit.Exact)
		ci := kit.Must(d.Bootstrap(a, bootstrap.Options{Level: 0.95, Draws: stats.Draws{N: 2000}}))
		kit.Near(t, "the bootstrap's lower limit", ci.Low, summary(roc, auroc.DeLong).Low, 0.04)

		d.Clusters = kit.Labels(r, n, 5)
		area := func(x []float64, kept []int) float64 {
			return byPairsWithin(numeric.Pick(x, kept), numeric.Pick(d.Positive, kept), numeric.Pick(d.Strata, kept))
		}
		kit.Near(t, "clustered se", kit.Must(d.ROC(a)).Area().SE,
			kit.Jackknife(d.Clusters, 5, func(kept []int) float64 { return area(a, kept) }), kit.Exact)
		kit.Near(t, "clustered se of the difference", kit.Must(d.Difference(a, b, usual)).SE,
			kit.Jackknife(d.Clusters, 5, func(kept []int) float64 { return area(b, kept) - area(a, kept) }), kit.Exact)
	})
}

func TestStratifiedMannWhitneyByEnumeration(t *testing.T) {
	kit.Seeded(t, 10, func(t *testing.T, r *rand.Rand) {
		// The first five items are a stratum with two positives, and the other six one with four.
		scores, strata := kit.Sample(r, 11), []int{0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1}
		labels := func(set uint) (positive []bool) {
			for i := range scores {
				positive = append(positive, set>>i&1 == 1)
			}
			return positive
		}
		d := auroc.Design{Positive: labels(0b001111_00011), Strata: strata}
		observed := byPairsWithin(scores, d.Positive, strata)
		var all, atLeast float64
		for set := range uint(1 << 11) {
			if bits.OnesCount(set&31) == 2 && bits.OnesCount(set>>5) == 4 {
				all++
				if byPairsWithin(scores, labels(set), strata) >= observed {
					atLeast++
				}
			}
		}
		kit.Near(t, "p", kit.Must(d.ROC(scores)).MannWhitney(stats.Greater).P, atLeast/all, kit.Exact)
	})
}

// Matched pairs make the AUROC a proportion, and its test the sign test.
func TestMatchedPairs(t *testing.T) {
	for _, c := range []struct {
		pairs, wins int
		p, within   float64 // from scipy's binomtest
	}{{20, 15, 0.04138946533203125, kit.Exact}, {1200, 640, 0.022536627567509532, 0.01}} {
		var scores []float64
		var d auroc.Design
		for pair := range c.pairs {
			scores = append(scores, float64(pair), float64(pair)+math.Copysign(0.5, float64(c.wins-1-pair)))
			d.Positive, d.Strata = append(d.Positive, false, true), append(d.Strata, pair, pair)
		}
		roc, share := kit.Must(d.ROC(scores)), float64(c.wins)/float64(c.pairs)
		kit.Near(t, "area", roc.Area().Value, share, kit.Exact)
		kit.Near(t, "se", roc.Area().SE, math.Sqrt(share*(1-share)/float64(c.pairs-1)), kit.Exact)
		kit.Near(t, "p", roc.MannWhitney(stats.TwoSided).P, c.p, c.within)
		ci := kit.Must(d.Bootstrap(scores, bootstrap.Options{Level: 0.95, Draws: stats.Draws{N: 2000}}))
		kit.Near(t, "the bootstrap's width", (ci.High-ci.Low)/roc.Area().SE, 3.9, 0.2)
	}
}

func TestStrataWithoutPairs(t *testing.T) {
	scores, positive := []float64{1, 2}, []bool{false, true}
	kit.AllFail(t, map[string]error{
		"each class alone": kit.Err(auroc.Design{Positive: positive, Strata: []int{0, 1}}.ROC(scores)),
		"too few strata":   kit.Err(auroc.Design{Positive: positive, Strata: []int{0}}.ROC(scores)),
	})
}

func TestTheThinnerClassLimitsTheDegreesOfFreedom(t *testing.T) {
	for _, c := range []struct {
		negative, positive int
		df                 float64
	}{{6, 6, 11}, {30, 3, 33*33*90/27027.0 - 1}, {3, 30, 33*33*90/27027.0 - 1}} {
		var positive []bool
		var clusters []int
		for i := range 4 * (c.negative + c.positive) {
			positive, clusters = append(positive, i/4 < c.positive), append(clusters, i/4)
		}
		scores := kit.Sample(rand.New(rand.NewPCG(1, 2)), len(positive))
		kit.Near(t, "df", clustered(scores, positive, clusters).DF, c.df, kit.Exact)
		kit.Near(t, "df of a difference", difference(scores, scores, positive, clusters).DF, c.df, kit.Exact)
	}
}
