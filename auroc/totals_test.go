package auroc

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRunningTotalsOfEveryLength(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for n := range 40 {
		counts, want := make([]int32, n), make([]int32, n+1)
		for i := range counts {
			counts[i] = r.Int32N(1 << 20)
			want[i+1] = want[i] + counts[i]
		}
		if total := runningTotals(counts); total != int64(want[n]) || !slices.Equal(counts, want[:n]) {
			t.Errorf("got %v and %d, want %v", counts, total, want)
		}
	}
}
