package analysis

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/stats"
)

// A Comparison is how one arm differs from the reference.
type Comparison struct {
	Diff, MDE   result.Row
	Equivalence *result.Row
}

// compare prints a difference. named gives its other rows its term, to tell them from another's.
func (o Options) compare(term string, s stats.Summary, named bool) (c Comparison, err error) {
	c.Diff, c.Equivalence = o.row("diff", term, s), o.equivalenceRow(s)
	c.MDE, err = mdeRow("", s.SE, c.Diff.N, o)
	if named {
		if c.MDE.Term = term; c.Equivalence != nil {
			c.Equivalence.Term = term
		}
	}
	return c, err
}

// comparisonRows lists the comparisons a statistic at a time.
func comparisonRows(comparisons []Comparison) []result.Row {
	var diffs, mdes []*result.Row
	for _, c := range comparisons {
		diffs, mdes = append(diffs, &c.Diff), append(mdes, &c.MDE)
	}
	return present(slices.Concat(diffs, mdes, equivalences(comparisons))...)
}

func equivalences(comparisons []Comparison) (tests []*result.Row) {
	for _, c := range comparisons {
		tests = append(tests, c.Equivalence)
	}
	return tests
}

// Corrections are the rows that say what true labels did to a judge's estimates.
type Corrections struct{ Bias, Worth []result.Row }

func (c *Corrections) rows() []result.Row { return slices.Concat(c.Bias, c.Worth) }

// correct estimates a contrast of the judge's scores with the help of the true values, and records its rows.
func (c *Corrections) correct(term string, judge, truth []stats.Term, u units, o Options) (stats.Summary, error) {
	corrected, err := stats.Corrected(judge, truth, u.design(o), o.stats())
	bias := o.row("judge_bias", term, corrected.Bias)
	bias.Method = "judge − truth, on the items that have both; " + bias.Method
	worth := result.New("labels_worth", term, math.Floor(corrected.Labels))
	worth.N, worth.Method = bias.N, "how many true labels alone would be as precise as these n with the judge"
	c.Bias, c.Worth = append(c.Bias, bias), append(c.Worth, worth)
	return corrected.Summary, err
}

func oneMean(values []float64) []stats.Term { return []stats.Term{{Weight: 1, After: values}} }

func difference(reference, other []float64) []stats.Term {
	return []stats.Term{{Weight: -1, After: reference}, {Weight: 1, After: other}}
}
