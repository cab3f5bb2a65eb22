package table

import (
	"slices"

	"github.com/sbstat/sbstat/internal/memory"
)

// Grow makes room for n more cells.
func (c *Column) Grow(n int) {
	// A new slice, unlike a grown one, costs no memory until it is written to.
	if c.use == Text {
		if len(c.levels) == len(c.codes) { // they are ids
			c.reserve(min(n, 1<<20))
		}
		c.codes = append(memory.Make[int32](0, len(c.codes)+n), c.codes...)
	} else {
		c.numbers = append(memory.Make[float64](0, len(c.numbers)+n), c.numbers...)
	}
}

// Append adds the cells of piece, which has the same Use, and keeps no reference to its slices.
func (c *Column) Append(piece *Column) {
	for _, b := range piece.bad {
		c.bad = append(c.bad, badCell{len(c.numbers) + b.row, b.text})
	}
	if len(piece.spellings) > 0 {
		c.spellings = append(c.spellingsSoFar(), piece.spellings...)
	}
	c.numbers, c.storedAsText = append(c.numbers, piece.numbers...), c.storedAsText || piece.storedAsText
	recode := c.merge(&piece.dictionary)
	old := len(c.codes)
	c.codes = slices.Grow(c.codes, len(piece.codes))[:old+len(piece.codes)]
	for i, code := range piece.codes {
		c.codes[old+i] = recode[code]
	}
}

// Reset empties the column and keeps its memory.
func (c *Column) Reset() {
	c.codes, c.levels, c.numbers, c.bad = c.codes[:0], c.levels[:0], c.numbers[:0], c.bad[:0]
	c.spellings, c.hashes, c.storedAsText = c.spellings[:0], c.hashes[:0], false
	clear(c.slots)
	if c.use == Text {
		clear(c.single[:])
	}
}

// AsText returns the column with its cells stored as Text.
func (c *Column) AsText() *Column {
	if c.use == Text {
		return c
	}
	text := NewColumn(c.Name, Text, c.Len())
	for row, x := range c.numbers {
		if cell, bad := c.badAt(row); bad {
			text.Add(cell)
		} else {
			text.AddNumber(x)
		}
	}
	return text
}
