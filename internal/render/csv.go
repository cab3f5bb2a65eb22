package render

import (
	"bufio"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/table"
)

const cellsInBlock = 1 << 15

// writeCSV spells blocks of rows side by side, and writes them in order. encoding/csv, whose quoting this
// follows, takes several times as long.
func writeCSV(w *bufio.Writer, s sheet, terminal bool) {
	c := &speller{sheet: s, terminal: terminal, few: make([]table.Packed, len(s.header))}
	names := make([]string, len(s.header))
	for col, name := range s.header {
		names[col] = c.spell(name)
		if s.table == nil {
			continue
		}
		for _, text := range s.table.FewTexts(col) {
			c.few[col].Spans = append(c.few[col].Spans, c.few[col].Put(c.spell(s.shown(text, col))))
		}
	}
	_, _ = w.WriteString(strings.Join(names, ",") + "\n")
	size := cellsInBlock/max(len(s.header), 1) + 1
	_ = parallel.InOrder((s.rows+size-1)/size, func() parallel.Worker { // an error stays with w
		return &block{speller: c, to: w, rows: size, columns: make([]table.Packed, len(s.header))}
	})
}

// A speller turns a sheet's cells into CSV.
type speller struct {
	sheet
	terminal bool
	few      []table.Packed // each column's FewTexts, as they are written
}

// A block is some rows of CSV, and scratch space.
type block struct {
	*speller
	to      io.Writer
	rows    int
	text    []byte
	columns []table.Packed
}

// Prepare takes the rows a few at a time and column by column, in which order branches can be predicted.
func (b *block) Prepare(i int) {
	const cellsInCache = 1 << 9
	b.text = b.text[:0]
	size, end := max(cellsInCache/max(len(b.header), 1), 8), min((i+1)*b.rows, b.sheet.rows)
	for from := i * b.rows; from < end; from += size {
		rows := min(size, end-from)
		for col := range b.columns {
			b.pack(&b.columns[col], from, rows, col)
		}
		b.text = appendRows(b.text, b.columns, rows)
	}
}

func (b *block) Commit(int) error {
	_, err := b.to.Write(b.text)
	return err
}

// pack fills p with some of a column's cells, as they are written.
func (c *speller) pack(p *table.Packed, from, rows, col int) {
	if few := c.few[col]; few.Spans != nil {
		p.Text, p.Spans = few.Text, slices.Grow(p.Spans[:0], rows)[:rows]
		c.table.Spans(p.Spans, few.Spans, from, col)
		return
	}
	if c.table == nil {
		p.Text, p.Spans = p.Text[:0], p.Spans[:0]
		for row := range rows {
			p.Spans = append(p.Spans, p.Put(c.spell(c.cell(from+row, col))))
		}
		return
	}
	if c.table.Pack(p, from, rows, col); len(c.header) > 1 && c.table.IsFormatted(col) {
		return
	}
	// Most cells are decimals, or words in a batch that has nothing to quote, and stay as they are.
	quotes := c.terminal || hasMarks(ascii.View(p.Text))
	for k, span := range p.Spans {
		text := p.Text[span.Start:cap(p.Text)]
		isWord := text[0]|0x20-'a' < 26
		if !isWord && span.End > span.Start && ascii.DecimalRun(text) == span.End-span.Start ||
			isWord && !quotes && (!c.asRead || !c.numbers[col]()) {
			continue
		}
		cell := ascii.View(p.Text[span.Start:span.End])
		if written := c.spell(c.shown(cell, col)); written != cell {
			p.Spans[k] = p.Put(written)
		}
	}
}

func appendRows(text []byte, columns []table.Packed, rows int) []byte {
	size := rows*(len(columns)+1) + table.Slack
	for _, p := range columns {
		for _, span := range p.Spans {
			size += span.End - span.Start
		}
	}
	at := len(text)
	text = slices.Grow(text, size)[:at+size]
	for row := range rows {
		for col := range columns {
			p := &columns[col]
			span := p.Spans[row]
			if n := span.End - span.Start; n > table.Slack {
				at += copy(text[at:], p.Text[span.Start:span.End])
			} else { // what follows the cell is overwritten by the next one
				cell := [table.Slack]byte(p.Text[span.Start : span.Start+table.Slack])
				*(*[table.Slack]byte)(text[at:]) = cell
				at += n
			}
			text[at], at = ',', at+1
		}
		at -= min(len(columns), 1)
		text[at], at = '\n', at+1
	}
	return text[:at]
}

// spell returns what CSV has for a cell.
func (c *speller) spell(text string) string {
	if c.terminal {
		text = Printable(text)
	}
	if text = defuse(text); needsQuotes(text) || text == "" && len(c.header) == 1 { // a blank line is no row
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

func needsQuotes(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return hasMarks(text) || unicode.IsSpace(first) || text == `\.` // which ends the data in PostgreSQL
}

// hasMarks is strings.ContainsAny for the characters that CSV quotes, many bytes at a time.
func hasMarks(text string) bool {
	return strings.IndexByte(text, ',') >= 0 || strings.IndexByte(text, '"') >= 0 ||
		strings.IndexByte(text, '\n') >= 0 || strings.IndexByte(text, '\r') >= 0
}

// defuse keeps text from starting a spreadsheet formula, by a ' that sbstat's readers take off again.
// Text that already looks defused gains one more, so that it too reads back as it was.
func defuse(text string) string {
	if text == "" || text[0] > '@' || text[0] >= '0' && text[0] <= '9' { // as nearly all are
		return text
	}
	bare := strings.TrimLeft(text, "'")
	if bare == "" || !strings.ContainsAny(bare[:1], "=+-@\t\r") {
		return text
	}
	if _, number := table.ParseNumber(text); number {
		return text
	}
	return "'" + text
}
