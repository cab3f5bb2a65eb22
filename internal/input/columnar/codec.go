package columnar

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"

	"github.com/dsnet/compress/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// A Codec is a kind of compression.
type Codec uint8

// The codecs. Snappy and LZ4Block work only on whole blocks.
const (
	Uncompressed Codec = iota
	Snappy
	LZ4Block
	LZ4Frame
	Zstd
	Gzip
	Brotli
)

var errWrongSize = errors.New("it is not of the declared size")

var (
	lz4Readers  = sync.Pool{New: func() any { return lz4.NewReader(nil) }}
	zstdReaders = sync.Pool{New: func() any {
		// The window is that of the highest level. A damaged header could otherwise ask for gigabytes.
		d, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20),
			zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			panic(err) // only a wrong option fails
		}
		return d
	}}
)

// Decode decompresses src, which must fill dst exactly. It may write to all of dst's capacity.
func (c Codec) Decode(dst, src []byte) error {
	var (
		n   int
		err error
	)
	switch {
	case len(src) == 0: // some writers do not compress an empty block
	case c == Uncompressed:
		n = len(src)
		copy(dst, src)
	case c == Snappy:
		n, err = snappy.DecodedLen(src)
		if err == nil && n == len(dst) {
			_, err = snappy.Decode(dst, src)
		}
	case c == LZ4Block:
		if len(dst) > 0 {
			n, err = lz4.UncompressBlock(src, dst)
		}
	case c == Zstd:
		d := zstdReaders.Get().(*zstd.Decoder)
		defer zstdReaders.Put(d)
		var decoded []byte
		decoded, err = d.DecodeAll(src, dst[:0])
		n = copy(dst, decoded) + max(len(decoded)-len(dst), 0) // they are nearly always the same memory
	default:
		return c.stream(bytes.NewReader(src), func(r io.Reader) error { return readFull(r, dst) })
	}
	if err == nil && n != len(dst) {
		err = errWrongSize
	}
	return undecodable(err)
}

// Copy decompresses src, which must come to exactly size bytes, into w.
func (c Codec) Copy(w io.Writer, src io.Reader, size int64) error {
	return c.stream(src, func(r io.Reader) error {
		buffer := make([]byte, min(size, 256<<10))
		for size > 0 {
			piece := buffer[:min(size, int64(len(buffer)))]
			if err := readFull(r, piece); err != nil {
				return err
			}
			if _, err := w.Write(piece); err != nil {
				return err
			}
			size -= int64(len(piece))
		}
		return nil
	})
}

// stream lets consume read the decompressed data, and checks that nothing is left.
func (c Codec) stream(r io.Reader, consume func(io.Reader) error) (err error) {
	switch c {
	case LZ4Frame:
		d := lz4Readers.Get().(*lz4.Reader)
		defer func() { d.Reset(nil); lz4Readers.Put(d) }()
		d.Reset(r)
		r = d
	case Zstd:
		d := zstdReaders.Get().(*zstd.Decoder)
		defer func() { _ = d.Reset(nil); zstdReaders.Put(d) }()
		r, err = d, d.Reset(r)
	case Gzip:
		r, err = gzip.NewReader(r)
	case Brotli:
		r, err = brotli.NewReader(r, nil)
	}
	if err != nil {
		return undecodable(err)
	}
	if err := consume(r); err != nil {
		return err
	}
	// Reading to the end also verifies any checksum.
	_, err = io.ReadFull(r, make([]byte, 1))
	if errors.Is(err, io.EOF) {
		return nil
	}
	return undecodable(cmp.Or(err, errWrongSize))
}

func readFull(r io.Reader, dst []byte) error {
	_, err := io.ReadFull(r, dst)
	return undecodable(err)
}

func undecodable(err error) error {
	if err == nil {
		return nil
	}
	return Damaged("compressed data: %w", err)
}
