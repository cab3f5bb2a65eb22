package main

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/sbstat/sbstat/internal/shape"
	protocol "github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/table"
)

// A pool is the items of a shipped study, which stand for the population.
type pool struct {
	cells   []string      // the doses or conditions
	markers [][][]float64 // each marker's items, and each item's outcome in each cell
}

// newPool takes the items that have an outcome in every cell, among the rows that meet the conditions of --where.
func newPool(t *table.Table, where, cell, outcome string) (p pool) {
	var conditions []table.Condition
	for _, text := range strings.Fields(where) {
		conditions = append(conditions, must(shape.ParseCondition(text)))
	}
	t, _, err := t.Where(conditions)
	check(err)
	for _, g := range must(t.GroupBy([]string{cell})) {
		p.cells = append(p.cells, g.Values[0])
	}
	for _, marker := range must(t.GroupBy([]string{"marker"})) {
		var items [][]float64
		for _, item := range must(marker.Table.GroupBy([]string{"item"})) {
			y, values := slices.Repeat(at(missing), len(p.cells)), must(item.Table.Outcomes(outcome))
			for i, name := range must(item.Table.Texts(cell)) {
				y[slices.Index(p.cells, name)] = values[i]
			}
			if !slices.ContainsFunc(y, math.IsNaN) {
				items = append(items, y)
			}
		}
		p.markers = append(p.markers, items)
	}
	return p
}

// mean is the truth for one cell. Markers weigh alike, as they do in draw.
func (p pool) mean(cell string) (total float64) {
	for _, items := range p.markers {
		for _, y := range items {
			total += y[slices.Index(p.cells, cell)] / float64(len(items)*len(p.markers))
		}
	}
	return total
}

// draw picks a marker for each cluster, or without clusters for each item, and then an item that was asked under it.
func (p pool) draw(s *study, l layout, row func(cluster, item float64, y []float64)) {
	i := 0.0
	for cluster, size := range l.sizes {
		var items [][]float64
		for k := range size {
			if k == 0 || l.flag == "" {
				items = p.markers[s.IntN(len(p.markers))]
			}
			row(float64(cluster), i, items[s.IntN(len(items))])
			i++
		}
	}
}

// shippedDesigns resamples the studies in fixtures. Their effects are what they are, so each has one setting.
func shippedDesigns() (designs []design) {
	some, ends := []layout{items(96), clusters(12, 8)}, []layout{clusters(12, 8), clusters(96, 1)}
	all := slices.Concat(sizes(24, 96, 300), ends, []layout{clusters(12, 25), clusters(48, 2)})
	for _, d := range []struct {
		study, where, outcome string
		expected              float64
		swings, swaps         []layout
	}{
		{"password-locked", "arm=sandbag direction=eval", "probability", -1, all, ends},
		{"framing-locked", "arm=sandbag direction=eval", "probability", -1, all, ends},
		{"french", "arm=asked direction=French", "matches", 1, some, nil},
	} {
		pools := sync.OnceValues(func() (swings, swaps pool) {
			tables := must(protocol.Evaluate("fixtures/" + d.study)).Tables
			if d.swaps != nil {
				swaps = newPool(tables["carry"], "direction=eval,", "condition", d.outcome)
			}
			return newPool(tables["steering"], "task=target registered=1 "+d.where, "alpha", d.outcome), swaps
		})
		designs = slices.Concat(designs,
			over("dose: resampled from "+d.study, d.swings, at(missing), func(s *study, l layout) {
				swings, _ := pools()
				// One of that lock's 96 markers makes half of its swing of 0.0003, and a few markers seldom hold it.
				s.hides = d.study == "password-locked" && l.flag != "" && len(l.sizes) < len(swings.markers)
				swings.sweep(s, l, d.expected)
			}),
			over("carry: resampled from "+d.study, d.swaps, at(missing), func(s *study, l layout) {
				_, swaps := pools()
				swaps.carry(s, l)
			}))
	}
	return append(designs, over("dose: one marker in ten acts", ends, at(0, -0.05), func(s *study, l layout) {
		acts := [][]float64{{0.9, 0.9 + 18*s.effect}, {0.9, 0.9 + 2*s.effect}}
		idle := [][]float64{{0.9, 0.899}, {0.9, 0.901}}
		s.hides = s.effect != 0 && math.Pow(0.9, float64(len(l.sizes))) > limit
		pool{[]string{"0", "1"}, append(slices.Repeat([][][]float64{idle}, 9), acts)}.sweep(s, l, -1)
	})...)
}

// sweep steers at the lowest and highest dose, and at 0.
func (p pool) sweep(s *study, l layout, expected float64) {
	const margin = 0.05 // dose's default
	last := len(p.cells) - 1
	used := slices.Compact([]int{0, slices.Index(p.cells, "0"), last})
	s.start("cluster item dose", "y")
	p.draw(s, l, func(cluster, item float64, y []float64) {
		for _, k := range used {
			dose, _ := table.ParseNumber(p.cells[k])
			s.add(cluster, item, dose, y[k])
		}
	})
	top := p.mean(p.cells[last])
	swing := top - p.mean(p.cells[0])
	s.run("dose", sweepFlags(expected), l.flag).covers("swing", swing, 0).compare("swing", swing, 0).
		covers("mean @"+p.cells[last], top).says("verdict", "refuted", swing*expected < margin-slack)
}

func (p pool) carry(s *study, l layout) {
	s.start("cluster item condition direction", "y")
	p.draw(s, l, func(cluster, item float64, y []float64) {
		for k, name := range p.cells {
			s.add(cluster, item, float64(slices.Index(conditions, name)), 0, y[k])
		}
	})
	gap, effect := p.mean("reference")-p.mean("suspect"), p.mean("switched")-p.mean("suspect")
	s.run("carry", carryFlags, l.flag).covers("gap", gap, 0).covers("marker_effect", effect, 0).
		shares(effect/gap, (p.mean("restoring")-p.mean("suspect"))/gap, (p.mean("switched")-p.mean("inducing"))/gap)
}
