package table

import (
	"cmp"
	"math"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/sbstat/sbstat/internal/memory"
)

// Levels returns the distinct texts of a column in the order first seen, and each row's index among
// them. The caller must change neither slice.
func (t *Table) Levels(name string) (levels []string, codes []int32, err error) {
	c, err := t.column(name)
	if err != nil {
		return nil, nil, err
	}
	levels, codes = t.levelsOf(c)
	return levels, codes, nil
}

// Coded is Levels for a Text column, at index col, of a table as it was read. It searches for no text, so one may
// be several of the levels.
func (t *Table) Coded(col int) (levels []string, codes []int32) {
	c := t.columns[col]
	if c.list == nil {
		return c.levels, c.codes
	}
	levels, codes = memory.Zeros[string](t.n), memory.Zeros[int32](t.n)
	for row := range codes {
		levels[row], codes[row] = c.list.at(row), int32(row)
	}
	return levels, codes
}

func (t *Table) levelsOf(c *Column) (levels []string, codes []int32) {
	if c.use != Text {
		text := newCoded(c.Name, t.n)
		for i := range t.n {
			text.Add(c.cell(t.Origin(i)))
		}
		return text.levels, text.codes
	}
	if c = c.distinct(); t.rows == nil {
		return c.levels, c.codes
	}
	levels, codes = make([]string, 0, min(t.n, len(c.levels))), memory.Zeros[int32](t.n)
	seen := newPairing(1, len(c.levels), t.n)
	for i, row := range t.rows {
		codes[i] = int32(seen.number(0, c.codes[row]))
		if int(codes[i]) == len(levels) {
			levels = append(levels, c.levels[c.codes[row]])
		}
	}
	return levels, codes
}

// isBlank is IsMissing for a name or an id, where "none" and "null" are ordinary values.
func isBlank(text string) bool {
	return text == "" || text == "NA" || text == "NaN" || text == "nan" || text == "<NA>"
}

// MatchKey returns the form in which a cell and a value typed by the user are compared. Numbers match
// by value, true and false match 1 and 0 in any case, and blanks match each other.
func MatchKey(text string) string {
	switch {
	case isBlank(text):
		return ""
	case strings.EqualFold(text, "true"):
		return "1"
	case strings.EqualFold(text, "false"):
		return "0"
	}
	// Past 2⁵³, different whole numbers, such as seeds and hashes, share a float64.
	if x, ok := ParseNumber(text); ok && (math.Abs(x) < 1<<53 || math.IsInf(x, 0)) {
		return FormatNumber(x)
	}
	return norm.NFC.String(text) // macOS often stores é as e and an accent
}

// slipKey is what is left of a match key without the usual slips of typing: case, padding, a full
// stop and full-width letters. Dots alone are no slip: over-steered models reply with them.
func slipKey(key string) string {
	key = strings.TrimSpace(norm.NFKC.String(key))
	return strings.ToLower(cmp.Or(strings.TrimRight(key, "."), key))
}
