package figure

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/plots"
	"github.com/sbstat/sbstat/stats"
)

// Spearman draws a scatter for each group or, for very many, ρ across them.
func Spearman(groups []analysis.Group[*analysis.SpearmanResult]) plots.Figure {
	if len(groups) <= mostPanels {
		f := facets(groups, SpearmanPanel, func(r *analysis.SpearmanResult) string {
			return Heading(r.Spec.Y) + " against " + spoken(r.Spec.X) + "."
		})
		f.ShareX = onOneAxis(f.Panels, func(s plots.Series) []float64 { return s.X })
		f.ShareY = onOneAxis(f.Panels, func(s plots.Series) []float64 { return s.Y })
		return f
	}
	r := groups[0].Result
	s := summarise(groups, func(r *analysis.SpearmanResult) Point { return Point{Row: r.Rho} })
	s.Label, s.Level, s.Rules = "Spearman’s ρ of "+r.Spec.X+" and "+r.Spec.Y, r.Level, []plots.Rule{{At: 0}}
	return s.figure()
}

// onOneAxis reports whether each scatter would fill a quarter of a shared axis. Ranks ignore the scale, which
// may differ between groups.
func onOneAxis(panels []plots.Panel, values func(plots.Series) []float64) bool {
	lowest, highest, narrowest := math.Inf(1), math.Inf(-1), math.Inf(1)
	for _, p := range panels {
		low, high := rangeOf(values(p.Series[0]))
		lowest, highest, narrowest = min(lowest, low), max(highest, high), min(narrowest, high-low)
	}
	return narrowest >= (highest-lowest)/4
}

// SpearmanPanel draws the points behind a correlation.
func SpearmanPanel(r *analysis.SpearmanResult) plots.Panel {
	correlation := sentenceOf(stated("Spearman’s ρ", r.Rho, r.Level), pValue(r.Rho), size(r.Rho.N))
	p := plots.Panel{Caption: phrase.Joined("\n", correlation, warnings(r.Rho))}
	points := plots.Series{Shape: plots.Points}
	points.X, p.X.Label = drawable(r.X, r.Spec.X)
	points.Y, p.Y.Label = drawable(r.Y, r.Spec.Y)
	p.Series = []plots.Series{points}
	return p
}

// drawable replaces a column by its ranks if it has an infinite value, so that no point is lost.
func drawable(values []float64, column string) ([]float64, string) {
	if slices.ContainsFunc(values, func(v float64) bool { return math.IsInf(v, 0) }) {
		if ranks, err := stats.Ranks(values); err == nil {
			return ranks, "Rank of " + spoken(column)
		}
	}
	return values, Heading(column)
}
