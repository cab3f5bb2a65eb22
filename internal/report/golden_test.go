package report

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite results.csv and page.txt in testdata/golden; read the diff")

// Each folder of testdata/golden pins what the fixture of that name reports. Only a corrected wrong
// result may change one, and nothing may change a registration's SHA-256, which users publish.
func TestGoldenReports(t *testing.T) {
	for _, entry := range kit.Must(os.ReadDir("testdata/golden")) {
		t.Run(entry.Name(), func(t *testing.T) {
			t.Parallel()
			golden := filepath.Join("testdata/golden", entry.Name())
			s := load(t, filepath.Join("../../fixtures", entry.Name()))[0]
			checkShipped[entry.Name()](t, s.Account)
			results := string(kit.Must(resultsFile([]Study{s}).make()))
			page := pageText(pageOn(t, s))
			if s.Name == "french" { // which has three directions
				checkFirstLines(t, s)
			}
			digest := strings.TrimSpace(string(kit.Must(os.ReadFile(filepath.Join(golden, "sha256")))))
			if !strings.Contains(page, "SHA-256 "+digest) {
				t.Errorf("the page does not give the registration's SHA-256, %s", digest)
			}
			compareGolden(t, filepath.Join(golden, "results.csv"), results)
			compareGolden(t, filepath.Join(golden, "page.txt"), page)
		})
	}
}

// checkFirstLines holds a terminal's first ten lines to what was found, and the whole grid.
func checkFirstLines(t *testing.T, s Study) {
	t.Helper()
	var b strings.Builder
	if err := Print(&b, []Study{s}, 0); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(b.String(), "\n")
	first := strings.Join(lines[:min(10, len(lines))], "\n")
	says(t, first, s.Opening)
	for _, d := range s.Directions {
		says(t, first, d.Row.Name+" "+d.Layer)
	}
}

// pageText returns what a reader sees of each line of a page.
func pageText(page string) string {
	var text strings.Builder
	for line := range strings.Lines(withoutStyles(page)) {
		if seen := textOf(line); seen != "" {
			text.WriteString(seen + "\n")
		}
	}
	return text.String()
}

// A number with so many digits is unrounded, and its last ones depend on the processor.
var unrounded = regexp.MustCompile(`\d+\.\d{9,}(e-\d+)?`)

func compareGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(string(kit.Must(os.ReadFile(path))), "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if !sameLine(gotLines[i], wantLines[i]) {
			t.Fatalf("%s:%d:\ngot  %s\nwant %s", path, i+1, gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Errorf("%s has %d lines, and the report %d", path, len(wantLines), len(gotLines))
	}
}

func sameLine(got, want string) bool {
	if unrounded.ReplaceAllString(got, "#") != unrounded.ReplaceAllString(want, "#") {
		return false
	}
	wanted := unrounded.FindAllString(want, -1)
	for i, number := range unrounded.FindAllString(got, -1) {
		x, y := kit.Must(strconv.ParseFloat(number, 64)), kit.Must(strconv.ParseFloat(wanted[i], 64))
		if math.Abs(x-y) > 1e-5*y {
			return false
		}
	}
	return true
}
