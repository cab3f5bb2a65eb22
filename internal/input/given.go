package input

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

// addGiven adds the columns that are not in the data: those from paths and keys, file and row. It
// reports whether file is the built-in column.
func addGiven(parts []*source.Part, q *source.Query, several bool) (hasFile bool, err error) {
	isRow := func(name string) bool { return table.SameName(name, source.RowColumn) }
	ownRow := false
	for _, p := range parts {
		if err := addFromPaths(p, q.Request); err != nil {
			return false, fault.Usage("%s: %w", p.Source.Name, err)
		}
		ownRow = ownRow || slices.ContainsFunc(p.Header, isRow)
	}
	for _, p := range parts {
		if (q.All && several || q.Names(source.FileColumn)) && !slices.Contains(p.Header, source.FileColumn) {
			add(p, source.FileColumn, repeated(source.FileColumn, p.Source.Typed, p.Rows))
			hasFile = true
		}
		if (q.All && q.Patterned || q.Names(source.RowColumn)) && !ownRow {
			add(p, source.RowColumn, rowNumbers(p))
		}
	}
	return hasFile, nil
}

func addFromPaths(p *source.Part, req Request) error {
	for _, c := range p.Source.Constants {
		var column *table.Column
		if _, wanted := req.Use(c.Name); wanted {
			column = repeated(c.Name, c.Value, p.Rows)
		}
		if c.IsCaptured {
			if err := addCaptured(p, c.Name, column); err != nil {
				return err
			}
		} else if !slices.Contains(p.Header, c.Name) {
			add(p, c.Name, column)
		}
	}
	for _, column := range p.Captured {
		if err := addCaptured(p, column.Name, column); err != nil {
			return err
		}
	}
	return nil
}

// addCaptured adds a pattern's column, which is nil if it is not wanted. If the data has a column of
// that name too, the two must agree, as either could be the one that is meant.
func addCaptured(p *source.Part, name string, column *table.Column) error {
	i, _ := table.Resolve(p.Header, name)
	if i < 0 {
		add(p, name, column)
		return nil
	}
	if p.Columns[i] == nil || column == nil {
		return nil
	}
	both := table.New(nil, p.Columns[i], column)
	for row := range p.Rows {
		own, found := both.Cell(row, 0), both.Cell(row, 1)
		if own != found && !table.IsMissing(own) && table.MatchKey(own) != table.MatchKey(found) {
			return fmt.Errorf("{%s} is %q, but the data has a column %q with %q; give the pattern's another name",
				name, found, p.Header[i], own)
		}
	}
	p.Columns[i] = column
	return nil
}

func add(p *source.Part, name string, column *table.Column) {
	p.Header, p.Columns = append(slices.Clip(p.Header), name), append(p.Columns, column)
}

func repeated(name, value string, n int) *table.Column {
	return table.Cycled(name, []string{value}[:min(n, 1)], n)
}

func rowNumbers(p *source.Part) *table.Column {
	numbers := make([]float64, p.Rows)
	for i := range numbers {
		numbers[i] = float64(i + 1)
		if p.Numbers != nil {
			numbers[i] = float64(p.Numbers[i])
		}
	}
	return table.NumberColumn(source.RowColumn, numbers).AsText()
}
