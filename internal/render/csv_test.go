package render

import (
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/table"
)

func TestCSVIsWhatTheStandardLibraryWrites(t *testing.T) {
	pieces := []string{"", "a", ",", `"`, "\n", "\r", " ", "\u00a0", "é", `\.`, "-1", "=", "'", "\xff"}
	random := rand.New(rand.NewPCG(1, 2))
	records, b := [][]string{{"x", "y,"}}, table.NewBuilder("x", "y,")
	for i := range 300_000 { // more than one round of blocks
		text := pieces[random.IntN(len(pieces))] + pieces[random.IntN(len(pieces))]
		b.Add(i, text)
		records = append(records, []string{fmt.Sprint(i), defuse(text)})
	}
	var got, want strings.Builder
	if err := csv.NewWriter(&want).WriteAll(records); err != nil {
		t.Fatal(err)
	}
	if err := Table(&got, b.Table(), Options{Format: "csv"}); err != nil || got.String() != want.String() {
		t.Errorf("%d bytes and %v, want %d", got.Len(), err, want.Len())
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
