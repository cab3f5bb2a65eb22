package shape

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/pattern"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// An indicator is COL=V[,V]: 1 where the column has one of the values, and 0 where it has another.
// COL!=V[,V] is its opposite. Without values, it is the column itself.
type indicator struct {
	flag, column string
	values       []string
	opposite     bool
}

// name is that of the indicator's own column, which leaves the other as it was.
func (in indicator) name() string {
	if in.values == nil {
		return in.column
	}
	return in.column + phrase.Either(in.opposite, "!=", "=") + strings.Join(in.values, ",")
}

// terms reads a flag's names, which were split at commas. After COL=V, a name is one more value unless it
// has an = itself.
func terms(role Role, known []string) (all []indicator) {
	parts := role.Columns
	if role.Single && role.Numeric && !has(known, parts[0]) && strings.Contains(parts[0], "=") {
		parts = option.Split(parts[0])
	}
	for _, part := range parts {
		at, last := splitPoint(part, known), len(all)-1
		switch {
		case (at < 0 || role.Single) && last >= 0 && all[last].values != nil:
			all[last].values = append(all[last].values, part)
		case at < 0 || !role.Numeric || has(known, part):
			all = append(all, indicator{flag: role.Flag, column: part})
		default:
			column, opposite := part[:at], false
			if !has(known, column) {
				column, opposite = strings.CutSuffix(column, "!")
			}
			all = append(all, indicator{role.Flag, column, []string{strings.TrimSpace(part[at+1:])}, opposite})
		}
	}
	return all
}

// splitPoint returns the position of the = that ends a column's name, or else of the first outside a
// pattern such as 'alpha={alpha}', or −1.
func splitPoint(text string, known []string) int {
	first := -1
	for i := len(text) - 1; i > 0; i-- {
		if text[i] == '=' && has(known, text[:i]) && !pattern.Has(text[i:]) {
			return i
		}
		if text[i] == '=' && !pattern.Has(text[i:]) {
			first = i
		}
	}
	return first
}

// apply adds the indicator's column. A missing cell stays missing, and a value that no row has gets a note.
func (in indicator) apply(t *table.Table) (*table.Table, error) {
	levels, codes, err := t.Levels(in.column)
	if err != nil {
		return nil, err
	}
	matches, ofLevel := table.MatchLabels(levels, in.values...), make([]float64, len(levels))
	for l, match := range matches {
		if match == table.Missing || match < 0 && table.IsMissingLabel(levels[l]) {
			ofLevel[l] = math.NaN()
		} else if (match >= 0) != in.opposite {
			ofLevel[l] = 1
		}
	}
	var notes result.Notes
	for v, value := range in.values {
		if !slices.Contains(matches, v) {
			advice := cmp.Or(pointerToLet(t, in.column, value, "--"+in.flag+" same"), "check --"+in.flag)
			notes.Add("no_match", "no row has %s=%s; its values are %s: %s",
				in.column, value, table.List(levels, 12), advice)
		}
	}
	values := make([]float64, len(codes))
	for i, code := range codes {
		values[i] = ofLevel[code]
	}
	t = t.WithColumn(table.NumberColumn(in.name(), values))
	t.Notes = slices.Concat(t.Notes, notes)
	return t, nil
}
