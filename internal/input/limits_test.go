package input

import (
	"archive/zip"
	"flag"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

func TestLimits(t *testing.T) {
	defer func(n int64) { source.FreeCells = n }(source.FreeCells)
	source.FreeCells = 100_000
	long := strings.Repeat("x", source.MaxCell+1)
	var sparse, bomb strings.Builder
	sparse.WriteString(strings.Repeat("{}\n", 1000) + "{")
	for i := range 1000 {
		fmt.Fprintf(&sparse, `"k%d": 1,`, i)
	}
	archive := zip.NewWriter(&bomb)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: evalHeader, Method: zip.Deflate, UncompressedSize64: 1 << 30})
	_ = archive.Close()
	checkTexts(t, Request{All: true}, []textCase{
		{"a CSV cell", "a,b\n1," + long + "\n", `!stdin:2: column "b": a cell is longer than 16 MiB`},
		{"a JSON cell", `[{"b": "` + long + `"}]`, `!stdin:1: column "b": a cell is longer than 16 MiB`},
		{"columns", strings.Repeat("a,", source.MaxColumns) + "a\n", "!more than 100000 columns"},
		{"a name", `[{"` + long[:source.MaxName+1] + `": 1}]`, "!longer than 64 KiB"},
		{"empty cells", sparse.String() + `"k": 1}`, "!nearly all empty"},
		{"an archive", bomb.String(), "!decompresses to more than 256 MiB"},
	})
}

// allocatedBy returns the bytes that do allocates.
func allocatedBy(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestTranscriptsAreNotKept(t *testing.T) {
	transcript := `"` + strings.Repeat("x", source.MaxCell+1) + `"`
	inFolder(t, "a.jsonl", `{"score": 1, "messages": [`+transcript+`]}`+"\n"+`{"score": 0}`,
		"a.eval", zipOf(evalHeader, evalHead, "samples/1_epoch_1.json", `{"id": 1, "messages": `+transcript+`, "scores": {"m": {"value": 1}}}`))
	for path, want := range map[string]string{"a.jsonl": "score / 1 / 0", "a.eval": "score / 1"} {
		if used := allocatedBy(func() {
			got, err := readPaths(Request{Columns: []Want{{Name: "score", Use: table.Number}}}, path)
			checkSketch(t, got, err, want)
		}); used > source.MaxCell/2 {
			t.Errorf("%s took %d bytes", path, used)
		}
	}
}

var everyValue = flag.Bool("every-value", false, "change each byte of an archive to all 255 other values, not to two")

// An archive has checksums, so damage is either refused or in a part that does not matter.
func TestEveryCutAndChangeOfAnArchive(t *testing.T) {
	samples := zipBy(zip.Deflate, evalHeader, evalHead,
		"samples/1_epoch_1.json", `{"id": 1, "scores": {"m": {"value": "C"}}}`,
		"samples/2_epoch_1.json", `{"id": 2, "scores": {"m": {"value": "I"}}}`)
	for name, content := range map[string]string{
		"inspect":  contentOf(t, logs+"tiny.eval"),
		"deflated": samples,
		"workbook": workbookOf(sheetHeader+sheetCases[0].content, sharedStrings, sheetStyles),
		"gzip":     gzipText("y,s\n0,1.5\n1,2.5\n"),
	} {
		t.Run(name, func(t *testing.T) { checkEveryDamage(t, content) })
	}
}

func checkEveryDamage(t *testing.T, content string) {
	forTinyFiles(t)
	want, cases, refused := outcome(content, Request{All: true}), 0, 0
	check := func(what string, damaged string) {
		got := outcome(damaged, Request{All: true})
		if cases++; strings.HasPrefix(got, "error: stdin") {
			refused++
		} else if got != want {
			t.Errorf("%s: got %q", what, got)
		}
	}
	for i := range len(content) {
		check(fmt.Sprint("cut at ", i), content[:i])
		for mask := 1; mask < 256; mask++ {
			if *everyValue || mask == 3 || mask == 0xff {
				check(fmt.Sprintf("byte %d xor %d", i, mask), content[:i]+string([]byte{content[i] ^ byte(mask)})+content[i+1:])
			}
		}
	}
	t.Logf("%d bytes, %d cases, %d refused", len(content), cases, refused)
}

func TestEveryCutOfJSONIsRefused(t *testing.T) {
	for _, content := range []string{`[{"a": 1.5, "b": "\u00e9"}, {"a": NaN}]`, `{"a": [1, 2], "b": [3, 4]}`, logCases[4].content} {
		for i := range len(content) {
			if got := outcome(content[:i], Request{All: true}); !strings.HasPrefix(got, "error: stdin") {
				t.Errorf("%q gave %q", content[:i], got)
			}
		}
	}
}
