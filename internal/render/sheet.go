package render

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// A sheet is output at full precision. An empty cell is one that does not apply.
type sheet struct {
	header  []string
	numeric []bool // the column's cells are all empty, infinite or numbers as JSON writes them
	rows    int
	cell    func(row, col int) string

	// These are for a table as it was read.
	table   *table.Table
	numbers []func() bool // the column reads as numbers, however they are spelled
	asRead  bool
}

// shown returns what the sheet has for a cell of a table's column.
func (s *sheet) shown(cell string, col int) string {
	if !s.asRead || inDigits(cell) || !s.numbers[col]() {
		return cell
	}
	x, _ := table.ParseNumber(cell)
	return table.FormatNumber(x)
}

// The columns of every analysis, after those of --by.
var (
	estimateHeader = []string{
		"statistic", "term", "at", "estimate", "se", "ci_low", "ci_high", "p", "p_adjusted", "n",
		"verdict", "method", "code", "note",
	}
	firstNumber = slices.Index(estimateHeader, "at")
	lastNumber  = slices.Index(estimateHeader, "n")
)

func estimateSheet(by []string, rows []result.Row) sheet {
	cells := make([][]string, len(rows))
	parallel.For(len(rows), func(i int) {
		r, own := &rows[i], make([]string, 0, len(by)+len(estimateHeader))
		own = append(append(own, r.Group...), r.Statistic, r.Term)
		for _, x := range []float64{r.At, r.Estimate, r.SE, r.Low, r.High, r.P, r.PAdjusted, r.N} {
			own = append(own, table.FormatNumber(x))
		}
		cells[i] = append(own, r.Verdict, r.Method, r.Notes.Codes(), r.Notes.Text())
	})
	s := sheet{
		header: slices.Concat(byHeader(by), estimateHeader),
		rows:   len(rows),
		cell:   func(row, col int) string { return cells[row][col] },
	}
	for col := range s.header {
		own := col - len(by)
		s.numeric = append(s.numeric, own >= firstNumber && own <= lastNumber || own < 0 && s.all(col, isPlainNumber))
	}
	return s
}

// byHeader names the grouping columns, as by.NAME where a name is taken.
func byHeader(by []string) []string {
	header := slices.Clone(by)
	for i, name := range by {
		if slices.Contains(estimateHeader, name) {
			header[i] = "by." + name
			for slices.Contains(by, header[i]) {
				header[i] = "by." + header[i]
			}
		}
	}
	return header
}

// tableSheet shows a table's cells as written. With asRead, a missing value in a column of numbers is
// empty, and a spelling such as 45% is its value; an id such as 007 stays as it is, and so does a column
// that its file stores as text. A column's type is worked out only when it matters, which in CSV is seldom.
func tableSheet(t *table.Table, asRead bool) sheet {
	raw := sheet{header: t.Names(), rows: t.Len(), cell: t.Cell}
	s := raw
	s.table, s.asRead = t, asRead
	s.cell = func(row, col int) string { return s.shown(t.Cell(row, col), col) }
	for col := range raw.header {
		s.numbers = append(s.numbers, sync.OnceValue(func() bool {
			some := false
			return raw.all(col, func(text string) bool {
				x, ok := table.ParseNumber(text)
				some = some || ok && !math.IsNaN(x)
				return ok && text != "none" // which is more often a name than a gap
			}) && some && !t.StoredAsText(col)
		}))
	}
	return s
}

// inDigits reports whether text has only the characters of a number as programs write it.
func inDigits(text string) bool {
	var others byte
	for i := range len(text) {
		others |= notInNumbers[text[i]]
	}
	return others == 0
}

var notInNumbers = func() (not [256]byte) {
	for b := range not {
		if !strings.ContainsRune("0123456789.-+eE", rune(b)) {
			not[b] = 1
		}
	}
	return not
}()

// typed returns a table's sheet with its numeric columns marked.
func (s sheet) typed() sheet {
	s.numeric = make([]bool, len(s.header))
	parallel.For(len(s.header), func(col int) { s.numeric[col] = s.numbers[col]() && s.all(col, isPlainNumber) })
	return s
}

func (s sheet) all(col int, holds func(text string) bool) bool {
	for row := range s.rows {
		if !holds(s.cell(row, col)) {
			return false
		}
	}
	return true
}

func (s sheet) display() display {
	d := display{header: s.header, numeric: s.numeric, rows: make([][]string, s.rows)}
	for row := range d.rows {
		for col := range s.header {
			d.rows[row] = append(d.rows[row], s.cell(row, col))
		}
	}
	return d
}
