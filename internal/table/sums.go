package table

import (
	"math"
	"slices"
	"strings"
)

// A relation is what a number is to some others.
type relation int

const (
	tellsNothing relation = iota
	isSum
	isMean
	isNeither
)

// IsSumOrMean reports whether x, as it was printed, is the sum or the mean of others.
func IsSumOrMean(x float64, others []float64) bool {
	r := relate(x, others, nil)
	return r == isSum || r == isMean
}

// relate takes a mean to be plain, or weighted by one of the sizes.
func relate(x float64, others []float64, sizes [][]float64) relation {
	d := describe(others)
	if math.IsNaN(x) || d.n < 2 || d.spread == 0 && x == d.sum/d.n {
		return tellsNothing
	}
	within := tolerance(x, others, d.spread)
	isNear := func(y float64) bool { return math.Abs(x-y) <= within }
	isWeighted := func(size []float64) bool { return isNear(weightedMean(others, size)) }
	switch {
	case isNear(d.sum/d.n) || slices.ContainsFunc(sizes, isWeighted):
		return isMean
	case !isNear(d.sum):
		return isNeither
	case slices.Contains(others, x): // a 1 is also the sum of one other among 0s
		return tellsNothing
	}
	return isSum
}

// weightedMean leaves out the rows that lack a value or a weight.
func weightedMean(values, weights []float64) float64 {
	var sum, total float64
	for i, x := range values {
		if !math.IsNaN(x * weights[i]) {
			sum, total = sum+x*weights[i], total+weights[i]
		}
	}
	return sum / total
}

// A description is the sum, the number and the range of the values that are not missing.
type description struct{ sum, n, spread float64 }

func describe(values []float64) (d description) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, x := range values {
		if math.IsNaN(x) {
			continue
		}
		if d.sum, d.n = d.sum+x, d.n+1; x < low || x > high { // which is rare, and far quicker to test than min is
			low, high = min(low, x), max(high, x)
		}
	}
	d.spread = high - low
	return d
}

// tolerance returns how far a printed summary may be from the true one: a little over half of its last
// digit, since the other values may be rounded too.
func tolerance(summary float64, others []float64, spread float64) float64 {
	decimals := func(x float64) int {
		_, digits, _ := strings.Cut(FormatNumber(x), ".")
		return len(digits)
	}
	places := decimals(summary)
	for _, x := range others[:min(len(others), 10)] { // 0.80 has lost its 0
		places = max(places, min(decimals(x), 2))
	}
	float32Error := 1e-6 * math.Abs(summary)
	if places == 0 && spread < 20 { // on a scale of a few points, the mean rounds to an ordinary value
		return float32Error
	}
	return 0.6*math.Pow10(-places) + float32Error
}
