package figure

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/plots"
)

// DiD draws the two arms' lines for each group or, for very many, the estimate across them.
func DiD(groups []analysis.Group[*analysis.DiDResult]) plots.Figure {
	if len(groups) <= mostPanels {
		return facets(groups, DiDPanel, func(r *analysis.DiDResult) string {
			return phrase.Capital(armsLabel(r.Spec.Outcome)) + " of each arm under each condition" +
				withIntervals(r.Level)
		})
	}
	r := groups[0].Result
	s := summarise(groups, func(r *analysis.DiDResult) Point { return Point{Row: r.DiD} })
	s.Label, s.Change = "Difference in change, "+contrast(r.DiD.Term), true
	s.Level, s.Margin, s.Rules = r.Level, r.Spec.Margin, []plots.Rule{{At: 0}}
	return s.figure()
}

// DiDPanel draws each arm's means under the two conditions. Parallel lines mean no effect.
func DiDPanel(r *analysis.DiDResult) plots.Panel {
	conditions := []string{signed(r.Conditions[0]), signed(r.Conditions[1])}
	effect := stated("Difference-in-differences", r.DiD, r.Level)
	test := phrase.Unbroken(phrase.Joined(", ", pValue(r.DiD), size(r.DiD.N)))
	p := plots.Panel{
		X:       plots.Axis{Label: Heading(r.Spec.Condition.Column), Categories: conditions},
		Y:       plots.Axis{Label: phrase.Capital(armsLabel(r.Spec.Outcome))},
		Caption: phrase.Joined("\n", sentenceOf(effect, test), warnings(r.DiD)),
	}
	for arm, means := range r.Means {
		name := r.Arms[arm]
		if column := r.Spec.Arm.Column; column != "" {
			name = groupName([]string{column}, []string{name})
		}
		means[0].At, means[1].At = 0, 1
		p.Series = append(p.Series, Estimates(name, means[:], r.Level))
	}
	return p
}
