package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/sbstat/sbstat/internal/input/columnar"
	"github.com/sbstat/sbstat/internal/input/floats"
)

// A leafData is decoded entries of a leaf. Each has two levels, and a value if it is not null.
type leafData struct {
	entries    int
	repetition []uint8 // empty unless the leaf lies in a list
	definition []uint8 // empty unless the leaf, or something around it, can be absent
	values     []byte  // field.width bytes each; byte arrays are Arrow views of texts
	texts      [][]byte
}

// A pageReader decodes a chunk's pages, and appends their entries to its leafData.
type pageReader struct {
	leafData
	src    columnar.Source
	leaf   *field
	codec  format.CompressionCodec
	budget *columnar.Budget
	space  *columnar.Space

	offset, end int64 // of the pages that have not been read
	left        int64 // the entries in them, nulls and empty lists included

	dictionary                []byte
	stored, inflated, indices []byte // buffers that pages share
}

var errPage = columnar.Damaged("a page is malformed")

var codecs = map[format.CompressionCodec]columnar.Codec{
	format.Uncompressed: columnar.Uncompressed,
	format.Snappy:       columnar.Snappy,
	format.Gzip:         columnar.Gzip,
	format.Brotli:       columnar.Brotli,
	format.Zstd:         columnar.Zstd,
	format.Lz4Raw:       columnar.LZ4Block,
	format.Lz4:          columnar.LZ4Block, // as fastparquet means it; Hadoop's has frames of its own
}

func (f *File) pages(
	g *format.RowGroup, leaf int, budget *columnar.Budget, space *columnar.Space,
) (*pageReader, error) {
	c := &g.Columns[leaf].MetaData
	if _, known := codecs[c.Codec]; !known {
		return nil, fmt.Errorf("%v compression is not read; save the file with snappy or zstd", c.Codec)
	}
	r := &pageReader{src: f.src, leaf: f.leaves[leaf], codec: c.Codec, budget: budget, left: c.NumValues}
	r.offset, r.space = firstPage(c), space
	r.end = r.offset + c.TotalCompressedSize
	return r, nil
}

// firstPage returns where a chunk starts. Some writers give the offset 0 to a page that is not there.
func firstPage(c *format.ColumnMetaData) int64 {
	if c.DictionaryPageOffset > 0 && (c.DataPageOffset <= 0 || c.DictionaryPageOffset < c.DataPageOffset) {
		return c.DictionaryPageOffset
	}
	return c.DataPageOffset
}

// next reads one page. It is called while r.left is positive.
func (r *pageReader) next() (err error) {
	defer recoverDamage(&err)
	h, err := r.readHeader()
	if err != nil {
		return err
	}
	stored, err := r.readStored(h)
	if err != nil {
		return err
	}
	size := int64(h.UncompressedPageSize)
	if h.Type == format.DataPageV2 {
		return r.readDataV2(&h.DataPageHeaderV2.V, stored, size)
	}
	isPlain := h.Type == format.DictionaryPage || h.DataPageHeader.V.Encoding == format.Plain
	data, err := r.inflate(r.codec, stored, size, isPlain)
	switch {
	case err != nil:
		return err
	case h.Type == format.DataPage:
		return r.readDataV1(&h.DataPageHeader.V, data)
	case h.Type == format.DictionaryPage:
		return r.readDictionary(&h.DictionaryPageHeader.V, data)
	}
	return errPage
}

// readHeader widens its window until the header fits: one does not give its own size, and may hold
// long statistics.
func (r *pageReader) readHeader() (*format.PageHeader, error) {
	const maxHeader = 64 << 20
	for window := int64(256); ; window *= 8 {
		data, err := r.src.Bytes(r.offset, min(window, r.end-r.offset))
		if err != nil {
			return nil, err
		}
		h := &format.PageHeader{}
		if size, err := decodeThrift(data, h); err == nil {
			r.offset += int64(size)
			return h, nil
		}
		if window >= min(r.end-r.offset, maxHeader) {
			return nil, errPage
		}
	}
}

func (r *pageReader) readStored(h *format.PageHeader) ([]byte, error) {
	size := int64(h.CompressedPageSize)
	if !columnar.Within(r.offset, size, r.end) {
		return nil, errPage
	}
	stored, err := r.buffer(&r.stored, size)
	if err == nil {
		err = floats.ReadAt(r.src, stored, r.offset)
	}
	if err == nil && h.CRC != 0 && crc32.ChecksumIEEE(stored) != uint32(h.CRC) {
		err = columnar.Damaged("a page fails its checksum")
	}
	r.offset += size
	return stored, err
}

