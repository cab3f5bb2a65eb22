package table

import (
	"slices"
	"unsafe"
)

// Packed is texts in one buffer, from which they can be read in whole words.
type Packed struct {
	Text  []byte // a 0 follows each text, and the capacity goes on for Slack bytes
	Spans []Span
}

// A Span is where a text lies.
type Span struct{ Start, End int }

// Slack is how many bytes may be read from the start of any packed text.
const Slack = 32

// Put adds a text to the buffer, and returns where it is.
func (p *Packed) Put(text string) Span {
	start := len(p.Text)
	p.Text = append(append(slices.Grow(p.Text, len(text)+1+Slack), text...), 0)
	return Span{start, start + len(text)}
}

// Pack fills p with n cells of the column at index col, from row i on.
func (t *Table) Pack(p *Packed, i, n, col int) {
	c := t.columns[col]
	p.Text, p.Spans = p.Text[:0], slices.Grow(p.Spans[:0], n)[:n]
	for k := 0; k < n; k++ {
		if c.list != nil {
			if k += c.list.pack(p, p.Spans[k:], t, i+k); k == n {
				break
			}
		}
		p.Spans[k] = p.Put(c.cell(t.Origin(i + k)))
	}
}

// pack is Put for the rows of t from i on, for as long as a move of a fixed size will do. It returns how many.
func (l *list) pack(p *Packed, spans []Span, t *Table, i int) int {
	text := slices.Grow(p.Text, (len(spans)+1)*Slack)
	text, at := text[:cap(text)], len(text)
	k := 0
	for ; k < len(spans); k++ {
		row := t.Origin(i + k)
		start, end := l.marks[row], l.marks[row+1]
		block := l.blocks[end>>32]
		if end-start >= Slack || int(uint32(start))+Slack > len(block) {
			break
		}
		cell := [Slack]byte(unsafe.Slice(unsafe.StringData(block[uint32(start):]), Slack))
		*(*[Slack]byte)(text[at:]) = cell
		spans[k] = Span{at, at + int(end-start)}
		text[spans[k].End], at = 0, spans[k].End+1
	}
	p.Text = text[:at]
	return k
}

// FewTexts returns texts among which are all cells of the column at index col. It returns nil unless they
// are known, and far fewer than the rows in view.
func (t *Table) FewTexts(col int) []string {
	if levels := t.columns[col].levels; len(levels) <= t.n/4 {
		return levels
	}
	return nil
}

// Spans fills spans with those of the cells from row i on, given the span of each of the column's FewTexts.
func (t *Table) Spans(spans, few []Span, i, col int) {
	codes := t.columns[col].codes
	for k := range spans {
		spans[k] = few[codes[t.Origin(i+k)]]
	}
}
