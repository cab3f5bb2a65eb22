package jsontable

import (
	"fmt"
	"io"

	"github.com/sbstat/sbstat/internal/input/jsonscan"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/parallel"
)

// A linesReader reads JSON Lines, and objects that follow one another with any other spacing. As
// with CSV, a chunk is read on the guess that its first line starts a row, and again if that was wrong.
type linesReader struct {
	src  *source.Source
	q    *source.Query
	all  *jsonscan.Records
	rows int
	at   source.Position // how far chunks have been committed
}

func readJSONLines(src *source.Source, q *source.Query) (*source.Part, error) {
	r := &linesReader{src: src, q: q, all: jsonscan.NewRecords(q.Request), at: source.Position{Line: 1}}
	chunks := (src.Size + source.ChunkSize - 1) / source.ChunkSize
	if err := parallel.InOrder(int(chunks), func() parallel.Worker { return &linesChunk{linesReader: r} }); err != nil {
		return nil, err
	}
	return r.all.Part(src, r.rows)
}

// A linesChunk is a worker's scratch space.
type linesChunk struct {
	*linesReader
	jsonscan.Scanner
	records *jsonscan.Records
	start   int64
	runs    []source.LineRun
	n       int
}

func (c *linesChunk) limit(i int) int64 { return min(int64(i+1)*source.ChunkSize, c.src.Size) }

func (c *linesChunk) seek(offset int64) {
	c.Reset(io.NewSectionReader(c.src, offset, c.src.Size-offset), source.Position{Offset: offset})
}

// Prepare reads the chunk from its first line end on.
func (c *linesChunk) Prepare(i int) {
	c.seek(max(c.limit(i-1)-1, 0))
	if i > 0 && !c.SkipLine(c.limit(i)) {
		c.start = -1
		return
	}
	if i > 0 {
		c.AtEnd() // as the chunk before does after its last row
	}
	c.readRows(c.limit(i))
}

// readRows reads the rows that start before limit, and counts lines from the scanner's position.
func (c *linesChunk) readRows(limit int64) {
	if c.records == nil {
		c.records = jsonscan.NewRecords(c.q.Request)
	}
	c.records.Reset()
	c.start, c.Line, c.runs, c.n = c.Offset(), 0, c.runs[:0], 0
	for ; !c.AtEnd() && c.Offset() < limit; c.n++ {
		if c.Peek() != '{' {
			c.Unexpected("the next row's object")
		}
		c.runs = source.AddLine(c.runs, c.Line)
		c.records.Read(&c.Scanner, "", c.n)
	}
}

// Commit reads the chunk again if its guess was wrong, and appends its rows.
func (c *linesChunk) Commit(i int) error {
	if c.at.Offset >= c.limit(i) {
		return nil
	}
	if c.start != c.at.Offset {
		c.seek(c.at.Offset)
		c.readRows(c.limit(i))
	}
	c.Line += c.at.Line
	if c.Err != nil {
		return c.Failure(c.src.Name)
	}
	if err := c.q.CheckRows(c.q.Places.Len() + c.n); err != nil {
		return fmt.Errorf("%s: %w", c.src.Name, err)
	}
	if err := c.all.Append(c.records, c.rows); err != nil {
		return fmt.Errorf("%s: %w", c.src.Name, err)
	}
	for _, run := range c.runs {
		c.q.Places.AddLines(c.src.Name, c.at.Line+run.Line, run.N)
	}
	end := c.Position()
	if i == 0 && !c.q.All {
		for _, s := range c.all.Slots {
			if s.Column != nil {
				c.src.Reserve(s.Column, end.Offset)
			}
		}
	}
	c.q.Advance(end.Offset - c.start)
	c.at, c.rows = end, c.rows+c.n
	return nil
}
