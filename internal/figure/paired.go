package figure

import (
	"cmp"
	"fmt"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/plots"
)

// Paired draws a forest plot of the groups' differences. A single one has the arms' means above it.
func Paired(groups []analysis.Group[*analysis.PairedResult]) plots.Figure {
	const mostRows = 48
	switch {
	case len(groups) == 0:
		return plots.Figure{}
	case len(groups) > mostRows:
		return differences(groups).figure()
	case len(groups) > 1:
		return alone(PairedPanel(groups))
	}
	r := groups[0].Result
	means := Summary{Label: phrase.Capital(armsLabel(r.Spec.Outcome)), Level: r.Level, By: []string{cmp.Or(r.Spec.Arm.Column, "column")}}
	for i, name := range r.Spec.Names() {
		means.Points = append(means.Points, Point{Values: []string{name}, Row: r.Means[i]})
	}
	arms := means.ForestPanel()
	arms.Title = "Each arm"
	difference := PairedPanel(groups)
	difference.Y.Categories = []string{contrast(r.Diff.Term)}
	difference.Title = "Paired difference"
	difference.X.Label = "Difference in " + armsLabel(r.Spec.Outcome)
	f := alone(difference)
	f.Caption, difference.Caption = phrase.Joined(" ", sentenceOf(size(r.Diff.N)+" pairs", pValue(r.Diff.P)), difference.Caption), ""
	f.Title = groupName(groups[0].By, groups[0].Values)
	f.Panels, f.Columns, f.Width = []plots.Panel{arms, difference}, 1, max(f.Width, plots.Narrow)
	return f
}

// PairedPanel is the forest plot of the differences, for at least one group.
func PairedPanel(groups []analysis.Group[*analysis.PairedResult]) plots.Panel {
	return differences(groups).ForestPanel()
}

func differences(groups []analysis.Group[*analysis.PairedResult]) Summary {
	r := groups[0].Result
	s := summarise(groups, func(r *analysis.PairedResult) Point { return Point{Row: r.Diff} })
	s.Label = "Difference in " + armsLabel(r.Spec.Outcome) + ", " + contrast(r.Diff.Term)
	if arm := r.Spec.Arm; isNumber(arm.Reference) && isNumber(arm.Other) { // "2 − (−2)" would read as a sum
		s.Label = fmt.Sprintf("%s at %s = %s, minus that at %s",
			phrase.Capital(armsLabel(r.Spec.Outcome)), spoken(arm.Column), plain(numberIn(arm.Other)), plain(numberIn(arm.Reference)))
	}
	s.Level, s.Margin, s.Rules = r.Level, r.Spec.Margin, []plots.Rule{{At: 0}}
	return s
}

// armsLabel names the mean of an outcome that is in one column, or in a column for each cell.
func armsLabel(outcome []string) string {
	if len(outcome) == 1 {
		return outcomeLabel(outcome[0])
	}
	return "mean outcome"
}
