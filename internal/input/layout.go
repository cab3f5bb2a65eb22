package input

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/table"
)

// A layout says where the table lies among the first rows of a sheet or of delimited text.
type layout struct {
	row    int      // the header's place among those rows
	header []string // the columns' names
	cells  []int    // for each column, which cell of a row holds it
	width  int      // cells beyond this many must be empty
}

// mostTitleRows is how far down a header is looked for, in rows that are not empty.
const mostTitleRows = 50

// findLayout finds the header in rows, none of which is empty.
func findLayout(rows [][]string) layout {
	l := layout{row: findHeader(rows)}
	names, body := rows[l.row], rows[l.row+1:]
	if hasRowNames(names, body) {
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
		l.header, l.cells, l.width = append(l.header, name), append(l.cells, i), i+1
	}
	return l
}

// findHeader passes over comments, and over titles: rows that are thin beside a header below them.
func findHeader(rows [][]string) int {
	first := 0
	for first+1 < len(rows) && isComment(rows[first], rows[first+1:]) {
		first++
	}
	widest := 0
	for j := first + 1; j < min(len(rows), first+mostTitleRows); j++ {
		above, row := rows[j-1], rows[j]
		if firstFilled(above) > firstFilled(row) {
			break // a header over an unnamed index
		}
		widest = max(widest, filled(above))
		switch n := filled(row); {
		case widest == 1 && n > 2,
			(widest == 1 && n == 2 || widest < n-1) && !slices.ContainsFunc(row, looksNumeric):
			return findHeader(rows[j:]) + j
		case slices.ContainsFunc(row, looksNumeric) && n > 2:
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
	return len(row) != len(next) || strings.HasPrefix(next[0], "# ") || row[0] != "#" && !slices.ContainsFunc(next, looksNumeric)
}

// hasRowNames recognises R's write.table, whose header leaves out the first column. Row names are
// distinct, which tells them from rows that an unquoted delimiter has lengthened.
func hasRowNames(header []string, body [][]string) bool {
	seen, reachesEnd := map[string]bool{}, false
	for _, row := range body {
		if len(row) != len(header)+1 || seen[row[0]] {
			return false
		}
		seen[row[0]], reachesEnd = true, reachesEnd || row[len(header)] != ""
	}
	return reachesEnd
}

func filled(row []string) (n int) {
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

func looksNumeric(cell string) bool {
	_, ok := table.ParseNumber(strings.Replace(cell, ",", ".", 1))
	return ok && !table.IsMissing(cell)
}
