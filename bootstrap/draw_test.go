package bootstrap

import (
	"slices"
	"testing"

	"github.com/sbstat/sbstat/internal/random"
)

func TestEveryProcessorMakesTheSameDraws(t *testing.T) {
	for _, n := range []int{0, 1, 2, 3, 8, 101, 255, 256, 257, 258, 1023, 70_000, 3_000_001} {
		got, want, s := make([]int32, n), make([]int32, n), random.New(1, n)
		if drawPairs(got, s) != drawPairsInGo(want, s) || !slices.Equal(got, want) {
			t.Errorf("the draws of %d items differ", n)
		}
	}
}
