// Package render prints estimates and tables: in full for programs, and rounded for people.
package render

import (
	"bufio"
	"fmt"
	"io"

	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// Formats lists the names of the output formats.
var Formats = []string{"table", "csv", "json", "markdown", "latex"}

// Options choose the format, and give what it needs beyond the rows.
type Options struct {
	Format     string
	Level      float64    // of the intervals, for their heading
	Terminal   bool       // the output goes to one
	Width      int        // of the terminal; 0 if unknown
	AsRead     bool       // Table shows a number's value, not its spelling
	Provenance Provenance // for JSON

	// These shape Estimates as Markdown or LaTeX, and Arranged in any format. Each may be nil.
	Digits  Digits
	Rename  func(label string) string
	Heading func(column string) string // puts a column's name into words
}

func (o Options) label(text string) string {
	if o.Rename == nil {
		return text
	}
	return o.Rename(text)
}

func (o Options) heading(column string) string {
	if o.Heading != nil {
		column = o.Heading(column)
	}
	return o.label(column)
}

// ForPaper reports whether the format is one in which Estimates gives only what a paper would print.
func (o Options) ForPaper() bool { return o.Format == "markdown" || o.Format == "latex" }

// Provenance says what produced a result.
type Provenance struct {
	Version string  `json:"version"`
	Command string  `json:"command"`
	Seed    uint64  `json:"seed"`
	Inputs  []Input `json:"inputs"`
}

// An Input identifies a file that was read.
type Input struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// Estimates prints result rows, whose Group values belong to the columns by.
func Estimates(w io.Writer, by []string, rows []result.Row, o Options) error {
	full := func() sheet { return estimateSheet(by, rows) }
	rounded := func() display {
		if o.ForPaper() {
			return paperDisplay(by, rows, o)
		}
		return estimateDisplay(by, rows, o.Level)
	}
	return write(w, o, full, rounded)
}

// Table prints the rows of a table, unrounded in every format.
func Table(w io.Writer, t *table.Table, o Options) error {
	s := tableSheet(t, o.AsRead)
	if o.Format != "csv" {
		s = s.typed()
	}
	return write(w, o, func() sheet { return s }, s.display)
}

// write takes both forms of the output as functions, so that only the one which the format needs is made.
func write(out io.Writer, o Options, full func() sheet, rounded func() display) error {
	w := bufio.NewWriterSize(out, 1<<16) // it keeps the first error for Flush
	switch o.Format {
	case "csv":
		writeCSV(w, full(), o.Terminal)
	case "json":
		writeJSON(w, full(), o.Provenance)
	case "table":
		writeTerminal(w, rounded(), o.Width)
	case "markdown":
		writeMarkdown(w, rounded())
	case "latex":
		writeLaTeX(w, rounded())
	default:
		return fmt.Errorf("there is no output format %q", o.Format)
	}
	return w.Flush()
}

// put writes text, leaving any error to the final Flush.
func put(w *bufio.Writer, texts ...string) {
	for _, text := range texts {
		_, _ = w.WriteString(text)
	}
}
