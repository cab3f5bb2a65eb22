package figure

import (
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/plots"
)

// A doseGroup is the sweep of one layer, or of one value of --by.
type doseGroup = analysis.Group[*analysis.DoseResult]

// Dose draws each group's change from dose 0 or, for many groups, an overview of them.
func Dose(groups []doseGroup) plots.Figure {
	const mostLayers = 6
	if len(groups) > mostLayers {
		if s := swings(groups); len(groups) > mostPanels || s.onOneScale() {
			return doseOverview(groups, s)
		}
	}
	f := facets(groups, ChangePanel, func(r *analysis.DoseResult) string {
		return changeCaption(r) + withIntervals(r.Level) + " " + swingDefinition
	})
	if len(groups) == 1 {
		f.Panels[0].Caption = changeFacts(groups[0].Result, typeset(phrase.Sentence(groups[0].Result.Reasons.Found...)))
	}
	for _, g := range groups {
		if g.Result.Base != groups[0].Result.Base {
			f.Caption += " Where a sweep has no dose 0, changes are from its lowest dose."
			break
		}
	}
	return f
}

const swingDefinition = "The swing runs from the lowest dose to the highest."

func changeLabel(r *analysis.DoseResult) string { return "Change in " + outcomeLabel(r.Spec.Outcome) }

// changeCaption says what a change is, as the start of a sentence.
func changeCaption(r *analysis.DoseResult) string {
	return changeLabel(r) + " from dose " + plain(r.Base) + phrase.Either(r.Spec.Size.Given(), "", ", paired by item")
}

// ChangePanel draws each dose's change from dose 0 with its paired interval, against the range of the
// random directions' changes at the two ends. The caption gives the swing and the verdict.
func ChangePanel(r *analysis.DoseResult) plots.Panel {
	changes := slices.Clone(r.Changes)
	for i, c := range changes {
		if c.At == r.Base { // nothing differs from itself
			changes[i].Low, changes[i].High = 0, 0
		}
	}
	response := Estimates(phrase.Either(r.Spec.Direction.Value == "", "mean change", realName(r.Spec.Direction)),
		changes, r.Level)
	response.Band, response.Style = true, plots.Blue
	p := plots.Panel{
		X:       plots.Axis{Label: doseLabel(r.Spec.Dose)},
		Y:       plots.Axis{Label: changeLabel(r), Difference: true},
		Series:  []plots.Series{response},
		Rules:   []plots.Rule{{At: 0}},
		Caption: changeFacts(r, ""),
	}
	ends := [2]float64{changes[0].At, changes[len(changes)-1].At}
	if len(r.NullChanges) > 0 {
		null := plots.Series{Name: nullRangeName, Style: plots.Grey}
		for end, dose := range ends {
			if low, high := rangeAt(r.NullChanges, end); dose != r.Base {
				null.X, null.Low, null.High = append(null.X, dose), append(null.Low, low), append(null.High, high)
			}
		}
		p.Series = append(p.Series, null)
	}
	for i, c := range r.Controls {
		if i == 0 || len(r.Controls) <= mostControls {
			name := phrase.Either(len(r.Controls) <= mostControls, "control: "+spoken(c.Name), "control directions")
			p.Series = append(p.Series, plots.Series{Name: name, Shape: plots.Points})
		}
		for end, dose := range ends {
			if s := &p.Series[len(p.Series)-1]; dose != r.Base {
				s.X, s.Y = append(s.X, dose), append(s.Y, c.Changes[end])
			}
		}
	}
	return p
}

// mostControls is the number of named controls beyond which they share a marker.
const mostControls = 4

// rangeAt returns the range of the directions' values at the lowest dose, for end 0, or at the highest.
func rangeAt(directions [][2]float64, end int) (low, high float64) {
	values := make([]float64, len(directions))
	for i, ends := range directions {
		values[i] = ends[end]
	}
	return rangeOf(values)
}

// changeFacts is a sweep's caption: the level that it starts from, its swing, its verdict and all that limits it.
func changeFacts(r *analysis.DoseResult, reasons string) string {
	var level string
	for _, mean := range r.Means {
		if mean.At == r.Base && !math.IsNaN(mean.Estimate) {
			level = phrase.Capital(outcomeLabel(r.Spec.Outcome)) + " at dose " + plain(r.Base) + " is " +
				rounded(mean.Estimate, decimalsFor(r.Swing)) + "."
		}
	}
	p, basis := "", size(r.Swing.N)
	if len(r.NullChanges) > 0 {
		p = pValue(r.NullRank)
		basis += ", and p is against " + phrase.Counted(len(r.NullChanges), "random direction")
	}
	swing := phrase.Joined(", ", stated("Swing", r.Swing, r.Level), p) + ": " + r.Verdict.Verdict + "."
	if r.WrongWay != nil && !math.IsNaN(r.WrongWay.Estimate) {
		swing += " " + phrase.Percent(r.WrongWay.Estimate) + " of items go the wrong way, noise included."
	}
	lines := []string{level, swing, basis + ".", reasons, Caveat(append([]result.Row{r.Swing}, r.Changes...)...)}
	for _, note := range reservations(r, reasons != "") {
		lines = append(lines, typeset(phrase.Sentence(note.Finding)))
	}
	return phrase.Joined("\n", lines...)
}

// reservations returns the verdict's notes that found something, but for what its reasons say if those are given.
func reservations(r *analysis.DoseResult, withReasons bool) result.Notes {
	said := map[analysis.Obstacle]result.Code{analysis.NoChange: "no_change", analysis.NoBaseline: "no_baseline"}
	return slices.DeleteFunc(slices.Clone(r.Verdict.Notes), func(note result.Note) bool {
		return note.Finding == "" || withReasons && note.Code == said[r.Refutation.Obstacle]
	})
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
