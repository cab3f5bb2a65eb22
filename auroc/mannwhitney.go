package auroc

import (
	"math"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/stats"
)

// ChanceSE returns the standard error that the AUROC has when the score is continuous and unrelated
// to the class: √((m + n + 1)/12mn) for classes of m and n items.
func (r *ROC) ChanceSE() float64 {
	m, n := float64(len(r.positives)), float64(len(r.negatives))
	return math.Sqrt((m + n + 1) / (12 * m * n))
}

// MannWhitney tests whether both classes' scores come from one distribution (Mann and Whitney 1947).
// Greater looks for an AUROC above 0.5.
//
// It is exact, ties included, where the smaller class's size times the number of items is at most
// 2,000. Otherwise it is the normal approximation with corrections for ties and continuity, whose p
// can be far too small if all but a few items have one score. The items must be independent.
func (r *ROC) MannWhitney(alt stats.Alternative) stats.Test {
	m, n := float64(len(r.positives)), float64(len(r.negatives))
	if min(m, n)*(m+n) <= 2000 {
		if m <= n {
			return stats.Test{P: alt.P(rankSumTails(r.positives, r.negatives)), Exact: true}
		}
		atMost, atLeast := rankSumTails(r.negatives, r.positives)
		return stats.Test{P: alt.P(atLeast, atMost), Exact: true}
	}
	all := m + n
	sd := math.Sqrt(m * n / 12 * max(0, all+1-r.ties/(all*(all-1))))
	excess := (r.area.Value - 0.5) * m * n
	atLeast := func(x float64) float64 { return numeric.UpperTail((x-0.5)/sd, math.Inf(1)) }
	return stats.Test{P: alt.P(atLeast(-excess), atLeast(excess))}
}

// rankSumTails returns the chance that len(own) of all the scores, taken at random, have a rank sum at
// most and at least that of own.
func rankSumTails(own, other []float64) (atMost, atLeast float64) {
	k, top := len(own), 2*(len(own)+len(other))
	// ways[j][s] counts the sets of j of the items so far whose doubled ranks, less one each, add up to s.
	ways := make([][]float64, k+1)
	for j := range ways {
		ways[j] = make([]float64, j*top+1)
	}
	ways[0][0] = 1
	observed := 0
	for c, class := range [][]float64{own, other} {
		for _, score := range class {
			rank := int(2 * (placement(own, score) + placement(other, score)))
			if c == 0 {
				observed += rank
			}
			for j := k; j > 0; j-- {
				with := ways[j][rank:]
				for s, w := range ways[j-1] {
					with[s] += w
				}
			}
		}
	}
	total := numeric.Sum(ways[k])
	return numeric.Sum(ways[k][:observed+1]) / total, numeric.Sum(ways[k][observed:]) / total
}
