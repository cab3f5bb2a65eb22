package analysis

import (
	"flag"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"testing"

	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/internal/tensor"
)

var probeRuns = flag.Int("probe-runs", 100, "data sets in each of the probe's simulations")

// A probeWorld is one way in which activations can arise without holding the class.
type probeWorld struct {
	name    string
	spec    ProbeSpec
	unit    table.Unit
	falloff float64 // dimension k has the standard deviation (k + 1)^-falloff
	perItem float64 // that of a vector which an item's two rows share
	perMark float64 // that of a vector which each marker adds to its positive rows, and takes from its negative
	perKind float64 // that of a vector which the rows of a source share; each of 12 sources has one class
}

var (
	probeSplit  = ProbeSpec{Split: table.Factor{Column: "part", Reference: "0", Other: "1"}}
	probeWorlds = []probeWorld{
		{name: "split", spec: probeSplit},
		{name: "split, outlier dimensions", spec: probeSplit, falloff: 0.7},
		{name: "split, twins", spec: probeSplit, falloff: 0.7, perItem: 0.5},
		{name: "folds"},
		{name: "folds, outlier dimensions", falloff: 0.7},
		{name: "folds, named twins", unit: table.Unit{Item: []string{"item"}}, perItem: 3},
		{name: "folds, unnamed twins", perItem: 3},
		{name: "folds, a rare class", spec: ProbeSpec{Label: table.Factor{Column: "rare"}}},
		{name: "folds, clusters of one class", unit: table.Unit{Cluster: "source"}, perKind: 1},
		{name: "hold-out", spec: ProbeSpec{Holdout: "marker"}},
		{name: "hold-out, markers with directions of their own", spec: ProbeSpec{Holdout: "marker"}, perMark: 1},
		{name: "hold-out, values of one class", spec: ProbeSpec{Holdout: "source"}, perKind: 1},
	}
)

func (w probeWorld) vectors(rng *rand.Rand, rows, width int) tensor.Matrix {
	x, items, others := normalMatrix(rng, rows, width), normalMatrix(rng, rows/2, width), normalMatrix(rng, 12, width)
	scales := make([]float32, width)
	for k := range scales {
		scales[k] = float32(math.Pow(float64(k+1), -w.falloff))
	}
	for i := range rows {
		own, item, marker, source := x.Row(i), items.Row(i/2), others.Row(i/2%6), others.Row(i%12)
		for k, scale := range scales {
			own[k] = scale*own[k] + float32(w.perItem)*item[k] +
				float32(w.perMark)*(float32(i%2)-0.5)*marker[k] + float32(w.perKind)*source[k]
		}
	}
	return x
}

// allowing returns the rate that a procedure with the given true rate exceeds once in 700 simulations.
func allowing(rate float64) float64 { return rate + 3*math.Sqrt(rate*(1-rate)/float64(*probeRuns)) }

func TestProbeOnPureNoise(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // thousands of small fits leave little but garbage
	const rows, width = 96, 192
	data := probeTable(rows, probeColumn("source", rows, func(i int) int { return i % 12 }),
		probeColumn("rare", rows, func(i int) int { return int(indicator(i%8 == 0)) }))
	for w, world := range probeWorlds {
		t.Run(world.name, func(t *testing.T) {
			rng, runs := rand.New(rand.NewPCG(1, uint64(w))), float64(*probeRuns)
			var mean, squares float64
			errs := map[string]float64{}
			for range *probeRuns {
				x, spec, o := world.vectors(rng, rows, width), world.spec, Defaults()
				// A rank of 1 among 20 has p = 0.05 exactly, so 19 directions test the level as well as more would.
				spec.Nulls, o.Unit, o.Seed = 19, world.unit, rng.Uint64()
				var r *ProbeResult
				for _, spec.NullKind = range []string{"isotropic", "covariance", "shuffle"} {
					r = mustProbe(t, data, x, spec, o)
					errs[spec.NullKind] += indicator(r.NullRank.P <= 0.05) / runs
				}
				mean += r.AUROC.Estimate / runs
				squares += (r.AUROC.Estimate - 0.5) * (r.AUROC.Estimate - 0.5) / runs
				errs["interval"] += indicator(!(r.AUROC.Low <= 0.5 && 0.5 <= r.AUROC.High)) / runs
				errs["p"] += indicator(r.AUROC.P <= 0.05) / runs
			}
			t.Logf("mean AUROC %.3f; errors %.3v", mean, errs)
			// Pooled folds lean low by up to 0.01 where a few dimensions dominate.
			if !(math.Abs(mean-0.5) <= 0.01+3.5*math.Sqrt(squares/runs)) {
				t.Error("the AUROC is biased")
			}
			for name, rate := range errs {
				if rate > allowing(0.05) {
					t.Errorf("%s errs too often", name)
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
	for name, spec := range map[string]ProbeSpec{"split": probeSplit, "folds": {}, "logistic folds": {Method: ProbeLogistic}} {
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
