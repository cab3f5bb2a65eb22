package cluster

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/memory"
)

// An ID names an item's cluster in each of two crossed ways, such as its template and its topic. Where
// there is only one way, both numbers are the same. A nil slice of IDs stands for independent items.
type ID [2]int

// OneWay returns the IDs of items that are clustered in one way, or nil for nil.
func OneWay(ids []int) []ID { return TwoWay(ids, ids) }

// TwoWay pairs two equally long lists of clusters, and returns nil if the first is nil.
func TwoWay(first, second []int) []ID {
	if first == nil {
		return nil
	}
	ids := memory.Zeros[ID](len(first))
	for i := range ids {
		ids[i] = ID{first[i], second[i]}
	}
	return ids
}

// Crossed reports whether the items are clustered in two ways.
func Crossed(ids []ID) bool {
	return slices.ContainsFunc(ids, func(id ID) bool { return id[0] != id[1] })
}

// Way returns each item's cluster in way 0 or 1, or nil for independent items.
func Way(ids []ID, way int) []int {
	if ids == nil {
		return nil
	}
	own := memory.Zeros[int](len(ids))
	for i, id := range ids {
		own[i] = id[way]
	}
	return own
}

// Split is the inverse of TwoWay. The second list is nil if there is one way.
func Split(ids []ID) (first, second []int) {
	if Crossed(ids) {
		second = Way(ids, 1)
	}
	return Way(ids, 0), second
}

// Ways are the groupings by which an error is measured: none for independent items, one for clusters, and for
// crossed clusters three, which are each way and then the cells that they share.
type Ways []Set

// NewWays takes each of n items' cluster in up to two ways. Both lists may be nil, or the second.
func NewWays(first, second []int, n int) (Ways, error) {
	switch {
	case first == nil && second == nil:
		return nil, nil
	case first == nil:
		return nil, errors.New("crossed clusters need the clusters that they are crossed with")
	case second == nil:
		set, err := New(first, n)
		return Ways{set}, err
	}
	if err := cmp.Or(check.Parallel(n, len(first)), check.Parallel(n, len(second))); err != nil {
		return nil, err
	}
	a, b := numberInts(first), numberInts(second)
	return Ways{a, b, cellsOf(a, b)}, nil
}

// cellsOf groups the items that share a cluster in both sets. There may be as many cells as items, and a map of so
// many would outgrow the cache.
func cellsOf(a, b Set) Set {
	ids := memory.Zeros[int](len(a.Of))
	if len(a.Sizes)*len(b.Sizes) <= len(ids) {
		for i := range ids {
			ids[i] = a.Of[i]*len(b.Sizes) + b.Of[i]
		}
		return numberInts(ids)
	}
	// A cell goes by its first item. For each cluster of b, that is of the latest cluster of a that it has met.
	type meeting struct{ with, first int }
	latest := slices.Repeat([]meeting{{with: -1}}, len(b.Sizes))
	for g, items := range a.Members() {
		for _, i := range items {
			met := &latest[b.Of[i]]
			if met.with != g {
				*met = meeting{g, i}
			}
			ids[i] = met.first
		}
	}
	return numberInts(ids)
}

// Main returns the ways without their cells.
func (w Ways) Main() Ways { return w[:min(2, len(w))] }

// Method names the standard error that Error gives.
func (w Ways) Method() string {
	if len(w) > 1 {
		return "two-way cluster jackknife"
	}
	return "cluster jackknife"
}

// Error returns a standard error and its degrees of freedom, given how to find them for one grouping. Crossed
// clusters have the degrees of freedom of the way that has fewer.
func (w Ways) Error(of func(set Set, cells bool) (se, df float64)) (se, df float64) {
	ses := make([]float64, len(w))
	df = math.Inf(1)
	for k, set := range w {
		var own float64
		if ses[k], own = of(set, k == 2); k < 2 {
			df = min(df, own)
		}
	}
	return Combine(ses), df
}

// Combine returns a standard error, or the reach of an interval, given one for each of Ways. Two ways both count
// what the items of a cell share, so that variance is taken off once (Cameron, Gelbach and Miller 2011). By chance
// the difference can be tiny or negative, so the result is never below either way's own (MacKinnon, Nielsen and
// Webb 2024).
func Combine(errors []float64) float64 {
	if len(errors) == 1 {
		return errors[0]
	}
	larger := max(errors[0], errors[1])
	if !(larger > 0) {
		return larger
	}
	a, b, c := errors[0]/larger, errors[1]/larger, errors[2]/larger // whose squares cannot overflow
	return larger * math.Sqrt(max(1, a*a+b*b-c*c))
}

// Resampled returns the limits of a bootstrap interval around value, given how to find them for one list of
// clusters or for none. A bootstrap resamples one way at a time, so the limits' distances are combined.
func (w Ways) Resampled(
	value float64, of func(clusters []int) (low, high float64, err error),
) (low, high float64, err error) {
	if len(w) == 0 {
		return of(nil)
	}
	down, up := make([]float64, len(w)), make([]float64, len(w))
	for k, set := range w {
		if low, high, err = of(set.Of); err != nil || len(w) == 1 {
			return low, high, err
		}
		down[k], up[k] = value-low, high-value
	}
	return value - Combine(down), value + Combine(up), nil
}
