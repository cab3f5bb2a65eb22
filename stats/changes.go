package stats

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/numeric"
)

// Changes summarises N pairs of 0/1 outcomes: Gains went from 0 to 1 and Losses from 1 to 0. The
// difference in proportions is (Gains − Losses)/N. Its methods return an error for counts that are
// negative or exceed N, and for N = 0.
type Changes struct{ Gains, Losses, N int }

func (c Changes) valid() error {
	if c.N < 1 || c.Gains < 0 || c.Losses < 0 || c.Gains > c.N-c.Losses {
		return fmt.Errorf("%d gains and %d losses cannot come from %d pairs", c.Gains, c.Losses, c.N)
	}
	return nil
}

// McNemar tests for no difference, by an exact binomial test that gains and losses are equally likely
// (McNemar 1947). Greater looks for more gains. P is 1 where nothing changed.
func (c Changes) McNemar(alt Alternative) (Test, error) {
	if err := c.valid(); err != nil {
		return Test{}, err
	}
	atLeast := func(k, others int) float64 {
		if k == 0 {
			return 1
		}
		return mathext.RegIncBeta(float64(k), float64(others+1), 0.5)
	}
	return Test{P: alt.P(atLeast(c.Losses, c.Gains), atLeast(c.Gains, c.Losses)), Exact: true}, nil
}

// Tango returns the score interval for the difference in proportions (Tango 1998). It stays within
// [−1, 1], and keeps its coverage and a positive width when few pairs or none changed.
func (c Changes) Tango(level float64) (Interval, error) {
	if err := cmp.Or(c.valid(), check.Fraction("the level", level)); err != nil {
		return Interval{}, err
	}
	z, observed := numeric.Z(level), float64(c.Gains-c.Losses)/float64(c.N)
	kept := func(delta float64) bool { return math.Abs(c.score(delta)) <= z }
	return Interval{numeric.Boundary(observed, -1, kept), numeric.Boundary(observed, 1, kept)}, nil
}

// Equivalence returns the p-value of two one-sided score tests that the difference in proportions
// lies within ±margin (Tango 1998). The margin must lie between 0 and 1.
func (c Changes) Equivalence(margin float64) (float64, error) {
	if err := cmp.Or(c.valid(), check.Fraction("the margin of a proportion", margin)); err != nil {
		return 0, err
	}
	return numeric.UpperTail(min(c.score(-margin), -c.score(margin)), math.Inf(1)), nil
}

// score is Tango's statistic against a true difference of delta.
func (c Changes) score(delta float64) float64 {
	n, gains, losses := float64(c.N), float64(c.Gains), float64(c.Losses)
	// The likeliest probability of a loss, given delta, is a root of this quadratic.
	a, b, k := 2*n, (2*n-gains+losses)*delta-gains-losses, -losses*delta*(1-delta)
	loss := (math.Sqrt(max(0, b*b-4*a*k)) - b) / (2 * a)
	return (gains - losses - n*delta) / math.Sqrt(n*max(0, 2*loss+delta*(1-delta)))
}
