package figure

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/table"
)

// A coordinate is a column as places on an axis. A missing cell is NaN.
type coordinate struct {
	values     []float64
	categories []string // nil if the column holds numbers
}

// read parses the columns and returns the rows that can be drawn.
func (d *drawing) read() (rows []int, err error) {
	if err := d.resolve(); err != nil {
		return nil, err
	}
	if d.t.Len() == 0 {
		return nil, errors.New("there are no rows to draw; check the input and --where")
	}
	estimates := slices.Contains([]string{d.X, d.Y, d.Value}, "estimate") && (d.Kind == Bars || d.Kind == Heatmap)
	if estimates && d.Low == "" && d.unnamed("ci_low") && d.unnamed("ci_high") {
		d.Low, d.High = "ci_low", "ci_high"
	}
	if d.Low != "" {
		if d.low, err = d.t.Numbers(d.Low); err != nil {
			return nil, err
		}
		if d.high, err = d.t.Numbers(d.High); err != nil {
			return nil, err
		}
	}
	switch d.Kind {
	case Distribution:
		return d.readScores()
	case Heatmap:
		rows, err = d.readCells()
		d.drawn = numeric.Pick(d.values, rows)
		return rows, err
	}
	return d.readPoints()
}

// readPoints reads the columns of lines, points or bars.
func (d *drawing) readPoints() (rows []int, err error) {
	if err := d.readCoordinates(); err != nil {
		return nil, err
	}
	var bare, outside []int
	for i := range d.t.Len() {
		x, y := d.x.values[i], d.y.values[i]
		if math.IsNaN(finite(x)) {
			continue
		}
		if math.IsNaN(finite(y)) {
			if !d.isForest() && (x > 0 || !d.LogX) {
				d.gaps = append(d.gaps, i)
			}
			continue
		}
		if err := d.checkRow(i); err != nil {
			return nil, d.t.Errorf(i, "%w", err)
		}
		rows = append(rows, i)
		if d.isForest() {
			y = x
		}
		if d.low != nil && math.IsNaN(d.low[i]) != math.IsNaN(d.high[i]) {
			bare = append(bare, i)
		} else if d.low != nil && (y < d.low[i] || y > d.high[i]) {
			outside = append(outside, i)
		}
	}
	if rows == nil {
		return nil, fmt.Errorf("no row has both %q and %q; choose columns that are filled in", d.X, d.Y)
	}
	if dropped := d.t.Len() - len(rows); dropped > 0 {
		d.notes.Add("dropped_rows", "%d of %d rows are not drawn, since %q or %q is empty or infinite there",
			dropped, d.t.Len(), d.X, d.Y)
	}
	if bare != nil {
		d.notes.Add("half_interval", "a row with only one limit is drawn without its interval (%d in all, first %s)",
			len(bare), d.t.Place(bare[0]))
	}
	if outside != nil {
		d.notes.Add("outside_interval",
			"a value lies outside its interval (%d in all, first %s); check that --low and --high are its limits",
			len(outside), d.t.Place(outside[0]))
	}
	d.x.keep(rows)
	d.y.keep(rows)
	if d.Kind == Bars && !d.isForest() {
		d.x = d.levels(d.X, rows, false)
	}
	return rows, nil
}

// readCoordinates lets one of the two columns be text. Since a slip in a column of numbers would
// make it text, that is an error in Y and gets a note in X.
func (d *drawing) readCoordinates() error {
	var xErr, yErr error
	d.x.values, xErr = d.t.Numbers(d.X)
	d.y.values, yErr = d.t.Outcomes(d.Y)
	var someNumbers bool
	switch {
	case yErr != nil:
		d.y, someNumbers = d.categorise(d.Y)
		if someNumbers || xErr != nil {
			return yErr
		}
	case xErr != nil:
		d.x, someNumbers = d.categorise(d.X)
		if someNumbers && d.Kind != Bars {
			d.notes.Add("text_x", "%q mixes numbers and text, so its values are evenly spaced categories (%v)",
				d.X, xErr)
		}
	}
	if d.LogX && d.x.categories != nil || d.LogY && d.isForest() {
		return fault.Usage("a column of text cannot be on a log axis; leave out --log-x or --log-y")
	}
	return nil
}

