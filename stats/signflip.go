package stats

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/random"
)

// mostExactFlips is the number of differences up to which every pattern of signs is counted.
const mostExactFlips = 20

// SignFlip tests whether paired differences are symmetric about 0, by comparing their sum with the
// sums under changed signs (Fisher's randomisation test). If clusters is not nil, clusters[i] names item i's
// cluster, which changes sign as a whole. Skewed differences whose mean is 0 fail it too often.
//
// It is exact for up to 20 differences, or clusters, that are not 0. Beyond that p is (b + 1)/(m + 1),
// where b of m random draws are as extreme. Sums that are equal on paper count as ties, and ties as
// extreme. The order of the differences does not matter. It fails as Mean does, and if draws.N is below 1.
func SignFlip(differences []float64, clusters []int, alt Alternative, draws Draws) (Test, error) {
	if err := cmp.Or(check.Summable(differences), draws.valid()); err != nil {
		return Test{}, err
	}
	units := slices.Clone(differences)
	if clusters != nil {
		set, err := cluster.New(clusters, len(differences))
		if err != nil {
			return Test{}, err
		}
		units = set.Sums(differences)
	}
	return flipSigns(slices.DeleteFunc(units, func(d float64) bool { return d == 0 }), alt, draws), nil
}

// flipSigns takes the units' sums, none of which is 0, and reorders them.
func flipSigns(units []float64, alt Alternative, draws Draws) Test {
	numeric.Sort(units)
	count := tally{alt: alt, observed: numeric.Sum(units), tolerance: numeric.Ties * floats.Norm(units, 1)}
	if len(units) > mostExactFlips {
		return count.sampled(flippedSums(units, draws))
	}
	return count.exactFlips(units)
}

// exactFlips counts every pattern of signs, by pairing each signed sum of one half of x with the sorted
// sums of the other.
func (t *tally) exactFlips(x []float64) Test {
	half := len(x) / 2
	left, right := make([]float64, 1<<half), make([]float64, 1<<(len(x)-half))
	signedSums(left, x[:half])
	signedSums(right, x[half:])
	numeric.Sort(right)
	// The sums are symmetric about 0, so either tail can be counted as an upper one.
	bound, tails := math.Abs(t.observed), 2
	switch t.alt {
	case Less:
		bound, tails = -t.observed, 1
	case Greater:
		bound, tails = t.observed, 1
	}
	for _, a := range left {
		t.extreme += tails * (len(right) - sort.SearchFloat64s(right, bound-t.tolerance-a))
	}
	t.all = len(left) * len(right)
	t.extreme = min(t.extreme, t.all)
	return t.exact()
}

// signedSums sets sums[m] to the sum of x, with x[i] negated where bit i of m is set.
func signedSums(sums, x []float64) {
	sums[0] = 0
	for i, v := range x {
		for m, sum := range sums[:1<<i] {
			sums[m], sums[m+1<<i] = sum+v, sum-v
		}
	}
}

// flippedSums returns the sum of x under random signs, once for each draw. It takes x in blocks of
// 64, one random word each, and looks up eight values' signed sum at a time.
func flippedSums(x []float64, draws Draws) []float64 {
	const batch = 1280 // enough draws to repay building a block's tables
	x = append(x, make([]float64, -len(x)&63)...)
	all := make([]float64, draws.N)
	advance := random.Counter(draws.N, draws.Progress)
	parallel.For((draws.N+batch-1)/batch, func(b int) {
		sums := all[b*batch : min(draws.N, (b+1)*batch)]
		streams := make([]random.Stream, len(sums))
		for i := range streams {
			streams[i] = random.New(draws.Seed, b*batch+i)
		}
		var t [8][256]float64
		for block := range len(x) / 64 {
			for k := range t {
				signedSums(t[k][:], x[64*block+8*k:][:8])
			}
			for i, stream := range streams {
				_, w := stream.Skip(block).Next()
				sums[i] += (t[0][byte(w)] + t[1][byte(w>>8)]) + (t[2][byte(w>>16)] + t[3][byte(w>>24)]) +
					((t[4][byte(w>>32)] + t[5][byte(w>>40)]) + (t[6][byte(w>>48)] + t[7][byte(w>>56)]))
			}
		}
		advance(len(sums))
	})
	return all
}
