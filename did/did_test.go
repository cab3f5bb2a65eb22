package did_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sbstat/sbstat/did"
	"github.com/sbstat/sbstat/internal/numeric"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

var (
	nan      = math.NaN()
	usual    stats.Options
	textbook = stats.Options{Textbook: true}
)

// changed returns an arm whose items start at 2 and change by d.
func changed(d ...float64) did.Arm {
	return did.Arm{Before: slices.Repeat([]float64{2}, len(d)), After: kit.Map(d, func(v float64) float64 { return 2 + v })}
}

func TestDifferentItemsGiveWelchsTest(t *testing.T) {
	// scipy.stats.ttest_ind(equal_var=False)
	r := kit.Must(did.Estimate(changed(nan, nan, nan, nan, nan, .5, -.25, 0), changed(.25, -.5, .75, 1, .5, nan, nan, nan), stats.Design{}, textbook))
	kit.Near(t, "t", r.Value/r.SE, 0.9343634552493166, kit.Exact)
	kit.Near(t, "df", r.DF, 5.789519796668564, kit.Exact)
	kit.Near(t, "p", r.P, 0.3874283105119867, kit.Exact)
	kit.Near(t, "items", float64(r.N), 8, 0)
}

func TestSharedItemsGiveThePairedTest(t *testing.T) {
	// scipy.stats.ttest_1samp of 2.1, −0.4, 3.3, 1.8, 0.2, 5.6, −1.1, 2.7
	r := kit.Must(did.Estimate(changed(1, 2, 3, 4, 5, 6, 7, 8), changed(3.1, 1.6, 6.3, 5.8, 5.2, 11.6, 5.9, 10.7), stats.Design{}, textbook))
	kit.Near(t, "se", r.SE, 0.7722300730444817, kit.Exact)
	kit.Near(t, "p", r.P, 0.05510971386210136, kit.Exact)
}

func TestPartlySharedItems(t *testing.T) {
	// Influences are (−1, 0, 1, ·)/√6 and (·, −2, 0, 2)/√6, whose differences are (1, −2, −1, 2)/√6.
	r := kit.Must(did.Estimate(changed(1, 2, 3, nan), changed(nan, 1, 3, 5), stats.Design{}, usual))
	kit.Near(t, "se", r.SE, math.Sqrt(10.0/6), kit.Exact)
}

func TestRareBinaryChangesArePadded(t *testing.T) {
	still, four := did.Arm{Before: make([]float64, 60), After: make([]float64, 60)}, did.Arm{Before: make([]float64, 60), After: make([]float64, 60)}
	copy(four.After, []float64{1, 1, 1, 1})
	r := kit.Must(did.Estimate(still, four, stats.Design{}, usual))
	kit.Near(t, "estimate", r.Value, 4.0/60, kit.Exact)
	kit.Near(t, "se", r.SE, math.Sqrt((2+6-16.0/62)/(62*61)), kit.Exact)
}

func TestProperties(t *testing.T) {
	kit.Seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		a, b, clusters := kit.Sample(r, 40), kit.Sample(r, 40), kit.Labels(r, 40, 6)
		a[0], a[1], b[2] = nan, nan, nan
		on := func(items []int) stats.Summary {
			return kit.Must(did.Estimate(changed(numeric.Pick(a, items)...), changed(numeric.Pick(b, items)...), stats.Design{}, usual))
		}
		want, swapped := on(r.Perm(40)), kit.Must(did.Estimate(changed(b...), changed(a...), stats.Design{}, usual))
		kit.Near(t, "swapped and reordered", swapped.Value, -want.Value, kit.Exact)
		kit.Near(t, "their se", swapped.SE, want.SE, kit.Exact)
		kit.Near(t, "clustered se", kit.Must(did.Estimate(changed(a...), changed(b...), stats.Design{Clusters: clusters}, usual)).SE,
			kit.Jackknife(clusters, 6, func(kept []int) float64 { return on(kept).Value }), kit.Exact)

		sd, effect := 0.1+r.Float64(), 0.01+r.Float64()/10
		n := float64(kit.Must(did.SampleSize(sd, effect, 0.95, 0.9)))
		if kit.Must(did.Power(effect, sd/math.Sqrt(n), 0.95)) < 0.9 || kit.Must(did.Power(effect, sd/math.Sqrt(n-1), 0.95)) >= 0.9 {
			t.Errorf("%v items are not the fewest with 90%% power", n)
		}
	})
}

