package analysis

import (
	"testing"

	"github.com/sbstat/sbstat/internal/table"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

// drawn returns a table of n rows of four columns, a to d.
func drawn(n int, row func(i int) [4]float64) *table.Table {
	var values [4][]float64
	for i := range n {
		for c, v := range row(i) {
			values[c] = append(values[c], v)
		}
	}
	var columns []*table.Column
	for c, name := range []string{"a", "b", "c", "d"} {
		columns = append(columns, table.NumberColumn(name, values[c]))
	}
	return table.New(nil, columns...)
}

func TestAgreeListsOnlyThePairsThatOccurAmongManyLabels(t *testing.T) {
	rows := drawn(1000, func(i int) [4]float64 { return [4]float64{float64(i % 500), float64(i / 2)} })
	r := kit.Must(Agree(rows, AgreeSpec{Raters: [2]string{"a", "b"}}, Defaults()))
	if counts := r.Rows()[3:]; len(counts) != 1000 || counts[1].Term != "0|250" {
		t.Errorf("%d counts, starting %v", len(counts), counts[:2])
	}
}
