package figure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/plots"
	"github.com/sbstat/sbstat/stats"
)

// doseOverview draws the swing and the verdict across the groups. If they are layers, or lie on another
// scale, a heatmap of every dose's change goes above, with its columns over their swings.
func doseOverview(groups []doseGroup, s Summary) plots.Figure {
	r := groups[0].Result
	marks := " " + swingDefinition + " Markers give the verdict, and the margin is " + plain(r.Spec.Margin) + "."
	for i := range s.Points {
		s.Points[i].Row.Notes = nil // the verdicts have them too, and groupReservations says where
	}
	heatmap, fits := changeHeatmap(groups)
	if !fits || !s.onOneScale() {
		f := s.figure()
		f.Caption = phrase.Joined(" ", f.Caption+marks, groupReservations(groups))
		return f
	}
	// On the heatmap's columns, a group's place is its index.
	swing := s.along(0, false)
	swing.X = heatmap.X
	for i, series := range swing.Series {
		for j, at := range series.X {
			isIt := func(g doseGroup) bool { return numberIn(g.Values[0]) == at }
			swing.Series[i].X[j] = float64(slices.IndexFunc(groups, isIt))
		}
	}
	order := []string{analysis.Supported, analysis.Inconclusive, analysis.Refuted, nullRangeName}
	slices.SortFunc(swing.Series, func(a, b plots.Series) int {
		return slices.Index(order, a.Name) - slices.Index(order, b.Name)
	})
	swing.Caption = phrase.Joined("\n", s.caption()+marks, swing.Caption, groupReservations(groups))
	f := plots.Figure{Panels: []plots.Panel{heatmap, swing}, Columns: 1, ShareX: true, Width: plots.Wide}
	if len(groups) <= 7 {
		f.Width = plots.Narrow
	}
	return f
}

// changeHeatmap has a column for each group and a row for each dose. It does not fit if the groups start from
// different doses, or have too many between them.
func changeHeatmap(groups []doseGroup) (p plots.Panel, fits bool) {
	const mostDoses = 25
	first := groups[0].Result
	var doses []float64
	for _, g := range groups {
		if g.Result.Base != first.Base {
			return p, false
		}
		for _, change := range g.Result.Changes {
			if change.At != first.Base { // a row of zeros says nothing
				doses = append(doses, change.At)
			}
		}
	}
	slices.SortFunc(doses, func(a, b float64) int { return cmp.Compare(b, a) })
	if doses = slices.Compact(doses); len(doses) > mostDoses {
		return p, false
	}
	h := newHeatmap(plots.Axis{Label: changeLabel(first), Difference: true}, len(doses), len(groups))
	h.Centre = new(0.0)
	p = plots.Panel{
		X: plots.Axis{Label: Heading(groups[0].By[0])}, Y: plots.Axis{Label: doseLabel(first.Spec.Dose)}, Heatmap: h,
		Caption: changeCaption(first) + ". " + boldCells(phrase.Interval(first.Level), 0),
	}
	for _, dose := range doses {
		p.Y.Categories = append(p.Y.Categories, plain(dose))
	}
	for j, g := range groups {
		p.X.Categories = append(p.X.Categories, signed(g.Values[0]))
		for _, change := range g.Result.Changes {
			if i := slices.Index(doses, change.At); i >= 0 {
				h.Values[i][j] = finite(change.Estimate)
				stress(h, i, j, change.Low, change.High)
			}
		}
	}
	return p, true
}

// swings holds the swing of at least one group, marked by its verdict, against the margin and the
// range of the random directions' swings.
func swings(groups []doseGroup) Summary {
	styles := map[string]plots.Style{
		analysis.Supported:    plots.Blue,
		analysis.Refuted:      plots.Orange,
		analysis.Inconclusive: plots.Black,
	}
	s := summarise(groups, func(r *analysis.DoseResult) Point {
		p := Point{Series: r.Verdict.Verdict, Style: styles[r.Verdict.Verdict], Row: r.Swing}
		for _, ends := range r.NullChanges {
			p.Null = append(p.Null, ends[1]-ends[0])
		}
		return p
	})
	r := groups[0].Result
	margin := r.Spec.Margin
	if r.Spec.Expect == stats.Less {
		margin = -margin
	}
	s.Label, s.Level, s.Apart, s.Change = "Swing in "+outcomeLabel(r.Spec.Outcome), r.Level, true, true
	s.Rules = []plots.Rule{{At: 0}, {Name: "margin", At: margin}}
	return s
}

// groupReservations gives each kind of reservation once, in the words of the first group that has it.
func groupReservations(groups []doseGroup) string {
	var first result.Notes
	names := map[result.Code][]string{}
	for _, g := range groups {
		for _, note := range reservations(g.Result, false) {
			if names[note.Code] == nil {
				first = append(first, note)
			}
			names[note.Code] = slices.Compact(append(names[note.Code], groupName(g.By, g.Values)))
		}
	}
	var sentences []string
	for _, note := range first {
		text := "in " + names[note.Code][0] + ", " + note.Finding
		if others := names[note.Code][1:]; len(others) == len(groups)-1 {
			text += "; likewise in all the others"
		} else if len(others) > 0 {
			text += "; likewise in " + strings.Join(others, "; ")
		}
		sentences = append(sentences, typeset(phrase.Sentence(text)))
	}
	return strings.Join(sentences, " ")
}
