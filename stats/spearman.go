package stats

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/random"
)

// ErrConstant is the error for a variable that takes one value, and so has no correlation.
var ErrConstant = errors.New("a variable that never changes has no correlation")

// Spearman returns the rank correlation ρ of x and y: Pearson's correlation of their Ranks.
//
// The standard error is (1 − ρ²)√((1 + ρ²/2)/(n − 3)) (Bonett and Wright 2000), NaN below four
// items. With clusters it is the delete-one-cluster jackknife's, as in Mean, which takes time in
// proportion to items × clusters. Use FisherInterval for its interval.
//
// It is an error if the lengths differ or a value is NaN, and ErrConstant if x or y is constant.
func Spearman(x, y []float64, clusters []int) (Estimate, error) {
	rx, ry, err := centredRanks(x, y)
	if err != nil {
		return Estimate{}, err
	}
	rho, n := correlation(rx, ry), float64(len(x))
	e := Estimate{rho, math.NaN(), math.Inf(1)}
	if clusters != nil {
		set, err := cluster.New(clusters, len(x))
		if err != nil {
			return Estimate{}, err
		}
		e.SE, e.DF = set.Jackknife(rhoWithoutEach(x, y, set))
	} else if n > 3 {
		e.SE = (1 - rho*rho) * math.Sqrt((1+rho*rho/2)/(n-3))
	}
	return e, nil
}

// FisherInterval returns the interval of a correlation, formed on the scale of atanh so that it stays
// within (−1, 1). Both limits are NaN for a correlation of ±1, and wherever Estimate.Interval's are.
func FisherInterval(rho Estimate, level float64) Interval {
	z := Estimate{math.Atanh(rho.Value), rho.SE / (1 - rho.Value*rho.Value), rho.DF}.Interval(level)
	if math.IsInf(z.Low, 0) || math.IsNaN(z.Low+z.High) {
		return Interval{math.NaN(), math.NaN()}
	}
	return Interval{math.Tanh(z.Low), math.Tanh(z.High)}
}

// SpearmanTest tests whether x and y are independent, by ρ over the orderings of y, ties included.
//
// It is exact up to 9 items. Student's t on n − 2 degrees of freedom takes over where it is accurate:
// above 50 items, with |ρ| < 1, and where chance alone would leave 10 items or more away from the
// commonest value in both x and y. Otherwise orderings are drawn at random. It fails as Spearman does.
func SpearmanTest(x, y []float64, alt Alternative, draws Draws) (Test, error) {
	rx, ry, err := centredRanks(x, y)
	if err := cmp.Or(err, draws.valid()); err != nil {
		return Test{}, err
	}
	rho, n := correlation(rx, ry), float64(len(x))
	count := tally{alt: alt, observed: floats.Dot(rx, ry), tolerance: 0.125} // the sums are multiples of 1/4
	numeric.Sort(rx)
	numeric.Sort(ry)
	switch {
	case n <= 9:
		permute(ry, 0, func() { count.add(floats.Dot(rx, ry)) })
		return count.exact(), nil
	case n > 50 && math.Abs(rho) < 1 && awayFromMode(rx)*awayFromMode(ry) >= 10*n:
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

func centredRanks(x, y []float64) (rx, ry []float64, err error) {
	rx, errX := Ranks(x)
	ry, errY := Ranks(y)
	if err := cmp.Or(check.Parallel(len(x), len(y)), errX, errY); err != nil {
		return nil, nil, err
	}
	floats.AddConst(-float64(len(x)+1)/2, rx)
	floats.AddConst(-float64(len(y)+1)/2, ry)
	if numeric.Largest(rx) == 0 || numeric.Largest(ry) == 0 {
		return nil, nil, ErrConstant
	}
	return rx, ry, nil
}

// correlation is Pearson's, for centred values.
func correlation(x, y []float64) float64 {
	return max(-1, min(1, floats.Dot(x, y)/math.Sqrt(floats.Dot(x, x)*floats.Dot(y, y))))
}

func rhoWithoutEach(x, y []float64, set cluster.Set) []float64 {
	values, orders := [2][]float64{x, y}, [2][]int{order(x), order(y)}
	without := make([]float64, len(set.Sizes))
	parallel.Workers(len(without), func() func(int) {
		ranks := [2][]float64{make([]float64, len(x)), make([]float64, len(x))}
		var kept []int
		return func(g int) {
			for v, r := range ranks {
				kept = slices.DeleteFunc(append(kept[:0], orders[v]...), func(i int) bool { return set.Of[i] == g })
				clear(r)
				rankInto(r, values[v], kept)
				for _, i := range kept {
					r[i] -= float64(len(kept)+1) / 2
				}
			}
			without[g] = correlation(ranks[0], ranks[1])
		}
	})
	return without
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

// awayFromMode returns how many of the sorted values differ from the commonest one.
func awayFromMode(sorted []float64) float64 {
	longest := 1
	for i := longest; i < len(sorted); i++ {
		if sorted[i] == sorted[i-longest] {
			longest++
		}
	}
	return float64(len(sorted) - longest)
}
