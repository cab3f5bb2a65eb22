package input

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/sbstat/sbstat/internal/input/arrowipc"
	"github.com/sbstat/sbstat/internal/input/columnar"
	"github.com/sbstat/sbstat/internal/input/parquet"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/table"
)

// A column with more floats than this in its average row holds vectors, which never enter a table:
// each cell is vectorCell.
const (
	maxFloatsInCell = 64
	vectorCell      = "<vector>"
)

func sniffColumnar(src *source.Source) bool { return columnarOpener(src) != nil }

func columnarOpener(src *source.Source) func(columnar.Source) (columnar.File, error) {
	switch {
	case arrowipc.Sniff(src.Head):
		return arrowipc.Open
	case parquet.Sniff(src.Head):
		return parquet.Open
	}
	return nil
}

// A columnarSource is an open Arrow or Parquet file.
type columnarSource struct {
	columnar.File
	name   string
	limits columnar.Limits
	header []string
	starts []int // the first row of each chunk, and then the number of rows

	checkMemory func() error // while a table is read
}

func openColumnar(src *source.Source) (*columnarSource, error) {
	limits := columnar.Limits{
		Bytes: source.ExpansionLimit(src.Size), Cell: source.MaxCell,
		Columns: source.MaxColumns, Depth: source.MaxDepth,
	}
	file, err := columnarOpener(src)(columnar.Source{ReaderAt: src, Size: src.Size, Limits: limits})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, err)
	}
	c := &columnarSource{File: file, name: src.Name, limits: limits, starts: []int{0}}
	for _, column := range file.Columns() {
		c.header = append(c.header, column.Name)
	}
	for _, rows := range file.Chunks() {
		if rows > source.MaxRows-c.rows() {
			return nil, fmt.Errorf("%s: %w", src.Name, source.ErrTooManyRows)
		}
		c.starts = append(c.starts, c.rows()+rows)
	}
	return c, nil
}

func (c *columnarSource) rows() int { return c.starts[len(c.starts)-1] }

func readColumnar(src *source.Source, q *source.Query) (*source.Part, error) {
	c, err := openColumnar(src)
	if err != nil {
		return nil, err
	}
	p, err := q.Pick(c.header, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, err)
	}
	var wanted []int
	each := q.Work // bytes for a row, whose cells are held both decoded and in the table
	for i, column := range p.Columns {
		if column != nil {
			wanted = append(wanted, i)
			each += 16 + 3*min(c.Columns()[i].Bytes, c.limits.Bytes)/int64(max(c.rows(), 1))
		}
	}
	// A few bytes can declare any number of equal or null cells.
	if budget := columnar.Budget(c.limits.Bytes); budget.Spend(int64(c.rows()), 8*int64(max(len(wanted), 1))) != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, columnar.ErrExpands)
	}
	if err := source.CheckMemory(q.Places.Len()+c.rows(), each); err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, err)
	}
	c.checkMemory = func() error { return q.CheckRows(q.Places.Len() + c.rows()) }
	if err := c.fill(p, wanted, func(share float64) { q.Advance(int64(share * float64(src.Size))) }); err != nil {
		return nil, err
	}
	q.Places.AddRows(src.Name, 1, c.rows())
	return p, nil
}

// fill reads the wanted columns on every core. Where they are few, each is read in several pieces, since one of
// them may well take longer than all the others.
func (c *columnarSource) fill(p *source.Part, wanted []int, advance func(share float64)) error {
	chunks := len(c.starts) - 1
	if chunks == 0 || len(wanted) == 0 {
		return nil
	}
	split := min(chunks, 1+(2*runtime.GOMAXPROCS(0)-1)/len(wanted))
	sizes := make([]int, split)
	for k := range sizes {
		sizes[k] = c.starts[chunks*(k+1)/split] - c.starts[chunks*k/split]
	}
	var pieces []*table.Column
	for _, column := range wanted {
		pieces = append(pieces, table.Pieces(c.header[column], p.Columns[column].Use(), sizes)...)
	}
	errs := make([]error, len(pieces))
	parallel.Workers(len(pieces), func() func(int) {
		space := &columnar.Space{}
		return func(i int) {
			k := i % split
			errs[i] = c.readPiece(pieces[i], wanted[i/split], chunks*k/split, chunks*(k+1)/split, space)
			advance(1 / float64(len(pieces)))
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	parallel.For(len(wanted), func(i int) {
		for _, piece := range pieces[i*split+1 : (i+1)*split] {
			pieces[i*split].Append(piece)
		}
		p.Columns[wanted[i]] = pieces[i*split]
	})
	return nil
}

// readPiece reads a column's cells in the chunks [from, to).
func (c *columnarSource) readPiece(cells *table.Column, column, from, to int, space *columnar.Space) error {
	if c.Columns()[column].Floats > maxFloatsInCell*int64(c.rows()) {
		for range c.starts[to] - c.starts[from] {
			cells.Add(vectorCell)
		}
		return nil
	}
	filler := columnar.NewFiller(cells, c.limits)
	for chunk := from; chunk < to; chunk++ {
		values, err := c.Read(chunk, column, space)
		if err != nil {
			return c.chunkError(chunk, column, err)
		}
		if err := filler.Append(values); err != nil {
			return c.cellError(c.starts[from]+cells.Len(), column, err)
		}
		space.Release(filler.Holds())
		if err := c.checkMemory(); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}

func (c *columnarSource) chunkError(chunk, column int, err error) error {
	return fmt.Errorf("%s: rows %d to %d: column %q: %w",
		c.name, c.starts[chunk]+1, c.starts[chunk+1], c.header[column], err)
}

func (c *columnarSource) cellError(row, column int, err error) error {
	return fmt.Errorf("%s: row %d: column %q: %w", c.name, row+1, c.header[column], err)
}
