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
	diffs := differences(groups)
	if len(groups) > 1 {
		return diffs.listed()
	}
	r := groups[0].Result
	means := byArm(groups, cmp.Or(r.Spec.Arm.Column, "column"), (*analysis.PairedResult).AllMeans)
	means.Label, means.Level = phrase.Capital(armsLabel(r.Spec.Outcome)), r.Level
	diffs.Label, diffs.Points[0].Series = "Difference in "+armsLabel(r.Spec.Outcome), contrast(r.Diff.Term)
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
	s.Label = "Difference in " + armsLabel(r.Spec.Outcome) + ", " + contrast(r.Diff.Term)
	if arm := r.Spec.Arm; isNumber(arm.Reference) && isNumber(arm.Other) { // "2 − (−2)" would read as a sum
		outcome := phrase.Capital(armsLabel(r.Spec.Outcome))
		other, reference := plain(numberIn(arm.Other)), plain(numberIn(arm.Reference))
		s.Label = fmt.Sprintf("%s at %s = %s, minus that at %s", outcome, spoken(arm.Column), other, reference)
	}
	if r.Spec.Arm.Rest || len(r.More) > 0 {
		s = byArm(groups, "", func(r *analysis.PairedResult) []result.Row { return diffsOf(r.Comparisons()) })
		s.Label = "Difference in " + armsLabel(r.Spec.Outcome)
	}
	s.Level, s.Margin, s.Rules, s.Change = r.Level, r.Spec.Margin, []plots.Rule{{At: 0}}, true
	return s
}

// armsLabel names the mean of an outcome that is in one column, or in a column for each cell.
func armsLabel(outcome []string) string {
	if len(outcome) == 1 {
		return outcomeLabel(outcome[0])
	}
	return "mean outcome"
}
