// Package arrowipc reads Arrow IPC files and streams, a column at a time.
//
// The Arrow library's own IPC reader loads and decompresses whole record batches, and trusts their
// lengths. This package finds and checks the buffers of one column, and hands them to the library
// as an array.
package arrowipc

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/sbstat/sbstat/internal/input/columnar"
)

const (
	fileMagic    = "ARROW1"
	streamMagic  = "\xff\xff\xff\xff"
	featherMagic = "FEA1\x00"
)

// Sniff reports whether a file that starts with head is Arrow or Feather.
func Sniff(head []byte) bool {
	return string(head) == fileMagic || slices.ContainsFunc([]string{fileMagic + "\x00", streamMagic, featherMagic},
		func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) })
}

// A File is a columnar.File.
type File struct {
	src     columnar.Source
	schema  *schema
	batches []*batch
	columns []columnar.Column
	fields  []*field // one for each column

	// These are used while the file is being opened.
	dictionaries       map[int64]*dictionary
	dictionariesShared bool
	budget             columnar.Budget
}

// Open reads the schema and the headers of all batches, and checks that none is missing.
func Open(src columnar.Source) (columnar.File, error) {
	f := &File{src: src, dictionaries: map[int64]*dictionary{}, budget: columnar.Budget(src.Limits.Bytes)}
	head, err := src.Bytes(0, 8)
	switch {
	case err != nil:
	case bytes.HasPrefix(head, []byte(featherMagic)):
		err = errors.New("this is Feather version 1, which is not read; convert it with " +
			"pyarrow.feather.write_feather(pyarrow.feather.read_table(OLD), NEW)")
	case bytes.HasPrefix(head, []byte(fileMagic)):
		err = f.readFile()
	default:
		err = f.readStream()
	}
	if err != nil {
		return nil, err
	}
	f.flatten("", f.schema.fields)
	return f, nil
}

func (f *File) readStream() error {
	m, err := f.readMessage(0)
	if err != nil {
		return err
	}
	if m.kind != schemaMessage {
		return columnar.Damaged("it has no schema")
	}
	if f.schema, err = parseSchema(m.header, m.version, f.src.Limits); err != nil {
		return err
	}
	for m.end < f.src.Size {
		if m, err = f.readMessage(m.end); err != nil {
			return err
		}
		if m.kind == endOfStream {
			if m.end < f.src.Size {
				return errors.New("more data follows the end of the Arrow stream; " +
					"give each stream as a file of its own")
			}
			return nil
		}
		if err := f.add(m); err != nil {
			return err
		}
	}
	// The format lets a writer leave the marker out, but a cut stream would look just the same.
	return errors.New("the Arrow stream has no end marker, so it may be cut short; " +
		"copy it again, or close the writer that made it")
}

func (f *File) readFile() error {
	const tailSize = 4 + int64(len(fileMagic))
	tail, err := f.src.Bytes(f.src.Size-tailSize, tailSize)
	if err != nil || string(tail[4:]) != fileMagic {
		return columnar.Damaged("the Arrow footer is missing")
	}
	footerAt := f.src.Size - tailSize - signed(tail[:4])
	data, err := f.src.Bytes(footerAt, signed(tail[:4]))
	if err != nil {
		return err
	}
	footer := root(data)
	if f.schema, err = parseSchema(footer.child(1), footer.integer(0, 2, 0), f.src.Limits); err != nil {
		return err
	}
	extents, err := f.readBlocks(footer)
	if err != nil {
		return err
	}
	// The schema at the start is only a copy, which some writers do not frame as a message.
	if m, err := f.readMessage(8); err == nil && m.kind == schemaMessage {
		extents = append(extents, extent{8, m.end})
	}
	return checkTiling(append(extents, extent{footerAt, f.src.Size}))
}

type extent struct{ from, to int64 }

// readBlocks takes in the dictionaries and the batches that the footer lists.
func (f *File) readBlocks(footer object) (extents []extent, err error) {
	const blockSize = 24
	room := f.src.Size
	blocks := slices.Concat(footer.vector(2, blockSize), footer.vector(3, blockSize))
	for block := range slices.Chunk(blocks, blockSize) {
		at := signed(block[:8])
		m, err := f.readMessage(at)
		if err == nil {
			err = f.add(m)
		}
		if err != nil {
			return nil, err
		}
		room -= m.end - at
		if room < 0 {
			return nil, errTiling
		}
		extents = append(extents, extent{at, m.end})
	}
	return extents, footer.err()
}

var errTiling = columnar.Damaged("the footer does not list each record batch once")

// checkTiling makes sure that nothing but padding and an end marker lies between the extents. A
// damaged footer could otherwise skip or repeat a batch unnoticed.
func checkTiling(extents []extent) error {
	const maxGap = 64
	slices.SortFunc(extents, func(a, b extent) int { return cmp.Compare(a.from, b.from) })
	for i, e := range extents[1:] {
		if gap := e.from - extents[i].to; gap < 0 || gap > maxGap {
			return errTiling
		}
	}
	return nil
}

func (f *File) flatten(prefix string, fields []*field) {
	for _, c := range fields {
		if c.kind == kindStruct {
			f.flatten(prefix+c.name+".", c.children)
			continue
		}
		column := columnar.Column{Name: prefix + c.name, IsVector: c.isList() && c.children[0].kind == kindFloat}
		item := c
		for item.isList() {
			item = item.children[0]
		}
		if item != c && item.kind == kindFloat {
			for _, b := range f.batches {
				column.Floats = min(column.Floats+b.length(item), maxLength)
			}
		}
		f.columns, f.fields = append(f.columns, column), append(f.fields, c)
	}
}

// Columns implements columnar.File.
func (f *File) Columns() []columnar.Column { return f.columns }

// Chunks implements columnar.File.
func (f *File) Chunks() []int {
	rows := make([]int, len(f.batches))
	for i, b := range f.batches {
		rows[i] = int(b.rows)
	}
	return rows
}

// Read implements columnar.File.
func (f *File) Read(chunk, column int, space *columnar.Space) (arrow.Array, error) {
	r := f.reader(chunk)
	r.space = space
	present, err := r.parentsPresent(f.fields[column])
	if err != nil {
		return nil, err
	}
	data, err := r.load(f.fields[column], present)
	if err != nil {
		return nil, err
	}
	return array.MakeFromData(data), nil
}

func (f *File) reader(chunk int) *reader {
	budget := columnar.Budget(f.src.Limits.Bytes)
	return &reader{f.batches[chunk], f.src, &budget, nil}
}
