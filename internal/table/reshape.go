package table

import (
	"math"
	"slices"
)

// The methods here change the columns of a table as it was read, before any selection of rows.

// WithColumn returns the table with c in the place of a column of the same name, and otherwise last.
func (t *Table) WithColumn(c *Column) *Table {
	view := *t
	view.columns = slices.Clone(t.columns)
	if i := slices.Index(t.Names(), c.Name); i >= 0 {
		view.columns[i] = c
	} else {
		view.columns = append(view.columns, c)
	}
	return &view
}

// Without returns the table without the columns that have just these names.
func (t *Table) Without(names []string) *Table {
	view := *t
	named := func(c *Column) bool { return slices.Contains(names, c.Name) }
	view.columns = slices.DeleteFunc(slices.Clone(t.columns), named)
	return &view
}

// Repeated returns the table with each row k times in succession.
func (t *Table) Repeated(k int) *Table {
	long, places := *t, *t.places
	places.repeats = k
	long.places, long.n, long.columns = &places, k*t.n, nil
	for _, c := range t.columns {
		long.columns = append(long.columns, c.repeated(k))
	}
	if t.unit != nil {
		long.unit = t.unit.repeated(k)
	}
	return &long
}

func (c *Column) repeated(k int) *Column {
	long := &Column{Name: c.Name, use: c.use, levels: c.levels}
	long.codes, long.numbers = repeatEach(c.codes, k), repeatEach(c.numbers, k)
	for _, b := range c.bad {
		for j := range k {
			long.bad = append(long.bad, badCell{k*b.row + j, b.text})
		}
	}
	for i, row := range repeatEach(c.percents, k) {
		long.percents = append(long.percents, int32(k)*row+int32(i%k))
	}
	return long
}

func repeatEach[T any](values []T, k int) []T {
	repeated := make([]T, k*len(values))
	for i := range repeated {
		repeated[i] = values[i/k]
	}
	return repeated
}

// Interleaved returns a column for the rows of Repeated(len(names)): the first row's cell of each named
// column, then the second row's, and so on. An empty name stands for a column of missing cells.
func (t *Table) Interleaved(name string, names []string) (*Column, error) {
	columns, use := make([]*Column, len(names)), Outcome
	for j, name := range names {
		if name == "" {
			continue
		}
		var err error
		if columns[j], err = t.column(name); err != nil {
			return nil, err
		}
		use = min(use, columns[j].use)
	}
	long := NewColumn(name, use, len(names)*t.n)
	for row := range t.n {
		for _, c := range columns {
			long.addCell(c, row)
		}
	}
	return long, nil
}

// addCell appends a cell of another column, or a missing one if that is nil.
func (c *Column) addCell(from *Column, row int) {
	switch {
	case from == nil:
		c.Add("")
	case from.use == Text:
		c.Add(from.levels[from.codes[row]])
	case math.IsNaN(from.numbers[row]):
		text, _ := from.badAt(row)
		c.Add(text)
	default:
		if _, isPercent := slices.BinarySearch(from.percents, int32(row)); isPercent {
			c.percents = append(c.percents, int32(c.Len()))
		}
		c.AddNumber(from.numbers[row])
	}
}
