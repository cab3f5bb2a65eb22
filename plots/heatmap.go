package plots

import (
	"image/color"
	"math"
	"strconv"
	"strings"
)

// A Heatmap shades each cell of a grid by its value, and writes the values in the cells if they fit.
type Heatmap struct {
	// Values[i][j] is the cell of the panel's Y.Categories[i] and X.Categories[j]. NaN leaves it empty.
	Values [][]float64
	// Bold, if not nil, has the shape of Values and picks cells to stress, such as those whose
	// interval leaves out the centre.
	Bold [][]bool
	// Scale is the colour bar, which is linear. Values beyond its Range have the colour of its ends.
	Scale Axis
	// Centre, such as chance or zero, is white, with blue below it and red above. Without it the
	// shades run from light to dark.
	Centre *float64
}

var (
	blues = []color.NRGBA{{0xf4, 0xf6, 0xf8, 255}, {0x86, 0xbc, 0xdc, 255}, {0x10, 0x55, 0x9a, 255}}
	reds  = []color.NRGBA{blues[0], {0xf3, 0xa0, 0x78, 255}, {0xa8, 0x22, 0x1c, 255}}
)

const (
	barGap, barThickness = 5.0, 6.0 // of the colour bar
	longestBar           = 120.0
)

// heatmapOfCounts returns a table of counts as the heatmap that draws it.
func heatmapOfCounts(counts [][]int) *Heatmap {
	h := &Heatmap{Scale: Axis{Label: "Count", Include: []float64{0, 1}}, Values: make([][]float64, len(counts))}
	for i, row := range counts {
		for _, count := range row {
			h.Values[i] = append(h.Values[i], float64(count))
		}
	}
	return h
}

// extent returns what the colours must cover. A nil heatmap has none.
func (h *Heatmap) extent() extent {
	e := extentOf(nil)
	if h == nil {
		return e
	}
	for _, row := range h.Values {
		e.add(row...)
	}
	e.add(h.Scale.Include...)
	if h.Centre != nil {
		e.add(*h.Centre)
	}
	return e
}

// A heat is a heatmap with its colours and texts settled.
type heat struct {
	*Heatmap
	scale    scale
	decimals int
	terse    bool // 0.25 is written .25, to fit
	topsAt1  bool // 1 is the most that there is, so nothing less may be rounded to it

	hasBar bool
	ticks  []tickText
	label  block
}

func newHeat(h *Heatmap, e extent) *heat {
	out := &heat{Heatmap: h, scale: newScale(h.Scale, e), topsAt1: e.high <= 1}
	if h.Scale.Range == nil && !e.flat() {
		out.scale.low, out.scale.high = e.low, e.high // a colour bar needs no padding
	}
	if e.fractional { // two digits of the spread, which is what the colours show
		spread := (out.scale.high - out.scale.low) * out.scale.unit()
		if h.Centre != nil {
			spread = out.reach() * out.scale.unit()
		}
		out.decimals = max(1-int(math.Floor(math.Log10(spread*(1-1e-9)))), 0)
	}
	return out
}

// reach is the distance from the centre that has the darkest colour, on either side.
func (h *heat) reach() float64 { return max(h.scale.high-*h.Centre, *h.Centre-h.scale.low) }

// shade returns the colour of v, and whether it is too dark for ink.
func (h *heat) shade(v float64) (c color.NRGBA, dark bool) {
	v = min(max(v, h.scale.low), h.scale.high)
	colours, depth := blues, (v-h.scale.low)/(h.scale.high-h.scale.low)
	if h.Centre != nil {
		depth = math.Abs(v-*h.Centre) / h.reach()
		if v > *h.Centre {
			colours = reds
		}
	}
	return blend(colours, depth), depth > 0.7
}

func (h *heat) text(v float64) string {
	text := h.inFull(v)
	if h.terse && strings.HasPrefix(strings.TrimLeft(text, "−>"), "0.") {
		return strings.Replace(text, "0.", ".", 1)
	}
	return text
}

