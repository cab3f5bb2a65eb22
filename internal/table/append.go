package table

import (
	"slices"
	"sync"

	"github.com/sbstat/sbstat/internal/memory"
)

// Grow makes room for n more cells.
func (c *Column) Grow(n int) {
	// A new slice, unlike a grown one, costs no memory until it is written to.
	if c.use == Text {
		if len(c.levels) == len(c.codes) { // they are ids
			c.levels, c.hashes = slices.Grow(c.levels, min(n, 1<<20)), slices.Grow(c.hashes, min(n, 1<<20))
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
	recode := c.appendLevels(piece)
	old := len(c.codes)
	c.codes = slices.Grow(c.codes, len(piece.codes))[:old+len(piece.codes)]
	for i, code := range piece.codes {
		c.codes[old+i] = recode[code]
	}
}

// appendLevels returns the code here of each of the piece's levels. It does not search for them while they seem new.
func (c *Column) appendLevels(piece *Column) []int32 {
	const many, sampled = 1000, 64
	if n := len(piece.levels); n > many && 10*n > 9*len(piece.codes) && len(c.levels) > 0 && !c.recurs {
		known := 0
		for l := 0; l < n; l += n / sampled {
			if code, _ := c.find(piece.levels[l], piece.hashes[l]); code >= 0 {
				known++
			}
		}
		if c.recurs = known > sampled/16; !c.recurs {
			c.merged = &merged{}
			return c.adopt(&piece.dictionary)
		}
		d := c.distinct()
		c.dictionary, c.codes, c.single, c.merged = d.dictionary, append(c.codes[:0], d.codes...), d.single, nil
	}
	return c.merge(&piece.dictionary)
}

// A merged is a column with each text once among its levels. Ids, replies and measurements hardly recur, and
// are often only printed or parsed, so Append leaves the work on them until distinct is called.
type merged struct {
	once   sync.Once
	column *Column
}

func (c *Column) distinct() *Column {
	if c.merged == nil {
		return c
	}
	c.merged.once.Do(func() {
		d := NewColumn(c.Name, Text, len(c.codes))
		d.reserve(len(c.levels))
		recode := d.lookUp(&c.dictionary, func(text string, hash uint32) int32 {
			code, slot := d.find(text, hash)
			if code < 0 {
				code = d.insert(text, hash, slot)
			}
			return code
		})
		for _, code := range c.codes {
			d.codes = append(d.codes, recode[code])
		}
		c.merged.column = d
	})
	return c.merged.column
}

// Reset empties the column and keeps its memory.
func (c *Column) Reset() {
	c.codes, c.levels, c.numbers, c.bad = c.codes[:0], c.levels[:0], c.numbers[:0], c.bad[:0]
	c.spellings, c.hashes, c.storedAsText, c.merged = c.spellings[:0], c.hashes[:0], false, nil
	c.recurs = false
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
