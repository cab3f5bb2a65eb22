package figure

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/plots"
)

// Agree draws the agreement table for each group or, for very many, κ across them.
func Agree(groups []analysis.Group[*analysis.AgreeResult]) plots.Figure {
	if len(groups) <= mostPanels {
		f := facets(groups, AgreePanel)
		if len(groups) > 4 {
			f.Columns = 3
		}
		if len(groups) == 1 && len(groups[0].Result.Categories) > 8 {
			f.Width = plots.Wide
		}
		return f
	}
	r := groups[0].Result
	s := summarise(groups, func(r *analysis.AgreeResult) Point { return Point{Row: r.Kappa} })
	s.Label, s.Level = "Cohen’s κ of "+r.Spec.Raters[0]+" and "+r.Spec.Raters[1], r.Level
	s.Rules = []plots.Rule{{Name: "chance", At: 0}}
	return s.figure()
}

// AgreePanel draws the counts, with the first labelling down the side.
func AgreePanel(r *analysis.AgreeResult) plots.Panel {
	same := 0
	for i := range r.Counts {
		same += r.Counts[i][i]
	}
	agreement := "The labels agree on " + count(float64(same)) + " of " + count(r.Agreement.N) + " items."
	return plots.Panel{
		Y:       plots.Axis{Label: heading(r.Spec.Raters[0]), Categories: r.Categories},
		X:       plots.Axis{Label: heading(r.Spec.Raters[1]), Categories: r.Categories},
		Counts:  r.Counts,
		Caption: phrase.Joined("\n", agreement, phrase.Sentence(stated("Cohen’s κ", r.Kappa, r.Level)), Caveat(r.Kappa)),
	}
}
