package auroc

import (
	"cmp"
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
		if total := runningTotals(counts); total != want[n] || !slices.Equal(counts, want[:n]) {
			t.Errorf("got %v and %d, want %v", counts, total, want)
		}
	}
}

func TestWinsAreThoseOfEveryPairWithAndWithoutWindows(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		values, sizes := 1+r.IntN(1<<r.IntN(12)), [2]int{r.IntN(1 << r.IntN(8)), r.IntN(1 << r.IntN(8))}
		var scores [2][]float64
		var counts []int32
		for class, size := range sizes {
			for range size {
				scores[class], counts = append(scores[class], float64(r.IntN(values))), append(counts, r.Int32N(1<<22))
			}
			slices.Sort(scores[class])
		}
		var wantWins, wantPairs int64
		for i, negative := range scores[0] {
			for j, positive := range scores[1] {
				pairs := int64(counts[i]) * int64(counts[sizes[0]+j])
				wantWins, wantPairs = wantWins+pairs*int64(1+cmp.Compare(positive, negative)), wantPairs+pairs
			}
		}
		p := newPlacements(scores[0], scores[1])
		for range 2 {
			if wins, pairs := p.wins(slices.Clone(counts)); wins != wantWins || pairs != wantPairs {
				t.Fatalf("%v items in %d windows: got %d of %d, want %d of %d", sizes, len(p.windows), wins, pairs, wantWins, wantPairs)
			}
			p.windows = nil
		}
	}
}
