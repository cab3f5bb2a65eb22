package figure

import (
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/plots"
)

const shareLabel = "Share of the gap"

// Carry draws one table's shares with its verdicts or, for several groups, each direction's share across them.
func Carry(groups []analysis.Group[*analysis.CarryResult]) plots.Figure {
	groups = withSwaps(groups)
	if len(groups) > 1 {
		f := sharesAcross(groups).figure()
		f.Caption += thresholds(groups[0].Result.Spec)
		return f
	}
	f := facets(groups, CarryPanel, func(r *analysis.CarryResult) string {
		return shareLabel + " between the arms that each change closes" + withIntervals(r.Level) + thresholds(r.Spec)
	})
	f.Width = plots.Wide // the rows' names and figures take most of one column
	return f
}

// CarryPanel is a forest plot of the marker's share, the real direction's each way, and each named
// direction's. The caption gives the verdicts and their reasons.
func CarryPanel(r *analysis.CarryResult) plots.Panel {
	s := Summary{Label: shareLabel, Level: r.Level, Rules: shareRules(r.Spec)}
	add := func(name string, row result.Row, null []float64) {
		if row.N > 0 {
			s.Points = append(s.Points, Point{Series: name, Row: row, Null: null})
		}
	}
	own := realName(r.Spec.Direction)
	add("changing the marker", r.Trigger, nil)
	add(own+", both ways", r.Real.Mean, r.NullShares)
	add(own+", restoring", r.Real.Restoring, nil)
	add(own+", inducing", r.Real.Inducing, nil)
	for _, other := range r.Others {
		add(spoken(other.Name)+", both ways", other.Mean, nil)
	}
	p := s.ForestPanel()
	p.X.Include = []float64{0, 1}
	verdicts := phrase.Sentence("Trigger is " + r.TriggerWord + ": " + r.TriggerVerdict.Method)
	if r.Swapped() {
		verdicts += " " + phrase.Sentence("Carry is "+r.CarryWord+": "+r.CarryVerdict.Method)
	}
	p.Caption = phrase.Joined("\n", typeset(verdicts),
		sentenceOf(stated("Gap", r.Gap, r.Level), size(r.Gap.N)),
		p.Caption, patchCaveat(r.BeatsPatch))
	return p
}

// withSwaps leaves out the groups that only lend their arms to the others, unless none has a swap.
func withSwaps(groups []analysis.Group[*analysis.CarryResult]) []analysis.Group[*analysis.CarryResult] {
	swapped := slices.DeleteFunc(slices.Clone(groups), func(g analysis.Group[*analysis.CarryResult]) bool {
		return !g.Result.Swapped()
	})
	if len(swapped) == 0 {
		return groups
	}
	return swapped
}

// sharesAcross holds each direction's mean of the two ways across at least one group, such as the
// layers, with the range of the random directions' shares.
func sharesAcross(groups []analysis.Group[*analysis.CarryResult]) Summary {
	first := groups[0].Result
	s := summarise(groups, func(r *analysis.CarryResult) Point {
		if !r.Swapped() {
			return Point{Row: r.Trigger}
		}
		return Point{Series: realName(r.Spec.Direction), Row: r.Real.Mean, Null: r.NullShares}
	})
	for _, g := range groups {
		for _, other := range g.Result.Others {
			s.Points = append(s.Points, Point{Values: g.Values, Series: spoken(other.Name), Row: other.Mean})
		}
	}
	s.Label = shareLabel + phrase.Either(first.Swapped(), " carried", " that the marker closes")
	s.Level, s.Rules = first.Level, shareRules(first.Spec)
	return s
}

func shareRules(spec analysis.CarrySpec) []plots.Rule {
	return []plots.Rule{
		{At: 0},
		{Name: "negligible below", At: spec.Floor},
		{Name: "needed for support", At: spec.Share},
	}
}

// thresholds explains shareRules, as a sentence to append.
func thresholds(spec analysis.CarrySpec) string {
	return " Support needs an estimate of at least " + plain(spec.Share) + " and an interval above " +
		plain(spec.Floor) + "."
}

func patchCaveat(beaten bool) string {
	if !beaten {
		return ""
	}
	return "The direction carries more than the whole layer does, so it may wake a path that the model does not use."
}
