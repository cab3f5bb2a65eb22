package input

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/table"
)

// A layout says where the table lies among the first rows of a sheet or of delimited text.
type layout struct {
	row      int      // the header's place among those rows
	header   []string // the columns' names
	cells    []int    // for each column, which cell of a row holds it
	rowNames bool     // the header has no cell for the first column
	width    int      // cells beyond this many must be empty
}

// mostTitleRows is how far down a header is looked for, in rows that are not empty.
const mostTitleRows = 50

// findLayout finds the header in rows, none of which is empty.
func findLayout(rows [][]string) layout {
	l := layout{row: findHeader(rows)}
	names, body := rows[l.row], rows[l.row+1:]
	if l.rowNames = hasRowNames(names, body); l.rowNames {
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

// splitDecimals reports whether rows that seem to start with a name could as well be lengthened by
// an unquoted decimal comma: no number has a point, and two columns in a row hold only digits.
func splitDecimals(body [][]string) bool {
	hasPoint := func(cell string) bool { return strings.Contains(cell, ".") && looksNumeric(cell) }
	if slices.ContainsFunc(body, func(row []string) bool { return slices.ContainsFunc(row, hasPoint) }) {
		return false
	}
	isDigits := func(cell string) bool { return cell != "" && digitRun(cell) == len(cell) }
	for i := 2; i < len(body[0]); i++ {
		fails := func(row []string) bool { return !isDigits(strings.TrimPrefix(row[i-1], "-")) || !isDigits(row[i]) }
		if !slices.ContainsFunc(body, fails) && slices.ContainsFunc(body, func(row []string) bool { return len(row[i]) > 1 }) {
			return true
		}
	}
	return false
}

// tailRows is how many of a table's last rows findSummary looks at.
const tailRows = 4

// findSummary returns the index in tail of a row that sums up the others, or -1. Such a row starts
// with a word like Total that no other row has there, in tail or in the table's first rows.
func findSummary(first, tail [][]string) int {
	for i, row := range tail {
		at := firstFilled(row)
		if at < 0 || !isSummaryLabel(row[at]) || !slices.ContainsFunc(row, looksNumeric) {
			continue
		}
		namesake := func(other []string) bool {
			return at < len(other) && other[at] == row[at] && !slices.Equal(trimRow(other), trimRow(row))
		}
		if len(first) > 2 && !slices.ContainsFunc(first, namesake) && !slices.ContainsFunc(tail, namesake) {
			return i
		}
	}
	return -1
}

// isSummaryLabel leaves out a lower-case sum or mean, which is more often a way of pooling, or a statistic.
func isSummaryLabel(cell string) bool {
	cell = strings.TrimSuffix(cell, ":")
	switch strings.ToLower(cell) {
	case "total", "totals", "grand total", "gesamt", "summe":
		return true
	case "sum", "mean", "average":
		return cell[0] < 'a'
	}
	return false
}

func summaryError(row []string) error {
	return fmt.Errorf("the row %q looks like a summary of the others, and would be counted as one of them; delete it, or rename it if it is data",
		row[firstFilled(row)])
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

// trimRow leaves out a row's last cells if they are empty.
func trimRow(row []string) []string {
	for len(row) > 0 && row[len(row)-1] == "" {
		row = row[:len(row)-1]
	}
	return row
}
