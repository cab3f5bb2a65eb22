// Package nulls draws random directions and ranks a real direction's result among theirs. No function
// changes its arguments, except to fill the one that it is asked to.
package nulls

import (
	"cmp"
	"errors"
	"math"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/stats"
)

// RankP returns the p-value of a real value among m null values: (b + 1)/(m + 1), where b of them are as
// extreme (Phipson and Smyth 2010). Values equal on paper tie, and ties count in b. The two-sided p is
// twice the smaller tail, at most 1. Infinite values rank as the extremes.
//
// It is an error if there are no null values, or a value is NaN.
func RankP(value float64, null []float64, alt stats.Alternative) (float64, error) {
	if len(null) == 0 {
		return 0, errors.New("there are no null values to compare with")
	}
	if err := cmp.Or(check.Ordered(null), check.Ordered([]float64{value})); err != nil {
		return 0, err
	}
	tolerance := numeric.Ties * typicalSize(null)
	atMost, atLeast := 1.0, 1.0
	for _, v := range null {
		if v <= value+tolerance {
			atMost++
		}
		if v >= value-tolerance {
			atLeast++
		}
	}
	all := float64(len(null) + 1)
	return alt.P(atMost/all, atLeast/all), nil
}

// typicalSize is the upper quartile of the finite, non-zero magnitudes, so that one wild value does
// not make all the others tie.
func typicalSize(x []float64) float64 {
	var sizes []float64
	for _, v := range x {
		if v != 0 && !math.IsInf(v, 0) {
			sizes = append(sizes, math.Abs(v))
		}
	}
	if sizes == nil {
		return 0
	}
	numeric.Sort(sizes)
	return sizes[3*(len(sizes)-1)/4]
}

// Needed returns the fewest null values with which RankP can give p ≤ alpha: 19 for a one-sided test at
// 0.05, and 39 for a two-sided one. It is an error unless alpha lies between 0 and 1.
func Needed(alpha float64, alt stats.Alternative) (int, error) {
	if err := check.Fraction("alpha", alpha); err != nil {
		return 0, err
	}
	tails := 1.0
	if alt == stats.TwoSided {
		tails = 2
	}
	return int(min(math.MaxInt32, numeric.Ceil(tails/alpha))) - 1, nil
}
