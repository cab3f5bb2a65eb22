package input

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/sbstat/sbstat/internal/table"
)

// A notation is the way in which a column of delimited text writes its numbers.
type notation uint8

const (
	asWritten    notation = iota // 1234.5, or text
	groupedPoint                 // 1,234.5
	decimalComma                 // 1234,5 or 1.234,5
	eitherMark                   // 1234,5 or 1234.5: the first rows have shown neither
	ambiguous                    // only such as 1,234, which can be read in two ways
)

// withMark reads cell as a number whose decimal mark is mark and whose digits may be grouped in
// threes. It appends that number to dst with a point and no grouping.
func withMark(dst, cell []byte, mark byte) (number []byte, ok bool) {
	for _, sign := range []string{"-", "+", "−"} {
		if rest, found := bytes.CutPrefix(cell, []byte(sign)); found {
			dst, cell = append(dst, sign...), rest
			break
		}
	}
	n := digitRun(cell)
	groupable := 1 <= n && n <= 3 && cell[0] != '0'
	dst, cell = append(dst, cell[:n]...), cell[n:]
	for groupable {
		size := groupMark(cell, mark)
		if size == 0 || digitRun(cell[size:]) != 3 {
			break
		}
		dst, cell = append(dst, cell[size:size+3]...), cell[size+3:]
	}
	if len(cell) > 1 && cell[0] == mark {
		places := digitRun(cell[1:])
		dst, cell, n = append(append(dst, '.'), cell[1:1+places]...), cell[1+places:], min(places, 1)
	}
	return append(dst, cell...), n > 0 && isNumberSuffix(cell)
}

// groupMark returns the length of the thousands separator that text starts with, or 0.
func groupMark(text []byte, decimal byte) int {
	if len(text) < 4 || text[0] == decimal {
		return 0
	}
	for _, mark := range []string{",", ".", " ", "'", "\u00a0", "\u202f", "’"} {
		if bytes.HasPrefix(text, []byte(mark)) {
			return len(mark)
		}
	}
	return 0
}

// isNumberSuffix reports whether text is nothing, an exponent or a percent sign.
func isNumberSuffix(text []byte) bool {
	return len(text) == 0 || isExponent(text) || string(bytes.TrimSpace(text)) == "%"
}

func isExponent(text []byte) bool {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return false
	}
	if text = text[1:]; text[0] == '+' || text[0] == '-' {
		text = text[1:]
	}
	return len(text) > 0 && digitRun(text) == len(text)
}

// normalise returns cell with a decimal point if it is a number in this notation, and else as it is.
func (n notation) normalise(scratch, cell []byte) []byte {
	mark := byte(',')
	if n == groupedPoint || n == eitherMark && bytes.LastIndexByte(cell, '.') >= bytes.LastIndexByte(cell, ',') {
		mark = '.'
	}
	if number, ok := withMark(scratch[:0], cell, mark); ok {
		return number
	}
	return cell
}

// marks counts the cells of a column, or of a file, by what they show of the decimal mark.
type marks struct {
	point, comma int    // numbers that can be read only with that mark
	twoWays      string // a number, such as 1,234, that either mark reads
	grouped      bool   // with a decimal point, some number has thousands separators
	numbers      int
	words        int
}

func (m *marks) count(cell string) {
	var a, b [32]byte
	asPoint, point := withMark(a[:0], []byte(cell), '.')
	asComma, comma := withMark(b[:0], []byte(cell), ',')
	switch {
	case !point && !comma:
		if !table.IsMissing(cell) {
			m.words++
		}
		return
	case !comma:
		m.point++
	case !point:
		m.comma++
	case !bytes.Equal(asPoint, asComma) && !strings.Contains(m.twoWays, "."):
		m.twoWays = cell
	}
	m.numbers++
	m.grouped = m.grouped || point && string(asPoint) != cell
}

// A textColumn is a wanted column of delimited text or of a sheet.
type textColumn struct {
	*table.Column
	cell     int // its place in a row
	notation notation
}

// textColumns settles each wanted column's notation from the first rows: by its own cells where they
// tell, then by the other columns', then by the delimiter. decimal is the --decimal flag.
func textColumns(p *part, l layout, body [][]string, delimiter byte, decimal string) ([]textColumn, error) {
	columns := make([]marks, len(l.cells))
	var file marks
	for i, at := range l.cells {
		for _, row := range body {
			if at < len(row) {
				columns[i].count(row[at])
			}
		}
		if m := columns[i]; m.numbers >= m.words {
			file.point, file.comma = file.point+m.point, file.comma+m.comma
		}
	}
	var wanted []textColumn
	for i, c := range p.columns {
		if c == nil {
			continue
		}
		n := columns[i].notation(file, delimiter, decimal)
		if n == ambiguous {
			return nil, columns[i].ambiguity(c.Name)
		}
		wanted = append(wanted, textColumn{c, l.cells[i], n})
	}
	return wanted, nil
}

func (m marks) notation(file marks, delimiter byte, decimal string) notation {
	point := asWritten
	if m.grouped {
		point = groupedPoint
	}
	switch {
	case decimal == "comma":
		return decimalComma
	case decimal == "point":
		return point
	case m.words > m.numbers && (delimiter == ',' || file.point > 0):
		return asWritten
	case m.comma > 0 && delimiter == ',' && file.point > 0:
		return asWritten // a list such as "1,2"
	case m.comma > 0 && m.point > 0 && m.twoWays != "":
		return ambiguous
	case m.comma > 0 && m.point > 0:
		return eitherMark
	case m.comma > 0:
		return decimalComma
	case m.point > 0, file.point > 0 && file.comma == 0:
		return point
	}
	return m.notationWithoutEvidence(file, delimiter)
}

func (m marks) notationWithoutEvidence(file marks, delimiter byte) notation {
	hasPoint := strings.Contains(m.twoWays, ".")
	switch {
	case m.twoWays == "" && (delimiter == ';' || file.comma > 0 && file.point == 0):
		return eitherMark
	case m.twoWays == "" && m.grouped:
		return groupedPoint
	case m.twoWays == "", hasPoint && delimiter == ',' && file.comma == 0:
		return asWritten
	case file.point == 0 && !hasPoint && (file.comma > 0 || delimiter == ';'):
		return decimalComma
	case hasPoint && delimiter != ';' && (file.comma == 0 || file.point > 0):
		return asWritten
	}
	return ambiguous
}

func (m marks) ambiguity(column string) error {
	return fmt.Errorf("column %q: in %q the mark may be decimal or may separate thousands; say which mark is decimal with --decimal point or --decimal comma",
		column, m.twoWays)
}
