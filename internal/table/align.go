package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/numeric"
)

// A Unit says what the items of an analysis are.
type Unit struct {
	Item    []string // the columns that identify an item; with none, each row is one
	Cluster string   // the column that groups items which are not independent, if any
	Crossed string   // a second such column, as topics are crossed with templates, if any
	Average bool     // several rows for one item in one cell are averaged, not refused
	Single  bool     // without Item, all rows are one item, so that a cell holds one value
	Remedy  string   // what else the command offers for several rows in one cell, if anything
}

// ClusterColumns returns the names of the columns that give the clusters: none, one or two.
func (u Unit) ClusterColumns() []string {
	return slices.DeleteFunc([]string{u.Cluster, u.Crossed}, func(name string) bool { return name == "" })
}

// A Grid holds values by cell and item.
type Grid struct {
	// Values[cell*len(measures)+m][item] is measure m of an item in a cell, NaN where there is none.
	Values [][]float64
	// Rows[cell][item] is the first row that the values came from, or −1.
	Rows [][]int32
	// Repeats has the shape of Values, and says how many rows each was averaged over. It is nil without Unit.Average.
	Repeats  [][]int32
	Clusters []cluster.ID // each item's cluster; nil without Unit.Cluster
	Dropped  int          // rows that lack a cell, an item, a cluster or every measure
}

// Align matches rows to items across the n cells of a design. cells gives each row's cell, LeftOut or
// Missing; nil puts every row in one. A measure holds a value for each row, NaN where it is missing.
//
// It is an error if an item has two rows in a cell, unless u.Average is set, or lies in two clusters.
func (t *Table) Align(u Unit, cells []int, n int, measures ...[]float64) (*Grid, error) {
	items, clusters, err := t.units(u)
	if err != nil {
		return nil, err
	}
	g := &Grid{}
	// Items are numbered afresh, so that one whose rows are all left out does not exist.
	number, first := make([]int, t.n), make([]int, 0, t.n)
	used := make([]int, 0, t.n)
	for i := range t.n {
		switch {
		case cells != nil && cells[i] == LeftOut:
		case cells != nil && cells[i] == Missing, items[i] < 0,
			clusters != nil && min(clusters[i][0], clusters[i][1]) < 0,
			!slices.ContainsFunc(measures, func(m []float64) bool { return !math.IsNaN(m[i]) }):
			g.Dropped++
		default:
			if number[items[i]] == 0 {
				first = append(first, i)
				number[items[i]] = len(first)
			}
			used = append(used, i)
		}
	}
	if n*len(first) > max(1<<22, 50*len(used)) {
		return nil, fmt.Errorf("%d rows name %d items in %d cells, so items hardly recur; "+
			"check that --item names the item and not the row",
			len(used), len(first), n)
	}

	g.allocate(n, len(measures), len(first))
	var next []int // the rows of one item in one cell form a chain, which ends at 0
	if u.Average {
		next = make([]int, t.n)
	}
	for _, i := range used {
		item, cell := number[items[i]]-1, 0
		if cells != nil {
			cell = cells[i]
		}
		if earlier := g.Rows[cell][item]; earlier < 0 {
			g.Rows[cell][item] = int32(i)
		} else if u.Average {
			next[i], next[earlier] = next[earlier], i
		} else {
			return nil, t.repeated(u, int(earlier), i)
		}
		if clusters != nil && clusters[i] != clusters[first[item]] {
			column := u.Cluster
			if clusters[i][0] == clusters[first[item]][0] {
				column = u.Crossed
			}
			return nil, t.Errorf(i, "this item is in another %q at %s; an item belongs to one cluster, "+
				"so add %s to --item if these are different items", column, t.Place(first[item]), column)
		}
	}
	var repeats []float64
	for k, values := range g.Values {
		measure := measures[k%len(measures)]
		if u.Average {
			g.Repeats = append(g.Repeats, make([]int32, len(values)))
		}
		for item, first := range g.Rows[k/len(measures)] {
			repeats = repeats[:0]
			for i := int(first); i >= 0; i = next[i] {
				if !math.IsNaN(measure[i]) {
					repeats = append(repeats, measure[i])
				}
				if next == nil || next[i] == 0 {
					break
				}
			}
			if values[item] = mean(repeats); u.Average {
				g.Repeats[k][item] = int32(len(repeats))
			}
		}
	}
	if clusters != nil {
		g.Clusters = numeric.Pick(clusters, first)
	}
	return g, nil
}

