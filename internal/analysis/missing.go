package analysis

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/sampling"
)

// An outcome need not be missing at random: a judge fails on just the replies that steering broke. Estimates leave
// such items out. A verdict or a claim of equivalence stands only if it also does when the analysis is run again
// with each missing outcome at the end of the scale that is worst for it.

// filled returns the options for such a run. high says which slots get the upper end. A scale that is not known
// reaches from the sample's far extreme as many margins as it does for any claim of absence.
func (o Options) filled(s scale, margin float64, high func(slot int) bool) Options {
	ends := s.ends()
	if room := sampling.LeastMargins*margin - ends.Width(); room > 0 && !s.Known() {
		ends = Range{Low: ends.Low - room, High: ends.High + room}
	}
	o.Progress = nil
	o.fill = func(slot int) float64 {
		if high(slot) {
			return ends.High
		}
		return ends.Low
	}
	return o
}

// expect takes an item that has any of the slots to belong in all, with as many repeats in each. Its rows may have been
// dropped before the table was read, so those outcomes count as missing too.
func (a *aligned) expect(o Options, slots ...int) { a.expectAs(o, slots, slots) }

// expectAs is expect, but takes the number of repeats from some of the slots only. It fills only values that
// Align has averaged, which are never the table's own.
func (a *aligned) expectAs(o Options, slots, models []int) {
	if a.Repeats == nil && !numeric.HasNaN(a.Values...) {
		return
	}
	rows := func(slot, item int) float64 {
		if a.Repeats != nil {
			return float64(a.Repeats[slot][item])
		}
		return indicator(!math.IsNaN(a.Values[slot][item]))
	}
	lacking := make([]float64, len(slots))
	for item := range a.Items() {
		expected := indicator(slices.ContainsFunc(slots, func(slot int) bool { return rows(slot, item) > 0 }))
		for _, slot := range models {
			expected = max(expected, rows(slot, item))
		}
		for k, slot := range slots {
			switch has, value := rows(slot, item), &a.Values[slot][item]; {
			case has >= expected || has > 0 && !slices.Contains(models, slot):
			case o.fill == nil:
				lacking[k] += expected - has
			case has == 0:
				*value = o.fill(slot)
			default:
				*value += (o.fill(slot) - *value) * (expected - has) / expected
			}
		}
	}
	for k, slot := range slots {
		a.gaps[slot] = max(a.gaps[slot], int(lacking[k])) // the blank ones have been counted
	}
}

// upTo returns the first n slots.
func upTo(n int) []int { return indicesWhere(n, func(int) bool { return true }) }

// missing returns the number of outcomes that are.
func (a *aligned) missing() (n int) {
	for _, gaps := range a.gaps {
		n += gaps
	}
	return n
}

// boundEquivalence raises the p of each test of equivalence to what it is with the missing outcomes filled either way.
// raises says in which slots a higher outcome raises the estimates, and rerun analyses the same table again.
func boundEquivalence[R Result](
	tests []*result.Row, a *aligned, margin float64, o Options,
	raises func(slot int) bool, rerun func(Options) (R, error),
) error {
	tests = slices.DeleteFunc(tests, func(test *result.Row) bool { return test == nil })
	if len(tests) == 0 || a.missing() == 0 {
		return nil
	}
	for _, upwards := range []bool{true, false} {
		r, err := rerun(o.filled(a.scale, margin, func(slot int) bool { return raises(slot) == upwards }))
		if err != nil {
			return err
		}
		again := slices.DeleteFunc(r.Rows(), func(row result.Row) bool { return row.Statistic != equivalence })
		for k, test := range tests {
			test.P = max(test.P, again[k].P)
		}
	}
	for _, test := range tests {
		test.Method += ", however the " + phrase.Counted(a.missing(), "missing outcome") + " would have come out"
	}
	return nil
}
