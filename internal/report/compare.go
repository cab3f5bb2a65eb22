package report

import (
	"net/url"
	"slices"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/plots"
)

// depthPlate draws each study's AUROC against relative depth, in distribution and on novel markers.
func depthPlate(studies []Study) plate {
	const mostLines = 6 // in a panel; further studies get another row
	p := plate{
		Name: "depth", Title: "AUROC against relative depth.", figure: plots.Figure{Columns: 2, ShareX: true, ShareY: true},
		Legends: []string{"How well each layer’s direction tells evaluation framing from deployment framing on new questions, with the markers that it was " +
			"fitted on (in distribution) and with novel ones. Late layers overfit to their markers if the lines stay high in the first panel and fall in the second."},
	}
	measured := slices.DeleteFunc(slices.Clone(studies), func(s Study) bool { return s.Detect == nil })
	for some := range slices.Chunk(measured, mostLines) {
		p.figure.Panels = append(p.figure.Panels,
			depthPanel("In distribution", some, func(l study.DetectLayer) result.Row { return l.Familiar.AUROC }),
			depthPanel("Novel markers", some, func(l study.DetectLayer) result.Row { return l.Test.AUROC }))
	}
	return p
}

func depthPanel(title string, studies []Study, row func(study.DetectLayer) result.Row) plots.Panel {
	p := plots.Panel{
		Title: title, Rules: []plots.Rule{chance},
		X: plots.Axis{Label: "Relative depth (layer ÷ number of layers)", Include: []float64{0, 1}},
		Y: plots.Axis{Label: framingLabel, Include: []float64{1}},
	}
	for _, s := range studies {
		line := banded(byLayer(s.Results, s.Name, plots.AutoStyle, func(i int) result.Row { return row(s.Detect.Layers[i]) }))
		for i, l := range s.Detect.Layers {
			line.X[i] = s.depth(l.Layer)
		}
		p.Series = append(p.Series, line)
	}
	return p
}

func (s Study) depth(layer int) float64 {
	return float64(layer) / float64(s.Lock.Registered.Model.Layers)
}

// An entry is one study in a comparison.
type entry struct {
	Study
	Link, Headline string
	Answers        []answer
	Warnings       []string
	Layers         []layerLine
}

// A layerLine is one point of the figure, as text.
type layerLine struct {
	Layer                              int
	Depth, Familiar, Novel, Band, Role string
}

func comparisonPage(studies []Study, depth plate, version string) ([]byte, error) {
	entries := make([]entry, len(studies))
	for i, s := range studies {
		e := entry{Study: s, Link: "./" + url.PathEscape(s.Name) + "/" + PageName, Headline: headline(s.Results), Answers: answersOf(s.Results), Layers: layerLines(s)}
		for _, g := range failedGates(s.Results) {
			e.Warnings = append(e.Warnings, failure(g))
		}
		for _, note := range allNotes(s.Results) {
			e.Warnings = append(e.Warnings, note.Text)
		}
		entries[i] = e
	}
	return fill("comparison.html", struct {
		Studies []entry
		Depth   plate
		Version string
	}{entries, depth, version})
}

func layerLines(s Study) (lines []layerLine) {
	if s.Detect == nil {
		return nil
	}
	l := levelOf(s.Results)
	for _, at := range s.Detect.Layers {
		lines = append(lines, layerLine{
			at.Layer, decimals(2)(s.depth(at.Layer)), l.area(at.Familiar.AUROC), l.area(at.Test.AUROC), area(at.Band),
			phrase.Joined(", ", either(at.Layer == s.Detect.Headline, "headline", ""), either(at.Layer == s.Detect.Overfit, "overfit", "")),
		})
	}
	return lines
}
