package table

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// The other side is Go's own map. Pieces are merged, as a reader merges them.
func TestPartnersAreThoseOfAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, values := range []int{3, 40, 5000} {
		draw := func() [2]string { return [2]string{fmt.Sprint("a", rng.IntN(values)), fmt.Sprint(rng.IntN(values))} }
		tableOf := func(rows [][2]string) *Table {
			var pieces [2][]*Column
			for chunk := range slices.Chunk(rows, 100) {
				for k := range pieces {
					piece := NewColumn(fmt.Sprint(k), Text, 0)
					for _, row := range chunk {
						piece.Add(row[k])
					}
					pieces[k] = append(pieces[k], piece)
				}
			}
			return New(nil, Concat(pieces[0]...), Concat(pieces[1]...))
		}
		var own, other [][2]string
		rowOf := map[[2]string]int32{}
		for range 2000 {
			if key := draw(); rowOf[key] == 0 {
				other = append(other, key)
				rowOf[key] = int32(len(other))
			}
			own = append(own, draw(), other[rng.IntN(len(other))])
		}
		partners, err := tableOf(own).Partners(tableOf(other), []string{"0", "1"}, []string{"0", "1"})
		if err != nil {
			t.Fatal(err)
		}
		for i, key := range own {
			if partners[i] != rowOf[key]-1 {
				t.Fatalf("%v has the partner %d, want %d", key, partners[i], rowOf[key]-1)
			}
		}
	}
}

func TestClustersMatchAsLabelsAndItemsAsIDs(t *testing.T) {
	rows := New(nil, TextColumn("x", []string{"aB", "Ab", "2", "2.0", "None", "none"}))
	items, _, _ := rows.IDs("x")
	groups, _, _ := rows.GroupIDs("x")
	if !slices.Equal(items, []int{0, 1, 2, 2, 3, 4}) || !slices.Equal(groups, []int{0, 0, 1, 1, 2, 3}) {
		t.Error(items, groups)
	}
}
