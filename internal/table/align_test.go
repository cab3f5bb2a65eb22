package table

import (
	"math"
	"slices"
	"testing"
)

func TestMeansThatTieOnPaperTie(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for want, items := range map[float64][][]float64{
		0.2:     {{0.1, 0.2, 0.3}, {0.3, 0.2, 0.1}, {0.2, 0.2, 0.2}, {0.2}, {nan, 0.2}},
		0.3:     {{0.1, 0.5}, {0.2, 0.4}, {0.1, nan, 0.1, 0.7}},
		0:       {{0.1, 0.2, -0.3}},
		1.0 / 3: {{0, 1, 0}, {0.1, 0.2, 0.7}},
		inf:     {{1, inf}},
	} {
		var ids []string
		for i, repeats := range items {
			ids = append(ids, slices.Repeat([]string{string(rune('a' + i))}, len(repeats))...)
		}
		rows := New(nil, TextColumn("id", ids))
		// The second measure keeps the rows in which the first is missing.
		g, err := rows.Align(Unit{Item: []string{"id"}, Average: true}, nil, 1, slices.Concat(items...), make([]float64, len(ids)))
		if err != nil || !slices.Equal(g.Values[0], slices.Repeat([]float64{want}, len(items))) {
			t.Errorf("%v: got %v, %v; want %v", items, g, err, want)
		}
	}
}

func TestAWholeIDWithAPointIsTheSameID(t *testing.T) {
	ids, n, err := New(nil, TextColumn("id", []string{"1", "2.0", "1.0", "", "2", "01", "1.10", "1.1"})).IDs("id")
	if want := []int{0, 1, 0, -1, 1, 2, 3, 4}; err != nil || n != 5 || !slices.Equal(ids, want) {
		t.Error(ids, n, err)
	}
}
