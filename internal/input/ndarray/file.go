// Package ndarray reads floating-point arrays from .npy, .npz, .safetensors, PyTorch and GGUF files.
// It runs nothing that a file holds.
package ndarray

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"

	"github.com/sbstat/sbstat/internal/input/scratch"
)

// A File is a set of named arrays. The one array of a .npy file, or a tensor saved alone, has the empty name.
type File struct {
	// Metadata is a safetensors file's __metadata__.
	Metadata map[string]string

	path   string
	arrays []*Array
	lists  map[string]int // the length of each list that holds arrays, by its name
	handle *os.File
	// Each of these is at most scratch.MaxSize: the file, if it cannot be read in place, and its
	// deflated members.
	whole, members scratch.Space
}

// Limits on the arrays in a file, and on how deep its values nest.
const (
	mostArrays = 100_000
	mostDepth  = 32
)

const formats = ".npy, .npz, .safetensors, .pt or .gguf"

func damaged(format string, args ...any) error {
	return fmt.Errorf("the file is cut short or damaged ("+format+"); copy or write it again", args...)
}

// Open lists the arrays in a file, whose format is told from its content. The file may be gzipped
// or a pipe.
func Open(path string) (*File, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, handle: handle}
	data, err := f.content()
	if err == nil {
		err = f.list(data)
	}
	if err != nil {
		_ = f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// Sniff reports whether a file that starts with head is .npy, safetensors or GGUF.
func Sniff(head []byte) bool {
	return bytes.HasPrefix(head, []byte(npyMagic)) || isSafetensors(head) || isGGUF(head)
}

// content returns the file's bytes in a form that can be read in any order.
func (f *File) content() (*io.SectionReader, error) {
	info, err := f.handle.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, errors.New("this is a folder; name a " + formats + " file")
	}
	buffered := bufio.NewReader(f.handle)
	var r io.Reader = buffered
	if head, _ := buffered.Peek(9); bytes.HasPrefix(head, []byte("\x1f\x8b\x08")) && !isSafetensors(head) {
		if r, err = gzip.NewReader(r); err != nil {
			return nil, damaged("gzip: %w", err)
		}
	} else if info.Mode().IsRegular() {
		return io.NewSectionReader(f.handle, 0, info.Size()), nil
	}
	return f.whole.Store(scratch.MaxSize, func(w io.Writer) error { return inflate(w, r) })
}

// inflate copies r to w, and blames the file for what goes wrong in reading.
func inflate(w io.Writer, r io.Reader) error {
	for buffer := make([]byte, 1<<10); ; {
		n, readErr := r.Read(buffer)
		if _, err := w.Write(buffer[:n]); err != nil {
			return err
		}
		if readErr == io.EOF {
			return nil
		} else if readErr != nil {
			return damaged("%w", readErr)
		}
		if n == len(buffer) && n < 64<<10 { // a file can have 100,000 small members
			buffer = make([]byte, 64<<10)
		}
	}
}

func (f *File) list(data *io.SectionReader) error {
	head := make([]byte, 9)
	n, _ := data.ReadAt(head, 0)
	head = head[:n]
	switch {
	case bytes.HasPrefix(head, []byte(npyMagic)):
		return f.listNpy(data)
	case isSafetensors(head):
		return f.listSafetensors(data)
	case bytes.HasPrefix(head, []byte("PK")):
		return f.listArchive(data)
	case isGGUF(head):
		return f.listGGUF(data)
	case n >= 2 && head[0] == 0x80 && head[1] >= 2 && head[1] <= 5:
		return errors.New("this is a bare Python pickle, or in the format of PyTorch before 1.6, " +
			"and is never opened; " + convertTorch)
	case n == 0:
		return errors.New("the file is empty")
	case string(head) == "version h":
		return errors.New("this looks like a Git LFS pointer, not the data; fetch it with git lfs pull")
	}
	return errors.New("this is not a " + formats + " file; write one with numpy.save")
}

// Close releases the file. Its arrays cannot be read afterwards.
func (f *File) Close() error {
	err := errors.Join(f.whole.Close(), f.members.Close())
	if f.handle == nil {
		return err
	}
	return errors.Join(err, f.handle.Close())
}