func (h *heat) inFull(v float64) string {
	unit := h.scale.unit()
	if h.decimals > 5 || math.Abs(v) >= 1e9 {
		return strings.ReplaceAll(strconv.FormatFloat(v*unit, 'g', 3, 64), "-", "−")
	}
	write := func(v float64) string { return strconv.FormatFloat(v, 'f', h.decimals, 64) }
	switch text := write(v * unit); {
	case strings.Trim(text, "-0.") == "":
		return write(0)
	case h.topsAt1 && v < 1-1e-9 && text == write(unit):
		return ">" + write(unit-math.Pow10(-h.decimals))
	default:
		return strings.Replace(text, "-", "−", 1)
	}
}

func (h *heat) face(i, j int) typeface {
	face := small
	if h.Bold != nil && h.Bold[i][j] {
		face.weight = bold
	}
	return face
}

// cellWidth is the least in which every value can be written.
func (h *heat) cellWidth() (width float64) {
	for i, row := range h.Values {
		for j, v := range row {
			if !math.IsNaN(v) {
				width = max(width, h.face(i, j).width(h.text(v)))
			}
		}
	}
	return width + 1
}

// measureBar returns the room that the colour bar needs to the right of a box this high.
func (h *heat) measureBar(height float64) float64 {
	h.hasBar = true
	h.ticks = tickTexts(h.scale.ticks(min(height, longestBar), func(string) float64 { return 9 }))
	h.label = normal.wrap(h.Scale.title(), height, 3)
	return barGap + barThickness + tickRoom + widest(h.ticks) + h.label.spaced(3)
}

func (h *heat) draw(c canvas, f *frame) {
	width, height := f.box.width()/float64(len(h.Values[0])), f.box.height()/float64(len(h.Values))
	h.terse = h.cellWidth() > width
	written := height >= small.size+0.5 && h.cellWidth() <= width
	gap := min(0.3, width/30, height/30)
	for i, row := range h.Values {
		for j, v := range row {
			if math.IsNaN(v) {
				continue
			}
			x, y := f.x.at(float64(j)), f.y.at(float64(i))
			colour, dark := h.shade(v)
			c.fill(rect{x - width/2 + gap, y - height/2 + gap, x + width/2 - gap, y + height/2 - gap}.path(), colour)
			face := h.face(i, j)
			if dark {
				face.colour = white
			}
			if written {
				text := block{face, []string{h.text(v)}}
				text.draw(c, x, y-text.height()/2, centred)
			} else if min(width, height) >= 4 {
				h.drawSign(c, v, x, y, face)
			}
		}
	}
	if h.hasBar {
		h.drawBar(c, f.box)
	}
}

// drawSign stands in for a value that does not fit. In grey, the two sides of the centre look alike.
func (h *heat) drawSign(c canvas, v, x, y float64, face typeface) {
	if h.Centre == nil || face.weight != bold && (h.Bold != nil || math.Abs(v-*h.Centre) < h.reach()/4) {
		return
	}
	sign := segment(x-1.5, y, x+1.5, y)
	if v > *h.Centre {
		sign = append(sign, segment(x, y-1.5, x, y+1.5)...)
	}
	c.stroke(sign, pen{colour: face.colour, width: barWidth})
}

func (h *heat) drawBar(c canvas, box rect) {
	const steps = 48
	middle, half := (box.top+box.bottom)/2, min(box.height(), longestBar)/2
	bar := rect{box.right + barGap, middle - half, box.right + barGap + barThickness, middle + half}
	h.scale.from, h.scale.to = bar.bottom, bar.top
	for i := range steps { // each runs on to the top, so that no seams show
		colour, _ := h.shade(h.scale.low + (h.scale.high-h.scale.low)*(float64(i)+0.5)/steps)
		c.fill(rect{bar.left, bar.top, bar.right, bar.bottom - bar.height()*float64(i)/steps}.path(), colour)
	}
	lines := bar.path()
	for _, t := range h.ticks {
		y := h.scale.at(t.value)
		lines = append(lines, segment(bar.right, y, bar.right+tickLength, y)...)
		t.text.draw(c, bar.right+tickRoom, y-t.text.height()/2, flushLeft)
	}
	c.stroke(lines, pen{colour: ink, width: 0.4})
	h.label.drawUpwards(c, bar.right+tickRoom+widest(h.ticks)+3, middle, centred)
}
