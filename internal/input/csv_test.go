package input

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/input/grid"
	"github.com/sbstat/sbstat/internal/table"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

var delimitedCases = []textCase{
	{"plain", "y,s\n0,1.5\n1,3\n", "y|s / 0|1.5 / 1|3"},
	{"no last line end", "y,s\n0,1.5", "y|s / 0|1.5"},
	{"header only", "y,s\n", "y|s"},
	{"BOM before a quote", "\ufeff\"y\",\"s\"\r\n0,1.5\r\n", "y|s / 0|1.5"},
	{"CR", "y,s\r0,1\r1,2\r", "y|s / 0|1 / 1|2"},
	{"tabs", "y\ts\na,b\t1\n", "y|s / a,b|1"},
	{"bars", "y|s\n0|1\n", "y|s / 0|1"},
	{"decimal commas", "y;s\n0;1,5\n1;3\n2;-1.234,5\n", "y|s / 0|1.5 / 1|3 / 2|-1234.5"},
	{"decimal commas in every row", "y;s\n0;1,5\n1;2,5\n", "y|s / 0|1.5 / 1|2.5"},
	{"quoted decimal commas", "y,s\n0,\"1,5\"\n", "y|s / 0|1.5"},
	{"one column of decimal commas", "s\n0,5\n7,25\n", "s / 0.5 / 7.25"},
	{"semicolons and points", "y;s\n0;1.5\n1;1.234\n", "y|s / 0|1.5 / 1|1.234"},
	{"thousands", "n,s\n\"1,234\",0.5\n", "n|s / 1234|0.5"},
	{"a list is no number", "n,s\n\"1,2\",0.5\n", "n|s / 1,2|0.5"},
	{"thousands or decimals", "y\ts\n0\t1,234\n", "!--decimal"},
	{"a version beside decimal commas", "model;s\n3.1;1,234\n", "!--decimal"},
	{"a point among decimal commas", "y;s\n0,5;1.234\n", "!--decimal"},
	{"a typed point among commas", "y;s\n0;0,5\n1;1.125\n", `!stdin:3: column "s": in "1.125"`},
	{"a typed comma among points", "y\ts\n0\t0.5\n1\t1,125\n", "!--decimal"},
	{"both marks, plainly", "y;s\n0;0,5\n1;0.25\n", "y|s / 0|0.5 / 1|0.25"},
	{"spaces between thousands", "y;s\n1 234;12\u00a0345,5 %\n", "y|s / 1234|12345.5 %"},
	{"one column of thousands", "n\n7,234\n9,345\n", "!--decimal"},
	{"row names or decimal commas", "id,s\np,0,25\nq,-1,5\n", "!one more cell than the header"},
	{"a total", "id,s\np,1\nq,2\n\nTotal,3\n", `!stdin:5: the row "Total"`},
	{"a mean above a deviation", "id,s\np,1\nq,2\nMean,1.5\nSD,0.7\n", `!stdin:4: the row "Mean"`},
	{"a group called Total", "g,s\nTotal,1\nq,2\nTotal,3\n", "g|s / Total|1 / q|2 / Total|3"},
	{"a statistic called mean", "statistic,s\na,1\nb,2\nmean,3\n", "statistic|s / a|1 / b|2 / mean|3"},
	{"joined with cat", "y,s\n0,1\ny,s\n1,2\n\ufeff\"y\",\"s\"\r\n2,3\nY, S\n", "y|s / 0|1 / 1|2 / 2|3"},
	{"joined, with row names", "y s\n1 0 1.5\n2 1 3\ny s\n3 0 2\n", "column1|y|s / 1|0|1.5 / 2|1|3 / 3|0|2"},
	{"joined, with an index", ",s\n0,a\n,s\n0,b\n", "column1|s / 0|a / 0|b"},
	{"joined, one column", "y\n1\ny\nno\n", "y / 1 / no"},
	{"joined in another order", "y,s\n0,1\ns,y\n2,1\n", "!stdin:3: the header comes again"},
	{"grades that are named like the raters", "a,b\na,a\na,b\nb,a\n", "a|b / a|a / a|b / b|a"},
	{"a label that is named like its column", "refusal\ncomply\nrefusal\n", "refusal / comply / refusal"},
	{"a fence", "```csv\ny,s\n0,1\n```\n", "y|s / 0|1"},
	{"a NUL", "y,s\n0,a\x00\n", "!line 2 has a NUL"},
	{"sep=", "sep=;\r\ny;s\r\na,b;1\r\n", "y|s / a,b|1"},
	{"title", "Probe scores,\n,\nY, S \n0,1.5\n\n,\n1,3\n", "Y|S / 0|1.5 / 1|3"},
	{"unpadded titles", "Scores\nMade on Monday, at noon\n\na,b,c,d\n1,2,3,4\n", "a|b|c|d / 1|2|3|4"},
	{"comments", "# run 1, layer 8\n# seed 2\ny,s\n0,1\n", "y|s / 0|1"},
	{"a column named #", "#,s\n1,2\n", "#|s / 1|2"},
	{"pandas index", ",s\n0,a\n1,b\n", "column1|s / 0|a / 1|b"},
	{"text index", ",s\nx,a\ny,b\n", "column1|s / x|a / y|b"},
	{"R's short header", "y,s\n1,0,1.5\n2,1,3\n", "column1|y|s / 1|0|1.5 / 2|1|3"},
	{"R's write.table", "\"y\" \"s\"\n\"1\" \"a \\\"b\\\"\" 1.5\n\"2\" \"c\" 3\n", "column1|y|s / 1|a \"b\"|1.5 / 2|c|3"},
	{"unquoted decimal commas", "y,s\n0,1,5\n0,2,5\n", "!stdin:2: the row has 3 cells"},
	{"trailing delimiters", "y,s\n0,1,\n1,2,\n", "y|s / 0|1 / 1|2"},
	{"empty margins", ",y,s,\n,0,1,\n", "y|s / 0|1"},
	{"one column of words", "answer\nnot sure\nyes\n", "answer / not sure / yes"},
	{"quotes", "a,b\n\"x\r\ny\",\"say \"\"no\"\", twice\"\n", "a|b / x\ny|say \"no\", twice"},
	{"padded quotes", "a, b\n1, \"x,y\" \n", "a|b / 1|x,y"},
	{"quotes that quote nothing", "a\tb\n\"No\" she said\t5\"\n", "a|b / \"No\" she said|5\""},
	{"Windows-1252", "caf\xe9,s\n\x93a\x94,1\n", "café|s / “a”|1"},
	{"UTF-16", "\xff\xfey\x00\t\x00s\x00\n\x00\xb1\x03\t\x001\x00", "y|s / α|1"},
	{"UTF-16 without a BOM", "\x00y\x00,\x00s\x00\n\x000\x00,\x001", "y|s / 0|1"},
	{"formula guards", "'=a,b,c\n'-x,''@y,'tis\n", "=a|b|c / -x|'@y|'tis"},
	{"repeated names", "a,a,a.1\n1,2,3\n", "a|a.2|a.1 / 1|2|3"},
	{"short row", "a,b\n\"x\ny\",2\n3\n", "!stdin:4: the row has 1 of"},
	{"open quote", "a,b\n1,2\n3,\"x\n", "!stdin:3: a quoted cell"},
	{"empty", "", "!stdin: the input is empty"},
	{"half a header", "y,s", "!cut short"},
	{"blank", "\n \n", "!the input is empty"},
	{"binary", "\x01\x02\x00\x03", "!not a table"},
}

