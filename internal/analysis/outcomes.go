package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// A Range is the lowest and the highest value that an outcome could take. The zero Range is unknown.
type Range = stats.Scale

func unitRange() Range { return Range{Low: 0, High: 1} }

// aligned holds outcomes by slot and item. A slot is a cell, or one of the columns that were read in a cell.
type aligned struct {
	*table.Grid
	units
	scale
	gaps []int // by slot, the outcomes that are missing
}

// alignOutcomes reads outcome columns, and aligns them across n cells.
func alignOutcomes(t *table.Table, o Options, cells []int, n int, names ...string) (*aligned, error) {
	a, columns, err := readOutcomes(t, o, cells, n, names...)
	if err := cmp.Or(checkItem(o.Unit, n), err); err != nil {
		return nil, err
	}
	return a, a.align(t, o, cells, n, columns...)
}

// readOutcomes is the first half of alignOutcomes. It refuses values that lie outside o.scale.
func readOutcomes(t *table.Table, o Options, cells []int, n int, names ...string) (*aligned, [][]float64, error) {
	columns, err := outcomes(t, cells, names...)
	if err != nil {
		return nil, nil, err
	}
	a := &aligned{gaps: make([]int, n*len(names))}
	a.observed = stats.Extent(columns...)
	for c, values := range columns {
		if o.fill != nil {
			values = slices.Clone(values)
		}
		for i, v := range values {
			slot := c
			if cells != nil {
				slot += cells[i] * len(names)
			}
			switch {
			case slot < 0:
			case math.IsNaN(v) && o.fill != nil:
				values[i] = o.fill(slot)
			case math.IsNaN(v):
				a.gaps[slot]++
			case o.scale.Known() && (v < o.scale.Low || v > o.scale.High):
				return nil, nil, t.BadCell(i, names[c], "%s lies outside --range %s,%s; widen the range, "+
					"or leave the cell empty if it marks a failure",
					table.FormatNumber(v), table.FormatNumber(o.scale.Low), table.FormatNumber(o.scale.High))
			}
		}
		columns[c] = values
	}
	a.Range = o.scale.For(a.observed)
	if o.Count != "" && !o.scale.Known() && looksLikeRates(columns, a.observed) {
		return nil, nil, fault.Usage("column %q seems to hold rates, and --count would take each for so many items "+
			"with just that score, which gives far too narrow an interval; give the numbers of items with --n, "+
			"or if these are single items' scores, give their --range", names[0])
	}
	return a, columns, nil
}

// looksLikeRates reports whether values could be shares or percentages, and are no small whole grades.
func looksLikeRates(columns [][]float64, observed Range) bool {
	const mostGrades = 10
	fraction := func(v float64) bool { return math.Abs(v-math.Round(v)) > 0 }
	hasFraction := slices.ContainsFunc(columns, func(c []float64) bool { return slices.ContainsFunc(c, fraction) })
	return observed.Low >= 0 && observed.High <= 100 && (hasFraction || observed.High > mostGrades)
}

func (a *aligned) align(t *table.Table, o Options, cells []int, n int, columns ...[]float64) (err error) {
	if o.fill != nil { // a blank row that was dropped may have been run again
		o.Average = len(o.Item) > 0
	}
	if a.Grid, err = t.Align(o.Unit, cells, n, columns...); err == nil {
		a.units, err = unitsOf(t, a.Grid, o)
	}
	return err
}

// outcomes reads columns that will be averaged, so it refuses an infinity in any row that cells, which
// may be nil, does not leave out. The rows that it does are NaN.
func outcomes(t *table.Table, cells []int, names ...string) ([][]float64, error) {
	used := t
	var rows []int
	if slices.Contains(cells, table.LeftOut) {
		rows = indicesWhere(len(cells), func(i int) bool { return cells[i] != table.LeftOut })
		used = t.Take(rows)
	}
	columns := make([][]float64, len(names))
	for c, name := range names {
		values, err := used.Outcomes(name)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(values, func(v float64) bool { return math.IsInf(v, 0) }); i >= 0 {
			return nil, used.Errorf(i, "column %q: an infinite value has no mean; "+
				"cap it, or drop it with --where '%[1]s!=%s'",
				name, table.FormatNumber(values[i]))
		}
		if columns[c] = values; used != t {
			columns[c] = absent(t.Len())
			for k, i := range rows {
				columns[c][i] = values[k]
			}
		}
	}
	return columns, nil
}

// absent returns the outcomes of n items that have none.
func absent(n int) []float64 { return numeric.Repeat(math.NaN(), n) }

// A scale is what is known of the values that an outcome could take.
type scale struct {
	Range          // as given, or else [0, 1] if every value lies there, or else unbounded
	observed Range // the sample's extremes
}

// ends returns the range, or the sample's extremes where that is not known.
func (s scale) ends() Range {
	if s.Known() {
		return s.Range
	}
	return s.observed
}

// binary reports whether outcomes can only be 0 or 1. On a scale to 100, a sample may have no others by chance.
func (s scale) binary(columns ...[]float64) bool {
	return s.Range == unitRange() && numeric.IsBinary(columns...)
}

// checkMargin refuses a margin that any data would lie within, such as one meant in percentage points.
func (s scale) checkMargin(margin float64) error {
	switch {
	case !s.Known() || margin < s.Width():
		return nil
	case s.Range == unitRange():
		return fault.Usage("--margin %s spans all of an outcome that lies within [0, 1]; "+
			"give it as a proportion, such as 0.05 for 5 points, or give a wider --range",
			phrase.Short(margin))
	}
	return fault.Usage("--margin %s spans all of --range; give it in the outcome's units", phrase.Short(margin))
}

// marginOr returns the margin that was given, or 0.05 where the outcome is a proportion.
func (s scale) marginOr(margin float64, outcome string) (float64, error) {
	if span := s.ends(); margin == 0 && (span.Low < 0 || span.High > 1) {
		return 0, fault.Usage("column %q runs from %s to %s, beyond [0, 1], so give --margin: "+
			"the smallest swing that would matter, in its units",
			outcome, phrase.Short(span.Low), phrase.Short(span.High))
	}
	margin = cmp.Or(margin, 0.05)
	return margin, s.checkMargin(margin)
}

// withTruth returns the judge's columns followed by those of the true outcomes, which are blank in most rows.
// A judge may fail on one kind of item, so a blank score is not dropped. It becomes the mean score, which the
// correction allows for.
func (a *aligned) withTruth(
	t *table.Table, o Options, cells []int, n int, judged [][]float64, names ...string,
) ([][]float64, error) {
	truth, columns, err := readOutcomes(t, o, cells, n, names...)
	if err != nil {
		return nil, err
	}
	if a.Known() != truth.Known() && max(a.observed.Width(), truth.observed.Width()) > 2 {
		return nil, fault.Usage("the judge's scores run from %s to %s, and the true values from %s to %s; "+
			"put them on one scale with --let, as in 'share=score/100', or give their --range",
			phrase.Short(a.observed.Low), phrase.Short(a.observed.High),
			phrase.Short(truth.observed.Low), phrase.Short(truth.observed.High))
	}
	a.observed = Range(stats.Hull(stats.Interval(a.observed), stats.Interval(truth.observed)))
	a.Range = o.scale.For(a.observed)
	for c, scores := range judged {
		mean := meanPresent(scores)
		judged[c] = slices.Clone(scores)
		for i, score := range scores {
			if math.IsNaN(score) {
				judged[c][i] = mean
			}
		}
	}
	clear(a.gaps)
	return slices.Concat(judged, columns), nil
}
