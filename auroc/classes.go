package auroc

import (
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/parallel"
)

// manyItems is the number of items from which it pays to use several cores.
const manyItems = 1 << 15

// sortClasses returns the scores of each class in rising order.
func sortClasses(scores []float64, positive []bool) (negatives, positives []float64) {
	if len(scores) >= manyItems {
		return sortByBins(scores, positive)
	}
	// Negatives fill one array from the front and positives from the back, without a branch to mispredict.
	all := make([]float64, len(scores))
	front, back := 0, len(all)-1
	for i, score := range scores {
		all[front], all[back] = score, score
		step := count(positive[i])
		front, back = front+1-step, back-step
	}
	numeric.Sort(all[:front])
	numeric.Sort(all[front:])
	return all[:front], all[front:]
}

// sortByBins is sortClasses on every core. One pass deals the scores into bins by class and value, and
// then each bin is small enough to be sorted within the cache.
func sortByBins(scores []float64, positive []bool) (negatives, positives []float64) {
	const pieces = 8
	grid := newGrid(scores)
	piece := func(p int) ([]float64, []bool) {
		size := len(scores)/pieces + 1
		from, to := p*size, min((p+1)*size, len(scores))
		return scores[from:to], positive[from:to]
	}

	// next first counts each piece's scores in each bin, and then says where the next of them goes.
	var next [pieces][2 * binsPerClass]int
	parallel.For(pieces, func(p int) {
		scores, positive := piece(p)
		for i, score := range scores {
			next[p][grid.bin(score, positive[i])]++
		}
	})
	var starts [2*binsPerClass + 1]int
	for bin := range 2 * binsPerClass {
		at := starts[bin]
		for p := range next {
			next[p][bin], at = at, at+next[p][bin]
		}
		starts[bin+1] = at
	}
	all := memory.Make[float64](len(scores), len(scores))
	parallel.For(pieces, func(p int) {
		scores, positive := piece(p)
		for i, score := range scores {
			at := &next[p][grid.bin(score, positive[i])]
			all[*at] = score
			*at++
		}
	})

	parallel.Workers(2*binsPerClass, func() func(int) {
		var sorter numeric.Sorter
		return func(bin int) { sorter.Sort(all[starts[bin]:starts[bin+1]]) }
	})
	return all[:starts[binsPerClass]], all[starts[binsPerClass]:]
}

const binsPerClass = 1024

// A grid cuts the range of most scores into equal bins. The first and last also take all that lie beyond.
// A poor grid costs only time, since a higher score never gets a lower bin.
type grid struct{ low, binsPerUnit float64 }

func newGrid(scores []float64) grid {
	const samples, outliers = 2048, 2
	sample := make([]float64, samples)
	for i := range sample {
		sample[i] = scores[i*(len(scores)/samples)]
	}
	numeric.Sort(sample)
	low, high := sample[outliers], sample[samples-1-outliers]
	return grid{low, binsPerClass / (high - low)}
}

// bin numbers the negatives' bins first. Infinite or equal scores can make the place NaN, which counts as 0.
func (g grid) bin(score float64, positive bool) int {
	bin := count(positive) * binsPerClass
	switch place := (score - g.low) * g.binsPerUnit; {
	case place >= binsPerClass:
		return bin + binsPerClass - 1
	case place > 0:
		return bin + int(place)
	}
	return bin
}
