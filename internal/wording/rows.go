package wording

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/sbstat/sbstat/internal/result"
)

// VerdictColumns and RowColumns name the Group of each row of VerdictRows and of Rows.
var (
	VerdictColumns = []string{"question"}
	RowColumns     = []string{"question", "finding", "layer"}
)

// VerdictRows returns a row with the statistic verdict for each question. Its numbers are the verdict's
// Evidence, which its term names. A note that the study was not fixed in advance goes with every row,
// since one may be quoted alone. The study's other notes go with the first.
func (a *Account) VerdictRows() []result.Row {
	rows := make([]result.Row, len(a.Verdicts))
	for i, v := range a.Verdicts {
		ofStudy := lockNotes(a.Record)
		if i == 0 {
			ofStudy = a.Notes
		}
		row := v.Evidence
		row.P = math.NaN() // it tests the estimate alone, and would pass for the p of the verdict
		row.Group, row.Statistic, row.Term = []string{v.Question}, "verdict", v.Evidence.Statistic
		row.Verdict, row.Notes = v.Word, slices.Concat(v.Notes, ofStudy)
		row.Method = v.Claim + " " + v.Reason + " Scope: " + v.Scope + "."
		rows[i] = row
	}
	return rows
}

// Rows returns the verdicts and then the rows of every finding. Only the study's verdicts have the
// statistic verdict: an analysis's own, which knows nothing of the study's other checks, is named
// after it, as in dose_verdict.
func (a *Account) Rows() []result.Row {
	rows := a.VerdictRows()
	for i, v := range a.Verdicts {
		rows[i].Group = []string{v.Question, "verdict", layerCell(v.Layer)}
	}
	for _, f := range a.Findings {
		for _, row := range f.Rows {
			layer := layerCell(cmp.Or(f.LayerOf[row.Term], f.Layer))
			if row.Group != nil {
				layer = row.Group[0]
			}
			row.Group = []string{f.Question, f.Name, layer}
			if row.Verdict != "" {
				row.Statistic = f.Analysis + "_verdict"
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func layerCell(layer int) string {
	if layer == 0 {
		return ""
	}
	return strconv.Itoa(layer)
}

// AllNotes lists the study's notes for a place where its verdicts are not beside them.
func (a *Account) AllNotes() (notes result.Notes) {
	for _, v := range a.Verdicts {
		for _, note := range v.Notes {
			notes.Add(note.Code, "for %s, %s", v.Question, note.Text)
		}
	}
	return append(notes, a.Notes...)
}
