package report

import (
	"strings"

	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/table"
)

// Summary returns the verdicts as a table for a paper, each with the estimate that it turns on
// and the codes of its notes.
func Summary(studies []Study) *table.Table {
	first := 0
	if len(studies) == 1 { // it needs no name
		first = 1
	}
	b := query.NewBuilder([]string{"study", "question", "layer", "verdict", "estimate", "notes"}[first:]...)
	for _, s := range studies {
		for _, a := range answersOf(s.Results) {
			b.Add([]any{s.Name, a.Question, headline(s.Results), a.Word, strings.ReplaceAll(a.Figure, "\u00a0", " "), a.Notes.Codes()}[first:]...)
		}
	}
	return b.Table()
}
