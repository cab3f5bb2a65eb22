package stats

import (
	"fmt"
	"math"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
)

// printed is the tolerance of a reference value with ten digits.
const printed = 1e-8

// The p-values are scipy's binomtest: two-sided, less, greater.
func TestBinomial(t *testing.T) {
	for _, c := range []struct {
		Proportion
		null float64
		p    [3]float64
	}{
		{Proportion{20, 60}, 0.25, [3]float64{0.1376517521, 0.9458560618, 0.09248427056}},
		{Proportion{0, 7}, 0.5, [3]float64{0.015625, 0.0078125, 1}},
		{Proportion{7, 7}, 0.9, [3]float64{1, 1, 0.4782969}},
		{Proportion{5, 10}, 0.5, [3]float64{1, 0.623046875, 0.623046875}},
		{Proportion{2, 40}, 0.3, [3]float64{0.0001830428481, 0.0001027654424, 0.9999884488}},
		{Proportion{500_100_000, 1e9}, 0.5, [3]float64{2.54014836e-10, 0.9999999999, 1.27007418e-10}},
		{Proportion{0, 1e6}, 0.5, [3]float64{0, 0, 1}},
	} {
		for alt, want := range c.p {
			kit.Near(t, fmt.Sprint(c.Proportion, alt), kit.Must(Binomial(c.Proportion, c.null, Alternative(alt))).P, want, printed)
		}
	}
}

// The p-values are scipy's fisher_exact, and the intervals statsmodels' "newcomb".
func TestTwoProportions(t *testing.T) {
	for _, c := range []struct {
		reference, other Proportion
		p                [3]float64
		low, high        float64
	}{
		{Proportion{48, 80}, Proportion{56, 70}, [3]float64{0.01252112975, 0.9978752685, 0.00632471113}, 0.0524314724, 0.3338726540},
		{Proportion{0, 10}, Proportion{0, 20}, [3]float64{1, 1, 1}, -0.2775327999, 0.1611251581},
		{Proportion{0, 10}, Proportion{10, 10}, [3]float64{1.082508822e-05, 1, 5.412544112e-06}, 0.6075093504, 1},
		{Proportion{3, 10}, Proportion{9, 10}, [3]float64{0.0197666111, 0.9996427721, 0.009883305549}, 0.1705227239, 0.8090179735},
		{Proportion{1, 1}, Proportion{0, 1}, [3]float64{1, 0.5, 1}, -1, 0.1221087207},
		{Proportion{30000, 1e5}, Proportion{30600, 1e5}, [3]float64{0.003561637274, 0.9982739236, 0.001780818637}, 0.001971896646, 0.01002783731},
	} {
		name := fmt.Sprint(c.reference, c.other)
		for alt, want := range c.p {
			kit.Near(t, name, kit.Must(Fisher(c.reference, c.other, Alternative(alt))).P, want, printed)
		}
		kit.Near(t, name+" swapped", kit.Must(Fisher(c.other, c.reference, Less)).P, c.p[Greater], printed)
		ci := kit.Must(Rates([]Rate{{-1, c.reference}, {1, c.other}}, Options{}))
		kit.Near(t, name+" low", ci.Low, c.low, printed)
		kit.Near(t, name+" high", ci.High, c.high, printed)
	}
}

// The values are scipy's ttest_ind with equal_var=False.
func TestWelch(t *testing.T) {
	welch := func(a, b []float64) Summary { return kit.Must(Unpaired(a, b, Design{}, Options{Textbook: true})) }
	e := welch([]float64{1.2, 0.7, 2.1, 1.6, 1.1, 2.4}, []float64{5.1, 7.4, 3.2, 9.9})
	kit.Near(t, "df", e.DF, 3.198307616, printed)
	kit.Near(t, "p", e.P, 0.04109874914, printed)
	kit.Near(t, "low", e.Low, 0.3583660079, printed)
	kit.Near(t, "SE of one value", welch([]float64{1}, []float64{2, 3}).SE, math.NaN(), 0)
	kit.Near(t, "SE of constants", welch([]float64{1, 1}, []float64{2, 2}).SE, 0, 0)
}

// The limit is scipy's beta.ppf(0.05, 2, 49). Wilson's own is 0.011.
func TestARareEventGetsTheExactLimit(t *testing.T) {
	kit.Near(t, "low", kit.Must(Proportion{2, 50}.Summary(Options{})).Low, 0.007153719531293804, printed)
	kit.Near(t, "high", kit.Must(Proportion{48, 50}.Summary(Options{})).High, 1-0.007153719531293804, printed)
}

func TestUnpairedStatisticsRefuseBadInput(t *testing.T) {
	fine := Proportion{1, 2}
	kit.AllFail(t, map[string]error{
		"no trials":      kit.Err(Binomial(Proportion{}, 0.5, TwoSided)),
		"a null of 1":    kit.Err(Binomial(fine, 1, TwoSided)),
		"too many":       kit.Err(Fisher(fine, Proportion{3, 2}, TwoSided)),
		"negative":       kit.Err(Rates([]Rate{{1, Proportion{-1, 2}}}, Options{})),
		"a level of 95":  kit.Err(fine.Summary(Options{Level: 95})),
		"no rates":       kit.Err(Rates(nil, Options{})),
		"a missing cell": kit.Err(Unpaired([]float64{1, math.NaN()}, []float64{1, 2}, Design{}, Options{})),
	})
}
