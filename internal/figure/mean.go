package figure

import (
	"cmp"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/plots"
)

// Mean draws the arms' means above their differences from the reference. With groups it draws the
// differences alone or, where there are no arms, the means.
func Mean(groups []analysis.Group[*analysis.MeanResult]) plots.Figure {
	if len(groups) == 0 {
		return plots.Figure{}
	}
	r := groups[0].Result
	return withBias(meanFigure(groups), r.Bias, len(groups), r.Level)
}

func meanFigure(groups []analysis.Group[*analysis.MeanResult]) plots.Figure {
	r := groups[0].Result
	outcome, arm := corrected(r.Bias, outcomeLabel(r.Spec.Outcome)), r.Spec.Arm.Column
	means := byArm(groups, arm, func(r *analysis.MeanResult) []result.Row { return r.Means })
	means.Label, means.Level = phrase.Capital(outcome), r.Level
	if against := r.Spec.Against; against != nil {
		means.Rules = []plots.Rule{{Name: "tested against", At: *against}}
	}
	if arm == "" {
		return oneMean(means, r)
	}
	diffs := byArm(groups, "", func(r *analysis.MeanResult) []result.Row { return diffsOf(r.Comparisons) })
	diffs.Label, diffs.Level, diffs.Change = "Difference in "+outcome, r.Level, true
	diffs.Margin, diffs.Rules = r.Spec.Margin, []plots.Rule{{At: 0}}
	if len(groups) > 1 {
		return diffs.listed()
	}
	f := meansAndDifferences(means, diffs, "Difference", groups[0].By, groups[0].Values)
	total := 0.0
	for _, mean := range r.Means {
		total += mean.N
	}
	facts := []string{size(total) + " in " + phrase.Counted(len(r.Means), "arm")}
	if len(r.Comparisons) == 1 {
		facts = append(facts, pValue(r.Comparisons[0].Diff))
	}
	f.Caption += " " + sentenceOf(facts...)
	return f
}

// corrected marks the name of an outcome whose judge has a measured bias.
func corrected(bias []result.Row, outcome string) string {
	return phrase.Either(bias == nil, "", "corrected ") + outcome
}

// withBias says that true labels have corrected the estimates. For one group it adds a panel of the judge's bias.
func withBias(f plots.Figure, bias []result.Row, groups int, level float64) plots.Figure {
	if bias == nil {
		return f
	}
	f.Caption += " The judge’s scores are corrected by true labels on some of the items."
	if groups > 1 {
		return f
	}
	s := Summary{Label: "Judge − truth", Level: level, Change: true, Rules: []plots.Rule{{At: 0}}}
	for _, row := range bias {
		s.Points = append(s.Points, Point{Series: cmp.Or(contrast(row.Term), "labelled items"), Row: row})
	}
	p := s.ForestPanel()
	p.Title = "The judge’s bias"
	f.Panels, f.Columns, f.Width = append(f.Panels, p), 1, max(f.Width, plots.Narrow)
	return f
}

// oneMean draws a sample without arms, in each group. r is the first group's.
func oneMean(means Summary, r *analysis.MeanResult) plots.Figure {
	if len(means.By) > 0 {
		return means.listed()
	}
	means.Points[0].Series = "all items"
	f := means.listed()
	if against := r.Spec.Against; against != nil {
		f.Caption += " " + sentenceOf("Against "+plain(*against), pValue(r.Means[0]))
	}
	return f
}

func diffsOf(comparisons []analysis.Comparison) (diffs []result.Row) {
	for _, c := range comparisons {
		diffs = append(diffs, c.Diff)
	}
	return diffs
}

// byArm takes several points from each group, each in the series of its term. With a column, the terms
// are values of that column.
func byArm[R analysis.Result](groups []analysis.Group[R], column string, rows func(R) []result.Row) (s Summary) {
	for _, g := range groups {
		s.By = g.By
		for _, row := range rows(g.Result) {
			name := contrast(row.Term)
			if column != "" {
				name = groupName([]string{column}, []string{row.Term})
			}
			s.Points = append(s.Points, Point{Values: g.Values, Series: name, Row: row})
		}
	}
	return s
}

// mostRows is the number of estimates beyond which a forest plot gives way to a line across the groups.
const mostRows = 48

// listed draws a forest plot, unless there are too many points for one.
func (s Summary) listed() plots.Figure {
	if len(s.Points) > mostRows {
		return s.figure()
	}
	f := alone(s.ForestPanel())
	f.Caption = s.caption()
	return f
}

// meansAndDifferences stacks two forest plots of one group, which by and values name.
func meansAndDifferences(means, diffs Summary, title string, by, values []string) plots.Figure {
	arms, differences := means.ungrouped().ForestPanel(), diffs.ungrouped().ForestPanel()
	arms.Title, differences.Title = "Each arm", title
	f := alone(differences)
	f.Title = groupTitle(by, values)
	f.Caption = means.Label + " of each arm, and the " + strings.ToLower(title) + withIntervals(diffs.Level)
	if diffs.Margin > 0 {
		f.Caption += " The shaded margin is ±" + plain(diffs.Margin) + "."
	}
	f.Panels, f.Columns, f.Width = []plots.Panel{arms, differences}, 1, max(f.Width, plots.Narrow)
	return f
}

// ungrouped returns the points of one group as those of none.
func (s Summary) ungrouped() Summary {
	points := make([]Point, len(s.Points))
	for i, p := range s.Points {
		points[i] = Point{Series: p.Series, Row: p.Row}
	}
	s.By, s.Points = nil, points
	return s
}
