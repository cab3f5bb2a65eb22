package columnar

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/floats"
	"github.com/sbstat/sbstat/internal/table"
)

// A Filler appends arrays to one table column.
type Filler struct {
	column  *table.Column
	maxCell int
	budget  Budget // for text that the file does not store in full
	buffer  []byte
	copies  int // how many more bytes of the array's long texts may be copied
}

// NewFiller returns a Filler of column.
func NewFiller(column *table.Column, limits Limits) *Filler {
	return &Filler{column: column, maxCell: limits.Cell, budget: Budget(limits.Bytes)}
}

// Append adds a cell for each value of a. Lists and the structs in them become JSON. If it fails,
// the column holds the rows before the fault.
func (f *Filler) Append(a arrow.Array) error {
	f.copies = arrow.ViewHeaderSizeBytes * a.Len()
	if f.column.Use() != table.Text && f.appendNumbers(a) {
		return nil
	}
	var float func(int) float64
	if arrow.IsFloating(a.DataType().ID()) {
		float = numbersOf(a)
	}
	text, isStored := f.textsOf(a), storesText(a)
	var seen table.Memo
	words, width := f.wordsOf(a)
	for i, end, n := 0, 0, a.Len(); i < n; i++ {
		if words != nil && i >= end {
			end = validUntil(a, i)
		}
		if i < end {
			if i += seen.AddKnown(f.column, words[i*width:end*width], width); i == n {
				break
			}
		}
		if float != nil && (i < end || a.IsValid(i)) {
			f.column.AddNumber(float(i))
		} else if cell, err := text(i); err != nil {
			return err
		} else if isStored {
			f.keep(cell)
		} else {
			f.column.Add(cell)
		}
		if i < end {
			seen.Learn(table.Stored{First: words[i*width], Last: words[(i+1)*width-1]}, f.column)
		}
	}
	if id := a.DataType().ID(); arrow.IsInteger(id) || arrow.IsFloating(id) {
		f.column.MarkFormatted(a.Len())
	}
	return nil
}

// Holds reports whether the column points into the last array.
func (f *Filler) Holds() bool { return f.copies < 0 }

// keep adds a text that lies in the array. The first few long ones are copied, lest they hold on to all of it.
func (f *Filler) keep(cell string) {
	if len(cell) > table.LongestCopied && f.column.Use() == table.Text {
		if f.copies -= len(cell); f.copies >= 0 {
			cell = strings.Clone(cell)
		}
	}
	f.column.Keep(cell)
}

// appendNumbers reports whether a holds numbers or booleans, and if so adds them.
func (f *Filler) appendNumbers(a arrow.Array) bool {
	number, valid := numbersOf(a), Validity(a.NullBitmapBytes())
	_, isTruth := a.(*array.Boolean)
	for i, n := 0, a.Len(); i < n && number != nil; i++ {
		switch {
		case !valid.Has(i):
			f.column.AddNumber(math.NaN())
		case isTruth:
			f.column.AddTruth(number(i))
		default:
			f.column.AddNumber(number(i))
		}
	}
	return number != nil
}

// wordsOf returns the values as the array stores them, and the words in each, if a table.Memo can know them by those.
func (f *Filler) wordsOf(a arrow.Array) (words []uint64, width int) {
	switch a.(type) {
	case *array.Int64, *array.Float64, *array.Dictionary: // whose indices have 64 bits
		width = 1
	case *array.StringView:
		width = 2
	}
	if width == 0 || a.Len() == 0 || f.column.Use() != table.Text {
		return nil, 0
	}
	return arrow.GetData[uint64](a.Data().Buffers()[1].Bytes())[:a.Len()*width], width
}

// validUntil returns the index of the first null from i on, or else the length.
func validUntil(a arrow.Array, i int) int {
	if len(a.NullBitmapBytes()) == 0 {
		return a.Len()
	}
	for i < a.Len() && a.IsValid(i) {
		i++
	}
	return i
}

// storesText reports whether the cells of a lie in its own buffers.
func storesText(a arrow.Array) bool {
	if d, ok := a.(*array.Dictionary); ok {
		a = d.Dictionary()
	}
	_, ok := a.(interface{ Value(int) string })
	return ok
}

