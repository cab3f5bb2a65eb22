// Package table holds the columns that an analysis needs, and selects, groups and aligns their rows.
package table

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/result"
)

// A Table is an immutable view of some rows of a set of columns.
type Table struct {
	// Whole, if set, returns the same input with every column read as Text. A table normally holds
	// just the columns that were named.
	Whole func() (*Table, error)
	Reading

	columns []*Column
	unit    *Column // see Unit; may be nil
	places  *Places
	rows    []int32 // the rows in view; nil for all
	n       int

	keys       *sync.Map     // see keysOf; the views share it
	unassigned func() *Table // see Unassigned; may be nil
}

// A Reading is what the readers learnt of the input as a whole.
type Reading struct {
	Notes  result.Notes
	Header []string // the columns of the input, read or not; nil for a table that was not read from files
	Unused []string // the flags for reading, such as "decimal", that applied to no input

	Sample    []string // in eval logs, the columns of a sample's task and of its id
	HasOwnIDs bool     // a column of IDNames, which was not kept, has another value in every row
}

// New returns a table of columns, which must be equally long. places may be nil for a table that
// was not read from files.
func New(places *Places, columns ...*Column) *Table {
	if places == nil {
		places = &Places{}
	}
	t := &Table{columns: columns, places: places, n: places.Len(), keys: new(sync.Map)}
	if len(columns) > 0 {
		t.n = columns[0].Len()
	}
	for _, c := range columns {
		if c.Len() != t.n {
			panic(fmt.Sprintf("table: column %q has %d rows, not %d", c.Name, c.Len(), t.n))
		}
	}
	return t
}

// Len returns the number of rows in view.
func (t *Table) Len() int { return t.n }

// Names returns the names of the columns.
func (t *Table) Names() []string {
	names := make([]string, len(t.columns))
	for i, c := range t.columns {
		names[i] = c.Name
	}
	return names
}

// Origin returns the position of row i among all rows read, before any selection.
func (t *Table) Origin(i int) int {
	if t.rows == nil {
		return i
	}
	return int(t.rows[i])
}

// Record is Origin as it was before Repeated, and so the position of the row's record in the input.
func (t *Table) Record(i int) int { return t.Origin(i) / max(1, t.places.repeats) }

// Place names where row i came from, as "file:line" or "file: row n".
func (t *Table) Place(i int) string { return t.places.of(t.Origin(i)) }

// Errorf returns an error that starts with the place of row i.
func (t *Table) Errorf(i int, format string, args ...any) error {
	return fault.At(t.Place(i), fmt.Errorf(format, args...))
}

// Take returns a view of the given rows, in that order.
func (t *Table) Take(rows []int) *Table {
	origins := make([]int32, len(rows))
	for i, row := range rows {
		origins[i] = int32(t.Origin(row))
	}
	return t.view(origins)
}

// view returns the rows that have these origins, which must not be nil.
func (t *Table) view(origins []int32) *Table {
	view := *t
	view.rows, view.n, view.unassigned = origins, len(origins), nil
	return &view
}

// StoredAsText reports whether the column at index col is text by its file's own account, as in JSON or Parquet.
func (t *Table) StoredAsText(col int) bool { return t.columns[col].storedAsText }

// IsFormatted reports whether every cell of the column at index col is known to be empty or a number as this
// program writes it.
func (t *Table) IsFormatted(col int) bool {
	c := t.columns[col]
	return c.formatted == c.Len() || c.use != Text && len(c.bad) == 0
}

// KeepsText reports whether the column at index col holds its cells as they were written.
func (t *Table) KeepsText(col int) bool { return t.columns[col].use == Text }

func (t *Table) column(name string) (*Column, error) {
	isNamed := func(c *Column) bool { return c.Name == name }
	if t.unit != nil && isNamed(t.unit) && !slices.ContainsFunc(t.columns, isNamed) {
		return t.unit, nil
	}
	names := t.Names()
	i, err := Resolve(names, name)
	if err != nil {
		return nil, err
	}
	if i < 0 {
		return nil, UnknownColumn(names, name)
	}
	return t.columns[i], nil
}

// Cell returns the text in row i of the column at index col.
func (t *Table) Cell(i, col int) string { return t.columns[col].cell(t.Origin(i)) }

