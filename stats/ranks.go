package stats

import (
	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
)

// Ranks returns the rank of each value, from 1. Equal values share the average of their ranks, and
// infinities rank as the extremes. A NaN is an error.
func Ranks(x []float64) ([]float64, error) {
	if err := check.Ordered(x); err != nil {
		return nil, err
	}
	r := newRanking(x)
	ranks := r.centred(memory.Zeros[float64](len(x)), r.totals(nil))
	for i := range ranks {
		ranks[i] += float64(len(x)+1) / 2
	}
	return ranks, nil
}

// A ranking numbers a variable's distinct values from the lowest, as levels. It lists the items level by level, so
// that a pass over it jumps about in only one array.
type ranking struct {
	items  []int32
	level  []int32 // of each of them
	levels int
}

func newRanking(x []float64) ranking {
	sorted, order := numeric.Order(x)
	r := ranking{items: order, level: memory.Zeros[int32](len(x))}
	for k := range order {
		r.levels += numeric.Count(k == 0 || sorted[k] != sorted[k-1])
		r.level[k] = int32(r.levels - 1)
	}
	return r
}

// totals adds up the items' values by level. With nil values, it counts them.
func (r ranking) totals(values []float64) []float64 {
	totals := memory.Zeros[float64](r.levels)
	for k, level := range r.level {
		totals[level] += weightAt(values, int(r.items[k]))
	}
	return totals
}

// centred sets each item's rank to half the total weight of those below it less that of those above. That is its
// rank less the mean rank. It takes the weights' totals, which it overwrites.
func (r ranking) centred(ranks, totals []float64) []float64 {
	below := -numeric.Sum(totals) / 2
	for level, tied := range totals {
		totals[level], below = below+tied/2, below+tied
	}
	for k, level := range r.level {
		ranks[r.items[k]] = totals[level]
	}
	return ranks
}

func weightAt(weights []float64, i int) float64 {
	if weights == nil {
		return 1
	}
	return weights[i]
}
