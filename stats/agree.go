package stats

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/numeric"
)

// ErrOneCategory is the error for two raters who gave every item the same label, where agreement
// beyond chance is undefined.
var ErrOneCategory = errors.New("both raters gave every item the same label")

// Kappa returns Cohen's kappa (1960) between two raters' labels of the same items, and its interval.
// It is (pₒ − pₑ)/(1 − pₑ), where pₒ is the share of items on which they agree and pₑ the share expected
// from each rater's own label frequencies. Labels are any integers.
//
// The standard error is the large-sample one of Fleiss, Cohen and Everitt (1969), or with clusters
// the delete-one-cluster jackknife's, as in Mean. The plain interval from it collapses when a cell is
// empty, so the interval is taken after adding z² items, half of them agreements, as Agresti and Coull
// do for a proportion. It is then widened, if need be, to hold the estimate and, with clusters, the
// jackknife's t interval.
//
// It is an error if there are no items, the lengths differ or there are over 2,000 categories, and
// ErrOneCategory if there is one.
func Kappa(first, second, clusters []int, level float64) (Estimate, Interval, error) {
	return beyondChance(first, second, clusters, level, func(rows, cols []float64) (float64, func(i, j int) float64) {
		chance := 0.0
		for k := range rows {
			chance += rows[k] * cols[k]
		}
		return chance, func(i, j int) float64 { return cols[i] + rows[j] }
	})
}

// AC1 returns Gwet's agreement coefficient (2008) and its interval. It is Kappa with
// pₑ = Σπ(1 − π)/(K − 1), where π is the raters' mean frequency of each of the K categories that occur.
// Unlike kappa, it stays high when the raters agree and one label is rare. Its standard error,
// interval and errors follow Kappa's.
func AC1(first, second, clusters []int, level float64) (Estimate, Interval, error) {
	return beyondChance(first, second, clusters, level, func(rows, cols []float64) (float64, func(i, j int) float64) {
		others := float64(len(rows) - 1)
		share := func(k int) float64 { return (rows[k] + cols[k]) / 2 }
		chance := 0.0
		for k := range rows {
			chance += share(k) * (1 - share(k)) / others
		}
		return chance, func(i, j int) float64 { return (1 - share(i) - share(j)) / others }
	})
}

// A chanceModel gives pₑ from the two raters' label frequencies, and its derivative by cell (i, j).
type chanceModel func(rows, cols []float64) (chance float64, slope func(i, j int) float64)

// A crossTable counts items by the first rater's label and the second's.
type crossTable struct {
	k     int
	cells []float64
}

func beyondChance(first, second, clusters []int, level float64, model chanceModel) (Estimate, Interval, error) {
	if err := cmp.Or(check.Parallel(len(first), len(second)), check.Fraction("the level", level)); err != nil {
		return Estimate{}, Interval{}, err
	}
	table, cellOf, err := crossTabulate(first, second)
	if err != nil {
		return Estimate{}, Interval{}, err
	}
	e := table.coefficient(model)
	z := numeric.Z(level)
	ci := table.padded(z * z).coefficient(model).Interval(level)
	if clusters != nil {
		set, err := cluster.New(clusters, len(first))
		if err != nil {
			return Estimate{}, Interval{}, err
		}
		without := make([]float64, len(set.Sizes))
		for g, members := range set.Members() {
			rest := crossTable{table.k, slices.Clone(table.cells)}
			for _, i := range members {
				rest.cells[cellOf[i]]--
			}
			without[g] = rest.coefficient(model).Value
		}
		e.SE, e.DF = set.Jackknife(without)
		t := e.Interval(level)
		ci = Interval{min(ci.Low, t.Low), max(ci.High, t.High)}
	}
	return e, Interval{max(-1, min(ci.Low, e.Value)), min(1, max(ci.High, e.Value))}, nil
}

func crossTabulate(first, second []int) (table crossTable, cellOf []int, err error) {
	index := map[int]int{}
	for i := range first {
		index[first[i]], index[second[i]] = 0, 0
	}
	switch k := len(index); {
	case k == 0:
		return table, nil, errors.New("there are no labelled items")
	case k == 1:
		return table, nil, ErrOneCategory
	case k > 2000:
		return table, nil, fmt.Errorf("%d distinct labels look like measurements, not categories; use a rank correlation", k)
	}
	for i, label := range slices.Sorted(maps.Keys(index)) {
		index[label] = i
	}
	table = crossTable{len(index), make([]float64, len(index)*len(index))}
	cellOf = make([]int, len(first))
	for i := range first {
		cellOf[i] = index[first[i]]*table.k + index[second[i]]
		table.cells[cellOf[i]]++
	}
	return table, cellOf, nil
}

// padded adds items to the table, half on its diagonal and half off it.
func (t crossTable) padded(items float64) crossTable {
	k, cells := float64(t.k), slices.Clone(t.cells)
	for c := range cells {
		if c/t.k == c%t.k {
			cells[c] += items / 2 / k
		} else {
			cells[c] += items / 2 / (k * (k - 1))
		}
	}
	return crossTable{t.k, cells}
}

// coefficient returns (pₒ − pₑ)/(1 − pₑ) with its standard error by the delta method.
func (t crossTable) coefficient(model chanceModel) Estimate {
	n, agreed := numeric.Sum(t.cells), 0.0
	rows, cols := make([]float64, t.k), make([]float64, t.k)
	for c, count := range t.cells {
		rows[c/t.k] += count
		cols[c%t.k] += count
	}
	for i := range t.k {
		agreed += t.cells[i*t.k+i]
		rows[i], cols[i] = rows[i]/n, cols[i]/n
	}
	chance, slope := model(rows, cols)
	value := numeric.Difference(chance, agreed/n) / (1 - chance)
	var mean, square float64
	for c, count := range t.cells {
		i, j := c/t.k, c%t.k
		influence := -(1 - value) * slope(i, j)
		if i == j {
			influence++
		}
		mean += count / n * influence
		square += count / n * influence * influence
	}
	variance := max(0, numeric.Difference(mean*mean, square)) / n
	return Estimate{value, math.Sqrt(variance) / (1 - chance), math.Inf(1)}
}