func TestDelimited(t *testing.T) { checkTexts(t, Request{All: true}, delimitedCases) }

func TestDecimalFlagSettlesTheMark(t *testing.T) {
	const content = "a\tb\n1,234\t5.678\n"
	checkTexts(t, Request{All: true, Decimal: "comma"}, []textCase{{"comma", content, "a|b / 1.234|5678"}})
	checkTexts(t, Request{All: true, Decimal: "point"}, []textCase{{"point", content, "a|b / 1234|5.678"}})
	checkTexts(t, Request{All: true, Decimal: "dot"}, []textCase{{"neither", content, "!point or comma"}})
}

func TestDecimalFlagThatTheFileContradicts(t *testing.T) {
	numbers := []Want{{Name: "s", Use: table.Number}}
	checkTexts(t, Request{Columns: numbers, Decimal: "comma"}, []textCase{
		{"points", "y;s\n0;1.801\n1;0.155\n", `!stdin:3: column "s": --decimal says`},
		{"far down", "y;s\n" + strings.Repeat("0;1\n", grid.SampleRows) + "1;2.5\n", "!--decimal says"},
	})
	checkTexts(t, Request{Columns: numbers, Decimal: "point"}, []textCase{{"commas", "y;s\n0;1,801\n1;0,15\n", "!--decimal says"}})
	checkTexts(t, Request{All: true, Decimal: "comma"}, []textCase{
		{"a version", "model;s\n3.1;1,234\n", "model|s / 3.1|1.234"},
		{"doses as text", "dose;y\n0.5;1\n1.125;0\n", "!--decimal says"},
	})
}

