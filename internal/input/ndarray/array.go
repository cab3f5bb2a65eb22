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

// An Array is a stored array, whose values are read on demand. NaN and infinities are read as they
// are, but a finite value that is too large for float32 is an error.
type Array struct {
	Name  string
	Shape []int

	path       string
	unreadable string // what the array holds, if not floats
	typ        floats.Type
	bigEndian  bool
	fortran    bool
	open       func() (io.ReaderAt, error) // the values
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

func (a *Array) block() (floats.Block, error) {
	data, err := a.open()
	if err != nil {
		return floats.Block{}, fmt.Errorf("%s: %w", a, err)
	}
	return floats.Block{Data: data, Type: a.typ, BigEndian: a.bigEndian}, nil
}

// read fills dst from the stored position first, and names the index of a value that is too large.
func (a *Array) read(b floats.Block, dst []float32, first int) error {
	err := b.Read(dst, int64(first))
	var tooLarge *floats.RangeError
	switch {
	case errors.As(err, &tooLarge):
		return fmt.Errorf("%s: at index %v: %w", a, a.indexOf(first+tooLarge.Index), err)
	case err != nil:
		return fmt.Errorf("%s: %w", a, err)
	}
	return nil
}

// indexOf returns the index of the value at a stored position.
func (a *Array) indexOf(position int) []int {
	index := make([]int, len(a.Shape))
	for axis := range index {
		if !a.fortran {
			axis = len(index) - 1 - axis
		}
		index[axis], position = position%a.Shape[axis], position/a.Shape[axis]
	}
	return index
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
	err = inPieces(len(values), pieceLen, func(from, to int) error {
		if !a.fortran || len(a.Shape) < 2 {
			return a.read(b, values[from:to], from)
		}
		piece := make([]float32, to-from)
		err := a.read(b, piece, from)
		a.scatter(values, piece, from)
		return err
	})
	if err != nil {
		return nil, err
	}
	return values, nil
}

// scatter puts values that were stored in Fortran order, from position first, in their C places.
func (a *Array) scatter(dst, piece []float32, first int) {
	stride := len(dst) / a.Shape[0]
	for len(piece) > 0 {
		index, at := a.indexOf(first), 0
		for axis, i := range index {
			at = at*a.Shape[axis] + i
		}
		n := min(len(piece), a.Shape[0]-index[0])
		for i, x := range piece[:n] {
			dst[at+i*stride] = x
		}
		piece, first = piece[n:], first+n
	}
}

// ReadRows fills dst with the given rows, one after another, of one layer of a [row, layer, width]
// array. A [row, width] array has the one layer 0.
func (a *Array) ReadRows(dst []float32, layer int, rows []int) error {
	if len(a.Shape) != 2 && len(a.Shape) != 3 {
		return fmt.Errorf("%s: the shape is %v, but must be [row, width] or [row, layer, width]", a, a.Shape)
	}
	layers, width := 1, a.Shape[len(a.Shape)-1]
	if len(a.Shape) == 3 {
		layers = a.Shape[1]
	}
	outside := func(row int) bool { return row < 0 || row >= a.Shape[0] }
	if layer < 0 || layer >= layers || len(dst) != len(rows)*width || slices.ContainsFunc(rows, outside) {
		return fmt.Errorf("%s: the rows asked of layer %d do not fit the shape %v", a, layer, a.Shape)
	}
	b, err := a.block()
	if err != nil || len(dst) == 0 {
		return err
	}
	if a.fortran {
		return a.readColumns(b, dst, rows, layer, layers)
	}
	return inPieces(len(rows), max(1, pieceLen/width), func(from, to int) error {
		for from < to {
			n := 1
			for layers == 1 && from+n < to && rows[from+n] == rows[from]+n {
				n++
			}
			if err := a.read(b, dst[from*width:(from+n)*width], (rows[from]*layers+layer)*width); err != nil {
				return err
			}
			from += n
		}
		return nil
	})
}

// readColumns is ReadRows for Fortran order, in which a column's rows lie together. It takes enough
// columns at a time to write whole cache lines.
func (a *Array) readColumns(b floats.Block, dst []float32, rows []int, layer, layers int) error {
	width, low := len(dst)/len(rows), slices.Min(rows)
	span := slices.Max(rows) + 1 - low
	return inPieces(width, 16, func(from, to int) error {
		columns := make([]float32, (to-from)*span)
		for j := range to - from {
			if err := a.read(b, columns[j*span:(j+1)*span], ((from+j)*layers+layer)*a.Shape[0]+low); err != nil {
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
