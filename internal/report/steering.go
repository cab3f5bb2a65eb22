package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/figure"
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

// responsePanel has the study's verdict for its title, since the sweep's own knows nothing of the other checks.
func responsePanel(a *wording.Account, drawn *dossier.Dose, legend string) plots.Panel {
	sweep, largest := *drawn.Result, a.Cause.Largest
	sweep.Controls = nil // they share one entry of the legend, and the page gives each one's swing
	p := figure.DosePanel(&sweep)
	if controls := drawn.Result.Controls; len(controls) > 0 {
		unrelated := plots.Series{Name: "unrelated directions", Shape: plots.Points, Style: plots.Black}
		for _, c := range controls {
			unrelated.X, unrelated.Y = append(unrelated.X, -largest, largest), append(unrelated.Y, c.Ends[:]...)
		}
		p.Series = append(p.Series, unrelated)
	}
	p.Title, p.Caption, p.X.Label = verdictTitle(a.Verdict(wording.Cause)), legend, doseAxis(a).Label
	p.Series[0].Name, p.Series[0].Style = armName(a, design.Suspect), armStyles[design.Suspect]
	for i := range p.Rules {
		p.Rules[i].Name = "unsteered"
	}
	return p
}

func dosePanel(a *wording.Account) *plots.Panel {
	drawn := drawnResponse(a.Cause)
	if drawn == nil {
		return nil
	}
	return inPercent(responsePanel(a, drawn, a.DoseLegend(drawn)), a.Words.Sprintf("{outcome}"))
}

// withSE draws a dose response with a band of one standard error to each side.
func withSE(name string, style plots.Style, dose *dossier.Dose) plots.Series {
	means := slices.Clone(dose.Result.Means)
	for i, m := range means {
		means[i].Low, means[i].High = max(0, m.Estimate-m.SE), min(1, m.Estimate+m.SE)
	}
	s := figure.Estimates(name, means, dose.Result.Level)
	s.IntervalName, s.Band, s.Style = "±1 SE", true, style
	return s
}

func controlsPanel(a *wording.Account) *plots.Panel {
	drawn := drawnResponse(a.Cause)
	if drawn == nil {
		return nil
	}
	p := responsePanel(a, drawn, a.ControlsLegend())
	p.Series[0] = withSE(armName(a, design.Suspect), armStyles[design.Suspect], drawn)
	if offTarget := a.Cause.OffTarget; offTarget != nil {
		p.Series = slices.Insert(p.Series, 1, withSE("off-target task", plots.Green, offTarget))
	}
	if reference := a.Cause.Reference; reference != nil {
		series := withSE(armName(a, design.Reference), armStyles[design.Reference], reference)
		p.Series = slices.Insert(p.Series, 1, series)
	}
	return inPercent(p, a.Words.Sprintf("{outcome}"))
}

func judgedDoses(cause dossier.Cause) []plots.Strip {
	if cause.Largest == 0 {
		return nil
	}
	return []plots.Strip{{Name: "judged doses", Low: -cause.Largest, High: cause.Largest, Vertical: true}}
}

func boundaryPanel(a *wording.Account) *plots.Panel {
	if !a.Cause.Judged() || a.Cause.ToBoundary[design.Suspect] == nil {
		return nil
	}
	p := plots.Panel{
		Title: "Larger doses (exploratory)", Caption: a.BoundaryLegend(), X: doseAxis(a), Strips: judgedDoses(a.Cause),
	}
	for _, role := range []design.Role{design.Suspect, design.Reference} {
		if sweep := a.Cause.ToBoundary[role]; sweep != nil {
			series := figure.Estimates(armName(a, role), sweep.Result.Means, sweep.Result.Level)
			series.Band, series.Style = true, armStyles[role]
			p.Series = append(p.Series, series)
		}
	}
	return inPercent(p, a.Words.Sprintf("{outcome}"))
}

func divergencePanel(a *wording.Account) *plots.Panel {
	cause := a.Cause
	furthest := math.Inf(1) // the doses beyond the first incoherent one would only squeeze the rest together
	for _, c := range cause.Coherence {
		if c.At > cause.Boundary {
			furthest = min(furthest, c.At)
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
		Rules: limit, Strips: judgedDoses(cause),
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
	return inPercent(p, "accuracy")
}
