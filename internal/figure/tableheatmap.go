package figure

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/plots"
)

// mostCells bounds a heatmap before its grid is made, since two columns of ids would make a vast one.
const mostCells = 250_000

// readCells reads a heatmap's columns, and returns the rows that have a place and a value.
func (d *drawing) readCells() (rows []int, err error) {
	if d.values, err = d.t.Outcomes(d.Value); err != nil {
		return nil, err
	}
	x, y := slices.Index(d.t.Names(), d.X), slices.Index(d.t.Names(), d.Y)
	var placed []int
	for i, value := range d.values {
		if d.t.Cell(i, x) != "" && d.t.Cell(i, y) != "" {
			placed = append(placed, i)
			if !math.IsNaN(finite(value)) {
				rows = append(rows, i)
			}
		}
	}
	if rows == nil {
		return nil, fmt.Errorf("no row has all of %q, %q and %q; choose columns that are filled in", d.X, d.Y, d.Value)
	}
	if dropped := d.t.Len() - len(rows); dropped > 0 {
		d.notes.Add("dropped_rows", "%d of %d rows are not drawn, since %q, %q or %q is empty or infinite there",
			dropped, d.t.Len(), d.X, d.Y, d.Value)
	}
	d.x, d.y = d.levels(d.X, placed, false), d.levels(d.Y, placed, true)
	if nx, ny := len(d.x.categories), len(d.y.categories); nx*ny > mostCells {
		return nil, fmt.Errorf("%q and %q have %d and %d values, too many for a heatmap; keep to %d cells",
			d.X, d.Y, nx, ny, mostCells)
	}
	return rows, nil
}

// levels makes categories of any column. Numbers are sorted, and with upwards the highest is first, at the top.
func (d *drawing) levels(column string, rows []int, upwards bool) coordinate {
	c, parts := coordinate{values: make([]float64, d.t.Len())}, d.split(rows, column)
	if upwards && !slices.ContainsFunc(parts, func(p part) bool { return !isNumber(p.values[0]) }) {
		slices.Reverse(parts)
	}
	for i, p := range parts {
		c.categories = append(c.categories, contrast(signed(p.values[0])))
		for _, row := range p.rows {
			c.values[row] = float64(i)
		}
	}
	return c
}

// heatmap draws one part's cells. A cell is bold if its interval leaves out the centre.
func (d *drawing) heatmap(of part) (plots.Panel, error) {
	measure, centres := d.measure(d.Value, of.rows)
	h := newHeatmap(measure, len(d.y.categories), len(d.x.categories))
	alike := d.drawn // the values that share this panel's colours
	if slices.Contains(d.By, "statistic") {
		alike = numeric.Pick(d.values, of.rows)
	}
	switch low, high := rangeOf(alike); {
	case centres != nil:
		h.Centre = &centres[0]
	case low < 0 && high > 0:
		h.Centre = new(0.0)
	}
	p := plots.Panel{
		X:       plots.Axis{Label: Heading(d.X), Categories: d.x.categories},
		Y:       plots.Axis{Label: Heading(d.Y), Categories: d.y.categories},
		Heatmap: h,
	}
	owner := map[[2]int]int{}
	for _, row := range of.rows {
		i, j := int(d.y.values[row]), int(d.x.values[row])
		if earlier, taken := owner[[2]int{i, j}]; taken {
			return p, d.errRepeated(earlier, row, "cell", d.X+","+d.Y)
		}
		owner[[2]int{i, j}], h.Values[i][j] = row, d.values[row]
		if d.low != nil && h.Centre != nil {
			stress(h, i, j, d.low[row], d.high[row])
		}
	}
	if h.Centre != nil {
		p.Caption = "White is " + plain(*h.Centre) + "."
	}
	if h.Bold != nil {
		p.Caption += " " + boldCells(d.intervalName(), *h.Centre)
	}
	return p, nil
}

// newHeatmap returns one whose cells are all empty.
func newHeatmap(scale plots.Axis, rows, columns int) *plots.Heatmap {
	h := &plots.Heatmap{Scale: scale}
	for range rows {
		h.Values = append(h.Values, slices.Repeat([]float64{math.NaN()}, columns))
	}
	return h
}

// stress makes a cell bold if it has an interval, and that leaves out the heatmap's centre.
func stress(h *plots.Heatmap, i, j int, low, high float64) {
	if math.IsNaN(low) || math.IsNaN(high) {
		return
	}
	for len(h.Bold) < len(h.Values) {
		h.Bold = append(h.Bold, make([]bool, len(h.Values[0])))
	}
	h.Bold[i][j] = low > *h.Centre || high < *h.Centre
}

func boldCells(interval string, centre float64) string {
	return fmt.Sprintf("Bold marks a cell whose own %s excludes %s.", interval, plain(centre))
}

// errRepeated refuses two rows for one bar or cell, which has room for one value.
func (d *drawing) errRepeated(a, b int, shape, by string) error {
	columns := phrase.Joined(",", by, strings.Join(d.Series, ","), strings.Join(d.By, ","))
	return d.t.Errorf(b, "this row and %s would be the same %s%s; to draw means, pipe in `sbstat mean --by %s`",
		d.t.Place(a), shape, d.remedy(a, b), columns)
}
