package scratch

import (
	"io"
	"os"
	"testing"
)

func TestAreasInMemoryAndOnDiskKeepTheirBytes(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	var s Space
	store := func(limit int64, text string) (*io.SectionReader, error) {
		return s.Store(limit, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		})
	}
	readers := map[string]io.Reader{}
	for text, limit := range map[string]int64{"small": 5, "large": inMemory + 1, "larger": 2 * inMemory} {
		r, err := store(limit, text)
		if err != nil {
			t.Fatal(err)
		}
		readers[text] = r
	}
	for text, r := range readers {
		if got, err := io.ReadAll(r); string(got) != text || err != nil {
			t.Errorf("stored %q, read %q, %v", text, got, err)
		}
	}
	for _, limit := range []int64{-1, 3, MaxSize + 1} {
		if _, err := store(limit, "four"); err == nil {
			t.Errorf("stored four bytes with the limit %d", limit)
		}
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("left %v behind", left)
	}
}
