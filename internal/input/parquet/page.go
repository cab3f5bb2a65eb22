package parquet

import (
	"fmt"
	"hash/crc32"
	"slices"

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
	rest   chunk // what has not been read
	codec  columnar.Codec
	budget *columnar.Budget

	dictionary       []byte
	stored, inflated []byte // buffers that pages share, as is indices
	indices          []uint32
}

var errPage = columnar.Damaged("a page is malformed")

func (f *File) pages(g rowGroup, leaf int, budget *columnar.Budget) (*pageReader, error) {
	c := g.chunks[leaf]
	codec, known := map[int64]columnar.Codec{
		0: columnar.Uncompressed, 1: columnar.Snappy, 2: columnar.Gzip, 4: columnar.Brotli, 6: columnar.Zstd, 7: columnar.LZ4Block,
	}[c.codec]
	if !known {
		return nil, fmt.Errorf("compression codec %d is not read (3 is LZO, 5 is Hadoop's LZ4); save the file with snappy or zstd", c.codec)
	}
	return &pageReader{src: f.src, leaf: f.leaves[leaf], rest: c, codec: codec, budget: budget}, nil
}

// next reads one page. It is called while rest.values is positive.
func (r *pageReader) next() error {
	h, stored, err := r.readStored()
	if err != nil {
		return err
	}
	switch h.kind {
	case dictionaryPage:
		return r.readDictionary(h, stored)
	case dataPage, dataPageV2:
		if h.values < 0 || h.values > r.rest.values {
			return errRows
		}
		r.rest.values -= h.values
		return r.readData(h, stored)
	}
	return errPage
}

func (r *pageReader) readStored() (h pageHeader, stored []byte, err error) {
	// A header does not give its own size, and may hold long statistics.
	const maxHeader = 64 << 20
	for window := int64(256); ; window *= 8 {
		data, err := r.src.Bytes(r.rest.offset, min(window, r.rest.size))
		if err != nil {
			return h, nil, err
		}
		t := newThrift(data)
		if h.read(t); !t.broken {
			r.skip(int64(len(data) - len(t.data)))
			break
		}
		if window >= min(r.rest.size, maxHeader) {
			return h, nil, errPage
		}
	}
	if h.storedSize < 0 || h.storedSize > r.rest.size {
		return h, nil, errPage
	}
	if stored, err = r.buffer(&r.stored, h.storedSize); err == nil {
		err = floats.ReadAt(r.src, stored, r.rest.offset)
	}
	if r.skip(h.storedSize); err == nil && h.hasChecksum && crc32.ChecksumIEEE(stored) != h.checksum {
		err = columnar.Damaged("a page fails its checksum")
	}
	return h, stored, err
}

func (r *pageReader) skip(n int64) { r.rest.offset, r.rest.size = r.rest.offset+n, r.rest.size-n }

// buffer returns room for a page. It reuses *shared, except for byte arrays, which stay in their pages.
func (r *pageReader) buffer(shared *[]byte, size int64) ([]byte, error) {
	if r.leaf.physical == typeBytes || size < 0 || size > int64(cap(*shared)) {
		if err := r.budget.Spend(size, 1); err != nil {
			return nil, err
		}
		*shared = make([]byte, size)
	}
	return (*shared)[:size], nil
}

func (r *pageReader) inflate(stored []byte, size int64) ([]byte, error) {
	if r.codec == columnar.Uncompressed {
		if int64(len(stored)) != size {
			return nil, errPage
		}
		return stored, nil
	}
	data, err := r.buffer(&r.inflated, size)
	if err != nil {
		return nil, err
	}
	return data, r.codec.Decode(data, stored)
}

func (r *pageReader) readDictionary(h pageHeader, stored []byte) error {
	data, err := r.inflate(stored, h.size)
	if err != nil {
		return err
	}
	if r.dictionary != nil || h.values < 0 || h.values > 8*h.size || h.encoding != plain && h.encoding != plainDictionary {
		return errPage
	}
	r.dictionary, err = r.appendValues([]byte{}, plain, data, int(h.values))
	return err
}

func (r *pageReader) readData(h pageHeader, stored []byte) error {
	levels, data, err := r.split(h, stored)
	if err == nil {
		err = r.budget.Spend(h.values, 2)
	}
	if err != nil {
		return err
	}
	n, present := int(h.values), int(h.values)
	if r.leaf.repeat > 0 {
		if r.repetition, _, err = appendLevels(r.repetition, levels[0], n, r.leaf.repeat); err != nil {
			return err
		}
	}
	if r.leaf.defined > 0 {
		if r.definition, present, err = appendLevels(r.definition, levels[1], n, r.leaf.defined); err != nil {
			return err
		}
	}
	r.entries += n
	r.values, err = r.appendValues(r.values, h.encoding, data, present)
	return err
}

// split returns a data page's encoded repetition and definition levels, and its encoded values.
func (r *pageReader) split(h pageHeader, stored []byte) (levels [2][]byte, values []byte, err error) {
	c := cursor{data: stored}
	if h.kind == dataPageV2 {
		levels = [2][]byte{c.take(uint64(h.levelSizes[0])), c.take(uint64(h.levelSizes[1]))}
		if !h.uncompressed && !c.broken {
			c.data, err = r.inflate(c.data, h.size-h.levelSizes[0]-h.levelSizes[1])
		}
	} else if c.data, err = r.inflate(stored, h.size); err == nil {
		for i, highest := range []uint8{r.leaf.repeat, r.leaf.defined} {
			if highest > 0 && h.levelEncodings[i] != runLength {
				return levels, nil, unknownEncoding(h.levelEncodings[i])
			} else if highest > 0 {
				levels[i] = c.take(c.fixed(4))
			}
		}
	}
	if c.broken {
		err = errPage
	}
	return levels, c.data, err
}

// extend lengthens s by n, and returns it and its new part.
func extend[T any](s []T, n int) (whole, added []T) {
	whole = slices.Grow(s, n)[:len(s)+n]
	return whole, whole[len(s):]
}
