package stats

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/numeric"
)

// Ranks returns the rank of each value, from 1. Equal values share the average of their ranks, and
// infinities rank as the extremes. A NaN is an error.
func Ranks(x []float64) ([]float64, error) {
	if err := check.Ordered(x); err != nil {
		return nil, err
	}
	ranks := newRanking(x).centred(nil)
	for i := range ranks {
		ranks[i] += float64(len(x)+1) / 2
	}
	return ranks, nil
}

// A ranking numbers a variable's distinct values from the lowest, as levels.
type ranking struct {
	level  []int32 // by item
	levels int
}

// newRanking sorts plain numbers, which is several times as fast as sorting indices. Each holds its item's index
// in place of its lowest bits, so only items that agree in all the others need a second look.
func newRanking(x []float64) ranking {
	index := uint64(1)<<bits.Len(uint(len(x))) - 1
	keys := make([]float64, len(x))
	for i, v := range x {
		finite := max(-math.MaxFloat64, min(math.MaxFloat64, v+0)) // adding 0 takes the sign off −0
		keys[i] = math.Float64frombits(math.Float64bits(finite)&^index | uint64(i))
	}
	numeric.Sort(keys)
	item := func(key float64) uint64 { return math.Float64bits(key) & index }
	byValue := func(a, b float64) int { return cmp.Compare(x[item(a)], x[item(b)]) }
	r := ranking{level: make([]int32, len(x))}
	for start, end := 0, 0; start < len(keys); start = end {
		for end++; end < len(keys) && (math.Float64bits(keys[end])^math.Float64bits(keys[start]))&^index == 0; {
			end++
		}
		near := keys[start:end]
		if len(near) > 1 {
			slices.SortFunc(near, byValue)
		}
		for k, key := range near {
			if k == 0 || byValue(near[k-1], key) != 0 {
				r.levels++
			}
			r.level[item(key)] = int32(r.levels - 1)
		}
	}
	return r
}

// totals adds up the items' values by level. With nil values, it counts them.
func (r ranking) totals(values []float64) []float64 {
	totals := make([]float64, r.levels)
	for i, level := range r.level {
		totals[level] += weightAt(values, i)
	}
	return totals
}

// centred returns, for each item, half the total weight of those below it less that of those above. That is its
// rank less the mean rank. Nil weights are all 1.
func (r ranking) centred(weights []float64) []float64 {
	byLevel := r.totals(weights)
	below := -numeric.Sum(byLevel) / 2
	for level, tied := range byLevel {
		byLevel[level], below = below+tied/2, below+tied
	}
	ranks := make([]float64, len(r.level))
	for i, level := range r.level {
		ranks[i] = byLevel[level]
	}
	return ranks
}

func weightAt(weights []float64, i int) float64 {
	if weights == nil {
		return 1
	}
	return weights[i]
}
