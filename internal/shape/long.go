package shape

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/pattern"
	"github.com/sbstat/sbstat/internal/table"
)

// mostCells bounds a long table, whose other columns are repeated for each of the wide ones.
const mostCells = 250_000_000

// A lengthening turns wide into long. Each row becomes one for each set of values that the patterns' names
// take, such as alpha = 0, 1 and 2 for acc_{alpha} and n_{alpha}.
type lengthening struct {
	header     []string
	families   []*family
	keys       [][]string // those sets, in the order of the first pattern's names
	companions []string   // the columns that match, and are left out
}

// A family is the columns that one pattern matches.
type family struct {
	flag    string
	pattern *pattern.Pattern
	name    string   // of the long column
	columns []string // for each key; empty where the family has none
}

// add returns the long column that a pattern will make, and any other name as it is.
func (l *lengthening) add(flag, text string, known []string) (string, error) {
	if !pattern.Has(text) || has(known, text) {
		return text, nil
	}
	if i := slices.IndexFunc(l.families, func(f *family) bool { return f.pattern.String() == text }); i >= 0 {
		return l.families[i].name, nil
	}
	p, err := pattern.Parse(text)
	if err != nil {
		return "", fault.Usage("--%s %q: %w", flag, text, err)
	}
	for _, name := range p.Names() {
		if has(l.header, name) {
			return "", fault.Usage("--%s %q: there is a column %q already; put another name in the braces",
				flag, text, name)
		}
	}
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	if l.families != nil && !slices.Equal(sorted(p.Names()), sorted(l.names())) {
		return "", fault.Usage("--%s %q and %q need the same names in braces, since they make the same rows",
			flag, text, l.families[0].pattern)
	}
	// The column is called after what its members share, as acc for acc_{alpha}.
	taken := slices.Concat(l.header, l.made(), p.Names())
	names := []string{p.Stem(), "value", text}
	free := slices.IndexFunc(names, func(name string) bool { return name != "" && !has(taken, name) })
	l.families = append(l.families, &family{flag: flag, pattern: p, name: names[free]})
	return names[free], nil
}

// names returns the columns that the braces make.
func (l *lengthening) names() []string { return l.families[0].pattern.Names() }

// made returns every column that the lengthening, which may be nil, makes.
func (l *lengthening) made() []string {
	if l == nil || l.families == nil {
		return nil
	}
	made := slices.Clone(l.names())
	for _, f := range l.families {
		made = append(made, f.name)
	}
	return made
}

// members returns the wide columns of the lengthening, which may be nil.
func (l *lengthening) members() (columns []string) {
	if l == nil {
		return nil
	}
	for _, f := range l.families {
		columns = append(columns, f.columns...)
	}
	return columns
}

// match finds each family's columns among the candidates.
func (l *lengthening) match(candidates []string) error {
	positions := map[string]int{}
	members := make([]map[int]string, len(l.families))
	for i, f := range l.families {
		members[i] = map[int]string{}
		columns, keys := l.matching(f, candidates)
		for c, column := range columns {
			key := keys[c]
			joined := strings.Join(key, "\x00")
			if _, seen := positions[joined]; !seen {
				positions[joined] = len(l.keys)
				l.keys = append(l.keys, key)
			}
			if other, taken := members[i][positions[joined]]; taken {
				return fault.Usage("--%s %q does not tell the columns %q and %q apart; put a {name} where they differ",
					f.flag, f.pattern, other, column)
			}
			members[i][positions[joined]] = column
		}
		if len(members[i]) == 0 {
			return fault.Usage("--%s %q matches no column; the columns are %s",
				f.flag, f.pattern, table.List(l.header, 60))
		}
	}
	for i, f := range l.families {
		for k := range l.keys {
			f.columns = append(f.columns, members[i][k])
		}
	}
	return nil
}

// matching returns the candidates that belong to a family, and their keys.
func (l *lengthening) matching(f *family, candidates []string) (columns []string, keys [][]string) {
	all, names := make([][]string, len(candidates)), l.names()
	fits := make([]bool, len(candidates))
	parallel.For(len(candidates), func(c int) { all[c], fits[c] = f.keyOf(candidates[c], names) })
	var found []string
	var matches [][]string
	for c, column := range candidates {
		if fits[c] {
			found, matches = append(found, column), append(matches, all[c])
		}
	}
	for i, isCompanion := range pattern.Companions(matches) {
		if isCompanion {
			l.companions = append(l.companions, found[i])
		} else {
			columns, keys = append(columns, found[i]), append(keys, matches[i])
		}
	}
	return columns, keys
}

// keyOf returns the values that a column of the family gives to the names.
func (f *family) keyOf(column string, names []string) (key []string, ok bool) {
	values, ok := f.pattern.Match(strings.TrimSpace(column))
	if !ok || isBuiltIn(column) {
		return nil, false
	}
	for _, name := range names {
		key = append(key, values[slices.Index(f.pattern.Names(), name)])
	}
	return key, true
}

// apply returns the long table. Of the wide columns, only those stay for which keep is true.
func (l *lengthening) apply(wide *table.Table, keep func(column string) bool, work int64) (*table.Table, error) {
	narrow := wide.Without(slices.DeleteFunc(l.members(), keep))
	rows := wide.Len() * len(l.keys)
	if rows*(len(narrow.Names())+len(l.made())) > mostCells {
		return nil, fmt.Errorf("%q would make %d rows, and a long table may have %d cells; "+
			"narrow the pattern, or split the file",
			l.families[0].pattern, rows, mostCells)
	}
	if err := input.CheckMemory(rows, work+8*int64(len(narrow.Names())+len(l.made()))); err != nil {
		return nil, fmt.Errorf("%q: %w", l.families[0].pattern, err)
	}
	long := narrow.Repeated(len(l.keys))
	for n, name := range l.names() {
		cells := make([]string, len(l.keys))
		for k, key := range l.keys {
			cells[k] = key[n]
		}
		long = long.WithColumn(table.Cycled(name, cells, wide.Len()))
	}
	for _, f := range l.families {
		column, err := wide.Interleaved(f.name, f.columns)
		if err != nil {
			return nil, err
		}
		long = long.WithColumn(column)
	}
	members := table.NewIndex(l.members())
	isMember := func(column string) bool { return members.Alike(column) != nil }
	if unused := slices.DeleteFunc(slices.Clone(l.companions), isMember); len(unused) > 0 {
		long.Notes = slices.Concat(long.Notes, input.CompanionNote(l.families[0].pattern.String(), unused))
	}
	return long, nil
}

// refuseMargins refuses a wide column, such as All, that sums up the others with which it would be pooled.
func (p *plan) refuseMargins(t *table.Table) error {
	if p.long == nil || p.All {
		return nil
	}
	pooled := slices.DeleteFunc(slices.Clone(p.long.names()), func(name string) bool { return namedBy(p.Roles, name) })
	return t.RefuseSummaries(t.Summaries(pooled, p.long.made()))
}
