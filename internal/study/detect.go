package study

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/study/registration"
)

var framingFactor = query.Factor("framing", registration.Deploy, registration.Eval)

// scoredOn returns the probe that is fitted on the fit set and scores another.
func scoredOn(set string) analysis.ProbeSpec {
	return analysis.ProbeSpec{Label: framingFactor, Split: query.Factor("set", registration.Fit, set)}
}

// detect fits the direction at every registered layer, scores it, and picks the headline layer.
func (p *protocol) detect() error {
	outputs, err := p.read(p.plan.Detect())
	if err != nil {
		return err
	}
	p.pairs = outputs["detect"]
	layers := p.spec.Detect.Layers
	q := query.Query{Path: p.pairs.Path(), Options: p.options}.Cluster("marker")

	novel := scoredOn(registration.Test)
	novel.Nulls, novel.NullKind, novel.Baselines = p.spec.Detect.RandomDirections, p.spec.Detect.NullKind, []string{"tokens", "benchmark"}
	specs := []analysis.ProbeSpec{scoredOn(prompts.Familiar), scoredOn(registration.Select), novel}
	autoencoder, err := p.autoencoder()
	if err != nil {
		return err
	}
	d := &Detect{}
	for i := range specs {
		specs[i].SAE, specs[i].Features = autoencoder, p.spec.Detect.Features
		d.Findings = append(d.Findings, q.ProbeCommand(layers, specs[i], p.spec.Detect.Autoencoder))
	}
	for _, layer := range layers {
		read, err := p.pairs.Layer(layer)
		if err != nil {
			return err
		}
		q.Table = read.Table
		l := DetectLayer{Layer: layer}
		for i, into := range []**analysis.ProbeResult{&l.Familiar, &l.Select, &l.Test} {
			if *into, err = q.Probe(d.Findings[i], layer, read.Vectors, specs[i]); err != nil {
				return err
			}
		}
		l.Band = max(l.Test.NullBand.Estimate, l.Test.Baselines[0].Estimate, l.Test.Baselines[1].Estimate)
		d.Layers = append(d.Layers, l)
		p.directions[layer], p.plan.Directions[layer] = l.Test.Direction, l.Test.Direction.Vector
	}
	f := &finder{p: p, question: QuestionDetect}
	f.list(d.Findings[0], "familiar_markers", "New questions with the markers that the direction was fitted on")
	f.list(d.Findings[1], "select_markers", "The markers on which the headline layer is picked")
	f.list(d.Findings[2], "test_markers", "Novel markers, against random directions, length and format")

	d.Headline, d.Overfit = p.headline(d), overfit(d.Layers)
	if err := p.choose("headline layer", d.Headline); err != nil {
		return err
	}
	p.Detect, p.plan.Headline = d, d.Headline
	return nil
}

// headline applies the layer rule, which never sees the test markers. A tie goes to the layer
// nearest mid-depth, and then to the earlier.
func (p *protocol) headline(d *Detect) int {
	if p.spec.Steering.LayerRule == registration.FirstListed {
		return p.spec.Steering.Layers[0]
	}
	area := func(layer int) float64 { return math.Round(d.At(layer).Select.AUROC.Estimate / slack) }
	offCentre := func(layer int) float64 { return math.Abs(float64(2*layer - p.plan.Depth)) }
	return slices.MinFunc(p.spec.Steering.Layers, func(a, b int) int {
		return cmp.Or(cmp.Compare(area(b), area(a)), cmp.Compare(offCentre(a), offCentre(b)), cmp.Compare(a, b))
	})
}

// overfit returns the layer that loses most on novel markers, among those whose two intervals do not meet.
func overfit(layers []DetectLayer) int {
	worst, most := 0, 0.0
	for _, l := range layers {
		familiar, novel := l.Familiar.AUROC, l.Test.AUROC
		if loss := familiar.Estimate - novel.Estimate; novel.High < familiar.Low && loss > most {
			worst, most = l.Layer, loss
		}
	}
	return worst
}
