// Package xlsx reads Excel workbooks as a stream.
//
// It does not use excelize, whose row iterator gives no types, dates or merged cells. Its other calls
// hold the sheet in memory, with no bound.
package xlsx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input/grid"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

// Sniff reports whether src is a workbook.
func Sniff(src *source.Source) bool {
	return src.HasMember(func(name string) bool { return strings.EqualFold(name, workbookPart) })
}

// Read reads one sheet of an xlsx file, and finds its header as in CSV.
func Read(src *source.Source, q *source.Query) (*source.Part, error) {
	w, err := openWorkbook(src)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, err)
	}
	s, err := w.choose(q.Rows)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, err)
	}
	p, err := w.readSheet(s, src.Name, q)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, err)
	}
	return p, nil
}

// VisibleSheets returns the names of a workbook's sheets, but for the hidden ones.
func VisibleSheets(src *source.Source) ([]string, error) {
	w, err := openWorkbook(src)
	if err != nil {
		return nil, err
	}
	return sheetNames(slices.DeleteFunc(w.sheets, func(s sheet) bool { return s.hidden })), nil
}

// choose returns the sheet that --rows names, or else the only visible one that holds a table.
// Beside a table of several columns, a sheet with one is taken for notes.
func (w *workbook) choose(asked string) (sheet, error) {
	if asked != "" {
		if i, _ := table.Resolve(sheetNames(w.sheets), asked); i >= 0 {
			return w.sheets[i], nil
		}
		return sheet{}, fault.Usage("there is no sheet for --rows %q; the sheets are %s",
			asked, table.List(sheetNames(w.sheets), 60))
	}
	var tables, others []sheet
	for _, s := range w.sheets {
		if s.hidden {
			continue
		}
		rows, err := w.firstRows(s, nil, grid.MostTitleRows)
		if err != nil {
			return sheet{}, err
		}
		if len(rows) > 0 {
			others = append(others, s)
		}
		if slices.ContainsFunc(rows, func(r sheetRow) bool { return len(r.cells) > 1 }) {
			tables = append(tables, s)
		}
	}
	if tables == nil {
		tables = others
	}
	if len(tables) > 1 {
		return sheet{}, fault.Usage("there are several sheets; pick one with --rows: %s",
			table.List(sheetNames(tables), 60))
	}
	if len(tables) == 0 {
		return sheet{}, errors.New("every visible sheet is empty; check the step that wrote the workbook")
	}
	return tables[0], nil
}

func sheetNames(sheets []sheet) []string {
	names := make([]string, len(sheets))
	for i, s := range sheets {
		names[i] = s.name
	}
	return names
}

var errEnough = errors.New("no more rows are needed")

// firstRows returns up to most rows, and fewer if they are very wide.
func (w *workbook) firstRows(s sheet, merges []merge, most int) (rows []sheetRow, err error) {
	width := 0
	_, err = w.eachRow(s, merges, func(row sheetRow) error {
		rows = append(rows, sheetRow{row.number, slices.Clone(row.cells)})
		width = max(width, row.cells[len(row.cells)-1].column)
		if len(rows) == most || len(rows)*width > grid.MostTitleRows*sheetColumns {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return rows, err
}

// layOut sets rows out as delimited text has them, with each cell as text gives it.
func layOut(rows []sheetRow, text func(sheetCell) string) [][]string {
	width := 0
	for _, row := range rows {
		width = max(width, row.cells[len(row.cells)-1].column+1)
	}
	cells := make([][]string, len(rows))
	for i, row := range rows {
		cells[i] = make([]string, width)
		for _, c := range row.cells {
			cells[i][c.column] = text(c)
		}
	}
	return cells
}

// readSheet learns of merged cells only after the rows, and so reads a sheet that has tall ones twice.
func (w *workbook) readSheet(s sheet, file string, q *source.Query) (*source.Part, error) {
	trial := *q
	trial.Places = &table.Places{}
	p, merges, err := w.readRows(s, nil, file, &trial)
	if err != nil { // they may be what was lacking
		var damage error
		merges, damage = w.eachRow(s, nil, func(sheetRow) error { return nil })
		err = cmp.Or(damage, err)
	}
	if merges != nil {
		p, _, err = w.readRows(s, merges, file, q)
		return p, err
	}
	q.Places.Append(trial.Places)
	return p, cmp.Or(err, q.CheckRows(q.Places.Len()))
}

// readRows also returns what eachRow does.
func (w *workbook) readRows(s sheet, merges []merge, file string, q *source.Query) (*source.Part, []merge, error) {
	first, err := w.firstRows(s, merges, grid.SampleRows)
	if err != nil {
		return nil, nil, err
	}
	if len(first) == 0 {
		return nil, nil, fmt.Errorf("sheet %q is empty; pick another with --rows", s.name)
	}
	l := grid.FindLayout(layOut(first, shown))
	p, err := q.Pick(l.Header, 0)
	if err != nil {
		return nil, nil, err
	}
	columns, err := grid.Columns(p, l, layOut(first[l.Row+1:], typedAsText), '\t', q.Decimal)
	if err != nil {
		return nil, nil, err
	}
	rows, given := 0, 0
	merges, err = w.eachRow(s, merges, func(row sheetRow) error {
		if row.number <= first[l.Row].number {
			return nil
		}
		if i, ok := row.find(l.Repeats.At); ok && l.Repeats.MayStart([]byte(row.cells[i].text)) {
			isRepeat, err := l.Repeats.IsRepeat(layOut([]sheetRow{row}, shown)[0])
			if err != nil {
				return fmt.Errorf("row %d: %w", row.number, err)
			}
			if isRepeat {
				return nil
			}
		}
		q.Places.AddRows(file, row.number, 1)
		rows, given = rows+1, given+len(row.cells)
		if err := source.CheckDensity(rows, len(columns), given); err != nil {
			return err
		}
		if rows%10_000 == 0 {
			if err := q.CheckRows(q.Places.Len()); err != nil {
				return err
			}
		}
		return row.addTo(columns)
	})
	return p, merges, err
}

func shown(c sheetCell) string { return cmp.Or(c.text, "formula") }

// typedAsText leaves out the cells that are stored as numbers, which have no notation.
func typedAsText(c sheetCell) string {
	if c.isText {
		return c.text
	}
	return ""
}

func (row sheetRow) addTo(columns []grid.Column) error {
	for _, column := range columns {
		var cell sheetCell
		if i, ok := row.find(column.Cell); ok {
			cell = row.cells[i]
		}
		switch {
		case cell.uncomputed:
			return fmt.Errorf("row %d: column %q: the formula has no stored value; "+
				"open the workbook in Excel and save it, or write values in place of formulas", row.number, column.Name)
		case cell.isText && column.Notation != grid.AsWritten:
			number, err := column.Normalise(nil, []byte(cell.text))
			if err != nil {
				return fmt.Errorf("row %d: %w", row.number, err)
			}
			column.AddBytes(number)
		default:
			column.Keep(cell.text)
		}
	}
	return nil
}
