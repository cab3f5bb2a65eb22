package table

import (
	"bytes"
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
			piece := pieces[r.IntN(2)]
			piece.Reset()
			values := []int{5, 2000, 20_000, 1e9, 1e9}[r.IntN(5)]
			for range r.IntN(3000) {
				buffer = fmt.Append(buffer[:0], r.IntN(values))
				switch kind := r.IntN(20_000); {
				case kind == 0:
					buffer = append(buffer, strings.Repeat("x", LongestCopied)...)
				case kind < 500:
					buffer = buffer[:0]
				}
				if cells = append(cells, string(buffer)); r.IntN(100) > 0 {
					piece.AddBytes(buffer)
				} else {
					cells[len(cells)-1] += strings.Repeat("y", r.IntN(2*LongestCopied))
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

// cellsOf sets cells out as one column of two.
func cellsOf(cells []string) Cells {
	s := Cells{Marks: []int32{-1}, Stride: 2, Clean: bytes.TrimSpace}
	for _, cell := range cells {
		s.Text = append(append(s.Text, cell...), ",7\n"...)
		s.Marks = append(s.Marks, int32(len(s.Text)-3), int32(len(s.Text)-1))
	}
	return s
}

// A piece keeps its levels from one filling to the next, and some fillings are thrown away, as a wrong guess is.
func TestCellsAddedTogetherAreThoseAddedOneByOne(t *testing.T) {
	kit.Seeded(t, 25, func(t *testing.T, r *rand.Rand) {
		whole, pieces := NewColumn("x", Text, 0), []*Column{NewColumn("x", Text, 0), NewColumn("x", Text, 0)}
		var want []string
		values, stem := 1, strings.Repeat("x", []int{0, 6, 13, 28, 60}[r.IntN(5)])
		for range 6 {
			values *= []int{1, 3, 40, 1000}[r.IntN(4)]
			piece, cells := pieces[r.IntN(2)], make([]string, r.IntN(3000))
			for i := range cells {
				cell := fmt.Sprint(stem, r.IntN(values))
				cells[i] = []string{"", " " + cell, cell + " ", cell}[min(r.IntN(50), 3)]
			}
			piece.Reset()
			if piece.AddCells(cellsOf(cells)); r.IntN(4) > 0 {
				whole.Append(piece)
				want = append(want, kit.Map(cells, strings.TrimSpace)...)
			}
		}
		checkCells(t, whole, want)
	})
}

func TestPiecesThatShareMemoryKeepTheirCells(t *testing.T) {
	kit.Seeded(t, 10, func(t *testing.T, r *rand.Rand) {
		sizes := []int{r.IntN(3000), r.IntN(3000), r.IntN(3000)}
		texts, numbers := Pieces("x", Text, sizes), Pieces("x", Number, sizes)
		var want []string
		for k, size := range sizes {
			for values := []int{5, 2000, 1e9}[r.IntN(3)]; size > 0; size-- {
				x := float64(r.IntN(values)) / 8
				texts[k].AddNumber(x)
				numbers[k].AddNumber(x)
				want = append(want, fmt.Sprintf("%.12g", x))
			}
		}
		for _, pieces := range [][]*Column{texts, numbers} {
			pieces[0].Append(pieces[1])
			pieces[0].Append(pieces[2])
			checkCells(t, pieces[0].AsText(), want)
		}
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
		{"a late reply", func(i int) string { return fmt.Sprint(i, strings.Repeat("x", i/(rows-1)*LongestCopied)) }, false},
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
