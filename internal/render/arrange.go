package render

import (
	"cmp"
	"io"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// Digits are the decimal places to round to, by column. Those under "" serve for any other column.
type Digits map[string]int

func (d Digits) of(column string) (places int, chosen bool) {
	if places, chosen = d[column]; chosen {
		return places, true
	}
	places, chosen = d[""]
	return places, chosen
}

// ofP is three unless p is named, since two places would hide what a reader looks for.
func (d Digits) ofP() int { return cmp.Or(d["p"], 3) }

// A Layout chooses and spreads the columns of a table.
type Layout struct {
	Columns []string // in order; nil for all
	// Pivot names a column whose values become columns. The last of Columns fills them, with its interval if
	// it is an estimate, and the others tell the rows apart.
	Pivot string
}

// interval is the columns of sbstat's own output that people are shown as one.
var interval = []string{"estimate", "ci_low", "ci_high"}

// An arrangement is a table on its way to a layout. Columns are given by their index in the table.
type arrangement struct {
	sheet
	Options
	t      *table.Table
	own    bool  // the table is the output of an analysis
	shown  []int // with a pivot, those that tell the rows apart
	pivot  int   // −1 without one
	values []int // what fills the pivot's columns
}

// Arranged prints a table in a layout, rounded to o.Digits and with o.Rename applied to its names and texts.
// In the formats for people, an estimate and its interval share a cell.
func Arranged(w io.Writer, t *table.Table, l Layout, o Options) error {
	names := t.Names()
	a := arrangement{sheet: tableSheet(t, o.AsRead).typed(), Options: o, t: t, pivot: -1}
	a.own = slices.Contains(names, "statistic") && slices.Contains(names, "estimate")
	if err := a.choose(l); err != nil {
		return err
	}
	if err := a.round(); err != nil {
		return err
	}
	s, span := a.project(a.shown), spanner{}
	if a.pivot >= 0 {
		span = spanner{o.label(names[a.pivot]), len(s.header)}
		var err error
		if s, err = a.spread(); err != nil {
			return err
		}
	}
	return write(w, o, func() sheet { return s }, func() display {
		d := s.display()
		d.span = span
		return d
	})
}

func (a *arrangement) find(name string) (int, error) {
	col, err := table.Resolve(a.header, name)
	if err == nil && col < 0 {
		err = table.UnknownColumn(a.header, name)
	}
	return col, err
}

// choose settles which columns are shown, and which fill the pivot's.
func (a *arrangement) choose(l Layout) (err error) {
	if l.Columns == nil && l.Pivot != "" && a.own {
		l.Columns = a.usualForPivot()
	}
	for _, name := range l.Columns {
		col, err := a.find(name)
		if err != nil {
			return err
		}
		a.shown = append(a.shown, col)
	}
	for col := 0; l.Columns == nil && col < len(a.header); col++ {
		a.shown = append(a.shown, col)
	}
	if l.Pivot == "" {
		return nil
	}
	if a.pivot, err = a.find(l.Pivot); err != nil {
		return err
	}
	a.shown = slices.DeleteFunc(a.shown, func(col int) bool { return col == a.pivot })
	first := len(a.shown) - 1
	if first < 0 {
		return fault.Usage("--pivot needs a column to fill its cells; name one last in --columns")
	}
	if first >= 2 && a.isInterval(a.shown[first-2:]) {
		first -= 2
	}
	a.shown, a.values = a.shown[:first], a.shown[first:]
	return nil
}

// usualForPivot returns the columns that say what an analysis's row is, and then what it found.
func (a *arrangement) usualForPivot() (names []string) {
	filled := func(name string) bool {
		col := slices.Index(a.header, name)
		return col >= 0 && !a.all(col, func(text string) bool { return text == "" })
	}
	found := interval
	if !filled("ci_low") || !filled("ci_high") {
		found = []string{phrase.Either(filled("verdict") && !filled("estimate"), "verdict", "estimate")}
	}
	for _, name := range a.header[:slices.Index(a.header, "estimate")] {
		if filled(name) {
			names = append(names, name)
		}
	}
	return append(names, found...)
}

// isInterval reports whether columns start with an estimate and its two limits.
func (a *arrangement) isInterval(columns []int) bool {
	return len(columns) >= 3 && slices.Equal(numeric.Pick(a.header, columns[:3]), interval)
}

func (a *arrangement) forPeople() bool { return a.Format != "csv" && a.Format != "json" }

func (a *arrangement) number(row, col int) float64 {
	if col < 0 || !a.numbers[col]() {
		return math.NaN()
	}
	x, _ := table.ParseNumber(a.t.Cell(row, col))
	return x
}

// round gives the sheet its final cells. Whole numbers and the columns that name a row, such as a dose, keep
// their digits unless they are asked for by name.
func (a *arrangement) round() error {
	digits := Digits{}
	for name, places := range a.Digits {
		if name != "" {
			col, err := a.find(name)
			if err != nil {
				return err
			}
			name = a.header[col]
		}
		digits[name] = places
	}
	if _, chosen := digits.of("estimate"); !chosen && a.own && a.forPeople() {
		digits["estimate"] = columnPlaces(a.estimates())
	}
	a.Digits = digits
	read, cells := a.cell, make([]func(row int) string, len(a.header))
	for _, col := range slices.Concat(a.shown, a.values) {
		if cells[col] = a.rounding(col); cells[col] != nil {
			a.numeric[col] = true
		} else if a.numbers[col]() {
			cells[col] = func(row int) string { return read(row, col) }
		} else {
			cells[col] = func(row int) string { return a.label(read(row, col)) }
		}
	}
	a.cell = func(row, col int) string { return cells[col](row) }
	return nil
}

func (a *arrangement) estimates() []result.Row {
	rows := make([]result.Row, a.rows)
	estimate, low, high := slices.Index(a.header, "estimate"), slices.Index(a.header, "ci_low"),
		slices.Index(a.header, "ci_high")
	for i := range rows {
		rows[i].Estimate, rows[i].Low, rows[i].High = a.number(i, estimate), a.number(i, low), a.number(i, high)
	}
	return rows
}

// rounding returns what writes a column's rounded cells, or nil if it stays as it is.
func (a *arrangement) rounding(col int) func(row int) string {
	name := a.header[col]
	if !a.numbers[col]() {
		return nil
	}
	if a.own && (name == "p" || name == "p_adjusted") || name == "p_value" || name == "pvalue" {
		return a.roundingP(col)
	}
	places, named := a.Digits[name]
	if !named && slices.Contains([]string{"estimate", "se", "ci_low", "ci_high"}, name) {
		places, named = a.Digits.of("estimate")
	}
	if !named {
		var chosen bool
		places, chosen = a.Digits[""]
		isName := a.pivot >= 0 && !slices.Contains(a.values, col) || a.own && col < slices.Index(a.header, "estimate")
		if !chosen || isName || a.all(col, isWhole) {
			return nil
		}
	}
	return func(row int) string { return fixed(a.number(row, col), places) }
}

func isWhole(text string) bool {
	x, _ := table.ParseNumber(text)
	return x == math.Trunc(x) || math.IsNaN(x)
}

// roundingP never rounds a p to 0: people get a bound, and programs significant digits.
func (a *arrangement) roundingP(col int) func(row int) string {
	places := cmp.Or(a.Digits[a.header[col]], a.Digits.ofP())
	if _, chosen := a.Digits.of(a.header[col]); !a.forPeople() && !chosen {
		return nil
	} else if !a.forPeople() {
		return func(row int) string { return phrase.Significant(a.number(row, col), places) }
	}
	values := make([]pValue, a.rows)
	for row := range values {
		values[row].p = a.number(row, col)
	}
	texts := pColumn(values, places, 0.05)
	return func(row int) string { return texts[row] }
}

// project returns the sheet of some columns, in which people see an estimate and its interval as one.
func (a *arrangement) project(columns []int) sheet {
	s := sheet{rows: a.rows}
	var parts [][]int
	for len(columns) > 0 {
		n, name := 1, a.label(a.header[columns[0]])
		if a.forPeople() && a.isInterval(columns) {
			n = 3
		}
		s.header, s.numeric = append(s.header, name), append(s.numeric, a.numeric[columns[0]])
		parts, columns = append(parts, columns[:n]), columns[n:]
	}
	s.cell = func(row, col int) string {
		part := parts[col]
		if len(part) == 1 {
			return a.cell(row, part[0])
		}
		return bracketed(a.cell(row, part[0]), a.cell(row, part[1]), a.cell(row, part[2]))
	}
	return s
}
