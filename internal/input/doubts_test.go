package input

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/table"
)

func TestRowsThatSumUpOthers(t *testing.T) {
	const rates = "task,y\na,0.61\nb,0.72\nc,0.9\n"
	checkTexts(t, Request{Columns: []Want{{Name: "y", Use: table.Outcome}}}, []textCase{
		{"a sum", "id,y\np,1\nq,0\nr,1\nALL,2\n", `!stdin:5: the row "ALL"`},
		{"a rounded mean", rates + "overall,0.74\n", `!add --where 'task!=overall'`},
		{"a percentage", "id,y\np,100%\nq,0%\nr,100%\nmacro avg,66.7%\n", `!stdin:5: the row "macro avg"`},
		{"under a key", `{"a": {"y": 0.2}, "b": {"y": 0.4}, "__all__": {"y": 0.3}}`, `!--where 'index!=__all__'`},
		{"in JSON Lines", `{"y": 3} {"y": 4} {"y": 7, "set": "total"}`, `!the row "total"`},
		{"first", "task,y\nOverall,0.7\na,0.61\nb,0.72\nc,0.9\n", `!stdin:2: the row "Overall"`},
		{"sorted in", "task,y\na,0.61\nall,0.74\nb,0.72\nc,0.9\n", `!stdin:3: the row "all"`},
		{"subtotals", "t,y\nA,1\nA,1\nA Total,2\nB,1\nB Total,1\nGrand Total,3\n", "!'t!=A Total,B Total,Grand Total'"},
		{"means of blocks", "t,y\na,1\nb,2\nmean,1.5\nc,2\nd,3\nmean,2.5\n", `!stdin:4: the row "mean"`},
		{"margins", "a,b,y\n0,0,4\n0,1,5\n1,0,0\n1,1,7\n0,All,9\n1,All,7\nAll,0,4\nAll,1,12\nAll,All,16\n",
			"!--where 'b!=All' --where 'a!=All'"},
		{"a way of pooling", "i,pool,y\n1,a,1\n1,b,2\n1,mean,1.5\n2,a,2\n2,b,3\n2,mean,4\n", "y / 1 / 2 / 1.5 / 2 / 3 / 4"},
		{"a long file", "id,y\n" + strings.Repeat("p,1\np,0\n", 15000) + "Total,7\n", `!stdin:30002: the row "Total"`},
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
