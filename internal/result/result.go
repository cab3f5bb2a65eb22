// Package result defines the row that every analysis prints.
package result

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Row is one estimate. A number that does not apply is NaN, so rows are made with New.
type Row struct {
	Group     []string // the values of the grouping columns
	Statistic string
	Term      string  // the score, arm or contrast
	At        float64 // the dose or σ
	Estimate  float64
	SE        float64
	Low, High float64
	P         float64
	PBound    bool // P is the least that its random draws could give, so the exact p is at most about that
	PAdjusted float64
	N         float64
	Verdict   string
	Method    string
	Notes     Notes
}

// New returns a row in which every other number does not apply.
func New(statistic, term string, estimate float64) Row {
	nan := math.NaN()
	return Row{
		Statistic: statistic, Term: term, Estimate: estimate,
		At: nan, SE: nan, Low: nan, High: nan, P: nan, PAdjusted: nan, N: nan,
	}
}

// A Code is the stable short name of a kind of note, in snake case. A package that branches on one declares it.
type Code string

// A Note is a warning that says what to do about it. A sound analysis has none.
type Note struct {
	Code Code
	Text string
	// Finding is the start of Text, without the advice, for a place such as a caption. It may be empty.
	Finding string
}

// String writes the note for a person, with its code.
func (n Note) String() string { return n.Text + " (" + string(n.Code) + ")" }

// Notes are the warnings on one row.
type Notes []Note

// Add appends a note, whose advice follows the last colon of its format. It never writes into storage that another
// row's notes share.
func (n *Notes) Add(code Code, format string, args ...any) {
	note := Note{Code: code, Text: fmt.Sprintf(format, args...)}
	if at := strings.LastIndex(note.Text, ": "); at > 0 && strings.Contains(format, ": ") {
		note.Finding = note.Text[:at]
	}
	*n = append(slices.Clip(*n), note)
}

// Advise is Add for a finding and its advice, given apart.
func (n *Notes) Advise(code Code, finding, advice string) {
	*n = append(slices.Clip(*n), Note{Code: code, Text: finding + ": " + advice, Finding: finding})
}

// Has reports whether a note has one of the codes.
func (n Notes) Has(codes ...Code) bool {
	return slices.ContainsFunc(n, func(note Note) bool { return slices.Contains(codes, note.Code) })
}

// Join appends the notes of other rows, each once.
func (n *Notes) Join(others ...Notes) {
	for _, note := range slices.Concat(others...) {
		if !slices.Contains(*n, note) {
			*n = append(slices.Clip(*n), note)
		}
	}
}

// Without returns the notes that have none of the codes.
func (n Notes) Without(codes ...Code) Notes {
	return slices.DeleteFunc(slices.Clone(n), func(note Note) bool { return slices.Contains(codes, note.Code) })
}

// Codes returns the content of the code column: the distinct codes, joined by commas.
func (n Notes) Codes() string {
	var codes []string
	for _, note := range n {
		if !slices.Contains(codes, string(note.Code)) {
			codes = append(codes, string(note.Code))
		}
	}
	return strings.Join(codes, ",")
}

// Text returns the content of the note column.
func (n Notes) Text() string {
	texts := make([]string, len(n))
	for i, note := range n {
		texts[i] = note.Text
	}
	return strings.Join(texts, "; ")
}
