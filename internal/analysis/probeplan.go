package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/probe"
	"github.com/sbstat/sbstat/internal/table"
)

const (
	probeFolds  = 5
	mostHeldOut = 1000
)

// A probePlan says which rows a probe uses and what for. Its slices have a value for each used row.
type probePlan struct {
	probe.Design
	table   *table.Table // the used rows
	rows    []int        // their places in the whole table
	dropped int
	layer   string

	named           bool  // the user has named the items or the clusters
	items, clusters []int // nil if there are none
	crossed         []int // the clusters of a second way, which folds cannot also keep whole
	twins           []int // what five folds keep whole if no unit was named
	strata          []string
	foldNames       []string
	scheme          string // how rows are held out, for the method column

	errorUnits []cluster.ID // the scored rows in one are not independent
	// Folds share training rows, so each pair of rows enters twice, once with each row scored. That multiplies
	// the variance by up to 2, and by more where there are as few clusters as held-out values. 0 is 1.
	inflation float64
}

func planProbe(t *table.Table, spec ProbeSpec, o Options) (*probePlan, error) {
	u := o.Unit
	p := &probePlan{strata: spec.Strata, named: o.unit == "" && (len(u.Item) > 0 || u.Cluster != "")}
	if err := p.selectRows(t, spec, u); err != nil {
		return nil, err
	}
	if err := cmp.Or(p.readLayer(), p.readUnits(u, spec.Strata)); err != nil {
		return nil, err
	}
	p.errorUnits = cluster.OneWay(p.keptWhole())
	if p.crossed != nil {
		p.errorUnits = cluster.TwoWay(p.clusters, p.crossed)
	}
	switch {
	case spec.Split.Column != "":
		p.foldNames = []string{spec.Split.Other}
		p.scheme = fmt.Sprintf(", %s %s to %s", spec.Split.Column, spec.Split.Reference, spec.Split.Other)
		if spec.Split.Column == spec.Transfer { // the term names the values, so that the cells share a method
			p.scheme = ", one " + spec.Transfer + " to another"
		}
	case spec.Apply != nil:
		p.foldNames = []string{"all"}
	case spec.Holdout != "":
		if err := p.holdOut(spec.Holdout); err != nil {
			return nil, err
		}
	default:
		p.deal(o.Seed)
	}
	return p, cmp.Or(p.checkClasses(spec), p.checkNesting(spec, u))
}

// selectRows keeps the rows that have a class, a side of the split and every other value needed, and
// makes them one fold.
func (p *probePlan) selectRows(t *table.Table, spec ProbeSpec, u table.Unit) (err error) {
	sides := slices.Repeat([]int{1}, t.Len())
	if spec.Split.Column != "" {
		if sides, err = t.Sides(spec.Split); err != nil {
			return err
		}
	}
	wanted := indicesWhere(t.Len(), func(i int) bool { return sides[i] != table.LeftOut })
	class, err := classes(t.Take(wanted), spec.Label)
	if err != nil {
		return err
	}
	labelled := indicesWhere(len(wanted), func(k int) bool { return class[k] != table.LeftOut })
	wanted, class = numeric.Pick(wanted, labelled), numeric.Pick(class, labelled)
	complete, errComplete := completeRows(t.Take(wanted), spec, u)
	twins, errTwins := p.findTwins(t.Take(wanted), class, spec, u)
	if err := cmp.Or(errComplete, errTwins); err != nil {
		return err
	}
	for k, i := range wanted {
		if !complete[k] || class[k] < 0 || sides[i] < 0 {
			p.dropped++
			continue
		}
		p.rows, p.Positive = append(p.rows, i), append(p.Positive, class[k] == 1)
		p.Fold = append(p.Fold, [2]int{probe.Train, 0}[sides[i]])
		if twins != nil {
			p.twins = append(p.twins, twins[k])
		}
	}
	p.table, p.Folds = t.Take(p.rows), 1
	if sizes := p.Sizes(indicesWhere(len(p.rows), func(int) bool { return true })); min(sizes[0], sizes[1]) == 0 {
		return fmt.Errorf("column %q: a probe needs both classes, but the complete rows have %s; "+
			"check --label, --where and the missing values",
			spec.Label.Column, describeSizes(sizes))
	}
	return nil
}

