package probe

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/numeric"
)

// A comparison lists the negative and the positive rows of each stratum that has both.
type comparison [][2][]int

// newComparison takes strata that are nil or numbered from 0.
func newComparison(positive []bool, strata []int) comparison {
	d := Design{Positive: positive, Strata: strata}
	c := make(comparison, d.cells()/2)
	for i := range positive {
		rows := &c[d.stratum(i)][d.class(i)]
		*rows = append(*rows, i)
	}
	return slices.DeleteFunc(c, func(classes [2][]int) bool { return classes[0] == nil || classes[1] == nil })
}

// dPrime returns the difference of the classes' mean scores in units of their standard deviation within
// a class and stratum. Unlike the AUROC, it goes on rising once the classes no longer overlap. A gap that is
// wider in one stratum than in another is no overlap, so it adds no spread. Only strata of one pair of rows,
// which have no spread of their own, give that of their gaps. Scores that never vary within a stratum give 0.
func dPrime[F float32 | float64](scores []F, c comparison) float64 {
	var weights, gaps, squares, df, pairs, pairGaps float64
	for _, classes := range c {
		origin := float64(scores[classes[0][0]]) // near enough to the mean that no digits are lost
		var means [2]float64
		for class, rows := range classes {
			var sum float64
			for _, i := range rows {
				deviation := float64(scores[i]) - origin
				sum, squares = sum+deviation, squares+deviation*deviation
			}
			means[class] = sum / float64(len(rows))
			squares -= sum * means[class]
		}
		n, m, gap := float64(len(classes[0])), float64(len(classes[1])), means[1]-means[0]
		weights, gaps, df = weights+n*m/(n+m), gaps+gap*n*m/(n+m), df+n+m-2
		if n+m == 2 {
			pairs, pairGaps, squares = pairs+1, pairGaps+gap, squares+gap*gap/2
		}
	}
	if pairs > 0 {
		squares, df = squares-pairGaps*pairGaps/(2*pairs), df+pairs-1
	}
	if gaps == 0 {
		return 0
	}
	// What float32 scores cannot resolve counts as spread, so that rounding never decides a rank.
	const resolution = 1e-8
	gap := gaps / weights
	return gap / math.Sqrt(max(squares, resolution*gap*gaps)/max(1, df))
}

// DPrime returns the d′ of the scored rows, within strata.
func (f *Fit) DPrime() float64 {
	d, rows := f.design, f.design.Scored()
	classes := newComparison(numeric.Pick(d.Positive, rows), numeric.Pick(d.Strata, rows))
	return dPrime(numeric.Pick(f.Scores, rows), classes)
}
