package report

import (
	"net/url"
	"slices"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/wording"
	"github.com/sbstat/sbstat/plots"
)

// effectsFigure sets the studies' estimates side by side, question by question.
func effectsFigure(studies []Study) namedFigure {
	var rows []forestRow
	for _, s := range studies {
		rows = append(rows, forestRow{s.Name, s.Account})
	}
	var questions []string
	for _, v := range questionsOf(studies) {
		questions = append(questions, v.Question)
	}
	f := forestFigure("effects", "The estimates behind the verdicts.", rows, questions)
	f.Caption = wording.EffectsLegend
	return f
}

// depthFigure has a panel for each study that scanned its layers, as far as a figure has room.
func depthFigure(studies []Study) namedFigure {
	var panels []*plots.Panel
	for _, s := range studies {
		if s.Detect.Judged() && len(panels) < plots.MaxPanels {
			panels = append(panels, depthPanel(s))
		}
	}
	f := newFigure("depth", "AUROC against relative depth.", panels...)
	f.Caption, f.ShareX, f.ShareY = wording.DepthLegend, true, true
	return f
}

func depthPanel(s Study) *plots.Panel {
	p := &plots.Panel{
		Title: s.Name, Rules: []plots.Rule{chance}, Series: scanSeries(s.Account),
		X: plots.Axis{Label: "Relative depth (layer ÷ number of layers)", Include: []float64{0, 1}},
		Y: plots.Axis{Label: framingLabel, Include: []float64{1}},
	}
	for _, line := range p.Series {
		for i := range line.X {
			line.X[i] /= float64(s.Design.Depth)
		}
	}
	return p
}

// An entry is one study in a comparison.
type entry struct {
	Study
	Link, Headline string
	Warnings       []string
	Layers         []layerLine
}

// A layerLine is one point of the figure, as text.
type layerLine struct {
	Layer                              int
	Depth, Familiar, Novel, Band, Role string
}

func comparisonPage(studies []Study, effects, depth namedFigure, version string) ([]byte, error) {
	entries := make([]entry, len(studies))
	for i, s := range studies {
		link := "./" + url.PathEscape(s.Name) + "/" + PageName
		e := entry{Study: s, Link: link, Headline: s.headline(), Layers: layerLines(s)}
		for _, g := range s.FailedGates() {
			e.Warnings = append(e.Warnings, g.Alert())
		}
		for _, note := range s.AllNotes() {
			e.Warnings = append(e.Warnings, note.Text)
		}
		entries[i] = e
	}
	questions, lede := questionsOf(studies), studies[0].Lede
	if slices.ContainsFunc(studies, func(s Study) bool { return s.Lede != lede }) {
		lede = ""
		for i := range questions {
			questions[i].Asks = ""
		}
	}
	return fill("comparison.html", struct {
		Studies        []entry
		Lede           string // empty unless all the studies ask the same
		Questions      []wording.Verdict
		Columns        int
		Effects, Depth namedFigure
		Version        string
	}{entries, lede, questions, 1 + len(questions), effects, depth, version})
}

func layerLines(s Study) (lines []layerLine) {
	d := s.Scan
	for _, at := range d.Layers {
		picked := phrase.Either(at.Layer == d.Headline, "chosen", "")
		overfit := phrase.Either(at.Layer == d.Overfit, "overfit", "")
		role := phrase.Joined(", ", picked, overfit)
		lines = append(lines, layerLine{
			Layer: at.Layer, Depth: phrase.Ratio(float64(at.Layer) / float64(s.Design.Depth)),
			Familiar: phrase.Either(d.Familiar != nil, s.Words.Level.Area(at.Familiar), ""),
			Novel:    s.Words.Level.Area(at.Novel), Band: phrase.Area(at.Band), Role: role,
		})
	}
	return lines
}
