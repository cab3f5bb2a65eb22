// Package floats reads stored floating-point numbers of any precision as float32.
package floats

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"unsafe"
)

// A Type is a way of storing a number.
type Type uint8

// The types that can be read. The zero Type is none of them.
const (
	Float16 Type = iota + 1
	BFloat16
	Float32
	Float64
)

// Size returns the number of bytes in one value.
func (t Type) Size() int { return [...]int{0, 2, 2, 4, 8}[t] }

// A RangeError reports a finite float64 that float32 could hold only as an infinity.
type RangeError struct {
	Index int // among the values that were asked for
	Value float64
}

func (e *RangeError) Error() string {
	return fmt.Sprintf("%g is too large for float32, in which vectors are analysed; rescale the values", e.Value)
}

// A Block is a run of stored values.
type Block struct {
	Data      io.ReaderAt
	Type      Type
	BigEndian bool
}

// pieceSize is small enough for bytes to be converted while they are still in the cache.
const pieceSize = 128 << 10

var (
	pieces       = sync.Pool{New: func() any { return new([pieceSize]byte) }}
	littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1
)

// Read fills dst with the values from index first onwards. It is safe for concurrent use.
func (b Block) Read(dst []float32, first int64) error {
	size := b.Type.Size()
	if b.Type == Float32 && !b.BigEndian && littleEndian {
		return ReadAt(b.Data, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(dst))), 4*len(dst)), 4*first)
	}
	piece := pieces.Get().(*[pieceSize]byte)
	defer pieces.Put(piece)
	for done := 0; done < len(dst); {
		n := min(len(dst)-done, pieceSize/size)
		src := piece[:n*size]
		if err := ReadAt(b.Data, src, (first+int64(done))*int64(size)); err != nil {
			return err
		}
		for i := 0; b.BigEndian && i < len(src); i += size {
			slices.Reverse(src[i : i+size])
		}
		if err := b.Type.decode(dst[done:done+n], src); err != nil {
			err.Index += done
			return err
		}
		done += n
	}
	return nil
}

// ReadAt fills p from r. To come up short is an error, and never io.EOF.
func ReadAt(r io.ReaderAt, p []byte, offset int64) error {
	n, err := r.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return errors.New("the file ends too soon; it is cut short or damaged, so copy or write it again")
	}
	return err
}

func (t Type) decode(dst []float32, src []byte) *RangeError {
	switch t {
	case Float16:
		for i := decodeHalves(dst, src); i < len(dst); i++ {
			dst[i] = Half(binary.LittleEndian.Uint16(src[2*i:]))
		}
	case BFloat16:
		for i := range dst {
			dst[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(src[2*i:])) << 16)
		}
	case Float32:
		for i := range dst {
			dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:]))
		}
	case Float64:
		const overflow = 0x1p128 - 0x1p103 // the least number that rounds to infinity
		for i := range dst {
			x := math.Float64frombits(binary.LittleEndian.Uint64(src[8*i:]))
			if math.Abs(x) >= overflow && !math.IsInf(x, 0) {
				return &RangeError{i, x}
			}
			dst[i] = float32(x)
		}
	}
	return nil
}

// Half returns the IEEE 754 half-precision number that has the given bits.
func Half(bits uint16) float32 {
	sign, rest := uint32(bits&0x8000)<<16, uint32(bits&0x7fff)
	switch {
	case rest >= 0x7c00: // infinite or NaN
		return math.Float32frombits(sign | 0x7f800000 | rest<<13)
	case rest < 0x0400: // subnormal
		return math.Float32frombits(sign | math.Float32bits(float32(rest)*0x1p-24))
	}
	return math.Float32frombits(sign | (rest<<13 + (127-15)<<23))
}
