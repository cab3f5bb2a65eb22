package render

import (
	"bufio"
	"encoding/binary"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/table"
)

const cellsInBlock = 1 << 15

// blocksPerCore is how many are spelt before any is written. Tests shrink it.
var blocksPerCore = 16

// writeCSV spells blocks of rows side by side, and writes them in order. encoding/csv, whose quoting this
// follows, takes several times as long.
func writeCSV(w *bufio.Writer, s sheet, terminal bool) {
	c := &speller{sheet: s, terminal: terminal, isPlain: make([]bool, len(s.header))}
	_, err := w.Write(appendRows(nil, c.spell(slices.Clone(s.header)), 1))
	for col := 0; col < len(s.header) && s.table != nil; col++ {
		texts := s.table.FewTexts(col)
		c.isPlain[col] = len(s.header) > 1 && s.table.IsFormatted(col) ||
			texts != nil && slices.Equal(texts, c.spell(s.shown(slices.Clone(texts), col)))
	}
	size, blocks := cellsInBlock/max(len(s.header), 1)+1, make([][]byte, 1)
	if s.table != nil { // its cells may be read from several goroutines
		blocks = make([][]byte, min(blocksPerCore*runtime.GOMAXPROCS(0), 128))
	}
	for start := 0; start < s.rows && err == nil; start += size * len(blocks) {
		parallel.For(len(blocks), func(i int) {
			blocks[i] = c.appendBlock(blocks[i][:0], start+i*size, min(start+(i+1)*size, s.rows))
		})
		for _, block := range blocks {
			_, err = w.Write(block) // an error stays with w
		}
	}
}

// A speller turns a sheet's cells into CSV.
type speller struct {
	sheet
	terminal bool
	isPlain  []bool // each cell of a table's column is known to be written as it is
}

// appendBlock takes the rows a few at a time and column by column, in which order branches can be predicted.
func (c *speller) appendBlock(text []byte, from, to int) []byte {
	const cellsInCache = 1 << 10
	width := len(c.header)
	size := max(min(max(cellsInCache/max(width, 1), 8), to-from), 0)
	cells := make([]string, size*width)
	for ; from < to; from += size {
		rows := min(size, to-from)
		for col := range width {
			if column := cells[col*rows : (col+1)*rows]; c.isPlain[col] {
				c.table.Cells(column, from, col)
			} else {
				c.spell(c.column(column, from, col))
			}
		}
		text = appendRows(text, cells[:rows*width], rows)
	}
	return text
}

// appendRows takes its cells column by column.
func appendRows(text []byte, cells []string, rows int) []byte {
	for row := range rows {
		for at := row; at < len(cells); at += rows {
			if cell := cells[at]; len(cell) == 1 {
				text = append(text, cell[0], ',')
			} else {
				text = append(append(text, cell...), ',')
			}
		}
		text = append(text[:len(text)-min(len(cells), 1)], '\n')
	}
	return text
}

// spell changes cells to what CSV has for them, and returns them.
func (c *speller) spell(cells []string) []string {
	for i, text := range cells {
		if c.terminal {
			text = Printable(text)
		}
		if text = defuse(text); needsQuotes(text) || text == "" && len(c.header) == 1 { // a blank line is no row
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		cells[i] = text
	}
	return cells
}

func needsQuotes(text string) bool {
	for i := firstLow(text); i < len(text); i++ {
		if c := text[i]; c <= ',' && (c == ',' || c == '"' || c == '\n' || c == '\r') {
			return true
		}
	}
	if text == "" || text[0] > ' ' && text[0] < utf8.RuneSelf {
		return text == `\.` // which ends the data in PostgreSQL
	}
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsSpace(first)
}

// firstLow passes over text eight bytes at a time, until one of them may be a comma or below it.
func firstLow(text string) int {
	const eachByte = 0x0101010101010101
	all := unsafe.Slice(unsafe.StringData(text), len(text))
	for at := 0; len(all) >= 8; at = min(at+8, len(all)-8) {
		if word := binary.LittleEndian.Uint64(all[at:]); (word-(','+1)*eachByte)&^word&(0x80*eachByte) != 0 {
			return at
		}
		if at == len(all)-8 {
			return len(all)
		}
	}
	return 0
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
