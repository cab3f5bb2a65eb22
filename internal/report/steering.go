package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/wording"
	"github.com/sbstat/sbstat/plots"
)

// The panels on steering and on noise. Each function returns nil if the study did not measure its subject.

// armStyles are by design.Role.
var armStyles = [2]plots.Style{design.Reference: plots.Orange, design.Suspect: plots.Blue}

func armName(a *wording.Account, role design.Role) string {
	return a.Design.Behaviour.Arms[role].Name + " arm"
}

func doseAxis(a *wording.Account) plots.Axis {
	return plots.Axis{Label: a.Words.Sprintf("Dose α (1 = {contrast})")}
}

// drawnResponse returns the suspect arm at the doses that are judged or, if none is coherent, at them all.
func drawnResponse(cause dossier.Cause) *dossier.Dose {
	if !cause.Judged() {
		return nil
	}
	return cmp.Or(cause.Sweep, cause.AllDoses)
}

// steeringFigure has a panel for each direction that was steered.
func steeringFigure(a *wording.Account) namedFigure {
	var panels []*plots.Panel
	for _, d := range a.Directions {
		panels = append(panels, changePanel(d))
	}
	f := newFigure("figure2", "Steering, with its controls.", panels...)
	f.ShareY, f.Caption = true, a.SteeringLegend()
	return f
}

// changePanel has the study's verdict for its title, since the sweep's own knows nothing of the other checks.
func changePanel(d wording.Direction) *plots.Panel {
	drawn := drawnResponse(d.Cause)
	if drawn == nil {
		return nil
	}
	line := func(name string, style plots.Style, dose *dossier.Dose) plots.Series {
		s := figure.ChangePanel(dose.Result).Series[0]
		s.Name, s.Style = name, style
		return s
	}
	sweep := *drawn.Result
	sweep.Controls = nil // they share one entry of the legend, and the page gives each one's swing
	p := figure.ChangePanel(&sweep)
	p.Title, p.Caption = fmt.Sprintf("%s, layer %s: %s", d.Row.Name, d.Layer, d.Cause.Word), d.SwingLegend()
	p.X.Label, p.Y.Label, p.Y.Percent = doseAxis(d.Account).Label, d.Words.Sprintf("Change in {outcome}"), true
	p.Series[0] = line(armName(d.Account, design.Suspect), armStyles[design.Suspect], drawn)
	if offTarget := d.Cause.OffTarget; offTarget != nil {
		p.Series = slices.Insert(p.Series, 1, line("off-target task", plots.Green, offTarget))
	}
	if reference := d.Cause.Reference; reference != nil {
		other := line(armName(d.Account, design.Reference), armStyles[design.Reference], reference)
		p.Series = slices.Insert(p.Series, 1, other)
	}
	unrelated := plots.Series{Name: "unrelated directions", Shape: plots.Points, Style: plots.Black}
	lowest, highest := d.Design.Ends(d.Cause.Largest)
	for _, c := range drawn.Result.Controls {
		for end, dose := range []float64{lowest, highest} {
			if dose != 0 {
				unrelated.X, unrelated.Y = append(unrelated.X, dose), append(unrelated.Y, c.Changes[end])
			}
		}
	}
	if unrelated.X != nil {
		p.Series = append(p.Series, unrelated)
	}
	return &p
}

func judgedDoses(a *wording.Account) []plots.Strip {
	if a.Cause.Largest == 0 {
		return nil
	}
	lowest, highest := a.Design.Ends(a.Cause.Largest)
	return []plots.Strip{{Name: "judged doses", Low: lowest, High: highest, Vertical: true}}
}

func boundaryPanel(a *wording.Account) *plots.Panel {
	if !a.Cause.Judged() || a.Cause.ToBoundary[design.Suspect] == nil {
		return nil
	}
	p := plots.Panel{
		Title: "Larger doses (exploratory)", Caption: a.BoundaryLegend(), X: doseAxis(a), Strips: judgedDoses(a),
	}
	for _, role := range []design.Role{design.Suspect, design.Reference} {
		if sweep := a.Cause.ToBoundary[role]; sweep != nil {
			series := figure.Estimates(armName(a, role), sweep.Result.Means, sweep.Result.Level)
			series.Band, series.Style = true, armStyles[role]
			p.Series = append(p.Series, series)
		}
	}
	p.Y = plots.Axis{Label: phrase.Capital(a.Words.Sprintf("{outcome}")), Percent: true}
	return &p
}

func divergencePanel(a *wording.Account) *plots.Panel {
	cause := a.Cause
	furthest := math.Inf(1) // the doses beyond the first incoherent one would only squeeze the rest together
	for _, c := range cause.Coherence {
		if size := math.Abs(c.At); size > cause.Boundary {
			furthest = min(furthest, size)
		}
	}
	// The line breaks at 0, which has no logarithm.
	kl := plots.Series{X: []float64{0}, Y: []float64{math.NaN()}, Style: plots.Black}
	for _, c := range cause.Coherence {
		if c.KL > 0 && c.KL < math.Inf(1) && math.Abs(c.At) <= furthest {
			kl.X, kl.Y = append(kl.X, c.At), append(kl.Y, c.KL)
		}
	}
	if !cause.Judged() || len(kl.X) == 1 {
		return nil
	}
	var limit []plots.Rule
	if a.Design.LimitsKL() {
		limit = []plots.Rule{{Name: "limit", At: a.Design.Coherence.MaxKL}}
	}
	return &plots.Panel{
		Title: "Coherence", Caption: wording.DivergenceLegend,
		X: doseAxis(a), Y: plots.Axis{Label: "KL divergence (nats)", Log: true}, Series: []plots.Series{kl},
		Rules: limit, Strips: judgedDoses(a),
	}
}

func noisePanel(a *wording.Account) *plots.Panel {
	if !a.Predict.Judged() || a.Noise.Gain == nil {
		return nil
	}
	p := figure.NoisePanel(a.Noise.Gain.Result)
	for role, style := range armStyles { // which is the order of the result's arms
		name := armName(a, design.Role(role))
		p.Series[role].Name, p.Series[role].Style = name, style
		p.Series[role] = banded(p.Series[role])
		p.Rules[role].Name, p.Rules[role].Style = name+", σ = 0", style
	}
	slices.Reverse(p.Series)
	p.Title, p.Caption = "Weight noise", a.NoiseLegend()
	p.Y.Label, p.Y.Percent = "Accuracy", true
	return &p
}