// buffer returns room for a page, in *shared if that is large enough.
func (r *pageReader) buffer(shared *[]byte, size int64) ([]byte, error) {
	if size < 0 || size > int64(len(*shared)) {
		if err := r.budget.Spend(size, 1); err != nil {
			return nil, err
		}
		*shared = r.space.Take(size)
	}
	return (*shared)[:size], nil
}

// inflate returns a page's data. Plain texts are used where they lie, so theirs is not shared with later pages.
func (r *pageReader) inflate(codec format.CompressionCodec, stored []byte, size int64, isPlain bool) ([]byte, error) {
	var data []byte
	var err error
	switch {
	case codec == format.Uncompressed && int64(len(stored)) != size:
		return nil, errPage
	case isPlain && r.leaf.physical == format.ByteArray:
		data, err = r.buffer(new([]byte), size)
	case codec == format.Uncompressed:
		return stored, nil
	default:
		data, err = r.buffer(&r.inflated, size)
	}
	if err != nil {
		return nil, err
	}
	err = codecs[codec].Decode(data, stored)
	if err != nil && codec == format.Lz4 {
		err = errors.New("the LZ4 of Hadoop is not read; if the file is not damaged, save it with snappy or zstd")
	}
	return data, err
}

func (r *pageReader) readDictionary(h *format.DictionaryPageHeader, data []byte) (err error) {
	n := int(h.NumValues)
	isPlain := h.Encoding == format.Plain || h.Encoding == oldDictionary
	if r.dictionary != nil || n < 0 || n > 8*len(data) || !isPlain {
		return errPage
	}
	r.dictionary, err = r.appendValues([]byte{}, format.Plain, data, n)
	return err
}

// readDataV1 reads a page in which each kind of level, if the leaf has it, comes after its length.
func (r *pageReader) readDataV1(h *format.DataPageHeader, data []byte) error {
	if r.leaf.defined > 0 && h.DefinitionLevelEncoding != format.RLE {
		return unknownEncoding(h.DefinitionLevelEncoding)
	}
	if r.leaf.repeat > 0 && h.RepetitionLevelEncoding != format.RLE {
		return unknownEncoding(h.RepetitionLevelEncoding)
	}
	var repetition, definition []byte
	if r.leaf.repeat > 0 {
		repetition, data = cutSized(data)
	}
	if r.leaf.defined > 0 {
		definition, data = cutSized(data)
	}
	return r.readEntries(int(h.NumValues), repetition, definition, h.Encoding, data)
}

// readDataV2 reads a page whose levels are not compressed, and whose values need not be.
func (r *pageReader) readDataV2(h *format.DataPageHeaderV2, stored []byte, size int64) (err error) {
	middle, rest := int64(h.RepetitionLevelsByteLength), int64(h.DefinitionLevelsByteLength)
	if !columnar.Within(middle, rest, int64(len(stored))) {
		return errPage
	}
	end := middle + rest
	data := stored[end:]
	codec := r.codec
	if h.IsCompressed.Valid && !h.IsCompressed.V {
		codec, size = format.Uncompressed, int64(len(stored))
	}
	if data, err = r.inflate(codec, data, size-end, h.Encoding == format.Plain); err != nil {
		return err
	}
	return r.readEntries(int(h.NumValues), stored[:middle], stored[middle:end], h.Encoding, data)
}

func (r *pageReader) readEntries(n int, repetition, definition []byte, e format.Encoding, data []byte) (err error) {
	if n < 0 || int64(n) > r.left {
		return errRows
	}
	if err := r.budget.Spend(int64(n), 2); err != nil {
		return err
	}
	present := n
	if r.leaf.repeat > 0 {
		r.repetition, _, err = appendLevels(r.repetition, repetition, n, r.leaf.repeat)
	}
	if r.leaf.defined > 0 && err == nil {
		r.definition, present, err = appendLevels(r.definition, definition, n, r.leaf.defined)
	}
	if err != nil {
		return err
	}
	r.left, r.entries = r.left-int64(n), r.entries+n
	r.values, err = r.appendValues(r.values, e, data, present)
	return err
}

// extend lengthens s by n, and returns it and its new part.
func extend[T any](s []T, n int) (whole, added []T) {
	whole = slices.Grow(s, n)[:len(s)+n]
	return whole, whole[len(s):]
}
