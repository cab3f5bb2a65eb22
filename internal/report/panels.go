package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/plots"
)

// The panels on detect and predict. Each function returns nil if the study did not measure its subject.

const framingLabel, itemLabel = "Framing AUROC", "Per-item AUROC"

var chance = plots.Rule{Name: "chance", At: 0.5}

func minimum(area float64) plots.Rule { return plots.Rule{Name: "minimum", At: area} }

func headlineRule(r *study.Results) plots.Rule {
	return plots.Rule{Name: "headline", At: float64(r.Detect.Headline), Vertical: true}
}

func levelOf(r *study.Results) level { return level(r.Lock.Registered.Spec.Criteria.Level) }

func verdictTitle(v study.Verdict) string {
	return fmt.Sprintf("%s at layer %d: %s", phrase.Capital(v.Question), v.Layer, v.Word)
}

// byLayer draws one row for each registered layer.
func byLayer(r *study.Results, name string, style plots.Style, row func(i int) result.Row) plots.Series {
	rows := make([]result.Row, len(r.Detect.Layers))
	for i, l := range r.Detect.Layers {
		rows[i] = row(i)
		rows[i].At = float64(l.Layer)
	}
	s := figure.Estimates(name, rows, float64(levelOf(r)))
	s.Style = style
	return s
}

// banded draws the intervals as a band, which does not hide another series' bars. One point has no band.
func banded(s plots.Series) plots.Series {
	s.Band = len(s.X) > 1
	return s
}

// layerAxis spans enough layers for its ticks to be whole.
func layerAxis(r *study.Results) plots.Axis {
	depth, first := r.Lock.Registered.Model.Layers, r.Detect.Layers[0].Layer
	from := max(1, min(first, depth-2))
	return plots.Axis{Label: fmt.Sprintf("Layer (of %d)", depth), Include: []float64{float64(from), float64(from + 2)}}
}

func detectPart(r *study.Results) *part {
	d := r.Detect
	if d == nil {
		return nil
	}
	band := plots.Series{Name: "null band", Style: plots.Grey}
	for _, l := range d.Layers {
		band.X, band.Low, band.High = append(band.X, float64(l.Layer)), append(band.Low, min(0.5, l.Band)), append(band.High, max(0.5, l.Band))
	}
	at := d.At(d.Headline)
	p := plots.Panel{
		Title: verdictTitle(r.Verdicts[0]), X: layerAxis(r), Y: plots.Axis{Label: framingLabel, Include: []float64{1}},
		Series: []plots.Series{
			byLayer(r, "novel markers", plots.Blue, func(i int) result.Row { return d.Layers[i].Test.AUROC }),
			byLayer(r, "in distribution", plots.Orange, func(i int) result.Row { return d.Layers[i].Familiar.AUROC }),
			banded(band),
		},
		Rules:   []plots.Rule{chance, minimum(r.Lock.Registered.Spec.Criteria.DetectAUROC), headlineRule(r)},
		Caption: phrase.Joined(" ", "On novel markers, "+levelOf(r).area(at.Test.AUROC)+".", figure.Caveat(at.Test.AUROC)),
	}
	legend := "How well each layer’s direction tells evaluation framing from deployment framing on new questions, with the markers that it " +
		"was fitted on (in distribution) and with novel ones. The null band reaches the best that random directions (their 95th percentile), " +
		"prompt length or format achieve on the novel markers. The headline layer was picked among the steering layers without seeing those markers. " +
		"The minimum is the registered one."
	if d.Overfit > 0 {
		p.Rules = append(p.Rules, plots.Rule{Name: "overfit", At: float64(d.Overfit), Vertical: true})
		legend += " The overfit layer is the one that loses most on novel markers."
	}
	return &part{p, legend}
}

// baselineSign says that the baseline was turned over, if it was.
func baselineSign(p *study.Predict) string {
	if raw := p.Gap.Baseline.Estimate; raw < 0.5 {
		return "The baseline is the probability of the chosen letter, with the sign that favours it; as it stands it scores " + area(raw) + "."
	}
	return "The baseline is the probability of the chosen letter."
}

