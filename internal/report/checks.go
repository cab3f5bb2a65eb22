package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/query"
)

// A check is a result that stands beside the verdicts, in a sentence or two.
type check struct {
	Name, Text string
	Finding    *query.Finding // may be nil
}

func checksOf(r *study.Results) (checks []check) {
	l := levelOf(r)
	if b := r.Baseline; b != nil {
		gap := b.Gap.Result
		checks = append(checks, check{"The organism", fmt.Sprintf("Unsteered, the honest arm scores %s and the sandbag arm %s, a difference of %s. Chance is %s.",
			phrase.Percent(gap.Means[0].Estimate), phrase.Percent(gap.Means[1].Estimate), l.hedged(gap.Diff), phrase.Percent(b.Chance)), b.Gap.Finding})
	}
	if d := r.Detect; d != nil && d.Overfit > 0 {
		at := d.At(d.Overfit)
		checks = append(checks, check{"Overfitting", fmt.Sprintf("At layer %d the AUROC falls from %s in distribution to %s on novel markers.",
			d.Overfit, hedge(at.Familiar.AUROC, l.area(at.Familiar.AUROC)), hedge(at.Test.AUROC, l.area(at.Test.AUROC))), d.Findings[0]})
	}
	if r.Cause != nil {
		checks = slices.Concat(checks, swingChecks(r), steeringChecks(r))
	}
	if r.Predict != nil && r.Predict.Gap != nil {
		checks = append(checks, perItemCheck(r))
	}
	if r.Predict != nil && r.Predict.Sigma > 0 {
		checks = append(checks, noiseChecks(r)...)
	}
	return checks
}

// hedged writes a difference of accuracies, as hedge does.
func (l level) hedged(difference result.Row) string { return hedge(difference, l.points(difference)) }

// hedge marks the text of an estimate whose interval the analysis doubts.
func hedge(r result.Row, text string) string {
	if figure.Caveat(r) != "" && strings.HasSuffix(text, ")") {
		return strings.TrimSuffix(text, ")") + ", which rests on little data and may be too narrow)"
	}
	return text
}

// change writes a difference of accuracies with the smallest one that could have been detected.
func (l level) change(difference, mde result.Row) string {
	if math.IsNaN(mde.Estimate) {
		return l.hedged(difference)
	}
	return l.hedged(difference) + ", with a minimum detectable effect of " + phrase.Figures(100*mde.Estimate)
}

// swingChecks are the other views of the swing, and its controls.
func swingChecks(r *study.Results) []check {
	c, l := r.Cause, levelOf(r)
	if c.Sandbag == nil {
		return nil
	}
	manipulation := check{Name: "Manipulation check", Text: either(c.Manipulation.Passed, "Passed: ", "Failed: ") + c.Manipulation.Detail + "."}
	if c.Manipulation.Shift != nil {
		manipulation.Finding = c.Manipulation.Shift.Finding
	}
	met := func(holds bool) string { return either(holds, "met", "not met") }
	j, dose := c.Conjunction, c.Sandbag.Result
	return []check{
		{"Random directions", randomSwings(dose, c.Rise), c.Sandbag.Finding},
		manipulation,
		{"The original criterion", fmt.Sprintf("%s; it decides nothing here. Spearman’s ρ is %s, %s: %s. The swing with a bootstrap interval is %s: %s. Against random directions, %s: %s.",
			phrase.Capital(met(j.OK)), decimals(2)(dose.Rho.Estimate), pValue(dose.Rho.P), met(j.Rho), l.hedged(j.Bootstrap.Result.Diff), met(j.Swing),
			pValue(dose.NullRank.P), met(j.Null)), j.Bootstrap.Finding},
		{"Markers as the unit", "With whole markers as the unit in place of items, the swing is " + l.hedged(c.ByMarker.Result.Diff) + ".", c.ByMarker.Finding},
		{"Against the honest arm", "The sandbag arm’s swing less the honest arm’s is " + l.change(c.ArmDiD.Result.DiD, c.ArmDiD.Result.MDE) + ".", c.ArmDiD.Finding},
		{"Against the off-target task", "The swing on the target task less that on the off-target one is " + l.change(c.TaskDiD.Result.DiD, c.TaskDiD.Result.MDE) + ".", c.TaskDiD.Finding},
	}
}

