package columnar

import (
	"fmt"
	"math"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
)

// A jsonAppender appends value i to a cell.
type jsonAppender func(cell []byte, i int) ([]byte, error)

func (f *Filler) jsonOf(a arrow.Array) jsonAppender {
	appendValid := f.validJSONOf(a)
	return func(cell []byte, i int) ([]byte, error) {
		switch {
		case len(cell) > f.maxCell:
			return nil, f.longCell()
		case a.DataType().ID() == arrow.NULL || a.IsNull(i):
			return append(cell, "null"...), nil
		}
		return appendValid(cell, i)
	}
}

func (f *Filler) validJSONOf(a arrow.Array) jsonAppender {
	switch a := a.(type) {
	case *array.Dictionary:
		values, indices := f.jsonOf(a.Dictionary()), a.Indices().(*array.Int64)
		return func(cell []byte, i int) ([]byte, error) { return values(cell, int(indices.Value(i))) }
	case *array.LargeListView:
		return f.listJSONOf(a)
	case *array.Struct:
		return f.structJSONOf(a)
	}
	text, number := f.validTextsOf(a), numbersOf(a)
	return func(cell []byte, i int) ([]byte, error) {
		value, err := text(i)
		switch {
		case number == nil:
			return AppendQuoted(cell, value), err
		case value == "": // JSON lacks these three, so they are spelt as Python writes them
			value = "NaN"
		case math.IsInf(number(i), 0):
			value = strings.Replace(value, "inf", "Infinity", 1)
		}
		return append(cell, value...), err
	}
}

func (f *Filler) listJSONOf(a *array.LargeListView) jsonAppender {
	item := f.jsonOf(a.ListValues())
	return func(cell []byte, i int) (_ []byte, err error) {
		cell = append(cell, '[')
		from, to := a.ValueOffsets(i)
		for j := from; j < to && err == nil; j++ {
			if j > from {
				cell = append(cell, ',')
			}
			cell, err = item(cell, int(j))
		}
		return append(cell, ']'), err
	}
}

func (f *Filler) structJSONOf(a *array.Struct) jsonAppender {
	typ, members := a.DataType().(*arrow.StructType), make([]jsonAppender, a.NumField())
	for j := range members {
		members[j] = f.jsonOf(a.Field(j))
	}
	return func(cell []byte, i int) (_ []byte, err error) {
		cell = append(cell, '{')
		for j := 0; j < len(members) && err == nil; j++ {
			if j > 0 {
				cell = append(cell, ',')
			}
			cell, err = members[j](append(AppendQuoted(cell, typ.Field(j).Name), ':'), i)
		}
		return append(cell, '}'), err
	}
}

// AppendQuoted appends text as a JSON string, in the one form that cells have in every format.
func AppendQuoted[T string | []byte](cell []byte, text T) []byte {
	cell = append(cell, '"')
	for _, b := range []byte(text) {
		switch {
		case b == '"' || b == '\\':
			cell = append(cell, '\\', b)
		case b == '\n':
			cell = append(cell, `\n`...)
		case b < ' ':
			cell = fmt.Appendf(cell, `\u%04x`, b)
		default:
			cell = append(cell, b)
		}
	}
	return append(cell, '"')
}
