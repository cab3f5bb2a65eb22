// Package cluster groups items that are not independent, and gives the jackknife over the groups.
package cluster

import (
	"errors"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
)

// ErrTooFew is the error for data that cannot show how clusters vary.
var ErrTooFew = errors.New("there is only one cluster, and a standard error needs at least two")

// A Set assigns items to clusters numbered from 0 in the order first seen.
type Set struct {
	Of    []int // each item's cluster
	Sizes []int // each cluster's number of items
}

// New renumbers the cluster ids of n items. With nil ids, every item is a cluster of its own.
func New(ids []int, n int) (Set, error) {
	if ids == nil {
		s := Set{Of: make([]int, n), Sizes: make([]int, n)}
		for i := range n {
			s.Of[i], s.Sizes[i] = i, 1
		}
		return s, nil
	}
	if err := check.Parallel(n, len(ids)); err != nil {
		return Set{}, err
	}
	return numberInts(ids), nil
}

// numberInts is number, without a map for ids that are small enough to index a slice.
func numberInts(ids []int) Set {
	if len(ids) == 0 || slices.Min(ids) < 0 || slices.Max(ids) > 4*len(ids) {
		return number(ids)
	}
	s, numbers := Set{Of: memory.Zeros[int](len(ids))}, memory.Zeros[int32](slices.Max(ids)+1)
	for i, id := range ids {
		if numbers[id] == 0 {
			s.Sizes = append(s.Sizes, 0)
			numbers[id] = int32(len(s.Sizes))
		}
		s.Of[i] = int(numbers[id] - 1)
		s.Sizes[s.Of[i]]++
	}
	return s
}

func number(ids []int) Set {
	s, numbers := Set{Of: make([]int, len(ids))}, map[int]int{}
	for i, id := range ids {
		g, seen := numbers[id]
		if !seen {
			g = len(s.Sizes)
			numbers[id] = g
			s.Sizes = append(s.Sizes, 0)
		}
		s.Of[i] = g
		s.Sizes[g]++
	}
	return s
}

// Several is New for a method that needs at least two clusters.
func Several(ids []int, n int) (Set, error) {
	s, err := New(ids, n)
	if err == nil && len(s.Sizes) < 2 {
		err = ErrTooFew
	}
	return s, err
}

// Order lists the items cluster by cluster.
func (s Set) Order() []int {
	order, next := memory.Zeros[int](len(s.Of)), memory.Zeros[int](len(s.Sizes))
	for g := 1; g < len(next); g++ {
		next[g] = next[g-1] + s.Sizes[g-1]
	}
	for i, g := range s.Of {
		order[next[g]] = i
		next[g]++
	}
	return order
}

// Members returns the items of each cluster.
func (s Set) Members() [][]int {
	members, rest := make([][]int, len(s.Sizes)), s.Order()
	for g, size := range s.Sizes {
		members[g], rest = rest[:size:size], rest[size:]
	}
	return members
}

// Sums returns the total of x within each cluster.
func (s Set) Sums(x []float64) []float64 {
	totals := memory.Zeros[numeric.Total](len(s.Sizes))
	for i, g := range s.Of {
		totals[g] = totals[g].Plus(x[i])
	}
	return numeric.Values(totals)
}

// Effective returns the number of equal clusters that would be as informative as ones of these weights.
func Effective[T int | float64](weights []T) float64 {
	var total, squares float64
	for _, w := range weights {
		total += float64(w)
		squares += float64(w) * float64(w)
	}
	return total * total / squares
}

// Worth returns the effective number of clusters, where each item has a weight.
func (s Set) Worth(weight func(item int) float64) float64 {
	sizes := make([]float64, len(s.Sizes))
	for i, g := range s.Of {
		sizes[g] += weight(i)
	}
	return Effective(sizes)
}

// SidesDF is ContrastDF for the items that pass a test against the rest.
func (s Set) SidesDF(weight func(item int) float64, side func(item int) bool) float64 {
	sizes := [2][]float64{make([]float64, len(s.Sizes)), make([]float64, len(s.Sizes))}
	for i, g := range s.Of {
		if side(i) {
			sizes[1][g] += weight(i)
		} else {
			sizes[0][g] += weight(i)
		}
	}
	return ContrastDF(Effective(sizes[0]), Effective(sizes[1]))
}

// ContrastDF returns the most degrees of freedom that a comparison of two sides can have, if they are
// worth a and b clusters. A side's share of the variance is as 1/a, and each of its clusters' as 1/a².
// The result is the effective number of those shares, less 1 and at least 1. That is 2a − 1 for equal
// sides, and falls to the thinner side's own a − 1 as the other grows.
func ContrastDF(a, b float64) float64 {
	return max(1, (a+b)*(a+b)*a*b/(a*a*a+b*b*b)-1)
}

// Jackknife returns the standard error of a statistic, given its value without each cluster in turn. It is NaN if
// any of those is.
func Jackknife(without []float64) float64 {
	if check.Finite(without) != nil {
		return math.NaN()
	}
	g := float64(len(without))
	return math.Sqrt((g-1)/g) * numeric.Spread(without)
}

// Errors returns how far each cluster moves a statistic, given the same as Jackknife.
func Errors(without []float64) []float64 {
	errors, mean := make([]float64, len(without)), numeric.Mean(without)
	if numeric.Spread(without) > 0 {
		for g, value := range without {
			errors[g] = mean - value
		}
	}
	return errors
}
