package table

import (
	"cmp"
	"math"
	"slices"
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

// A pairing numbers pairs of an id and a code from 0, in the order first seen.
type pairing struct {
	n, codes int
	dense    []int32 // 1 + the number of each possible pair, where those are not many more than the rows
	sparse   map[int]int32
}

func newPairing(ids, codes, rows int) *pairing {
	if ids*codes <= 8*rows {
		return &pairing{codes: codes, dense: memory.Zeros[int32](ids * codes)}
	}
	return &pairing{codes: codes, sparse: map[int]int32{}}
}

// find returns a pair's number, or −1.
func (p *pairing) find(id int, code int32) int {
	if p.sparse != nil {
		return int(p.sparse[id*p.codes+int(code)]) - 1
	}
	return int(p.dense[id*p.codes+int(code)]) - 1
}

func (p *pairing) number(id int, code int32) int {
	if number := p.find(id, code); number >= 0 {
		return number
	}
	if p.n++; p.sparse != nil {
		p.sparse[id*p.codes+int(code)] = int32(p.n)
	} else {
		p.dense[id*p.codes+int(code)] = int32(p.n)
	}
	return p.n - 1
}

// IDs numbers the distinct combinations of text in the named columns, in the order first seen, and
// returns how many there are. 2 and 2.0 are the same. A row in which one of them is blank gets −1.
func (t *Table) IDs(names ...string) (ids []int, n int, err error) { return t.numbered(idKey, names) }

// GroupIDs is IDs for labels, such as clusters and strata, which match as in GroupBy.
func (t *Table) GroupIDs(names ...string) (ids []int, n int, err error) {
	return t.numbered(GroupKey, names)
}

// Combinations numbers the rows' GroupKeys in the columns at some indices, in the order first seen, and returns
// how many there are. A blank is a label like any other.
func (t *Table) Combinations(cols ...int) (ids []int, n int) {
	ids, n = memory.Zeros[int](t.n), min(t.n, 1)
	for _, col := range cols {
		levels, codes := t.levelsOf(t.columns[col])
		keys, keyOf := keyLevels(levels, GroupKey)
		n = refine(ids, n, codes, keyOf, len(keys))
	}
	return ids, n
}

func (t *Table) numbered(key func(string) string, names []string) (ids []int, n int, err error) {
	ids = memory.Zeros[int](t.n)
	for _, name := range names {
		levels, codes, err := t.Levels(name)
		if err != nil {
			return nil, 0, err
		}
		keyOf, keys := numberKeys(levels, key)
		n = refine(ids, n, codes, keyOf, keys)
	}
	return ids, n, nil
}

// refine splits n ids by one more column, which has so many keys in the order first seen, and returns how many
// ids there then are. A row that has −1 for its id or its key gets −1.
func refine(ids []int, n int, codes, keyOf []int32, keys int) int {
	if !slices.ContainsFunc(ids, func(id int) bool { return id != 0 }) { // the keys are then the ids
		for i, code := range codes {
			ids[i] = int(keyOf[code])
		}
		return keys
	}
	seen := newPairing(max(n, 1), keys, len(ids))
	for i, code := range codes {
		if ids[i] < 0 || keyOf[code] < 0 {
			ids[i] = -1
		} else {
			ids[i] = seen.number(ids[i], keyOf[code])
		}
	}
	return seen.n
}

// numberKeys returns the number of each level's key among the n that are not blank, or −1.
func numberKeys(levels []string, key func(string) string) (keyOf []int32, n int) {
	keys, keyOf := keyLevels(levels, key)
	if !slices.ContainsFunc(keys, isBlank) {
		return keyOf, len(keys)
	}
	seen := newPairing(1, len(keys), len(keys))
	for l, k := range keyOf {
		if keyOf[l] = -1; !isBlank(keys[k]) {
			keyOf[l] = int32(seen.number(0, k))
		}
	}
	return keyOf, seen.n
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
