package parquet

import (
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/parquet-go/parquet-go/format"

	"github.com/sbstat/sbstat/internal/input/columnar"
)

// An assembler rebuilds nested arrays from the levels of their leaves.
//
// A field has a slot, which holds a value or a null, for each item of the nearest list around it,
// or else for each row. An entry opens a slot if it repeats no list inside that one, and is defined
// at least to that list's items. The latter level is called floor here.
type assembler struct {
	file   *File
	group  *format.RowGroup
	budget columnar.Budget
	space  *columnar.Space

	last     *leafData // leaves are met in order, so only the latest is kept
	lastLeaf int
}

func (a *assembler) leaf(i int) (*leafData, error) {
	if a.last != nil && a.lastLeaf == i {
		return a.last, nil
	}
	r, err := a.file.pages(a.group, i, &a.budget, a.space)
	if err == nil && r.leaf.repeat == 0 { // the values then have one for each row at most
		const most = 16 << 20
		r.values = a.space.Take(min(r.left*int64(r.leaf.width()), most))[:0]
		r.definition = a.space.Take(min(r.left, most))[:0]
	}
	for err == nil && r.left > 0 {
		err = r.next()
	}
	if err != nil {
		return nil, err
	}
	if len(r.repetition) > 0 && r.repetition[0] != 0 {
		return nil, errPage
	}
	a.last, a.lastLeaf = &r.leafData, i
	return a.last, nil
}

func (d *leafData) opens(entry int, f *field, floor uint8) bool {
	return (len(d.repetition) == 0 || d.repetition[entry] <= f.repeat) && d.definition[entry] >= floor
}

// slots counts f's slots, and says which are not null.
func (d *leafData) slots(f *field, floor uint8) (n int, valid columnar.Validity) {
	if len(d.repetition) == 0 && (f.defined == 0 || f.isLeaf() && len(d.values) == d.entries*f.width()) {
		return d.entries, nil
	}
	valid = make([]byte, bitutil.BytesForBits(int64(d.entries)))
	for entry, level := range d.definition {
		if d.opens(entry, f, floor) {
			bitutil.SetBitTo(valid, n, level >= f.defined)
			n++
		}
	}
	return n, valid
}

func (a *assembler) assemble(f *field, floor uint8) (*array.Data, error) {
	d, err := a.leaf(f.leaf)
	if err == nil {
		err = a.budget.Spend(int64(d.entries/8), 1)
	}
	if err != nil {
		return nil, err
	}
	n, valid := d.slots(f, floor)
	switch {
	case f.isList:
		return a.assembleList(f, floor, d, n, valid)
	case f.isLeaf():
		return a.assembleLeaf(f, d, n, valid)
	}
	names, members := make([]string, len(f.members)), make([]arrow.ArrayData, len(f.members))
	for i, member := range f.members {
		data, err := a.assemble(member, floor)
		if err != nil {
			return nil, err
		}
		names[i], members[i] = member.name, data
	}
	return columnar.NewStruct(n, valid, names, members)
}

func (a *assembler) assembleList(
	f *field, floor uint8, d *leafData, n int, valid columnar.Validity,
) (*array.Data, error) {
	if err := a.budget.Spend(int64(n), 16); err != nil {
		return nil, err
	}
	starts, sizes, total := make([]int64, 0, n), make([]int64, n), int64(0)
	for entry := range d.entries {
		if d.opens(entry, f, floor) {
			starts = append(starts, total)
		}
		if d.opens(entry, f.members[0], f.defined+1) {
			if len(starts) == 0 {
				return nil, errPage
			}
			sizes[len(starts)-1]++
			total++
		}
	}
	items, err := a.assemble(f.members[0], f.defined+1)
	if err != nil {
		return nil, err
	}
	return columnar.NewList(valid, starts, sizes, items), nil
}

func (a *assembler) assembleLeaf(f *field, d *leafData, n int, valid columnar.Validity) (*array.Data, error) {
	width, values := f.width(), d.values
	decimal, isDecimal := f.logical.(*format.DecimalType)
	if len(values) < n*width { // make room for the nulls
		if err := a.budget.Spend(int64(n), int64(width)); err != nil {
			return nil, err
		}
		values = make([]byte, n*width)
		for i, rest := 0, d.values; i < n; i++ {
			if valid.Has(i) {
				rest = rest[copy(values[i*width:(i+1)*width], rest):]
			}
		}
	}
	switch {
	case f.physical == format.Boolean:
		bits := make([]byte, bitutil.BytesForBits(int64(n)))
		for i, value := range values {
			bitutil.SetBitTo(bits, i, value != 0)
		}
		return columnar.NewData(arrow.FixedWidthTypes.Boolean, n, valid, bits), nil
	case f.physical == format.Int96:
		nanoseconds := &arrow.TimestampType{Unit: arrow.Nanosecond}
		return columnar.NewData(nanoseconds, n, valid, arrow.GetBytes(fromInt96(values))), nil
	case f.physical == format.ByteArray:
		data := columnar.NewData(f.arrowType(), n, valid, append([][]byte{values}, d.texts...)...)
		if isDecimal {
			return columnar.NewDecimals(n, valid, int(decimal.Scale), &a.budget, array.NewBinaryViewData(data).Value)
		}
		return data, nil
	case isDecimal:
		return columnar.NewDecimals(n, valid, int(decimal.Scale), &a.budget, func(i int) []byte {
			value := values[i*width : (i+1)*width]
			if f.physical != format.FixedLenByteArray {
				slices.Reverse(value)
			}
			return value
		})
	}
	return columnar.NewData(f.arrowType(), n, valid, values), nil
}

// fromInt96 converts the old form of timestamp, a time of day and a Julian day, to Unix nanoseconds.
func fromInt96(values []byte) (nanoseconds []int64) {
	const unixEpoch, day = 2440588, 86400e9
	for value := range slices.Chunk(values, 12) {
		nanoseconds = append(nanoseconds, (int64(le.Uint32(value[8:]))-unixEpoch)*day+int64(le.Uint64(value)))
	}
	return nanoseconds
}