// units returns each row's item and cluster, −1 where it is blank.
func (t *Table) units(u Unit) (items []int, clusters []cluster.ID, err error) {
	if items, _, err = t.IDs(u.Item...); err != nil {
		return nil, nil, err
	}
	if len(u.Item) == 0 && !u.Single {
		for i := range items {
			items[i] = i
		}
	}
	var ways [][]int
	for _, column := range u.ClusterColumns() {
		number := t.GroupIDs
		if unit, _ := t.Unit(); column == unit {
			number = t.IDs
		}
		ids, _, err := number(column)
		if err != nil {
			return nil, nil, err
		}
		ways = append(ways, ids)
	}
	if ways != nil {
		clusters = cluster.TwoWay(ways[0], ways[len(ways)-1])
	}
	return items, clusters, nil
}

func (g *Grid) allocate(cells, measures, items int) {
	for range cells {
		g.Rows = append(g.Rows, slices.Repeat([]int32{-1}, items))
		for range measures {
			g.Values = append(g.Values, make([]float64, items))
		}
	}
}

// mean averages an item's repeats, and is NaN for none. Ranks and counts of changes rest on ties, so
// the rounding error that would part 0.1 + 0.5 from 0.2 + 0.4, or one order of rows from another, is taken out.
func mean(x []float64) float64 {
	if len(x) == 1 {
		return x[0]
	}
	sum := numeric.Sum(x)
	if math.IsNaN(sum) { // compensation makes that of an infinity
		sum = floats.Sum(x)
	}
	return shortDecimal(shortDecimal(sum) / float64(len(x)))
}

// shortDecimal returns the decimal of 12 digits from which x differs by rounding alone, or else x.
func shortDecimal(x float64) float64 {
	if short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 11, 64), 64); numeric.Difference(x, short) == 0 {
		return short
	}
	return x
}

// Items returns the number of items.
func (g *Grid) Items() int { return len(g.Rows[0]) }

// Complete returns the items that have a value in each of the listed slices of Values, or in all of
// them if none is listed.
func (g *Grid) Complete(needed ...int) []int {
	values := g.Values
	if len(needed) > 0 {
		values = numeric.Pick(values, needed)
	}
	return Complete(values...)
}

// Complete returns the positions at which none of the equally long slices is NaN.
func Complete(values ...[]float64) []int {
	items := make([]int, 0, len(values[0]))
	for item := range values[0] {
		if !slices.ContainsFunc(values, func(v []float64) bool { return math.IsNaN(v[item]) }) {
			items = append(items, item)
		}
	}
	return items
}

// repeated explains two rows for one item in one cell by the columns in which they differ.
func (t *Table) repeated(u Unit, a, b int) error {
	advice, remedy := "they are identical, so remove one", ""
	if differ := t.Differing(a, b); differ != nil {
		advice = fmt.Sprintf("they differ in %s, so separate them with --by or --where, or add a column to --item",
			List(differ, 12))
		if u.Remedy != "" {
			remedy = "; " + u.Remedy
		}
	}
	subject := "this run"
	if len(u.Item) > 0 {
		subject = "item " + t.Identify(a, u.Item)
	}
	return t.Errorf(b, "%s has a row in the same cell at %s; %s, or average them with --repeats mean%s",
		subject, t.Place(a), advice, remedy)
}

// Differing names the columns of the input, read or not, in which rows a and b differ.
func (t *Table) Differing(a, b int) (differ []string) {
	whole, rowA, rowB := t, a, b
	if t.Whole != nil {
		if all, err := t.Whole(); err == nil && all.Len() == t.places.Len() {
			whole, rowA, rowB = all, t.Origin(a), t.Origin(b)
		}
	}
	for col, name := range whole.Names() {
		if whole.Cell(rowA, col) != whole.Cell(rowB, col) {
			differ = append(differ, name)
		}
	}
	return differ
}