// numbersOf returns a reader of a's values, or nil if they are neither numbers nor booleans.
func numbersOf(a arrow.Array) func(i int) float64 {
	switch a := a.(type) {
	case *array.Float64:
		return a.Value
	case *array.Float32:
		return func(i int) float64 { return Widen(a.Value(i)) }
	case *array.Float16:
		return func(i int) float64 { return float64(floats.Half(a.Value(i).Uint16())) }
	case *array.Uint64:
		return func(i int) float64 { return float64(a.Value(i)) }
	case *array.Boolean:
		return func(i int) float64 {
			if a.Value(i) {
				return 1
			}
			return 0
		}
	}
	if integer := integersOf(a); integer != nil {
		return func(i int) float64 { return float64(integer(i)) }
	}
	return nil
}

// integersOf returns a reader of a's values, or nil if their type is not one that int64 holds.
func integersOf(a arrow.Array) func(i int) int64 {
	switch a := a.(type) {
	case *array.Int64:
		return asInt64(a.Int64Values())
	case *array.Int32:
		return asInt64(a.Int32Values())
	case *array.Int16:
		return asInt64(a.Int16Values())
	case *array.Int8:
		return asInt64(a.Int8Values())
	case *array.Uint32:
		return asInt64(a.Uint32Values())
	case *array.Uint16:
		return asInt64(a.Uint16Values())
	case *array.Uint8:
		return asInt64(a.Uint8Values())
	}
	return nil
}

func asInt64[T arrow.IntType | arrow.UintType](values []T) func(i int) int64 {
	return func(i int) int64 { return int64(values[i]) }
}

// Widen returns the number that x stands for: the shortest decimal that rounds to it. A float32
// 0.1 is thus 0.1, as it is in a CSV copy of the file, however its column is used.
func Widen(x float32) float64 {
	exact := float64(x)
	if size := math.Abs(exact); size >= 1e-12 && size < 1e5 {
		// Powers of ten to 1e22 are exact, so the division rounds a decimal correctly. No two
		// decimals of six digits share a float32, so the search can start from five or six.
		exponent := int(math.Float32bits(x)>>23&0xff) - 126
		for places := 5 - exponent*1233>>12; places <= 22; places++ {
			scale := math.Pow10(places)
			if y := math.RoundToEven(exact*scale) / scale; float32(y) == x {
				return y
			}
		}
	}
	var digits [32]byte
	y, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], exact, 'e', -1, 32)), 64)
	return y
}

// A texts function returns a cell's text, which is good until the next call.
type texts func(i int) (string, error)

func (f *Filler) textsOf(a arrow.Array) texts {
	text := f.validTextsOf(a)
	if len(a.NullBitmapBytes()) == 0 {
		return text
	}
	return func(i int) (string, error) {
		if a.IsNull(i) {
			return "", nil
		}
		return text(i)
	}
}

func (f *Filler) validTextsOf(a arrow.Array) texts {
	switch a := a.(type) {
	case *array.Dictionary:
		values, indices := f.textsOf(a.Dictionary()), a.Indices().(*array.Int64)
		return func(i int) (string, error) { return values(int(indices.Value(i))) }
	case *array.LargeListView, *array.Struct:
		appendJSON := f.jsonOf(a)
		return func(i int) (string, error) {
			cell, err := appendJSON(f.buffer[:0], i)
			f.buffer = cell
			if err == nil {
				err = f.budget.Spend(int64(len(cell)), 1)
			}
			return ascii.View(cell), err
		}
	case *array.StringView:
		f.column.MarkText()
		return f.checked(viewsOf(a), false)
	case interface{ Value(int) string }:
		f.column.MarkText()
		return f.checked(a.Value, false)
	case interface{ Value(int) []byte }:
		return f.checked(func(i int) string { return ascii.View(a.Value(i)) }, true)
	}
	appendText, text := scalarsOf(a), make([]byte, 0, 64)
	return func(i int) (string, error) { return ascii.View(appendText(text, i)), nil }
}

// LongestInView is the length up to which a text lies in its view. arrow.IsViewInline is wrong about it, by one.
const LongestInView = 12

