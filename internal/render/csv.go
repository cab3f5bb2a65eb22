package render

import (
	"bufio"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/table"
)

// writeCSV spells blocks of rows side by side, and writes them in order. encoding/csv, whose quoting this
// follows, takes several times as long.
func writeCSV(w *bufio.Writer, s sheet, terminal bool) {
	const cellsInBlock = 1 << 15
	_, err := w.Write(appendRecord(nil, len(s.header), terminal, func(col int) string { return s.header[col] }))
	size, blocks := cellsInBlock/max(len(s.header), 1)+1, make([][]byte, 1)
	if s.concurrent {
		blocks = make([][]byte, 16)
	}
	for start := 0; start < s.rows && err == nil; start += size * len(blocks) {
		parallel.For(len(blocks), func(i int) {
			block := blocks[i][:0]
			for row := start + i*size; row < min(start+(i+1)*size, s.rows); row++ {
				block = appendRecord(block, len(s.header), terminal, func(col int) string { return s.cell(row, col) })
			}
			blocks[i] = block
		})
		for _, block := range blocks {
			_, err = w.Write(block) // an error stays with w
		}
	}
}

func appendRecord(line []byte, columns int, terminal bool, cell func(col int) string) []byte {
	for col := range columns {
		text := cell(col)
		if terminal {
			text = Printable(text)
		}
		if col > 0 {
			line = append(line, ',')
		}
		if text = defuse(text); needsQuotes(text) || text == "" && columns == 1 { // a blank line would be no row
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		line = append(line, text...)
	}
	return append(line, '\n')
}

func needsQuotes(text string) bool {
	for i := range len(text) {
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
