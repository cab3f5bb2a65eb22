package parquet

import (
	"fmt"
	"math"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/sbstat/sbstat/internal/input/columnar"
)

// The encodings.
const (
	plain           = 0
	plainDictionary = 2
	runLength       = 3
	deltaIntegers   = 5
	deltaLengths    = 6
	deltaPrefixes   = 7
	runsDictionary  = 8
	streamSplit     = 9
)

func unknownEncoding(encoding int64) error {
	return fmt.Errorf("encoding %d is not read for this type; if the file is not damaged, save it again with pyarrow's defaults", encoding)
}

// appendValues decodes n values, each to the leaf's width.
func (r *pageReader) appendValues(values []byte, encoding int64, src []byte, n int) ([]byte, error) {
	width, physical := r.leaf.width(), r.leaf.physical
	if err := r.budget.Spend(int64(n), int64(width)); err != nil || n == 0 {
		return values, err
	}
	if len(src) > math.MaxInt32 {
		return nil, errPage
	}
	values, dst := extend(values, n*width)
	var err error
	switch {
	case encoding == plainDictionary, encoding == runsDictionary:
		err = r.lookUp(dst, src, n)
	case physical == typeBoolean:
		err = decodeBooleans(dst, src, encoding)
	case encoding == plain && physical == typeBytes:
		err = r.decodePlainTexts(dst, src)
	case encoding == plain:
		if copy(dst, src) < len(dst) {
			err = errPage
		}
	case encoding == streamSplit && physical != typeBytes:
		err = joinStreams(dst, src, width)
	case encoding == deltaIntegers && (physical == typeInt32 || physical == typeInt64):
		err = r.decodeIntegers(dst, src, n)
	case encoding == deltaLengths && physical == typeBytes, encoding == deltaPrefixes && physical >= typeBytes:
		err = r.decodeDeltaTexts(dst, src, n, encoding == deltaPrefixes)
	default:
		err = unknownEncoding(encoding)
	}
	return values, err
}

func decodeBooleans(dst, src []byte, encoding int64) error {
	switch c := (cursor{data: src}); {
	case encoding == runLength:
		_, err := decodeRuns(dst, c.take(c.fixed(4)), 1)
		return err
	case encoding != plain:
		return unknownEncoding(encoding)
	case 8*len(src) < len(dst):
		return errPage
	}
	unpack(dst, src, 1)
	return nil
}

func joinStreams(dst, src []byte, width int) error {
	if len(src) != len(dst) {
		return errPage
	}
	n := len(dst) / width
	for j := range width {
		for i, b := range src[j*n : (j+1)*n] {
			dst[i*width+j] = b
		}
	}
	return nil
}

func (r *pageReader) lookUp(dst, src []byte, n int) error {
	if len(src) == 0 || src[0] > 32 {
		return errPage
	}
	if n > cap(r.indices) {
		if err := r.budget.Spend(int64(n), 4); err != nil {
			return err
		}
		r.indices = make([]uint32, n)
	}
	width, indices := r.leaf.width(), r.indices[:n]
	highest, err := decodeRuns(indices, src[1:], int(src[0]))
	if err != nil {
		return err
	}
	if int64(highest) >= int64(len(r.dictionary)/width) {
		return columnar.Damaged("an index lies outside its dictionary")
	}
	switch width {
	case 2:
		gather[uint16](dst, r.dictionary, indices)
	case 4:
		gather[uint32](dst, r.dictionary, indices)
	case 8:
		gather[uint64](dst, r.dictionary, indices)
	default:
		for i, index := range indices {
			copy(dst[i*width:(i+1)*width], r.dictionary[int(index)*width:])
		}
	}
	return nil
}

func gather[T uint16 | uint32 | uint64](dst, dictionary []byte, indices []uint32) {
	to, from := arrow.GetData[T](dst)[:len(indices)], arrow.GetData[T](dictionary)
	for i, index := range indices {
		to[i] = from[index]
	}
}

func (r *pageReader) deltas(c *cursor, n int) ([]uint64, error) {
	if err := r.budget.Spend(int64(n), 8); err != nil {
		return nil, err
	}
	return decodeDeltas(c, n)
}

func (r *pageReader) decodeIntegers(dst, src []byte, n int) error {
	values, err := r.deltas(&cursor{data: src}, n)
	for i, x := range values {
		if r.leaf.physical == typeInt32 {
			le.PutUint32(dst[4*i:], uint32(x))
		} else {
			le.PutUint64(dst[8*i:], x)
		}
	}
	return err
}

// setView makes v a view of text, which starts at offset in the last of r.texts.
func (r *pageReader) setView(v *arrow.ViewHeader, text []byte, offset int) {
	if v.SetBytes(text); !v.IsInline() {
		v.SetIndexOffset(int32(len(r.texts)-1), int32(offset))
	}
}

func (r *pageReader) decodePlainTexts(dst, src []byte) error {
	r.texts = append(r.texts, src)
	c, views := cursor{data: src}, arrow.GetData[arrow.ViewHeader](dst)
	for i := range views {
		text := c.take(c.fixed(4))
		r.setView(&views[i], text, len(src)-len(c.data)-len(text))
	}
	if c.broken {
		return errPage
	}
	return nil
}

// decodeDeltaTexts reads lengths and then bytes. With prefixes, each value also starts with a part
// of the one before.
func (r *pageReader) decodeDeltaTexts(dst, src []byte, n int, hasPrefixes bool) (err error) {
	c := &cursor{data: src}
	var prefixes []uint64
	if hasPrefixes {
		if prefixes, err = r.deltas(c, n); err != nil {
			return err
		}
	}
	lengths, err := r.deltas(c, n)
	if err != nil {
		return err
	}
	r.texts = append(r.texts, nil)
	var all, last []byte
	for i, length := range lengths {
		suffix, shared := c.take(uint64(uint32(length))), 0
		if hasPrefixes {
			shared = int(uint32(prefixes[i]))
		}
		start, size := len(all), shared+len(suffix)
		if c.broken || shared > len(last) || start+size > math.MaxInt32 || r.leaf.physical == typeFixed && size != r.leaf.width() {
			return errPage
		}
		if err := r.budget.Spend(int64(size), 2); err != nil { // append's spare room is counted too
			return err
		}
		all = append(append(all, last[:shared]...), suffix...)
		if last = all[start:]; r.leaf.physical == typeBytes {
			r.setView(&arrow.GetData[arrow.ViewHeader](dst)[i], last, start)
		}
	}
	if r.leaf.physical == typeFixed {
		copy(dst, all)
	} else {
		r.texts[len(r.texts)-1] = all
	}
	return nil
}
