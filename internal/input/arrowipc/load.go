package arrowipc

import (
	"errors"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"github.com/sbstat/sbstat/internal/input/columnar"
)

// A reader loads the arrays of one batch, within a budget.
type reader struct {
	*batch
	src    columnar.Source
	budget *columnar.Budget
	space  *columnar.Space
}

var errOffsets = columnar.Damaged("an offset lies outside its data")

// validity returns the bits of the values that are present both in f and in parents.
func (r *reader) validity(f *field, parents columnar.Validity) (columnar.Validity, error) {
	n, nulls := pair(r.nodes, f.first.nodes)
	if nulls == 0 || f.kind == kindNull || f.kind == kindRunEnds {
		return parents, nil
	}
	size := bitutil.BytesForBits(n)
	bits, err := r.buffer(f, 0, size, 1)
	if err != nil {
		return nil, err
	}
	if int64(bitutil.CountSetBits(bits, 0, int(n))) != n-nulls {
		return nil, columnar.Damaged("the count of nulls is wrong")
	}
	for i, b := range parents {
		bits[i] &= b
	}
	return bits[:size], nil
}

// parentsPresent returns the rows in which none of the structs around a flattened column is null.
func (r *reader) parentsPresent(f *field) (present columnar.Validity, err error) {
	for ; f.parent != nil && err == nil; f = f.parent {
		if r.length(f) != r.rows || r.length(f.parent) != r.rows {
			return nil, columnar.Damaged("the members of a struct differ in length")
		}
		present, err = r.validity(f.parent, present)
	}
	return present, err
}

// load reads f's array. Values that parents does not have are null.
func (r *reader) load(f *field, parents columnar.Validity) (*array.Data, error) {
	if f.kind == kindUnion || f.kind == kindInterval {
		return nil, errors.New("unions and intervals are not read; cast the column to a plain type, or leave it out")
	}
	valid, err := r.validity(f, parents)
	if err != nil {
		return nil, err
	}
	switch f.kind {
	case kindNull:
		return columnar.NewData(arrow.Null, int(r.length(f)), nil), nil
	case kindBool:
		bits, err := r.buffer(f, 1, bitutil.BytesForBits(r.length(f)), 1)
		return columnar.NewData(arrow.FixedWidthTypes.Boolean, int(r.length(f)), valid, bits), err
	case kindBinary, kindUtf8, kindLargeBinary, kindLargeUtf8:
		return r.loadStrings(f, valid)
	case kindBinaryView, kindUtf8View:
		return r.loadViews(f, valid)
	case kindStruct:
		return r.loadStruct(f, valid)
	case kindDictionary:
		return r.loadIndices(f, valid)
	case kindRunEnds:
		return r.loadRuns(f, valid)
	}
	if f.isList() {
		return r.loadList(f, valid)
	}
	return r.loadFixed(f, valid)
}

func (r *reader) loadFixed(f *field, valid columnar.Validity) (*array.Data, error) {
	n, width := int(r.length(f)), int(f.width)
	values, err := r.buffer(f, 1, r.length(f), f.width)
	if err != nil || f.kind != kindDecimal {
		return columnar.NewData(f.typ, n, valid, values), err
	}
	return columnar.NewDecimals(n, valid, f.scale, r.budget, func(i int) []byte {
		value := values[i*width : (i+1)*width]
		slices.Reverse(value)
		return value
	})
}

// integers reads n signed integers of f's width from its i-th buffer.
func (r *reader) integers(f *field, i int, n int64) ([]int64, error) {
	data, err := r.buffer(f, i, n, f.width)
	if err == nil {
		err = r.budget.Spend(n, 8)
	}
	if err != nil {
		return nil, err
	}
	values, width := make([]int64, n), int(f.width)
	for j := range values {
		values[j] = signed(data[j*width : (j+1)*width])
	}
	return values, nil
}

// offsets reads the offsets of f's strings or lists, and checks that they ascend.
func (r *reader) offsets(f *field) ([]int64, error) {
	if r.length(f) == 0 { // the buffer may then be empty
		return []int64{0}, nil
	}
	offsets, err := r.integers(f, 1, r.length(f)+1)
	if err == nil && (offsets[0] < 0 || !slices.IsSorted(offsets)) {
		err = errOffsets
	}
	return offsets, err
}

func (r *reader) loadStrings(f *field, valid columnar.Validity) (*array.Data, error) {
	offsets, err := r.offsets(f)
	if err != nil {
		return nil, err
	}
	n := len(offsets) - 1
	text, err := r.buffer(f, 2, offsets[n], 1)
	return columnar.NewData(f.typ, n, valid, arrow.GetBytes(offsets), text), err
}

func (r *reader) loadViews(f *field, valid columnar.Validity) (*array.Data, error) {
	n := int(r.length(f))
	views, err := r.buffer(f, 1, r.length(f), f.width)
	texts := make([][]byte, r.extra[f.first.views+1]-r.extra[f.first.views])
	for i := 0; i < len(texts) && err == nil; i++ {
		texts[i], err = r.buffer(f, 2+i, 0, 0)
	}
	if err != nil {
		return nil, err
	}
	for i, v := range arrow.GetData[arrow.ViewHeader](views)[:n] {
		if !valid.Has(i) || v.Len() >= 0 && v.IsInline() {
			continue
		}
		at := int(v.BufferIndex())
		if at < 0 || at >= len(texts) {
			return nil, errOffsets
		}
		room := min(int64(len(texts[at])), 1<<31-1)
		if !columnar.Within(int64(v.BufferOffset()), int64(v.Len()), room) {
			return nil, errOffsets
		}
	}
	return columnar.NewData(f.typ, n, valid, append([][]byte{views}, texts...)...), nil
}

func (r *reader) loadStruct(f *field, valid columnar.Validity) (*array.Data, error) {
	names, members := make([]string, len(f.children)), make([]arrow.ArrayData, len(f.children))
	for i, child := range f.children {
		member, err := r.load(child, nil)
		if err != nil {
			return nil, err
		}
		names[i], members[i] = child.name, member
	}
	return columnar.NewStruct(int(r.length(f)), valid, names, members)
}
