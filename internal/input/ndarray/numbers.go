package ndarray

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/input/floats"
)

// List is Open for content that is at hand. Its messages call it path.
func List(path string, data *io.SectionReader) (*File, error) {
	f := &File{path: path}
	if err := f.list(data); err != nil {
		_ = f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// AllowIntegers lets the file's arrays of integers and truths be picked, for Numbers alone to read.
func (f *File) AllowIntegers() {
	for _, a := range f.arrays {
		if a.integer != "" {
			a.unreadable = ""
		}
	}
}

// integerSizes has the bytes in each of numpy's types of integers and truths.
var integerSizes = map[string]int{"b1": 1, "i1": 1, "i2": 2, "i4": 4, "i8": 8, "u1": 1, "u2": 2, "u4": 4, "u8": 8}

func (a *Array) itemSize() int { return max(a.typ.Size(), integerSizes[a.integer]) }

// Numbers reads the array whole, and returns what gives the value at an index: an int64 or a uint64, a
// float64, or a float32 for the narrower floats.
func (a *Array) Numbers() (func(index ...int) any, error) {
	b, err := a.block()
	if err != nil {
		return nil, err
	}
	size, last := a.itemSize(), a.offset
	for axis, length := range a.Shape {
		last += max(length-1, 0) * a.strides[axis]
	}
	data := make([]byte, min(byteCount(a.Shape, 1), 1)*int64((last+1-a.offset)*size))
	if err := floats.ReadAt(b.Data, data, int64(a.offset*size)); err != nil {
		return nil, fmt.Errorf("%s: %w", a, err)
	}
	return func(index ...int) any {
		var word [8]byte
		if copy(word[:size], data[dot(index, a.strides)*size:]); a.bigEndian {
			slices.Reverse(word[:size])
		}
		switch bits := binary.LittleEndian.Uint64(word[:]); {
		case a.typ == floats.Float64:
			return math.Float64frombits(bits)
		case a.typ == floats.Float32:
			return math.Float32frombits(uint32(bits))
		case a.typ == floats.BFloat16:
			return math.Float32frombits(uint32(bits) << 16)
		case a.typ == floats.Float16:
			return floats.Half(uint16(bits))
		case a.integer[0] == 'i':
			return int64(bits) << (64 - 8*size) >> (64 - 8*size)
		default:
			return bits
		}
	}, nil
}
