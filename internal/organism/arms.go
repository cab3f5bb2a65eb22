package organism

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sbstat/sbstat/internal/atomicfile"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// setArms rewrites the registration with the organism's arms. That would lose the user's own
// comments and prompts, so the file as it was is kept.
func (t Trainer) setArms(arms registration.Arms) error {
	file, l, err := lock.Registration(t.Dir) // afresh, since it may have been edited during the training
	if err != nil || file.Arms == arms {
		return err
	}
	path := filepath.Join(t.Dir, registration.FileName)
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	kept, err := keep(filepath.Join(t.Dir, Folder), old)
	if err != nil {
		return err
	}
	file.Arms = arms
	if err := registration.Write(t.Dir, file.Spec); err != nil {
		return err
	}
	t.tell("%s now uses %s in both arms; its earlier text is in %s", path, arms.Sandbag.Adapter, kept)
	if l != nil {
		t.tell("the study is locked, so its next run needs --amend")
	}
	return nil
}

// keep saves a registration in folder, without replacing a different one.
func keep(folder string, text []byte) (string, error) {
	for n := 1; ; n++ {
		path := filepath.Join(folder, fmt.Sprintf("study-%d.toml", n))
		there, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return path, atomicfile.WriteBytes(path, text)
		}
		if err != nil || bytes.Equal(there, text) {
			return path, err
		}
	}
}
