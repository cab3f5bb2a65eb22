package input

import (
	"bytes"
	"fmt"
	"io"
)

// A linesReader reads JSON Lines, and objects that follow one another with any other spacing. As
// with CSV, a chunk is read on the guess that its first line starts a row, and again if that was wrong.
type linesReader struct {
	src  *source
	q    *query
	all  *records
	rows int
	at   position // how far chunks have been committed
}

func readJSONLines(src *source, q *query) (*part, error) {
	r := &linesReader{src: src, q: q, all: newRecords(q.Request), at: position{line: 1}}
	chunks := (src.size + chunkSize - 1) / chunkSize
	if err := inOrder(int(chunks), func() worker { return &linesChunk{linesReader: r} }); err != nil {
		return nil, err
	}
	return r.all.part(src, r.rows)
}

// A linesChunk is a worker's scratch space.
type linesChunk struct {
	*linesReader
	scanner
	records *records
	start   int64
	runs    []lineRun
	n       int
}

func (c *linesChunk) limit(i int) int64 { return min(int64(i+1)*chunkSize, c.src.size) }

func (c *linesChunk) seek(offset int64) {
	c.reset(io.NewSectionReader(c.src, offset, c.src.size-offset), position{offset: offset})
}

func (c *linesChunk) prepare(i int) {
	c.seek(max(c.limit(i-1)-1, 0))
	if i > 0 && !c.skipLine(c.limit(i)) {
		c.start = -1
		return
	}
	if i > 0 {
		c.atEnd() // as the chunk before does after its last row
	}
	c.readRows(c.limit(i))
}

// skipLine moves to the next line end, and reports whether there is one before limit.
func (s *scanner) skipLine(limit int64) bool {
	for s.base+int64(s.pos) < limit && s.ensure(1) {
		if n := bytes.IndexByte(s.buf[s.pos:], '\n'); n >= 0 {
			s.pos += n
			return true
		}
		s.pos = len(s.buf)
	}
	return false
}

// readRows reads the rows that start before limit, and counts lines from the scanner's position.
func (c *linesChunk) readRows(limit int64) {
	if c.records == nil {
		c.records = newRecords(c.q.Request)
	}
	c.records.reset()
	c.start, c.line, c.runs, c.n = c.base+int64(c.pos), 0, c.runs[:0], 0
	for ; !c.atEnd() && c.base+int64(c.pos) < limit; c.n++ {
		if c.peek() != '{' {
			c.unexpected("the next row's object")
		}
		c.runs = addLine(c.runs, c.line)
		c.records.read(&c.scanner, "", c.n)
	}
}

func (c *linesChunk) commit(i int) error {
	if c.at.offset >= c.limit(i) {
		return nil
	}
	if c.start != c.at.offset {
		c.seek(c.at.offset)
		c.readRows(c.limit(i))
	}
	if c.line += c.at.line; c.err != nil {
		return c.failure(c.src.name)
	}
	if err := c.all.append(c.records, c.rows); err != nil {
		return fmt.Errorf("%s: %w", c.src.name, err)
	}
	for _, run := range c.runs {
		c.q.places.AddLines(c.src.name, c.at.line+run.line, run.n)
	}
	end := c.position()
	if i == 0 && !c.q.All {
		for _, s := range c.all.slots {
			if s.column != nil {
				c.src.reserve(s.column, end.offset)
			}
		}
	}
	c.q.advance(end.offset - c.start)
	c.at, c.rows = end, c.rows+c.n
	return nil
}
