package figure

import (
	"cmp"
	"math"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/plots"
)

// Noise draws accuracy against σ for each group or, for very many, each arm's φ across them.
func Noise(groups []analysis.Group[*analysis.NoiseResult]) plots.Figure {
	if len(groups) <= mostPanels {
		return facets(groups, NoisePanel, func(r *analysis.NoiseResult) string {
			return phrase.Capital(outcomeLabel(r.Spec.Outcome)) + " under weight noise" + withIntervals(r.Level) +
				" Level lines are without noise, and φ is the best level with noise divided by that."
		})
	}
	s := Summary{
		Label: "φ, best accuracy over that at σ = 0", Level: groups[0].Result.Level, By: groups[0].By,
		Rules: []plots.Rule{{Name: "no gain", At: 1}},
	}
	for _, g := range groups {
		for _, arm := range g.Result.Arms {
			s.Points = append(s.Points, Point{Values: g.Values, Series: arm.Name, Row: arm.Phi})
		}
	}
	return s.figure()
}

// NoisePanel draws each arm against σ on a log axis, with its level at σ = 0 as a line. What lies
// past the largest σ that counts is shaded.
func NoisePanel(r *analysis.NoiseResult) plots.Panel {
	p := plots.Panel{
		X: plots.Axis{Label: "Weight noise σ", Log: true},
		Y: plots.Axis{Label: phrase.Capital(outcomeLabel(r.Spec.Outcome))},
	}
	ratio := func(name string, row result.Row) string {
		return sentenceOf(statedTo(2, name, row, r.Level), pValue(row))
	}
	var ratios []result.Row
	largest := 0.0
	for i, arm := range r.Arms {
		name, phi := "", "φ"
		if r.Spec.Arm.Column != "" {
			name = groupName([]string{r.Spec.Arm.Column}, []string{arm.Name})
			phi += " of " + name
		}
		s := Estimates(cmp.Or(name, "mean"), arm.Means[1:], r.Level)
		s.Band, s.Style = true, plots.Blue+plots.Style(i)
		p.Series = append(p.Series, s)
		noiseless := plots.Rule{Name: phrase.Joined(", ", name, "σ = 0"), At: arm.Means[0].Estimate, Style: s.Style}
		p.Rules = append(p.Rules, noiseless)
		p.Caption = phrase.Joined("\n", p.Caption, ratio(phi, arm.Phi))
		ratios = append(ratios, arm.Phi)
		largest = max(largest, arm.Means[len(arm.Means)-1].At)
	}
	if r.Gap != nil {
		p.Caption += "\n" + ratio("Gap", *r.Gap)
	}
	p.Caption = phrase.Joined("\n", p.Caption, warnings(ratios...))
	// A boundary far past the data would only stretch the axis.
	if limit := r.Spec.MaxSigma; limit > 0 && limit <= 2*largest {
		p.Rules = append(p.Rules, plots.Rule{Name: "boundary, " + plain(limit), At: limit, Vertical: true})
		if limit < largest {
			p.Strips = []plots.Strip{{Name: "left out of φ", Low: limit, High: math.Inf(1), Vertical: true}}
		}
	}
	return p
}
