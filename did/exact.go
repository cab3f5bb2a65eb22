package did

import (
	"cmp"
	"fmt"
	"math"
	"sort"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/numeric"
)

// ExactPower returns the probability that McNemar's exact two-sided test, at α = 1 − level, finds a true difference
// of effect on the side where it lies. There are n pairs of 0/1 outcomes, of which a share discordance differ. It sums
// over the number of pairs that differ in a sample, and takes time in proportion to the root of that.
//
// It is an error unless n ≥ 1, 0 ≤ effect ≤ discordance, 0 < discordance ≤ 1 and level lies between 0 and 1.
func ExactPower(n int, discordance, effect, level float64) (float64, error) {
	if err := cmp.Or(check.Fraction("the level", level), check.Positive("n", float64(n))); err != nil {
		return 0, err
	}
	if !(effect >= 0 && effect <= discordance && discordance > 0 && discordance <= 1) {
		return 0, fmt.Errorf("a difference of %v needs at least that share of pairs to differ, and %v do",
			effect, discordance)
	}
	atLeast := func(k, trials int, p float64) float64 {
		return mathext.RegIncBeta(float64(k), float64(trials-k+1), p)
	}
	gain, tail := (1+effect/discordance)/2, (1-level)/2*(1+1e-12)
	differing := distuv.Binomial{N: float64(n), P: discordance}
	reach := 7*differing.StdDev() + 7
	first, last := max(1, int(differing.Mean()-reach)), min(n, int(differing.Mean()+reach))
	gains, power := 1+sort.Search(first, func(k int) bool { return atLeast(k+1, first, 0.5) <= tail }), 0.0
	for m := first; m <= last; m++ {
		for gains <= m && atLeast(gains, m, 0.5) > tail { // the fewest that are significant, which never falls
			gains++
		}
		if gains <= m && discordance < 1 {
			power += differing.Prob(float64(m)) * atLeast(gains, m, gain)
		} else if gains <= m && m == n {
			power = atLeast(gains, m, gain)
		}
	}
	return power, nil
}

// ExactMDE returns the smallest effect at which ExactPower reaches power, or NaN if none does. It fails as that does.
func ExactMDE(n int, discordance, level, power float64) (float64, error) {
	most, err := ExactPower(n, discordance, discordance, level)
	if err := cmp.Or(err, check.Fraction("the power", power)); err != nil || most < power {
		return math.NaN(), err
	}
	if guess, err := MDE(math.Sqrt(discordance/float64(n)), level, power); float64(n)*discordance > manyPairs {
		return guess, err
	}
	return numeric.Boundary(discordance, 0, func(effect float64) bool {
		reached, _ := ExactPower(n, discordance, effect, level)
		return reached >= power
	}), nil
}

// manyPairs is the number of differing pairs beyond which the normal formula is within 0.3% of the exact result.
const manyPairs = 200_000

// ExactSampleSize returns the number of pairs at which ExactPower comes to reach power. It fails as that and
// SampleSize do.
func ExactSampleSize(discordance, effect, level, power float64) (int, error) {
	_, errEffect := ExactPower(1, discordance, effect, level)
	guess, err := SampleSize(math.Sqrt(discordance), effect, level, power)
	if err := cmp.Or(errEffect, err); err != nil || float64(guess)*discordance > manyPairs {
		return guess, err
	}
	enough := func(n int) bool {
		reached, _ := ExactPower(max(1, n), discordance, effect, level)
		return reached >= power
	}
	for !enough(guess) {
		guess *= 2
	}
	return sort.Search(guess, enough), nil
}
