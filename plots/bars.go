package plots

import (
	"math"

	"gonum.org/v1/plot/vg"
)

const (
	barShare   = 0.76 // of a category that its bars fill
	widestBar  = 26.0
	hatchEvery = 3.2
)

// hatches are the slopes, in degrees, of the lines across a bar. The first two colours differ enough in
// lightness to need none.
var hatches = [...][]float64{nil, nil, {45}, {135}, {0}, {45, 135}, {90}, {0, 90}}

// drawBar fills a bar, and hatches it so that it can be told from the others in grey.
func (l look) drawBar(c canvas, bar rect) {
	c.fill(bar.path(), mix(l.colour, white, 0.12)) // light enough for an interval in ink to show
	var lines vg.Path
	x, y, reach := bar.left, bar.bottom, bar.width()+bar.height()
	for _, degrees := range hatches[l.marker%len(hatches)] {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		for k := -math.Ceil(reach / hatchEvery); k*hatchEvery < reach; k++ {
			x, y := x+(k+0.5)*hatchEvery*sin, y+(k+0.5)*hatchEvery*cos
			lines = append(lines, segment(x-reach*cos, y+reach*sin, x+reach*cos, y-reach*sin)...)
		}
	}
	clipper{c, bar}.stroke(lines, pen{colour: white, width: 0.5})
}

// drawBars draws a bar from 0 to each point. One of no length still shows, unlike a missing one.
func (t trace) drawBars(c canvas) {
	box, half := t.box, t.breadth/2-min(0.3, t.breadth/10)
	for _, run := range t.lines {
		for _, p := range run {
			x, y := xy(p)
			bar := rect{left: x - half, right: x + half}
			bar.top, bar.bottom = thicken(t.zero, min(max(y, box.top), box.bottom))
			if t.level {
				bar = rect{top: y - half, bottom: y + half}
				bar.left, bar.right = thicken(t.zero, min(max(x, box.left), box.right))
			}
			t.drawBar(c, bar)
		}
	}
}