func TestNumbersInEverySpelling(t *testing.T) {
	checkTexts(t, Request{Columns: []Want{{Name: "s", Use: table.Number}}}, []textCase{
		{"spellings", "i,S\na,−2\nb,45%\nc, NA \nd,-Inf\ne,\"1e-3\"\nf,None\ng,+4\n", "s / -2 / 0.45 /  / -inf / 0.001 /  / 4"},
		{"a decimal comma far down", "i;s\n" + strings.Repeat("a;1\n", grid.SampleRows) + "b;0,5\n", "s" + strings.Repeat(" / 1", grid.SampleRows) + " / 0.5"},
		{"two columns of that name", "s,s\n1,2\n", "!stdin:1: columns 1 and 2"},
	})
}

// The cells hold lines that look like rows, so that a chunk's guess at its start can be wrong and yet parse.
func TestChunksAgreeOnCellsOverSeveralLines(t *testing.T) {
	defer setChunkSize(256)()
	random := rand.New(rand.NewPCG(1, 2))
	var content strings.Builder
	content.WriteString("s,text\r\n")
	var texts []string
	var lines []int
	for row, line := 0, 2; row < 500; row++ {
		n := random.IntN(4) * random.IntN(4) * random.IntN(30)
		texts, lines = append(texts, strings.Repeat("7,x\n", n)+"y"), append(lines, line)
		fmt.Fprintf(&content, "%d,\"%s\"\r\n", row, texts[row])
		line += n + 1
	}
	got, err := readText(content.String(), Request{Columns: []Want{{Name: "s", Use: table.Number}, {Name: "text", Use: table.Text}}})
	if err != nil || got.Len() != len(texts) {
		t.Fatal(got, err)
	}
	for row, text := range texts {
		if got.Cell(row, 0) != strconv.Itoa(row) || got.Cell(row, 1) != text || got.Place(row) != fmt.Sprint("stdin:", lines[row]) {
			t.Fatalf("row %d is %q, %q at %s", row, got.Cell(row, 0), got.Cell(row, 1), got.Place(row))
		}
	}
}

func TestTitlesAboveAVeryWideHeader(t *testing.T) {
	const width = 20_000
	var header []string
	for i := range width {
		header = append(header, fmt.Sprint("c", i))
	}
	title := "a title" + strings.Repeat("\t", width-1) + "\n"
	row := "1,5" + strings.Repeat("\t2", width-1) + "\n"
	text := strings.Repeat(title, 12) + strings.Join(header, "\t") + "\n" + strings.Repeat(row, 3)
	got := kit.Must(kit.Must(readText(text, Request{All: true})).Numbers("c0"))
	if !slices.Equal(got, []float64{1.5, 1.5, 1.5}) {
		t.Errorf("got %v", got)
	}
}
