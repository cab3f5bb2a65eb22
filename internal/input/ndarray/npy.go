package ndarray

import (
	"encoding/binary"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/sbstat/sbstat/internal/input/floats"
)

const (
	npyMagic     = "\x93NUMPY"
	maxNpyHeader = 1 << 20
	maxAxes      = 64 // numpy's own limit
)

func (f *File) listNpy(data *io.SectionReader) error {
	a, start, err := f.readNpyHeader(io.NewSectionReader(data, 0, data.Size()), data.Size())
	if err != nil {
		return err
	}
	a.open = func() (io.ReaderAt, error) { return io.NewSectionReader(data, start, data.Size()-start), nil }
	f.arrays = append(f.arrays, a)
	return nil
}

// readNpyHeader describes the array in a .npy file of the given size, and returns where its values start.
func (f *File) readNpyHeader(r io.Reader, size int64) (a *Array, start int64, err error) {
	var head [12]byte
	if _, err := io.ReadFull(r, head[:8]); err != nil || string(head[:6]) != npyMagic {
		return nil, 0, damaged("no .npy header")
	}
	start = 12
	if version := head[6]; version == 1 {
		start = 10
	} else if version != 2 && version != 3 {
		return nil, 0, fmt.Errorf(".npy version %d is unknown; save the array as safetensors", version)
	}
	_, err = io.ReadFull(r, head[8:start])
	length := int64(binary.LittleEndian.Uint32(head[8:]))
	if err != nil || length > min(size-start, maxNpyHeader) {
		return nil, 0, damaged("the .npy header does not fit")
	}
	header := make([]byte, length)
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, 0, damaged("%w", err)
	}
	start += length
	a = &Array{path: f.path}
	if !a.parseNpyHeader(string(header)) {
		return nil, 0, damaged("the .npy header is malformed")
	}
	if a.itemSize() == 0 {
		return a, start, nil
	}
	need := byteCount(a.Shape, a.itemSize())
	if need >= 0 && need < size-start {
		return nil, 0, fmt.Errorf("%d bytes follow the array of shape %v; if several arrays were saved to one file, "+
			"stack them or use numpy.savez", size-start-need, a.Shape)
	}
	if need != size-start {
		return nil, 0, damaged("%d bytes are too few for the shape %v", size-start, a.Shape)
	}
	return a, start, nil
}

// The header is a Python dict literal, with these three keys in any order.
var npyKeys = sync.OnceValue(func() (keys struct{ descr, order, shape *regexp.Regexp }) {
	keys.descr = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([^'"]+)['"]|\[)`)
	keys.order = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	keys.shape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(((?:\s*\d+L?\s*,)*(?:\s*\d+L?)?)\s*\)`)
	return keys
})

func (a *Array) parseNpyHeader(header string) bool {
	keys := npyKeys()
	descr := keys.descr.FindStringSubmatch(header)
	order := keys.order.FindStringSubmatch(header)
	shape := keys.shape.FindStringSubmatch(header)
	if descr == nil || order == nil || shape == nil {
		return false
	}
	for _, digits := range strings.FieldsFunc(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		length, err := strconv.Atoi(digits)
		if err != nil || len(a.Shape) == maxAxes {
			return false
		}
		a.Shape = append(a.Shape, length)
	}
	a.strides, a.bigEndian = packed(a.Shape, order[1] == "True"), descr[1] == ">"
	switch code := descr[2]; {
	case code == "f2":
		a.typ = floats.Float16
	case code == "f4":
		a.typ = floats.Float32
	case code == "f8":
		a.typ = floats.Float64
	case code == "V2" || code == "bfloat16": // numpy has no bfloat16, and saves that of ml_dtypes as two raw bytes
		a.typ = floats.BFloat16
	case code == "":
		a.unreadable = "records"
	case code[0] == 'O':
		a.unreadable = "pickled Python objects, which are never opened"
	default:
		a.unreadable = fmt.Sprintf("values of type %.20q", code)
		if integerSizes[code] > 0 {
			a.integer = code
		}
	}
	return true
}
