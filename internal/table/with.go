package table

import "slices"

// With returns the table with a Text column that holds one cell for each row in view. It takes the
// place of a column of the same name, and otherwise comes last.
func (t *Table) With(name string, cells []string) *Table {
	all := make([]string, t.columns[0].Len())
	for i, cell := range cells {
		all[t.Origin(i)] = cell
	}
	view := *t
	view.columns = slices.Clone(t.columns)
	if i := slices.Index(t.Names(), name); i >= 0 {
		view.columns[i] = TextColumn(name, all)
	} else {
		view.columns = append(view.columns, TextColumn(name, all))
	}
	return &view
}
