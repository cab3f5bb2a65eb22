package figure

import (
	"math"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/plots"
	"github.com/sbstat/sbstat/stats"
)

// Dose draws each group's dose response and verdict or, for very many, the swing across them.
func Dose(groups []analysis.Group[*analysis.DoseResult]) plots.Figure {
	if len(groups) > mostPanels {
		return swings(groups).figure()
	}
	f := facets(groups, DosePanel, func(*analysis.DoseResult) string { return "" })
	if len(groups) == 1 && len(groups[0].By) == 0 {
		f.Panels[0].Title = "Verdict: " + groups[0].Result.Verdict.Verdict
	}
	if len(groups) > 4 {
		f.Columns = 3 // the verdicts need the width
	}
	return f
}

// DosePanel draws the mean at each dose with its band, and the random directions' range at the two
// ends. The title is the verdict, and the caption its reasons.
func DosePanel(r *analysis.DoseResult) plots.Panel {
	response := Estimates(realName(r.Spec.Direction), r.Means, r.Level)
	response.Band, response.IntervalName = true, response.IntervalName+" of each mean"
	p := plots.Panel{
		Title:  r.Verdict.Verdict,
		X:      plots.Axis{Label: doseLabel(r.Spec.Dose)},
		Y:      plots.Axis{Label: phrase.Capital(outcomeLabel(r.Spec.Outcome))},
		Series: []plots.Series{response},
		Caption: phrase.Joined("\n",
			typeset(phrase.Sentence(r.Reasons.Found...)),
			sentenceOf(stated("Swing", r.Swing, r.Level), size(r.Swing.N)),
			Caveat(append([]result.Row{r.Swing}, r.Means...)...), reservations(r)),
	}
	if len(r.NullEnds) > 0 {
		null := plots.Series{Name: "range of " + phrase.Counted(len(r.NullEnds), "random direction"), Style: plots.Grey}
		for end, dose := range []float64{r.Means[0].At, r.Means[len(r.Means)-1].At} {
			means := make([]float64, len(r.NullEnds))
			for i, ends := range r.NullEnds {
				means[i] = ends[end]
			}
			low, high := rangeOf(means)
			null.X, null.Low, null.High = append(null.X, dose), append(null.Low, low), append(null.High, high)
		}
		p.Series = append(p.Series, null)
	}
	p.Series = append(p.Series, controls(r)...)
	for _, mean := range r.Means {
		if mean.At == 0 && !math.IsNaN(mean.Estimate) {
			p.Rules = []plots.Rule{{Name: "level at dose 0", At: mean.Estimate}}
		}
	}
	return p
}

func doseLabel(column string) string {
	switch strings.ToLower(column) {
	case "alpha", "α":
		return "Dose α"
	case "dose":
		return "Dose"
	}
	return "Dose (" + column + ")"
}

// swings holds the swing of at least one group, marked by its verdict, against the margin and the
// range of the random directions' swings.
func swings(groups []analysis.Group[*analysis.DoseResult]) Summary {
	styles := map[string]plots.Style{
		analysis.Supported:    plots.Blue,
		analysis.Refuted:      plots.Orange,
		analysis.Inconclusive: plots.Black,
	}
	s := summarise(groups, func(r *analysis.DoseResult) Point {
		p := Point{Series: r.Verdict.Verdict, Style: styles[r.Verdict.Verdict], Row: r.Swing}
		for _, ends := range r.NullEnds {
			p.Null = append(p.Null, ends[1]-ends[0])
		}
		return p
	})
	r := groups[0].Result
	margin := r.Spec.Margin
	if r.Spec.Expect == stats.Less {
		margin = -margin
	}
	s.Label, s.Level, s.Apart = "Swing in "+outcomeLabel(r.Spec.Outcome), r.Level, true
	s.Rules = []plots.Rule{{At: 0}, {Name: "margin, " + plain(margin), At: margin}}
	return s
}

// controls marks each named control's mean at the two ends. More than a few would bury the response,
// and are left to the table.
func controls(r *analysis.DoseResult) (series []plots.Series) {
	const most = 4
	if len(r.Controls) > most {
		return nil
	}
	ends := []float64{r.Means[0].At, r.Means[len(r.Means)-1].At}
	for _, c := range r.Controls {
		name := "control: " + spoken(c.Name)
		series = append(series, plots.Series{Name: name, X: ends, Y: c.Ends[:], Shape: plots.Points})
	}
	return series
}

// reservations states what the verdict's notes found, without their advice and without what the
// reasons say already.
func reservations(r *analysis.DoseResult) string {
	noteOf := map[analysis.Obstacle]result.Code{analysis.NoChange: "no_change", analysis.NoBaseline: "no_baseline"}
	said := noteOf[r.Refutation.Obstacle]
	var found []string
	for _, note := range r.Verdict.Notes {
		if note.Code != said {
			found = append(found, phrase.Sentence(note.Finding))
		}
	}
	return typeset(phrase.Joined(" ", found...))
}