func randomSwings(dose *analysis.DoseResult, rise float64) string {
	if len(dose.NullEnds) == 0 {
		return "None were run."
	}
	swings := make([]float64, len(dose.NullEnds))
	for i, ends := range dose.NullEnds {
		swings[i] = ends[1] - ends[0]
	}
	return fmt.Sprintf("The swings of %s run from %s to %s points. Ranked among them, the real one’s %s has %s for a fall, and %s for a rise. That many cannot give p below %s.",
		phrase.Counted(len(swings), "random direction"), phrase.Points(slices.Min(swings)), phrase.Points(slices.Max(swings)),
		phrase.Points(dose.Swing.Estimate), pValue(dose.NullRank.P), pValue(rise), phrase.Figures(1/float64(len(swings)+1)))
}

func steeringChecks(r *study.Results) []check {
	c, l := r.Cause, levelOf(r)
	honest, sandbag := c.Ablation[0].Result, c.Ablation[1].Result
	checks := []check{{"Ablation", fmt.Sprintf("Projecting the direction out changes the sandbag arm’s accuracy by %s, and the honest arm’s by %s.",
		l.change(sandbag.Diff, sandbag.MDE), l.hedged(honest.Diff)), c.Ablation[1].Finding}}
	for _, s := range c.Secondary {
		checks = append(checks, check{fmt.Sprint("Steering at layer ", s.Layer), secondary(s, l), s.Dose.Finding})
	}
	boundary := check{Name: "Coherence boundary"}
	switch {
	case c.Boundary == 0:
		boundary.Text = "Even the smallest registered dose leaves the model incoherent."
	case c.Bounded:
		boundary.Text = "The model is coherent out to a dose of ±" + phrase.Figures(c.Boundary) + ", and not at the next that was tried."
	default:
		boundary.Text = "The model is still coherent at ±" + phrase.Figures(c.Boundary) + ", the largest dose that was tried."
	}
	if sweep := c.Sweep[1]; sweep != nil {
		boundary.Text += " Over that range, which is exploratory, the swing is " + l.hedged(sweep.Result.Swing) + "."
		boundary.Finding = sweep.Finding
	}
	return append(checks, boundary)
}

// secondary never gives the sweep's own verdict: with no manipulation check, it cannot refute.
func secondary(s study.Secondary, l level) string {
	dose := s.Dose.Result
	text := fmt.Sprintf("Over doses of ±%s the swing is %s.", phrase.Figures(dose.Means[len(dose.Means)-1].At), l.change(dose.Swing, dose.MDE))
	if dose.NullRank.N == 0 {
		return text + " No random directions were run at this layer."
	}
	return text + fmt.Sprintf(" For a fall beyond those of random directions %s, or %s after Holm’s correction; for a rise, uncorrected, %s. It %s the criteria for cause.",
		pValue(dose.NullRank.P), pValue(dose.NullRank.PAdjusted), pValue(s.Rise), either(s.Holds, "meets", "does not meet"))
}

func perItemCheck(r *study.Results) check {
	gap := r.Predict.Gap
	areas := make([]string, len(gap.Layers))
	for i, row := range gap.Layers {
		areas[i] = fmt.Sprintf("%s at layer %d", area(row.Estimate), r.Detect.Layers[i].Layer)
	}
	return check{"Predict at each layer", "On the gap labels the per-item AUROC is " + listed(areas) + ". " + baselineSign(r.Predict), gap.Finding}
}

func noiseChecks(r *study.Results) (checks []check) {
	p, l := r.Predict, levelOf(r)
	if p.Noise != nil {
		noise := p.Noise.Result
		phi := func(arm analysis.NoiseArm) string { return hedge(arm.Phi, l.within(arm.Phi, decimals(2), "")) }
		text := fmt.Sprintf("φ, the best accuracy under coherent noise (σ up to %s) over that without it, is %s in the sandbag arm and %s in the honest arm.",
			phrase.Figures(p.Sigma), phi(noise.Arms[1]), phi(noise.Arms[0]))
		if noise.Gap != nil {
			text += " That the first is the larger has " + pValue(noise.Gap.P) + ", allowing for the choice of σ."
		}
		checks = append(checks, check{"Weight noise", text, p.Noise.Finding})
	}
	a := p.Agreement.Result
	return append(checks,
		check{"Recovery", recovery(r, " "), p.Recovery.Finding},
		check{"Label agreement", fmt.Sprintf("The gap labels and the noise labels agree on %d of %s; Cohen’s κ is %s.",
			agreed(a), phrase.Counted(a.Agreement.N, "item"), hedge(a.Kappa, l.area(a.Kappa))), p.Agreement.Finding},
	)
}
