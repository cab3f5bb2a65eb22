package table

import (
	"encoding/binary"
	"slices"

	"github.com/sbstat/sbstat/internal/ascii"
)

// Cells are a column's cells in a piece of UTF-8 without NUL. Cell i lies between the bytes at
// Marks[i×Stride] and Marks[i×Stride+1].
type Cells struct {
	Text   []byte
	Marks  []int32
	Stride int
	Clean  func([]byte) []byte // is given each cell that is not ascii.IsPlain
}

// AddCells is AddBytes for each. Cells are read in whole words, so the last few bytes of the text take longer.
func (c *Column) AddCells(cells Cells) {
	for k := 1; k < len(cells.Marks); k += cells.Stride {
		switch rest := cells.Marks[k-1:]; {
		case c.use != Text:
			k += c.addNumbers(cells.Text, rest, cells.Stride)
		case c.list != nil:
			k += c.list.addShort(cells.Text, rest, cells.Stride)
			c.review()
		case c.memo.slots != nil:
			k += c.addKnown(cells.Text, rest, cells.Stride)
		}
		if k >= len(cells.Marks) {
			break
		}
		start, end := cells.Marks[k-1]+1, cells.Marks[k]
		cell := cells.Text[start:end]
		if !ascii.IsPlain(cell) {
			cell = cells.Clean(cell)
		}
		c.AddBytes(cell)
		if stored, ok := storedAt(cells.Text, start, end); ok && c.use == Text {
			c.memo.Learn(stored, c)
		}
	}
}

// The three functions that follow add cells until one needs more care, and return how many marks they have passed.

func (c *Column) addNumbers(text []byte, marks []int32, stride int) int {
	numbers, k := slices.Grow(c.numbers, len(marks)/stride+1), 1
	for ; k < len(marks); k += stride {
		start, end := int(marks[k-1]+1), int(marks[k])
		cell, first, x, ok := text[start:end], text[start], 0.0, false
		if len(cell) == 1 {
			x, ok = float64(first-'0'), first-'0' <= 9
		} else if len(cell) <= len("-1.234567") && end >= 8 {
			x, ok = parseWord(binary.LittleEndian.Uint64(text[end-8:end]), first, len(cell))
		}
		if !ok && c.use != Key {
			x, ok = parseShort(ascii.View(cell))
		} else if !ok && ascii.IsPlain(cell) {
			x, ok = fingerprint(ascii.View(cell)), true
		}
		if !ok {
			break
		}
		numbers = append(numbers, x)
	}
	c.numbers = numbers
	return k - 1
}

func (c *Column) addKnown(text []byte, marks []int32, stride int) int {
	codes, memo, k := c.codes, &c.memo, 1
	for ; k < len(marks); k += stride {
		start, end := marks[k-1]+1, marks[k]
		if end == start+1 && c.single[text[start]] > 0 {
			codes = append(codes, c.single[text[start]]-1)
			continue
		}
		stored, ok := storedAt(text, start, end)
		if !ok {
			break
		}
		known := *memo.slot(stored)
		if known == 0 {
			break
		}
		codes = append(codes, memo.seen[known].code)
	}
	c.codes = codes
	return k - 1
}

func (l *list) addShort(text []byte, marks []int32, stride int) int {
	const step = LongestCopied / 2
	l.makeRoom()
	ends, used, k := l.marks, 0, 1
	for ; k < len(marks) && used+LongestCopied <= len(l.free); k += stride {
		start, end := int(marks[k-1]+1), int(marks[k])
		if end-start > LongestCopied || start+LongestCopied > len(text) || !ascii.IsPlain(text[start:end]) {
			break
		}
		to, from := (*[LongestCopied]byte)(l.free[used:]), (*[LongestCopied]byte)(text[start:])
		// What follows the cell is overwritten by the next one.
		first := [step]byte(from[:])
		if *(*[step]byte)(to[:]) = first; end-start > step {
			copy(to[step:], from[step:])
		}
		used += end - start
		ends = append(ends, l.next+uint64(used))
	}
	l.marks, l.free, l.next = ends, l.free[used:], l.next+uint64(used)
	return k - 1
}

// storedAt returns a cell of up to 16 bytes, filled up with zeros.
func storedAt(text []byte, start, end int32) (s Stored, ok bool) {
	if uint32(end-start) > 16 || int(start)+16 > len(text) {
		return s, false
	}
	cell, mask := (*[16]byte)(text[start:]), &firstBytes[end-start]
	first, last := binary.LittleEndian.Uint64(cell[:]), binary.LittleEndian.Uint64(cell[8:])
	return Stored{first & mask.First, last & mask.Last}, true
}

var firstBytes = func() (masks [17]Stored) {
	for n := range masks {
		masks[n] = Stored{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()
