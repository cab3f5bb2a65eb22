package analysis

import (
	"testing"

	"github.com/sbstat/sbstat/internal/table"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

// A score that flags one row, a positive, has an exact one-sided p of 100/1100. The normal
// approximation gives 0.0008, so it must come with a note.
func TestAScoreThatFlagsFewRowsGetsANote(t *testing.T) {
	for flagged, want := range map[int]bool{1: true, 54: true, 55: false, 1099: true} { // 55 × 100/1100 is 5
		labels, scores := make([]float64, 1100), make([]float64, 1100)
		for i := range labels {
			labels[i], scores[i] = indicator(i < 100), indicator(i < flagged)
		}
		rows := table.New(nil, table.NumberColumn("y", labels), table.NumberColumn("s", scores))
		r := kit.Must(AUROC(rows, AUROCSpec{Scores: []string{"s"}, Label: table.Factor{Column: "y"}}, Defaults()))
		if notes := r.Scores[0].AUROC.Notes; notes.Has("heavy_ties") != want {
			t.Errorf("with %d rows flagged, the notes are %v", flagged, notes)
		}
	}
}
