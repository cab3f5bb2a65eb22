package input

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/sbstat/sbstat/internal/table"
)

// A csvChunk is a worker's scratch space.
type csvChunk struct {
	*csvReader
	splitter
	pieces     []textColumn
	start, end int64 // the records read lie between these offsets
	rows       int
	last       [tailRows]position // of the last rows, as a ring; lines count from the chunk's start
	runs       []lineRun
	err        error // met at lines
	scratch    [64]byte
}

// A lineRun is n rows on consecutive lines.
type lineRun struct{ line, n int }

func addLine(runs []lineRun, line int) []lineRun {
	if last := len(runs) - 1; last >= 0 && runs[last].line+runs[last].n == line {
		runs[last].n++
		return runs
	}
	return append(runs, lineRun{line, 1})
}

func (r *csvReader) newChunk() worker {
	c := &csvChunk{csvReader: r, splitter: splitter{dialect: r.dialect}}
	for _, column := range r.columns {
		column.Column = table.NewColumn(column.Name, column.Use(), 0)
		c.pieces = append(c.pieces, column)
	}
	return c
}

func (c *csvChunk) limit(i int) int64 { return min(c.body+int64(i+1)*chunkSize, c.src.size) }

// prepare tries the chunk's first lines in turn, until records can be read from one of them on.
func (c *csvChunk) prepare(i int) {
	from := max(c.limit(i-1)-1, c.body)
	if c.load(from, c.limit(i)); c.err != nil || i == 0 {
		c.read(from, c.limit(i), false)
		return
	}
	const mostGuesses, fewRecords = 100, 8
	for guess, start := 0, 0; guess < mostGuesses; guess++ {
		end := bytes.IndexAny(c.buf[start:], "\r\n")
		if end < 0 {
			break
		}
		if start += end + 1; bytes.HasPrefix(c.buf[start-1:], []byte("\r\n")) {
			start++
		}
		c.pos, c.err = start, nil
		if c.read(from, c.limit(i), true); c.err == nil || c.rows > fewRecords {
			return
		}
	}
	c.start = -1
}

func (c *csvChunk) commit(i int) error {
	if c.offset >= c.limit(i) {
		return nil // the chunk lies within one long record
	}
	if c.start != c.offset {
		c.load(c.offset, c.limit(i))
		c.read(c.offset, c.limit(i), false)
	}
	if c.err != nil {
		return fmt.Errorf("%s:%d: %w", c.src.name, c.line+c.lines, c.err)
	}
	for _, run := range c.runs {
		c.q.places.AddLines(c.src.name, c.line+run.line, run.n)
	}
	if c.q.places.Len() > maxRows {
		return fmt.Errorf("%s: %w", c.src.name, errTooManyRows)
	}
	for k, piece := range c.pieces {
		if c.columns[k].Append(piece.Column); i == 0 {
			c.src.reserve(c.columns[k].Column, c.end)
		}
	}
	for row := max(c.rows-tailRows, 0); row < c.rows; row++ {
		at := c.last[row%tailRows]
		c.tail = append(c.tail[max(len(c.tail)+1-tailRows, 0):], position{at.offset, c.line + at.line})
	}
	c.q.advance(c.end - c.start)
	c.offset, c.line = c.end, c.line+c.lines
	return nil
}

// load fills the buffer from an offset to a little beyond limit.
func (c *csvChunk) load(from, limit int64) {
	c.buf, c.pos = c.buf[:0], 0
	c.err = c.extend(from, limit-from+chunkSize/32)
}

// read reads the records that start between pos and limit, in a buffer that starts at from. A guess
// gives up on a long record, since that is what a wrong guess can look like.
func (c *csvChunk) read(from, limit int64, guess bool) {
	for _, piece := range c.pieces {
		piece.Reset()
	}
	c.lines, c.rows, c.runs, c.start = 0, 0, c.runs[:0], -1
	start := from + int64(c.pos)
	for c.err == nil && int64(c.pos) < limit-from {
		at := position{from + int64(c.pos), c.lines}
		switch c.err = c.next(); {
		case c.err == nil:
			if c.err = c.addRecord(at); c.err != nil {
				c.lines = at.line
			}
		case !errors.Is(c.err, errShortBuffer):
		case guess && int64(len(c.buf)) > 2*chunkSize:
			return
		case len(c.buf)-c.pos > maxRecord:
			c.err = errLongRecord
		default:
			c.err = c.extend(from, int64(min(len(c.buf), maxRecord/4)))
		}
	}
	c.start, c.end = start, from+int64(c.pos)
}

// extend reads up to n more bytes into the buffer, which starts at from.
func (c *csvChunk) extend(from, n int64) error {
	var err error
	c.buf, err = c.src.extend(c.buf, from, n)
	c.final = from+int64(len(c.buf)) == c.src.size
	return err
}

func (c *csvChunk) addRecord(at position) error {
	if first := c.fields[0]; (first.start == first.end || c.buf[first.start]-'!' >= '`'-'!') && c.isBlank() {
		return nil
	}
	if len(c.fields) != c.width {
		if err := c.checkWidth(); err != nil {
			return err
		}
	}
	for i := range c.pieces {
		piece := &c.pieces[i]
		f := c.fields[piece.cell]
		cell := c.buf[f.start:f.end]
		if len(cell) > maxCell {
			return fmt.Errorf("column %q: %w", piece.Name, errLongCell)
		}
		// Cleaning the inside of a cell would not make a number of it.
		if !isPlain(cell) || len(cell) > 1 && piece.Use() == table.Text {
			cell = c.cell(f)
		}
		if piece.notation != asWritten {
			var err error
			if cell, err = piece.normalise(c.scratch[:], cell); err != nil {
				return err
			}
		}
		piece.AddBytes(cell)
	}
	c.runs, c.last[uint(c.rows)%tailRows] = addLine(c.runs, at.line), at
	c.rows++
	return nil
}

func (c *csvChunk) checkWidth() error {
	if len(c.fields) < c.width {
		return fmt.Errorf("the row has %d of the header's %d cells; the file may be cut short. Complete the row or remove it", len(c.fields), c.width)
	}
	for _, f := range c.fields[c.width:] {
		if len(c.cell(f)) > 0 {
			return fmt.Errorf("the row has %d cells and the header %d; put quotes around any cell that holds %q", len(c.fields), c.width, c.delimiter)
		}
	}
	return nil
}
