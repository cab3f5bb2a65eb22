package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// An arm is one of the samples that Mean compares: items, or a published rate.
type arm struct {
	name          string
	values, truth []float64 // by item; truth may be nil
	units
	items []int // numbered across the arms; nil if items are not named
	rate  rate
}

// armData are the arms, the reference first.
type armData struct {
	*aligned
	arms   []arm
	binary bool
	notes  result.Notes // on the rows that were dropped
}

// readArms also settles the options' unit.
func readArms(t *table.Table, spec MeanSpec, o *Options) (d armData, err error) {
	cells, names := []int(nil), []string{""}
	if spec.Arm.Column != "" {
		if cells, names, err = t.Arms(spec.Arm); err != nil {
			return d, err
		}
	}
	if d.arms = make([]arm, len(names)); spec.Size.Given() {
		err = d.readRates(t, cells, spec, *o)
	} else {
		*o = o.withUnit(t, cells, len(names), false)
		err = d.readItems(t, cells, spec, *o)
	}
	if err != nil {
		return d, err
	}
	for i, name := range names {
		d.arms[i].name = name
		if empty := len(d.arms[i].values) == 0 && d.arms[i].rate.N == 0; empty && len(names) == 1 {
			return d, errors.New("every row lacks a value that the analysis needs; check the columns named")
		} else if empty {
			return d, fmt.Errorf("every row of the arm %q lacks a value that the analysis needs; "+
				"check the columns named, or leave it out of --arm", name)
		}
	}
	return d, nil
}

func (d *armData) readRates(t *table.Table, cells []int, spec MeanSpec, o Options) error {
	if spec.Truth != "" {
		return fault.Usage("--truth needs a row for each item, and with --n a row is a rate; leave one out")
	}
	if cells == nil {
		cells = make([]int, t.Len())
	}
	rates, dropped, err := readRates(t, cells, len(d.arms), spec.Outcome, spec.Size, o)
	for i, r := range rates {
		d.arms[i].rate = r
	}
	d.aligned, d.binary = &aligned{scale: rateScale()}, true
	noteDropped(&d.notes, dropped, 0, "")
	return err
}

func (d *armData) readItems(t *table.Table, cells []int, spec MeanSpec, o Options) (err error) {
	var columns [][]float64
	if d.aligned, columns, err = readOutcomes(t, o, cells, len(d.arms), spec.Outcome); err != nil {
		return err
	}
	if spec.Truth != "" {
		if columns, err = d.withTruth(t, o, cells, len(d.arms), columns, spec.Truth); err != nil {
			return err
		}
	}
	if cells == nil {
		err = d.align(t, o, nil, 1, columns...)
		if err == nil {
			d.arms[0].take(d.Values, d.units)
		}
	} else {
		err = d.alignArms(t, cells, o, columns)
	}
	if err == nil {
		d.binary = d.scale.binary(d.Values...)
		noteDropped(&d.notes, d.Dropped, 0, "")
	}
	return err
}

// alignArms allows for arms that share few items or none. All go into one cell, where the same id in another arm is
// another item.
func (d *armData) alignArms(t *table.Table, cells []int, o Options, columns [][]float64) (err error) {
	together := memory.Zeros[int](len(cells))
	for i, cell := range cells {
		together[i] = min(cell, 0)
	}
	var ids []int
	if len(o.Item) > 0 && len(d.arms) > 1 {
		ids, _, err = t.IDs(o.Item...)
		o.Apart = cells
	}
	if err := cmp.Or(err, d.align(t, o, together, 1, columns...)); err != nil {
		return err
	}
	byArm := cluster.Set{Of: numeric.Pick(cells, d.Rows[0]), Sizes: make([]int, len(d.arms))}
	for _, arm := range byArm.Of {
		byArm.Sizes[arm]++
	}
	ids = numeric.Pick(ids, d.Rows[0])
	for i, items := range byArm.Members() {
		var values [][]float64
		for _, all := range d.Values {
			values = append(values, numeric.Pick(all, items))
		}
		d.arms[i].take(values, d.pick(items))
		d.arms[i].items = numeric.Pick(ids, items)
	}
	return nil
}

// take gives an arm its outcomes, which any true ones follow.
func (a *arm) take(values [][]float64, u units) {
	if a.values, a.units = values[0], u; len(values) > 1 {
		a.truth = values[1]
	}
}

func sameItems(a, b arm) bool {
	return slices.Equal(slices.Sorted(slices.Values(a.items)), slices.Sorted(slices.Values(b.items)))
}

// sideBySide returns two arms over the items of either, with NaN where one lacks an item.
func sideBySide(a, b arm) (arm, arm) {
	if a.items != nil && slices.Equal(a.items, b.items) && slices.Equal(a.clusters, b.clusters) {
		return a, b
	}
	var inA []int32 // by item, 1 + its place
	if a.items != nil {
		inA = memory.Zeros[int32](1 + max(slices.Max(a.items), slices.Max(b.items)))
	}
	for i, item := range a.items {
		inA[item] = int32(i + 1)
	}
	inA = numeric.Pick(inA, b.items)
	places, own := make([]int, len(b.values)), []int{}
	for i := range places {
		// Ids that start again in each arm may lie in other clusters.
		if inA != nil && inA[i] > 0 && (a.clusters == nil || a.clusters[inA[i]-1] == b.clusters[i]) {
			places[i] = int(inA[i] - 1)
		} else {
			places[i], own = len(a.values)+len(own), append(own, i)
		}
	}
	spread := func(first, second []float64) (x, y []float64) {
		y = absent(len(first) + len(own))
		for i, v := range second {
			y[places[i]] = v
		}
		return slices.Concat(first, absent(len(own))), y
	}
	if a.values, b.values = spread(a.values, b.values); a.truth != nil {
		a.truth, b.truth = spread(a.truth, b.truth)
	}
	a.units = a.join(b.pick(own))
	b.units = a.units
	return a, b
}
