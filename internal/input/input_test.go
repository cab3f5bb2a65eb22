package input

import (
	"os"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/table"
)

// readText reads content as stdin.
func readText(content string, req Request) (*table.Table, error) {
	files, err := Open(nil, strings.NewReader(content))
	if err != nil {
		return nil, err
	}
	defer func() { _ = files.Close() }()
	req.FindSummaries = true
	t, err := files.Table(req)
	if err != nil {
		return nil, err
	}
	return t, t.CheckSummaries(nil)
}

// sketch writes a table on one line, as "a|b / 1|2".
func sketch(t *table.Table) string {
	rows := []string{strings.Join(t.Names(), "|")}
	for i := range t.Len() {
		cells := make([]string, len(t.Names()))
		for col := range cells {
			cells[col] = t.Cell(i, col)
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return strings.Join(rows, " / ")
}

// A textCase is a content and either the sketch of its table, or "!" and a part of the error.
type textCase struct{ name, content, want string }

func checkTexts(t *testing.T, req Request, cases []textCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got, err := readText(c.content, req)
			checkSketch(t, got, err, c.want)
		})
	}
}

func checkSketch(t *testing.T, got *table.Table, err error, want string) {
	t.Helper()
	message, fails := strings.CutPrefix(want, "!")
	switch {
	case err != nil && (!fails || !strings.Contains(err.Error(), message)):
		t.Errorf("error %q, want %q", err, want)
	case err == nil && sketch(got) != want:
		t.Errorf("got  %.2000q\nwant %q", sketch(got), want)
	}
}

func readPaths(req Request, paths ...string) (*table.Table, error) {
	files, err := Open(paths, strings.NewReader(""))
	if err != nil {
		return nil, err
	}
	defer func() { _ = files.Close() }()
	return files.Table(req)
}

func contentOf(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
