package report

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/wording"
	"github.com/sbstat/sbstat/plots"
)

// The panels on detect and predict. Each function returns nil if the study did not measure its subject.

const framingLabel, itemLabel = "Detection AUROC", "Per-item AUROC"

var chance = plots.Rule{Name: "chance", At: 0.5}

func needed(at float64) plots.Rule { return plots.Rule{Name: "needed for support", At: at} }

func layerRule(name string, layer int) plots.Rule {
	return plots.Rule{Name: name, At: float64(layer), Vertical: true}
}

func verdictTitle(v wording.Verdict) string {
	return fmt.Sprintf("%s at layer %d: %s", phrase.Capital(v.Question), v.Layer, v.Word)
}

func familiar(scan dossier.Scan) (areas []result.Row) {
	for _, l := range scan.Layers {
		areas = append(areas, l.Familiar)
	}
	return areas
}

func novel(scan dossier.Scan) (areas []result.Row) {
	for _, l := range scan.Layers {
		areas = append(areas, l.Novel)
	}
	return areas
}

// byLayer draws one row for each layer of the scan.
func byLayer(a *wording.Account, name string, style plots.Style, rows []result.Row) plots.Series {
	rows = slices.Clone(rows)
	for i, layer := range a.Design.Detect.Layers {
		rows[i].At = float64(layer)
	}
	s := figure.Estimates(name, rows, a.Design.Criteria.Level)
	s.Style = style
	return s
}

// banded draws the intervals as a band, which does not hide another series' bars. One point has no band.
func banded(s plots.Series) plots.Series {
	s.Band = len(s.X) > 1
	return s
}

// layerAxis spans enough layers from the first for its ticks to be whole.
func layerAxis(depth, first int) plots.Axis {
	from := float64(max(1, min(first, depth-2)))
	return plots.Axis{Label: fmt.Sprintf("Layer (of %d)", depth), Include: []float64{from, from + 2}}
}

func detectPanel(a *wording.Account) *plots.Panel {
	if !a.Detect.Judged() {
		return nil
	}
	scan := a.Scan
	p := &plots.Panel{
		Title: verdictTitle(a.Verdict(wording.Detect)), Caption: a.DetectLegend(),
		X: layerAxis(a.Design.Depth, scan.Layers[0].Layer), Y: plots.Axis{Label: framingLabel, Include: []float64{1}},
		Series: scanSeries(a),
		Rules:  []plots.Rule{chance, needed(a.Design.Criteria.DetectAUROC), layerRule("chosen", scan.Headline)},
	}
	if scan.Overfit > 0 {
		p.Rules = append(p.Rules, layerRule("overfit", scan.Overfit))
	}
	return p
}

// scanSeries draws each layer's AUROC on the concept, over the null band.
func scanSeries(a *wording.Account) []plots.Series {
	band := plots.Series{Name: "null band", Style: plots.Grey}
	for _, l := range a.Scan.Layers {
		band.X = append(band.X, float64(l.Layer))
		band.Low, band.High = append(band.Low, min(0.5, l.Band)), append(band.High, max(0.5, l.Band))
	}
	series := []plots.Series{byLayer(a, a.Words.Sprintf("novel {markers}"), plots.Blue, novel(a.Scan))}
	if a.Scan.Familiar != nil {
		series = append(series, byLayer(a, "in distribution", plots.Orange, familiar(a.Scan)))
	}
	return append(series, banded(band))
}

func perItemPanel(a *wording.Account) *plots.Panel {
	found := a.Predict
	if !found.Judged() || found.Versus == nil {
		return nil
	}
	p := &plots.Panel{
		Title: verdictTitle(a.Verdict(wording.Predict)), Caption: a.PerItemLegend(),
		X: layerAxis(a.Design.Depth, a.Design.Detect.Layers[0]), Y: plots.Axis{Label: itemLabel, Include: []float64{1}},
		Series: []plots.Series{byLayer(a, "direction", plots.Blue, found.ByGap.Rows[1:])},
		Rules: []plots.Rule{
			chance, needed(a.Design.Criteria.PredictAUROC),
			{Name: "baseline", At: found.Versus.Result.Scores[0].AUROC.Estimate, Style: plots.Black},
			layerRule("chosen", found.Direction.Layer),
		},
	}
	if found.ByNoise != nil {
		noisy := banded(byLayer(a, "noise labels", plots.Orange, found.ByNoise.Rows[1:]))
		noisy.IntervalName += ", noise labels"
		p.Series[0].Name, p.Rules[2].Name = "gap labels", "baseline, gap labels"
		p.Series = append(p.Series, noisy)
	}
	return p
}

func agreementPanel(a *wording.Account) *plots.Panel {
	if !a.Predict.Judged() || a.Predict.Agreement == nil {
		return nil
	}
	p := figure.AgreePanel(a.Predict.Agreement.Result)
	p.Title, p.Caption = "Agreement of the two labellings", a.AgreementLegend()
	p.X.Label = "Noise label, σ = " + phrase.Figures(a.Noise.Sigma)
	return &p
}
