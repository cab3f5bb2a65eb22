package input

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/table"
)

func TestALastRowThatSumsUpTheOthers(t *testing.T) {
	const rates = "task,y\na,0.61\nb,0.72\nc,0.9\n"
	checkTexts(t, Request{Columns: []Want{{Name: "y", Use: table.Outcome}}}, []textCase{
		{"a sum", "id,y\np,1\nq,0\nr,1\nALL,2\n", `!stdin:5: the row "ALL"`},
		{"a rounded mean", rates + "overall,0.74\n", `!add --where 'task!=overall'`},
		{"a percentage", "id,y\np,100%\nq,0%\nr,100%\nmacro avg,66.7%\n", `!stdin:5: the row "macro avg"`},
		{"under a key", `{"a": {"y": 0.2}, "b": {"y": 0.4}, "__all__": {"y": 0.3}}`, `!--where 'index!=__all__'`},
		{"in JSON Lines", `{"y": 3} {"y": 4} {"y": 7, "set": "total"}`, `!the row "total"`},
		{"other numbers", rates + "all,0.8\n", "y / 0.61 / 0.72 / 0.9 / 0.8"},
		{"another label", rates + "d,0.74\n", "y / 0.61 / 0.72 / 0.9 / 0.74"},
		{"a label that other rows have", "positions,y\nall,1\nlast,2\nall,3\n", "y / 1 / 2 / 3"},
		{"one 1 among 0s", "positions,y\nfirst,1\nlast,0\nall,1\n", "y / 1 / 0 / 1"},
		{"a grade near the mean", "positions,y\na,1\nb,5\nc,4\nall,3\n", "y / 1 / 5 / 4 / 3"},
	})
}

func TestOnlySomeNumbersHaveAPercentSign(t *testing.T) {
	defer setChunkSize(8)()
	for cells, want := range map[string]string{
		"68% 5% 7% 86":  `stdin:5: column "s": 86 has no %, but the number at stdin:4 has`,
		"0.5 1 2 3 40%": `stdin:5: column "s": 3 has no %, but the number at stdin:6 has`,
		"68% 0 NA 5%":   "<nil>",
	} {
		for _, use := range []table.Use{table.Text, table.Number} {
			got, err := readText("s\n"+strings.ReplaceAll(cells, " ", "\n"), Request{Columns: []Want{{Name: "s", Use: use}}})
			if err != nil {
				t.Fatal(err)
			}
			if _, err := got.Numbers("s"); !strings.Contains(fmt.Sprint(err), want) {
				t.Errorf("%s: got %v, want %s", cells, err, want)
			}
			if _, err := got.Take([]int{0, 1, 2}).Numbers("s"); err != nil {
				t.Errorf("%s: rows that agree gave %v", cells, err)
			}
		}
	}
}

func TestIdenticalFiles(t *testing.T) {
	long := "y\n" + strings.Repeat("1\n", 5000)
	inFolder(t, "d/a.csv", long, "d/a.csv.gz", gzipText(long), "b.csv", long, "late.csv", long[:len(long)-2]+"0\n")
	for _, c := range []struct{ paths, apart, want string }{
		{"d", "file", "d/a.csv.gz: it is identical to d/a.csv"},
		{"b.csv ./b.csv", "", "./b.csv: it is identical to b.csv"},
		{"b.csv late.csv b.csv", "file", "b.csv: it is identical to b.csv"},
		{"d/a.csv b.csv", "file", "<nil>"},
		{"b.csv late.csv", "", "<nil>"},
	} {
		got, err := readPaths(naming("y file"), strings.Fields(c.paths)...)
		if err != nil {
			t.Fatal(err)
		}
		if err := got.CheckCopies(strings.Fields(c.apart)); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %s", c.paths, err, c.want)
		}
		if err := got.Take([]int{0, 1}).CheckCopies(nil); err != nil {
			t.Errorf("%s: the rows of one file gave %v", c.paths, err)
		}
	}
}

func TestHuggingFaceCachesAreSkipped(t *testing.T) {
	data := string(columnarFile(t, "pandas.feather"))
	inFolder(t, "d/data-0.arrow", data, "d/cache-1f.arrow", data)
	for _, paths := range []string{"d", "d/cache-1f.arrow d/data-0.arrow", "d/cache-1f.arrow"} {
		got, err := readPaths(naming("arm"), strings.Fields(paths)...)
		checkSketch(t, got, err, "arm / b / a / b")
	}
}