func (c *Column) cell(row int) string {
	if c.use == Text {
		return c.text(row)
	}
	if text, bad := c.badAt(row); bad {
		return text
	}
	return FormatNumber(c.numbers[row])
}

func (c *Column) badAt(row int) (string, bool) {
	j := sort.Search(len(c.bad), func(j int) bool { return c.bad[j].row >= row })
	if j < len(c.bad) && c.bad[j].row == row {
		return c.bad[j].text, true
	}
	return "", false
}

// Texts returns a column's cells as written.
func (t *Table) Texts(name string) ([]string, error) {
	c, err := t.column(name)
	if err != nil {
		return nil, err
	}
	texts := make([]string, t.n)
	for i := range texts {
		texts[i] = c.cell(t.Origin(i))
	}
	return texts, nil
}

// Numbers returns a column through ParseNumber, with NaN for a missing value. The caller must not
// change the slice.
func (t *Table) Numbers(name string) ([]float64, error) { return t.floats(name, Number) }

// Outcomes is Numbers through ParseOutcome.
func (t *Table) Outcomes(name string) ([]float64, error) { return t.floats(name, Outcome) }

func (t *Table) floats(name string, use Use) ([]float64, error) {
	c, err := t.column(name)
	if err != nil {
		return nil, err
	}
	return t.floatsOf(c, use)
}

func (t *Table) floatsOf(c *Column, use Use) ([]float64, error) {
	name := c.Name
	values := t.parsedByLevel(c, use)
	switch {
	case c.use != Text:
		values = inView(t, c.numbers)
		for i := 0; i < t.n && len(c.bad) > 0; i++ {
			if !math.IsNaN(values[i]) {
				continue
			}
			if text, bad := c.badAt(t.Origin(i)); bad {
				return nil, t.notNumber(i, name, text, use)
			}
		}
	case values == nil:
		values = memory.Zeros[float64](t.n)
		for i := range values {
			text, ok := c.text(t.Origin(i)), false
			if values[i], ok = use.parse(text); !ok {
				return nil, t.notNumber(i, name, text, use)
			}
		}
	}
	return values, t.checkSpellings(c, name, values)
}

// inView returns the elements, of one for each row that was read, that are in view.
func inView[T any](t *Table, all []T) []T {
	if t.rows == nil {
		return all
	}
	return numeric.Pick(all, t.rows)
}

// parsedByLevel parses each distinct text once, if they are few. It gives nil if one is no number, which
// matters only where a row in view has it.
func (t *Table) parsedByLevel(c *Column, use Use) []float64 {
	if c.use != Text || c.list != nil || len(c.levels) >= t.n/2 {
		return nil
	}
	parsed := make([]float64, len(c.levels))
	for l, level := range c.levels {
		ok := false
		if parsed[l], ok = use.parse(level); !ok {
			return nil
		}
	}
	return numeric.Pick(parsed, inView(t, c.codes))
}

func (t *Table) notNumber(i int, name, text string, use Use) error {
	if strings.HasPrefix(text, "[") {
		return t.BadCell(i, name, "%q is a list, not a number; in JSON, --rows 'PATH.*' (or '*', at the top) "+
			"makes a row of each of its values", clip(text))
	}
	wanted := "a number"
	if use == Outcome {
		wanted = "a number, true/false, yes/no or C/I"
	}
	return t.BadCell(i, name, "%q is not %s; correct the cell, or leave it empty if it is missing", clip(text), wanted)
}

// A CellError reports a cell that cannot be read as what its column is used for.
type CellError struct{ Place, Column, Problem string }

func (e *CellError) Error() string {
	return fmt.Sprintf("%s: column %q: %s", e.Place, e.Column, e.Problem)
}

// BadCell returns a *CellError for row i of a column.
func (t *Table) BadCell(i int, column, format string, args ...any) error {
	c, _ := t.column(column) // it may be one that an analysis has worked out
	return &CellError{t.placeIn(c, i), column, fmt.Sprintf(format, args...)}
}

// placeIn is Place for a cell of c, which may be nil or come from a joined file.
func (t *Table) placeIn(c *Column, i int) string {
	if c != nil && c.place != nil {
		if place, ok := c.place(t.Record(i)); ok {
			return place
		}
	}
	return t.Place(i)
}
