package ndarray

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/input/floats"
	"github.com/sbstat/sbstat/internal/parallel"
)

// An Array is a stored array, or a view of one, whose values are read on demand. NaN and infinities are
// read as they are, but a finite value that is too large for float32 is an error.
type Array struct {
	Name  string
	Shape []int

	path       string
	unreadable string // what the array holds, if not floats
	integer    string // numpy's code, if it holds integers or truths
	typ        floats.Type
	bigEndian  bool
	open       func() (io.ReaderAt, error) // the stored values

	// The value at an index is stored at offset + Σ index × strides, counted in values.
	offset  int
	strides []int
}

// pieceLen is the number of values that one core reads at a time.
const pieceLen = 1 << 18

// String names the array for a message, as FILE or FILE:NAME.
func (a *Array) String() string {
	if a.Name == "" {
		return a.path
	}
	return a.path + ":" + a.Name
}

// byteCount returns the size of an array, or -1 if the shape is impossible. An empty axis does not
// excuse the others, so any product of a shape's lengths is safe to take.
func byteCount(shape []int, itemSize int) int64 {
	n := int64(itemSize)
	for _, length := range shape {
		if length < 0 || int64(length) > math.MaxInt64/2/n {
			return -1
		}
		n *= int64(max(length, 1))
	}
	if slices.Contains(shape, 0) {
		return 0
	}
	return n
}

// packed returns the strides of an array without gaps, in which the last index varies fastest, as in C,
// or else the first, as in Fortran.
func packed(shape []int, fortran bool) []int {
	strides, stride := make([]int, len(shape)), 1
	for k := range shape {
		axis := len(shape) - 1 - k
		if fortran {
			axis = k
		}
		strides[axis] = stride
		stride *= shape[axis]
	}
	return strides
}

// unravel returns the index of the value at a position in C order.
func unravel(position int, shape []int) []int {
	index := make([]int, len(shape))
	for axis, length := range slices.Backward(shape) {
		index[axis], position = position%length, position/length
	}
	return index
}

func dot(index, strides []int) (position int) {
	for axis, i := range index {
		position += i * strides[axis]
	}
	return position
}

// inOrder reports whether the values lie in C order without gaps.
func (a *Array) inOrder() bool {
	for axis, stride := range packed(a.Shape, false) {
		if a.Shape[axis] > 1 && a.strides[axis] != stride {
			return false
		}
	}
	return true
}

func (a *Array) block() (floats.Block, error) {
	data, err := a.open()
	if err != nil {
		return floats.Block{}, fmt.Errorf("%s: %w", a, err)
	}
	return floats.Block{Data: data, Type: a.typ, BigEndian: a.bigEndian}, nil
}

// read fills dst with the values from an index onwards along one axis. If the array is inOrder, a read
// along the last axis may run on into the next rows.
func (a *Array) read(b floats.Block, dst []float32, index []int, axis int) error {
	first := int64(a.offset + dot(index, a.strides))
	if len(dst) > 1 && a.Shape[axis] > 1 && a.strides[axis] != 1 {
		size := int64(a.typ.Size())
		b.Data, first = spaced{b.Data, first * size, size, int64(a.strides[axis]) * size}, 0
	}
	err := b.Read(dst, first)
	var tooLarge *floats.RangeError
	switch {
	case errors.As(err, &tooLarge):
		places := packed(a.Shape, false)
		position := dot(index, places)
		if tooLarge.Index > 0 {
			position += tooLarge.Index * places[axis]
		}
		return fmt.Errorf("%s: at index %v: %w", a, unravel(position, a.Shape), err)
	case err != nil:
		return fmt.Errorf("%s: %w", a, err)
	}
	return nil
}

// spaced presents values of size bytes that start step bytes apart as if they lay side by side.
type spaced struct {
	data              io.ReaderAt
	start, size, step int64
}

// ReadAt reads whole values. It takes those that are close together, with their gaps, in one read.
func (s spaced) ReadAt(p []byte, offset int64) (int, error) {
	const near, window = 4 << 10, 64 << 10
	count, batch := int64(len(p))/s.size, int64(1)
	if s.step <= near {
		batch = min(count, window/max(1, s.step))
	}
	buffer := make([]byte, (batch-1)*s.step+s.size)
	for done := int64(0); done < count; done += batch {
		n := min(batch, count-done)
		if err := floats.ReadAt(s.data, buffer[:(n-1)*s.step+s.size], s.start+(offset/s.size+done)*s.step); err != nil {
			return 0, err
		}
		for i := range n {
			copy(p[(done+i)*s.size:], buffer[i*s.step:][:s.size])
		}
	}
	return len(p), nil
}

