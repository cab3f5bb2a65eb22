package delimited

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/grid"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/table"
)

// A chunk is a worker's scratch space.
type chunk struct {
	*reader
	splitter
	block      block
	pieces     []grid.Column
	start, end int64 // the records read lie between these offsets
	rows       int
	runs       []source.LineRun
	err        error // met at lines
	scratch    [64]byte
}

func (r *reader) newChunk() parallel.Worker {
	c := &chunk{reader: r, splitter: splitter{dialect: r.dialect}}
	for _, column := range r.columns {
		column.Column = table.NewColumn(column.Name, column.Use(), 0)
		c.pieces = append(c.pieces, column)
	}
	return c
}

func (c *chunk) limit(i int) int64 { return min(c.body+int64(i+1)*c.chunkSize, c.src.Size) }

// Prepare tries the chunk's first lines in turn, until records can be read from one of them on.
func (c *chunk) Prepare(i int) {
	from := max(c.limit(i-1)-1, c.body)
	c.load(from, c.limit(i))
	if c.err != nil || i == 0 {
		c.read(from, c.limit(i), false)
		return
	}
	const mostGuesses, fewRecords = 100, 8
	for guess, start := 0, 0; guess < mostGuesses; guess++ {
		end := bytes.IndexAny(c.buf[start:], "\r\n")
		if end < 0 {
			break
		}
		start += end + 1
		if bytes.HasPrefix(c.buf[start-1:], []byte("\r\n")) {
			start++
		}
		c.pos, c.err = start, nil
		c.read(from, c.limit(i), true)
		if c.err == nil || c.rows > fewRecords {
			return
		}
	}
	c.start = -1
}

// Commit reads the chunk again if its guess was wrong, and appends its rows.
func (c *chunk) Commit(i int) error {
	if c.offset >= c.limit(i) {
		return nil // the chunk lies within one long record
	}
	if c.start != c.offset {
		c.load(c.offset, c.limit(i))
		c.read(c.offset, c.limit(i), false)
	}
	if c.err != nil {
		return fmt.Errorf("%s:%d: %w", c.src.Name, c.line+c.lines, c.err)
	}
	for _, run := range c.runs {
		c.q.Places.AddLines(c.src.Name, c.line+run.Line, run.N)
	}
	if err := c.q.CheckRows(c.q.Places.Len()); err != nil {
		return fmt.Errorf("%s: %w", c.src.Name, err)
	}
	for k, piece := range c.pieces {
		c.columns[k].Append(piece.Column)
		if i == 0 {
			c.src.Reserve(c.columns[k].Column, c.end)
		}
	}
	c.q.Advance(c.end - c.start)
	c.offset, c.line = c.end, c.line+c.lines
	return nil
}

// load fills the buffer from an offset to a little beyond limit.
func (c *chunk) load(from, limit int64) {
	c.buf, c.pos = c.buf[:0], 0
	c.err = c.extend(from, limit-from+c.chunkSize/32)
}

// read reads the records that start between pos and limit, in a buffer that starts at from. A guess
// gives up on a long record, since that is what a wrong guess can look like.
func (c *chunk) read(from, limit int64, guess bool) {
	for _, piece := range c.pieces {
		piece.Reset()
	}
	c.lines, c.rows, c.runs, c.start = 0, 0, c.runs[:0], -1
	start := from + int64(c.pos)
	nextBlock := 0 // where reading by blocks is next worth a try
	for c.err == nil && int64(c.pos) < limit-from {
		if c.pos >= nextBlock {
			end := min(c.pos+c.blockSize(), int(limit-from), len(c.buf))
			half := (c.pos + end) / 2
			c.readBlock(end)
			if c.pos <= half { // so that no text is searched again and again
				nextBlock = end + 1
			}
			continue
		}
		line := c.lines
		c.err = c.next()
		switch {
		case c.err == nil:
			c.err = c.addRecord(line)
			if c.err != nil {
				c.lines = line
			}
		case !errors.Is(c.err, errShortBuffer):
		case guess && int64(len(c.buf)) > 2*c.chunkSize:
			return
		case len(c.buf)-c.pos > source.MaxRecord:
			c.err = errLongRecord
		default:
			c.err = c.extend(from, int64(min(len(c.buf), source.MaxRecord/4)))
		}
	}
	c.start, c.end = start, from+int64(c.pos)
}

// extend reads up to n more bytes into the buffer, which starts at from.
func (c *chunk) extend(from, n int64) error {
	var err error
	c.buf, err = c.src.Extend(c.buf, from, n)
	c.final = from+int64(len(c.buf)) == c.src.Size
	return err
}

func (c *chunk) addRecord(line int) error {
	first := c.fields[0]
	if (first.start == first.end || c.buf[first.start]-'!' >= '`'-'!') && c.isBlank() && !c.isLoneMissing() {
		return nil
	}
	if c.mayBeHeader() {
		if isRepeat, err := c.header.IsRepeat(c.row()); isRepeat || err != nil {
			return err
		}
	}
	if len(c.fields) != c.width {
		if err := c.checkWidth(); err != nil {
			return err
		}
	}
	for i := range c.pieces {
		piece := &c.pieces[i]
		f := c.fields[piece.Cell]
		cell := c.buf[f.start:f.end]
		if len(cell) > source.MaxCell {
			return fmt.Errorf("column %q: %w", piece.Name, source.ErrLongCell)
		}
		if needsCleaning(cell, piece.Use() == table.Text) {
			cell = c.cell(f)
		}
		if piece.Notation != grid.AsWritten {
			var err error
			if cell, err = piece.Normalise(c.scratch[:], cell); err != nil {
				return err
			}
		}
		piece.AddBytes(cell)
	}
	c.runs = source.AddLine(c.runs, line)
	c.rows++
	return nil
}

// needsCleaning looks only at the ends of a number, since cleaning its inside would not make it one.
func needsCleaning(cell []byte, isText bool) bool {
	return !ascii.IsPlain(cell) || isText && len(cell) > 1
}

// isLoneMissing knows the "" that pandas writes for a missing value in a table of one column. To skip it
// as an empty line would give each later row the number of the one before.
func (c *chunk) isLoneMissing() bool {
	start := c.fields[0].start
	return c.width == 1 && start > 0 && c.buf[start-1] == '"'
}

func (c *chunk) mayBeHeader() bool {
	if c.header.At >= len(c.fields) {
		return false
	}
	f := c.fields[c.header.At]
	cell := c.buf[f.start:f.end]
	if !ascii.IsPlain(cell) {
		cell = bytes.Trim(grid.TrimPadding(cell), `"`)
	}
	return c.header.MayStart(cell)
}

func (c *chunk) checkWidth() error {
	if len(c.fields) < c.width {
		return fmt.Errorf("the row has %d of the header's %d cells; the file may be cut short. "+
			"Complete the row or remove it", len(c.fields), c.width)
	}
	for _, f := range c.fields[c.width:] {
		if len(c.cell(f)) > 0 {
			return fmt.Errorf("the row has %d cells and the header %d; put quotes around any cell that holds %q",
				len(c.fields), c.width, c.delimiter)
		}
	}
	return nil
}
