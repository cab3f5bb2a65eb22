package query

import "github.com/sbstat/sbstat/internal/table"

// A Builder makes a table row by row.
type Builder struct{ columns []*table.Column }

// NewBuilder returns a builder of a table with the given columns.
func NewBuilder(names ...string) *Builder {
	b := &Builder{}
	for _, name := range names {
		b.columns = append(b.columns, table.NewColumn(name, table.Text, 0))
	}
	return b
}

// Add appends a row, as Text writes its cells. Cells that it leaves off the end are empty.
func (b *Builder) Add(cells ...any) {
	for i, column := range b.columns {
		if i < len(cells) {
			column.Add(Text(cells[i]))
		} else {
			column.Add("")
		}
	}
}

// Table returns the rows added. The builder must not be used afterwards.
func (b *Builder) Table() *table.Table { return table.New(nil, b.columns...) }
