package stats

import (
	"cmp"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/random"
)

// mostExactOrderings is the number of items up to which every ordering is counted.
const mostExactOrderings = 9

// SpearmanTest tests whether x and y are independent, by ρ over the orderings of y, ties included. That is
// more than ρ = 0: it also rejects too often where only the spread of y depends on x.
//
// It is exact up to 9 items. Student's t on n − 2 degrees of freedom takes over where it is accurate:
// above 50 items, with |ρ| < 1, and unless ties leave a few items to decide ρ. Otherwise orderings are drawn
// at random. It fails as Spearman does, and if draws.N is below 1.
func SpearmanTest(x, y []float64, alt Alternative, draws Draws) (Test, error) {
	pairs, err := rankPairs(x, y, nil)
	if err := cmp.Or(err, draws.valid()); err != nil {
		return Test{}, err
	}
	rx, ry, rho, n := pairs.ranks[0], pairs.ranks[1], pairs.rho, pairs.n
	count := tally{alt: alt, observed: floats.Dot(rx, ry), tolerance: 0.125} // the sums are multiples of 1/4
	numeric.Sort(rx)
	numeric.Sort(ry)
	switch {
	case n <= mostExactOrderings:
		permute(ry, 0, func() { count.add(floats.Dot(rx, ry)) })
		return count.exact(), nil
	case n > 50 && math.Abs(rho) < 1 && !pairs.mostlyTied():
		return Test{P: Estimate{rho, math.Sqrt((1 - rho*rho) / (n - 2)), n - 2}.P(0, alt)}, nil
	}
	return count.sampled(random.Draws(draws.N, draws.Seed, draws.Progress, func() func(random.Stream) float64 {
		shuffled := make([]float64, len(ry))
		return func(s random.Stream) float64 {
			copy(shuffled, ry)
			rand.New(&s).Shuffle(len(ry), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
			return floats.Dot(rx, shuffled)
		}
	})), nil
}

// permute calls visit with x[from:] in each of its orderings.
func permute(x []float64, from int, visit func()) {
	if from == len(x)-1 {
		visit()
		return
	}
	for i := from; i < len(x); i++ {
		x[from], x[i] = x[i], x[from]
		permute(x, from+1, visit)
		x[from], x[i] = x[i], x[from]
	}
}
