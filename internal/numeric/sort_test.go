package numeric

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
)

func TestSortAgreesWithTheStandardLibrary(t *testing.T) {
	kit.Seeded(t, 60, func(t *testing.T, r *rand.Rand) {
		x := kit.Sample(r, r.IntN(1<<r.IntN(17)))
		switch r.IntN(4) {
		case 0: // every magnitude
			x = kit.Map(x, func(v float64) float64 { return math.Copysign(math.Exp(200*v), r.Float64()-0.5) })
		case 1: // neighbours in the last bits
			x = kit.Map(x, func(v float64) float64 { return 1 + v*1e-15 })
		}
		want := slices.Sorted(slices.Values(x))
		if Sort(x); !slices.Equal(x, want) {
			t.Errorf("%d values are out of order", len(x))
		}
	})
}
