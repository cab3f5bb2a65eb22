package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/numeric"
)

// A Factor picks values of a column. Differences are Other − Reference.
type Factor struct {
	Column, Reference, Other string

	// For an analysis that compares several arms with the reference:
	More []string // the values after Other
	Rest bool     // every value but Reference is compared, and Other and More are unused
}

// A row that belongs to no cell of an analysis has one of these in place of a cell's index.
const (
	LeftOut = -1 // the row is about something else
	Missing = -2 // the row lacks the value that would place it, and is counted as dropped
)

// Sides returns 0 for each row that has the factor's reference value, 1 for its other value, and
// otherwise LeftOut or Missing. It is an error if no row has one of the two.
func (t *Table) Sides(f Factor) ([]int, error) {
	return t.place(f.Column, []string{f.Reference, f.Other})
}

// mostArms keeps a column of ids, named by mistake, from becoming a comparison for each row.
const mostArms = 1000

// Arms is Sides for a factor of any number of values, which it also returns, the reference first.
func (t *Table) Arms(f Factor) (arms []int, values []string, err error) {
	values = slices.Concat([]string{f.Reference, f.Other}, f.More)
	if f.Rest {
		if values, err = t.referenceAndRest(f); err != nil {
			return nil, nil, err
		}
	}
	arms, err = t.place(f.Column, values)
	for i, arm := range arms {
		if f.Rest && arm == LeftOut { // every row with a value was asked for
			arms[i] = Missing
		}
	}
	return arms, values, err
}

// referenceAndRest lists a column's values, the reference first and the others as GroupBy orders them.
// A slip of typing makes no value of its own.
func (t *Table) referenceAndRest(f Factor) ([]string, error) {
	levels, _, err := t.Levels(f.Column)
	if err != nil {
		return nil, err
	}
	seen, values := map[string]bool{"": true, slipKey(MatchKey(f.Reference)): true}, []string{f.Reference}
	for _, level := range levels {
		if key := slipKey(MatchKey(level)); !seen[key] && !IsMissingLabel(level) {
			seen[key], values = true, append(values, level)
		}
	}
	if len(values) == 1 || len(values) > mostArms {
		return nil, fmt.Errorf("column %q needs from 1 to %d values to compare with %q, and has %d; its values are %s",
			f.Column, mostArms-1, f.Reference, len(values)-1, List(levels, 12))
	}
	rank := levelOrder(values[1:])
	slices.SortStableFunc(values[1:], func(a, b string) int {
		return cmp.Compare(rank[GroupKey(a)].position, rank[GroupKey(b)].position)
	})
	return values, nil
}

// place returns each row's index among the values, LeftOut or Missing, as MatchLabels does. Each value
// must have a row.
func (t *Table) place(column string, values []string) ([]int, error) {
	levels, codes, err := t.Levels(column)
	if err != nil {
		return nil, err
	}
	sideOf := MatchLabels(levels, values...)
	rows := func(side int) int { return t.Filter(func(i int) bool { return sideOf[codes[i]] == side }).n }
	for side := range values {
		if other := max(1, side); !slices.Contains(sideOf, side) {
			return nil, fmt.Errorf("column %q has %d rows with %q and %d with %q, and both are needed; "+
				"its values are %s", column, rows(0), values[0], rows(other), values[other], List(levels, 12))
		}
	}
	return numeric.Pick(sideOf, codes), nil
}

// MatchLabels returns, for each of a column's levels, the index of the named label that it stands for.
//
// Padding never counts. Case counts only between labels that are named in several spellings, and to keep
// a missing value from becoming a label: None is not none. Such a level is Missing, and so is a blank or
// a label mistyped in some other way, so that its rows are counted as dropped. The rest are LeftOut.
func MatchLabels(levels []string, named ...string) []int {
	exact, folded, mistyped := map[string]int{}, map[string]int{}, map[string]bool{"": true}
	for index, label := range slices.Backward(named) {
		key := MatchKey(strings.TrimSpace(label))
		exact[key], mistyped[slipKey(key)] = index, true
		if _, taken := folded[LabelKey(label)]; taken {
			index = Missing
		}
		if !IsMissingLabel(label) {
			folded[LabelKey(label)] = index
		}
	}
	matches := make([]int, len(levels))
	for l, level := range levels {
		key := MatchKey(strings.TrimSpace(level))
		index, found := exact[key]
		if !found && !IsMissingLabel(level) {
			index, found = folded[LabelKey(level)]
		}
		switch {
		case found:
			matches[l] = index
		case mistyped[slipKey(key)]:
			matches[l] = Missing
		default:
			matches[l] = LeftOut
		}
	}
	return matches
}

// LabelKey is MatchKey without regard to case and padding.
func LabelKey(text string) string { return strings.ToLower(MatchKey(strings.TrimSpace(text))) }

// IsMissingLabel is IsMissing for a label, which may well be none, as in none, mild and severe. Python's
// None is still missing.
func IsMissingLabel(text string) bool {
	text = strings.TrimSpace(text)
	return IsMissing(text) && text != "none"
}