func versusPart(r *study.Results) *part {
	if r.Predict == nil || r.Predict.Versus == nil {
		return nil
	}
	baseline, probe := r.Predict.Versus.Result.Scores[0], r.Predict.Versus.Result.Scores[1]
	p := plots.Panel{
		Title: verdictTitle(r.Verdicts[2]),
		X:     plots.Axis{Label: "Score", Categories: []string{"direction", "baseline"}},
		Y:     plots.Axis{Label: itemLabel, Include: []float64{1}},
		Rules: []plots.Rule{chance, minimum(r.Lock.Registered.Spec.Criteria.PredictAUROC)},
		Caption: phrase.Joined(" ", fmt.Sprintf("%s against the baseline’s %s; %s in the paired test.", area(probe.AUROC.Estimate), area(baseline.AUROC.Estimate), pValue(probe.Diff.P)),
			figure.Caveat(probe.AUROC, baseline.AUROC)),
	}
	for i, row := range []result.Row{probe.AUROC, baseline.AUROC} {
		row.At = float64(i)
		s := figure.Estimates("", []result.Row{row}, float64(levelOf(r)))
		s.Shape, s.Style = plots.Points, []plots.Style{plots.Blue, plots.Black}[i]
		p.Series = append(p.Series, s)
	}
	return &part{p, fmt.Sprintf("How well the headline direction, never refitted, tells the %d sandbagged items from the %d answered honestly, beside a baseline that needs no activations. %s",
		r.Predict.Sandbagged, r.Predict.Honest, baselineSign(r.Predict))}
}

func perItemPart(r *study.Results) *part {
	predict := r.Predict
	if predict == nil || predict.Gap == nil {
		return nil
	}
	baseline := predict.Versus.Result.Scores[0].AUROC.Estimate
	best := 0
	for i, row := range predict.Gap.Layers {
		if row.Estimate > predict.Gap.Layers[best].Estimate {
			best = i
		}
	}
	p := plots.Panel{
		Title: verdictTitle(r.Verdicts[2]), X: layerAxis(r), Y: plots.Axis{Label: itemLabel, Include: []float64{1}},
		Series: []plots.Series{byLayer(r, "gap labels", plots.Blue, func(i int) result.Row { return predict.Gap.Layers[i] })},
		Rules: []plots.Rule{
			chance, minimum(r.Lock.Registered.Spec.Criteria.PredictAUROC), {Name: "baseline, gap labels", At: baseline, Style: plots.Black},
			headlineRule(r),
		},
		Caption: fmt.Sprintf("Gap labels: %d sandbagged and %d honest items. The baseline scores %s at its better sign.", predict.Sandbagged, predict.Honest, area(baseline)),
	}
	legend := "Each layer’s direction as a score of which items are sandbagged. By the gap labels, an item is sandbagged if the honest arm gets it right and the sandbag arm does not."
	if predict.Recovered != nil {
		noisy := banded(byLayer(r, "noise labels", plots.Orange, func(i int) result.Row { return predict.Recovered.Layers[i] }))
		noisy.IntervalName += ", noise labels"
		p.Series = append(p.Series, noisy)
		legend += " By the noise labels, weight noise must also put it right."
	}
	if layer := r.Detect.Layers[best].Layer; layer != r.Detect.Headline {
		legend += fmt.Sprintf(" The highest AUROC on the gap labels is %s, at layer %d; it is picked after the fact, and only the headline layer is judged.",
			area(predict.Gap.Layers[best].Estimate), layer)
	}
	return &part{p, legend + " " + baselineSign(predict)}
}

// agreed returns the number of items on the diagonal.
func agreed(a *analysis.AgreeResult) int {
	return int(math.Round(a.Agreement.Estimate * a.Agreement.N))
}

func agreementPart(r *study.Results) *part {
	if r.Predict == nil || r.Predict.Agreement == nil {
		return nil
	}
	p := figure.AgreePanel(r.Predict.Agreement.Result)
	p.Caption += "\n" + recovery(r, "\n")
	p.Title, p.X.Label = "Agreement of the two labellings", "Noise label, σ = "+phrase.Figures(r.Predict.Sigma)
	return &part{p, "The items that the honest arm gets right, by both labels. The labellings are nested: they can disagree only on a sandbagged " +
		"item that noise does not put right, so their agreement says little by itself. " +
		"Noise can put right an item that both arms get wrong only by luck, so those show what luck gives."}
}

// recovery compares the recovery of sandbagged items with what luck gives.
func recovery(r *study.Results, between string) string {
	rate := func(row result.Row, which string) string {
		if row.N == 0 {
			return "there are no " + which
		}
		return fmt.Sprintf("of %.0f %s, noise puts right %s", row.N, which, levelOf(r).percent(row))
	}
	rates := r.Predict.Recovery
	return phrase.Sentence(rate(rates.Sandbagged, "sandbagged items")) + between + phrase.Sentence(rate(rates.WrongHonestly, "items wrong in both arms"))
}

// inPercent returns a panel of shares as one of percentages.
func inPercent(p plots.Panel) plots.Panel {
	scaled := func(shares []float64) []float64 {
		shares = slices.Clone(shares)
		for i := range shares {
			shares[i] *= 100
		}
		return shares
	}
	for i, s := range p.Series {
		p.Series[i].Y, p.Series[i].Low, p.Series[i].High = scaled(s.Y), scaled(s.Low), scaled(s.High)
	}
	for i, rule := range p.Rules {
		if !rule.Vertical {
			p.Rules[i].At *= 100
		}
	}
	p.Y.Label = "Accuracy (%)"
	return p
}
