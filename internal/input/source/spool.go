package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// spoolMemory is how much of all streams together is kept in memory. The rest goes to a temporary file.
const spoolMemory = 16 << 20

// mostOpenFiles is how many inputs stay open. A folder can hold more files than a process may open.
const mostOpenFiles = 100

// A Spooler stores streams so that they can be read at any offset, and owns the open files.
type Spooler struct {
	held      int64    // bytes in memory
	temporary *os.File // holds the rest, one after another
	end       int64    // of what it holds
	files     []*os.File
}

type tooLarge int64

func (limit tooLarge) Error() string {
	if limit == maxBytes {
		return fmt.Sprintf("the content is larger than %s, the limit for streams and compressed files; "+
			"give it as a plain file", ByteSize(maxBytes))
	}
	return fmt.Sprintf("the content decompresses to more than %s, the limit for a file of this size; "+
		"if that is right, decompress it first", ByteSize(int64(limit)))
}

// spool reads r to its end, which must come within limit bytes.
func (s *Spooler) spool(r io.Reader, limit int64) (*io.SectionReader, error) {
	room := spoolMemory - s.held
	head, err := io.ReadAll(io.LimitReader(r, room+1))
	if err != nil {
		return nil, err
	}
	if n := int64(len(head)); n <= room {
		s.held += n
		return io.NewSectionReader(bytes.NewReader(head), 0, n), nil
	}
	if s.temporary == nil {
		if s.temporary, err = os.CreateTemp("", "sbstat-"); err != nil {
			return nil, fmt.Errorf("%w; set TMPDIR to a folder with room for the input", err)
		}
		s.files = append(s.files, s.temporary)
		// Unlinked at once, the file goes with the process however that ends. Windows forbids it.
		_ = os.Remove(s.temporary.Name())
	}
	n, err := io.Copy(s.temporary, io.LimitReader(io.MultiReader(bytes.NewReader(head), r), limit+1))
	if err == nil && n > limit {
		err = tooLarge(limit)
	}
	s.end += n
	return io.NewSectionReader(s.temporary, s.end-n, n), err
}

// LoadFile is Load for a file, which the spooler takes over.
func (src *Source) LoadFile(file *os.File, s *Spooler) error {
	if len(s.files) < mostOpenFiles {
		s.files = append(s.files, file)
		return src.Load(file, s)
	}
	defer func() { _ = file.Close() }() // it is only read
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return src.Load(file, s)
	}
	return src.loadFrom(io.NewSectionReader(reopened(file.Name()), 0, info.Size()), s)
}

// A reopened file is open only during each read.
type reopened string

func (path reopened) ReadAt(p []byte, offset int64) (int, error) {
	file, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer func() { _ = file.Close() }()
	return file.ReadAt(p, offset)
}

// Close closes the files, and removes the temporary one.
func (s *Spooler) Close() error {
	var errs []error
	for _, file := range s.files {
		errs = append(errs, file.Close())
	}
	if s.temporary != nil {
		_ = os.Remove(s.temporary.Name()) // already gone, except on Windows
	}
	*s = Spooler{}
	return errors.Join(errs...)
}
