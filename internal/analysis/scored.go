package analysis

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/auroc"
	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// scored holds the rows of an AUROC analysis that have a class and every score.
type scored struct {
	scores    [][]float64
	positive  []bool
	strata    []int   // nil if all rows are compared
	units             // no clusters if the rows are independent
	inflation float64 // of every variance; 0 for none
	dropped   int     // rows that lack a value
	unpaired  int     // rows whose stratum lacks the other class
}

// readScores also settles the options' unit.
func readScores(t *table.Table, spec AUROCSpec, o *Options) (*scored, error) {
	var cells []int
	var err error
	named := spec.Label.Reference != "" || spec.Label.Other != ""
	if named {
		if cells, err = t.Sides(spec.Label); err != nil {
			return nil, err
		}
		if slices.Contains(cells, table.LeftOut) {
			t = t.Filter(func(i int) bool { return cells[i] != table.LeftOut })
			cells = slices.DeleteFunc(cells, func(cell int) bool { return cell == table.LeftOut })
		}
	}
	d := &scored{}
	for _, name := range spec.Scores {
		scores, err := t.Outcomes(name)
		if err != nil {
			return nil, err
		}
		d.scores = append(d.scores, scores)
	}
	if !named {
		if len(spec.Strata) == 0 && d.takeWhole(t, spec.Label.Column, *o) {
			return d, nil
		}
		if cells, err = classes(t, spec.Label); err != nil {
			return nil, err
		}
	}
	for _, scores := range d.scores {
		for i, score := range scores {
			if math.IsNaN(score) {
				cells[i] = table.Missing
			}
		}
	}
	*o = o.withUnit(t, cells, 2, false)
	return d, d.align(t, cells, spec.Strata, *o)
}

// takeWhole uses the columns as they are if the rows are independent and complete, which spares
// millions of rows a copy.
func (d *scored) takeWhole(t *table.Table, label string, o Options) bool {
	if _, hasUnit := t.Unit(); hasUnit || len(o.Item) > 0 || o.Cluster != "" || o.Count != "" {
		return false
	}
	classOf, codes, err := plainClasses(t, label)
	hasGaps := func(scores []float64) bool { return check.Ordered(scores) != nil }
	if err != nil || slices.Contains(classOf, table.Missing) || slices.ContainsFunc(d.scores, hasGaps) {
		return false
	}
	positive := make([]bool, len(codes))
	for i, code := range codes {
		positive[i] = classOf[code] == 1
	}
	d.positive = positive
	return true
}

// align keeps the rows that have a class. An item with several rows is a cluster, unless its rows in a
// class and stratum are to be averaged, which still leaves it a cluster if it has several of those.
func (d *scored) align(t *table.Table, cells []int, strataColumns []string, o Options) error {
	u := o.Unit
	var strata []int
	if len(strataColumns) > 0 {
		var err error
		if strata, _, err = t.GroupIDs(strataColumns...); err != nil {
			return err
		}
	}
	for i, stratum := range strata {
		if stratum < 0 {
			cells[i] = table.Missing
		}
	}
	// This also refuses an item that lies in two clusters.
	averaged := table.Unit{Item: u.Item, Cluster: u.Cluster, Crossed: u.Crossed, Average: true}
	byItem, err := t.Align(averaged, cells, 2, d.scores...)
	if err != nil {
		return err
	}
	d.dropped = byItem.Dropped
	// Unless items are averaged, each row is an observation. So it is where each item has just one.
	g := byItem
	if byItem.Items() < len(cells)-d.dropped && (!u.Average || strata != nil) {
		if g, err = d.observations(t, cells, strataColumns, u); err != nil {
			return err
		}
	}
	own, err := unitsOf(t, g, o)
	if err != nil {
		return err
	}
	n, rows := len(d.scores), memory.Make[int32](0, len(cells))
	items := [2][]int{g.Complete(0), g.Complete(n)}
	for class := range 2 {
		for _, item := range items[class] {
			rows = append(rows, g.Rows[class][item])
		}
	}
	for k := range d.scores {
		d.scores[k] = memory.Make[float64](0, len(rows))
		for class := range 2 {
			for _, item := range items[class] {
				d.scores[k] = append(d.scores[k], g.Values[class*n+k][item])
			}
		}
	}
	d.positive = slices.Concat(make([]bool, len(items[0])), slices.Repeat([]bool{true}, len(items[1])))
	d.strata, d.units = numeric.Pick(strata, rows), own.pick(items[0]).join(own.pick(items[1]))
	if u.Cluster == "" && byItem.Items() != len(rows) {
		ids, _, _ := t.IDs(u.Item...) // Align has read them
		d.clusters = cluster.OneWay(numeric.Pick(ids, rows))
	}
	return d.keepPaired(strataColumns)
}

// observations aligns the rows that have an item: each by itself, or averaged within its item and stratum.
func (d *scored) observations(t *table.Table, cells []int, strataColumns []string, u table.Unit) (*table.Grid, error) {
	items, _, _ := t.IDs(u.Item...) // Align has read them
	for i, item := range items {
		if item < 0 {
			cells[i] = table.Missing
		}
	}
	observation := table.Unit{Cluster: u.Cluster, Crossed: u.Crossed}
	if u.Average {
		observation.Item, observation.Average = slices.Concat(u.Item, strataColumns), true
	}
	return t.Align(observation, cells, 2, d.scores...)
}

// keepPaired drops the rows whose stratum lacks the other class, since they are compared with nothing.
func (d *scored) keepPaired(strataColumns []string) error {
	if d.strata == nil || !slices.Contains(d.positive, true) || !slices.Contains(d.positive, false) {
		return nil
	}
	holds := map[int][2]bool{}
	for i, stratum := range d.strata {
		held := holds[stratum]
		holds[stratum] = [2]bool{held[0] || !d.positive[i], held[1] || d.positive[i]}
	}
	kept := indicesWhere(len(d.strata), func(i int) bool { return holds[d.strata[i]] == [2]bool{true, true} })
	if kept == nil {
		return fmt.Errorf("no value of %s has rows of both classes, so nothing can be compared within one; "+
			"give --strata a column that the classes share", table.List(strataColumns, 8))
	}
	d.unpaired = len(d.strata) - len(kept)
	for k, scores := range d.scores {
		d.scores[k] = numeric.Pick(scores, kept)
	}
	d.positive = numeric.Pick(d.positive, kept)
	d.strata = numeric.Pick(d.strata, kept)
	d.units = d.pick(kept)
	return nil
}

func (d *scored) design() auroc.Design {
	design := auroc.Design{Positive: d.positive, Strata: d.strata, Counts: d.counts, Inflation: d.inflation}
	design.Clusters, design.Crossed = cluster.Split(d.clusters)
	return design
}

// noteUnpaired counts the rows that strata left without a comparison.
func (d *scored) noteUnpaired(notes *result.Notes) {
	if d.unpaired > 0 {
		notes.Add("one_class_strata", "left out %s whose stratum has only one class, "+
			"so the result says nothing of them: "+
			"drop those strata with --where, or use coarser ones", phrase.Counted(d.unpaired, "row"))
	}
}

// within prefixes a method with the strata, if there are any.
func within(strata []string, method string) string {
	if len(strata) == 0 {
		return method
	}
	return "within " + strings.Join(strata, " × ") + "; " + method
}
