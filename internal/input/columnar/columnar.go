// Package columnar is what the Arrow and Parquet readers share: a common view of a file, guarded
// reads, and the conversion of Arrow arrays to table cells.
package columnar

import (
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/sbstat/sbstat/internal/input/floats"
	"github.com/sbstat/sbstat/internal/input/scratch"
)

// A File is a table stored in chunks of rows: Arrow's record batches or Parquet's row groups. Its
// methods are safe for concurrent use.
type File interface {
	// Columns lists the columns, with structs flattened to parent.child.
	Columns() []Column
	// Chunks returns the number of rows in each chunk.
	Chunks() []int
	// Read decodes one column of one chunk, and touches no other. Every offset and index in the
	// array has been checked, and every kind of list is an *array.LargeListView.
	Read(chunk, column int, space *Space) (arrow.Array, error)
	// Lists locates the values of a column that IsVector, without holding them in memory. If they
	// cannot be read in place, it decodes them into space.
	Lists(chunk, column int, space *scratch.Space) (*Lists, error)
}

// A Column describes one column of a File.
type Column struct {
	Name     string
	IsVector bool  // each cell is a flat list of floats
	Floats   int64 // how many floats the whole column holds inside lists, at any depth
	Bytes    int64 // of a plain column before compression, where the file says
}

// The sizes that Lists gives to rows that are no vectors.
const (
	NullList    = -1
	NullElement = -2
)

// Lists says where a chunk's vectors are: row i is Sizes[i] values from Starts[i].
type Lists struct {
	Values        floats.Block
	Starts, Sizes []int64
}

// Limits bound what a file may ask for.
type Limits struct {
	Bytes   int64 // of one decoded column of one chunk
	Cell    int   // bytes in one cell
	Columns int
	Depth   int // of nesting; at most 254, since Parquet's levels are kept in bytes
}

// A Source is a file's bytes.
type Source struct {
	io.ReaderAt
	Size   int64
	Limits Limits
}

// Damaged returns the error for a file that contradicts its format or itself.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("the file is cut short or damaged ("+format+"); copy or write it again", args...)
}

// Within reports whether n bytes from offset lie inside size bytes.
func Within(offset, n, size int64) bool {
	return offset >= 0 && n >= 0 && offset <= size && n <= size-offset
}

// Bytes reads n bytes from offset. It fails, before it allocates, unless they lie in the file.
func (s Source) Bytes(offset, n int64) ([]byte, error) { return s.BytesIn(nil, offset, n) }

// BytesIn is Bytes with borrowed memory.
func (s Source) BytesIn(space *Space, offset, n int64) ([]byte, error) {
	if !Within(offset, n, s.Size) {
		return nil, Damaged("it ends at byte %d, and data is missing", s.Size)
	}
	data := space.Take(n)
	return data, floats.ReadAt(s, data, offset)
}

// A Budget is the number of bytes that a piece of work may still allocate.
type Budget int64

// Spend takes n items of the given size from the budget.
func (b *Budget) Spend(n, size int64) error {
	if n < 0 || size > 0 && n > int64(*b)/size {
		return ErrExpands
	}
	*b -= Budget(n * size)
	return nil
}

// ErrExpands refuses data that is out of all proportion to its file.
var ErrExpands = errors.New("the data expands to more than the limit for a file of this size; " +
	"if the file is not damaged, save it as uncompressed Arrow, in smaller batches")

// A SchemaGuard applies the limits to a schema as it is read. Its zero value needs only Limits.
type SchemaGuard struct {
	Limits
	fields, nameBytes int
}

// Admit counts a field, whose flattened name is as long as given.
func (g *SchemaGuard) Admit(depth, nameLength int) error {
	const maxNameBytes = 64 << 20
	g.fields++
	g.nameBytes += nameLength
	switch {
	case depth > g.Depth:
		return fmt.Errorf("the columns are nested more than %d deep, the limit; flatten them", g.Depth)
	case g.fields > g.Columns || g.nameBytes > maxNameBytes:
		return fmt.Errorf("there are more than %d columns or %d MiB of names, the limit; save only those that you need",
			g.Columns, maxNameBytes>>20)
	}
	return nil
}
