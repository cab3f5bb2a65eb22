package report

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
)

func put(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o777)
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// reportOf returns a folder whose files each hold the text.
func reportOf(path, text string, names ...string) folder {
	f := folder{path: path}
	for _, name := range names {
		f.files = append(f.files, file{name, func() ([]byte, error) { return []byte(text), nil }})
	}
	return f
}

// afterAReport returns a folder that holds a whole report, whose files say "old".
func afterAReport(t *testing.T) string {
	t.Helper()
	out := t.TempDir()
	if err := writeFolders(reportOf(out, "old\n", PageName, resultsName, "figure2.pdf", "tables/baseline.csv", "tables/noise.csv")); err != nil {
		t.Fatal(err)
	}
	return out
}

func next(out string) folder {
	return reportOf(out, "new\n", PageName, resultsName, "tables/baseline.csv")
}

func TestAReportReplacesAnEarlierOneAndNothingElse(t *testing.T) {
	out := afterAReport(t)
	put(t, out, map[string]string{"mine.pdf": "", "figure9.pdf": "", "tables/mine.csv": "a\n", resultsName: "old\r\n"}) // as Git may check it out
	if err := writeFolders(next(out)); err != nil {
		t.Fatal(err)
	}
	want := []string{manifestName, "figure9.pdf", "mine.pdf", PageName, resultsName, "tables/baseline.csv", "tables/mine.csv"}
	if got := slices.Sorted(maps.Keys(filesIn(t, out))); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAUsersFileIsInTheWayExceptInTheStudysOwnFolder(t *testing.T) {
	for _, name := range []string{resultsName, PageName, "tables/baseline.csv", "figure2.pdf"} {
		for _, out := range []string{t.TempDir(), afterAReport(t)} {
			put(t, out, map[string]string{name: "mine"})
			before, first := filesIn(t, out), t.TempDir() // a comparison stops before it writes into any of its folders
			err := writeFolders(next(first), next(out))
			if fault.Code(err) != fault.CodeUsage || !strings.Contains(err.Error(), " holds "+name+",") || !maps.Equal(before, filesIn(t, out)) || len(filesIn(t, first)) > 0 {
				t.Errorf("with the user's %s among %d files: got %v", name, len(before), err)
			}
			own := next(out)
			own.study = out
			if err := writeFolders(own); err != nil || filesIn(t, out)[PageName] != "new\n" {
				t.Errorf("with %s in the study's own folder: got %v", name, err)
			}
		}
	}
}

func TestAFullDiskLeavesTheEarlierReportWhole(t *testing.T) {
	out := afterAReport(t)
	before, full := filesIn(t, out), filepath.Join(out, "tables", "steering.csv")
	if _, err := os.Stat("/dev/full"); err != nil || os.Symlink("/dev/full", full) != nil {
		t.Skip("this system has no device that is always full")
	}
	f := reportOf(out, "new\n", PageName, resultsName, "tables/baseline.csv", "tables/steering.csv")
	f.study = out
	err := writeFolders(f)
	_ = os.Remove(full)
	after := filesIn(t, out)
	delete(before, manifestName)
	delete(after, manifestName)
	if err == nil || !strings.Contains(err.Error(), "no space") || !maps.Equal(before, after) {
		t.Errorf("got %v, and the files %q", err, after)
	}
}
