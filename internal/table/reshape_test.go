package table

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
)

// The other side is one column that is given the cells in their long order.
func TestInterleavedNumbersKeepTheirFaultsAndSpellings(t *testing.T) {
	kit.Seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		names, want := []string{"a", "", "b"}, NewColumn("x", Outcome, 0)
		columns := []*Column{NewColumn("a", Outcome, 0), NewColumn("", Outcome, 0), NewColumn("b", Outcome, 0)}
		for i := range 3 * r.IntN(200) {
			cell := []string{"1", "0.5", "", "true", "5%", "text"}[r.IntN(1+r.IntN(6))]
			if names[i%3] == "" {
				cell = ""
			}
			columns[i%3].Add(cell)
			want.Add(cell)
		}
		got := kit.Must(New(nil, columns[0], columns[2]).Interleaved("x", names))
		if fmt.Sprint(got.numbers, got.bad) != fmt.Sprint(want.numbers, want.bad) ||
			!slices.Equal(got.spellingsSoFar(), want.spellingsSoFar()) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestAColumnAddedToAViewIsBlankOutsideIt(t *testing.T) {
	view := New(nil, TextColumn("x", []string{"0", "1", "2", "3"})).Take([]int{3, 0, 2})
	with := view.WithCoded("y", []string{"unused", "b", "a", ""}, []int32{1, 2, 3})
	checkCells(t, with.columns[1], []string{"a", "", "", "b"})
}

func TestAnIndexResolvesAsASearchDoes(t *testing.T) {
	names := []string{"a", "A", " a", "b", "B ", "c"}
	kit.Seeded(t, 30, func(t *testing.T, r *rand.Rand) {
		columns := kit.Map(make([]int, r.IntN(6)), func(int) string { return names[r.IntN(len(names))] })
		index := NewIndex(columns)
		for _, name := range names {
			isAlike := slices.ContainsFunc(columns, func(column string) bool { return SameName(column, name) })
			got, want := fmt.Sprint(index.Resolve(name)), fmt.Sprint(Resolve(columns, name))
			if got != want || (index.Alike(name) != nil) != isAlike {
				t.Errorf("%q among %q: %s, want %s", name, columns, got, want)
			}
		}
	})
}
