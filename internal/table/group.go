package table

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/sbstat/sbstat/internal/memory"
)

// A Group is the rows that share Values in the grouping columns.
type Group struct {
	Values []string
	Table  *Table
}

// GroupBy splits the rows by the GroupKey of the named columns, the first varying slowest. A column's values
// go in numeric order if all are numbers, blanks last, and otherwise in the order first seen, and each is
// spelt as it first was. With no columns, the whole table is one group.
func (t *Table) GroupBy(names []string) ([]Group, error) {
	groups := []Group{{Table: t}}
	for _, name := range names {
		all, _, err := t.Levels(name)
		if err != nil {
			return nil, err
		}
		rank := levelOrder(all)
		var split []Group
		for _, g := range groups {
			levels, codes, _ := g.Table.Levels(name) // the column exists
			keys, keyOf := keyLevels(levels, GroupKey)
			rows := g.Table.originsBy(codes, keyOf, len(keys))
			order, standings := make([]int, len(keys)), make([]standing, len(keys))
			for k, key := range keys {
				order[k], standings[k] = k, rank[key]
			}
			slices.SortFunc(order, func(a, b int) int {
				return cmp.Or(cmp.Compare(standings[a].position, standings[b].position), a-b)
			})
			for _, k := range order {
				part := t.view(rows[k]).leaving(g.Table, inGroupOrBlank(name, keys[k]))
				split = append(split, Group{append(slices.Clip(g.Values), standings[k].spelling), part})
			}
		}
		groups = split
	}
	return groups, nil
}

// originsBy returns the origins of the rows that have each of n keys.
func (t *Table) originsBy(codes, keyOf []int32, n int) [][]int32 {
	next := make([]int32, n) // at first, each key's number of rows
	for _, code := range codes {
		next[keyOf[code]]++
	}
	all, rows, start := memory.Zeros[int32](t.n), make([][]int32, n), int32(0)
	for k, size := range next {
		rows[k], next[k], start = all[start:start+size:start+size], start, start+size
	}
	for i, code := range codes {
		k := keyOf[code]
		all[next[k]] = int32(t.Origin(i))
		next[k]++
	}
	return rows
}

// GroupKey is the same for the spellings of one label, which differ in case, padding or as in idKey.
// Python's None is not the label none.
func GroupKey(level string) string {
	level = idKey(strings.TrimSpace(level))
	if IsMissingLabel(level) {
		return level
	}
	return strings.ToLower(norm.NFC.String(level))
}

// idKey joins "2" and "2.0", which is how pandas writes an integer column once it has a gap. Other
// equal numbers stay apart, since versions 3.1 and 3.10 differ, and so do ids in another case.
func idKey(level string) string {
	if n := len(level) - 2; n > 0 && level[n:] == ".0" && strings.Trim(level[:n], "-0123456789") == "" {
		return level[:n]
	}
	return level
}

// keyLevels returns the distinct keys of levels in the order first seen, and each level's index among them.
func keyLevels(levels []string, key func(string) string) (keys []string, keyOf []int32) {
	keyOf = make([]int32, len(levels))
	if !slices.ContainsFunc(levels, func(level string) bool { return key(level) != level }) {
		for l := range keyOf {
			keyOf[l] = int32(l)
		}
		return levels, keyOf
	}
	var d dictionary
	for l, level := range levels {
		level = key(level)
		keyOf[l] = d.intern(level, hashOf(level))
	}
	return d.levels, keyOf
}

// Respelt returns two spellings in a column that GroupBy takes for one label, if there are any.
func (t *Table) Respelt(name string) (first, other string, found bool) {
	levels, _, _ := t.Levels(name) // an absent column has none
	if keys, _ := keyLevels(levels, GroupKey); len(keys) == len(levels) {
		return "", "", false
	}
	spellings := levelOrder(levels)
	for _, level := range levels {
		if first = spellings[GroupKey(level)].spelling; idKey(first) != idKey(level) {
			return first, level, true
		}
	}
	return "", "", false
}

// A standing is how a group is shown.
type standing struct {
	position float64
	spelling string
}

// levelOrder returns the standing of each GroupKey.
func levelOrder(levels []string) map[string]standing {
	numeric := !slices.ContainsFunc(levels, func(level string) bool { _, ok := ParseNumber(level); return !ok })
	order := make(map[string]standing, len(levels))
	for l, level := range slices.Backward(levels) {
		position := float64(l)
		if numeric {
			if position, _ = ParseNumber(level); math.IsNaN(position) {
				position = math.Inf(1)
			}
		}
		order[GroupKey(level)] = standing{position, strings.TrimSpace(level)}
	}
	return order
}
