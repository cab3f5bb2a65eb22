package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/sampling"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// AgreeSpec names two columns that label the same items.
type AgreeSpec struct {
	Raters  [2]string
	Weights string // linear or quadratic, for grades; empty for categories without an order
}

// AgreeResult holds how far two labellings agree.
type AgreeResult struct {
	Spec                  AgreeSpec
	Level                 float64
	Categories            []string
	Counts                map[[2]int]int // by the first rater's category and the second's
	Agreement, Kappa, AC1 result.Row
}

// mostListed is the number of categories up to which the pairs of labels that no item has get a row too.
const mostListed = 100

// Rows implements Result.
func (r *AgreeResult) Rows() []result.Row {
	rows := []result.Row{r.Agreement, r.Kappa, r.AC1}
	var cells [][2]int
	if k := len(r.Categories); k <= mostListed {
		for cell := range k * k {
			cells = append(cells, [2]int{cell / k, cell % k})
		}
	} else {
		cells = slices.SortedFunc(maps.Keys(r.Counts), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) })
	}
	for _, cell := range cells {
		row := result.New("count", cellTerm(r.Categories[cell[0]], r.Categories[cell[1]]), float64(r.Counts[cell]))
		row.N = r.Agreement.N
		rows = append(rows, row)
	}
	return rows
}

// Agree measures the agreement of two labellings, raw and beyond chance.
func Agree(t *table.Table, spec AgreeSpec, o Options) (*AgreeResult, error) {
	if o.Average {
		return nil, fault.Usage("categories have no mean, so agree cannot take --repeats mean; " +
			"separate the rows with --by or --where")
	}
	names, labels, err := categorise(t, spec.Raters)
	if err != nil {
		return nil, err
	}
	o = o.asClusters(t)
	g := &aligned{}
	if err := g.align(t, o, nil, 1, labels[:]...); err != nil {
		return nil, err
	}
	a, b, u := g.complete(g.Values[0], g.Values[1])
	if len(a) == 0 {
		return nil, errNoItems(g.Grid, "both labels")
	}
	r := &AgreeResult{Spec: spec, Level: o.Level}
	unpaired := g.Items() - len(a)
	a, b, u = tally(a, b, u, len(names))
	first, second := r.number(names, a, b)

	var errs [3]error
	r.Kappa, errs[0] = r.kappaRow(first, second, u.design(o), o)
	ac1, err := stats.AC1(first, second, u.design(o), o.stats())
	r.AC1, errs[1] = o.beyondChanceRow("ac1", ac1, err)
	same := memory.Zeros[float64](len(a))
	for i := range same {
		same[i] = indicator(first[i] == second[i])
	}
	r.Agreement, errs[2] = meanRow("", same, u, o)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	r.Agreement.Statistic = "agreement"
	noteDropped(&r.Agreement.Notes, g.Dropped+unpaired, 0, "")
	r.Kappa.N, r.AC1.N = r.Agreement.N, r.Agreement.N
	r.count(first, second, u.counts)
	return r, nil
}

// tally replaces independent items by the pairs of k labels that they have, with counts, if those are fewer.
func tally(a, b []float64, u units, k int) (first, second []float64, counted units) {
	if u.clusters != nil || k*k > len(a) {
		return a, b, u
	}
	cells := make([]int, k*k)
	for i := range a {
		cells[int(a[i])*k+int(b[i])] += int(sampling.Counts(u.counts).At(i))
	}
	for cell, count := range cells {
		if count > 0 {
			first, second = append(first, float64(cell/k)), append(second, float64(cell%k))
			counted.counts = append(counted.counts, count)
		}
	}
	return first, second, counted
}

// kappaRow gives Cohen's kappa, weighted if the spec says so.
func (r *AgreeResult) kappaRow(first, second []int, d stats.Design, o Options) (result.Row, error) {
	grades := make([]float64, len(r.Categories))
	for category, name := range r.Categories {
		grades[category] = labelValue(name)
	}
	ungraded := slices.IndexFunc(grades, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
	if r.Spec.Weights == "" {
		kappa, err := stats.Kappa(first, second, d, o.stats())
		row, err := o.beyondChanceRow("kappa", kappa, err)
		if ungraded < 0 && len(grades) > 2 {
			row.Notes.Add("graded", "the labels are numbers, and a near miss counts here as much as a far one: "+
				"if they are grades, add --weights quadratic or --weights linear")
		}
		return row, err
	}
	if ungraded >= 0 {
		return result.Row{}, fmt.Errorf("--weights needs grades that are numbers, and %s is none; "+
			"give each label a number with --let, or leave out --weights",
			table.List(r.Categories[ungraded:ungraded+1], 1))
	}
	a, b := numeric.Pick(grades, first), numeric.Pick(grades, second)
	power := map[string]float64{"linear": 1, "quadratic": 2}[r.Spec.Weights]
	kappa, err := stats.WeightedKappa(a, b, power, d, o.stats())
	return o.beyondChanceRow("kappa", kappa, err)
}

func indicator(b bool) float64 { return float64(numeric.Count(b)) }

// number keeps the categories that the paired labels use, and renumbers the labels to match.
func (r *AgreeResult) number(names []string, a, b []float64) (first, second []int) {
	used, place := make([]bool, len(names)), make([]int, len(names))
	for i := range a {
		used[int(a[i])], used[int(b[i])] = true, true
	}
	for category, name := range names {
		if place[category] = len(r.Categories); used[category] {
			r.Categories = append(r.Categories, name)
		}
	}
	first, second = memory.Zeros[int](len(a)), memory.Zeros[int](len(b))
	for i := range a {
		first[i], second[i] = place[int(a[i])], place[int(b[i])]
	}
	return first, second
}

// count fills the table, and warns where its margins leave kappa with nothing to measure.
func (r *AgreeResult) count(first, second []int, counts sampling.Counts) {
	k := len(r.Categories) // the estimators have refused too many
	cells := make([]int, k*k)
	for i := range first {
		cells[first[i]*k+second[i]] += int(counts.At(i))
	}
	r.Counts = map[[2]int]int{}
	var rows, columns []int
	for cell, count := range cells {
		if count > 0 {
			r.Counts[[2]int{cell / k, cell % k}] = count
			rows, columns = append(rows, cell/k), append(columns, cell%k)
		}
	}
	usedByFirst := func(category int) bool { _, used := slices.BinarySearch(rows, category); return used }
	constant := func(labels []int) bool { return slices.Min(labels) == slices.Max(labels) }
	switch {
	case !slices.ContainsFunc(columns, usedByFirst):
		r.Agreement.Notes.Add("no_shared_label", "the raters share no label (%s): "+
			"spell the same category alike in both columns", table.List(r.Categories, 8))
	case constant(rows) != constant(columns):
		r.Kappa.Notes.Add("constant", "one rater gave every item the same label, "+
			"which makes kappa 0 whatever the other did: report the counts")
	}
}

// beyondChanceRow prints what an estimator of agreement returned.
func (o Options) beyondChanceRow(statistic string, s stats.Summary, err error) (result.Row, error) {
	if errors.Is(err, stats.ErrOneCategory) {
		s = noItems()
		s.Warn("undefined", err.Error()+", so agreement beyond chance is undefined", "report the raw agreement")
		err = nil
	}
	return o.row(statistic, "", s), err
}
