package figure

import (
	"cmp"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/plots"
)

// AUROC draws each score's ROC curve or, for several groups, its AUROC across them.
func AUROC(groups []analysis.Group[*analysis.AUROCResult]) plots.Figure {
	if len(groups) == 1 && groups[0].Result.Scores[0].ROC == nil { // a published AUROC has no curve
		return areas(groups).listed()
	}
	if len(groups) <= 1 {
		return facets(groups, ROCPanel, func(r *analysis.AUROCResult) string {
			return phrase.Either(len(r.Scores) > 1, "ROC curves.", "ROC curve.")
		})
	}
	return areas(groups).figure()
}

// ROCPanel draws each score's ROC curve, with its AUROC in the legend.
func ROCPanel(r *analysis.AUROCResult) plots.Panel {
	p := plots.Panel{
		Square: true,
		X:      plots.Axis{Label: "False-positive rate"},
		Y:      plots.Axis{Label: "True-positive rate"},
	}
	var rows []result.Row
	var difference string
	for _, s := range r.Scores {
		fpr, tpr := s.ROC.Curve()
		// An AUROC below 1 gets the digits that show it, since 1.000 would claim a perfect score.
		decimals := 3
		for s.AUROC.Estimate < 1 && rounded(s.AUROC.Estimate, decimals) == rounded(1, decimals) {
			decimals++
		}
		name := s.AUROC.Term + ", " + phrase.Unbroken("AUROC "+bracketed(s.AUROC, decimals))
		p.Series = append(p.Series, plots.Series{Name: name, X: fpr, Y: tpr, Shape: plots.Line})
		rows = append(rows, s.AUROC)
		if s.Diff != nil && len(r.Scores) == 2 {
			difference = sentenceOf(stated("AUROC of "+contrast(s.Diff.Term), *s.Diff, r.Level), pValue(*s.Diff))
		}
	}
	var recalls []string
	for i, s := range r.Scores {
		if s.Recall != nil {
			point, facts := operatingPoint(r, s)
			if len(r.Scores) <= int(plots.Black) {
				point.Style, p.Series[i].Style = plots.Blue+plots.Style(i), plots.Blue+plots.Style(i)
			}
			p.Series, recalls, rows = append(p.Series, point), append(recalls, facts), append(rows, *s.Recall)
		}
	}
	diagonal := []float64{0, 1}
	chance := plots.Series{Name: "chance", X: diagonal, Y: diagonal, Shape: plots.Line, Style: plots.Grey}
	p.Series = append(p.Series, chance)
	if fpr := r.Spec.FPR; fpr != nil {
		name := "target, " + phrase.ExactPercent(*fpr)
		p.Rules = []plots.Rule{{Name: name, At: *fpr, Vertical: true}}
	}
	negatives, positives := r.Scores[0].ROC.Sizes()
	label := r.Spec.Label
	classes := class(positives, "positive", label.Other) + " against " + class(negatives, "negative", label.Reference)
	classes += within(r.Spec.Strata, ", compared only")
	if hasInterval(rows[0]) {
		classes += "; " + phrase.Interval(r.Level) + " in brackets"
	}
	p.Caption = phrase.Joined("\n", phrase.Sentence(classes), difference, strings.Join(recalls, "\n"),
		warnings(rows...))
	return p
}

// operatingPoint returns the point of a score's threshold, with its intervals, and a sentence on it.
func operatingPoint(r *analysis.AUROCResult, s analysis.ScoreResult) (plots.Series, string) {
	recall := *s.Recall
	recall.At = *r.Spec.FPR
	point := Estimates("", []result.Row{recall}, r.Level)
	point.Shape, point.IntervalName = plots.Points, "recall’s "+point.IntervalName
	facts := "For " + recall.Term + ", at a false-positive rate of " + phrase.ExactPercent(recall.At)
	if s.FPR == nil {
		return point, sentenceOf(facts, stated("recall", recall, r.Level))
	}
	point.X, point.XLow, point.XHigh = []float64{s.FPR.Estimate}, []float64{s.FPR.Low}, []float64{s.FPR.High}
	point.IntervalName = phrase.Interval(r.Level) + "s at the threshold"
	return point, sentenceOf(facts+" on the controls", stated("recall", recall, r.Level),
		stated("and the negatives’ rate", *s.FPR, r.Level))
}

// class counts one class under its label, or under its side where the label is only a number.
func class(n int, side, value string) string {
	if isNumber(value) {
		value = ""
	}
	return count(float64(n)) + " " + cmp.Or(value, side)
}

// areas holds each score's AUROC across the groups, of which there must be at least one.
func areas(groups []analysis.Group[*analysis.AUROCResult]) Summary {
	first := groups[0].Result
	s := Summary{Label: "AUROC", Level: first.Level, By: groups[0].By, Rules: []plots.Rule{{Name: "chance", At: 0.5}}}
	for _, g := range groups {
		for _, score := range g.Result.Scores {
			point := Point{Values: g.Values, Row: score.AUROC}
			if len(first.Scores) > 1 || len(g.By) == 0 {
				point.Series = score.AUROC.Term
			}
			s.Points = append(s.Points, point)
		}
	}
	if len(first.Scores) == 1 {
		s.Label += " of " + first.Scores[0].AUROC.Term
	}
	s.Label += within(first.Spec.Strata, "")
	return s
}

// within returns words to append that name the strata after a lead, or nothing if there are none.
func within(strata []string, lead string) string {
	if len(strata) == 0 {
		return ""
	}
	return lead + " within each " + strings.Join(strata, " and ")
}
