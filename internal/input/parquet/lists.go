package parquet

import (
	"bytes"
	"io"

	"github.com/sbstat/sbstat/internal/input/columnar"
	"github.com/sbstat/sbstat/internal/input/scratch"
)

// Lists implements columnar.File. It holds one page in memory at a time.
func (f *File) Lists(chunk, column int, space *scratch.Space) (*columnar.Lists, error) {
	g, list := f.groups[chunk], f.fields[column]
	budget := columnar.Budget(f.src.Limits.Bytes)
	if err := budget.Spend(g.NumRows, 16); err != nil {
		return nil, err
	}
	r, err := f.pages(g, list.leaf, &budget, nil)
	if err != nil {
		return nil, err
	}
	x := listIndex{list: list, rows: int(g.NumRows)}
	x.Values.Type = r.leaf.floatType()
	x.Values.Data, err = space.Store(r.left*int64(r.leaf.width()), func(w io.Writer) error {
		for forPage := budget; r.left > 0; budget = forPage {
			r.leafData = leafData{repetition: r.repetition[:0], definition: r.definition[:0], values: r.values[:0]}
			if err := r.next(); err != nil {
				return err
			}
			if err := x.add(r.repetition, r.definition); err != nil {
				return err
			}
			if _, err := w.Write(r.values); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && len(x.Starts) != x.rows {
		err = errRows
	}
	return &x.Lists, err
}

// A listIndex finds the rows among a list's values, page by page.
type listIndex struct {
	columnar.Lists
	list   *field
	rows   int
	values int64 // so far
}

// add takes in the levels of one page. A row may run on from the page before.
func (x *listIndex) add(repetition, definition []uint8) error {
	present := []uint8{x.list.members[0].defined}
	for len(repetition) > 0 {
		if repetition[0] == 0 {
			x.Starts, x.Sizes = append(x.Starts, x.values), append(x.Sizes, 0)
		}
		if len(x.Starts) == 0 || len(x.Starts) > x.rows {
			return errRows
		}
		n := 1 + bytes.IndexByte(repetition[1:], 0)
		if n == 0 {
			n = len(repetition)
		}
		size, values := &x.Sizes[len(x.Sizes)-1], bytes.Count(definition[:n], present)
		switch {
		case definition[0] <= x.list.defined:
			*size = columnar.NullList
		case values < n:
			*size = columnar.NullElement
		case *size >= 0:
			*size += int64(values)
		}
		x.values += int64(values)
		repetition, definition = repetition[n:], definition[n:]
	}
	return nil
}
