package grid

import (
	"bytes"
	"unicode"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/charset"
)

// Clean puts a cell of delimited text into UTF-8, and takes off its padding and any guard
// against formulas.
func Clean(cell []byte) []byte {
	cell = TrimPadding(charset.UTF8(cell))
	if bytes.IndexByte(cell, '\r') >= 0 {
		cell = bytes.ReplaceAll(cell, []byte("\r\n"), []byte("\n"))
	}
	if len(cell) > 1 && cell[0] == '\'' {
		if rest := bytes.TrimLeft(cell, "'"); len(rest) > 0 && bytes.IndexByte([]byte("=+-@\t\r\n"), rest[0]) >= 0 {
			return cell[1:]
		}
	}
	return cell
}

// TrimPadding takes white space and invisible marks off both ends.
func TrimPadding(cell []byte) []byte {
	if ascii.IsPlain(cell) {
		return cell
	}
	return bytes.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}
