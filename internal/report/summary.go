package report

import (
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/table"
)

// Summary returns the verdicts as a table for a paper, each with the estimate that it turns on
// and the codes of its row's notes, the study's own among them.
func Summary(studies []Study) *table.Table {
	first := 0
	if len(studies) == 1 { // it needs no name
		first = 1
	}
	b := table.NewBuilder([]string{"study", "question", "layer", "verdict", "estimate", "notes"}[first:]...)
	for _, s := range studies {
		for i, row := range s.VerdictRows() {
			v := s.Verdicts[i]
			cells := []any{
				s.Name, v.Question, s.ofDepth(v.Layer), v.Word, phrase.Breakable(v.Brief), row.Notes.Codes(),
			}
			b.Add(cells[first:]...)
		}
	}
	return b.Table()
}
