package columnar

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/sbstat/sbstat/internal/table"
)

func TestWidenIsTheShortestDecimal(t *testing.T) {
	check := func(x float32) {
		want, _ := strconv.ParseFloat(strconv.FormatFloat(float64(x), 'e', -1, 32), 64)
		if x == 0x1p-12 { // 0.000244140625 lies halfway between two; numpy takes the even one
			want = 0.00024414062
		}
		if got := Widen(x); got != want && !math.IsNaN(want) {
			t.Fatalf("Widen(%b) = %v, want %v", x, got, want)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		check(math.Float32frombits(random.Uint32()))
		check(float32(random.NormFloat64()))
		check(float32(float64(random.IntN(10_000)) / math.Pow10(random.IntN(12))))
		check(float32(random.IntN(1<<12)) / float32(int(1)<<random.IntN(30)))
	}
	for exponent := range uint32(256) {
		check(math.Float32frombits(exponent << 23))
	}
}

func TestOverlappingStringsAreChargedButRepeatedOnesAreNot(t *testing.T) {
	text := strings.Repeat("x", 2000)
	for step, refused := range map[int]bool{0: false, 1: true} {
		views := make([]arrow.ViewHeader, 100)
		for i := range views {
			views[i].SetString(text[i*step:])
		}
		values := array.MakeFromData(NewData(arrow.BinaryTypes.StringView, len(views), nil, arrow.GetBytes(views), []byte(text)))
		fill := func(limits Limits) error { return NewFiller(table.NewColumn("", table.Text, 0), limits).Append(values) }
		if err := fill(Limits{Bytes: 10_000, Cell: 2000}); (err != nil) != refused {
			t.Errorf("step %d: %v", step, err)
		}
		if fill(Limits{Bytes: 1 << 20, Cell: 1999}) == nil {
			t.Error("a cell passed its limit")
		}
	}
}
