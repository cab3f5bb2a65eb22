package stats

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/sampling"
)

// A crossTable holds two raters' labels as categories, numbered from 0 in the labels' order.
type crossTable struct {
	k             int
	first, second []int32 // by item
	counts        sampling.Counts
	cells         []float64 // the items that have categories i and j, at i×k + j
}

// crossTabulate also returns the label of each category.
func crossTabulate[T int | float64](
	first, second []T, counts sampling.Counts,
) (t crossTable, labels []T, err error) {
	var index labelIndex[T]
	for _, rater := range [][]T{first, second} {
		for _, label := range rater {
			if category := index.at(label); *category == 0 {
				*category, labels = 1, append(labels, label)
			}
		}
	}
	t.k, t.counts = len(labels), counts
	switch {
	case t.k == 0:
		return t, nil, errors.New("there are no labelled items")
	case t.k == 1:
		return t, nil, ErrOneCategory
	case t.k > 2000:
		return t, nil, fmt.Errorf("%d distinct labels look like measurements, not categories; use a rank correlation",
			t.k)
	}
	slices.Sort(labels)
	for category, label := range labels {
		*index.at(label) = int32(category)
	}
	t.first, t.second = memory.Zeros[int32](len(first)), memory.Zeros[int32](len(first))
	t.cells = make([]float64, t.k*t.k)
	for item := range first {
		i, j := *index.at(first[item]), *index.at(second[item])
		t.first[item], t.second[item] = i, j
		t.cells[int(i)*t.k+int(j)] += counts.At(item)
	}
	return t, labels, nil
}

// A labelIndex holds a number for each label, at first 0. Most labels are small whole numbers, and need no hashing.
type labelIndex[T int | float64] struct {
	small  [256]int32
	others map[T]*int32
}

func (x *labelIndex[T]) at(label T) *int32 {
	if T(uint8(label)) == label {
		return &x.small[uint8(label)]
	}
	return x.other(label)
}

func (x *labelIndex[T]) other(label T) *int32 {
	if x.others == nil {
		x.others = map[T]*int32{}
	}
	if x.others[label] == nil {
		x.others[label] = new(int32)
	}
	return x.others[label]
}

// pad adds items to the cells, half on the diagonal and half off it.
func (t crossTable) pad(items float64) {
	k := float64(t.k)
	for i := range t.k {
		for j := range t.k {
			if i == j {
				t.cells[i*t.k+j] += items / 2 / k
			} else {
				t.cells[i*t.k+j] += items / 2 / (k * (k - 1))
			}
		}
	}
}

// A coefficient is (pₒ − pₑ)/(1 − pₑ). pₒ is the mean credit of the items' pairs of labels. pₑ follows
// from the mean credit of a pair drawn from the two raters' label frequencies.
type coefficient struct {
	credit func(i, j int) float64 // 1 for equal categories, and symmetric
	gwet   bool                   // both labels are drawn from the pooled frequencies, and pₑ is Gwet's
}

func exactMatch(i, j int) float64 {
	if i == j {
		return 1
	}
	return 0
}

// sums are what a coefficient needs of a table.
type sums struct {
	n, agreed float64 // the items, and their total credit
	drawn     float64 // the total credit of all n² pairs of a first label and a second
	// byFirst[i] is the total credit of a first label i against all second labels, and bySecond the reverse.
	byFirst, bySecond []float64
}

func (c coefficient) sum(t crossTable) sums {
	s := sums{byFirst: make([]float64, t.k), bySecond: make([]float64, t.k)}
	rows, cols := make([]float64, t.k), make([]float64, t.k)
	for i := range t.k {
		for j, count := range t.cells[i*t.k:][:t.k] {
			rows[i] += count
			cols[j] += count
			s.agreed += count * c.credit(i, j)
		}
	}
	s.n = numeric.Sum(rows)
	if c.gwet {
		for i := range rows {
			rows[i] = (rows[i] + cols[i]) / 2
		}
		cols = rows
	}
	for i := range t.k {
		for j := range t.k {
			credit := c.credit(i, j)
			s.byFirst[i] += credit * cols[j]
			s.bySecond[j] += credit * rows[i]
		}
		s.drawn += rows[i] * s.byFirst[i]
	}
	return s
}

