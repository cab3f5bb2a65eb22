// Package plots draws figures for papers from plain values.
//
// A [Figure] describes what to show, and [Figure.Encode] lays it out as PDF, SVG or PNG. The look is
// fixed: text of 7 to 9 points in an embedded font, round ticks, legends outside the axes, and
// colours that come with markers and dashes of their own, so that a figure reads in grey and to
// colour-blind readers. Unless it has a Range, an axis reaches as far as the data. The same figure
// gives the same bytes.
//
// A figure holds no sentences. Its captions are not drawn: [Figure.CaptionText] returns them.
//
// Text is plain Unicode. The font covers Latin, Greek, Cyrillic and the common mathematical signs;
// any other character is spelled out, as in <U+4E2D>. Long text wraps, except at a no-break space.
//
// The structs may gain fields, so name the fields in their literals.
package plots

import (
	"errors"
	"fmt"
	"io"
)

// A Figure is a grid of panels, lettered in reading order if there are several. Panels whose legends
// agree share one, and heatmaps of one quantity share their colours.
type Figure struct {
	Title   string // in bold, above the panels
	Caption string // on the figure as a whole; see [Figure.CaptionText]
	Panels  []Panel

	Width   Width
	Size    Size // overrides Width
	Columns int  // panels in a row, at most 2 in a Narrow figure and 4 in a Wide one; 0 chooses

	// ShareX and ShareY give every panel's numeric axis the same range, and label it once.
	ShareX, ShareY bool
}

// Size is that of a figure, in inches. Without a Height, the figure is as high as its content needs.
// Text keeps its size whatever the figure's.
type Size struct{ Width, Height float64 }

// Width is the width of a figure. The zero value is Narrow for one panel and Wide for more.
type Width int

// The widths of a figure.
const (
	Narrow Width = iota + 1 // 3.3 inches: one column of a paper
	Wide                    // 6.9 inches: both columns
)

// A Panel is a pair of axes and what is drawn on them.
type Panel struct {
	Title   string // above the axes
	Caption string // a sentence on each line; see [Figure.CaptionText]
	X, Y    Axis
	Square  bool // as high as it is wide, as for a ROC curve, unless Y has categories or the figure a height

	Series []Series // the first is drawn on top
	Rules  []Rule
	Strips []Strip

	// Histogram holds values to be counted along X, in bins of a round width. NaN is left out. A
	// vertical Rule marks a value against them.
	Histogram []float64

	// RowNotes, one for each category of Y, are printed to the right of the panel.
	RowNotes []string

	// Heatmap makes the panel a grid of shaded cells. Both axes must have Categories.
	Heatmap *Heatmap

	// Counts is short for a Heatmap of whole numbers from 0, which has a colour bar only if it is large.
	Counts [][]int
}

// An Axis is linear unless it is Log or has Categories.
type Axis struct {
	Label   string    // the quantity and its unit
	Log     bool      // every value must be above 0; show a level at 0 as a Rule
	Include []float64 // values that the axis reaches even if the data do not

	// Range, if set, gives the exact ends of a numeric axis, the lower first. What lies beyond is cut off.
	Range *[2]float64

	// Percent shows 0.25 as 25, and adds "(%)" to a label that does not say so; or "(% points)" if the
	// values are a Difference of shares.
	Percent, Difference bool

	// Categories name the positions 0, 1, 2 and so on, from the left or from the top. Categories on
	// Y make a forest plot: intervals run along X and points are not joined.
	Categories []string
}

// A Series is a set of points, with or without intervals. NaN is a missing value: it leaves out a
// point or an interval, and breaks a line. Very many points are thinned to what print can show.
type Series struct {
	Name string // in the legend, unless empty
	X, Y []float64

	// Low and High are each point's interval, or both nil. An infinite limit runs to the edge of the
	// panel. With a nil Y, or in a forest plot a nil X, the intervals are drawn alone: as broad bars
	// or as a Band.
	Low, High    []float64
	IntervalName string // names the intervals in the legend, as in "95% CI"
	Band         bool   // a translucent band in place of bars, as a line of over 60 points always has

	// XLow and XHigh give a few points a second interval, along X, as a point on a ROC curve has.
	XLow, XHigh []float64

	Shape Shape
	Style Style
}

// Shape says how the points of a series are drawn. Lines join them in order of X, and points with
// equal X in the order given, so the corners of a ROC curve draw its steps.
type Shape int

// The shapes of a series.
const (
	LinePoints Shape = iota // markers joined by a line; a Line above 60 points
	Line                    // a line, told from the others by its dashes
	Points                  // markers alone
	Bars                    // a bar from 0, side by side with those of other series; needs Categories
	Area                    // a Line, shaded down to 0; see [Distributions]
)

// A Rule is a reference line across a panel. The name of a horizontal rule goes in the legend, and
// that of a vertical one above the panel.
type Rule struct {
	Name     string
	At       float64
	Vertical bool // At is on X, not Y
	Style    Style
}

// A Strip shades a panel between two limits. An infinite limit runs to the edge.
type Strip struct {
	Name      string // in the legend, unless empty
	Low, High float64
	Vertical  bool // the limits are on X, not Y
	Style     Style
}

// Style is a colour with its own marker and dashes. The colours are Okabe and Ito's.
//
// AutoStyle is Grey for a rule or a strip. Series that have it take the styles from Blue to Black
// that the panel's other series leave free, or, if those are too few, a ramp from dark to light.
type Style int

// The styles. They are consecutive, so Blue + Style(i) is the style of series i, up to Black.
const (
	AutoStyle Style = iota
	Blue
	Orange
	Green
	Pink
	Sky
	Red
	Black
	Grey
)

// Format is a file format, spelled as its usual extension.
type Format string

// The formats. A PNG has 300 dots an inch.
const (
	PDF Format = "pdf"
	SVG Format = "svg"
	PNG Format = "png"
)

// Encode draws the figure to w. It changes nothing in f and may be called concurrently.
//
// It is an error, and nothing is written, if a panel has no values, slices that belong together differ
// in length, a value has no place on its axis, there are over 64 panels or 200 series in one, or
// the Size leaves a panel no room.
func (f Figure) Encode(w io.Writer, format Format) error {
	open, known := map[Format]func(width, height float64) canvas{PDF: newPDF, SVG: newSVG, PNG: newPNG}[format]
	if !known {
		return fmt.Errorf("unknown figure format %q; use pdf, svg or png", string(format))
	}
	if err := f.check(); err != nil {
		return err
	}
	p := layOut(f)
	if !p.fits(f.Size) {
		return errors.New("its size leaves no room for the data; make it larger, or draw fewer panels or series")
	}
	if p.height > maxHeight {
		return fmt.Errorf("the figure would be %.0f inches high; draw fewer panels or series", p.height/inch)
	}
	c := open(p.width, p.height)
	p.draw(c)
	return c.writeTo(w)
}
