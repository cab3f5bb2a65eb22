// Package source is what the reader of every format works with: one input's bytes with their wrappings
// taken off, the request, the limits, and the columns that come back.
package source

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/sbstat/sbstat/internal/input/charset"
)

// A Source is one input's content, decompressed, and in UTF-8 if it was in UTF-16 or UTF-32.
type Source struct {
	Name string // for messages
	io.ReaderAt
	Size int64
	Head []byte // the first headSize bytes, or all of them

	Pick      string            // in place of --rows, from FILE:NAME
	Typed     string            // the argument that named it
	Given     *io.SectionReader // the bytes before they were unwrapped
	Constants []Constant        // the columns that its path gives
	archive   *zip.Reader       // see zip
}

// HeadSize is how much of a source tells its format.
const HeadSize = 4096

// Load makes r's content readable at any offset and takes off its wrappings.
func (src *Source) Load(r io.Reader, s *Spooler) error {
	content, err := s.seekable(r)
	if err != nil {
		return err
	}
	return src.loadFrom(content, s)
}

func (src *Source) loadFrom(content *io.SectionReader, s *Spooler) (err error) {
	src.Given = content
	const mostWrappings = 4
	for range mostWrappings {
		src.ReaderAt, src.Size, src.archive = content, content.Size(), nil
		if src.Head, err = src.Bytes(0, min(src.Size, HeadSize)); err != nil {
			return err
		}
		kind, inner, err := src.unwrap()
		if kind == "" {
			if src.Size <= HeadSize { // no more need be read of a small file
				src.ReaderAt = bytes.NewReader(src.Head)
			}
			return nil
		}
		if err == nil {
			content, err = s.spool(inner, ExpansionLimit(src.Given.Size()))
			_ = inner.Close() // reading has reported any error
		}
		if errors.As(err, new(tooLarge)) || errors.As(err, new(*os.PathError)) { // the latter is the disk's fault
			return err
		}
		if err != nil {
			return fmt.Errorf("the %s data is damaged or cut short (%w); copy the file again", kind, err)
		}
	}
	return errors.New("the file is compressed many times over; decompress it first")
}

// unwrap returns the name of the outermost wrapping, if there is one, and a reader of what is inside.
func (src *Source) unwrap() (kind string, inner io.ReadCloser, err error) {
	r := func() io.Reader { return bufio.NewReaderSize(src.reader(), int(min(src.Size, 256<<10))) }
	switch {
	case src.StartsWith("\x1f\x8b"):
		inner, err = gzip.NewReader(r())
		return "gzip", inner, err
	case src.StartsWith("\x28\xb5\x2f\xfd"):
		return "zstd", newZstdReader(r()), nil
	case src.StartsWith("BZh") && len(src.Head) > 10 && string(src.Head[4:10]) == "1AY&SY":
		return "bzip2", io.NopCloser(bzip2.NewReader(r())), nil
	}
	if member := src.onlyMember(); member != nil {
		inner, err = member.Open()
		return "zip", inner, err
	}
	if wide, unit := charset.Wide(src.Head); wide != nil {
		if src.Size%unit != 0 {
			return "Unicode", nil, io.ErrUnexpectedEOF
		}
		return "Unicode", io.NopCloser(wide.NewDecoder().Reader(r())), nil
	}
	return "", nil, nil
}

// newZstdReader decompresses r, with a bound on the window that a damaged header can ask for.
func newZstdReader(r io.Reader) io.ReadCloser {
	d, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
	if err != nil {
		panic(err) // only a wrong option fails
	}
	return d.IOReadCloser()
}

// StartsWith reports whether the content opens with magic.
func (src *Source) StartsWith(magic string) bool { return bytes.HasPrefix(src.Head, []byte(magic)) }

// reader returns a new reader of the whole content.
func (src *Source) reader() *io.SectionReader { return io.NewSectionReader(src, 0, src.Size) }

// Bytes reads n bytes from offset. It fails, before it allocates, if they do not all lie in the source.
func (src *Source) Bytes(offset, n int64) ([]byte, error) {
	if offset < 0 || n < 0 || n > src.Size-offset {
		return nil, io.ErrUnexpectedEOF
	}
	buf := make([]byte, n)
	return buf, src.fill(buf, offset)
}

// Extend appends up to n more bytes to buf, which holds the content from offset on.
func (src *Source) Extend(buf []byte, offset, n int64) ([]byte, error) {
	old := len(buf)
	offset += int64(old)
	more := int(min(n, src.Size-offset))
	buf = slices.Grow(buf, more)[:old+more]
	return buf, src.fill(buf[old:], offset)
}

// fill reads all of buf from offset.
func (src *Source) fill(buf []byte, offset int64) error {
	n, err := src.ReadAt(buf, offset)
	switch {
	case n == len(buf):
		return nil
	case errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return err
}

// Text returns the head without a BOM and leading white space.
func (src *Source) Text() []byte {
	return bytes.TrimLeft(bytes.TrimPrefix(src.Head, []byte(charset.BOM)), " \t\r\n")
}

// seekable returns r's content: in place if r is a regular file, and otherwise spooled.
func (s *Spooler) seekable(r io.Reader) (*io.SectionReader, error) {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			if at, err := file.Seek(0, io.SeekCurrent); err == nil && at <= info.Size() {
				return io.NewSectionReader(file, at, info.Size()-at), nil
			}
		}
	}
	return s.spool(r, maxBytes)
}

// KindOf returns a file's extension, beneath that of any compression.
func KindOf(name string) string {
	name = strings.ToLower(name)
	for _, compressed := range []string{".gz", ".zst", ".bz2"} {
		name = strings.TrimSuffix(name, compressed)
	}
	return path.Ext(name)
}
