// Package grid is what delimited text and sheets share, as both are cells in rows that people lay
// out: where the header is, and how numbers are written.
package grid

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/table"
)

// A Layout says where the table lies among the first rows of a sheet or of delimited text.
type Layout struct {
	Row      int      // the header's place among those rows
	Header   []string // the columns' names
	Repeats  *Header
	cells    []int // for each column, which cell of a row holds it
	RowNames bool  // the header has no cell for the first column
	Width    int   // cells beyond this many must be empty
}

// MostTitleRows is how far down a header is looked for, in rows that are not empty.
const MostTitleRows = 50

// SampleRows is how many of the first rows settle the layout and the notation of numbers.
const SampleRows = 2000

// FindLayout finds the header in rows, none of which is empty.
func FindLayout(rows [][]string) Layout { return LayoutFrom(rows, FindHeader(rows)) }

// LayoutFrom is FindLayout where the header's row is known.
func LayoutFrom(rows [][]string, header int) Layout {
	l := Layout{Row: header}
	l.Repeats = NewHeader(rows[l.Row], rows[l.Row+1:])
	names, body := rows[l.Row], l.Repeats.Without(rows[l.Row+1:])
	l.RowNames = HasRowNames(names, body)
	if l.RowNames {
		names = append([]string{""}, names...)
	}
	for i, name := range names {
		holdsData := func(row []string) bool { return i < len(row) && row[i] != "" }
		if name == "" && !slices.ContainsFunc(body, holdsData) {
			continue
		}
		if name == "" {
			name = "column" + strconv.Itoa(i+1)
		}
		l.Header, l.cells, l.Width = append(l.Header, name), append(l.cells, i), i+1
	}
	return l
}

// FindHeader passes over comments, and over titles: rows that are thin beside a header below them.
func FindHeader(rows [][]string) int {
	first := 0
	for first+1 < len(rows) && isComment(rows[first], rows[first+1:]) {
		first++
	}
	widest := 0
	for j := first + 1; j < min(len(rows), first+MostTitleRows); j++ {
		above, row := rows[j-1], rows[j]
		if firstFilled(above) > firstFilled(row) {
			break // a header over an unnamed index
		}
		widest = max(widest, Filled(above))
		switch n := Filled(row); {
		case widest == 1 && n > 2,
			(widest == 1 && n == 2 || widest < n-1) && !slices.ContainsFunc(row, LooksNumeric):
			return FindHeader(rows[j:]) + j
		case slices.ContainsFunc(row, LooksNumeric) && n > 2:
			return first
		}
	}
	return first
}

// isComment tells a comment from a header that starts with #, as "#,score" and numpy's "# y,score" do.
func isComment(row []string, below [][]string) bool {
	if !strings.HasPrefix(row[0], "#") {
		return false
	}
	next := below[0]
	return len(row) != len(next) || strings.HasPrefix(next[0], "# ") ||
		row[0] != "#" && !slices.ContainsFunc(next, LooksNumeric)
}

// HasRowNames recognises R's write.table, whose header leaves out the first column. Row names are
// distinct, which tells them from rows that an unquoted delimiter has lengthened.
func HasRowNames(header []string, body [][]string) bool {
	seen, reachesEnd := map[string]bool{}, false
	for _, row := range body {
		if len(row) != len(header)+1 || seen[row[0]] {
			return false
		}
		seen[row[0]], reachesEnd = true, reachesEnd || row[len(header)] != ""
	}
	return reachesEnd
}

// IsRule reports whether a row is only a line that is drawn under a header, or between rows.
func IsRule(row []string) bool {
	return !slices.ContainsFunc(row, func(cell string) bool { return strings.Trim(cell, "-=:+─━═ ") != "" }) &&
		slices.ContainsFunc(row, func(cell string) bool { return len(cell) > 2 })
}

// Filled counts the cells that are not empty.
func Filled(row []string) (n int) {
	for _, cell := range row {
		if cell != "" {
			n++
		}
	}
	return n
}

func firstFilled(row []string) int {
	return slices.IndexFunc(row, func(cell string) bool { return cell != "" })
}

// LooksNumeric reports whether a cell is a number with either decimal mark.
func LooksNumeric(cell string) bool {
	_, ok := table.ParseNumber(strings.Replace(cell, ",", ".", 1))
	return ok && !table.IsMissing(cell)
}

// trimRow leaves out a row's last cells if they are empty.
func trimRow(row []string) []string {
	for len(row) > 0 && row[len(row)-1] == "" {
		row = row[:len(row)-1]
	}
	return row
}
