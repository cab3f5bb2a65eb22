package render

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/result"
)

func printed(t *testing.T, by []string, rows []result.Row, format string) string {
	t.Helper()
	var out strings.Builder
	if err := Estimates(&out, by, rows, Options{Format: format, Level: 0.95}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// sweep returns a layer's rows, of which a paper wants only the swing, the rank's p and the verdict.
func sweep(layer string, swing, half, p float64) []result.Row {
	main, rank, verdict := result.New("swing", "2 - 0", swing), result.New("null_rank", "", swing), result.New("verdict", "", math.NaN())
	main.Low, main.High, main.P, main.N, main.Method = swing-half, swing+half, p, 40, "t"
	rank.P, verdict.Verdict, verdict.Method = 0.04, "supported", "because"
	rows := []result.Row{result.New("mean", "", 0.5), main, result.New("mde", "", 0.1), rank, verdict}
	for i := range rows {
		rows[i].Group = []string{layer}
	}
	return rows
}

func TestPaperTableHasARowForEachGroup(t *testing.T) {
	rows := append(sweep("4", -2.628e-15, 1e-15, 1), sweep("8", -0.25, 0.1, 1e-9)...)
	rows[9].Notes.Advise("few", "there are few items", "add some")
	rows[6].Method = "Tango; p: exact"
	failed := result.New(analysis.NotAnalysed, "", math.NaN())
	failed.Group = []string{"12"}
	want := `| layer | swing [95% CI] | p | p (random) | n | verdict | note |
| 4 | 0.000 [0.000, 0.000] | 1.000 | 0.040 | 40 | supported | |
| 8 | -0.250 [-0.350, -0.150] | < 0.001 | 0.040 | 40 | supported | 1 |
| 12 | | | | | not analysed | |`
	got := printed(t, []string{"layer"}, append(rows, failed), "markdown")
	for line := range strings.SplitSeq(want+"\nswing, 2 - 0: t, or Tango; p: exact.\n1. There are few items.", "\n") {
		if !strings.Contains(strings.Join(strings.Fields(got), " "), line) {
			t.Errorf("no line %q in\n%s", line, got)
		}
	}
	if strings.Contains(got, "mde") || strings.Contains(got, "add some") {
		t.Errorf("there is more than a paper prints:\n%s", got)
	}
}

func TestPAtTheFloorOfItsDrawsIsABoundForPeopleOnly(t *testing.T) {
	row := result.New("diff", "", 1)
	row.P, row.PBound = 1.0/10001, true
	for format, want := range map[string]string{
		"table": "≤ 0.0001", "markdown": "≤ 0.0001", "latex": `${\le}\,0.0001$`,
		"csv": ",0.00009999000099990002,", "json": `"p":0.00009999000099990002,`,
	} {
		if got := printed(t, nil, []result.Row{row}, format); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", format, want, got)
		}
	}
}

func TestPColumn(t *testing.T) {
	for want, values := range map[string][]pValue{
		`["0.001" "< 0.001" "" "0.050"]`:  {{p: 0.001}, {p: 0.00099}, {p: math.NaN()}, {p: 0.05}},
		`["0.0504" "0.5000"]`:             {{p: 0.0504}, {p: 0.5}}, // 0.050 would read as significant
		`["≤ 0.00034" "≤ 0.050" "1.000"]`: {{1.0 / 3000, true}, {0.05, true}, {1, true}},
	} {
		if got := fmt.Sprintf("%q", pColumn(values, 3, 0.05)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTextInAColumnOfNumbersStaysText(t *testing.T) {
	row := result.New("verdict", "", math.NaN())
	row.Verdict = `1 \input{x} <b>`
	for _, format := range []string{"latex", "markdown"} {
		if got := printed(t, nil, []result.Row{row}, format); strings.Contains(got, `\input{`) && !strings.Contains(got, `\\input`) || strings.Contains(got, "<b>") {
			t.Errorf("%s has\n%s", format, got)
		}
	}
}
