package table

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
)

// checkCells holds a column to its cells, and its levels to Go's own map.
func checkCells(t *testing.T, c *Column, cells []string) {
	t.Helper()
	var want []string
	seen := map[string]bool{}
	for _, cell := range cells {
		if !seen[cell] {
			want, seen[cell] = append(want, cell), true
		}
	}
	whole := New(nil, c)
	levels, codes, _ := whole.Levels(c.Name)
	if !slices.Equal(levels, want) || c.Len() != len(cells) {
		t.Fatalf("%d levels in %d rows, want %d in %d", len(levels), c.Len(), len(want), len(cells))
	}
	loose, looseCodes := whole.Coded(0)
	for i, cell := range cells {
		if levels[codes[i]] != cell || whole.Cell(i, 0) != cell || loose[looseCodes[i]] != cell {
			t.Fatalf("row %d is not %q", i, cell)
		}
	}
}

// Two pieces are filled from one buffer and used again and again, as a reader's are.
func TestCellsAndLevelsHoweverPiecesAreAppended(t *testing.T) {
	kit.Seeded(t, 25, func(t *testing.T, r *rand.Rand) {
		whole, pieces := NewColumn("x", Text, 0), []*Column{NewColumn("x", Text, 0), NewColumn("x", Text, 0)}
		var cells []string
		var buffer []byte
		for range 5 {
			piece, start := pieces[r.IntN(2)], len(cells)
			piece.Reset()
			values := []int{5, 2000, 20_000, 1e9, 1e9}[r.IntN(5)]
			for range r.IntN(3000) {
				buffer = fmt.Append(buffer[:0], r.IntN(values))
				switch kind := r.IntN(20_000); {
				case kind == 0:
					buffer = append(buffer, strings.Repeat("x", longestCopied)...)
				case kind < 500:
					buffer = buffer[:0]
				case kind < 1000 && piece.Len() > 0:
					row := r.IntN(piece.Len())
					piece.AddAgain(row)
					cells = append(cells, cells[start+row])
					continue
				}
				if cells = append(cells, string(buffer)); r.IntN(100) > 0 {
					piece.AddBytes(buffer)
				} else {
					cells[len(cells)-1] += strings.Repeat("y", r.IntN(2*longestCopied))
					piece.Keep(cells[len(cells)-1])
				}
			}
			if whole.Append(piece); r.IntN(4) == 0 {
				whole.Grow(100)
				checkCells(t, whole, cells)
			}
		}
		checkCells(t, whole, cells)
	})
}

func TestOnlyTextsThatHardlyRecurAndAreCheapToHoldAreListed(t *testing.T) {
	const rows = 20_000
	for _, c := range []struct {
		name   string
		cell   func(i int) string
		listed bool
	}{
		{"ids", func(i int) string { return fmt.Sprint(i) }, true},
		{"two arms", func(i int) string { return fmt.Sprint(i % (rows / 2)) }, true},
		{"ten runs", func(i int) string { return fmt.Sprint(i % (rows / 10)) }, false},
		{"ten rows an item", func(i int) string { return fmt.Sprint(i / 10) }, false},
		{"a late reply", func(i int) string { return fmt.Sprint(i, strings.Repeat("x", i/(rows-1)*longestCopied)) }, false},
	} {
		cells := make([]string, rows)
		for i := range cells {
			cells[i] = c.cell(i)
		}
		column := TextColumn("x", cells)
		if checkCells(t, column, cells); (column.list != nil) != c.listed {
			t.Errorf("%s: listed is %t", c.name, !c.listed)
		}
	}
}

func BenchmarkIDs(b *testing.B) {
	cells := make([]string, 1_000_000)
	for i := range cells {
		cells[i] = fmt.Sprint("mmlu/biology/q", i%500_000)
	}
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			TextColumn("item", cells)
		}
	})
	b.Run("read and numbered", func(b *testing.B) {
		for b.Loop() {
			_, _, _ = New(nil, TextColumn("item", cells)).IDs("item")
		}
	})
}
