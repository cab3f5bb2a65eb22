package bootstrap

import (
	"cmp"
	"fmt"

	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/random"
	"github.com/sbstat/sbstat/stats"
)

// A Design says how N items are resampled. Strata and Clusters are nil, or name each item's stratum
// and cluster by any integer.
type Design struct {
	N        int
	Strata   []int // each stratum keeps its number of items, or of clusters, in every resample
	Clusters []int // a cluster is drawn as a whole, and must lie within one stratum
}

// Statistic returns the bootstrap interval of any statistic. The function receives how many times each
// item is in the resample, may overwrite that slice, and is called from several goroutines at once.
// BCa also calls it once for each item or cluster.
//
// It is an error if the design is inconsistent or has fewer than two items or clusters, or if the
// statistic is ever NaN or infinite.
func Statistic(d Design, statistic func(counts []int32) float64, o Options) (stats.Interval, error) {
	if d.N < 2 {
		return stats.Interval{}, errTooFew
	}
	unitOf, sizes, err := d.layout()
	if err := cmp.Or(err, o.valid()); err != nil {
		return stats.Interval{}, err
	}
	inPlace := true
	for i, u := range unitOf {
		inPlace = inPlace && i == u
	}
	draws := random.Draws(o.Draws.N, o.Draws.Seed, o.Draws.Progress, func() func(random.Stream) float64 {
		drawn, counts := make([]int32, d.N), make([]int32, d.N)
		return func(s random.Stream) float64 {
			clear(drawn)
			rest := drawn
			for _, size := range sizes {
				s, rest = draw(rest[:size], s), rest[size:]
			}
			if inPlace {
				return statistic(drawn)
			}
			for i, u := range unitOf {
				counts[i] = drawn[u]
			}
			return statistic(counts)
		}
	})

	counts := make([]int32, d.N)
	without := func(unit int) float64 {
		for i, u := range unitOf {
			counts[i] = 1
			if u == unit {
				counts[i] = 0
			}
		}
		return statistic(counts)
	}
	return o.interval(without(-1), newResamples(draws), func() (strata [][]float64) {
		first := 0
		for _, size := range sizes {
			if size > 1 { // a stratum of one never varies
				values := make([]float64, size)
				for u := range values {
					values[u] = without(first + u)
				}
				strata = append(strata, values)
			}
			first += size
		}
		return strata
	})
}

// layout numbers the units of resampling stratum by stratum. It returns each item's unit and each
// stratum's number of units.
func (d Design) layout() (unitOf, sizes []int, err error) {
	if d.Strata == nil {
		d.Strata = make([]int, d.N)
	}
	strata, errStrata := cluster.New(d.Strata, d.N)
	clusters, errClusters := cluster.New(d.Clusters, d.N)
	if err := cmp.Or(errStrata, errClusters); err != nil {
		return nil, nil, err
	}
	if d.Clusters != nil && len(clusters.Sizes) < 2 {
		return nil, nil, cluster.ErrTooFew
	}
	unitOf, sizes = make([]int, d.N), make([]int, len(strata.Sizes))
	members, next := clusters.Members(), 0
	for s, items := range strata.Members() {
		for _, i := range items {
			mates := members[clusters.Of[i]]
			if strata.Of[mates[0]] != s {
				return nil, nil, fmt.Errorf("cluster %d lies in more than one stratum", d.Clusters[i])
			}
			if mates[0] != i {
				unitOf[i] = unitOf[mates[0]]
				continue
			}
			unitOf[i] = next
			next++
			sizes[s]++
		}
	}
	return unitOf, sizes, nil
}

// draw adds len(counts) draws with replacement to counts, and returns the advanced stream.
func draw(counts []int32, s random.Stream) random.Stream {
	if s = drawPairs(counts, s); len(counts)%2 == 1 {
		i, _ := random.Pair(s.Uint64(), uint64(len(counts)))
		counts[i]++
	}
	return s
}

// drawPairsInGo makes all of those draws but an odd last one.
func drawPairsInGo(counts []int32, s random.Stream) random.Stream {
	var word uint64
	n := uint64(len(counts))
	for range n / 2 {
		s, word = s.Next()
		i, j := random.Pair(word, n)
		counts[i]++
		counts[j]++
	}
	return s
}
