package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Partners returns, for each row, the row of other that has the same ids in the columns on and otherOn, or −1.
// A blank matches nothing. It is an error if two rows of other have the same ids.
func (t *Table) Partners(other *Table, on, otherOn []string) ([]int32, error) {
	mine, theirs, n := make([]int, t.n), make([]int, other.n), 1
	for k := range on {
		own, err := t.column(on[k])
		if err != nil {
			return nil, err
		}
		known, err := other.column(otherOn[k])
		if err != nil {
			return nil, err
		}
		own, known = own.AsText(), known.AsText()
		theirIDs := known.textCount()
		id := func(i int) string {
			if i < theirIDs {
				return known.textAt(i)
			}
			return own.textAt(i - theirIDs)
		}
		key := func(text string) (string, bool) { return asItem(strings.TrimSpace(text)) }
		codes, ids := texts{theirIDs + own.textCount(), id, key}.number(longHash)
		pairs := newPairing(n, ids, t.n+other.n)
		for i := range theirs {
			if code := codes[known.textIndex(other.Origin(i))]; theirs[i] >= 0 && code >= 0 {
				theirs[i] = pairs.number(theirs[i], code)
			} else {
				theirs[i] = -1
			}
		}
		for i := range mine {
			if code := codes[theirIDs+own.textIndex(t.Origin(i))]; mine[i] >= 0 && code >= 0 {
				mine[i] = pairs.find(mine[i], code)
			} else {
				mine[i] = -1
			}
		}
		n = pairs.n
	}
	rowOf := slices.Repeat([]int32{-1}, n+1) // shifted by one, so that −1 has a place
	for i, id := range theirs {
		if id >= 0 && rowOf[id+1] >= 0 {
			return nil, other.twoPartners(otherOn, int(rowOf[id+1]), i)
		} else if id >= 0 {
			rowOf[id+1] = int32(i)
		}
	}
	partners := make([]int32, t.n)
	for i, id := range mine {
		partners[i] = rowOf[id+1]
	}
	return partners, nil
}

func (t *Table) twoPartners(on []string, a, b int) error {
	advice := "they are identical, so remove one"
	if differ := t.Differing(a, b); differ != nil {
		advice = fmt.Sprintf("they differ in %s, so add to --on a column that tells them apart, "+
			"or swap the two files", List(differ, 12))
	}
	return t.Errorf(b, "%s is at %s too, and a joined file may have only one row for it; %s",
		t.Identify(b, on), t.Place(a), advice)
}

// Identify writes the cells of row i in some columns, which must exist, as "id=7 arm=base".
func (t *Table) Identify(i int, names []string) string {
	cells := make([]string, len(names))
	for k, name := range names {
		c, _ := t.column(name)
		cells[k] = name + "=" + clip(c.cell(t.Origin(i)))
	}
	return strings.Join(cells, " ")
}

// Joined returns the table, as it was read, with one more column: the cells of other's column at index col,
// in the rows that partners gives. They are missing where that is −1.
func (t *Table) Joined(name string, other *Table, col int, partners []int32) *Table {
	from := other.columns[col]
	c := NewColumn(name, from.use, t.n)
	c.storedAsText, c.staysCoded, from = from.storedAsText, true, from.distinct()
	recode := slices.Repeat([]int32{-1}, len(from.levels))
	for _, row := range partners {
		switch {
		case row < 0:
			c.AddNumber(math.NaN())
		case from.use != Text:
			c.addCell(from, int(row))
		default:
			code := from.codes[row]
			if recode[code] < 0 {
				recode[code] = c.code(from.levels[code])
			}
			c.codes = append(c.codes, recode[code])
		}
	}
	places := other.places
	c.place = func(record int) (string, bool) { return places.of(int(partners[record])), partners[record] >= 0 }
	return t.WithColumn(c)
}
