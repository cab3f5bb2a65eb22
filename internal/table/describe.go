package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Describe returns a row for each column: its name, its kind, how many cells are missing, how many values
// the others have, and the commonest of those.
func (t *Table) Describe() *Table {
	const mostShown = 5
	rows := NewBuilder("column", "kind", "missing", "distinct", "commonest")
	for _, name := range t.Names() {
		levels, codes, _ := t.Levels(name) // the column exists
		counts, missing := make([]int, len(levels)), 0
		for _, code := range codes {
			counts[code]++
		}
		var present []string
		var commonest []int
		for l, level := range levels {
			if IsMissingLabel(level) {
				missing += counts[l]
				continue
			}
			present = append(present, level)
			at := len(commonest)
			for at > 0 && counts[commonest[at-1]] < counts[l] {
				at--
			}
			commonest = slices.Insert(commonest, at, l)[:min(len(commonest)+1, mostShown)]
		}
		shown := make([]string, len(commonest))
		for k, l := range commonest {
			shown[k] = fmt.Sprintf("%s (%d)", clip(levels[l]), counts[l])
		}
		rows.Add(name, kindOf(present), missing, len(present), strings.Join(shown, ", "))
	}
	return rows.Table()
}

// kindOf says how the distinct values of a column can be used. Where most are numbers, it shows one that is not.
func kindOf(values []string) string {
	numbers, wholes, truths, lists, odd := 0, 0, 0, 0, ""
	for _, value := range values {
		if x, ok := ParseNumber(value); ok {
			numbers++
			if x == math.Trunc(x) {
				wholes++
			}
			continue
		}
		if _, ok := ParseOutcome(value); ok {
			truths++
		} else if value[0] == '[' && value[len(value)-1] == ']' {
			lists++
		}
		odd = value
	}
	switch n := len(values); {
	case n == 0:
		return "empty"
	case wholes == n:
		return "integer"
	case numbers == n:
		return "number"
	case truths == n:
		return "true/false"
	case lists == n:
		return "list"
	case 2*numbers > n:
		return fmt.Sprintf("text, since it has %q", clip(odd))
	}
	return "text"
}
