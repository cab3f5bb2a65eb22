package parquet

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/plain"
	"github.com/parquet-go/parquet-go/format"

	"github.com/sbstat/sbstat/internal/input/columnar"
)

// oldDictionary is what writers of version 1 call both a dictionary and its indices.
const oldDictionary = format.PlainDictionary //nolint:staticcheck // deprecated for writing, not for reading

// decoders are the library's, for the encodings that are not made of runs.
var decoders = map[format.Encoding]encoding.Encoding{
	format.Plain:                new(plain.Encoding),
	format.DeltaBinaryPacked:    new(delta.BinaryPackedEncoding),
	format.DeltaLengthByteArray: new(delta.LengthByteArrayEncoding),
	format.DeltaByteArray:       new(delta.ByteArrayEncoding),
	format.ByteStreamSplit:      new(bytestreamsplit.Encoding),
}

func unknownEncoding(e format.Encoding) error {
	return fmt.Errorf("the encoding %v is not read here; if the file is not damaged, save it with pyarrow's defaults",
		e)
}

// appendValues decodes n values, each to the leaf's width.
func (r *pageReader) appendValues(values []byte, e format.Encoding, src []byte, n int) ([]byte, error) {
	if err := r.budget.Spend(int64(n), int64(r.leaf.width())); err != nil || n == 0 {
		return values, err
	}
	values, dst := extend(values, n*r.leaf.width())
	switch {
	case e == oldDictionary, e == format.RLEDictionary:
		return values, r.lookUp(dst, src, n)
	case r.leaf.physical == format.Boolean && e == format.RLE:
		runs, _ := cutSized(src)
		_, err := decodeRuns(dst, runs, 1)
		return values, err
	case decoders[e] == nil:
		return values, unknownEncoding(e)
	}
	if err := r.admitDeltas(e, src, n); err != nil {
		return nil, err
	}
	decoded, err := r.decode(decoders[e], dst, src, n)
	if err != nil || copy(dst, decoded) < len(dst) {
		return nil, errPage
	}
	return values, nil
}

// decode returns the bytes of at least n values, unless the page is damaged. It may use scratch.
func (r *pageReader) decode(e encoding.Encoding, scratch, src []byte, n int) ([]byte, error) {
	switch physical := r.leaf.physical; {
	case physical == format.ByteArray:
		return r.decodeTexts(e, scratch, src)
	case physical == format.Boolean && e.Encoding() == format.Plain:
		unpack(scratch[:min(n, 8*len(src))], src, 1)
		return scratch[:min(n, 8*len(src))], nil
	case e.Encoding() == format.Plain:
		return src, nil
	case physical == format.Int32:
		integers, err := e.DecodeInt32(nil, src)
		return arrow.GetBytes(integers), err
	case physical == format.Int64:
		integers, err := e.DecodeInt64(nil, src)
		return arrow.GetBytes(integers), err
	}
	return e.DecodeFixedLenByteArray(scratch[:0], src, r.leaf.width())
}

// decodeTexts adds a page's byte arrays to r.texts, and returns Arrow's views of them.
func (r *pageReader) decodeTexts(e encoding.Encoding, views, text []byte) ([]byte, error) {
	const size = arrow.ViewHeaderSizeBytes
	var offsets []uint32 // nil where each text follows its length
	if e.Encoding() != format.Plain {
		room, err := r.buffer(new([]byte), int64(len(text)))
		if err != nil {
			return nil, err
		}
		text, offsets, err = e.DecodeByteArray(room[:0:len(room)], text, make([]uint32, 0, len(views)/size+1))
		if err != nil || len(offsets) <= len(views)/size || len(text) > math.MaxInt32 {
			return nil, errPage
		}
	}
	for i, start, end := 0, 0, 0; i < len(views)/size; i++ {
		if offsets != nil {
			start, end = int(offsets[i]), int(offsets[i+1])
		} else if start = end + 4; start <= len(text) {
			end = start + int(le.Uint32(text[end:]))
		}
		if end < start || end > len(text) {
			return nil, errPage
		}
		view := (*[size]byte)(views[i*size:])
		le.PutUint32(view[:], uint32(end-start))
		if end-start <= columnar.LongestInView {
			clear(view[4:])
			copy(view[4:], text[start:end])
			continue
		}
		copy(view[4:8], text[start:start+4])
		le.PutUint32(view[8:], uint32(len(r.texts)))
		le.PutUint32(view[12:], uint32(start))
	}
	r.texts = append(r.texts, text)
	return views, nil
}

// admitDeltas holds the delta encodings to the page's count and to the budget, as the library
// allocates whatever their own headers ask for.
func (r *pageReader) admitDeltas(e format.Encoding, src []byte, n int) error {
	if e == format.Plain || e == format.ByteStreamSplit {
		return nil
	}
	var count uint64
	for header, i := src, 0; i < 3; i++ { // the size of a block, its number of parts, and the count
		var size int
		count, size = binary.Uvarint(header)
		header = header[max(size, 0):]
	}
	if count != uint64(n) {
		return errPage
	}
	if e != format.DeltaByteArray {
		return nil
	}
	// Each value repeats a prefix of the one before, so their total can be the square of the page's size.
	prefixes, err := decoders[format.DeltaBinaryPacked].DecodeInt32(nil, src)
	if err != nil {
		return errPage
	}
	var total int64
	for _, prefix := range prefixes {
		total += int64(uint32(prefix))
	}
	return r.budget.Spend(total, 1)
}

// lookUp decodes n indices, and fills dst with their values in the dictionary.
func (r *pageReader) lookUp(dst, src []byte, n int) error {
	if len(src) == 0 || src[0] > 32 {
		return errPage
	}
	room, err := r.buffer(&r.indices, 4*int64(n))
	if err != nil {
		return err
	}
	indices := arrow.GetData[uint32](room)
	highest, err := decodeRuns(indices, src[1:], int(src[0]))
	if err != nil {
		return err
	}
	width := r.leaf.width()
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
	case 16:
		gather[arrow.ViewHeader](dst, r.dictionary, indices)
	default:
		for i, index := range indices {
			copy(dst[i*width:(i+1)*width], r.dictionary[int(index)*width:])
		}
	}
	return nil
}

func gather[T uint16 | uint32 | uint64 | arrow.ViewHeader](dst, dictionary []byte, indices []uint32) {
	to, from := arrow.GetData[T](dst)[:len(indices)], arrow.GetData[T](dictionary)
	for i, index := range indices {
		to[i] = from[index]
	}
}
