package numeric

import (
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/parallel"
)

// Many is the number of values from which it pays to use several cores.
const Many = 1 << 15

// Both calls do with 0 and with 1, at the same time if each has Many of n values to work on.
func Both(n int, do func(which int)) {
	if n < Many {
		do(0)
		do(1)
		return
	}
	parallel.For(2, do)
}

// SortClasses returns the scores of each class in rising order. They must hold no NaN.
func SortClasses(scores []float64, positive []bool) (negatives, positives []float64) {
	if len(scores) >= Many {
		return sortByBins(scores, positive)
	}
	// Negatives fill one array from the front and positives from the back, without a branch to mispredict.
	all := make([]float64, len(scores))
	front, back := 0, len(all)-1
	for i, score := range scores {
		all[front], all[back] = score, score
		step := Count(positive[i])
		front, back = front+1-step, back-step
	}
	Sort(all[:front])
	Sort(all[front:])
	return all[:front], all[front:]
}

// Count returns 1 for true and 0 for false, without a branch.
func Count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// sortByBins is SortClasses on every core. One pass deals the scores into bins by class and value, and
// then each bin is small enough to be sorted within the cache. Without classes, all are negatives.
func sortByBins(scores []float64, positive []bool) (negatives, positives []float64) {
	const pieces = 8
	grid := newGrid(scores)
	piece := func(p int) ([]float64, []bool) {
		size := len(scores)/pieces + 1
		from, to := p*size, min((p+1)*size, len(scores))
		if positive == nil {
			return scores[from:to], nil
		}
		return scores[from:to], positive[from:to]
	}

	// next first counts each piece's scores in each bin, and then says where the next of them goes.
	var next [pieces][2 * binsPerClass]int
	parallel.For(pieces, func(p int) {
		scores, positive := piece(p)
		for i, score := range scores {
			next[p][grid.bin(score, positive != nil && positive[i])]++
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
	all := memory.Zeros[float64](len(scores))
	parallel.For(pieces, func(p int) {
		scores, positive := piece(p)
		for i, score := range scores {
			at := &next[p][grid.bin(score, positive != nil && positive[i])]
			all[*at] = score
			*at++
		}
	})

	parallel.Workers(2*binsPerClass, func() func(int) {
		var sorter Sorter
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
	Sort(sample)
	low, high := sample[outliers], sample[samples-1-outliers]
	return grid{low, binsPerClass / (high - low)}
}

// bin numbers the negatives' bins first. Infinite or equal scores can make the place NaN, which counts as 0.
func (g grid) bin(score float64, positive bool) int {
	bin := Count(positive) * binsPerClass
	switch place := (score - g.low) * g.binsPerUnit; {
	case place >= binsPerClass:
		return bin + binsPerClass - 1
	case place > 0:
		return bin + int(place)
	}
	return bin
}
