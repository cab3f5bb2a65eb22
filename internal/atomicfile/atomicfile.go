// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Sync waits until a file is on the disk. Tests that write thousands of files replace it.
var Sync = (*os.File).Sync

// Write calls fill with a temporary file beside path, and renames it to path if all went well.
// On any failure a file already at path is left as it was. A symbolic link is followed, and a
// device or named pipe, which cannot be replaced, is written in place.
func Write(path string, fill func(io.Writer) error) error {
	commit, discard, err := stage(path, fill)
	defer discard()
	if err != nil {
		return err
	}
	return commit()
}

// WriteAll is WriteBytes for files that belong together, by their paths. It replaces none until all
// are on the disk, so a disk that fills up leaves every one as it was.
func WriteAll(files map[string][]byte) error {
	var commits []func() error
	for _, path := range slices.Sorted(maps.Keys(files)) {
		commit, discard, err := stage(path, filler(files[path]))
		defer discard()
		if err != nil {
			return err
		}
		commits = append(commits, commit)
	}
	for _, commit := range commits {
		if err := commit(); err != nil {
			return err
		}
	}
	return nil
}

// stage fills the temporary file. commit puts it in place, and discard removes it if it is still there.
func stage(path string, fill func(io.Writer) error) (commit func() error, discard func(), err error) {
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	old, err := os.Stat(path)
	exists := err == nil
	if exists && !old.Mode().IsRegular() {
		return func() error { return nil }, func() {}, writeInPlace(path, fill)
	}

	temp := filepath.Join(filepath.Dir(target), ".sbstat-"+rand.Text()+".tmp")
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, func() {}, cannotWrite(path, err)
	}
	discard = func() { _, _ = f.Close(), os.Remove(temp) } // both fail harmlessly after the rename
	if exists {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	w := bufio.NewWriterSize(f, 1<<16)
	if err := fill(w); err != nil {
		if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == temp { // as when the disk is full
			err = cannotWrite(path, failed)
		}
		return nil, discard, err
	}
	for _, step := range []func() error{w.Flush, func() error { return Sync(f) }, f.Close} {
		if err := step(); err != nil {
			return nil, discard, cannotWrite(path, err)
		}
	}
	return func() error {
		if err := os.Rename(temp, target); err != nil {
			return cannotWrite(path, err)
		}
		return nil
	}, discard, nil
}

func writeInPlace(path string, fill func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return cannotWrite(path, err)
	}
	return errors.Join(fill(f), f.Close())
}

// WriteBytes is Write for contents that are already in memory.
func WriteBytes(path string, data []byte) error { return Write(path, filler(data)) }

func filler(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// cannotWrite names the user's path, never the temporary one.
func cannotWrite(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: cannot be written: the folder %s does not exist; create it first",
			path, filepath.Dir(path))
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("%s: cannot be written: %w; choose another path", path, err)
}
