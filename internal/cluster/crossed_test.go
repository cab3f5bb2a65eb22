package cluster

import (
	"math/rand/v2"
	"slices"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
)

func TestCellsAreThePairsInTheOrderFirstSeen(t *testing.T) {
	kit.Seeded(t, 40, func(t *testing.T, r *rand.Rand) {
		n, clusters := 1+r.IntN(200), 1+r.IntN(30) // so that there may be more pairs than items, or fewer
		first, second, want := make([]int, n), make([]int, n), make([]int, n)
		var seen []ID
		for i := range n {
			first[i], second[i] = r.IntN(clusters)-3, 1000*r.IntN(clusters)
			if id := (ID{first[i], second[i]}); !slices.Contains(seen, id) {
				seen = append(seen, id)
			}
			want[i] = slices.Index(seen, ID{first[i], second[i]})
		}
		if got := kit.Must(NewWays(first, second, n))[2].Of; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
