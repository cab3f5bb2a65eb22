package report

import (
	"bytes"
	"html/template"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/wording"
	"github.com/sbstat/sbstat/plots"
)

// A namedFigure is one figure of a report. Its Caption and its panels' are their legends.
type namedFigure struct {
	Name     string // of its files
	Title    string
	Question string // whose part of the page it is drawn in, if any
	Finding  string // ends the caption's file, which travels without the page
	plots.Figure
}

var figureFormats = []plots.Format{plots.PNG, plots.PDF, plots.SVG}

// figuresOf returns a study's figures. A panel that was not measured is left out, so a figure may be empty.
func figuresOf(a *wording.Account) []namedFigure {
	return []namedFigure{
		gridFigure(a),
		steeringFigure(a).on(wording.Cause),
		newFigure("figure3", a.Words.Sprintf("Which items are {affected}."), perItemPanel(a), agreementPanel(a)).
			on(wording.Predict),
		newFigure("figure4", "Detection, layer by layer.", detectPanel(a)).on(wording.Detect),
		newFigure("figure5", "Activation patching.", sharesPanel(a), swapSearchPanel(a)).on(wording.Carry),
		newFigure("figureS1", "Out to the limits of coherence.", boundaryPanel(a), divergencePanel(a), noisePanel(a)),
	}
}

func (f namedFigure) on(question string) namedFigure {
	f.Question = question
	return f
}

func newFigure(name, title string, panels ...*plots.Panel) namedFigure {
	f := namedFigure{Name: name, Title: title}
	for _, p := range panels {
		if p != nil {
			f.Panels = append(f.Panels, *p)
		}
	}
	return f
}

// files returns the figure in each format, and its caption as text.
func (f namedFigure) files() (files []file) {
	if len(f.Panels) == 0 {
		return nil
	}
	for _, format := range figureFormats {
		files = append(files, file{f.Name + "." + string(format), func() ([]byte, error) { return f.draw(format) }})
	}
	caption := phrase.Joined(" ", f.Title, f.CaptionText(), f.Finding) + "\n"
	return append(files, file{f.Name + ".txt", func() ([]byte, error) { return []byte(caption), nil }})
}

func (f namedFigure) draw(format plots.Format) ([]byte, error) {
	var b bytes.Buffer
	err := f.Encode(&b, format)
	return b.Bytes(), err
}

// SVG draws the figure for a page. Package plots escapes its text.
func (f namedFigure) SVG() (template.HTML, error) {
	svg, err := f.draw(plots.SVG)
	return template.HTML(svg), err
}

// Stacked draws the panels in one column, for a screen on which a row of them would be too small to read.
func (f namedFigure) Stacked() (template.HTML, error) {
	f.Width, f.Columns = plots.Narrow, 1
	return f.SVG()
}
