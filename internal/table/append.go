package table

import (
	"slices"

	"github.com/sbstat/sbstat/internal/memory"
)

// Grow makes room for n more cells.
func (c *Column) Grow(n int) {
	switch {
	case c.use != Text:
		c.numbers = grown(c.numbers, n)
	case c.list != nil:
		c.list.marks = grown(c.list.marks, n)
	default:
		c.codes = grown(c.codes, n)
	}
}

// grown is slices.Grow by a new slice, which costs no memory until it is written to.
func grown[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(memory.Make[T](0, len(s)+n), s...)
}

// Append adds the cells of piece, which has the same Use and may be Reset afterwards.
func (c *Column) Append(piece *Column) {
	for _, b := range piece.bad {
		c.bad = append(c.bad, badCell{len(c.numbers) + b.row, b.text})
	}
	if len(piece.spellings) > 0 {
		c.spellings = append(c.spellingsSoFar(), piece.spellings...)
	}
	c.numbers, c.storedAsText = append(c.numbers, piece.numbers...), c.storedAsText || piece.storedAsText
	if c.formatted += piece.formatted; c.use == Text {
		c.appendTexts(piece)
	}
}

func (c *Column) appendTexts(piece *Column) {
	if c.list == nil && piece.list != nil && !c.staysCoded && c.Len() <= piece.Len() {
		c.makeList()
	}
	switch {
	case c.list != nil && piece.list != nil:
		c.list.append(piece.list)
	case c.list != nil || piece.list != nil:
		for row := range piece.Len() {
			c.Keep(piece.text(row))
		}
	default:
		if piece.into != c {
			piece.into, piece.recode = c, nil
		}
		known := len(piece.recode)
		piece.recode = c.lookUp(piece.recode, piece.levels[known:], piece.hashes[known:])
		old, recode := len(c.codes), piece.recode
		c.codes = slices.Grow(c.codes, len(piece.codes))[:old+len(piece.codes)]
		added := c.codes[old:]
		for i, code := range piece.codes {
			added[i] = recode[code]
		}
	}
	c.review()
}

// Pieces returns empty columns with room for so many cells each. They share their memory, so that little is copied
// when the others are appended in turn to the first. None may be given more cells.
func Pieces(name string, use Use, sizes []int) []*Column {
	total := 0
	for _, size := range sizes {
		total += size
	}
	pieces, start := []*Column{NewColumn(name, use, total)}, sizes[0]
	for _, size := range sizes[1:] {
		piece := NewColumn(name, use, 0)
		if use == Text {
			piece.codes = pieces[0].codes[start : start : start+size]
		} else {
			piece.numbers = pieces[0].numbers[start : start : start+size]
		}
		pieces, start = append(pieces, piece), start+size
	}
	return pieces
}

// Reset empties a piece and keeps its memory. It must go on being appended to the same column.
func (c *Column) Reset() {
	// Levels are kept in proportion to the rows, or each column of a wide table would hold all of its own again.
	switch tooMany := len(c.levels) > min(mostSightings, cap(c.codes)); {
	case c.use != Text:
	case tooMany || len(c.recode) < len(c.levels):
		clear(c.slots)
		*c.dictionary = dictionary{levels: c.levels[:0], hashes: c.hashes[:0], slots: c.slots}
		c.memo.isOff = tooMany
	default:
		c.earlier += len(c.codes)
	}
	c.codes, c.numbers, c.bad, c.spellings = c.codes[:0], c.numbers[:0], c.bad[:0], c.spellings[:0]
	if c.storedAsText, c.formatted = false, 0; c.list != nil {
		c.list.reset()
	}
}

// AsText returns the column with its cells stored as Text.
func (c *Column) AsText() *Column {
	if c.use == Text {
		return c
	}
	text := NewColumn(c.Name, Text, cap(c.numbers))
	for row, x := range c.numbers {
		if cell, bad := c.badAt(row); bad {
			text.Add(cell)
		} else {
			text.AddNumber(x)
		}
	}
	return text
}
