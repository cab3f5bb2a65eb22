// Package parquet reads Parquet files, a column at a time.
//
// parquet-go decodes the metadata and the values. The walk from page to page is here, because the
// library's own allocates whatever a page's header asks for, and so cannot be held to a limit.
package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/parquet-go/parquet-go/format"

	"github.com/sbstat/sbstat/internal/input/columnar"
)

const magic, encryptedMagic = "PAR1", "PARE"

// firstPageField is the byte that Thrift starts a page's header with.
const firstPageField = 0x15

// Sniff reports whether a file that starts with head is Parquet. A table of text may start with the
// same four letters, but does not go on with control characters.
func Sniff(head []byte) bool {
	if !bytes.HasPrefix(head, []byte(magic)) && !bytes.HasPrefix(head, []byte(encryptedMagic)) {
		return false
	}
	return string(head) == magic || bytes.IndexByte(head, 0) >= 0 || len(head) > 4 && head[4] == firstPageField
}

// A File is a columnar.File.
type File struct {
	src     columnar.Source
	groups  []*format.RowGroup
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
	s := schemaReader{elements: meta.Schema, guard: columnar.SchemaGuard{Limits: src.Limits}}
	root, err := s.read(place{})
	if err != nil {
		return nil, err
	}
	if len(s.elements) > 0 {
		return nil, errSchema
	}
	f := &File{src: src, leaves: s.leaves}
	for _, g := range meta.RowGroups {
		if g.NumRows == 0 {
			continue
		}
		if err := f.check(&g); err != nil {
			return nil, err
		}
		f.groups = append(f.groups, &g)
		meta.NumRows -= g.NumRows
	}
	if meta.NumRows != 0 {
		return nil, columnar.Damaged("its row groups do not add up to its rows")
	}
	f.flatten("", root.members)
	return f, nil
}

func readFooter(src columnar.Source) (*format.FileMetaData, error) {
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
	meta := &format.FileMetaData{}
	if _, err := decodeThrift(data, meta); err != nil {
		return nil, columnar.Damaged("the Parquet footer is malformed")
	}
	return meta, nil
}

func (f *File) check(g *format.RowGroup) error {
	sound := g.NumRows > 0 && g.NumRows <= math.MaxInt32 && len(g.Columns) == len(f.leaves)
	for i := 0; sound && i < len(g.Columns); i++ {
		if g.Columns[i].FilePath != "" || g.Columns[i].CryptoMetadata.Value != nil {
			return errElsewhere
		}
		c, leaf := &g.Columns[i].MetaData, f.leaves[i]
		counted := c.NumValues == g.NumRows || leaf.repeat > 0 && c.NumValues > g.NumRows && c.NumValues <= maxValues
		sound = counted && c.Type == leaf.physical && columnar.Within(firstPage(c), c.TotalCompressedSize, f.src.Size)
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
				column.Floats = min(column.Floats+g.Columns[item.leaf].MetaData.NumValues, maxValues)
			}
		}
		for i := 0; c.isLeaf() && !c.isList && i < len(f.groups); i++ {
			size := f.groups[i].Columns[c.leaf].MetaData.TotalUncompressedSize
			column.Bytes = min(column.Bytes+min(max(size, 0), maxValues), maxValues)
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
		rows[i] = int(g.NumRows)
	}
	return rows
}

var errRows = columnar.Damaged("a column has the wrong number of rows")

// Read implements columnar.File.
func (f *File) Read(chunk, column int, space *columnar.Space) (arrow.Array, error) {
	a := assembler{file: f, group: f.groups[chunk], budget: columnar.Budget(f.src.Limits.Bytes), space: space}
	data, err := a.assemble(f.fields[column], 0)
	if err != nil {
		return nil, err
	}
	if int64(data.Len()) != a.group.NumRows {
		return nil, errRows
	}
	return array.MakeFromData(data), nil
}
