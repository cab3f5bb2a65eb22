package input

import (
	"fmt"
	"strconv"
	"sync/atomic"

	"github.com/sbstat/sbstat/internal/table"
)

// A format is one kind of file. Its own source file registers it, from an init function.
type format struct {
	// sniff reports whether src is of this format. No two formats may claim the same file.
	sniff func(src *source) bool
	// read fills the columns that q picks, and records every row in q.places. Its errors name src.
	read func(src *source, q *query) (*part, error)
}

var formats []format

func register(f format) { formats = append(formats, f) }

// read reads src in the format that claims it, or else as delimited text.
func (src *source) read(q *query) (*part, error) {
	if src.size == 0 {
		return nil, fmt.Errorf("%s: the input is empty; check the step that wrote it", src.name)
	}
	for _, f := range formats {
		if f.sniff(src) {
			return f.read(src, q)
		}
	}
	if err := src.refuseBinary(); err != nil {
		return nil, fmt.Errorf("%s: %w", src.name, err)
	}
	return readDelimited(src, q)
}

// A part is what one source holds.
type part struct {
	header  []string        // the name of every column in the source
	columns []*table.Column // one for each name; nil where it is not wanted
	partial string          // how a log falls short of a whole eval, to follow its name in a note

	source *source // set by the frame, as is rows
	rows   int
}

// A query is a Request as one source's reader sees it.
type query struct {
	Request
	places *table.Places
	*meter
}

// pick returns a part with an empty column, of the given capacity, for each name that is wanted.
func (q *query) pick(header []string, capacity int) (*part, error) {
	if len(header) > maxColumns {
		return nil, errTooManyColumns
	}
	p := &part{header: header, columns: make([]*table.Column, len(header))}
	for _, want := range q.Columns {
		i, err := table.Resolve(header, want.Name)
		if err != nil {
			return nil, err
		}
		if i < 0 || q.All {
			continue
		}
		if c := p.columns[i]; c != nil && c.Use() != want.Use {
			want.Use = table.Text // two spellings of one name: Text serves both
		}
		p.columns[i] = table.NewColumn(header[i], want.Use, capacity)
	}
	if q.All {
		for i, name := range header {
			p.columns[i] = table.NewColumn(name, table.Text, capacity)
		}
	}
	return p, nil
}

var (
	errTooManyColumns = fmt.Errorf("there are more than %d columns, the limit; save only those that you need", maxColumns)
	errTooManyRows    = fmt.Errorf("there are more than %d rows, the limit; analyse a part at a time", maxRows)
	errLongName       = fmt.Errorf("the name of a nested value is longer than %d KiB, the limit; shorten the keys", maxName>>10)
	errLongCell       = fmt.Errorf("a cell is longer than %s, the limit; leave this column out", byteSize(maxCell))
)

func byteSize(n int64) string {
	if n >= 1<<30 {
		return strconv.FormatInt(n>>30, 10) + " GiB"
	}
	return strconv.FormatInt(n>>20, 10) + " MiB"
}

// A meter counts the bytes that have been read.
type meter struct {
	done   atomic.Int64
	total  int64
	report func(done, total int64)
}

// advance records that about n more bytes of the source have been read. It is safe for concurrent use.
func (m *meter) advance(n int64) {
	if done := m.done.Add(n); m.report != nil {
		m.report(min(done, m.total), m.total)
	}
}

// reserve makes room in a column for the rest of the source, supposing that to be like the first
// bytes, which filled it so far. That spares copies as the column grows.
func (src *source) reserve(c *table.Column, bytes int64) {
	if bytes < src.size {
		const most = 1 << 25 // the guess may be far out
		c.Grow(int(min(1.03*float64(c.Len())*float64(src.size-bytes)/float64(bytes), most)))
	}
}
