package source

import (
	"sync/atomic"

	"github.com/sbstat/sbstat/internal/table"
)

// A Part is what one source holds.
type Part struct {
	Header  []string        // the name of every column in the source
	Columns []*table.Column // one for each name; nil where it is not wanted
	Partial string          // how a log falls short of a whole eval, to follow its name in a note
	Sample  []string        // in a log, the columns of a sample's task and of its id

	Captured   []*table.Column // from the names in --rows
	Numbers    []int32         // each row's number within its table; nil if there is one table
	Barren     []string        // the keys and entries that --rows matches, but finds no rows under
	Companions []string        // the keys that it matches, and pattern.Companions leaves out

	Source *Source // set by the frame, as is Rows
	Rows   int
}

// A Query is a Request as one source's reader sees it.
type Query struct {
	Request
	Patterned bool // --name or --rows has a pattern, so that rows show what they inherit
	Places    *table.Places
	*Meter
}

// Pick returns a part with an empty column, of the given capacity, for each name that is wanted.
func (q *Query) Pick(header []string, capacity int) (*Part, error) {
	if len(header) > MaxColumns {
		return nil, ErrTooManyColumns
	}
	p := &Part{Header: header, Columns: make([]*table.Column, len(header))}
	index := table.NewIndex(header)
	for _, want := range q.Columns {
		i, err := index.Resolve(want.Name)
		if err != nil {
			return nil, err
		}
		if i < 0 || q.All {
			continue
		}
		if c := p.Columns[i]; c != nil && c.Use() != want.Use {
			want.Use = table.Text // two spellings of one name: Text serves both
		}
		p.Columns[i] = table.NewColumn(header[i], want.Use, capacity)
	}
	for i, name := range header {
		if use, wanted := q.Use(name); q.All || wanted && !q.Names(name) {
			p.Columns[i] = table.NewColumn(name, use, capacity)
		}
	}
	return p, nil
}

// A Meter counts the bytes that have been read.
type Meter struct {
	Done   atomic.Int64
	Total  int64
	Report func(done, total int64)
}

// Advance records that about n more bytes of the source have been read. It is safe for concurrent use.
func (m *Meter) Advance(n int64) {
	if done := m.Done.Add(n); m.Report != nil {
		m.Report(min(done, m.Total), m.Total)
	}
}

// Reserve makes room in a column for the rest of the source, supposing that to be like the first
// bytes, which filled it so far. That spares copies as the column grows.
func (src *Source) Reserve(c *table.Column, bytes int64) {
	const many, each = 1 << 25, 2 * 8 // a cell is counted twice, as in CheckMemory
	rows := int(min(1.03*float64(c.Len())*float64(src.Size-bytes)/float64(max(bytes, 1)), MaxRows))
	if rows > many { // the guess may be far out, so it must leave most of the memory free
		rows = int(min(int64(rows), max(many, memoryRoom()/8/each)))
	}
	if rows > 0 && fits(rows, each) {
		c.Grow(rows)
	}
}
