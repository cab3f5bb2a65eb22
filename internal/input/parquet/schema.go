package parquet

import (
	"github.com/apache/arrow/go/v17/arrow"

	"github.com/sbstat/sbstat/internal/input/columnar"
	"github.com/sbstat/sbstat/internal/input/floats"
)

// A field is a column or a part of one: a list, with its item as its only child; a struct; or a leaf.
type field struct {
	element
	isList  bool
	members []*field
	leaf    int   // the index of its first leaf
	defined uint8 // the definition level from which it is not null; a list has items above this
	repeat  uint8 // the number of lists that it lies in
}

func (f *field) isLeaf() bool { return len(f.members) == 0 }

// A schemaReader turns the elements, which are listed depth first, into fields.
type schemaReader struct {
	elements []element
	leaves   []*field
	guard    columnar.SchemaGuard
}

// A place is where in the schema an element lies.
type place struct {
	defined, repeat   uint8
	depth, nameLength int
}

var errSchema = columnar.Damaged("its schema is malformed")

func (s *schemaReader) read(at place) (*field, error) {
	if len(s.elements) == 0 {
		return nil, errSchema
	}
	e := s.elements[0]
	s.elements = s.elements[1:]
	isRoot := at.depth == 0
	if isRoot {
		e = element{children: e.children}
	}
	if err := s.guard.Admit(at.depth, at.nameLength+len(e.name)); err != nil {
		return nil, err
	}
	at.depth, at.nameLength = at.depth+1, at.nameLength+len(e.name)+1
	list := &field{element: e, isList: true, leaf: len(s.leaves), defined: at.defined, repeat: at.repeat}
	switch e.repetition {
	case required:
	case optional:
		at.defined++
	case repeated:
		at.defined, at.repeat = at.defined+1, at.repeat+1
	default:
		return nil, errSchema
	}
	f := &field{element: e, leaf: len(s.leaves), defined: at.defined, repeat: at.repeat}
	for range e.children {
		member, err := s.read(at)
		if err != nil {
			return nil, err
		}
		f.members = append(f.members, member)
	}
	if f.isLeaf() && !isRoot {
		if f.width() <= 0 {
			return nil, errSchema
		}
		s.leaves = append(s.leaves, f)
	}
	f.unwrapList()
	if e.repetition == repeated {
		list.members = []*field{f}
		return list, nil
	}
	return f, nil
}

// unwrapList makes a group that is marked as a list or map into that list. Its items are wrapped
// in one more group, except in the older layouts that the format's rules for compatibility name.
func (f *field) unwrapList() {
	if f.logical != logicalList && f.logical != logicalMap || len(f.members) != 1 || f.members[0].repetition != repeated {
		return
	}
	item := f.members[0].members[0]
	if f.logical == logicalList && !item.isList && len(item.members) == 1 && item.members[0].repetition != repeated &&
		item.name != "array" && item.name != f.name+"_tuple" {
		item = item.members[0]
	}
	f.isList, f.members = true, []*field{item}
}

// width returns the bytes that a leaf's decoded value takes, or 0 if its type is unknown.
func (f *field) width() int {
	switch f.physical {
	case typeBoolean:
		return 1
	case typeInt32, typeFloat:
		return 4
	case typeInt64, typeDouble:
		return 8
	case typeInt96:
		return 12
	case typeBytes:
		return arrow.ViewHeaderSizeBytes
	case typeFixed:
		return int(int32(f.length))
	}
	return 0
}

// floatType returns the type of a leaf of floats, and 0 for any other field.
func (f *field) floatType() floats.Type {
	switch {
	case !f.isLeaf():
	case f.physical == typeFloat:
		return floats.Float32
	case f.physical == typeDouble:
		return floats.Float64
	case f.physical == typeFixed && f.length == 2 && f.logical == logicalFloat16:
		return floats.Float16
	}
	return 0
}

// arrowType returns the type under which a leaf's decoded bytes mean what they should.
func (f *field) arrowType() arrow.DataType {
	unit, plain := arrow.TimeUnit(f.unit&3), arrow.PrimitiveTypes
	switch int32s, int64s := f.physical == typeInt32, f.physical == typeInt64; {
	case int32s && f.logical == logicalDate:
		return plain.Date32
	case int32s && f.logical == logicalTime:
		return &arrow.Time32Type{Unit: arrow.Millisecond}
	case int32s && f.unsigned:
		return plain.Uint32
	case int32s:
		return plain.Int32
	case int64s && f.logical == logicalTime:
		return &arrow.Time64Type{Unit: max(unit, arrow.Microsecond)}
	case int64s && f.logical == logicalTimestamp && f.utc:
		return &arrow.TimestampType{Unit: unit, TimeZone: "UTC"}
	case int64s && f.logical == logicalTimestamp:
		return &arrow.TimestampType{Unit: unit}
	case int64s && f.unsigned:
		return plain.Uint64
	case int64s:
		return plain.Int64
	case f.physical == typeFloat:
		return plain.Float32
	case f.physical == typeDouble:
		return plain.Float64
	case f.floatType() == floats.Float16:
		return arrow.FixedWidthTypes.Float16
	case f.physical == typeBytes && f.logical == logicalString:
		return arrow.BinaryTypes.StringView
	case f.physical == typeBytes:
		return arrow.BinaryTypes.BinaryView
	}
	return &arrow.FixedSizeBinaryType{ByteWidth: f.width()}
}