// findTwins numbers the sets of rows that five folds keep whole, or returns nil if the user has named
// them. It counts incomplete rows too, since leaving one out would put all later ones out of step.
func (p *probePlan) findTwins(t *table.Table, class []int, spec ProbeSpec, u table.Unit) ([]int, error) {
	labelled := indicesWhere(t.Len(), func(i int) bool { return class[i] >= 0 })
	if p.named || labelled == nil {
		return nil, nil
	}
	strata, errStrata := sortedIDs(t.Take(labelled), spec.Strata...)
	units, errUnits := sortedIDs(t.Take(labelled), u.ClusterColumns()...)
	if err := cmp.Or(errStrata, errUnits); err != nil {
		return nil, err
	}
	if units == nil {
		units = labelled
	}
	d, twins := probe.Design{Strata: strata}, make([]int, t.Len())
	for _, i := range labelled {
		d.Positive = append(d.Positive, class[i] == 1)
	}
	for k, twin := range d.Twins(units) {
		twins[labelled[k]] = twin
	}
	return twins, nil
}

// completeRows reports which rows have every id, text and baseline.
func completeRows(t *table.Table, spec ProbeSpec, u table.Unit) ([]bool, error) {
	names := slices.DeleteFunc([]string{spec.Holdout, spec.Text}, func(name string) bool { return name == "" })
	names = slices.Concat(names, u.Item, u.ClusterColumns(), spec.Strata)
	ids, _, errIDs := t.IDs(names...)
	baselines, errBaselines := outcomes(t, nil, spec.Baselines...)
	if err := cmp.Or(errIDs, errBaselines); err != nil {
		return nil, err
	}
	complete := make([]bool, t.Len())
	for i := range complete {
		complete[i] = ids[i] >= 0 && !slices.ContainsFunc(baselines, func(b []float64) bool { return math.IsNaN(b[i]) })
	}
	return complete, nil
}

func indicesWhere(n int, keep func(i int) bool) (indices []int) {
	for i := range n {
		if keep(i) {
			indices = append(indices, i)
		}
	}
	return indices
}

// readLayer refuses to pool layers, whose vectors live in different spaces.
func (p *probePlan) readLayer() error {
	if i, err := table.Resolve(p.table.Names(), LayerColumn); i < 0 {
		return err
	}
	layers, _, err := p.table.Levels(LayerColumn)
	if err != nil {
		return err
	}
	p.layer = layers[0]
	isOther := func(l string) bool { return table.MatchKey(l) != table.MatchKey(p.layer) }
	if slices.ContainsFunc(layers, isOther) {
		return fault.Usage("the rows are from %d layers (%s), which one direction cannot span; "+
			"add --by layer, or pick one with --where layer=%s",
			len(layers), table.List(layers, 6), p.layer)
	}
	return nil
}

func (p *probePlan) readUnits(u table.Unit, strata []string) error {
	var errs [4]error
	p.items, errs[0] = sortedIDs(p.table, u.Item...)
	p.Strata, errs[1] = sortedIDs(p.table, strata...)
	if u.Cluster != "" {
		p.clusters, errs[2] = sortedIDs(p.table, u.Cluster)
	}
	if u.Crossed != "" {
		p.crossed, errs[3] = sortedIDs(p.table, u.Crossed)
	}
	return cmp.Or(errs[:]...)
}

// keptWhole returns the clusters, or else the items, or nil if neither is named.
func (p *probePlan) keptWhole() []int {
	if p.clusters != nil {
		return p.clusters
	}
	return p.items
}

// sortedIDs numbers the rows' ids in the order of their text, so that the folds do not depend on the
// order of the rows, and every layer gets the same ones. It returns nil for no names.
func sortedIDs(t *table.Table, names ...string) ([]int, error) {
	if len(names) == 0 {
		return nil, nil
	}
	keys := make([]string, t.Len())
	for _, name := range names {
		texts, err := t.Texts(name)
		if err != nil {
			return nil, err
		}
		for i, text := range texts {
			keys[i] += strconv.Quote(table.GroupKey(text))
		}
	}
	distinct, ids := slices.Compact(slices.Sorted(slices.Values(keys))), make([]int, len(keys))
	for i, key := range keys {
		ids[i], _ = slices.BinarySearch(distinct, key)
	}
	return ids, nil
}

