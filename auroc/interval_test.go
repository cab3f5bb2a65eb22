package auroc_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sbstat/sbstat/auroc"
	"github.com/sbstat/sbstat/internal/sampling"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

const z = 1.959963984540054

// sequence returns f(0) to f(n − 1).
func sequence(n int, f func(i int) float64) (x []float64) {
	for i := range n {
		x = append(x, f(i))
	}
	return x
}

func twoClasses(negatives, positives []float64) *auroc.ROC {
	positive := slices.Concat(make([]bool, len(negatives)), slices.Repeat([]bool{true}, len(positives)))
	return kit.Must(auroc.New(slices.Concat(negatives, positives), positive))
}

func TestTheLogitIntervalInClosedForm(t *testing.T) {
	scores, _, positive := tied()
	const a, se = 0.63234375, 0.0535308223808 // pROC's
	want := 1 / (1 + math.Exp(z*se/(a*(1-a)))*(1-a)/a)
	kit.Near(t, "low", summary(kit.Must(auroc.New(scores, positive)), auroc.Logit).Low, want, kit.Exact)
}

// The variance is Newcombe's, with the larger class of 30 in place of the mean size of 25.
func TestFewErrorsGetNewcombesInterval(t *testing.T) {
	rising := func(i int) float64 { return float64(i) }
	for name, roc := range map[string]*auroc.ROC{
		"none": twoClasses(sequence(20, rising), sequence(30, func(i int) float64 { return 20 + float64(i) })),
		"one":  twoClasses(sequence(20, rising), sequence(30, func(i int) float64 { return 18.5 + float64(i) })),
	} {
		s := summary(roc, auroc.Default)
		a := s.Low
		kit.Near(t, name, (s.Value-a)*(s.Value-a)/(z*z), a*(1-a)*(1+24*(1-a)/(2-a)+24*a/(1+a))/600*30/25, 1e-7)
		if s.High > 1 || s.Warnings != nil {
			t.Errorf("%s: %+v", name, s)
		}
	}
}

// The p-values are scipy's brunnermunzel and mannwhitneyu.
func TestThePHoldsUnderUnequalSpreads(t *testing.T) {
	roc := twoClasses(sequence(150, func(i int) float64 { return float64(i*37%101) / 100 }),
		sequence(15, func(i int) float64 { return float64(i*7%15-5)*0.31 + 0.505 }))
	kit.Near(t, "default", summary(roc, auroc.Default).P, 0.27107704186075, 1e-7)
	kit.Near(t, "--ci logit", summary(roc, auroc.Logit).P, 0.08536782059674948, 1e-7)
}

// A score that flags one row, a positive, has an exact one-sided p of 100/1100. The normal approximation gives 0.0008.
func TestAScoreThatFlagsOneRowIsNotSignificant(t *testing.T) {
	positives := make([]float64, 100)
	positives[0] = 1
	roc := twoClasses(make([]float64, 1000), positives)
	if p := kit.Must(roc.Summary(auroc.Default, stats.Options{Alternative: stats.Greater})).P; p < 100.0/1100 {
		t.Errorf("p = %v", p)
	}
}

// With 200 controls, from 4 to 16 lie above their true 95% quantile 95% of the time (scipy's binom.ppf).
func TestAThresholdSetOnControls(t *testing.T) {
	controls := sequence(200, func(i int) float64 { return float64(i*37%200 + 1) })
	roc := twoClasses(sequence(50, func(i int) float64 { return 150 + float64(i) }),
		sequence(40, func(i int) float64 { return 182 + float64(i) }))
	m := kit.Must(roc.Monitor(controls, stats.Design{}, 0.05, usual))
	kit.Near(t, "threshold, the ⌈201 × 0.95⌉-th", m.Threshold.Value, 191, 0)
	kit.Near(t, "its low, the 17th largest", m.Threshold.Low, 184, 0)
	kit.Near(t, "its high, the 4th largest", m.Threshold.High, 197, 0)
	kit.Near(t, "recall", m.Recall.Value, 30.0/40, kit.Exact)
	kit.Near(t, "fpr", m.FPR.Value, 8.0/50, kit.Exact)
	wilson := kit.Must(stats.Wilson(30, 40, 0.95))
	kit.Near(t, "the recall's low", m.Recall.Low, 0.75-math.Hypot(0.75-wilson.Low, 6.0/40), kit.Exact)

	few := kit.Must(roc.Monitor(controls[:19], stats.Design{}, 0.05, usual))
	if few.Threshold.Value != slices.Max(controls[:19]) || !math.IsInf(few.Threshold.High, 1) || few.Recall.Low != 0 {
		t.Errorf("19 controls give %+v", few)
	}
}

func TestAPublishedAUROCHasWilsonsLimitsOnTheSmallerClass(t *testing.T) {
	s, want := kit.Must(auroc.Published(0.7, 57, 40, usual)), kit.Must(stats.Wilson(28, 40, 0.95))
	kit.Near(t, "low", s.Low, want.Low, kit.Exact)
	kit.Near(t, "high", s.High, want.High, kit.Exact)
}

func TestCountsAreAsGoodAsCopies(t *testing.T) {
	kit.Seeded(t, 12, func(t *testing.T, r *rand.Rand) {
		const n = 60
		a, b := kit.Sample(r, n), kit.Sample(r, n)
		d := auroc.Design{Positive: classes(r, n), Counts: kit.Map(kit.Labels(r, n, 4), func(k int) int { return k + 1 })}
		if r.IntN(2) == 0 {
			d.Strata = kit.Labels(r, n, 2)
		}
		if r.IntN(2) == 0 {
			d.Clusters = kit.Labels(r, n, 12)
		}
		copied := auroc.Design{
			Positive: sampling.Copies(d.Positive, d.Counts), Strata: sampling.Copies(d.Strata, d.Counts),
			Clusters: sampling.Copies(d.Clusters, d.Counts),
		}
		numbers := func(d auroc.Design, a, b []float64) []float64 {
			roc := kit.Must(d.ROC(a))
			fpr, tpr := roc.Curve()
			all := slices.Concat(fpr, tpr)
			for _, s := range []stats.Summary{
				summary(roc, auroc.Default), kit.Must(d.Difference(a, b, usual)), kit.Must(roc.Recall(0.2, usual)),
			} {
				all = append(all, s.Value, s.SE, s.Low, s.High, s.P, float64(s.N))
			}
			return all
		}
		want := numbers(copied, sampling.Copies(a, d.Counts), sampling.Copies(b, d.Counts))
		for i, got := range numbers(d, a, b) {
			kit.Near(t, "a number", got, want[i], 1e-7)
		}
	})
}
