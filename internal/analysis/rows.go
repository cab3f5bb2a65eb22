package analysis

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/sbstat/sbstat/did"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// row prints what an estimator returned.
func (o Options) row(statistic, term string, s stats.Summary) result.Row {
	row := result.New(statistic, term, s.Value)
	row.SE, row.Low, row.High, row.P, row.PBound = s.SE, s.Low, s.High, s.P, s.PBound
	if row.N, row.Method = float64(s.N), s.Method; o.unit != "" && s.N > 0 {
		row.Method += "; " + o.unit
	}
	for _, w := range s.Warnings {
		row.Notes.Advise(result.Code(w.Code), w.Finding, w.Advice)
	}
	return row
}

// noItems is the summary of a sample that has none.
func noItems() stats.Summary {
	return stats.Estimate{Value: math.NaN(), SE: math.NaN()}.Pivot().Summary(0, "", 0)
}

// meanOf gives the mean of the values that are present.
func meanOf(values []float64, u units, o Options) (stats.Summary, error) {
	if values, _, u = u.complete(values, values); len(values) == 0 {
		return noItems(), nil
	}
	return stats.Mean(values, u.design(o), o.stats())
}

func meanRow(term string, values []float64, u units, o Options) (result.Row, error) {
	s, err := meanOf(values, u, o)
	return o.row("mean", term, s), err
}

// changeOf gives the mean of after − before, over the items that have both.
func changeOf(before, after []float64, u units, o Options) (stats.Summary, error) {
	if before, after, u = u.complete(before, after); len(after) == 0 {
		return noItems(), nil
	}
	return stats.Paired(before, after, u.design(o), o.stats())
}

// mdeRow gives the minimum detectable effect at a standard error.
func mdeRow(term string, se, n float64, o Options) (row result.Row, err error) {
	row = result.New("mde", term, math.NaN())
	row.N = n
	row.Method = fmt.Sprintf("%s power, two-sided α = %s", phrase.ExactPercent(o.Power), phrase.Short(o.Alpha()))
	if !(se > 0) {
		row.Notes.Add("no_mde", "the data show no spread to base a detectable effect on; "+
			"use `sbstat power` with an assumed one")
		return row, nil
	}
	row.Estimate, err = did.MDE(se, o.Level, o.Power)
	return row, err
}

const equivalence = "equivalence"

// equivalenceRow gives the summary's test that it lies within the margin, or nil if none was asked for.
func (o Options) equivalenceRow(s stats.Summary) *result.Row {
	if o.margin == 0 {
		return nil
	}
	row := result.New(equivalence, "", s.Value)
	row.SE, row.P, row.N = s.SE, s.Equivalence, float64(s.N)
	row.Notes = o.row("", "", s).Notes.Without(Borderline)
	row.Method = "two one-sided tests, margin ±" + phrase.Short(o.margin)
	if s.High-s.Low < 2*o.margin && s.Absence != s.Interval && !o.Significant(row.P) && !o.textbook {
		row.Method += "; so few items or clusters could have missed rare large values that add up to it"
	}
	return &row
}

// contrast writes "other - reference", with a negative or compound reference in brackets.
func contrast(reference, other string) string {
	if strings.HasPrefix(reference, "-") || strings.HasPrefix(reference, "−") || strings.Contains(reference, " - ") {
		reference = "(" + reference + ")"
	}
	return leading(other) + " - " + reference
}

// cellTerm writes "outer|inner".
func cellTerm(outer, inner string) string { return leading(outer) + "|" + inner }

// leading brackets a signed number that starts a term, which a spreadsheet would otherwise take for a formula.
func leading(name string) string {
	if _, isNumber := table.ParseNumber(name); isNumber && strings.IndexAny(name, "+-") == 0 {
		return "(" + name + ")"
	}
	return name
}

// present returns the optional rows that are there.
func present(optional ...*result.Row) (rows []result.Row) {
	for _, row := range optional {
		if row != nil {
			rows = append(rows, *row)
		}
	}
	return rows
}

// errNoItems explains an analysis left with nothing to work on.
func errNoItems(g *table.Grid, lacking string) error {
	if g.Items() == 0 {
		return errors.New("every row lacks a value that the analysis needs; check the columns named")
	}
	return fmt.Errorf("none of the %d items has %s; check --item and the columns named", g.Items(), lacking)
}
