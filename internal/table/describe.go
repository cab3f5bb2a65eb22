package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/parallel"
)

// Describe returns a row for each column: its name, its kind, how many cells are missing, how many values
// the others have, and the commonest of those.
func (t *Table) Describe() *Table {
	cells := make([][]any, len(t.columns))
	parallel.For(len(cells), func(col int) { cells[col] = t.describeColumn(t.columns[col]) })
	rows := NewBuilder("column", "kind", "missing", "distinct", "commonest")
	for _, row := range cells {
		rows.Add(row...)
	}
	return rows.Table()
}

func (t *Table) describeColumn(c *Column) []any {
	const mostShown = 5
	levels, codes := t.levelsOf(c)
	counts, missing := memory.Zeros[int32](len(levels)), 0
	for _, code := range codes {
		counts[code]++
	}
	var present kinds
	var commonest []int
	for l, level := range levels {
		if IsMissingLabel(level) {
			missing += int(counts[l])
			continue
		}
		present.add(level)
		at := len(commonest)
		for at > 0 && counts[commonest[at-1]] < counts[l] {
			at--
		}
		if at < mostShown {
			commonest = slices.Insert(commonest, at, l)[:min(len(commonest)+1, mostShown)]
		}
	}
	shown := make([]string, len(commonest))
	for k, l := range commonest {
		shown[k] = fmt.Sprintf("%s (%d)", clip(levels[l]), counts[l])
	}
	return []any{c.Name, present.String(), missing, present.all, strings.Join(shown, ", ")}
}

// kinds counts the distinct values of a column by what they read as.
type kinds struct {
	all, numbers, wholes, truths, lists int
	odd                                 string // the last that is no number
}

func (k *kinds) add(value string) {
	k.all++
	if x, ok := ParseNumber(value); ok {
		k.numbers, k.wholes = k.numbers+1, k.wholes+numeric.Count(x == math.Trunc(x))
		return
	}
	if _, ok := ParseOutcome(value); ok {
		k.truths++
	} else if value[0] == '[' && value[len(value)-1] == ']' {
		k.lists++
	}
	k.odd = value
}

// String says how the values can be used. Where most are numbers, it shows one that is not.
func (k *kinds) String() string {
	switch k.all {
	case 0:
		return "empty"
	case k.wholes:
		return "integer"
	case k.numbers:
		return "number"
	case k.truths:
		return "true/false"
	case k.lists:
		return "list"
	}
	if 2*k.numbers > k.all {
		return fmt.Sprintf("text, since it has %q", clip(k.odd))
	}
	return "text"
}
