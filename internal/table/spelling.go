package table

import (
	"math"
	"slices"
	"strings"
)

// A spelling is a way of writing a number that does not mix with the others.
type spelling uint8

const (
	inDigits  spelling = iota
	inPercent          // 45%
	inWords            // true, yes or C
)

// spellingOf takes a cell that reads as x.
func spellingOf(text string, x float64) spelling {
	if n := len(text); n == 0 || text[n-1]-'0' <= 9 || math.IsNaN(x) { // as nearly every number does
		return inDigits
	}
	text = strings.TrimSpace(text)
	switch {
	case strings.HasSuffix(text, "%"):
		return inPercent
	case text[0] > '9' && text[0] <= 'z' && !math.IsInf(x, 0):
		return inWords
	}
	return inDigits
}

// spell records how the cell that is added next was written.
func (c *Column) spell(s spelling) {
	if s != inDigits {
		c.spellings = append(c.spellingsSoFar(), s)
	}
}

func (c *Column) spellingsSoFar() []spelling {
	return append(c.spellings, make([]spelling, len(c.numbers)-len(c.spellings))...)
}

func (c *Column) spellingAt(row int, x float64) spelling {
	switch {
	case c.use == Text:
		return spellingOf(c.text(row), x)
	case row < len(c.spellings):
		return c.spellings[row]
	}
	return inDigits
}

// checkSpellings refuses numbers in view that cannot be on one scale. Read as written, 86 beside 68% would be
// over a hundred times as large, although a bare 0 is the same either way. True beside 0.5 is most often a
// cell from another column.
func (t *Table) checkSpellings(c *Column, name string, values []float64) error {
	mayBeSpelt := func(level string) bool { return level != "" && level[len(level)-1]-'0' > 9 }
	if len(c.spellings) == 0 && c.list == nil && !slices.ContainsFunc(c.levels, mayBeSpelt) {
		return nil
	}
	percent, word, bare, fraction := -1, -1, -1, -1
	for i, x := range values {
		s := c.spellingAt(t.Origin(i), x)
		switch {
		case s == inPercent:
			percent = i
		case s == inWords:
			word = i
		case x != 0 && !math.IsNaN(x):
			bare = i
		}
		if x != 0 && x != 1 && !math.IsNaN(x) {
			fraction = i
		}
		switch {
		case percent >= 0 && bare >= 0:
			return t.BadCell(bare, name, "%s has no %%, but the number at %s has; "+
				"write all of them with it, or none", FormatNumber(values[bare]), t.placeIn(c, percent))
		case word >= 0 && fraction >= 0:
			return t.BadCell(word, name, "the cell says %t, but the one at %s is the number %s; "+
				"correct one of them, or write 1 and 0 for true and false",
				values[word] == 1, t.placeIn(c, fraction), FormatNumber(values[fraction]))
		}
	}
	return nil
}
