package grid

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

// A Notation is the way in which a column of delimited text writes its numbers.
type notation uint8

// The notations. Only AsWritten needs no call of Normalise.
const (
	AsWritten    notation = iota // 1234.5, or text
	groupedPoint                 // 1,234.5
	groupedComma                 // 1.234,5
	decimalComma                 // 1234,5, and 1234.5 too, but not 1.234, which could be either
	eitherMark                   // 1234,5 or 1234.5, and no separators of thousands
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
	n := ascii.DigitRun(cell)
	groupable := 1 <= n && n <= 3 && cell[0] != '0'
	dst, cell = append(dst, cell[:n]...), cell[n:]
	for groupable {
		size := groupMark(cell, mark)
		if size == 0 || ascii.DigitRun(cell[size:]) != 3 {
			break
		}
		dst, cell = append(dst, cell[size:size+3]...), cell[size+3:]
	}
	if len(cell) > 1 && cell[0] == mark {
		places := ascii.DigitRun(cell[1:])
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
	return len(text) == 0 || ascii.IsExponent(text) || string(bytes.TrimSpace(text)) == "%"
}

// Normalise returns cell with a decimal point if it is a number in the column's notation, and else
// as it is. It may use scratch.
func (c *Column) Normalise(scratch, cell []byte) ([]byte, error) {
	mark := byte(',')
	if c.Notation == groupedPoint || c.Notation == eitherMark && bytes.IndexByte(cell, '.') >= 0 {
		mark = '.'
	}
	number, ok := withMark(scratch[:0], cell, mark)
	switch {
	case !ok && c.isStrict:
		return cell, c.contradiction(scratch, cell, mark)
	case !ok:
		return cell, nil
	case c.Notation == decimalComma && bytes.Count(cell, []byte(".")) == 1 && bytes.IndexByte(cell, ',') < 0:
		return nil, twoReadings(c.Name, string(cell))
	}
	return number, nil
}

// contradiction refuses a cell that is a number only with the mark that --decimal rules out.
func (c *Column) contradiction(scratch, cell []byte, stated byte) error {
	if _, ok := withMark(scratch[:0], cell, '.'+','-stated); !ok {
		return nil
	}
	return fmt.Errorf("column %q: --decimal says that the decimal mark is %q, but %q has the other; "+
		"correct the flag, or leave it out", c.Name, stated, cell)
}

func twoReadings(column, cell string) error {
	return fmt.Errorf("column %q: in %q the mark may be decimal or may separate thousands; "+
		"say which mark is decimal with --decimal point or --decimal comma",
		column, cell)
}

// evidence is what some cells show for one decimal mark.
type evidence struct {
	sure    int    // numbers that only this mark reads
	grouped bool   // one of them has separators of thousands
	unsure  string // a number with this mark, such as 1,234, that the other mark reads too
}

// marks sorts the cells of a column, or of a file, by what they show of the decimal mark.
type marks struct {
	point, comma   evidence
	numbers, words int
}

func (m *marks) count(cell string) {
	if cell != "" && ascii.DigitRun(cell) == len(cell) {
		m.numbers++
		return
	}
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
		m.point.sure, m.point.grouped = m.point.sure+1, m.point.grouped || len(asPoint) < len(cell)
	case !point:
		m.comma.sure, m.comma.grouped = m.comma.sure+1, m.comma.grouped || len(asComma) < len(cell)
	case strings.Contains(cell, "."):
		m.point.unsure = cell
	case strings.Contains(cell, ","):
		m.comma.unsure = cell
	case len(asPoint) < len(cell): // 1 234
		m.point.grouped = true
	}
	m.numbers++
}

// A Column is a wanted column of delimited text or of a sheet.
type Column struct {
	*table.Column
	Cell     int // its place in a row
	Notation notation
	isStrict bool // --decimal gave the notation, and a number in the other one is an error
}

// Columns settles each wanted column's notation from the first rows: by its own cells where they
// tell, then by the other columns', then by the delimiter. decimal is the --decimal flag.
func Columns(p *source.Part, l Layout, body [][]string, delimiter byte, decimal string) ([]Column, error) {
	columns := make([]marks, len(l.cells))
	var file marks
	for i, at := range l.cells {
		for _, row := range body {
			if at < len(row) {
				columns[i].count(row[at])
			}
		}
		if m := columns[i]; m.numbers >= m.words {
			file.point.sure += m.point.sure
			file.comma.sure += m.comma.sure
		}
	}
	var wanted []Column
	for i, c := range p.Columns {
		if c == nil {
			continue
		}
		n := columns[i].notation(file, delimiter, decimal)
		if n == ambiguous {
			return nil, twoReadings(c.Name, cmp.Or(columns[i].point.unsure, columns[i].comma.unsure))
		}
		// A column of text may hold a version, 3.1, beside decimal commas. That does no harm unless the
		// flag would also turn a 1.234 among them into 1234.
		altered := columns[i].point.unsure
		if decimal == "point" {
			altered = columns[i].comma.unsure
		}
		isStrict := decimal != "" && (c.Use() != table.Text || altered != "")
		wanted = append(wanted, Column{c, l.cells[i], n, isStrict})
	}
	return wanted, nil
}

func (m marks) notation(file marks, delimiter byte, decimal string) notation {
	points, commas := file.point.sure > 0, file.comma.sure > 0
	switch {
	case decimal == "comma":
		return groupedComma
	case decimal == "point":
		return groupedPoint
	case m.words > m.numbers && (delimiter == ',' || !commas || points):
		return AsWritten
	case m.words > m.numbers:
		return eitherMark
	case m.comma.sure > 0 && delimiter == ',' && points:
		return AsWritten // a list such as "1,2"
	case m.comma.sure > 0 || m.point.sure > 0:
		return m.ownNotation()
	case m.point.unsure != "" && m.comma.unsure != "":
		return ambiguous
	case m.point.unsure != "" && !points && (commas || delimiter == ';'):
		return ambiguous
	case m.comma.unsure != "" && points && !commas && delimiter != ';': // there the points may be a version's
		return groupedPoint
	case m.comma.unsure != "" && !points && (commas || delimiter == ';'):
		return decimalComma
	case m.comma.unsure != "":
		return ambiguous
	case !points && (commas || delimiter == ';'):
		return decimalComma
	case m.point.grouped:
		return groupedPoint
	}
	return AsWritten
}

// ownNotation is the notation of a column in which some number shows its decimal mark.
func (m marks) ownNotation() notation {
	both := m.point.sure > 0 && m.comma.sure > 0
	switch {
	case both && (m.point.unsure != "" || m.comma.unsure != ""):
		return ambiguous
	case both:
		return eitherMark
	case m.comma.grouped:
		return groupedComma
	case m.comma.sure > 0:
		return decimalComma
	case m.point.grouped:
		return groupedPoint
	case m.comma.unsure != "":
		return ambiguous
	}
	return AsWritten
}

// HasDecimalCommas reports whether the cells are all numbers, and could have commas for their decimal mark.
func HasDecimalCommas(cells []string) bool {
	var m marks
	for _, cell := range cells {
		m.count(cell)
	}
	return m.words == 0 && m.point.sure == 0 && (m.comma.sure > 0 || m.comma.unsure != "")
}
