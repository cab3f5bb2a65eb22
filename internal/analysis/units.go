package analysis

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// units say how items were sampled. Either slice may be nil.
type units struct {
	clusters []cluster.ID
	counts   []int
}

func (u units) pick(items []int) units {
	return units{numeric.Pick(u.clusters, items), numeric.Pick(u.counts, items)}
}

// complete leaves out the items that lack a value in either column. If there are none, nothing is copied.
func (u units) complete(x, y []float64) ([]float64, []float64, units) {
	if !numeric.HasNaN(x, y) {
		return x, y, u
	}
	items := table.Complete(x, y)
	return numeric.Pick(x, items), numeric.Pick(y, items), u.pick(items)
}

func (u units) join(other units) units {
	return units{slices.Concat(u.clusters, other.clusters), slices.Concat(u.counts, other.counts)}
}

func (u units) design(o Options) stats.Design {
	d := stats.Design{Counts: u.counts, Scale: o.scale}
	d.Clusters, d.Crossed = cluster.Split(u.clusters)
	return d
}

// name says what is independent.
func (u units) name() string {
	if u.clusters != nil {
		return "cluster"
	}
	return "item"
}

// countClusters returns the number of clusters, in the way that has fewer, or n if there are none.
func countClusters(clusters []cluster.ID, n int) int {
	first, second := cluster.Split(clusters)
	ways, _ := cluster.NewWays(first, second, len(clusters)) // the lengths agree
	for _, set := range ways.Main() {
		n = min(n, len(set.Sizes))
	}
	return n
}

// unitsOf returns the clusters and counts of a grid's items.
func unitsOf(t *table.Table, g *table.Grid, o Options) (u units, err error) {
	if u.clusters = g.Clusters; o.Count == "" {
		return u, nil
	}
	counts, err := t.Numbers(o.Count)
	u.counts = make([]int, g.Items())
	for cell := 0; cell < len(g.Rows) && err == nil; cell++ {
		for item, row := range g.Rows[cell] { // without Item, each is in one cell
			if row >= 0 {
				u.counts[item] = int(counts[row])
			}
		}
	}
	return u, err
}

// Counted prepares a table for Options.Count, and notes the rows that lack a count. It leaves out the rows that stand
// for no item. Counts of an item's repeats become rows, to be averaged, and the options then have no Count.
func Counted(t *table.Table, o *Options, notes *result.Notes) (*table.Table, error) {
	if len(o.Item) > 0 {
		if !o.Average {
			return nil, fault.Usage("--count repeats rows, so an --item would recur; " +
				"leave --item out and give each arm a column, " +
				"or add --repeats mean if the counts are of an item's repeats")
		}
		counted, dropped, err := t.Counted(o.Count)
		o.Count = ""
		noteDropped(notes, dropped, 0, "")
		return counted, err
	}
	counts, err := t.Counts(o.Count, check.MostItems)
	total, dropped := 0.0, 0
	for _, count := range counts {
		if math.IsNaN(count) {
			dropped++
		} else {
			total += count
		}
	}
	if err == nil && (total == 0 || total > check.MostItems) {
		err = fmt.Errorf("the counts in column %q add up to %.0f, and the limit is from 1 to %d; "+
			"check --count and --where", o.Count, total, check.MostItems)
	}
	if err != nil {
		return nil, err
	}
	noteDropped(notes, dropped, 0, "")
	return t.Filter(func(i int) bool { return counts[i] > 0 }), nil
}

// withUnit puts the table's own unit, such as a column of ids, in place of an Item or a Cluster that was not named.
// It is the item where that is needed to pair the n cells, or where it does not recur within a cell. Otherwise it is
// the cluster. cells may be nil for one. A unit with one value in each cell names runs, and is not
// used. In a lone cell that is so only if the rows were picked by it. Beside a named Cluster it can only be the item.
func (o Options) withUnit(t *table.Table, cells []int, n int, paired bool) Options {
	column, ok := t.Unit()
	needsItem := o.Count == "" && (paired || o.Average)
	if !ok || len(o.Item) > 0 || o.Cluster != "" && !needsItem {
		return o
	}
	ids, distinct, err := t.IDs(column)
	if err != nil || distinct == len(ids) {
		return o
	}
	// A unit's cells are the bits of a mask. Cells beyond 64 share theirs, which at worst makes it a cluster.
	seen, first, inCell := memory.Zeros[uint64](distinct), make([]int, n), make([]int, n) // the last counts up to 2
	var within, across bool
	for i, id := range ids {
		cell := 0
		if cells != nil {
			cell = cells[i]
		}
		if cell < 0 {
			continue
		}
		bit := uint64(1) << (cell % 64)
		if inCell[cell] == 0 {
			first[cell], inCell[cell] = id, 1
		} else if first[cell] != id {
			inCell[cell] = 2
		}
		within, across = within || seen[id]&bit != 0, across || seen[id]&^bit != 0
		seen[id] |= bit
	}
	picked := slices.ContainsFunc(o.Selected, func(name string) bool { return table.SameName(name, column) })
	switch {
	case slices.Max(inCell) < 2 && (picked || n > 1 && !across), !within && !across:
		return o
	case o.Cluster != "":
		o.Item, o.unit = []string{column}, "item: "+column
		return o
	case needsItem || o.Count == "" && !within:
		o.Item = []string{column}
	default:
		o.Cluster = column
	}
	o.unit = "unit: " + column
	return o
}

// asClusters is withUnit for an analysis that takes an item's rows apart, and never pairs them.
func (o Options) asClusters(t *table.Table) Options { return o.withUnit(t, nil, 1, false) }
