// Package ndarray reads floating-point arrays from .npy, .npz and .safetensors files. It never
// unpickles anything.
package ndarray

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input/scratch"
	"github.com/sbstat/sbstat/internal/table"
)

// A File is a set of named arrays. The one array of a .npy file has the empty name.
type File struct {
	// Metadata is a safetensors file's __metadata__.
	Metadata map[string]string

	path   string
	arrays []*Array
	handle *os.File
	// Each of these is at most scratch.MaxSize: the file, if it cannot be read in place, and its
	// deflated members.
	whole, members scratch.Space
}

var errPickle = errors.New("this is a PyTorch or Python pickle, which can run code and is never opened; " +
	"if you trust it, convert it with t = torch.load(PATH, weights_only=True) and " +
	`safetensors.torch.save_file({"x": t.contiguous()}, "x.safetensors")`)

func damaged(format string, args ...any) error {
	return fmt.Errorf("the file is cut short or damaged ("+format+"); copy or write it again", args...)
}

// SplitName splits FILE[:NAME]. A colon that is part of an existing file's path is left there.
func SplitName(spec string) (path, name string) {
	for end := len(spec); end > 0; end = strings.LastIndexByte(spec[:end], ':') {
		if _, err := os.Stat(spec[:end]); err == nil {
			return spec[:end], strings.TrimPrefix(spec[end:], ":")
		}
	}
	return spec, ""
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

// Sniff reports whether a file that starts with head is .npy or safetensors.
func Sniff(head []byte) bool { return bytes.HasPrefix(head, []byte(npyMagic)) || isSafetensors(head) }

// content returns the file's bytes in a form that can be read in any order.
func (f *File) content() (*io.SectionReader, error) {
	info, err := f.handle.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, errors.New("this is a folder; name a .npy, .npz or .safetensors file")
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
	buffer := make([]byte, 64<<10)
	for {
		n, readErr := r.Read(buffer)
		if _, err := w.Write(buffer[:n]); err != nil {
			return err
		}
		if readErr == io.EOF {
			return nil
		} else if readErr != nil {
			return damaged("%w", readErr)
		}
	}
}

func (f *File) list(data *io.SectionReader) error {
	head := make([]byte, 9)
	n, _ := data.ReadAt(head, 0)
	switch head = head[:n]; {
	case bytes.HasPrefix(head, []byte(npyMagic)):
		return f.listNpy(data)
	case isSafetensors(head):
		return f.listSafetensors(data)
	case bytes.HasPrefix(head, []byte("PK")):
		return f.listNpz(data)
	case n >= 2 && head[0] == 0x80 && head[1] >= 2 && head[1] <= 5:
		return errPickle
	case n == 0:
		return errors.New("the file is empty")
	case string(head) == "version h":
		return errors.New("this looks like a Git LFS pointer, not the data; fetch it with git lfs pull")
	}
	return errors.New("this is not a .npy, .npz or .safetensors file; write one with numpy.save")
}

// Names returns the names of the floating-point arrays.
func (f *File) Names() []string {
	var names []string
	for _, a := range f.arrays {
		if a.unreadable == "" {
			names = append(names, a.Name)
		}
	}
	return names
}

// Has reports whether the file holds an array of this name, of any type.
func (f *File) Has(name string) bool { return f.index(name) >= 0 }

func (f *File) index(name string) int {
	return slices.IndexFunc(f.arrays, func(a *Array) bool { return a.Name == name })
}

// Array returns the array of this name or, for the empty name, the only floating-point one.
func (f *File) Array(name string) (*Array, error) {
	names := f.Names()
	switch {
	case name == "" && len(names) == 1:
		name = names[0]
	case name == "" && len(f.arrays) == 1:
		name = f.arrays[0].Name
	}
	i := f.index(name)
	switch {
	case i >= 0 && f.arrays[i].unreadable != "":
		return nil, fmt.Errorf("%s: the array holds %s; save it as float16, bfloat16, float32 or float64",
			f.arrays[i], f.arrays[i].unreadable)
	case i >= 0:
		return f.arrays[i], nil
	case len(names) == 0:
		return nil, fmt.Errorf("%s: there is no array of float16, bfloat16, float32 or float64 in the file", f.path)
	case name == "":
		return nil, fault.Usage("%s holds several arrays; name one as %s:NAME, from %s", f.path, f.path, table.List(names, 40))
	case names[0] == "":
		return nil, fault.Usage("%s holds one array, which has no name; leave out \":%s\"", f.path, name)
	}
	return nil, fault.Usage("%s: no array %q; the arrays are %s", f.path, name, table.List(names, 40))
}

// Close releases the file. Its arrays cannot be read afterwards.
func (f *File) Close() error {
	return errors.Join(f.whole.Close(), f.members.Close(), f.handle.Close())
}