func TestPowerInClosedForm(t *testing.T) {
	kit.Near(t, "MDE", kit.Must(did.MDE(1, 0.95, 0.8)), 1.959963984540054+0.8416212335729143, kit.Exact)
	kit.Near(t, "n", float64(kit.Must(did.SampleSize(1.0/3, 0.03, 0.95, 0.8))), 969, 0)
}

// The powers are sums over every pair of counts, with scipy's binomial distribution.
func TestExactPowerByEnumeration(t *testing.T) {
	kit.Near(t, "300 pairs", kit.Must(did.ExactPower(300, 0.1, 0.05, 0.95)), 0.7444711848556711, 1e-8)
	kit.Near(t, "40 pairs", kit.Must(did.ExactPower(40, 0.5, 0.3, 0.95)), 0.742330210721283, 1e-8)
	kit.Near(t, "all differ", kit.Must(did.ExactPower(20, 1, 0.6, 0.95)), 0.8042077854595494, 1e-8)
	kit.Near(t, "n, where 919 have 79.99%", float64(kit.Must(did.ExactSampleSize(0.1, 0.03, 0.95, 0.8))), 920, 0)
	kit.Near(t, "MDE", kit.Must(did.ExactMDE(300, 0.1, 0.95, 0.7444711848556711)), 0.05, 1e-7)
	kit.Near(t, "MDE of too few pairs", kit.Must(did.ExactMDE(30, 0.1, 0.95, 0.8)), nan, 0)
}

func TestBadDataIsAnError(t *testing.T) {
	two := changed(1, 2)
	kit.AllFail(t, map[string]error{
		"lengths":             kit.Err(did.Estimate(two, changed(1, 2, 3), stats.Design{}, usual)),
		"one item":            kit.Err(did.Estimate(two, changed(1, nan), stats.Design{}, usual)),
		"infinite":            kit.Err(did.Estimate(two, changed(1, math.Inf(1)), stats.Design{}, usual)),
		"clusters":            kit.Err(did.Estimate(two, two, stats.Design{Clusters: []int{1}}, usual)),
		"too large an effect": kit.Err(did.ExactSampleSize(0.1, 0.2, 0.95, 0.8)),
		"no spread":           kit.Err(did.MDE(0, 0.95, 0.8)),
		"low power":           kit.Err(did.MDE(1, 0.95, 0.01)),
		"no effect":           kit.Err(did.SampleSize(1, 0, 0.95, 0.8)),
		"tiny":                kit.Err(did.SampleSize(1, 1e-200, 0.95, 0.8)),
		"level":               kit.Err(did.Power(1, 1, 95)),
	})
}

func TestTheThinnerArmLimitsTheDegreesOfFreedom(t *testing.T) {
	// df returns those of arms with these numbers of clusters of two items, whose changes are scaled apart.
	df := func(reference, other int, scale float64) float64 {
		n, nan := 2*(reference+other), math.NaN()
		var a, b did.Arm
		var clusters []int
		for i := range n {
			first, second := math.Sin(float64(i)), nan
			if i >= 2*reference {
				first, second = nan, scale*first
			}
			a.After, b.After, clusters = append(a.After, first), append(b.After, second), append(clusters, i/2)
		}
		a.Before, b.Before = make([]float64, n), make([]float64, n)
		return kit.Must(did.Estimate(a, b, stats.Design{Clusters: clusters}, usual)).DF
	}
	kit.Near(t, "three clusters that happen to agree", df(30, 3, 1e-6), 33*33*90/27027.0-1, kit.Exact)
	kit.Near(t, "one arm has all the variance", df(6, 6, 1e6), 5, 1e-6)
}
