package stats

import (
	"cmp"
	"slices"

	"github.com/sbstat/sbstat/internal/check"
)

// Ranks returns the rank of each value, from 1. Equal values share the average of their ranks, and
// infinities rank as the extremes. A NaN is an error.
func Ranks(x []float64) ([]float64, error) {
	if err := check.Ordered(x); err != nil {
		return nil, err
	}
	ranks := make([]float64, len(x))
	rankInto(ranks, x, order(x))
	return ranks, nil
}

// order returns the indices of x from its smallest value to its largest.
func order(x []float64) []int {
	indices := make([]int, len(x))
	for i := range indices {
		indices[i] = i
	}
	slices.SortFunc(indices, func(i, j int) int { return cmp.Compare(x[i], x[j]) })
	return indices
}

// rankInto ranks the values of x whose indices are listed, in order, in sorted.
func rankInto(ranks, x []float64, sorted []int) {
	for start, end := 0, 0; start < len(sorted); start = end {
		for end < len(sorted) && x[sorted[end]] == x[sorted[start]] {
			end++
		}
		for _, i := range sorted[start:end] {
			ranks[i] = float64(start+1+end) / 2
		}
	}
}
