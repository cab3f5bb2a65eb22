package columnar

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"github.com/sbstat/sbstat/internal/table"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

func TestValuesThatComeAgainHaveTheirOwnText(t *testing.T) {
	const n = 3000
	kit.Seeded(t, 6, func(t *testing.T, r *rand.Rand) {
		valid, values := make(Validity, n/8), 1+r.Int64N(n)>>r.IntN(8)
		small, large, halves := make([]int64, n), make([]int64, n), make([]float64, n)
		views, names := make([]arrow.ViewHeader, n), make([]arrow.ViewHeader, n)
		for i := range small {
			small[i] = r.Int64N(values)
			large[i], halves[i] = 1<<60+small[i], float64(small[i])/2
			views[i].SetString(fmt.Sprint("item", small[i]))
			names[i].SetString(fmt.Sprint("item", i))
			bitutil.SetBitTo(valid, i, r.IntN(10) > 0)
		}
		text, name := arrow.BinaryTypes.StringView, func(i int) string { return fmt.Sprint("item", small[i]) }
		for data, cell := range map[*array.Data]func(int) string{
			NewData(arrow.PrimitiveTypes.Int64, n, valid, arrow.GetBytes(large)):                func(i int) string { return fmt.Sprint(large[i]) },
			NewData(arrow.PrimitiveTypes.Float64, n, valid, arrow.GetBytes(halves)):             func(i int) string { return fmt.Sprint(halves[i]) },
			NewData(text, n, valid, arrow.GetBytes(views)):                                      name,
			kit.Must(NewDictionary(valid, small, NewData(text, n, nil, arrow.GetBytes(names)))): name,
		} {
			column := table.TextColumn("x", []string{"an earlier chunk"})
			if err := NewFiller(column, Limits{Bytes: 1 << 20, Cell: 100}).Append(array.MakeFromData(data)); err != nil {
				t.Fatal(err)
			}
			for i, got := range kit.Must(table.New(nil, column).Texts("x"))[1:] {
				if valid.Has(i) && got != cell(i) || !valid.Has(i) && got != "" {
					t.Fatalf("%v: row %d is %q", data.DataType(), i, got)
				}
			}
		}
	})
}
