package numeric

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
)

func TestSortAgreesWithTheStandardLibrary(t *testing.T) {
	kit.Seeded(t, 60, func(t *testing.T, r *rand.Rand) {
		x := kit.Sample(r, r.IntN(1<<r.IntN(14))+Many*Count(r.IntN(8) == 0))
		switch r.IntN(4) {
		case 0: // every magnitude
			x = kit.Map(x, func(v float64) float64 { return math.Copysign(math.Exp(200*v), r.Float64()-0.5) })
		case 1: // neighbours in the last bits
			x = kit.Map(x, func(v float64) float64 { return 1 + v*1e-15 })
		}
		want, places := slices.Sorted(slices.Values(x)), make([]int32, len(x))
		for i := range places {
			places[i] = int32(i)
		}
		slices.SortStableFunc(places, func(i, j int32) int { return cmp.Compare(x[i], x[j]) })
		if sorted, indices := Order(x); !slices.Equal(sorted, want) || !slices.Equal(indices, places) {
			t.Errorf("the order of %d values is wrong", len(x))
		}
		if Sort(x); !slices.Equal(x, want) {
			t.Errorf("%d values are out of order", len(x))
		}
	})
}
