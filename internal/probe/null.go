package probe

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbstat/sbstat/auroc"
	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/random"
	"github.com/sbstat/sbstat/internal/tensor"
	"github.com/sbstat/sbstat/nulls"
)

// The kinds of random direction.
const (
	Isotropic  = "isotropic"  // uniform on the sphere
	Covariance = "covariance" // normal, with the covariance of the training rows
	Shuffle    = "shuffle"    // the difference of means under shuffled labels
)

// A Null describes a set of random directions. Direction i depends on neither Count nor the
// number of cores.
type Null struct {
	Kind  string
	Count int
	Seed  uint64
	// Units numbers, from 0 without gaps, the sets of rows that Shuffle treats as one.
	// Nil makes each row a unit.
	Units []int
	// Progress, if set, is told how many directions are done. It is called from several goroutines.
	Progress func(done, total int)
}

// Nulls returns the AUROC and the d′ of each random direction. Like the real one, it is turned on each
// fold's training rows to favour the positive class, has unit length, and scores the fold's rows
// from the same centre.
func (f *Fit) Nulls(null Null) (areas, dPrimes []float64, err error) {
	run := &nullRun{Null: null, width: f.x.Cols}
	for fold := range f.design.Folds {
		rows := f.design.members(fold)
		run.folds = append(run.folds, f.pack(f.axes[fold], rows))
		for _, i := range rows {
			run.scored.Positive = append(run.scored.Positive, f.design.Positive[i])
			if f.design.Strata != nil {
				run.scored.Strata = append(run.scored.Strata, f.design.Strata[i])
			}
		}
	}
	run.comparison = newComparison(run.scored.Positive, run.scored.Strata)
	if null.Kind != Isotropic {
		run.mixer = newMixer(f.x, f.design, null)
	}
	areas, dPrimes = make([]float64, null.Count), make([]float64, null.Count)
	errs := make([]error, (null.Count+tensor.BlockRows-1)/tensor.BlockRows)
	advance := random.Counter(null.Count, null.Progress)
	parallel.Workers(len(errs), func() func(int) {
		w := run.newWorker()
		return func(block int) {
			first := block * tensor.BlockRows
			own := areas[first:min(first+tensor.BlockRows, len(areas))]
			errs[block] = w.measure(own, dPrimes[first:], first)
			advance(len(own))
		}
	})
	return areas, dPrimes, cmp.Or(errs...)
}

// pack returns the rows less the centre, and last the unit direction. Centring in float64 before
// the float32 product keeps a large common offset from drowning the differences between rows.
func (f *Fit) pack(a axis, rows []int) *tensor.Packed {
	return tensor.Pack(len(rows)+1, f.x.Cols, func(j int, dst []float32) {
		if j < len(rows) {
			subtract(dst, f.x.Row(rows[j]), a.midpoint)
			return
		}
		for k, v := range a.vector {
			dst[k] = float32(v / a.length)
		}
	})
}

func subtract(dst, x []float32, centre []float64) {
	dst, centre = dst[:len(x)], centre[:len(x)]
	for k, v := range x {
		dst[k] = float32(float64(v) - centre[k])
	}
}

// A nullRun is what the workers share.
type nullRun struct {
	Null
	width      int
	folds      []*tensor.Packed
	scored     auroc.Design // the scored rows, fold by fold
	comparison comparison
	mixer      *mixer // nil for isotropic directions
}

// A worker has room for one block of directions.
type worker struct {
	*nullRun
	directions, scores tensor.Matrix
	draws, weights     tensor.Matrix
	products           []float32
	ranker             *ranker
}

func (r *nullRun) newWorker() *worker {
	const block = tensor.BlockRows
	largest := slices.MaxFunc(r.folds, func(a, b *tensor.Packed) int { return a.Len() - b.Len() })
	w := &worker{
		nullRun:    r,
		directions: tensor.NewMatrix(block, r.width),
		scores:     tensor.NewMatrix(block, len(r.scored.Positive)),
		products:   make([]float32, block*largest.Len()),
		ranker:     newRanker(r.scored),
	}
	if r.mixer != nil {
		w.draws, w.weights = tensor.NewMatrix(block, len(r.mixer.fold)), tensor.NewMatrix(block, len(r.mixer.fold))
	}
	return w
}

// measure fills areas and dPrimes for the directions numbered from first.
func (w *worker) measure(areas, dPrimes []float64, first int) (err error) {
	n := len(areas)
	directions := w.directions.Slice(0, n)
	for j := 0; j < n && err == nil; j++ {
		if w.mixer == nil {
			err = nulls.Direction(directions.Row(j), 1, w.Seed, first+j)
		} else {
			err = w.mixer.draw(w.draws.Row(j), first+j)
		}
	}
	if err != nil {
		return err
	}
	at := 0
	for fold, rows := range w.folds {
		if w.mixer != nil {
			w.mixer.mix(directions, w.weights.Slice(0, n), w.draws, fold)
		}
		products := tensor.Matrix{Rows: n, Cols: rows.Len(), Data: w.products[:n*rows.Len()]}
		rows.Dots(products, directions)
		size := rows.Len() - 1
		for j := range n {
			p, scores := products.Row(j), w.scores.Row(j)[at:]
			sign := float32(math.Copysign(1, float64(p[size])))
			for i, v := range p[:size] {
				scores[i] = sign * v
			}
		}
		at += size
	}
	for j := range areas {
		if areas[j], err = w.ranker.area(w.scores.Row(j)); err != nil {
			return err
		}
		dPrimes[j] = dPrime(w.scores.Row(j), w.comparison)
	}
	return nil
}
