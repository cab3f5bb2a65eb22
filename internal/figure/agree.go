package figure

import (
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/plots"
)

// mostCategories is the number of labels up to which a table's counts can be read.
const mostCategories = 30

// Agree draws the agreement table for each group or, for very many groups or labels, κ across them.
func Agree(groups []analysis.Group[*analysis.AgreeResult]) plots.Figure {
	tooMany := func(g analysis.Group[*analysis.AgreeResult]) bool { return len(g.Result.Categories) > mostCategories }
	if len(groups) <= mostPanels && !slices.ContainsFunc(groups, tooMany) {
		f := facets(groups, AgreePanel, func(r *analysis.AgreeResult) string {
			return "Number of items" + byColumns(r.Spec.Raters[:]) + "."
		})
		if len(groups) > 4 {
			f.Columns = 3
		}
		return f
	}
	r := groups[0].Result
	s := summarise(groups, func(r *analysis.AgreeResult) Point { return Point{Row: r.Kappa} })
	s.Label, s.Level = kappaName(r)+" of "+r.Spec.Raters[0]+" and "+r.Spec.Raters[1], r.Level
	s.Rules = []plots.Rule{{Name: "chance", At: 0}}
	return s.figure()
}

func kappaName(r *analysis.AgreeResult) string {
	if r.Spec.Weights != "" {
		return "Cohen’s κ (" + r.Spec.Weights + " weights)"
	}
	return "Cohen’s κ"
}

// AgreePanel draws the counts, with the first labelling down the side.
func AgreePanel(r *analysis.AgreeResult) plots.Panel {
	counts, same := make([][]int, len(r.Categories)), 0
	for i := range counts {
		for j := range counts {
			counts[i] = append(counts[i], r.Counts[[2]int{i, j}])
		}
		same += counts[i][i]
	}
	agreement := "The labels agree on " + count(float64(same)) + " of " + count(r.Agreement.N) + " items."
	kappa := phrase.Sentence(stated(kappaName(r), r.Kappa, r.Level))
	return plots.Panel{
		Y:       plots.Axis{Label: Heading(r.Spec.Raters[0]), Categories: r.Categories},
		X:       plots.Axis{Label: Heading(r.Spec.Raters[1]), Categories: r.Categories},
		Counts:  counts,
		Caption: phrase.Joined("\n", agreement, kappa, warnings(r.Kappa)),
	}
}
