// Package delimited reads CSV, TSV and the like, on every core.
package delimited

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/input/grid"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/parallel"
)

var errLongRecord = fmt.Errorf("a row is longer than %s, the limit; look for a quote or a bracket that is never closed",
	source.ByteSize(source.MaxRecord))

// A reader reads the rows below the header of CSV, TSV and the like.
//
// Each chunk is read on the guess that its first line starts a record. That is wrong only inside a
// quoted cell, and then the chunk before ends somewhere else, and this one is read again from there.
type reader struct {
	src     *source.Source
	q       *source.Query
	dialect dialect
	width   int
	header  *grid.Header
	columns []grid.Column
	body    int64 // where the first chunk starts

	chunkSize int64

	offset int64 // how far chunks have been committed
	line   int   // the number of the line at offset
}

// Read reads text that no other format claims.
func Read(src *source.Source, q *source.Query) (*source.Part, error) {
	s, err := sniffDelimited(src)
	if err != nil {
		return nil, err
	}
	l := grid.FindLayout(s.rows)
	if below := l.Row + 1; below < len(s.rows) && grid.IsRule(s.rows[below]) { // it belongs to the header
		s.rows, s.ends, s.lines = slices.Delete(s.rows, below, below+1), slices.Delete(s.ends, l.Row, below),
			slices.Delete(s.lines, l.Row, below)
		l = grid.LayoutFrom(s.rows, l.Row)
	}
	body := l.Repeats.Without(s.rows[l.Row+1:])
	if l.RowNames && s.delimiter == ',' && bytes.IndexByte(src.Head, '"') < 0 && splitDecimals(body) {
		return nil, fmt.Errorf("%s:%d: each row has one more cell than the header; "+
			"if the first is a row's name, put a comma before the header, and if numbers have decimal commas, "+
			"put them in quotes",
			src.Name, s.lines[l.Row+1])
	}
	r := &reader{src: src, q: q, dialect: s.dialect, width: l.Width, header: l.Repeats, body: int64(s.ends[l.Row])}
	r.offset, r.line = r.body, s.lines[l.Row]+1
	p, err := q.Pick(l.Header, 0)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", src.Name, s.lines[l.Row], err)
	}
	if r.columns, err = grid.Columns(p, l, body, s.delimiter, q.Decimal); err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, err)
	}
	r.chunkSize = source.ChunkSize * int64(1+r.width>>14) // each chunk has a cost for every column
	chunks := (src.Size - r.body + r.chunkSize - 1) / r.chunkSize
	if err := parallel.InOrder(int(chunks), r.newChunk); err != nil {
		return nil, err
	}
	return p, nil
}
