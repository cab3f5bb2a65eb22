package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
)

func TestTextsAreNumberedAsAMapWouldEvenIfHashesCollide(t *testing.T) {
	kit.Seeded(t, 8, func(t *testing.T, r *rand.Rand) {
		cells, want, seen := make([]string, r.IntN(1<<r.IntN(18))), []int32{}, map[string]int32{}
		for i := range cells {
			cells[i] = fmt.Sprint(r.IntN(len(cells)))
			if _, known := seen[cells[i]]; !known {
				seen[cells[i]] = int32(len(seen))
			}
			want = append(want, seen[cells[i]])
			if r.IntN(9) == 0 {
				cells[i] += ".0"
			}
		}
		cells, want = slices.Concat([]string{"NA"}, cells, []string{"NA", ""}), slices.Concat([]int32{-1}, want, []int32{-1, -1})
		poor := func(text string) uint64 { return longHash(text[len(text)/2:]) }
		for _, hash := range []func(string) uint64{longHash, poor} {
			if got, n := (texts{len(cells), func(i int) string { return cells[i] }, asItem}).number(hash); n != len(seen) || !slices.Equal(got, want) {
				t.Fatalf("%d of %d cells differ, and %d were found", len(seen), len(cells), n)
			}
		}
	})
}

func TestOneRepeatOrBlankAmongManyIDsIsFound(t *testing.T) {
	for _, n := range []int{3, 5000, 100_000} {
		r := rand.New(rand.NewPCG(1, uint64(n)))
		for last, want := range map[float64]bool{-1: true, 0.5: true, float64(r.IntN(n)): false, math.NaN(): false} {
			c := NewColumn("id", Key, 0)
			for _, id := range r.Perm(n) {
				c.AddNumber(float64(id))
			}
			if c.AddNumber(last); c.IsDistinct() != want {
				t.Errorf("%v after %d ids: distinct is %t", last, n, !want)
			}
		}
	}
}
