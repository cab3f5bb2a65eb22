package figure

import (
	"cmp"
	"fmt"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/plots"
)

// Paired draws a forest plot of the groups' differences. A single one has the arms' means above it.
func Paired(groups []analysis.Group[*analysis.PairedResult]) plots.Figure {
	if len(groups) == 0 {
		return plots.Figure{}
	}
	r := groups[0].Result
	return withBias(pairedFigure(groups), r.Bias, len(groups), r.Level)
}

func pairedFigure(groups []analysis.Group[*analysis.PairedResult]) plots.Figure {
	diffs, r := differences(groups), groups[0].Result
	if len(groups) > 1 {
		return diffs.listed()
	}
	if r.AllMeans() == nil { // a paper's counts of changes say nothing of the levels
		diffs.Points[0].Series = "all items"
		f := diffs.listed()
		f.Caption = phrase.Joined(" ", f.Caption, sentenceOf(pValue(r.Diff)))
		return f
	}
	means := byArm(groups, cmp.Or(r.Spec.Arm.Column, "column"), (*analysis.PairedResult).AllMeans)
	means.Label, means.Level = phrase.Capital(pairedLabel(r)), r.Level
	diffs.Label, diffs.Points[0].Series = "Difference in "+pairedLabel(r), contrast(r.Diff.Term)
	f := meansAndDifferences(means, diffs, "Paired difference", groups[0].By, groups[0].Values)
	facts := sentenceOf(size(r.Diff.N)+" pairs", pValue(r.Diff))
	if len(r.More) > 0 {
		facts = sentenceOf(size(r.Means[0].N) + " items in the reference arm")
	}
	f.Caption = phrase.Joined(" ", f.Caption, facts)
	return f
}

// differences holds the paired differences of at least one group.
func differences(groups []analysis.Group[*analysis.PairedResult]) Summary {
	r := groups[0].Result
	s := summarise(groups, func(r *analysis.PairedResult) Point { return Point{Row: r.Diff} })
	s.Label = phrase.Joined(", ", "Difference in "+pairedLabel(r), contrast(r.Diff.Term))
	if arm := r.Spec.Arm; isNumber(arm.Reference) && isNumber(arm.Other) { // "2 − (−2)" would read as a sum
		outcome := phrase.Capital(pairedLabel(r))
		other, reference := plain(numberIn(arm.Other)), plain(numberIn(arm.Reference))
		s.Label = fmt.Sprintf("%s at %s = %s, minus that at %s", outcome, spoken(arm.Column), other, reference)
	}
	if r.Spec.Arm.Rest || len(r.More) > 0 {
		s = byArm(groups, "", func(r *analysis.PairedResult) []result.Row { return diffsOf(r.Comparisons()) })
		s.Label = "Difference in " + pairedLabel(r)
	}
	s.Level, s.Margin, s.Rules, s.Change = r.Level, r.Spec.Margin, []plots.Rule{{At: 0}}, true
	return s
}

func pairedLabel(r *analysis.PairedResult) string {
	return corrected(r.Bias, armsLabel(r.Spec.Outcome))
}

// armsLabel names the mean of an outcome that is in one column, or in a column for each cell.
func armsLabel(outcome []string) string {
	if len(outcome) == 1 {
		return outcomeLabel(outcome[0])
	}
	return "mean outcome"
}
