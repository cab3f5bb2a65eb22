package stats

import (
	"errors"
	"math"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/numeric"
)

// Mean returns the mean of x with the standard error sd/√n on n − 1 degrees of freedom. With
// clusters, the standard error is the delete-one-cluster jackknife's, on n²/Σ(cluster size)² − 1
// degrees of freedom, at least 1. For a single item or cluster, SE is NaN.
//
// It is an error if x is empty or holds a value that is not finite.
func Mean(x []float64, clusters []int) (Estimate, error) {
	if len(x) == 0 {
		return Estimate{}, errors.New("there are no values to average")
	}
	if err := check.Finite(x); err != nil {
		return Estimate{}, err
	}
	n, total := float64(len(x)), numeric.Sum(x)
	if math.IsInf(4*n*numeric.Largest(x), 0) {
		return Estimate{}, errors.New("the values are too large to add up; rescale them")
	}
	e := Estimate{total / n, numeric.Spread(x) / math.Sqrt(n*(n-1)), n - 1}
	if clusters == nil {
		return e, nil
	}
	set, err := cluster.New(clusters, len(x))
	if err != nil {
		return Estimate{}, err
	}
	without := set.Sums(x)
	for g, sum := range without {
		without[g] = (total - sum) / (n - float64(set.Sizes[g]))
	}
	e.SE, e.DF = set.Jackknife(without)
	return e, nil
}
