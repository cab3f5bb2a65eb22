package stats

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mathext"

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
	return wilson(successes, n, numeric.Z(level)), nil
}

func wilson(k, n, z float64) Interval {
	lower := func(k float64) float64 {
		if k == 0 {
			return 0
		}
		return k * k / n / (k + z*z/2 + z*math.Sqrt(k*(n-k)/n+z*z/4))
	}
	return Interval{lower(k), 1 - lower(n-k)}
}

// Summary returns the proportion with Wilson's interval and, if o.Against is set, the exact Binomial test.
//
// Wilson's interval covers as little as 84% where an event is rare. So with 1 to 3 successes in 20 trials or more,
// the lower limit is the exact one-sided one, and likewise the upper for failures (Brown, Cai and DasGupta 2001).
func (p Proportion) Summary(o Options) (Summary, error) {
	o, err := o.Checked()
	if err := cmp.Or(p.valid(), err); err != nil {
		return Summary{}, err
	}
	if o.Textbook {
		return Mean([]float64{0, 1}, Design{Counts: []int{p.N - p.Successes, p.Successes}}, o)
	}
	score := rateSum{{1, p}}.pivot()
	s := score.Summary(p.N, "Wilson", o.Level)
	rareLimit := func(events int) float64 {
		if events < 1 || events > 3 || p.N < 20 {
			return 1
		}
		s.Method = "Wilson, exact on the side of the rare outcome"
		return mathext.InvRegIncBeta(float64(events), float64(p.N-events+1), o.Alpha())
	}
	s.Low, s.High = min(s.Low, rareLimit(p.Successes)), max(s.High, 1-rareLimit(p.N-p.Successes))
	if s.Absence = s.Interval; o.Against == nil {
		return s, nil
	}
	if o.Margin > 0 {
		s.Equivalence = score.Equivalence(*o.Against, o.Margin)
	}
	test, err := Binomial(p, *o.Against, o.Alternative)
	s.SetTest(fmt.Sprintf("binomial against %v", *o.Against), test, *o.Against, o)
	return s, err
}

// A Rate is a proportion with its weight in a sum.
type Rate struct {
	Weight float64
	Proportion
}

// Rates returns a weighted sum of independent proportions: a difference, a difference of differences or a slope.
//
// Each proportion's distance to its own Wilson limit, on the side that moves the sum the same way, stands for its
// error, and these add in squares. For a difference that is method 10 of Newcombe (1998), and p is Fisher's exact
// one. Otherwise p comes from the interval. The sum moves in steps, which lets equivalence pass too often, so that
// test takes a quarter of the largest step off the margin. It is an error if there is no rate, or one is no Proportion.
func Rates(rates []Rate, o Options) (Summary, error) {
	o, err := o.Checked()
	n := 0
	for _, r := range rates {
		n, err = n+r.N, cmp.Or(err, r.valid(), check.Finite([]float64{r.Weight}))
	}
	if err != nil || n == 0 {
		return Summary{}, cmp.Or(err, errors.New("there are no rates to add"))
	}
	pivot := rateSum(rates).pivot()
	s, name := pivot.Summary(n, "Newcombe, as independent samples", o.Level), fromInterval
	if o.Textbook {
		pivot, name = rateSum(rates).estimate().Pivot(), "t"
		s.SetNamed("Welch", pivot.Interval(o.Level))
	}
	test := Test{P: pivot.P(0, o.Alternative)}
	if len(rates) == 2 && rates[0].Weight < 0 && rates[0].Weight == -rates[1].Weight && !o.Textbook {
		test, err = Fisher(rates[0].Proportion, rates[1].Proportion, o.Alternative)
		name = "Fisher"
	}
	if margin := o.Margin; margin > 0 {
		for _, r := range rates {
			if !o.Textbook {
				margin = min(margin, o.Margin-math.Abs(r.Weight)/float64(r.N)/4)
			}
		}
		s.Equivalence = pivot.Equivalence(0, margin)
	}
	s.SetTest(name, test, 0, o)
	return s, err
}

type rateSum []Rate

// estimate gives what the same data would as rows of 0 and 1. Its SE is NaN if an N is 1.
func (s rateSum) estimate() Estimate {
	parts, variances, dfs := make([]float64, len(s)), make([]float64, len(s)), make([]float64, len(s))
	for i, r := range s {
		p := float64(r.Successes) / float64(r.N)
		parts[i], dfs[i] = r.Weight*float64(r.Successes)/float64(r.N), float64(r.N-1)
		variances[i] = r.Weight * r.Weight * p * (1 - p) / dfs[i]
	}
	return Estimate{numeric.Sum(parts), math.Sqrt(numeric.Sum(variances)), numeric.Satterthwaite(variances, dfs)}
}

func (s rateSum) pivot() Pivot {
	e := s.estimate()
	return Pivot{e.Value, e.SE, math.Inf(1), func(z float64) Interval {
		var down, up float64
		for _, r := range s {
			k, n := float64(r.Successes), float64(r.N)
			own := wilson(k, n, z)
			a, b := r.Weight*(own.Low-k/n), r.Weight*(own.High-k/n)
			down, up = math.Hypot(down, min(a, b)), math.Hypot(up, max(a, b))
		}
		return Interval{e.Value - down, e.Value + up}
	}}
}