// inPieces calls do on every core, for consecutive ranges that cover [0, n), and returns the
// earliest range's error.
func inPieces(n, step int, do func(from, to int) error) error {
	errs := make([]error, (n+step-1)/step)
	parallel.For(len(errs), func(i int) { errs[i] = do(i*step, min(n, (i+1)*step)) })
	return cmp.Or(errs...)
}

// ReadAll returns every value, with the last index varying fastest.
func (a *Array) ReadAll() ([]float32, error) {
	b, err := a.block()
	if err != nil {
		return nil, err
	}
	values := make([]float32, byteCount(a.Shape, 1))
	if len(values) == 0 || a.inOrder() {
		err = inPieces(len(values), pieceLen, func(from, to int) error {
			return a.read(b, values[from:to], unravel(from, a.Shape), len(a.Shape)-1)
		})
	} else {
		err = a.readLines(b, values)
	}
	if err != nil {
		return nil, err
	}
	return values, nil
}

// readLines is ReadAll for any strides. It reads along the axis whose values lie closest together.
func (a *Array) readLines(b floats.Block, values []float32) error {
	along := -1
	for axis, length := range a.Shape {
		if length > 1 && (along < 0 || a.strides[axis] < a.strides[along]) {
			along = axis
		}
	}
	length, places, starts := a.Shape[along], packed(a.Shape, false), slices.Clone(a.Shape)
	starts[along] = 1
	return inPieces(len(values)/length, max(1, pieceLen/length), func(from, to int) error {
		line := make([]float32, length)
		for k := from; k < to; k++ {
			index := unravel(k, starts)
			if err := a.read(b, line, index, along); err != nil {
				return err
			}
			first := dot(index, places)
			for i, x := range line {
				values[first+i*places[along]] = x
			}
		}
		return nil
	})
}

// ReadRows fills dst with the given rows, one after another, of one layer of a [row, layer, width]
// array. A [row, width] array has the one layer 0.
func (a *Array) ReadRows(dst []float32, layer int, rows []int) error {
	if len(a.Shape) != 2 && len(a.Shape) != 3 {
		return fmt.Errorf("%s: the shape is %v, but must be [row, width] or [row, layer, width]", a, a.Shape)
	}
	last := len(a.Shape) - 1
	layers, width := 1, a.Shape[last]
	index := func(row, column int) []int { return []int{row, column} }
	if len(a.Shape) == 3 {
		layers = a.Shape[1]
		index = func(row, column int) []int { return []int{row, layer, column} }
	}
	outside := func(row int) bool { return row < 0 || row >= a.Shape[0] }
	if layer < 0 || layer >= layers || len(dst) != len(rows)*width || slices.ContainsFunc(rows, outside) {
		return fmt.Errorf("%s: the rows asked of layer %d do not fit the shape %v", a, layer, a.Shape)
	}
	b, err := a.block()
	if err != nil || len(dst) == 0 {
		return err
	}
	if a.strides[0] < a.strides[last] {
		return a.readColumns(b, dst, rows, index)
	}
	adjacent := layers == 1 && a.inOrder()
	return inPieces(len(rows), max(1, pieceLen/width), func(from, to int) error {
		for from < to {
			n := 1
			for adjacent && from+n < to && rows[from+n] == rows[from]+n {
				n++
			}
			if err := a.read(b, dst[from*width:(from+n)*width], index(rows[from], 0), last); err != nil {
				return err
			}
			from += n
		}
		return nil
	})
}

// readColumns is ReadRows for an array in which a column's rows lie together, as in Fortran order. It takes
// enough columns at a time to write whole cache lines.
func (a *Array) readColumns(b floats.Block, dst []float32, rows []int, index func(row, column int) []int) error {
	width, low := len(dst)/len(rows), slices.Min(rows)
	span := slices.Max(rows) + 1 - low
	return inPieces(width, 16, func(from, to int) error {
		columns := make([]float32, (to-from)*span)
		for j := range to - from {
			if err := a.read(b, columns[j*span:(j+1)*span], index(low, from+j), 0); err != nil {
				return err
			}
		}
		for i, row := range rows {
			for j := range to - from {
				dst[i*width+from+j] = columns[j*span+row-low]
			}
		}
		return nil
	})
}
