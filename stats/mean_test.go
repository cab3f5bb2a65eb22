package stats_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sbstat/sbstat/internal/numeric"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

var (
	plain    stats.Design
	usual    stats.Options
	textbook = stats.Options{Textbook: true}
)

func mean(x []float64, clusters []int) stats.Summary {
	return kit.Must(stats.Mean(x, stats.Design{Clusters: clusters}, usual))
}

func TestTheTextbookMeanAgainstScipy(t *testing.T) {
	// scipy.stats.ttest_1samp
	o := stats.Options{Level: 0.9, Against: new(0.0), Margin: 4, Textbook: true}
	e := kit.Must(stats.Mean([]float64{2.1, -0.4, 3.3, 1.8, 0.2, 5.6, -1.1, 2.7}, plain, o))
	kit.Near(t, "mean", e.Value, 1.775, kit.Exact)
	kit.Near(t, "se", e.SE, 0.7722300730444817, kit.Exact)
	kit.Near(t, "p", e.P, 0.05510971386210136, kit.Exact)
	kit.Near(t, "low", e.Low, 0.31194942540283144, kit.Exact)
	kit.Near(t, "high", e.High, 3.2380505745971675, kit.Exact)
	kit.Near(t, "equivalence", e.Equivalence, 0.011804431339716209, kit.Exact)
}

func TestTailsAgainstScipy(t *testing.T) {
	// scipy.stats.t and norm
	at := func(value, df float64) stats.Estimate { return stats.Estimate{Value: value, SE: 1, DF: df} }
	kit.Near(t, "far t", at(40, 30).P(0, stats.Greater), 6.863022597203209e-28, kit.Exact)
	kit.Near(t, "far normal", at(-20, math.Inf(1)).P(0, stats.Less), 2.7536241186061556e-89, kit.Exact)
	kit.Near(t, "many df", at(3, 2e6).P(0, stats.Greater), 0.0013499146511160671, 1e-7)
	kit.Near(t, "fractional df", at(0, 1.88).Interval(0.95).High, 4.576854458393119, kit.Exact)
	kit.Near(t, "quantile on many df", at(0, 2e5).Interval(0.95).High, 1.959975845966768, kit.Exact)
}

func TestClusteredMeanIsTheJackknife(t *testing.T) {
	kit.Seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		x, clusters := kit.Sample(r, 30), kit.Labels(r, 30, 5)
		want := kit.Jackknife(clusters, 5, func(kept []int) float64 { return mean(numeric.Pick(x, kept), nil).Value })
		kit.Near(t, "se", mean(x, clusters).SE, want, kit.Exact)
	})
	e := mean(make([]float64, 12), []int{0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 2, 3})
	kit.Near(t, "df", e.DF, 144.0/50-1, kit.Exact)
}

func TestMeanScalesWithTheData(t *testing.T) {
	kit.Seeded(t, 10, func(t *testing.T, r *rand.Rand) {
		x := kit.Sample(r, 15)
		for _, scale := range []float64{1e-200, 1e200} {
			scaled := kit.Map(x, func(v float64) float64 { return v * scale })
			kit.Near(t, "se", mean(scaled, nil).SE/scale, mean(x, nil).SE, kit.Exact)
		}
	})
}

func TestRoundingErrorIsNoSignal(t *testing.T) {
	a, b := 0.1, 0.2
	if e := mean([]float64{a, b, -0.3}, nil); e.Value != 0 {
		t.Errorf("mean = %v, want 0", e.Value)
	}
	if e := mean([]float64{a + b, 0.3, 0.3}, nil); e.SE != 0 {
		t.Errorf("%+v has a spread", e)
	}
}

func TestBadDataIsAnError(t *testing.T) {
	nan, draws, two := math.NaN(), stats.Draws{N: 10}, []float64{1, 2}
	kit.AllFail(t, map[string]error{
		"empty mean":        kit.Err(stats.Mean(nil, plain, usual)),
		"NaN mean":          kit.Err(stats.Mean([]float64{1, nan}, plain, usual)),
		"infinite mean":     kit.Err(stats.Mean([]float64{1, math.Inf(1)}, plain, usual)),
		"overflow":          kit.Err(stats.Mean([]float64{1e308, 1e308}, plain, usual)),
		"short clusters":    kit.Err(stats.Mean(two, stats.Design{Clusters: []int{1}}, usual)),
		"crossed with none": kit.Err(stats.Mean(two, stats.Design{Crossed: []int{1, 2}}, usual)),
		"a negative count":  kit.Err(stats.Mean(two, stats.Design{Counts: []int{1, -1}}, usual)),
		"no counted item":   kit.Err(stats.Mean(two, stats.Design{Counts: []int{0, 0}}, usual)),
		"off the scale":     kit.Err(stats.Mean(two, stats.Design{Scale: stats.Scale{High: 1}}, usual)),
		"a level of 95":     kit.Err(stats.Mean(two, plain, stats.Options{Level: 95})),
		"unequal pairs":     kit.Err(stats.Paired(two, two[:1], plain, usual)),
		"an empty arm":      kit.Err(stats.Unpaired(nil, two, plain, usual)),
		"no terms":          kit.Err(stats.Contrast(nil, plain, usual)),
		"one dose":          kit.Err(stats.Trend([]float64{1, 1}, [][]float64{two, two}, plain, usual)),
		"unequal shares":    kit.Err(stats.Share(two, two[:1], plain, usual)),
		"two labels":        kit.Err(stats.CorrectedMean(two, two, plain, usual)),
		"Wilson count":      kit.Err(stats.Wilson(3, 2, 0.95)),
		"Wilson level":      kit.Err(stats.Wilson(1, 2, 95)),
		"too many changes":  kit.Err(stats.Changes{Gains: 2, Losses: 2, N: 3}.Summary(usual)),
		"no pairs":          kit.Err(stats.Changes{}.McNemar(stats.TwoSided)),
		"margin":            kit.Err(stats.Changes{N: 3}.Summary(stats.Options{Margin: -1})),
		"no draws":          kit.Err(stats.SignFlip([]float64{1}, nil, stats.Less, stats.Draws{})),
		"NaN rank":          kit.Err(stats.Ranks([]float64{nan})),
		"constant":          kit.Err(stats.Spearman([]float64{1, 1}, two, plain, usual)),
		"lengths":           kit.Err(stats.SpearmanTest([]float64{1, 2, 3}, []float64{1, 2}, stats.Less, draws)),
		"Holm":              kit.Err(stats.Holm([]float64{nan})),
		"BH":                kit.Err(stats.BenjaminiHochberg([]float64{1.5})),
	})
}

func TestAdjustAgainstStatsmodels(t *testing.T) {
	p := []float64{0.01, 0.04, 0.03, 0.005, 0.04, 0.7}
	holm, bh := []float64{0.05, 0.12, 0.12, 0.03, 0.12, 0.7}, []float64{0.03, 0.048, 0.048, 0.03, 0.048, 0.7}
	kit.Seeded(t, 5, func(t *testing.T, r *rand.Rand) {
		order := r.Perm(len(p))
		gotHolm, gotBH := kit.Must(stats.Holm(numeric.Pick(p, order))), kit.Must(stats.BenjaminiHochberg(numeric.Pick(p, order)))
		for k, i := range order {
			kit.Near(t, "Holm", gotHolm[k], holm[i], kit.Exact)
			kit.Near(t, "BH", gotBH[k], bh[i], kit.Exact)
		}
	})
}
