package report

import (
	"net/url"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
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

// depthFigure draws each study's AUROC against relative depth, in distribution and on novel markers.
func depthFigure(studies []Study) namedFigure {
	const mostLines = 6 // in a panel; further studies get another row
	f := namedFigure{"depth", "AUROC against relative depth.", plots.Figure{
		Caption: wording.DepthLegend, Columns: 2, ShareX: true, ShareY: true,
	}}
	measured := slices.DeleteFunc(slices.Clone(studies), func(s Study) bool { return !s.Detect.Judged() })
	for some := range slices.Chunk(measured, mostLines) {
		left := depthPanel("In distribution", some, familiar)
		right := depthPanel("Novel markers", some, novel)
		f.Panels = append(f.Panels, left, right)
	}
	return f
}

func depthPanel(title string, studies []Study, areas func(dossier.Scan) []result.Row) plots.Panel {
	p := plots.Panel{
		Title: title, Rules: []plots.Rule{chance},
		X: plots.Axis{Label: "Relative depth (layer ÷ number of layers)", Include: []float64{0, 1}},
		Y: plots.Axis{Label: framingLabel, Include: []float64{1}},
	}
	for _, s := range studies {
		line := banded(byLayer(s.Account, s.Name, plots.AutoStyle, areas(s.Scan)))
		for i := range line.X {
			line.X[i] /= float64(s.Design.Depth)
		}
		p.Series = append(p.Series, line)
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
		picked := phrase.Either(at.Layer == d.Headline, "headline", "")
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
