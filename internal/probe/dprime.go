package probe

import "math"

// dPrime returns the difference of the classes' mean scores in units of their common standard deviation.
// Unlike the AUROC, it goes on rising once the classes no longer overlap. Both come from the regression of
// the scores on the class and the strata, which also serves where a stratum is one pair of rows. Strata is
// nil or numbered from 0. Scores that never vary within a stratum give 0.
func dPrime[F float32 | float64](scores []F, positive []bool, strata []int) float64 {
	d := Design{Positive: positive, Strata: strata}
	type stratum struct{ n, positives, sum float64 }
	totals := make([]stratum, d.cells()/2)
	for i, score := range scores {
		s := &totals[d.stratum(i)]
		s.n, s.positives, s.sum = s.n+1, s.positives+float64(d.class(i)), s.sum+float64(score)
	}
	var classSquares, df float64
	shares, means := make([]float64, len(totals)), make([]float64, len(totals))
	for k, s := range totals {
		if s.positives > 0 && s.positives < s.n {
			shares[k], means[k] = s.positives/s.n, s.sum/s.n
			classSquares, df = classSquares+s.positives*(1-shares[k]), df+s.n-1
		}
	}
	var products, squares float64
	for i, score := range scores {
		if k := d.stratum(i); shares[k] > 0 {
			deviation := float64(score) - means[k]
			products += deviation * (float64(d.class(i)) - shares[k])
			squares += deviation * deviation
		}
	}
	if squares == 0 {
		return 0
	}
	// What float32 scores cannot resolve counts as spread, so that rounding never decides a rank.
	const resolution = 1e-8
	gap := products / classSquares
	return gap / math.Sqrt(max(squares-gap*products, resolution*squares)/max(1, df-1))
}

// DPrime returns the d′ of the scored rows, within strata.
func (f *Fit) DPrime() float64 {
	rows := f.design.Scored()
	scored := f.design.take(rows)
	return dPrime(pick(f.Scores, rows), scored.Positive, scored.Strata)
}
