package analysis

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
)

// An outcome need not be missing at random: a judge fails on just the replies that steering broke. Estimates leave
// such items out. A verdict or a claim of equivalence stands only if it also does when the analysis is run again
// with each missing outcome at the end of the scale that is worst for it.

// filled returns the options for such a run. high says which slots get the upper end.
func (o Options) filled(s scale, high func(slot int) bool) Options {
	ends := s.ends()
	o.Progress = nil
	o.fill = func(slot int) float64 {
		if high(slot) {
			return ends.High
		}
		return ends.Low
	}
	return o
}

// expect takes an item that has any of the slots to belong in all. Its row in another may have been dropped before
// the table was read, so that outcome counts as missing too.
func (a *aligned) expect(o Options, slots ...int) {
	lacking := make([]int, len(slots))
	for item := range a.Items() {
		if !slices.ContainsFunc(slots, func(slot int) bool { return !math.IsNaN(a.Values[slot][item]) }) {
			continue
		}
		for k, slot := range slots {
			if value := &a.Values[slot][item]; math.IsNaN(*value) && o.fill != nil {
				*value = o.fill(slot)
			} else if math.IsNaN(*value) {
				lacking[k]++
			}
		}
	}
	for k, slot := range slots {
		a.gaps[slot] = max(a.gaps[slot], lacking[k]) // the blank ones have been counted
	}
}

// missing returns the number of outcomes that are.
func (a *aligned) missing() (n int) {
	for _, gaps := range a.gaps {
		n += gaps
	}
	return n
}

// boundEquivalence raises the p of each test of equivalence to what it is with the blank outcomes filled either way.
// raises says in which slots a higher outcome raises the estimates, and rerun analyses the same table again.
func boundEquivalence[R Result](
	tests []*result.Row, a *aligned, o Options, raises func(slot int) bool, rerun func(Options) (R, error),
) error {
	tests = slices.DeleteFunc(tests, func(test *result.Row) bool { return test == nil })
	if len(tests) == 0 || a.missing() == 0 {
		return nil
	}
	for _, upwards := range []bool{true, false} {
		r, err := rerun(o.filled(a.scale, func(slot int) bool { return raises(slot) == upwards }))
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
