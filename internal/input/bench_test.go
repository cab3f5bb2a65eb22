package input

import (
	"bufio"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/table"
)

var benchRows = flag.Int("rows", 1_000_000, "rows in the benchmarks' text files")

func BenchmarkText(b *testing.B) {
	for _, c := range []struct{ name, header, row string }{
		{"csv", "id,label,score\n", "%d,%d,%v\n"},
		{"quoted", "id,label,score,text\n", "%d,%d,%v,\"two\nlines, \"\"quoted\"\"\"\n"},
		{"jsonl", "", `{"id": %d, "label": %d, "score": %v}` + "\n"},
	} {
		b.Run(c.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), c.name)
			file, err := os.Create(path)
			if err != nil {
				b.Fatal(err)
			}
			out, random := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 2))
			_, _ = out.WriteString(c.header)
			for i := range *benchRows {
				_, _ = fmt.Fprintf(out, c.row, i, random.IntN(2), random.NormFloat64())
			}
			if out.Flush() != nil || file.Close() != nil {
				b.Fatal("cannot write", path)
			}
			b.ReportAllocs()
			for b.Loop() {
				if _, err := readPaths(Request{Columns: []Want{{Name: "label", Use: table.Text}, {Name: "score", Use: table.Number}}}, path); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkWorkbook(b *testing.B) {
	var rows strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&rows, `<row r="%d"><c r="A%[1]d" t="s"><v>0</v></c><c r="B%[1]d" s="0"><v>%v</v></c></row>`, i+2, float64(i)/1000)
	}
	content := workbookOf(sheetHeader+rows.String(), sharedStrings, sheetStyles)
	for b.Loop() {
		if _, err := readText(content, Request{Columns: []Want{{Name: "b", Use: table.Number}}}); err != nil {
			b.Fatal(err)
		}
	}
}
