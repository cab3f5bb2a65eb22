package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/parallel"
)

// A Unit says what the items of an analysis are.
type Unit struct {
	Item    []string // the columns that identify an item; with none, each row is one
	Apart   []int    // if set, each row's arm, where an id in another arm is another item; negative for none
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
	// Values[cell*len(measures)+m][item] is measure m of an item in a cell, NaN where there is none. The
	// slices may be the measures themselves.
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
	ids, clusters, err := t.units(u)
	if err != nil {
		return nil, err
	}
	itemOf, used, dropped := usable(t.n, cells, ids, clusters, measures)
	g := &Grid{Dropped: dropped}
	if ids == nil && n == 1 && used == t.n && !u.Average { // the rows are the grid
		g.Values, g.Rows, g.Clusters = slices.Clone(measures), [][]int32{itemOf}, clusters
		return g, nil
	}
	first := renumber(itemOf)
	if n*len(first) > max(1<<22, 50*used) {
		return nil, fmt.Errorf("%d rows name %d items in %d cells, so items hardly recur; "+
			"check that --item names the item and not the row",
			used, len(first), n)
	}
	for range n {
		g.Rows = append(g.Rows, numeric.Repeat[int32](-1, len(first)))
	}
	g.Clusters = numeric.Pick(clusters, first)
	repeated := false
	for i, item := range itemOf {
		if item < 0 {
			continue
		}
		switch earlier := &g.Rows[cellOf(cells, i)][item]; {
		case *earlier < 0:
			*earlier = int32(i)
		case u.Average:
			repeated = true
		default:
			return nil, t.repeated(u, int(*earlier), i)
		}
		if clusters != nil && clusters[i] != g.Clusters[item] {
			return nil, t.inTwoClusters(u, clusters, int(first[item]), i)
		}
	}
	for _, rows := range g.Rows {
		for _, measure := range measures {
			g.add(rows, measure, u.Average)
		}
	}
	for m := 0; m < len(measures) && repeated; m++ {
		g.average(m, measures[m], cells, itemOf)
	}
	return g, nil
}

// usable returns the id of each of n rows, which is its own index if there are none, or −1 if it is not used.
func usable(
	n int, cells, ids []int, clusters []cluster.ID, measures [][]float64,
) (idOf []int32, used, dropped int) {
	isUsable := func(i int) bool {
		if ids != nil && ids[i] < 0 || clusters != nil && min(clusters[i][0], clusters[i][1]) < 0 {
			return false
		}
		for _, measure := range measures {
			if !math.IsNaN(measure[i]) {
				return true
			}
		}
		return false
	}
	idOf = memory.Zeros[int32](n)
	var leftOut, missing atomic.Int64
	parallel.Ranges(n, func(from, to int) {
		var out, lacking int64
		for i := from; i < to; i++ {
			switch cell := cellOf(cells, i); {
			case cell == LeftOut:
				idOf[i], out = -1, out+1
			case cell == Missing || !isUsable(i):
				idOf[i], lacking = -1, lacking+1
			case ids != nil:
				idOf[i] = int32(ids[i])
			default:
				idOf[i] = int32(i)
			}
		}
		leftOut.Add(out)
		missing.Add(lacking)
	})
	return idOf, n - int(leftOut.Load()+missing.Load()), int(missing.Load())
}

// renumber numbers ids afresh, so that an item whose rows are all left out does not exist. It returns each one's
// first row.
func renumber(ids []int32) (first []int32) {
	first = memory.Make[int32](0, len(ids))
	numbers := memory.Zeros[int32](len(ids)) // from 1
	for i, id := range ids {
		if id < 0 {
			continue
		}
		if numbers[id] == 0 {
			first = append(first, int32(i))
			numbers[id] = int32(len(first))
		}
		ids[i] = numbers[id] - 1
	}
	return first
}

func cellOf(cells []int, row int) int {
	if cells == nil {
		return 0
	}
	return cells[row]
}

// add gives the grid one more slice of Values: those of the measure in some rows.
func (g *Grid) add(rows []int32, measure []float64, countRepeats bool) {
	values, repeats := memory.Zeros[float64](len(rows)), []int32(nil)
	if g.Values = append(g.Values, values); countRepeats {
		repeats = memory.Zeros[int32](len(rows))
		g.Repeats = append(g.Repeats, repeats)
	}
	parallel.Ranges(len(rows), func(from, to int) {
		for item := from; item < to; item++ {
			if values[item] = math.NaN(); rows[item] >= 0 {
				values[item] = measure[rows[item]]
			}
			if countRepeats && !math.IsNaN(values[item]) {
				repeats[item] = 1
			}
		}
	})
}

// average replaces the values of measure m by each item's mean in each cell.
func (g *Grid) average(m int, measure []float64, cells []int, itemOf []int32) {
	measures, items := len(g.Values)/len(g.Rows), g.Items()
	totals := memory.Zeros[numeric.Total](len(g.Rows) * items)
	for cell := range g.Rows {
		clear(g.Repeats[cell*measures+m])
	}
	for i, item := range itemOf {
		if item < 0 || math.IsNaN(measure[i]) {
			continue
		}
		cell := cellOf(cells, i)
		total := &totals[cell*items+int(item)]
		g.Values[cell*measures+m][item], *total = measure[i], total.Plus(measure[i])
		g.Repeats[cell*measures+m][item]++
	}
	parallel.Ranges(len(totals), func(from, to int) {
		for k := from; k < to; k++ {
			if slot, item := k/items*measures+m, k%items; g.Repeats[slot][item] > 1 {
				g.Values[slot][item] = mean(totals[k], g.Repeats[slot][item])
			}
		}
	})
}

func (t *Table) inTwoClusters(u Unit, clusters []cluster.ID, first, row int) error {
	column := u.Cluster
	if clusters[row][0] == clusters[first][0] {
		column = u.Crossed
	}
	return t.Errorf(row, "this item is in another %q at %s; an item belongs to one cluster, "+
		"so add %s to --item if these are different items", column, t.Place(first), column)
}

// units returns each row's item and cluster, −1 where it is blank. The items are nil if each row is one.
func (t *Table) units(u Unit) (items []int, clusters []cluster.ID, err error) {
	if len(u.Item) > 0 || u.Single {
		var n int
		if items, n, err = t.IDs(u.Item...); err != nil {
			return nil, nil, err
		}
		if len(u.Apart) > 0 {
			split(items, n, slices.Max(u.Apart)+1, func(i int) int32 { return int32(u.Apart[i]) })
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

// mean averages an item's n repeats. Ranks and counts of changes rest on ties, so the rounding error
// that would part 0.1 + 0.5 from 0.2 + 0.4, or one order of rows from another, is taken out.
func mean(total numeric.Total, n int32) float64 {
	sum := total.Value()
	if math.IsNaN(sum) {
		sum = total.Plain()
	}
	return shortDecimal(shortDecimal(sum) / float64(n))
}

// shortDecimal returns the decimal of 12 digits from which x differs by rounding alone, or else x.
func shortDecimal(x float64) float64 {
	if math.Abs(x) < 100 && 1024*x == math.Trunc(1024*x) { // which has 12 digits at most
		return x
	}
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
	items := memory.Make[int](0, len(values[0]))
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
