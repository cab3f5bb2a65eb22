package figure

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/plots"
	"github.com/sbstat/sbstat/stats"
)

// Null draws the real value against the null's histogram for each group or, for very many, against
// the null's range across them.
func Null(groups []analysis.Group[*analysis.NullResult]) plots.Figure {
	if len(groups) <= mostPanels {
		return facets(groups, NullPanel, func(r *analysis.NullResult) string {
			return Heading(r.Spec.Value) + " of the " + realName(r.Spec.Direction) +
				", against a histogram of the random ones."
		})
	}
	r := groups[0].Result
	s := summarise(groups, func(r *analysis.NullResult) Point {
		return Point{Series: realName(r.Spec.Direction), Row: r.Rank, Null: r.Null}
	})
	s.Label = Heading(r.Spec.Value)
	return s.figure()
}

// NullPanel marks the real direction's value on a histogram of the random directions'.
func NullPanel(r *analysis.NullResult) plots.Panel {
	shown := slices.DeleteFunc(slices.Clone(r.Null), func(v float64) bool { return math.IsInf(v, 0) })
	p := plots.Panel{
		X:         plots.Axis{Label: Heading(r.Spec.Value)},
		Y:         plots.Axis{Label: "Random directions"},
		Histogram: shown,
		Caption:   rankSentence(r.Rank, r.Alternative),
	}
	value := rounded(r.Rank.Estimate, decimalsFor(r.Rank))
	p.Caption = "The real value is " + value + ". " + p.Caption
	if !math.IsInf(r.Rank.Estimate, 0) {
		name := realName(r.Spec.Direction)
		p.Rules = []plots.Rule{{Name: name, At: r.Rank.Estimate, Vertical: true, Style: plots.Blue}}
	}
	for _, c := range r.Controls {
		p.Caption += fmt.Sprintf(" Control %s: %s.", spoken(c.Name), rounded(c.Effect.Estimate, decimalsFor(r.Rank)))
	}
	if hidden := len(r.Null) - len(shown); hidden > 0 {
		p.Caption += fmt.Sprintf(" Infinite, and not drawn: %d.", hidden)
	}
	return p
}

func rankSentence(rank result.Row, alt stats.Alternative) string {
	sides := map[stats.Alternative]string{
		stats.TwoSided: "two-sided",
		stats.Less:     "lower tail",
		stats.Greater:  "upper tail",
	}
	s := fmt.Sprintf("Against %s, %s (%s)", phrase.Counted(rank.N, "random direction"), pValue(rank), sides[alt])
	if rank.Notes.Has("few_nulls") {
		s += "; so few cannot give a significant p"
	}
	return s + "."
}

// realName names the direction under test, as against the random ones.
func realName(direction analysis.Real) string {
	switch {
	case direction.Value == "":
		return "mean"
	case isNumber(direction.Value):
		return "direction " + direction.Value
	}
	return direction.Value + " direction"
}