// categorise numbers a column's values as first seen. An empty cell is missing, and no category.
func (d *drawing) categorise(column string) (c coordinate, someNumbers bool) {
	col := slices.Index(d.t.Names(), column)
	index := map[string]float64{"": math.NaN()}
	for i := range d.t.Len() {
		cell := d.t.Cell(i, col)
		if _, seen := index[cell]; !seen {
			index[cell] = float64(len(c.categories))
			c.categories = append(c.categories, cell)
			someNumbers = someNumbers || isNumber(cell)
		}
		c.values = append(c.values, index[cell])
	}
	return c, someNumbers
}

// keep drops the categories that none of the rows has.
func (c *coordinate) keep(rows []int) {
	if c.categories == nil {
		return
	}
	var kept []string
	index := map[float64]float64{}
	for _, row := range rows {
		old := c.values[row]
		if _, seen := index[old]; !seen {
			index[old] = float64(len(kept))
			kept = append(kept, c.categories[int(old)])
		}
		c.values[row] = index[old]
	}
	c.categories = kept
}

// checkRow refuses a row that has no place on the axes. An x of 0 on a log axis passes, and becomes a level.
func (d *drawing) checkRow(i int) error {
	x, y := d.x.values[i], d.y.values[i]
	switch {
	case d.low != nil && d.low[i] > d.high[i]:
		return fmt.Errorf("%q is %g, above %q, which is %g; swap --low and --high, or correct the row",
			d.Low, d.low[i], d.High, d.high[i])
	case d.LogX && (x < 0 || d.isForest() && (x == 0 || d.low != nil && d.low[i] <= 0)):
		return fmt.Errorf("a log axis cannot show this row's %q; leave out --log-x, or the row with --where", d.X)
	case d.LogY && (y <= 0 || d.low != nil && d.low[i] <= 0):
		return fmt.Errorf("a log axis cannot show this row's %q or its interval; "+
			"leave out --log-y, or the row with --where", d.Y)
	}
	return nil
}

// A part is the rows that agree in some columns.
type part struct {
	values []string
	rows   []int
}

// split divides rows by columns: in numeric order if all their values are numbers, else as first seen.
func (d *drawing) split(rows []int, columns ...string) []part {
	if len(columns) == 0 {
		return []part{{rows: rows}}
	}
	var parts []part
	col := slices.Index(d.t.Names(), columns[0])
	index := map[string]int{}
	numeric := true
	for _, row := range rows {
		cell := d.t.Cell(row, col)
		i, seen := index[cell]
		if !seen {
			i = len(parts)
			index[cell] = i
			numeric = numeric && isNumber(cell)
			parts = append(parts, part{values: []string{cell}})
		}
		parts[i].rows = append(parts[i].rows, row)
	}
	if numeric {
		byNumber := func(a, b part) int { return cmp.Compare(numberIn(a.values[0]), numberIn(b.values[0])) }
		slices.SortStableFunc(parts, byNumber)
	}
	var all []part
	for _, outer := range parts {
		for _, inner := range d.split(outer.rows, columns[1:]...) {
			all = append(all, part{slices.Concat(outer.values, inner.values), inner.rows})
		}
	}
	return all
}

// numberIn returns NaN for a cell that is missing or no number.
func numberIn(cell string) float64 {
	if x, ok := table.ParseNumber(cell); ok {
		return x
	}
	return math.NaN()
}

func isNumber(cell string) bool { return !math.IsNaN(numberIn(cell)) }

// resolve respells the spec's columns as the table has them.
func (d *drawing) resolve() error {
	if err := d.Check(); err != nil {
		return err
	}
	d.Series, d.By = slices.Clone(d.Series), slices.Clone(d.By)
	columns := []*string{&d.X, &d.Y, &d.Value, &d.Low, &d.High}
	columns = slices.DeleteFunc(columns, func(column *string) bool { return *column == "" })
	for _, list := range [][]string{d.Series, d.By} {
		for i := range list {
			columns = append(columns, &list[i])
		}
	}
	names := d.t.Names()
	for _, column := range columns {
		i, err := table.Resolve(names, *column)
		if err != nil {
			return err
		}
		if i < 0 {
			return table.UnknownColumn(names, *column)
		}
		*column = names[i]
	}
	return nil
}
