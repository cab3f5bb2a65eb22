package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// A display is output for people: rounded cells, with the long texts beneath them.
type display struct {
	header  []string
	numeric []bool
	rows    [][]string
	marks   [][]int  // each row's footnotes, counted from 1; nil if there are none at all
	breaks  []bool   // the row starts a new group; may be nil
	reasons []string // one paragraph for each verdict
	methods []string
	notes   []string
	span    spanner
}

// A spanner is a heading over the columns from one on. Only LaTeX has a place for it.
type spanner struct {
	text string
	from int
}

// footnote numbers the distinct texts of each row's notes.
func (d *display) footnote(notes []result.Notes, text func(result.Note) string) {
	numbers, marks := map[string]int{}, make([][]int, len(notes))
	for i, own := range notes {
		for _, note := range own {
			if numbers[text(note)] == 0 {
				d.notes = append(d.notes, text(note))
				numbers[text(note)] = len(d.notes)
			}
			marks[i] = append(marks[i], numbers[text(note)])
		}
		slices.Sort(marks[i])
		marks[i] = slices.Compact(marks[i])
	}
	if d.notes != nil {
		d.marks = marks
	}
}

func estimateDisplay(by []string, rows []result.Row, level float64) display {
	header := []string{"statistic", "term", "at", "estimate", "SE", phrase.Interval(level), "p", "p adj.", "n"}
	d := display{
		header:  append(byHeader(by), header...),
		numeric: append(make([]bool, len(by)+2), true, true, true, true, true, true, true),
	}
	notes := make([]result.Notes, len(rows))
	for i, r := range rows {
		estimate, se, interval := rounded(r)
		d.rows = append(d.rows, append(slices.Clone(r.Group),
			r.Statistic, r.Term, phrase.Significant(r.At, 4), estimate, se, interval,
			pValue{r.P, r.PBound}.String(), pValue{r.PAdjusted, r.PBound}.String(), table.FormatNumber(r.N)))
		d.breaks = append(d.breaks, i > 0 && !slices.Equal(r.Group, rows[i-1].Group))
		notes[i] = r.Notes
		if r.Verdict != "" {
			reason := qualifier("", phrase.Group(by, r.Group), ", ") + r.Verdict + ": " + r.Method
			d.reasons = append(d.reasons, strings.TrimSuffix(reason, ".")+".")
		}
	}
	d.footnote(notes, result.Note.String)
	d.methods = methods(by, rows)
	// A table for a pipeline keeps its columns; one for a page loses those with nothing in them.
	for col := len(d.header) - 1; col >= 0; col-- {
		if !slices.ContainsFunc(d.rows, func(row []string) bool { return row[col] != "" }) {
			d.header, d.numeric = slices.Delete(d.header, col, col+1), slices.Delete(d.numeric, col, col+1)
			for i := range d.rows {
				d.rows[i] = slices.Delete(d.rows[i], col, col+1)
			}
		}
	}
	return d
}

// qualifier wraps text, or returns nothing if there is none.
func qualifier(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

// methods lists each statistic's method once. Where its rows differ, each method names its rows.
func methods(by []string, rows []result.Row) []string {
	var statistics []string
	own := map[string][]result.Row{}
	for _, r := range rows {
		if r.Method != "" && r.Verdict == "" {
			if own[r.Statistic] == nil {
				statistics = append(statistics, r.Statistic)
			}
			own[r.Statistic] = append(own[r.Statistic], r)
		}
	}
	// The first of these ways of naming rows that settles their method is used.
	namings := []func(result.Row) string{
		func(result.Row) string { return "" },
		func(r result.Row) string { return r.Term },
		func(r result.Row) string { return phrase.Group(by, r.Group) },
		func(r result.Row) string { return phrase.Significant(r.At, 4) },
		func(r result.Row) string {
			at := phrase.Significant(r.At, 4)
			return strings.TrimSpace(phrase.Joined(" ", phrase.Group(by, r.Group), r.Term, at))
		},
	}
	var lines []string
	for _, statistic := range statistics {
		for i, name := range namings {
			listed, settled := listMethods(own[statistic], name)
			if settled || i == len(namings)-1 {
				lines = append(lines, listed...)
				break
			}
		}
	}
	return lines
}

// listMethods gives each method a line that names its rows. It is settled unless one name has two methods.
func listMethods(rows []result.Row, name func(result.Row) string) (lines []string, settled bool) {
	var order []string
	methodOf, names := map[string]string{}, map[string][]string{}
	settled = true
	for _, r := range rows {
		if method, seen := methodOf[name(r)]; seen {
			settled = settled && method == r.Method
			continue
		}
		if names[r.Method] == nil {
			order = append(order, r.Method)
		}
		methodOf[name(r)] = r.Method
		names[r.Method] = append(names[r.Method], name(r))
	}
	for _, method := range order {
		lines = append(lines, rows[0].Statistic+qualifier(" (", strings.Join(names[method], ", "), ")")+": "+method)
	}
	return lines, settled
}

// mark writes row i's footnote numbers, joined by commas.
func (d display) mark(i int) string { return d.markAs(i, strconv.Itoa) }

func (d display) markAs(i int, write func(int) string) string {
	if d.marks == nil {
		return ""
	}
	var numbers []string
	for _, n := range d.marks[i] {
		numbers = append(numbers, write(n))
	}
	return strings.Join(numbers, ",")
}

func (d display) startsGroup(i int) bool { return d.breaks != nil && d.breaks[i] }
