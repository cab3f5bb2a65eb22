package auroc

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/stats"
)

// MannWhitney tests whether both classes' scores come from one distribution (Mann and Whitney 1947).
// Greater looks for an AUROC above 0.5. With strata, the statistic is the sum of theirs, and labels are
// exchanged only within a stratum.
//
// It is exact, ties included, where the smaller class's size times the number of items, summed over
// the strata, is at most 2,000. Otherwise it is the normal approximation with corrections for ties and
// continuity, whose p can be far too small if all but a few items have one score. It takes no account of
// clusters. It also rejects too often where the AUROC is 0.5 and the smaller class has the larger spread.
func (r *ROC) MannWhitney(alt stats.Alternative) stats.Test {
	var work, wins, variance float64
	for _, s := range r.strata {
		m, n := s.sizes()
		all := m + n
		work += min(m, n) * all
		wins += s.wins
		variance += m * n / 12 * max(0, all+1-s.ties/(all*(all-1)))
	}
	if work <= 2000 && r.design.Inflation == 1 {
		chances := []float64{1}
		for _, s := range r.strata {
			chances = convolve(chances, s.chances())
		}
		observed := int(2 * wins)
		return stats.Test{P: alt.P(numeric.Sum(chances[:observed+1]), numeric.Sum(chances[observed:])), Exact: true}
	}
	excess, variance := wins-r.pairs/2, variance*r.design.Inflation
	atLeast := func(x float64) float64 { return numeric.UpperTail((x-0.5)/math.Sqrt(variance), math.Inf(1)) }
	return stats.Test{P: alt.P(atLeast(-excess), atLeast(excess))}
}

// convolve returns the distribution of the sum of two independent counts.
func convolve(a, b []float64) []float64 {
	sum := make([]float64, len(a)+len(b)-1)
	for shift, chance := range b {
		floats.AddScaled(sum[shift:shift+len(a)], chance, a)
	}
	return sum
}

// chances returns the probability of each number of half wins, if the labels were dealt at random.
func (s *stratum) chances() []float64 {
	negatives, positives := s.negatives.copies(), s.positives.copies()
	if len(positives) <= len(negatives) {
		return halfWins(positives, negatives)
	}
	chances := halfWins(negatives, positives)
	slices.Reverse(chances)
	return chances
}

// halfWins returns the distribution of twice the wins that len(own) of all the scores, taken at random,
// have over the rest.
func halfWins(own, other []float64) []float64 {
	k, top := len(own), 2*(len(own)+len(other))
	// ways[j][s] counts the sets of j of the items so far whose doubled ranks, less one each, add up to s.
	ways := make([][]float64, k+1)
	for j := range ways {
		ways[j] = make([]float64, j*top+1)
	}
	ways[0][0] = 1
	ends := make([]int, k+1) // beyond which each of ways is still 0
	ends[0] = 1
	for seen, score := range slices.Concat(own, other) {
		rank := int(2 * (class{scores: own}.placement(score) + class{scores: other}.placement(score)))
		for j := min(k, seen+1); j > 0; j-- {
			least := (j - 1) * (j - 1)
			floats.Add(ways[j][rank+least:rank+ends[j-1]], ways[j-1][least:ends[j-1]])
			ends[j] = max(ends[j], rank+ends[j-1])
		}
	}
	chances := ways[k][k*k:][:2*k*len(other)+1] // k items take k² from their ranks among each other
	total := numeric.Sum(chances)
	for i := range chances {
		chances[i] /= total
	}
	return chances
}
