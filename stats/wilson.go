package stats

import (
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/numeric"
)

// Wilson returns the score interval for a proportion of successes in n trials (Wilson 1927), without
// a continuity correction: the proportions that a score test would not reject. It stays within
// [0, 1] and never has zero width. The counts may be fractions, as effective sample sizes are.
//
// It is an error unless 0 ≤ successes ≤ n and n > 0.
func Wilson(successes, n, level float64) (Interval, error) {
	if err := check.Fraction("the level", level); err != nil {
		return Interval{}, err
	}
	if check.Positive("n", n) != nil || !(successes >= 0 && successes <= n) {
		return Interval{}, fmt.Errorf("%v successes in %v trials is not a proportion", successes, n)
	}
	z := numeric.Z(level)
	lower := func(k float64) float64 {
		if k == 0 {
			return 0
		}
		return (k + z*z/2 - z*math.Sqrt(k*(n-k)/n+z*z/4)) / (n + z*z)
	}
	return Interval{lower(successes), 1 - lower(n-successes)}, nil
}
