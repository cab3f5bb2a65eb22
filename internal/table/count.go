package table

import (
	"fmt"
	"math"
)

// Counts is Numbers for a column of whole numbers from 0 to most.
func (t *Table) Counts(name string, most float64) ([]float64, error) {
	counts, err := t.Numbers(name)
	for i, count := range counts {
		if !math.IsNaN(count) && (count < 0 || count > most || count != math.Trunc(count)) {
			return nil, t.BadCell(i, name, "%s is no count; it must be a whole number from 0 to %.0f",
				FormatNumber(count), most)
		}
	}
	return counts, err
}

// MostCounted is how many rows a column of counts may stand for in all. A few bytes of input can ask
// for any number, and each costs an analysis what a row that was read does.
const MostCounted = 5_000_000

// Counted returns the table with each row as many times as a column says, and how many rows lack a count.
func (t *Table) Counted(name string) (counted *Table, dropped int, err error) {
	counts, err := t.Counts(name, math.MaxInt64)
	if err != nil {
		return nil, 0, err
	}
	total := 0.0
	for _, count := range counts {
		if math.IsNaN(count) {
			dropped++
		} else {
			total += count
		}
	}
	if total == 0 || total > MostCounted {
		return nil, 0, fmt.Errorf("the counts in column %q add up to %.0f, and the limit is from 1 to %d; "+
			"take some with --where, or leave out --repeats, which needs a row for each", name, total, MostCounted)
	}
	counted = t.Take(nil)
	counted.rows, counted.n = make([]int32, 0, int(total)), int(total)
	for i, count := range counts {
		for k := 0.0; k < count; k++ {
			counted.rows = append(counted.rows, int32(t.Origin(i)))
		}
	}
	if t.unassigned != nil {
		counted.unassigned = func() *Table {
			others, _, err := t.unassigned().Counted(name)
			if err != nil { // there are none to lend
				return t.Take(nil)
			}
			return others
		}
	}
	return counted, dropped, nil
}
