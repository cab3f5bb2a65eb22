package jsonscan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

// A Records value collects columns that come to light one cell at a time, as in JSON. A column's
// cells arrive in row order, and those that never do are missing.
type Records struct {
	Req    source.Request
	Slots  []*Slot
	ByName map[string]*Slot
	last   *Slot // looked up most recently
	Cells  int   // that were given
	rows   int   // the length of the longest column
	path   []byte
	spare  map[string]*table.Column // see reset
}

// A Slot is one column of records.
type Slot struct {
	Name   string
	Column *table.Column // nil if it is not wanted
	filled bool          // some cell is not empty
	isText bool          // some cell is a string
	key    string        // as JSON writes it before a value, if it is in plain ASCII
	after  *Slot         // the slot that was looked up next, last time
}

// NewRecords returns a collector of the columns that req wants.
func NewRecords(req source.Request) *Records {
	return &Records{Req: req, ByName: map[string]*Slot{}, last: &Slot{}, path: make([]byte, 0, 256)}
}

// Slot finds or adds the named column. Most rows are like the one before, which spares the map.
func (r *Records) Slot(name []byte) *Slot {
	s := r.last.after
	if s == nil || s.Name != string(name) {
		s = r.ByName[string(name)]
		if s == nil {
			s = r.add(string(name))
		}
		r.last.after = s
	}
	r.last = s
	return s
}

func (r *Records) add(name string) *Slot {
	s := &Slot{Name: name}
	if textRun([]byte(name), ascii.HighBits) == len(name) {
		s.key = `"` + name + `":`
	}
	if use, wanted := r.Req.Use(name); wanted {
		s.Column = r.spare[name]
		if s.Column == nil {
			s.Column = table.NewColumn(name, use, 0)
		}
	}
	// The names of columns that are not wanted serve only in messages, so they can be too many.
	if s.Column != nil || len(r.Slots) < source.MaxColumns {
		r.Slots, r.ByName[name] = append(r.Slots, s), s
	}
	return s
}

// Set gives a slot its cell in a row.
func (r *Records) Set(s *Slot, row int, cell []byte) error {
	if s.Column == nil {
		return nil
	}
	r.Cells, r.rows = r.Cells+1, max(r.rows, row+1)
	if n := s.Column.Len(); n > row {
		return fmt.Errorf("column %q is given twice in one row; rename or remove one of them", s.Name)
	} else if n < row || n == 0 {
		if err := r.checkSize(); err != nil {
			return err
		}
		s.pad(row)
	}
	s.Column.AddBytes(cell)
	s.filled = s.filled || len(cell) > 0
	return nil
}

func (r *Records) checkSize() error {
	switch {
	case r.rows > source.MaxRows:
		return source.ErrTooManyRows
	case !r.Req.All:
		return nil
	case len(r.Slots) > source.MaxColumns:
		return source.ErrTooManyColumns
	}
	return source.CheckDensity(r.rows, len(r.Slots), r.Cells)
}

func (s *Slot) pad(rows int) {
	for s.Column.Len() < rows {
		s.Column.Add("")
	}
}

// Read takes the value at the scanner into a row, under the name prefix, or as prefix.child if it
// is an object.
func (r *Records) Read(s *Scanner, prefix string, row int) {
	leaf := func(name []byte) { r.readCell(s, r.Slot(name), row) }
	if prefix != "" || s.Peek() != '{' {
		s.Flatten(append(r.path, prefix...), leaf)
		return
	}
	for more := s.open('{'); more; more = s.next('}') {
		if next := r.last.after; next != nil && s.passKey(next.key) {
			r.last = next
			r.readCell(s, next, row)
		} else {
			s.flattenMember(r.path, leaf)
		}
	}
}

func (r *Records) readCell(s *Scanner, slot *Slot, row int) {
	if slot.Column == nil {
		s.Skip()
		return
	}
	isText := s.Peek() == '"'
	cell := s.Cell()
	if isText && slot.Column.Use() == table.Text && !slot.isText && !table.IsMissing(string(cell)) {
		slot.Column.MarkText()
		slot.isText = true
	}
	if s.Err == source.ErrLongCell { //nolint:errorlint // only the bare error lacks its column
		s.Err = fmt.Errorf("column %q: %w", slot.Name, s.Err)
	}
	if err := r.Set(slot, row, cell); err != nil {
		s.Fail(err)
	}
}

// Append adds the rows of other, which start at row from.
func (r *Records) Append(other *Records, from int) error {
	r.Cells, r.rows = r.Cells+other.Cells, max(r.rows, from+other.rows)
	for _, piece := range other.Slots {
		s := r.Slot([]byte(piece.Name))
		if s.Column == nil {
			continue
		}
		if err := r.checkSize(); err != nil {
			return err
		}
		s.pad(from)
		s.Column.Append(piece.Column)
		s.filled = s.filled || piece.filled
	}
	return nil
}

// Part returns the columns, filled up to rows. It leaves out a parent that is null in some rows and
// in the others an object, whose children are the columns.
func (r *Records) Part(src *source.Source, rows int) (*source.Part, error) {
	r.rows = rows
	if r.checkSize() != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, r.checkSize())
	}
	names := make([]string, len(r.Slots))
	for i, s := range r.Slots {
		names[i] = s.Name
	}
	slices.Sort(names)
	p := &source.Part{}
	for _, s := range r.Slots {
		if s.Column != nil {
			i, _ := slices.BinarySearch(names, s.Name+".")
			if !s.filled && i < len(names) && strings.HasPrefix(names[i], s.Name+".") {
				continue
			}
			s.pad(rows)
		}
		p.Header, p.Columns = append(p.Header, s.Name), append(p.Columns, s.Column)
	}
	return p, nil
}

// Reset forgets every column, and keeps the memory of the wanted ones.
func (r *Records) Reset() {
	spare := map[string]*table.Column{}
	for _, s := range r.Slots {
		if s.Column != nil {
			s.Column.Reset()
			spare[s.Name] = s.Column
		}
	}
	*r = *NewRecords(r.Req)
	r.spare = spare
}
