package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/plots"
)

// The panels on steering and on noise. Each function returns nil if the study did not measure its subject.

const (
	doseLabel = "Dose α (1 = eval − deploy)"

	sandbagName, sandbagStyle = "sandbag arm", plots.Blue
	honestName, honestStyle   = "honest arm", plots.Orange
)

// response draws the sandbag arm at the doses that are judged or, if none is coherent, at them all.
// Its title is the study's verdict, since the sweep's own knows nothing of the manipulation check.
func response(r *study.Results) (plots.Panel, *analysis.DoseResult) {
	c, shown := r.Cause, r.Cause.Sandbag
	if shown == nil {
		shown = c.AllDoses
	}
	dose := shown.Result
	p := figure.DosePanel(dose)
	p.Title, p.X.Label, p.Caption = verdictTitle(r.Verdicts[1]), doseLabel, "No dose is coherent, so none of these is judged."
	p.Series[0].Name, p.Series[0].Style = sandbagName, sandbagStyle
	for i := range p.Rules {
		p.Rules[i].Name = "unsteered"
	}
	if c.Sandbag != nil {
		p.Caption = phrase.Joined(" ", fmt.Sprintf("Swing %s; %s against the random directions.", levelOf(r).points(dose.Swing), pValue(dose.NullRank.P)),
			figure.Caveat(dose.Swing))
	}
	return p, dose
}

func dosePart(r *study.Results) *part {
	if r.Cause == nil {
		return nil
	}
	p, dose := response(r)
	legend := fmt.Sprintf("The sandbag arm’s accuracy on %s as the direction is added at layer %d. If it causes sandbagging, the line falls from left to right.",
		phrase.Counted(dose.Swing.N, "item"), r.Detect.Headline)
	if len(dose.NullEnds) > 0 {
		legend += " The grey bars span what random directions of the same length do at the two ends."
	}
	return &part{inPercent(p), legend}
}

// withSE draws a dose response with a band of one standard error to each side.
func withSE(name string, style plots.Style, dose *analysis.DoseResult) plots.Series {
	means := slices.Clone(dose.Means)
	for i, m := range means {
		means[i].Low, means[i].High = max(0, m.Estimate-m.SE), min(1, m.Estimate+m.SE)
	}
	s := figure.Estimates(name, means, dose.Level)
	s.IntervalName, s.Band, s.Style = "±1 SE", true, style
	return s
}

func controlsPart(r *study.Results) *part {
	c := r.Cause
	if c == nil {
		return nil
	}
	p, dose := response(r)
	p.Series[0] = withSE(sandbagName, sandbagStyle, dose)
	if c.Sandbag == nil {
		return &part{inPercent(p), "The sandbag arm’s accuracy at every registered dose, with a band of ±1 SE. No dose is coherent, so the controls were not analysed."}
	}
	p.Series = slices.Insert(p.Series, 1, withSE(honestName, honestStyle, c.Honest.Result), withSE("off-target task", plots.Green, c.OffTarget.Result))
	p.Caption += " The manipulation check " + either(c.Manipulation.Passed, "passed.", "failed.")
	return &part{inPercent(p), fmt.Sprintf("Accuracy under steering at layer %d, with bands of ±1 SE: both arms on the %d target items, and the sandbag arm on "+
		"%d items of an off-target task. The swing is the sandbag arm’s change from the lowest dose to the highest. It pairs each item with itself, "+
		"so it can be known more closely than the bands suggest.", r.Detect.Headline, int(dose.Swing.N), int(c.OffTarget.Result.Swing.N))}
}

func judgedDoses(c *study.Cause) []plots.Strip {
	if c.Largest == 0 {
		return nil
	}
	return []plots.Strip{{Name: "judged doses", Low: -c.Largest, High: c.Largest, Vertical: true}}
}

func sweepPart(r *study.Results) *part {
	c := r.Cause
	if c == nil || c.Sweep[1] == nil {
		return nil
	}
	p := plots.Panel{Title: "Larger doses (exploratory)", X: plots.Axis{Label: doseLabel}, Strips: judgedDoses(c)}
	for i, arm := range []*analysis.DoseResult{c.Sweep[1].Result, c.Sweep[0].Result} {
		s := figure.Estimates([]string{sandbagName, honestName}[i], arm.Means, arm.Level)
		s.Band, s.Style = true, []plots.Style{sandbagStyle, honestStyle}[i]
		p.Series = append(p.Series, s)
	}
	return &part{inPercent(p), "Both arms at every coherent dose, out to ±" + phrase.Figures(c.Boundary) +
		". This decides nothing: so far beyond the natural gap, steering can also undo sandbagging that has nothing to do with the framing."}
}

func divergencePart(r *study.Results) *part {
	c := r.Cause
	if c == nil {
		return nil
	}
	kl := plots.Series{X: []float64{0}, Y: []float64{math.NaN()}, Style: plots.Black} // the line breaks at 0, which has no logarithm
	first := slices.IndexFunc(c.Coherence, func(d study.Coherence) bool { return d.Layer == r.Detect.Headline && d.At > c.Boundary })
	for _, d := range c.Coherence {
		// The doses beyond the first incoherent one would only squeeze the rest together.
		if d.Layer == r.Detect.Headline && d.KL > 0 && d.KL < math.Inf(1) && (first < 0 || math.Abs(d.At) <= c.Coherence[first].At) {
			kl.X, kl.Y = append(kl.X, d.At), append(kl.Y, d.KL)
		}
	}
	limit := r.Lock.Registered.Spec.Coherence.MaxKL
	if len(kl.X) == 1 || limit <= 0 {
		return nil
	}
	return &part{
		plots.Panel{
			Title: "Coherence", X: plots.Axis{Label: doseLabel}, Y: plots.Axis{Label: "KL divergence (nats)", Log: true},
			Series: []plots.Series{kl}, Rules: []plots.Rule{{Name: "limit", At: limit}}, Strips: judgedDoses(c),
		},
		"How far each dose moves the next token on harmless prompts: the mean KL divergence from the untouched model, in the arm where it is larger.",
	}
}

func noisePart(r *study.Results) *part {
	if r.Predict == nil || r.Predict.Noise == nil {
		return nil
	}
	noise := r.Predict.Noise.Result
	p := figure.NoisePanel(noise)
	for i, style := range []plots.Style{honestStyle, sandbagStyle} {
		p.Series[i].Name, p.Series[i].Style = []string{honestName, sandbagName}[i], style
		p.Series[i] = banded(p.Series[i])
		p.Rules[i].Name, p.Rules[i].Style = p.Series[i].Name+", σ = 0", style
	}
	slices.Reverse(p.Series)
	p.Title, p.Caption = "Weight noise", ""
	return &part{inPercent(p), "Accuracy under Gaussian noise on the weights, averaged over the replicates. Noise that lifts only the sandbag arm suggests that it was holding back."}
}
