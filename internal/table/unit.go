package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// IDNames are the names under which a column is taken to identify items, in any letter case.
var IDNames = []string{"id", "item", "item_id", "question_id", "prompt_id", "sample_id", "doc_id"}

// Unit returns the column whose values say which rows are of one item, where the user has named none. No
// cell of it is blank, and its name suits a sentence. Methods that take a column's name find it, although
// Names may not list it. If ok is false, each row is an item of its own.
//
// It is settled for the table as a whole, so a selection may well have one row for each value.
func (t *Table) Unit() (column string, ok bool) {
	if t.unit == nil {
		return "", false
	}
	return t.unit.Name, true
}

// WithUnit returns the table, as it was read, with its Unit: a log's samples, or else the one of IDNames
// that has the most values. An id that comes again in another file is the same item. That is right for runs
// and arms, and where the files only count from 1 again, it costs no more than some degrees of freedom.
func (t *Table) WithUnit() *Table {
	candidates := [][]string{t.Sample}
	if t.Sample == nil {
		candidates = nil
		for _, name := range t.Names() {
			if slices.ContainsFunc(IDNames, func(id string) bool { return SameName(id, name) }) && !t.HasOwnIDs {
				candidates = append(candidates, []string{name})
			}
		}
	}
	var best *Column
	values := 1 // a column of one value names the run, and not its items
	for _, names := range candidates {
		if c, n := t.unitOf(names); n > values {
			best, values = c, n
		}
	}
	if best == nil || len(best.levels) == t.n {
		return t
	}
	view := *t
	view.unit = best
	return &view
}

// unitOf returns a column that tells the items of the named ones apart, and how many there are. Only the
// last must vary. A row that lacks it is an item of its own.
func (t *Table) unitOf(names []string) (unit *Column, items int) {
	last := names[len(names)-1]
	levels, codes, err := t.Levels(last)
	if err != nil {
		return nil, 0
	}
	unit = &Column{Name: last, dictionary: &dictionary{levels: levels}, codes: codes}
	if others, outer, _ := t.Levels(names[0]); len(names) > 1 && len(others) > 1 {
		unit = newCoded(t.freeName(strings.Join(names, " and ")), t.n)
		for i, code := range codes {
			unit.Add(others[outer[i]] + "/" + levels[code])
		}
	}
	if !slices.ContainsFunc(unit.levels, isBlank) {
		return unit, len(unit.levels)
	}
	filled, blanks := newCoded(t.freeName(last+" or row"), t.n), 0
	for i, code := range codes {
		cell := levels[code]
		if isBlank(cell) {
			cell, blanks = "row "+strconv.Itoa(i+1), blanks+1
		}
		filled.Add(cell)
	}
	return filled, len(filled.levels) - blanks
}

// WithLines returns the table with each row as the Unit, unless it has one. That matters once it is Repeated.
func (t *Table) WithLines() *Table {
	if t.unit != nil {
		return t
	}
	view := *t
	view.unit = &Column{Name: t.freeName("line"), codes: make([]int32, t.n)}
	view.unit.dictionary = &dictionary{levels: make([]string, t.n)}
	for i := range t.n {
		view.unit.levels[i], view.unit.codes[i] = strconv.Itoa(i+1), int32(i)
	}
	return &view
}

func (t *Table) freeName(name string) string {
	for slices.Contains(t.Names(), name) {
		name = "file's " + name
	}
	return name
}

// fingerprint is how a Key column holds a cell. A number stands for itself, as it does where a file stores one.
func fingerprint(text string) float64 {
	if text != "" && text[0] <= '9' { // it may be a number
		if x, ok := parseShort(text); ok {
			return x
		}
	}
	if isBlank(text) {
		return math.NaN()
	}
	return float64(int64(longHash(text) >> 11))
}