// viewsOf is a.Value, in a quarter of the time.
func viewsOf(a *array.StringView) func(i int) string {
	buffers := a.Data().Buffers()
	return func(i int) string {
		view := buffers[1].Bytes()[i*arrow.ViewHeaderSizeBytes:][:arrow.ViewHeaderSizeBytes]
		text, size := view[4:], int(binary.LittleEndian.Uint32(view))
		if size > LongestInView {
			text = buffers[2+binary.LittleEndian.Uint32(view[8:])].Bytes()[binary.LittleEndian.Uint32(view[12:]):]
		}
		return ascii.View(text[:size])
	}
}

// checked applies the limits to stored strings. Binary values that are not UTF-8 become hexadecimal.
func (f *Filler) checked(value func(int) string, isBinary bool) texts {
	// Strings may overlap in the file, so it does not bound their total. One that is merely
	// repeated is kept once, and so is charged twice at most.
	const short = 256
	type place struct{ start, end uintptr }
	charged, highest := map[place]bool{}, uintptr(0)
	isNew := func(text string) bool {
		start := uintptr(unsafe.Pointer(unsafe.StringData(text)))
		at := place{start, start + uintptr(len(text))}
		if at.start >= highest { // as each is where they lie in order, which spares the map
			highest = at.end
			return true
		}
		known := charged[at]
		charged[at] = true
		return !known
	}
	return func(i int) (string, error) {
		text := value(i)
		if len(text) > f.maxCell {
			return "", f.longCell()
		}
		if len(text) > short && isNew(text) {
			if err := f.budget.Spend(int64(len(text)), 1); err != nil {
				return "", err
			}
		}
		switch {
		case utf8.ValidString(text):
			return text, nil
		case isBinary:
			return hex.EncodeToString([]byte(text)), nil
		}
		return "", Damaged("the text is not UTF-8")
	}
}

func (f *Filler) longCell() error {
	return fmt.Errorf("a cell is longer than %d MiB, the limit; leave this column out", f.maxCell>>20)
}

// scalarsOf returns what appends the text of a number, a boolean, a date or a time.
func scalarsOf(a arrow.Array) func(text []byte, i int) []byte {
	if moment, layout := momentsOf(a); moment != nil {
		return func(text []byte, i int) []byte { return moment(i).AppendFormat(text, layout) }
	}
	switch a := a.(type) {
	case *array.Boolean:
		return func(text []byte, i int) []byte { return strconv.AppendBool(text, a.Value(i)) }
	case *array.Uint64:
		return func(text []byte, i int) []byte { return strconv.AppendUint(text, a.Value(i), 10) }
	}
	if integer := integersOf(a); integer != nil {
		return func(text []byte, i int) []byte { return strconv.AppendInt(text, integer(i), 10) }
	}
	if number := numbersOf(a); number != nil {
		return func(text []byte, i int) []byte { return table.AppendNumber(text, number(i)) }
	}
	return func(text []byte, _ int) []byte { return text } // the null type
}

// momentsOf returns a reader of a's values and their layout, or nil if they are neither dates nor times.
func momentsOf(a arrow.Array) (moment func(i int) time.Time, layout string) {
	const clock = "15:04:05.999999999"
	switch a := a.(type) {
	case *array.Date32:
		return func(i int) time.Time { return a.Value(i).ToTime() }, time.DateOnly
	case *array.Date64:
		return func(i int) time.Time { return time.UnixMilli(int64(a.Value(i))).UTC() }, time.DateOnly
	case *array.Time32:
		unit := a.DataType().(*arrow.Time32Type).Unit
		return func(i int) time.Time { return a.Value(i).ToTime(unit) }, clock
	case *array.Time64:
		unit := a.DataType().(*arrow.Time64Type).Unit
		return func(i int) time.Time { return a.Value(i).ToTime(unit) }, clock
	case *array.Timestamp:
		typ, layout := a.DataType().(*arrow.TimestampType), time.DateOnly+"T"+clock
		if typ.TimeZone != "" {
			layout += "Z"
		}
		return func(i int) time.Time { return a.Value(i).ToTime(typ.Unit) }, layout
	}
	return nil, ""
}
