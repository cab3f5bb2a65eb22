package analysis

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// A dose of 0 adds nothing whatever the direction or layer, so authors run it once, and store it under a
// name of its own or under none. This file finds those rows for the directions and groups that lack them.

// sweepRows are the rows of a sweep, with each one's dose and direction.
type sweepRows struct {
	*table.Table
	dose      []float64
	direction directions
	steered   []bool // by direction: it has a dose other than 0
	atZero    []bool // by direction: it has dose 0
}

// readSweepRows reads a group's rows. If they lack an unsteered run, it is taken from the rows that
// belong to no group. borrowed says whether the real direction's dose 0 was stored as anything else.
func readSweepRows(t *table.Table, spec DoseSpec) (rows sweepRows, borrowed bool, err error) {
	rows, err = labelSweepRows(t, spec)
	if err != nil || rows.atZero[0] {
		return rows, false, err
	}
	if rows.baseline() != nil {
		return rows, true, nil
	}
	all := t.Unassigned()
	if all.Len() == t.Len() {
		return rows, false, nil
	}
	// The other rows' doses are not this group's to refuse, so they are matched and not parsed.
	doses, errDoses := all.Texts(spec.Dose)
	if errDoses != nil {
		return rows, false, errDoses
	}
	direction, err := readDirections(all, spec.Direction) // the group's own keep their numbers
	if err != nil {
		return rows, false, err
	}
	lent := func(i int) bool {
		d := direction.of[i]
		hasOwn := d >= 0 && d < len(rows.atZero) && rows.atZero[d]
		return table.MatchKey(doses[i]) == "0" && !hasOwn
	}
	rows, err = labelSweepRows(all.Filter(func(i int) bool { return i < t.Len() || lent(i) }), spec)
	return rows, err == nil && (rows.atZero[0] || rows.baseline() != nil), err
}

func labelSweepRows(t *table.Table, spec DoseSpec) (rows sweepRows, err error) {
	rows.Table = t
	if rows.dose, err = t.Numbers(spec.Dose); err != nil {
		return rows, err
	}
	if stats.Extent(rows.dose) == (Range{}) {
		return rows, noGroup{errFewDoses(spec, 1)}
	}
	if rows.direction, err = readDirections(t, spec.Direction); err != nil {
		return rows, err
	}
	n := len(rows.direction.names)
	rows.steered, rows.atZero = make([]bool, n), make([]bool, n)
	for i, d := range rows.direction.of {
		switch {
		case d < 0 || math.IsNaN(rows.dose[i]):
		case rows.dose[i] == 0:
			rows.atZero[d] = true
		default:
			rows.steered[d] = true
		}
	}
	return rows, nil
}

func errFewDoses(spec DoseSpec, n int) error {
	return fmt.Errorf("a sweep needs at least 2 doses, and column %q has %d; check --dose and --where", spec.Dose, n)
}

// onlyBaseline reports whether row i is an unsteered run stored apart: at dose 0, with no direction or
// with one that has no other dose.
func (r sweepRows) onlyBaseline(i int) bool {
	d := r.direction.of[i]
	return r.dose[i] == 0 && (d == table.Missing || d > 0 && !r.steered[d])
}

// baseline returns the rows that are only a baseline.
func (r sweepRows) baseline() (rows []int) {
	for i := range r.dose {
		if r.onlyBaseline(i) {
			rows = append(rows, i)
		}
	}
	return rows
}

// adoptBaseline gives the real direction the rows that are only a baseline, if it lacks dose 0. An item
// may be stored there several times, as when each run's file repeats it. The copies must agree, unless
// repeats are averaged.
func (r sweepRows) adoptBaseline(outcome string, u table.Unit) error {
	rows := r.baseline()
	if r.atZero[0] || rows == nil {
		return nil
	}
	baseline := r.Take(rows)
	values, err := baseline.Outcomes(outcome)
	if err != nil {
		return err
	}
	items, n, err := baseline.IDs(u.Item...)
	if err != nil {
		return err
	}
	first := slices.Repeat([]int{-1}, max(1, n))
	for k, item := range items {
		switch {
		case u.Average || item < 0 || math.IsNaN(values[k]): // these are averaged, or counted as dropped
		case first[item] < 0:
			first[item] = k
		case values[first[item]] == values[k]:
			continue
		case len(u.Item) == 0:
			return errTwoRates(baseline, first[item], k)
		default:
			return baseline.Errorf(k, "the rows at dose 0 disagree: this item has %s here and %s at %s; "+
				"keep one unsteered run with --where, or average them with --repeats mean",
				table.FormatNumber(values[k]), table.FormatNumber(values[first[item]]), baseline.Place(first[item]))
		}
		r.direction.of[rows[k]] = 0
	}
	return nil
}
