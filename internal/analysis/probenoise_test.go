package analysis

import (
	"cmp"
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sbstat/sbstat/internal/table"
)

var probeRuns = flag.Int("probe-runs", 400, "data sets in each of the probe's simulations")

// A probeWorld is one way in which activations can arise without holding the class.
type probeWorld struct {
	name    string
	spec    ProbeSpec
	item    []string
	falloff float64 // dimension k has the standard deviation (k + 1)^-falloff
	perItem float64 // that of a vector which an item's two rows share
	perMark float64 // that of a vector which each marker adds to its positive rows, and takes from its negative
	mean    float64 // the expected AUROC, if it is not 0.5
}

var (
	probeSplit  = ProbeSpec{Split: table.Factor{Column: "part", Reference: "0", Other: "1"}}
	probeWorlds = []probeWorld{
		{name: "split", spec: probeSplit},
		{name: "split, outlier dimensions", spec: probeSplit, falloff: 0.7},
		{name: "folds"},
		// Pooled folds lean low where a few dimensions dominate. The same method in numpy gives
		// 0.4947 ± 0.0007 on 12,000 such data sets.
		{name: "folds, outlier dimensions", falloff: 0.7, mean: 0.4947},
		{name: "folds, minimal pairs", item: []string{"item"}, perItem: 3},
		{name: "hold-out", spec: ProbeSpec{Holdout: "marker"}},
		{name: "hold-out, markers with directions of their own", spec: ProbeSpec{Holdout: "marker"}, perMark: 1},
	}
)

// allowing returns the rate that a procedure with the given true rate exceeds once in 700 simulations.
func allowing(rate float64) float64 { return rate + 3*math.Sqrt(rate*(1-rate)/float64(*probeRuns)) }

func TestProbeOnPureNoise(t *testing.T) {
	const rows, width = 96, 192
	data := probeTable(rows)
	for w, world := range probeWorlds {
		t.Run(world.name, func(t *testing.T) {
			rng, runs := rand.New(rand.NewPCG(1, uint64(w))), float64(*probeRuns)
			world.mean = cmp.Or(world.mean, 0.5)
			var mean, squares, missed float64
			rejected := map[string][2]float64{}
			for range *probeRuns {
				x, items, markers := normalMatrix(rng, rows, width), normalMatrix(rng, rows/2, width), normalMatrix(rng, 6, width)
				for k := range width {
					scale := float32(math.Pow(float64(k+1), -world.falloff))
					for i := range rows {
						x.Row(i)[k] = scale*x.Row(i)[k] + float32(world.perItem)*items.Row(i / 2)[k] +
							float32(world.perMark)*(float32(i%2)-0.5)*markers.Row(i / 2 % 6)[k]
					}
				}
				spec, o := world.spec, Defaults()
				spec.Label, spec.Nulls, o.Item, o.Seed = table.Factor{Column: "y"}, 99, world.item, rng.Uint64()
				var r *ProbeResult
				for _, spec.NullKind = range []string{"isotropic", "covariance", "shuffle"} {
					r = mustProbe(t, data, x, spec, o)
					sum := rejected[spec.NullKind]
					rejected[spec.NullKind] = [2]float64{sum[0] + indicator(r.NullRank.P <= 0.05), sum[1] + indicator(r.NullRank.P <= 0.01)}
				}
				mean += r.AUROC.Estimate / runs
				squares += (r.AUROC.Estimate - 0.5) * (r.AUROC.Estimate - 0.5) / runs
				missed += indicator(!(r.AUROC.Low <= 0.5 && 0.5 <= r.AUROC.High)) / runs
			}
			t.Logf("mean AUROC %.4f; the interval misses 0.5 in %.4f", mean, missed)
			if !(math.Abs(mean-world.mean) <= 3.5*math.Sqrt(squares/runs)) || missed > allowing(0.05) {
				t.Error("the AUROC is biased, or its interval is too narrow")
			}
			for kind, count := range rejected {
				t.Logf("%s: null_rank rejects %.4f at 0.05 and %.4f at 0.01", kind, count[0]/runs, count[1]/runs)
				if count[0]/runs > allowing(0.05) || count[1]/runs > allowing(0.01) {
					t.Errorf("%s rejects too often", kind)
				}
			}
		})
	}
}

// With unit normal noise and classes shift apart in dimension 0, a unit direction w has the AUROC
// Φ(shift × w₀/√2).
func TestProbeIntervalCoversTheFittedDirection(t *testing.T) {
	const rows, width, shift = 200, 32, 1.5
	data := probeTable(rows)
	for name, spec := range map[string]ProbeSpec{"split": probeSplit, "folds": {}} {
		rng, missed := rand.New(rand.NewPCG(2, 2)), 0.0
		spec.Label = table.Factor{Column: "y"}
		for range *probeRuns {
			r := mustProbe(t, data, shifted(normalMatrix(rng, rows, width), shift), spec, Defaults())
			first := make([]float32, width)
			first[0] = 1
			truth := math.Erfc(-shift*Direction{Vector: r.Direction.Vector}.Score(first)/2) / 2
			missed += indicator(!(r.AUROC.Low <= truth && truth <= r.AUROC.High)) / float64(*probeRuns)
		}
		if t.Logf("%s: the interval misses in %.4f", name, missed); missed > allowing(0.05) {
			t.Errorf("%s: the interval is too narrow", name)
		}
	}
}
