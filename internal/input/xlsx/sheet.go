package xlsx

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/table"
)

// Excel's own bounds on a sheet.
const (
	sheetColumns = 1 << 14
	sheetRows    = 1 << 20
)

// A sheetCell is a cell that is not empty.
type sheetCell struct {
	column     int // from 0
	text       string
	isText     bool // the workbook stores it as text, and not as a number
	uncomputed bool // it is a formula without a value
}

// A sheetRow lists a row's cells that are not empty, from left to right.
type sheetRow struct {
	number int // from 1
	cells  []sheetCell
}

// A rowWalker turns the elements of a sheet into rows.
type rowWalker struct {
	*workbook
	visit  func(sheetRow) error
	row    sheetRow
	column int
	merges []merge // that start in this row or later
	spans  []merge // that reach this row
	found  []merge // after the rows

	tag     []byte
	scratch [32]byte
}

// A merge is a cell that reaches down over several rows, as pandas writes the labels of an index.
type merge struct {
	first, last int
	cell        sheetCell
}

// eachRow calls visit for each row that is not empty. The row's cells are valid during the call. It fills in the
// merged cells that it is given, and returns the tall ones that the sheet lists, from the top.
func (w *workbook) eachRow(s sheet, merges []merge, visit func(sheetRow) error) ([]merge, error) {
	r := &rowWalker{workbook: w, visit: visit, merges: merges}
	err := w.eachElement(s.part, func(x *xmlReader) (err error) {
		switch string(x.name) {
		case "row":
			err = r.startRow(x.attribute("r"))
		case "c":
			err = r.readCell(x)
		case "mergeCell":
			return r.noteMerge(x.attribute("ref"))
		default:
			return nil
		}
		for c := (storedCell{}); err == nil && x.plainCell(&c); {
			err = r.addCell(&c)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(r.found, func(a, b merge) int { return a.first - b.first })
	return r.found, r.endRow()
}

func (r *rowWalker) startRow(reference string) error {
	if err := r.endRow(); err != nil {
		return err
	}
	number := r.row.number + 1
	if reference != "" {
		number, _ = strconv.Atoi(reference)
	}
	if number <= r.row.number || number > sheetRows {
		return damagedWorkbook(fmt.Errorf("row %q follows row %d", reference, r.row.number))
	}
	r.row, r.column = sheetRow{number, r.row.cells[:0]}, -1
	return nil
}

func (r *rowWalker) endRow() error {
	if len(r.row.cells) == 0 {
		return nil
	}
	for ; len(r.merges) > 0 && r.merges[0].first <= r.row.number; r.merges = r.merges[1:] {
		m := r.merges[0]
		if i, ok := r.row.find(m.cell.column); ok && m.first == r.row.number && len(r.spans) < sheetColumns {
			r.spans = append(r.spans, merge{m.first, m.last, r.row.cells[i]})
		}
	}
	r.spans = slices.DeleteFunc(r.spans, func(m merge) bool { return m.last < r.row.number })
	for _, m := range r.spans {
		if i, ok := r.row.find(m.cell.column); !ok {
			r.row.cells = slices.Insert(r.row.cells, i, m.cell)
		}
	}
	return r.visit(r.row)
}

func (row sheetRow) find(column int) (int, bool) {
	if column >= 0 && column < len(row.cells) && row.cells[column].column == column { // as in a row without gaps
		return column, true
	}
	return slices.BinarySearchFunc(row.cells, column, func(c sheetCell, column int) int { return c.column - column })
}

// A storedCell is a cell as the XML has it.
type storedCell struct {
	reference, kind, style, value []byte
	formula                       bool
}

// set takes an attribute, unless it has come before.
func (c *storedCell) set(name byte, value []byte) {
	switch {
	case name == 'r' && c.reference == nil:
		c.reference = value
	case name == 't' && c.kind == nil:
		c.kind = value
	case name == 's' && c.style == nil:
		c.style = value
	}
}

func (r *rowWalker) readCell(x *xmlReader) (err error) {
	var c storedCell
	r.tag = append(r.tag[:0], x.tag...) // reading on may overwrite it
	for name, value, rest := cutAttribute(r.tag); name != nil; name, value, rest = cutAttribute(rest) {
		if len(name) == 1 {
			c.set(name[0], value)
		}
	}
	if c.value, c.formula, err = x.value(); err != nil {
		return err
	}
	return r.addCell(&c)
}

func (r *rowWalker) addCell(c *storedCell) error {
	column := r.column + 1
	if len(c.reference) > 0 {
		column, _ = parseColumn(c.reference)
	}
	if column <= r.column || column >= sheetColumns {
		return damagedWorkbook(fmt.Errorf("row %d has a cell %q out of place", r.row.number, c.reference))
	}
	r.column = column
	cell, text, kind, formula := sheetCell{column: column}, ascii.View(c.value), ascii.View(c.kind), c.formula
	switch {
	case text == "":
		cell.uncomputed = formula && kind != "str"
	case formula && text == "0" && r.unopened:
		cell.text, cell.uncomputed = "0", true
	case kind == "s":
		i, err := strconv.Atoi(text)
		if err != nil || i < 0 || i >= len(r.strings) {
			return damagedWorkbook(fmt.Errorf("row %d refers to text that is not there", r.row.number))
		}
		cell.text, cell.isText = r.strings[i], true
	case kind == "b":
		cell.text = strconv.FormatBool(text != "0" && text != "false")
	case kind == "" || kind == "n":
		cell.text = r.keep(r.appendNumber(r.scratch[:0], c.value, r.showsDate(c.style)))
	default:
		cell.text, cell.isText = r.keep(c.value), true
	}
	if cell.text != "" || cell.uncomputed {
		r.row.cells = append(r.row.cells, cell)
	}
	return nil
}

// showsDate takes a cell's style as it is written.
func (w *workbook) showsDate(style []byte) bool {
	i := 0
	if len(style) > 0 {
		i, _ = strconv.Atoi(ascii.View(style))
	}
	return i >= 0 && i < len(w.isDate) && w.isDate[i]
}

// keep copies a text. One allocation serves many.
func (w *workbook) keep(text []byte) string {
	if w.texts.Cap()-w.texts.Len() < len(text) {
		w.texts.Reset()
		w.texts.Grow(max(len(text), 4<<10))
	}
	w.texts.Write(text)
	return w.texts.String()[w.texts.Len()-len(text):]
}

// appendNumber writes a stored number in its shortest form, or as the date that its style shows.
func (w *workbook) appendNumber(text, stored []byte, isDate bool) []byte {
	x, ok := table.ParseNumber(ascii.View(stored))
	switch {
	case ok && isDate && x >= 0 && x < 3e6:
		return append(text, w.date(x)...)
	case !ok, ascii.DigitRun(stored) == len(stored): // a long id keeps its digits
		return stored
	}
	return table.AppendNumber(text, x)
}

func (w *workbook) date(days float64) string {
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if w.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 { // the format counts a 29 February 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	moment := time.Unix(epoch.Unix()+int64(math.Round(days*24*60*60)), 0).UTC()
	if days < 1 {
		return moment.Format(time.TimeOnly)
	}
	return strings.TrimSuffix(moment.Format(time.DateTime), " 00:00:00")
}

// parseColumn reads the letters of a reference such as AB12, and returns the rest. A column that is not valid is -1.
func parseColumn(reference []byte) (column int, row []byte) {
	i := 0
	for ; i < min(len(reference), 4) && reference[i]-'A' < 26; i++ {
		column = 26*column + int(reference[i]-'A') + 1
	}
	return column - 1, reference[i:]
}

func parseReference(reference string) (column, row int) {
	column, digits := parseColumn([]byte(reference))
	row, _ = strconv.Atoi(string(digits))
	return column, row
}

// noteMerge records a merged cell if it is tall.
func (r *rowWalker) noteMerge(reference string) error {
	from, to, _ := strings.Cut(reference, ":")
	column, first := parseReference(from)
	if _, last := parseReference(to); last > first {
		r.found = append(r.found, merge{first, last, sheetCell{column: column}})
	}
	if len(r.found) > 4*sheetRows {
		return errors.New("the sheet has millions of merged cells, which is past the limit; save it as CSV")
	}
	return nil
}
