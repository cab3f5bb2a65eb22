package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFailureLeavesTheOldFile(t *testing.T) {
	path, broken := filepath.Join(t.TempDir(), "out"), errors.New("broken")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := Write(path, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return broken
	})
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, broken) || string(content) != "old" || len(entries) != 1 {
		t.Errorf("error %v, %d bytes, %d files", err, len(content), len(entries))
	}
}

func TestMissingFolderIsNamed(t *testing.T) {
	err := WriteBytes(filepath.Join(t.TempDir(), "absent", "out"), nil)
	if err == nil || !strings.Contains(err.Error(), "absent does not exist") {
		t.Errorf("error %v", err)
	}
}
