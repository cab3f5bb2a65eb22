package stats

import (
	"cmp"
	"fmt"
	"math"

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
	if c.Gains+c.Losses == 0 {
		return Test{P: 1, Exact: true}, nil
	}
	return Binomial(Proportion{c.Gains, c.Gains + c.Losses}, 0.5, alt)
}

// Summary returns the difference in proportions with Tango's score interval (1998) and McNemar's exact p. The
// interval stays within [−1, 1], and keeps its coverage and a positive width when few pairs or none changed.
// Equivalence is tested by the same score.
func (c Changes) Summary(o Options) (Summary, error) {
	o, err := o.Checked()
	if err := cmp.Or(c.valid(), err); err != nil {
		return Summary{}, err
	}
	if o.Textbook {
		counts := Design{Counts: []int{c.Gains, c.Losses, c.N - c.Gains - c.Losses}}
		return Paired([]float64{0, 1, 0}, []float64{1, 0, 0}, counts, o)
	}
	n, changed := float64(c.N), float64(c.Gains+c.Losses)
	value := float64(c.Gains-c.Losses) / n
	tango := Pivot{value, math.Sqrt(max(0, changed/n-value*value) / (n - 1)), math.Inf(1), func(z float64) Interval {
		kept := func(delta float64) bool { return math.Abs(c.score(delta)) <= z }
		return Interval{numeric.Boundary(value, -1, kept), numeric.Boundary(value, 1, kept)}
	}}
	s := tango.Summary(c.N, "Tango", o.Level)
	if o.Margin > 0 {
		s.Equivalence = numeric.UpperTail(min(c.score(-o.Margin), -c.score(o.Margin)), math.Inf(1))
	}
	test, err := c.McNemar(o.Alternative)
	s.SetTest("McNemar", test, 0, o)
	return s, err
}

// score is Tango's statistic against a true difference of delta.
func (c Changes) score(delta float64) float64 {
	n, gains, losses := float64(c.N), float64(c.Gains), float64(c.Losses)
	// The likeliest probability of a loss, given delta, is a root of this quadratic.
	a, b, k := 2*n, (2*n-gains+losses)*delta-gains-losses, -losses*delta*(1-delta)
	loss := (math.Sqrt(max(0, b*b-4*a*k)) - b) / (2 * a)
	return (gains - losses - n*delta) / math.Sqrt(n*max(0, 2*loss+delta*(1-delta)))
}
