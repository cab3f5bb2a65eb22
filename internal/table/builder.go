package table

import "fmt"

// A Builder makes a table row by row.
type Builder struct{ columns []*Column }

// NewBuilder returns a builder of a table with the given columns.
func NewBuilder(names ...string) *Builder {
	b := &Builder{}
	for _, name := range names {
		b.columns = append(b.columns, NewColumn(name, Text, 0))
	}
	return b
}

// Add appends a row, as Format writes its cells. Cells that it leaves off the end are empty.
func (b *Builder) Add(cells ...any) {
	for i, column := range b.columns {
		if i < len(cells) {
			column.Add(Format(cells[i]))
		} else {
			column.Add("")
		}
	}
}

// Table returns the rows added. The builder must not be used afterwards.
func (b *Builder) Table() *Table { return New(nil, b.columns...) }

// Format writes a value as a cell holds it: a number with all its digits, and a truth as 1 or 0.
func Format(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case float64:
		return FormatNumber(v)
	case bool:
		if v {
			return "1"
		}
		return "0"
	}
	return fmt.Sprint(v)
}
