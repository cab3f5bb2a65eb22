package bootstrap

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/random"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

func TestOutlineBoundsEveryResampleAndChangesNoAnswer(t *testing.T) {
	shapes := []func(z float64) float64{
		func(z float64) float64 { return z },
		func(z float64) float64 { return math.Exp(4 * z) },
		func(z float64) float64 { return math.Floor(max(0, z-2.5)) }, // so that resamples tie
		func(z float64) float64 { return 1e9 + z*1e-3 },              // so that the sums round
		func(z float64) float64 { return z * 1e-290 },
	}
	// Each shape has fewer values than an outline has parts, and more.
	sizes := []int{outlineFrom, 1 << partBits}
	for k := range len(shapes) * len(sizes) {
		t.Run(fmt.Sprint(k), func(t *testing.T) {
			shape, r := shapes[k/len(sizes)], rand.New(rand.NewPCG(uint64(k), 0))
			x := make([]float64, sizes[k%len(sizes)]+r.IntN(outlineFrom))
			for i := range x {
				x[i] = shape(r.NormFloat64())
			}
			numeric.Sort(x)
			o, draws := newOutline(x), stats.Draws{N: 50, Seed: r.Uint64()}
			mean := func(s random.Stream) float64 { return resampledSum(x, s) / float64(len(x)) }
			want := make([]float64, draws.N)
			for i := range want {
				s := random.New(draws.Seed, i)
				want[i] = mean(s)
				if low, high := o.bounds(s); !(low <= want[i] && want[i] <= high) {
					t.Fatalf("resample %d has mean %v, outside [%v, %v]", i, want[i], low, high)
				}
				if got := o.closely(s); !(math.Abs(got-want[i]) <= o.slack) {
					t.Fatalf("resample %d has mean %v, further than %v from %v", i, want[i], o.slack, got)
				}
			}
			checkSameAnswers(t, o.resample(draws, mean), want, numeric.Mean(x), r.Float64())
		})
	}
}

// The estimates here are far rougher than an outline's, so that many are in the wrong order.
func TestRoughEstimatesGiveTheTrueAnswers(t *testing.T) {
	kit.Seeded(t, 300, func(t *testing.T, r *rand.Rand) {
		truth, margin := kit.Sample(r, 1+r.IntN(200)), r.Float64()
		within := func(margin float64) []float64 {
			return kit.Map(truth, func(v float64) float64 { return v + margin*(2*r.Float64()-1) })
		}
		rough, closer := newResamples(within(margin)), within(margin/3)
		rough.wayOf = make([]int, len(truth))
		rough.ways = []way{
			{margin: margin},
			{value: func(i int) float64 { return closer[i] }, margin: margin / 3},
			{value: func(i int) float64 { return truth[i] }},
		}
		checkSameAnswers(t, rough, truth, truth[0], r.Float64())
	})
}

func checkSameAnswers(t *testing.T, estimated *resamples, truth []float64, x, q float64) {
	t.Helper()
	sorted := slices.Sorted(slices.Values(truth))
	if got, want := estimated.quantile(q), numeric.Quantile(sorted, q); got != want {
		t.Errorf("quantile %v is %v, want %v", q, got, want)
	}
	if got, want := estimated.countBelow(x), newResamples(truth).countBelow(x); got != want {
		t.Errorf("%v resamples lie below %v, want %v", got, x, want)
	}
}
