package stats_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/sampling"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

func sequence(n int, f func(i int) float64) (x []float64) {
	for i := range n {
		x = append(x, f(i))
	}
	return x
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// missed is the Clopper–Pearson upper limit for no events in n trials.
func missed(n float64) float64 { return 1 - math.Pow(0.025, 1/n) }

func TestValuesThatNeverDifferCouldHideRareOnes(t *testing.T) {
	full, graded := slices.Repeat([]float64{100}, 30), stats.Design{Scale: stats.Scale{High: 100}}
	diff := kit.Must(stats.Paired(full, full, graded, stats.Options{Margin: 5}))
	kit.Near(t, "the difference's low", diff.Low, -100*missed(30), kit.Exact)
	kit.Near(t, "its p", diff.P, 1, 0)
	kit.Near(t, "equivalence, the chance of missing 1 item in 20", diff.Equivalence, math.Pow(0.95, 30), 1e-7)
	level := kit.Must(stats.Mean(full, graded, usual))
	kit.Near(t, "the mean's low", level.Low, 100-100*missed(30), kit.Exact)
	kit.Near(t, "its high", level.High, 100, 0)

	for i := range full {
		graded.Clusters = append(graded.Clusters, i/5)
	}
	kit.Near(t, "of six clusters", kit.Must(stats.Mean(full, graded, usual)).Low, 100-100*missed(6), kit.Exact)
	if s := mean(full, nil); !math.IsNaN(s.Low) || s.Warnings[0].Code != "no_spread" {
		t.Errorf("without a scale: %+v", s)
	}
}

func TestOnlyAClaimOfAbsenceDoubtsATameSample(t *testing.T) {
	before := slices.Repeat([]float64{0.5}, 40)
	after := sequence(40, func(i int) float64 { return 0.5 + 0.01*float64(i%5-2) })
	s, plainT := kit.Must(stats.Paired(before, after, plain, usual)), kit.Must(stats.Paired(before, after, plain, textbook))
	kit.Near(t, "the interval", s.High, plainT.High, 1e-6)
	kit.Near(t, "that for an absence", s.Absence.High, missed(40), kit.Exact)
}

// A whole run of bench/calibrate checks far more. These are the two ways in which the t interval fails worst.
func TestCoverageWhereTFails(t *testing.T) {
	const studies = 2000
	r := rand.New(rand.NewPCG(7, 7))
	for name, c := range map[string]struct {
		n     int
		draw  func(int) float64
		truth float64
	}{
		"lognormal":     {20, func(int) float64 { return math.Exp(r.NormFloat64()) }, math.Exp(0.5)},
		"rare collapse": {40, func(int) float64 { return 0.9 * oneIf(r.Float64() > 0.05) }, 0.855},
	} {
		var misses [2]float64
		for range studies {
			x := sequence(c.n, c.draw)
			for k, o := range []stats.Options{usual, textbook} {
				s := kit.Must(stats.Mean(x, plain, o))
				misses[k] += oneIf(!(s.Low <= c.truth && c.truth <= s.High)) / studies
			}
		}
		if misses[0] > 0.065 || misses[1] < 0.1 {
			t.Errorf("%s: the default misses %.3f, and t %.3f", name, misses[0], misses[1])
		}
	}
}

func TestTameDataAreHardlyWidened(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	for _, n := range []int{12, 30, 100} {
		ratios := sequence(201, func(int) float64 {
			x := sequence(n, func(int) float64 { return r.NormFloat64() })
			s, plainT := mean(x, nil), kit.Must(stats.Mean(x, plain, textbook))
			return (s.High - s.Low) / (plainT.High - plainT.Low)
		})
		if slices.Sort(ratios); ratios[0] < 1-1e-9 || ratios[100] > 1.1 {
			t.Errorf("%d items: from %v times t's width, with a median of %v", n, ratios[0], ratios[100])
		}
	}
}

// estimators are all that take a design, as functions of two columns.
var estimators = map[string]func(a, b []float64, d stats.Design, o stats.Options) (stats.Summary, error){
	"mean": func(a, _ []float64, d stats.Design, o stats.Options) (stats.Summary, error) {
		o.Against = new(0.25)
		return stats.Mean(a, d, o)
	},
	"paired":   stats.Paired,
	"spearman": stats.Spearman,
	"trend": func(a, b []float64, d stats.Design, o stats.Options) (stats.Summary, error) {
		return stats.Trend([]float64{0, 1, 3}, [][]float64{a, b, b}, d, o)
	},
	"share": func(a, b []float64, d stats.Design, o stats.Options) (stats.Summary, error) {
		return stats.Share(a, kit.Map(b, func(v float64) float64 { return v + 3 }), d, o)
	},
	"overlapping arms": func(a, b []float64, d stats.Design, o stats.Options) (stats.Summary, error) {
		some := slices.Clone(b)
		for i := range some {
			if a[i] > 0.5 && b[i] > 0.5 {
				some[i] = math.NaN()
			}
		}
		return stats.Contrast([]stats.Term{{Weight: -1, After: a}, {Weight: 1, After: some}}, d, o)
	},
	"kappa": func(a, b []float64, d stats.Design, o stats.Options) (stats.Summary, error) {
		return stats.WeightedKappa(a, b, 2, d, o)
	},
}

func nearSummary(t *testing.T, what string, got, want stats.Summary) {
	t.Helper()
	numbers := func(s stats.Summary) []float64 { return []float64{s.Value, s.SE, s.Low, s.High, s.P, float64(s.N)} }
	for i, number := range numbers(got) {
		kit.Near(t, what, number, numbers(want)[i], 1e-6)
	}
}

func TestEveryEstimatorIgnoresOrderAndTakesCountsForCopies(t *testing.T) {
	kit.Seeded(t, 16, func(t *testing.T, r *rand.Rand) {
		const n = 50
		a, b, order := kit.Sample(r, n), kit.Sample(r, n), r.Perm(n)
		if r.IntN(3) == 0 {
			binary := func(v float64) float64 { return oneIf(v > 0) }
			a, b = kit.Map(a, binary), kit.Map(b, binary)
		}
		d := stats.Design{Counts: kit.Map(kit.Labels(r, n, 3), func(k int) int { return k + 1 })}
		if r.IntN(2) == 0 {
			if d.Clusters = kit.Labels(r, n, 12); r.IntN(2) == 0 {
				d.Crossed = kit.Labels(r, n, 9)
			}
		}
		copied := stats.Design{Clusters: sampling.Copies(d.Clusters, d.Counts), Crossed: sampling.Copies(d.Crossed, d.Counts)}
		shuffled := stats.Design{
			Clusters: numeric.Pick(d.Clusters, order), Crossed: numeric.Pick(d.Crossed, order), Counts: numeric.Pick(d.Counts, order),
		}
		for name, estimate := range estimators {
			want := kit.Must(estimate(sampling.Copies(a, d.Counts), sampling.Copies(b, d.Counts), copied, usual))
			nearSummary(t, name, kit.Must(estimate(numeric.Pick(a, order), numeric.Pick(b, order), shuffled, usual)), want)
		}
	})
}

func TestThePIsTheLevelAtWhichTheIntervalReachesTheNull(t *testing.T) {
	kit.Seeded(t, 10, func(t *testing.T, r *rand.Rand) {
		a, b := kit.Sample(r, 60), sequence(60, func(int) float64 { return r.ExpFloat64() - 0.7 })
		s := kit.Must(stats.Paired(a, b, plain, usual))
		at := kit.Must(stats.Paired(a, b, plain, stats.Options{Level: 1 - s.P}))
		kit.Near(t, "the nearer limit", min(math.Abs(at.Low), math.Abs(at.High)), 0, 1e-7)
		swapped := kit.Must(stats.Paired(b, a, plain, usual))
		kit.Near(t, "swapped arms", swapped.High, -s.Low, kit.Exact)
		nearSummary(t, "as two terms", kit.Must(stats.Contrast([]stats.Term{{Weight: -1, After: a}, {Weight: 1, After: b}}, plain, usual)), s)
	})
}

// Cameron, Gelbach and Miller's variance, from three jackknives that recompute the mean.
func TestCrossedClusters(t *testing.T) {
	var d stats.Design
	var cells []int
	x := sequence(60, func(i int) float64 {
		d.Clusters, d.Crossed, cells = append(d.Clusters, i%5), append(d.Crossed, i%6), append(cells, i%30)
		return float64(i%5) + 0.8*float64(i%6) + math.Sin(float64(i))
	})
	variance := func(clusters []int, k int) float64 {
		return math.Pow(kit.Jackknife(clusters, k, func(kept []int) float64 { return mean(numeric.Pick(x, kept), nil).Value }), 2)
	}
	s := kit.Must(stats.Mean(x, d, usual))
	kit.Near(t, "se", s.SE, math.Sqrt(variance(d.Clusters, 5)+variance(d.Crossed, 6)-variance(cells, 30)), kit.Exact)
	kit.Near(t, "df", s.DF, 4, kit.Exact)
}

// The values are ppi_py's ppi_mean_pointestimate and ppi_mean_ci, whose variances divide by n where ours do by n − 1.
func TestAJudgeCorrectedAgainstPPIPy(t *testing.T) {
	const n, z = 600, 1.959963984540054
	truth := [2]func(i int) float64{
		func(i int) float64 { return oneIf(i*37%23 < 8) }, func(i int) float64 { return oneIf(i*41%29 < 14) },
	}
	judge := [][]float64{
		sequence(n, func(i int) float64 { return max(truth[0](i), oneIf(i*53%11 < 2)) }),
		sequence(n, func(i int) float64 { return max(truth[1](i), oneIf(i*59%13 < 2)) }),
	}
	labels := func(arm int) []float64 {
		return sequence(n, func(i int) float64 {
			if i%7 != 0 {
				return math.NaN()
			}
			return truth[arm](i)
		})
	}
	c := kit.Must(stats.CorrectedMean(judge[0], labels(0), plain, usual))
	kit.Near(t, "mean", c.Value, 0.35410451, 0.002)
	kit.Near(t, "se", c.SE, (0.42366364937224255-0.284545373873347)/2/z, 0.01)
	kit.Near(t, "bias", c.Bias.Value, 0.11627906976744186, kit.Exact)
	if most := 0.48295148210035294 * 0.48295148210035294 / (c.SE * c.SE); c.Labels < 1.2*86 || c.Labels > most*(1+kit.Exact) {
		t.Errorf("86 labels are worth %v, and by the standard error %v", c.Labels, most)
	}

	arms := func(a, b []float64) []stats.Term { return []stats.Term{{Weight: -1, After: a}, {Weight: 1, After: b}} }
	c = kit.Must(stats.Corrected(arms(judge[0], judge[1]), arms(labels(0), labels(1)), plain, usual))
	kit.Near(t, "difference", c.Value, 0.10919172, 0.005)
	kit.Near(t, "its se", c.SE, (0.2125149341381819-0.005868509666476465)/2/z, 0.01)

	useless := kit.Must(stats.CorrectedMean(make([]float64, n), labels(0), plain, usual))
	kit.Near(t, "a judge that tells nothing", useless.Labels, 86, kit.Exact)
}

func TestAnIntervalAndAPThatDisagreeGetAWarning(t *testing.T) {
	for _, c := range []struct {
		low, high, p float64
		alt          stats.Alternative
		want         bool
	}{
		{0.1, 1, 0.06, stats.TwoSided, true},
		{-1, -0.1, 0.06, stats.TwoSided, true},
		{-0.1, 1, 0.04, stats.TwoSided, true},
		{0.1, 1, 0.05, stats.TwoSided, false},
		{-0.1, 1, 0.06, stats.TwoSided, false},
		{-0.1, 1, 0.04, stats.Greater, false},
		{-0.1, 1, 0.02, stats.Greater, true},
		{0.1, 1, 0.06, stats.Greater, true},
		{0.1, 1, 0.99, stats.Less, false},
	} {
		s := stats.Summary{Interval: stats.Interval{Low: c.low, High: c.high}}
		if s.SetTest("", stats.Test{P: c.p}, 0, stats.Options{Level: 0.95, Alternative: c.alt}); (s.Warnings != nil) != c.want {
			t.Errorf("%+v has warnings %v", c, s.Warnings)
		}
	}
}
