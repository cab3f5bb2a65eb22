package analysis

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// A Real names the direction under test, among the others in a column.
type Real struct{ Column, Value string }

// directions says which direction each row has. The real one is number 0.
type directions struct {
	of    []int    // by row; table.Missing where the cell is blank
	names []string // by number
}

// readDirections numbers the directions. Without a column, every row is the real direction's.
func readDirections(t *table.Table, r Real) (directions, error) {
	d := directions{of: make([]int, t.Len()), names: []string{r.Value}}
	if r.Column == "" {
		return d, nil
	}
	levels, codes, err := t.Levels(r.Column)
	if err != nil {
		return d, err
	}
	// The real direction is found as a factor's value is. The others are ids, which stay exact.
	numbers, numberOf := map[string]int{}, table.MatchLabels(levels, r.Value)
	for l, level := range levels {
		key := table.MatchKey(strings.TrimSpace(level))
		if numberOf[l] == 0 || key == "" {
			continue
		}
		if _, seen := numbers[key]; !seen {
			numbers[key], d.names = len(d.names), append(d.names, level)
		}
		numberOf[l] = numbers[key]
	}
	if !slices.Contains(numberOf, 0) {
		return d, fmt.Errorf("column %q has no row with the real direction %q; its values are %s", r.Column,
			r.Value, table.List(levels, 12))
	}
	for i, code := range codes {
		d.of[i] = numberOf[code]
	}
	return d, nil
}

// Nulls are the patterns, as in a shell, that name the random directions. The others, the real one
// aside, are named controls. With no patterns, see among.
type Nulls []string

// Check refuses a pattern that cannot be read.
func (n Nulls) Check() error {
	for _, pattern := range n {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q is no pattern; close each [, or write \\[ for a bracket", pattern)
		}
	}
	return nil
}

// among returns the patterns for these directions. If there are none and some names hold "rand", those are the random
// ones. If no name does, all are.
func (n Nulls) among(others []string) Nulls {
	if usual := (Nulls{"*rand*"}); len(n) == 0 && slices.ContainsFunc(others, usual.has) {
		return usual
	}
	return n
}

// has reports whether the direction of that name is a random one.
func (n Nulls) has(name string) bool {
	return len(n) == 0 || slices.ContainsFunc(n, func(pattern string) bool { return globMatches(pattern, name) })
}

// globMatches ignores case. A name is no path, so * matches a slash too.
func globMatches(pattern, name string) bool {
	plain := func(s string) string { return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(s)), "/", "\x00") }
	matched, _ := path.Match(plain(pattern), plain(name)) // one that Check refuses matches nothing
	return matched || table.MatchKey(pattern) == table.MatchKey(name)
}

// note warns where the patterns probably miss what was meant, given the directions other than the real one.
func (n Nulls) note(notes *result.Notes, others []string) {
	for _, pattern := range n {
		if len(others) > 0 && !slices.ContainsFunc(others, Nulls{pattern}.has) {
			finding := fmt.Sprintf("the pattern %s of --nulls matches none of %s", pattern, table.List(others, 12))
			notes.Advise("no_match", finding, "check the pattern")
		}
	}
}
