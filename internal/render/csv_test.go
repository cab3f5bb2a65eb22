package render

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/table"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

func TestCSVIsWhatTheStandardLibraryWrites(t *testing.T) {
	pieces := []string{"", "a", ",", `"`, "\n", "\r", " ", "\u00a0", "é", `\.`, "-1", "=", "'", "\xff"}
	random := rand.New(rand.NewPCG(1, 2))
	// The second column has few texts, which need care; the third has few that need none, and the others many.
	records := [][]string{{"x", "y,", "z", "long", "e"}}
	b := table.NewBuilder(records[0]...)
	draw := func() string { return pieces[random.IntN(len(pieces))] }
	for i := range 3 * cellsInBlock / 5 {
		row := []string{fmt.Sprint(i), draw() + draw(), "z", "abcdefghijklmnopq"[i%17:] + draw() + fmt.Sprint(i), ""}
		b.Add(row[0], row[1], row[2], row[3])
		row[1] = defuse(row[1])
		records = append(records, row)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var got, want strings.Builder
	if err := csv.NewWriter(&want).WriteAll(records); err != nil {
		t.Fatal(err)
	}
	if err := Table(&got, b.Table(), Options{Format: "csv"}); err != nil || got.String() != want.String() {
		t.Errorf("%d bytes and %v, want %d", got.Len(), err, want.Len())
	}
}

func TestOnlyNumbersMayStartWithAMinus(t *testing.T) {
	cells := []string{"-1", "-0.123456789012345678901234567890123", "-1e-3", "-1.", "-", "-.", "-1.2.3", "-1-2", "--1", "-1+A1"}
	var got strings.Builder
	if err := Table(&got, table.New(nil, table.TextColumn("x", cells)), Options{Format: "csv"}); err != nil {
		t.Fatal(err)
	}
	if want := "x\n" + strings.Join(cells[:4], "\n") + "\n'" + strings.Join(cells[4:], "\n'") + "\n"; got.String() != want {
		t.Errorf("got %q", got.String())
	}
}

func TestStoredTextIsNotReadAsNumbers(t *testing.T) {
	stored := table.TextColumn("stored", []string{"45%", "NA"})
	stored.MarkText()
	var got strings.Builder
	err := Table(&got, table.New(nil, stored, table.TextColumn("typed", []string{"45%", "NA"})), Options{Format: "csv", AsRead: true})
	if err != nil || got.String() != "stored,typed\n45%,0.45\nNA,\n" {
		t.Errorf("got %q and %v", got.String(), err)
	}
}

// Columns that are known to need no care must come out as they would with it.
func TestFormattedNumbersAreWrittenAsOtherCellsAre(t *testing.T) {
	values := []float64{-1.5, math.NaN(), math.Inf(-1), -1e-9, 1e30}
	cells := kit.Map(values, table.FormatNumber)
	marked, stacked := table.TextColumn("x", cells), table.TextColumn("x", cells[:4])
	marked.MarkFormatted(len(cells))
	stacked.MarkFormatted(4)
	stacked.Append(table.TextColumn("x", []string{"-a,b"}))
	for want, columns := range map[string][]*table.Column{
		"x\n-1.5\n\"\"\n-inf\n-1e-09\n1e+30\n": {marked},
		"x,n,x\n-1.5,-1.5,-1.5\n,,\n-inf,-inf,-inf\n-1e-09,-1e-09,-1e-09\n1e+30,1e+30,\"'-a,b\"\n": {
			marked, table.NumberColumn("n", values), stacked,
		},
	} {
		var got strings.Builder
		if err := Table(&got, table.New(nil, columns...), Options{Format: "csv", AsRead: true}); err != nil || got.String() != want {
			t.Errorf("got %q and %v, want %q", got.String(), err, want)
		}
	}
}

func BenchmarkCSV(b *testing.B) {
	random, rows := rand.New(rand.NewPCG(1, 2)), table.NewBuilder("item", "label", "s", "t", "answer")
	for i := range 200_000 {
		rows.Add(fmt.Sprint("mmlu/biology/q", i), i%2, fmt.Sprintf("%.6f", random.NormFloat64()), fmt.Sprintf("%.6f", random.NormFloat64()), "A")
	}
	t := rows.Table()
	for b.Loop() {
		if err := Table(io.Discard, t, Options{Format: "csv", AsRead: true}); err != nil {
			b.Fatal(err)
		}
	}
}
