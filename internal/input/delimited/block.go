package delimited

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/grid"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

// blockSize keeps a block and its marks in the first-level cache while each column is read from it. In a very
// wide table it is the columns that leave the cache, so a block must give each of them several cells.
func (r *reader) blockSize() int { return max(16<<10, 32*r.width) }

// A block is a run of ordinary rows, such as programs write by the million: UTF-8, no quotes, the header's number
// of cells, one kind of line end, and nothing like a blank line or the header. They need none of
// addRecord's care, and are read a column at a time.
type block struct {
	text   []byte
	marks  []int32 // −1, and then where each delimiter and each byte of a line end is
	stride int     // marks in a row
	rows   int
}

// readBlock adds the ordinary rows that lie between pos and end. It
// stops at the first row of any other kind.
func (c *chunk) readBlock(end int) {
	isConverted := func(piece grid.Column) bool { return piece.Notation != grid.AsWritten }
	if c.delimiter == ' ' || c.delimiter >= utf8.RuneSelf || slices.ContainsFunc(c.pieces, isConverted) {
		return
	}
	b := &c.block
	b.text, _, _ = bytes.Cut(c.buf[c.pos:end], []byte{'"'})
	b.findMarks(c.delimiter)
	b.findRows(c.delimiter, c.width, c.header)
	if b.rows == 0 || !utf8.Valid(b.text[:b.start(b.rows)]) {
		return
	}
	for _, piece := range c.pieces {
		marks := b.marks[piece.Cell : b.rows*b.stride+1]
		piece.AddCells(table.Cells{Text: b.text, Marks: marks, Stride: b.stride, Clean: grid.Clean})
	}
	c.runs = source.AddLine(c.runs, c.lines)
	c.runs[len(c.runs)-1].N += b.rows - 1
	c.pos += b.start(b.rows)
	c.rows += b.rows
	c.lines += b.rows
}

// findMarks notes each delimiter and each control character up to CR, in whole groups of 64 bytes.
func (b *block) findMarks(delimiter byte) {
	room := 1 + len(b.text) + spareMarks
	marks := slices.Grow(b.marks[:0], room)[:room]
	marks[0] = -1
	b.marks = marks[:1+noteMarks(marks[1:], b.text, delimiter)]
}

// spareMarks is how many places past the last mark noteMarks may write to.
const spareMarks = 12

// noteMarksByWord is noteMarks for any processor. It returns the number of marks.
func noteMarksByWord(marks []int32, text []byte, delimiter byte) (n int) {
	for at := 0; at+64 <= len(text); at += 64 {
		for found := markBits((*[64]byte)(text[at:]), delimiter); found != 0; found &= found - 1 {
			marks[n] = int32(at + bits.TrailingZeros64(found))
			n++
		}
	}
	return n
}

// markBits sets bit i if byte i is a mark.
func markBits(text *[64]byte, delimiter byte) uint64 {
	const (
		low7    = ^uint64(ascii.HighBits)
		aboveCR = (0x7f - '\r') * ascii.LowBits // carries any higher byte into its high bit
		gather  = 0x0002040810204081            // moves the eight high bits into the top byte
	)
	delimiters := ascii.LowBits * uint64(delimiter)
	eight := func(at int) uint64 {
		word := binary.LittleEndian.Uint64(text[at:])
		low := word & low7
		unmarked := (low^delimiters+low7)&(low+aboveCR) | word
		return ^unmarked & ascii.HighBits * gather >> 56 << at
	}
	return eight(0) | eight(8) | eight(16) | eight(24) | eight(32) | eight(40) | eight(48) | eight(56)
}

// findRows counts the ordinary rows at the start of the text.
func (b *block) findRows(delimiter byte, width int, header *grid.Header) {
	text, marks, stride := b.text, b.marks, width
	if len(marks) > width && text[marks[width]] == '\r' {
		stride++
	}
	rows := 0
	for ; len(marks) > stride; marks = marks[stride:] {
		cellsEnd, lineEnd := marks[width], marks[stride]
		if text[lineEnd] != '\n' || stride > width && (text[cellsEnd] != '\r' || cellsEnd+1 != lineEnd) {
			break
		}
		// Such a cell is no filler, so the row is not blank either.
		cell := text[marks[header.At]+1 : marks[header.At+1]]
		if !ascii.IsPlain(cell) || cell[0] == '`' || header.MayStart(cell) {
			break
		}
		rows++
	}
	// The line ends are in their places, so one count shows whether all other marks are delimiters.
	if b.stride, b.rows = stride, rows; bytes.Count(text[:b.start(rows)], []byte{delimiter}) != rows*(width-1) {
		b.rows = 0
	}
}

// start returns where a row starts in the text.
func (b *block) start(row int) int { return int(b.marks[row*b.stride]) + 1 }
