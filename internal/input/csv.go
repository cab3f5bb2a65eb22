package input

import (
	"bytes"
	"fmt"
)

// chunkSize is the size of the pieces in which text is read in parallel. Tests shrink it.
var chunkSize int64 = 512 << 10

var errLongRecord = fmt.Errorf("a row is longer than %s, the limit; look for a quote or a bracket that is never closed", byteSize(maxRecord))

// A csvReader reads the rows below the header of CSV, TSV and the like.
//
// Each chunk is read on the guess that its first line starts a record. That is wrong only inside a
// quoted cell, and then the chunk before ends somewhere else, and this one is read again from there.
type csvReader struct {
	src     *source
	q       *query
	dialect dialect
	width   int
	columns []textColumn
	body    int64 // where the first chunk starts

	offset int64      // how far chunks have been committed
	line   int        // the number of the line at offset
	tail   []position // of the last rows before it
}

func readDelimited(src *source, q *query) (*part, error) {
	s, err := sniffDelimited(src)
	if err != nil {
		return nil, err
	}
	l := findLayout(s.rows)
	body := s.rows[l.row+1:]
	if l.rowNames && s.delimiter == ',' && bytes.IndexByte(src.head, '"') < 0 && splitDecimals(body) {
		return nil, fmt.Errorf("%s:%d: each row has one more cell than the header; if the first is a row's name, put a comma before the header, and if numbers have decimal commas, put them in quotes",
			src.name, s.lines[l.row+1])
	}
	r := &csvReader{src: src, q: q, dialect: s.dialect, width: l.width, body: int64(s.ends[l.row]), line: s.lines[l.row] + 1}
	r.offset = r.body
	p, err := q.pick(l.header, 0)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", src.name, s.lines[l.row], err)
	}
	if r.columns, err = textColumns(p, l, body, s.delimiter, q.Decimal); err != nil {
		return nil, fmt.Errorf("%s: %w", src.name, err)
	}
	chunks := (src.size - r.body + chunkSize - 1) / chunkSize
	if err := inOrder(int(chunks), r.newChunk); err != nil {
		return nil, err
	}
	return p, r.checkTail(body)
}

// checkTail refuses a table that ends in a row of totals.
func (r *csvReader) checkTail(first [][]string) error {
	if len(r.tail) == 0 {
		return nil
	}
	buf, err := r.src.bytes(r.tail[0].offset, min(r.src.size-r.tail[0].offset, sampleBytes))
	if err != nil {
		return fmt.Errorf("%s: %w", r.src.name, err)
	}
	rows := takeSample(splitter{dialect: r.dialect, buf: buf, final: true}, len(r.tail)).rows
	if i := findSummary(first, rows); i >= 0 {
		return fmt.Errorf("%s:%d: %w", r.src.name, r.tail[i].line, summaryError(rows[i]))
	}
	return nil
}
