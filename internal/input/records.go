package input

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/table"
)

// A records value collects columns that come to light one cell at a time, as in JSON. A column's
// cells arrive in row order, and those that never do are missing.
type records struct {
	req    Request
	slots  []*slot
	byName map[string]*slot
	last   *slot // looked up most recently
	cells  int   // that were given
	rows   int   // the length of the longest column
	path   []byte
	spare  map[string]*table.Column // see reset
}

// A slot is one column of records.
type slot struct {
	name   string
	column *table.Column // nil if it is not wanted
	filled bool          // some cell is not empty
	after  *slot         // the slot that was looked up next, last time
}

func newRecords(req Request) *records {
	return &records{req: req, byName: map[string]*slot{}, last: &slot{}, path: make([]byte, 0, 256)}
}

// slot finds or adds the named column. Most rows are like the one before, which spares the map.
func (r *records) slot(name []byte) *slot {
	s := r.last.after
	if s == nil || s.name != string(name) {
		if s = r.byName[string(name)]; s == nil {
			s = r.add(string(name))
		}
		r.last.after = s
	}
	r.last = s
	return s
}

func (r *records) add(name string) *slot {
	s := &slot{name: name}
	if use, wanted := r.req.use(name); wanted {
		if s.column = r.spare[name]; s.column == nil {
			s.column = table.NewColumn(name, use, 0)
		}
	}
	// The names of columns that are not wanted serve only in messages, so they can be too many.
	if s.column != nil || len(r.slots) < maxColumns {
		r.slots, r.byName[name] = append(r.slots, s), s
	}
	return s
}

// use says whether, and how, the request might want a column of this name.
func (r Request) use(name string) (use table.Use, wanted bool) {
	if r.All {
		return table.Text, true
	}
	for _, want := range r.Columns {
		if table.SameName(want.Name, name) {
			if wanted && want.Use != use {
				return table.Text, true
			}
			use, wanted = want.Use, true
		}
	}
	return use, wanted
}

// set gives a slot its cell in a row.
func (r *records) set(s *slot, row int, cell []byte) error {
	if s.column == nil {
		return nil
	}
	r.cells, r.rows = r.cells+1, max(r.rows, row+1)
	if n := s.column.Len(); n > row {
		return fmt.Errorf("column %q is given twice in one row; rename or remove one of them", s.name)
	} else if n < row || n == 0 {
		if err := r.checkSize(); err != nil {
			return err
		}
		s.pad(row)
	}
	s.column.AddBytes(cell)
	s.filled = s.filled || len(cell) > 0
	return nil
}

func (r *records) checkSize() error {
	switch {
	case r.rows > maxRows:
		return errTooManyRows
	case !r.req.All:
		return nil
	case len(r.slots) > maxColumns:
		return errTooManyColumns
	}
	return checkDensity(r.rows, len(r.slots), r.cells)
}

func (s *slot) pad(rows int) {
	for s.column.Len() < rows {
		s.column.Add("")
	}
}

// read takes the value at the scanner into a row, under the name prefix, or as prefix.child if it
// is an object.
func (r *records) read(s *scanner, prefix string, row int) {
	s.flatten(append(r.path, prefix...), func(name []byte) {
		slot := r.slot(name)
		if slot.column == nil {
			s.skip()
			return
		}
		cell := s.cell()
		if s.err == errLongCell { //nolint:errorlint // only the bare error lacks its column
			s.err = fmt.Errorf("column %q: %w", slot.name, s.err)
		}
		if err := r.set(slot, row, cell); err != nil {
			s.fail(err)
		}
	})
}

// append adds the rows of other, which start at row from.
func (r *records) append(other *records, from int) error {
	r.cells, r.rows = r.cells+other.cells, max(r.rows, from+other.rows)
	for _, piece := range other.slots {
		s := r.slot([]byte(piece.name))
		if s.column == nil {
			continue
		}
		if err := r.checkSize(); err != nil {
			return err
		}
		s.pad(from)
		s.column.Append(piece.column)
		s.filled = s.filled || piece.filled
	}
	return nil
}

// part returns the columns, filled up to rows. It leaves out a parent that is null in some rows and
// in the others an object, whose children are the columns.
func (r *records) part(src *source, rows int) (*part, error) {
	if r.rows = rows; r.checkSize() != nil {
		return nil, fmt.Errorf("%s: %w", src.name, r.checkSize())
	}
	names := make([]string, len(r.slots))
	for i, s := range r.slots {
		names[i] = s.name
	}
	slices.Sort(names)
	p := &part{}
	for _, s := range r.slots {
		if s.column != nil {
			i, _ := slices.BinarySearch(names, s.name+".")
			if !s.filled && i < len(names) && strings.HasPrefix(names[i], s.name+".") {
				continue
			}
			s.pad(rows)
		}
		p.header, p.columns = append(p.header, s.name), append(p.columns, s.column)
	}
	return p, nil
}

// reset forgets every column, and keeps the memory of the wanted ones.
func (r *records) reset() {
	spare := map[string]*table.Column{}
	for _, s := range r.slots {
		if s.column != nil {
			s.column.Reset()
			spare[s.name] = s.column
		}
	}
	*r = *newRecords(r.req)
	r.spare = spare
}