// chance returns pₑ, and how fast it changes with the mean credit of a drawn pair.
func (c coefficient) chance(s sums) (chance, slope float64) {
	drawn := s.drawn / (s.n * s.n)
	if c.gwet {
		others := float64(len(s.byFirst) - 1)
		return (1 - drawn) / others, -1 / others
	}
	return drawn, 1
}

// value is NaN where chance alone gives full agreement.
func (c coefficient) value(s sums) float64 {
	chance, _ := c.chance(s)
	if !(1-chance > 1e-12) {
		return math.NaN()
	}
	return numeric.Difference(chance, s.agreed/s.n) / (1 - chance)
}

// estimate returns the coefficient with its standard error by the delta method.
func (c coefficient) estimate(t crossTable, s sums) Estimate {
	value := c.value(s)
	chance, slope := c.chance(s)
	var mean, square float64
	for i := range t.k {
		for j, count := range t.cells[i*t.k:][:t.k] {
			influence := c.credit(i, j) - (1-value)*slope*(s.byFirst[i]+s.bySecond[j])/s.n
			mean += count / s.n * influence
			square += count / s.n * influence * influence
		}
	}
	variance := max(0, numeric.Difference(mean*mean, square)) / s.n
	return Estimate{value, math.Sqrt(variance) / (1 - chance), math.Inf(1)}
}

// withoutEach returns the coefficient without each cluster in turn. It corrects the whole table's sums,
// so a cluster costs no more than the square of the number of labels that it uses.
func (c coefficient) withoutEach(t crossTable, whole sums, set cluster.Set) []float64 {
	without := make([]float64, len(set.Sizes))
	lostFirst, lostSecond := make([]float64, t.k), make([]float64, t.k)
	var used []int
	for g, items := range set.Members() {
		rest := whole
		used = used[:0]
		for _, item := range items {
			i, j, count := int(t.first[item]), int(t.second[item]), t.counts.At(item)
			rest.n -= count
			rest.agreed -= count * c.credit(i, j)
			lostFirst[i] += count
			lostSecond[j] += count
			used = append(used, i, j)
		}
		slices.Sort(used)
		used = slices.Compact(used)
		if c.gwet {
			for _, i := range used {
				lostFirst[i] = (lostFirst[i] + lostSecond[i]) / 2
				lostSecond[i] = lostFirst[i]
			}
		}
		for _, i := range used {
			rest.drawn -= lostFirst[i]*whole.byFirst[i] + lostSecond[i]*whole.bySecond[i]
			for _, j := range used { // pairs within the cluster have been taken off twice
				rest.drawn += lostFirst[i] * lostSecond[j] * c.credit(i, j)
			}
		}
		for _, i := range used {
			lostFirst[i], lostSecond[i] = 0, 0
		}
		without[g] = c.value(rest)
	}
	return without
}

// df returns the clusters' degrees of freedom. They are fewer where a rater gives most items one label: only that
// rater's other items then tell agreement from chance, and they may lie in a few clusters.
func (t crossTable) df(set cluster.Set) float64 {
	df := max(1, set.Worth(t.counts.At)-1)
	for _, labels := range [][]int32{t.first, t.second} {
		uses := make([]float64, t.k)
		for item, label := range labels {
			uses[label] += t.counts.At(item)
		}
		if most, n := slices.Max(uses), numeric.Sum(uses); 2*most > n && most < n {
			usual := int32(slices.Index(uses, most))
			df = min(df, set.SidesDF(t.counts.At, func(item int) bool { return labels[item] == usual }))
		}
	}
	return df
}
