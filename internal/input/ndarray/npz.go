package ndarray

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
)

func (f *File) listNpz(data *io.SectionReader) error {
	archive, err := zip.NewReader(data, data.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return damaged("%w", err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	if slices.ContainsFunc(archive.File, func(m *zip.File) bool { return path.Base(m.Name) == "data.pkl" }) {
		return errPickle
	}
	seen := map[string]bool{}
	for _, member := range slices.Backward(archive.File) { // of two with one name, numpy reads the last
		name, isArray := strings.CutSuffix(member.Name, ".npy")
		if !isArray || seen[name] {
			continue
		}
		seen[name] = true
		a, err := f.listMember(data, member)
		if err != nil {
			return fmt.Errorf("array %.60q: %w", name, err)
		}
		a.Name = name
		f.arrays = append(f.arrays, a)
	}
	slices.Reverse(f.arrays)
	return nil
}

func (f *File) listMember(data io.ReaderAt, member *zip.File) (*Array, error) {
	r, err := member.Open()
	if err != nil {
		return nil, damaged("%w", err)
	}
	defer func() { _ = r.Close() }()
	a, start, err := f.readNpyHeader(r, int64(member.UncompressedSize64))
	if err != nil {
		return nil, err
	}
	a.open = sync.OnceValues(func() (io.ReaderAt, error) {
		whole, err := f.openMember(data, member)
		if err != nil {
			return nil, err
		}
		return io.NewSectionReader(whole, start, whole.Size()-start), nil
	})
	return a, nil
}

// openMember reads a member through once, which checks its length and checksum. A stored member is
// then read in place, and a deflated one from scratch space, so no layer costs another inflation.
func (f *File) openMember(data io.ReaderAt, member *zip.File) (*io.SectionReader, error) {
	r, err := member.Open()
	if err != nil {
		return nil, damaged("%w", err)
	}
	defer func() { _ = r.Close() }()
	size := int64(member.UncompressedSize64)
	if member.Method != zip.Store {
		return f.members.Store(size, func(w io.Writer) error { return inflate(w, r) })
	}
	if err := inflate(io.Discard, r); err != nil {
		return nil, err
	}
	offset, err := member.DataOffset()
	return io.NewSectionReader(data, offset, size), err
}
