package numeric

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/sbstat/sbstat/internal/memory"
)

// Order returns the values of x, which must hold no NaN, in rising order, and the index in x of each. Equal values
// keep their order.
//
// It sorts plain numbers, which is several times as fast as sorting indices. Each holds its index in place of its
// lowest bits, so only values that agree in all the others need a second look.
func Order(x []float64) (sorted []float64, indices []int32) {
	low := uint64(1)<<bits.Len(uint(len(x))) - 1
	rough := func(v float64) uint64 {
		finite := max(-math.MaxFloat64, min(math.MaxFloat64, v+0)) // adding 0 takes the sign off −0
		return math.Float64bits(finite) &^ low
	}
	// Among negative numbers, higher bits mean a lower value.
	flip := func(key uint64) uint64 { return key ^ uint64(int64(key)>>63)&low }
	sorted, indices = memory.Zeros[float64](len(x)), memory.Zeros[int32](len(x))
	for i, v := range x {
		sorted[i] = math.Float64frombits(flip(rough(v) | uint64(i)))
	}
	Sort(sorted)
	for k, key := range sorted {
		indices[k] = int32(flip(math.Float64bits(key)) & low)
		sorted[k] = x[indices[k]]
	}
	for k := 1; k < len(x); k++ {
		if sorted[k-1] <= sorted[k] {
			continue
		}
		start, near := k-1, rough(sorted[k])
		for start > 0 && rough(sorted[start-1]) == near {
			start--
		}
		for k+1 < len(x) && rough(sorted[k+1]) == near {
			k++
		}
		slices.SortFunc(indices[start:k+1], func(i, j int32) int { return cmp.Or(cmp.Compare(x[i], x[j]), int(i-j)) })
		for ; start <= k; start++ {
			sorted[start] = x[indices[start]]
		}
	}
	return sorted, indices
}
