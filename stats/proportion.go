package stats

import (
	"cmp"
	"fmt"

	"github.com/sbstat/sbstat/internal/check"
)

// A Proportion is Successes in N independent trials. The functions that take one return an error unless
// 0 ≤ Successes ≤ N and 1 ≤ N ≤ 10¹².
type Proportion struct{ Successes, N int }

func (p Proportion) valid() error {
	if p.N < 1 || float64(p.N) > 1e12 || p.Successes < 0 || p.Successes > p.N {
		return fmt.Errorf("%d successes in %d trials is not a proportion of 1 to 10¹² trials", p.Successes, p.N)
	}
	return nil
}

// Binomial is the exact test that the true proportion is null, which must lie between 0 and 1. The
// two-sided p is the probability of all counts that are no likelier than the observed one, as in R's
// binom.test and scipy's binomtest. It takes time in proportion to √N.
func Binomial(p Proportion, null float64, alt Alternative) (Test, error) {
	if err := cmp.Or(p.valid(), check.Fraction("the proportion tested against", null)); err != nil {
		return Test{}, err
	}
	n, odds := float64(p.N), null/(1-null)
	counts := unimodal{
		most: p.N, mode: min(p.N, int((n+1)*null)),
		next: func(k float64) float64 { return (n - k) / (k + 1) * odds },
	}
	return counts.test(p.Successes, alt), nil
}

// Fisher is the exact test that two independent proportions are equal, given their total of successes
// (Fisher 1935). Greater looks for a larger proportion in other. The two-sided p is the probability of
// all tables that are no likelier than the observed one, as in R's fisher.test and scipy's
// fisher_exact. It is conservative in small samples, and takes time in proportion to √N.
func Fisher(reference, other Proportion, alt Alternative) (Test, error) {
	if err := cmp.Or(reference.valid(), other.valid()); err != nil {
		return Test{}, err
	}
	total := reference.Successes + other.Successes
	m, n, s := float64(reference.N), float64(other.N), float64(total)
	counts := unimodal{
		least: max(0, total-reference.N), most: min(total, other.N), mode: int((n + 1) * (s + 1) / (m + n + 2)),
		next: func(k float64) float64 { return (n - k) * (s - k) / ((k + 1) * (m - s + k + 1)) },
	}
	counts.mode = min(max(counts.mode, counts.least), counts.most) // rounding can carry it past an end
	return counts.test(other.Successes, alt), nil
}

// unimodal is a distribution of the counts from least to most, whose probabilities fall away from mode.
type unimodal struct {
	least, most, mode int
	next              func(k float64) float64 // P(k + 1)/P(k)
}

// each visits the counts with their probabilities relative to the mode's, until those are too small for
// a float64. Ratios keep their precision at any N, where differences of log factorials lose it.
func (u unimodal) each(visit func(k int, weight float64)) {
	const negligible = 1e-305
	visit(u.mode, 1)
	for k, weight := u.mode, 1.0; k < u.most && weight > negligible; k++ {
		weight *= u.next(float64(k))
		visit(k+1, weight)
	}
	for k, weight := u.mode, 1.0; k > u.least && weight > negligible; k-- {
		weight /= u.next(float64(k - 1))
		visit(k-1, weight)
	}
}

func (u unimodal) test(observed int, alt Alternative) Test {
	const ties = 1e-7 // probabilities this close are equal on paper
	var own, all, extreme float64
	u.each(func(k int, weight float64) {
		if k == observed {
			own = weight
		}
	})
	u.each(func(k int, weight float64) {
		all += weight
		inTail := alt == Less && k <= observed || alt == Greater && k >= observed
		if inTail || alt == TwoSided && weight <= own*(1+ties) {
			extreme += weight
		}
	})
	return Test{P: extreme / all, Exact: true}
}