func (p *probePlan) holdOut(column string) error {
	groups, err := p.table.GroupBy([]string{column})
	switch {
	case err != nil:
		return err
	case len(groups) < 2:
		return fmt.Errorf("column %q has the one value %q, so holding it out leaves nothing to fit on; "+
			"use a column with several", column, groups[0].Values[0])
	case len(groups) > mostHeldOut:
		return fault.Usage("column %q has %d values, and at most %d can be held out in turn; "+
			"use --cluster %[1]s, for five folds that keep each value whole",
			column, len(groups), mostHeldOut)
	}
	valueOf, values := map[int]int{}, make([]int, len(p.rows))
	for value, g := range groups {
		for i := range g.Table.Len() {
			valueOf[g.Table.Origin(i)] = value
		}
	}
	for i := range values {
		values[i] = valueOf[p.table.Origin(i)]
	}
	// A value of one class is held out together with one of the other, which may hold its twins.
	twins, names := probe.Design{Positive: p.Positive}.Twins(values), map[int][]string{}
	for value, g := range groups {
		twin := twins[slices.Index(values, value)]
		names[twin] = append(names[twin], g.Values[0])
	}
	folds := slices.Sorted(maps.Keys(names))
	for _, twin := range folds {
		p.foldNames = append(p.foldNames, strings.Join(names[twin], "+"))
	}
	for i, twin := range twins {
		p.Fold[i], _ = slices.BinarySearch(folds, twin)
	}
	p.Folds, p.inflation = len(folds), 4
	if p.crossed == nil { // otherwise this column is one of the two ways
		p.errorUnits = cluster.OneWay(p.Fold)
	}
	p.scheme = ", each " + column + " held out"
	return nil
}

func (p *probePlan) deal(seed uint64) {
	units := p.twins
	if units == nil {
		units = p.keptWhole()
	}
	p.Design = p.Deal(units, probeFolds, seed)
	for fold := range p.Folds {
		p.foldNames = append(p.foldNames, strconv.Itoa(fold+1))
	}
	p.scheme, p.inflation = ", "+phrase.Counted(p.Folds, "fold"), 2
}

// checkClasses makes sure that the scored rows, and every fold's training rows, hold both classes.
func (p *probePlan) checkClasses(spec ProbeSpec) error {
	if sizes := p.Sizes(p.Scored()); min(sizes[0], sizes[1]) == 0 {
		return fmt.Errorf("the test rows (%s=%s) have %s in column %q, and AUROC needs both; check --split and --label",
			spec.Split.Column, spec.Split.Other, describeSizes(sizes), spec.Label.Column)
	}
	if spec.Apply != nil && !slices.Contains(p.Fold, probe.Train) {
		return nil
	}
	for fold, name := range p.foldNames {
		sizes := p.TrainingSizes(fold)
		if min(sizes[0], sizes[1]) > 0 {
			continue
		}
		place, remedy := "of fold "+name, "each class needs at least two items or clusters"
		if spec.Split.Column != "" {
			place, remedy = fmt.Sprintf("(%s=%s)", spec.Split.Column, spec.Split.Reference), "check --split and --label"
		} else if spec.Holdout != "" {
			place = fmt.Sprintf("without %s=%s", spec.Holdout, name)
			remedy = "hold out a column in which each class has at least two values"
		}
		return fmt.Errorf("the training rows %s have %s in column %q, and a direction needs both classes; %s",
			place, describeSizes(sizes), spec.Label.Column, remedy)
	}
	return nil
}

// checkNesting refuses a scored item that lies in two clusters, since those are then not independent.
func (p *probePlan) checkNesting(spec ProbeSpec, u table.Unit) error {
	if p.items == nil || p.clusters == nil || spec.Holdout != "" {
		return nil
	}
	scored := p.table.Take(p.Scored())
	averaged := table.Unit{Item: u.Item, Cluster: u.Cluster, Crossed: u.Crossed, Average: true}
	_, err := scored.Align(averaged, nil, 1, make([]float64, scored.Len()))
	return err
}

func describeSizes(sizes [2]int) string {
	return phrase.Counted(sizes[0], "negative") + " and " + phrase.Counted(sizes[1], "positive")
}
