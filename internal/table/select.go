package table

import (
	"fmt"
	"slices"
	"strings"
)

// A Condition keeps the rows whose Column matches one of Values, or with Drop the rows that match none.
type Condition struct {
	Column string
	Values []string
	Drop   bool
	// Compare, if it is <, <=, > or >=, keeps instead the rows whose number stands so to Values[0].
	Compare string
}

// Where returns the rows that meet every condition. It also returns a message for each value that
// matches no row of t, or just misses some, which is usually a typing mistake, or that matches too many.
func (t *Table) Where(conditions []Condition) (kept *Table, unmatched []string, err error) {
	if len(conditions) == 0 {
		return t, nil, nil
	}
	fails := make([]bool, t.n)
	for _, c := range conditions {
		if c.Compare != "" {
			continue
		}
		levels, codes, err := t.Levels(c.Column)
		if err != nil {
			return nil, nil, err
		}
		matches := MatchLabels(levels, c.Values...)
		unmatched = append(unmatched, c.misses(levels, matches)...)
		for i, code := range codes {
			fails[i] = fails[i] || (matches[code] >= 0) == c.Drop
		}
	}
	for _, c := range conditions {
		if c.Compare == "" {
			continue
		}
		if err := t.compare(c, fails); err != nil {
			return nil, nil, err
		}
	}
	kept = t.Filter(func(i int) bool { return !fails[i] })
	return kept.leaving(t, orBlank(conditions)), unmatched, nil
}

// misses describes the values that match no level, that just miss one, or that match unlike ones.
func (c Condition) misses(levels []string, matches []int) (problems []string) {
	for _, value := range c.Values {
		key, found, slip := slipKey(MatchKey(value)), []string(nil), ""
		for l, level := range levels {
			switch {
			case matches[l] >= 0 && LabelKey(level) == LabelKey(value):
				found = append(found, level)
			case matches[l] == Missing && slip == "" && slipKey(MatchKey(level)) == key:
				slip = fmt.Sprintf("rows with %s=%q do not match %q", c.Column, clip(level), value)
			}
		}
		if found == nil {
			problems = append(problems,
				fmt.Sprintf("no row has %s=%s; its values are %s", c.Column, value, List(levels, 12)))
		} else if likeVersions(found) {
			problems = append(problems,
				fmt.Sprintf("%s=%s matches each of %s, as equal numbers", c.Column, value, List(found, 12)))
		}
		if slip != "" {
			problems = append(problems, slip)
		}
	}
	return problems
}

// Filter returns a view of the rows for which keep is true.
func (t *Table) Filter(keep func(i int) bool) *Table {
	var rows []int
	for i := range t.n {
		if keep(i) {
			rows = append(rows, i)
		}
	}
	return t.Take(rows)
}

// likeVersions reports whether equal numbers are spelt in ways that GroupBy keeps apart, as 3.1 and 3.10 are.
func likeVersions(levels []string) bool {
	return slices.ContainsFunc(levels, func(level string) bool {
		isDotted := strings.Contains(levels[0], ".") && strings.Trim(level, ".0123456789") == ""
		return isDotted && GroupKey(level) != GroupKey(levels[0])
	})
}
