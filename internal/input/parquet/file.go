// Package parquet reads Parquet files, a column at a time.
//
// Version 17 of the Arrow library cannot read LZ4 pages or split byte streams, which pyarrow and
// polars write, and it allocates whatever a damaged length says. This package decodes the pages
// itself, and hands the values to the library as arrays.
package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/sbstat/sbstat/internal/input/columnar"
)

const magic, encryptedMagic = "PAR1", "PARE"

// Sniff reports whether a file that starts with head is Parquet. A table of text may start with the
// same four letters, but does not go on with control characters.
func Sniff(head []byte) bool {
	if !bytes.HasPrefix(head, []byte(magic)) && !bytes.HasPrefix(head, []byte(encryptedMagic)) {
		return false
	}
	return string(head) == magic || bytes.IndexByte(head, 0) >= 0 || len(head) > 4 && head[4] == 0x10|thriftI32
}

// A File is a columnar.File.
type File struct {
	src     columnar.Source
	groups  []rowGroup
	leaves  []*field
	columns []columnar.Column
	fields  []*field // one for each column
}

var errElsewhere = errors.New("the data is encrypted, or lies in other files; give plain Parquet files")

// Open reads the footer, and checks it against itself and the size of the file.
func Open(src columnar.Source) (columnar.File, error) {
	meta, err := readFooter(src)
	if err != nil {
		return nil, err
	}
	s := schemaReader{elements: meta.schema, guard: columnar.SchemaGuard{Limits: src.Limits}}
	root, err := s.read(place{})
	if err != nil {
		return nil, err
	}
	if len(s.elements) > 0 {
		return nil, errSchema
	}
	f := &File{src: src, groups: meta.groups, leaves: s.leaves}
	for _, g := range f.groups {
		if err := f.check(g); err != nil {
			return nil, err
		}
		meta.rows -= g.rows
	}
	if meta.rows != 0 {
		return nil, columnar.Damaged("its row groups do not add up to its rows")
	}
	f.flatten("", root.members)
	return f, nil
}

func readFooter(src columnar.Source) (*footer, error) {
	tail, err := src.Bytes(src.Size-8, 8)
	if err == nil && string(tail[4:]) == encryptedMagic {
		return nil, errElsewhere
	}
	if err != nil || string(tail[4:]) != magic {
		return nil, columnar.Damaged("the Parquet footer is missing")
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	data, err := src.Bytes(src.Size-8-size, size)
	if err != nil {
		return nil, err
	}
	meta, t := &footer{rows: -1}, newThrift(data)
	if meta.read(t, src.Limits.Columns); t.broken {
		return nil, columnar.Damaged("the Parquet footer is malformed")
	}
	return meta, nil
}

func (f *File) check(g rowGroup) error {
	sound := g.rows > 0 && g.rows <= math.MaxInt32 && len(g.chunks) == len(f.leaves)
	for i := 0; sound && i < len(g.chunks); i++ {
		c, leaf := g.chunks[i], f.leaves[i]
		if c.elsewhere {
			return errElsewhere
		}
		sound = c.physical == leaf.physical && columnar.Within(c.offset, c.size, f.src.Size) &&
			(c.values == g.rows || leaf.repeat > 0 && c.values > g.rows && c.values <= maxValues)
	}
	if !sound {
		return columnar.Damaged("a row group does not match the schema")
	}
	return nil
}

// maxValues is far beyond any chunk's, and keeps sizes in bytes from overflowing.
const maxValues = 1 << 48

func (f *File) flatten(prefix string, fields []*field) {
	for _, c := range fields {
		if !c.isList && !c.isLeaf() {
			f.flatten(prefix+c.name+".", c.members)
			continue
		}
		column := columnar.Column{Name: prefix + c.name, IsVector: c.isList && c.members[0].floatType() != 0}
		item := c
		for item.isList {
			item = item.members[0]
		}
		if item != c && item.floatType() != 0 {
			for _, g := range f.groups {
				column.Floats = min(column.Floats+g.chunks[item.leaf].values, maxValues)
			}
		}
		f.columns, f.fields = append(f.columns, column), append(f.fields, c)
	}
}

// Columns implements columnar.File.
func (f *File) Columns() []columnar.Column { return f.columns }

// Chunks implements columnar.File.
func (f *File) Chunks() []int {
	rows := make([]int, len(f.groups))
	for i, g := range f.groups {
		rows[i] = int(g.rows)
	}
	return rows
}

var errRows = columnar.Damaged("a column has the wrong number of rows")

// Read implements columnar.File.
func (f *File) Read(chunk, column int) (arrow.Array, error) {
	a := assembler{file: f, group: f.groups[chunk], budget: columnar.Budget(f.src.Limits.Bytes)}
	data, err := a.assemble(f.fields[column], 0)
	if err != nil {
		return nil, err
	}
	if int64(data.Len()) != a.group.rows {
		return nil, errRows
	}
	return array.MakeFromData(data), nil
}
