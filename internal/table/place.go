package table

import (
	"fmt"
	"sort"
)

// Places remembers where each row came from, as runs of consecutive lines.
type Places struct {
	runs []run
	rows int
}

type run struct {
	row    int // the first row of the run
	file   string
	number int // its line or record number, from 1
	isLine bool
}

// AddLines records that the next n rows start on consecutive lines of a text file, from line.
func (p *Places) AddLines(file string, line, n int) { p.add(run{p.rows, file, line, true}, n) }

// AddRows records that the next n rows are consecutive records of a file without lines, from
// record, which counts from 1.
func (p *Places) AddRows(file string, record, n int) { p.add(run{p.rows, file, record, false}, n) }

// Len returns the number of rows recorded.
func (p *Places) Len() int { return p.rows }

func (p *Places) add(r run, n int) {
	p.rows += n
	if len(p.runs) > 0 {
		last := p.runs[len(p.runs)-1]
		if last.file == r.file && last.isLine == r.isLine && last.number-last.row == r.number-r.row {
			return
		}
	}
	p.runs = append(p.runs, r)
}

// of returns "file:line" or "file: row n".
func (p *Places) of(row int) string {
	i := sort.Search(len(p.runs), func(i int) bool { return p.runs[i].row > row }) - 1
	if i < 0 {
		return fmt.Sprintf("row %d", row+1)
	}
	r := p.runs[i]
	if r.isLine {
		return fmt.Sprintf("%s:%d", r.file, r.number+row-r.row)
	}
	return fmt.Sprintf("%s: row %d", r.file, r.number+row-r.row)
}
