package numeric

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
)

func TestManyScoresAreSortedIntoTheirClasses(t *testing.T) {
	shapes := []func(z float64) float64{
		func(z float64) float64 { return z },
		func(z float64) float64 { return math.Copysign(math.Exp(300*z*z), z) }, // some are infinite
		func(z float64) float64 { return z * 6e307 },                           // the range overflows
		func(z float64) float64 { return z * 1e-320 },                          // and its reciprocal does
		func(z float64) float64 { return math.Trunc(z / 3.5) },                 // nearly all are 0
	}
	for _, shape := range shapes {
		kit.Seeded(t, 2, func(t *testing.T, r *rand.Rand) {
			n, share := Many+r.IntN(5000), math.Pow(r.Float64(), 3)
			scores, positive := make([]float64, n), make([]bool, n)
			var want [2][]float64
			for i := range scores {
				scores[i], positive[i] = shape(r.NormFloat64()), r.Float64() < share
				want[Count(positive[i])] = append(want[Count(positive[i])], scores[i])
			}
			slices.Sort(want[0])
			slices.Sort(want[1])
			negatives, positives := SortClasses(scores, positive)
			if !slices.Equal(negatives, want[0]) || !slices.Equal(positives, want[1]) {
				t.Errorf("%d scores are out of order, or in the wrong class", n)
			}
		})
	}
}
