package report

import (
	"bytes"
	"html/template"

	"github.com/sbstat/sbstat/internal/wording"
	"github.com/sbstat/sbstat/plots"
)

// A namedFigure is one figure of a report. Its Caption and its panels' are their legends.
type namedFigure struct {
	Name  string // of its files
	Title string
	plots.Figure
}

var figureFormats = []plots.Format{plots.PNG, plots.PDF, plots.SVG}

// figuresOf returns a study's figures. A panel that was not measured is left out, so a figure may be empty.
func figuresOf(a *wording.Account) []namedFigure {
	return []namedFigure{
		gridFigure(a),
		steeringFigure(a),
		newFigure("figure3", a.Words.Sprintf("Figure 3. Which items are {affected}."), perItemPanel(a),
			agreementPanel(a)),
		newFigure("figure4", "Figure 4. Layer by layer.", detectPanel(a), swapSearchPanel(a)),
		newFigure("figure5", "Figure 5. Swaps in more dimensions than one.", sharesPanel(a)),
		newFigure("figureS1", "Figure S1. Out to the limits of coherence.",
			boundaryPanel(a), divergencePanel(a), noisePanel(a)),
	}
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
	caption := func() ([]byte, error) { return []byte(f.Title + " " + f.CaptionText() + "\n"), nil }
	return append(files, file{f.Name + ".txt", caption})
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
