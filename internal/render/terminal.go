package render

import (
	"bufio"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Printable turns white space other than the space into one, and drops the characters that could move
// a terminal's cursor or reorder its text.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t' || r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
}

// columns returns how many cells of a terminal text takes.
func columns(text string) (n int) {
	for _, r := range text {
		kind := width.LookupRune(r).Kind()
		switch {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// isFigures reports whether a cell is a number, a bound or an estimate with its interval, and so needs no escaping.
func isFigures(text string) bool {
	text = strings.ReplaceAll(text, "inf", "0")
	return strings.ContainsAny(text, "0123456789") && strings.Trim(text, "0123456789+-.eE [,]<≤") == ""
}

// aligned returns the header and rows with each cell escaped and padded to its column's width.
func (d display) aligned(escape func(text string, numeric bool) string) (lines [][]string, widths []int) {
	const widest = 60 // one long text should not stretch every line
	widths = make([]int, len(d.header))
	for i, row := range append([][]string{d.header}, d.rows...) {
		line := make([]string, len(row))
		for col, text := range row {
			line[col] = escape(Printable(text), i > 0 && d.numeric[col])
			widths[col] = min(widest, max(widths[col], columns(line[col])))
		}
		lines = append(lines, line)
	}
	for _, line := range lines {
		for col, text := range line {
			padding := strings.Repeat(" ", max(0, widths[col]-columns(text)))
			if d.numeric[col] {
				line[col] = padding + text
			} else {
				line[col] = text + padding
			}
		}
	}
	return lines, widths
}

func writeTerminal(w *bufio.Writer, d display, terminalWidth int) {
	lines, widths := d.aligned(func(text string, _ bool) string { return text })
	rule := make([]string, len(widths))
	for col, n := range widths {
		rule[col] = strings.Repeat("─", n)
	}
	line := func(cells []string, mark string) {
		put(w, strings.TrimRight(strings.Join(cells, "  ")+qualifier("  [", mark, "]"), " "), "\n")
	}
	line(lines[0], "")
	line(rule, "")
	for i, cells := range lines[1:] {
		if d.startsGroup(i) {
			put(w, "\n")
		}
		line(cells, d.mark(i))
	}

	var notes []string
	for i, note := range d.notes {
		notes = append(notes, fmt.Sprintf("[%d] %s", i+1, note))
	}
	for _, block := range [][]string{d.methods, d.reasons, notes} {
		if len(block) > 0 {
			put(w, "\n")
		}
		for _, paragraph := range block {
			put(w, wrap(Printable(paragraph), proseWidth(terminalWidth)), "\n")
		}
	}
}

// proseWidth is the terminal's width, unless that is unknown, absurdly narrow or too wide to read across.
func proseWidth(terminalWidth int) int {
	if terminalWidth < 20 || terminalWidth > 100 {
		return 100
	}
	return terminalWidth
}

const indent = "    "

// wrap breaks text between words, and indents the later lines.
func wrap(text string, limit int) string {
	var b strings.Builder
	used := 0
	for i, word := range strings.Fields(text) {
		if i > 0 && used+1+columns(word) > limit {
			b.WriteString("\n" + indent)
			used = len(indent)
		} else if i > 0 {
			b.WriteByte(' ')
			used++
		}
		b.WriteString(word)
		used += columns(word)
	}
	return b.String()
}
