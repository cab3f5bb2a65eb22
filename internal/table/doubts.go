package table

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
)

// Doubts are rows that would be counted twice. A reader finds them, but whether they do harm depends
// on which rows a command keeps, and on what it tells apart.
type Doubts struct {
	Copies    []Copy // in the order of their rows, as are Summaries
	Summaries []Summary
}

// A Copy is a file whose content another has too.
type Copy struct {
	File        string
	Content     int // the same for the files that are identical
	First, Rows int // its records
}

// CheckSummaries refuses a summary among the rows in view, unless the columns by make a group of it.
func (t *Table) CheckSummaries(by []string) error {
	summaries, groups := t.places.Doubts.Summaries, NewIndex(by)
	var found []Summary
	for i := 0; i < t.n && summaries != nil; i++ {
		s, ok := slices.BinarySearchFunc(summaries, t.Record(i), Summary.compare)
		if ok && groups.Alike(summaries[s].Column) == nil {
			found = append(found, Summary{i, summaries[s].Column, summaries[s].Label})
		}
	}
	return t.RefuseSummaries(found)
}

// CheckCopies refuses identical files that none of the columns tells apart.
func (t *Table) CheckCopies(apart []string) error {
	doubts := t.places.Doubts
	if len(doubts.Copies) == 0 {
		return nil
	}
	var columns []int
	for _, name := range apart {
		if col, _ := Resolve(t.Names(), name); col >= 0 {
			columns = append(columns, col)
		}
	}
	// Identical files differ only in the columns from their paths, so one row of each shows their cell.
	cells, seen := map[string]string{}, make([]bool, len(doubts.Copies))
	for i := range t.n {
		record := t.Record(i)
		k := sort.Search(len(doubts.Copies), func(k int) bool { return doubts.Copies[k].First > record }) - 1
		if k < 0 || seen[k] || record >= doubts.Copies[k].First+doubts.Copies[k].Rows {
			continue
		}
		seen[k] = true
		file := doubts.Copies[k]
		cell := fmt.Sprintln(file.Content, record-file.First)
		for _, col := range columns {
			cell += MatchKey(t.Cell(i, col)) + "\n"
		}
		if other, taken := cells[cell]; taken {
			return fault.At(file.File, fmt.Errorf("it is identical to %s, so its rows would be counted twice; "+
				"leave one out, or if they are different arms or items, name the column that says so", other))
		}
		cells[cell] = file.File
	}
	return nil
}

func (s Summary) compare(record int) int { return s.Record - record }

// RefuseSummaries returns the error for some rows in view, if there are any. Its advice leaves out all of them.
func (t *Table) RefuseSummaries(found []Summary) error {
	const mostLabels = 30
	if found == nil {
		return nil
	}
	var columns, conditions []string
	labels, n := map[string][]string{}, 0
	for _, s := range found {
		label := strings.ReplaceAll(s.Label, ",", `\,`)
		if labels[s.Column] == nil {
			columns = append(columns, s.Column)
		}
		if n <= mostLabels && !slices.Contains(labels[s.Column], label) {
			labels[s.Column], n = append(labels[s.Column], label), n+1
		}
	}
	for _, column := range columns {
		condition := column + "!=" + strings.Join(labels[column], ",")
		conditions = append(conditions, "--where '"+strings.ReplaceAll(condition, "'", `'\''`)+"'")
	}
	advice := "add " + strings.Join(conditions, " ")
	if n > mostLabels {
		advice = fmt.Sprintf("remove all %d such rows from the file", len(found))
	}
	return t.Errorf(found[0].Record, "the row %q looks like a summary of others, and would be counted as one of them; "+
		"%s, or rename it if it is data", found[0].Label, advice)
}
