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
		recode := c.lookUp(make([]int32, 0, len(piece.levels)), piece.levels, piece.hashes, c.keep)
		old := len(c.codes)
		c.codes = slices.Grow(c.codes, len(piece.codes))[:old+len(piece.codes)]
		for i, code := range piece.codes {
			c.codes[old+i] = recode[code]
		}
	}
	c.review()
}

// Reset empties the column and keeps its memory.
func (c *Column) Reset() {
	c.codes, c.levels, c.numbers, c.bad = c.codes[:0], c.levels[:0], c.numbers[:0], c.bad[:0]
	c.spellings, c.hashes, c.storedAsText, c.formatted = c.spellings[:0], c.hashes[:0], false, 0
	clear(c.slots)
	if c.use == Text {
		clear(c.single[:])
	}
	if c.list != nil {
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
