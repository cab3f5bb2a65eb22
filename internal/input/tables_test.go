package input

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/table"
)

func TestTablesFromOtherToolsReadBackEqual(t *testing.T) {
	const want = "id|label|score|text / 007|0|0.1|say \"no\", twice / 7|0|-1234.5678|two\nlines / x9|1||café; ± / x10|1|1e-07|plain"
	req := Request{Columns: []Want{{Name: "id", Use: table.Text}, {Name: "label", Use: table.Outcome}, {Name: "score", Use: table.Number}, {Name: "text", Use: table.Text}}}
	paths, _ := filepath.Glob("testdata/tables/[pr]*")
	if len(paths) < 20 {
		t.Fatalf("only %d files", len(paths))
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			got, err := readPaths(req, path)
			checkSketch(t, got, err, want)
		})
	}
}

func TestWorkbooks(t *testing.T) {
	const scores = "arm|day|share|typed / a|2026-01-02|0.45|1.5 / a||0.5|2.25"
	for _, c := range []struct{ path, rows, want string }{
		{"laid-out.xlsx", "", scores},
		{"laid-out.xlsx", "Formulas", `!row 2: column "b": the formula has no stored value`},
		{"two-sheets.xlsx", "", `!pick one with --rows: "Scores", "Formulas"`},
		{"two-sheets.xlsx", "scores", scores},
		{"two-sheets.xlsx", "Other", `!the sheets are "Notes"`},
	} {
		got, err := readPaths(Request{All: true, Rows: c.rows}, "testdata/"+c.path)
		checkSketch(t, got, err, c.want)
	}
}

// Such a sheet is inflated on another core, and its tags and merged cells lie across the ends of buffers.
func TestASheetLongerThanItsBuffer(t *testing.T) {
	var rows, merges, want strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&rows, `<row><c><v>%d</v></c><c t="str"><v>x&amp;%[1]d</v></c></row><row><c r="B%d"><v>0.50</v></c></row>`, i, 2*i+3)
		fmt.Fprintf(&merges, `<mergeCell ref="A%d:A%d"/>%s`, 2*i+2, 2*i+3, strings.Repeat(" ", i%200))
		fmt.Fprintf(&want, " / %d|x&%[1]d / %[1]d|0.5", i)
	}
	book := func(end string) string { return workbookOf(sheetHeader+rows.String()+end, sharedStrings, sheetStyles) }
	checkTexts(t, Request{All: true}, []textCase{
		{"whole", book(merges.String()), "a1|b" + want.String()},
		{"an open element", book("<row>"), "!damaged"},
	})
}

// workbookOf makes a workbook with one sheet.
func workbookOf(rows, shared, styles string, settings ...string) string {
	return zipOf("xl/workbook.xml", `<workbook><sheet name="s" r:id="1"/>`+strings.Join(settings, "")+`</workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="1" Type="x/worksheet" Target="s.xml"/>
			<Relationship Type="x/sharedStrings" Target="/t.xml"/><Relationship Type="x/styles" Target="y.xml"/></Relationships>`,
		"xl/s.xml", "<worksheet>"+rows+"</worksheet>", "t.xml", "<sst>"+shared+"</sst>", "xl/y.xml", styles)
}

const (
	sheetHeader   = `<row><c t="s"><v>0</v></c><c t="inlineStr"><is><t>b</t></is></c></row>`
	sharedStrings = `<si><r><t>a</t></r><r><t>_x0031_</t></r><rPh><t>sound</t></rPh></si>`
	sheetStyles   = `<styleSheet><numFmt numFmtId="164" formatCode="[Red]0\d"/><cellXfs><xf numFmtId="164"/><xf numFmtId="22"/></cellXfs></styleSheet>`
)

var sheetCases = []textCase{
	{"kinds of cell", `<row><c><v>0.10000000000000001</v></c><c t="e"><f>1/0</f><v>#DIV/0!</v></c></row>
		<row r="9"><c s="1"><v>45000.5</v></c><c r="B9" t="b"><v>1</v></c></row>`, "a1|b / 0.1|#DIV/0! / 2023-03-15 12:00:00|true"},
	{"merged", `<row><c><v>1</v></c><c><v>2</v></c></row><row><c r="B3"><v>3</v></c></row><x:mergeCell ref="A2:A3"/>`, "a1|b / 1|2 / 1|3"},
	{"a total", strings.Repeat(`<row><c><v>1</v></c><c><v>2</v></c></row>`, 2) + `<row><c t="str"><v>Total</v></c><c><v>4</v></c></row>`, `!row 4: the row "Total"`},
	{"text that is not there", `<row><c t="s"><v>1</v></c></row>`, "!damaged"},
	{"rows out of order", `<row r="1"/>`, "!damaged"},
	{"a column past the last", `<row><c r="ZZZZ2"/></row>`, "!damaged"},
	{"an open element", `<row>`, "!damaged"},
}

func TestSheets(t *testing.T) {
	for _, c := range sheetCases {
		checkTexts(t, Request{All: true}, []textCase{{c.name, workbookOf(sheetHeader+c.content, sharedStrings, sheetStyles), c.want}})
		spaced := strings.ReplaceAll(c.content, "<v>", "<v >") // which no cell is read in one step with
		checkTexts(t, Request{All: true}, []textCase{{c.name, workbookOf(sheetHeader+spaced, sharedStrings, sheetStyles), c.want}})
	}
}

// The dates are those of openpyxl's from_excel. XlsxWriter stores 0 for a formula, and sets fullCalcOnLoad.
func TestWorkbookSettings(t *testing.T) {
	const rows = sheetHeader + `<row><c s="1"><v>59</v></c><c><f>A2*2</f><v>0</v></c></row><row><c s="1"><v>61</v></c><c><v>0</v></c></row>`
	with := func(settings string) string { return workbookOf(rows, sharedStrings, sheetStyles, settings) }
	checkTexts(t, Request{All: true}, []textCase{
		{"saved by Excel", with(`<calcPr calcId="191029"/>`), "a1|b / 1900-02-28|0 / 1900-03-01|0"},
		{"from 1904", with(`<workbookPr date1904="1"/><extLst><ext><x15:workbookPr/></ext></extLst>`), "a1|b / 1904-02-29|0 / 1904-03-02|0"},
		{"never computed", with(`<calcPr calcId="124519" fullCalcOnLoad="1"/>`), `!row 2: column "b": the formula has no stored value`},
	})
}
