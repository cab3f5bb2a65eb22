package plots

import (
	"math"
	"slices"
)

// A frame is a panel on a page. It is measured sides first, then above, then below, as each needs
// the room that the one before leaves.
type frame struct {
	Panel
	letter  string
	looks   []look // of the series
	bins    bins
	heat    *heat // nil unless the panel is a heatmap
	entries []entry

	stretch      float64 // by which the box's natural height is multiplied
	stacked      bool    // the figure has several rows
	bareX, bareY bool    // a neighbour's labels serve for the axis
	barless      bool    // and its colour bar for the heatmap

	cell, box rect    // the whole panel, and the part within the axes
	height    float64 // that the box asks for
	x, y      scale

	title          block
	xLabel, yLabel block
	xTicks, yTicks []tickText
	notes          []tickText
	turned         bool // the labels of X read upwards
	tags           []tag
	legend         legend
}

// A tag is the name of a vertical rule, above the box.
type tag struct {
	text block
	left float64
	lane int // counted upwards
}

const letterWidth = 11.0

// measureSides returns the room needed to the left and right of the box in a cell about this wide.
func (f *frame) measureSides(cell float64) (left, right float64) {
	f.height = f.stretch * min(max(0.58*cell, 92), 160)
	switch {
	case f.Square:
		f.height = min(cell-36, 200)
	case f.stacked:
		f.height = f.stretch * min(max(0.55*cell, 72), 105)
	}
	if f.isForest() {
		f.measureRows(cell)
	} else {
		f.measureYTicks()
	}
	f.yLabel = normal.wrap(f.Y.Label, f.height, 3)
	left, right = f.yLabel.spaced(3)+widest(f.yTicks)+tickRoom, 4
	if f.bareY {
		f.yTicks, f.yLabel, left = unlabelled(f.yTicks), block{}, tickLength
	}
	smallTable := f.Counts != nil && max(len(f.Counts), len(f.Counts[0])) <= 8
	switch {
	case f.heat != nil && !f.barless && !smallTable:
		right = f.heat.measureBar(f.height)
	case len(f.notes) > 0:
		right = widest(f.notes) + 6
	}
	return left, right
}

// measureAbove settles the width of the box, and returns the room needed above it.
func (f *frame) measureAbove() float64 {
	if f.Square {
		side := min(f.box.width(), 200)
		shrunk := side < f.height
		f.height, f.box.right = side, f.box.left+side
		if shrunk {
			f.measureYTicks()
			f.yLabel = normal.wrap(f.Y.Label, side, len(f.yLabel.lines))
		}
		if f.bareY {
			f.yTicks = unlabelled(f.yTicks)
		}
	}
	f.x.from, f.x.to = f.box.left, f.box.right
	f.title = normal.wrap(f.Title, f.cell.right-f.titleLeft(), 8)
	above := f.title.spaced(3)
	if f.letter != "" {
		above = max(above, heading.lineHeight()+2)
	}
	return above + f.placeTags() + 2
}

// titleLeft is over the y axis if the title fits there, and in any case after the letter.
func (f *frame) titleLeft() float64 {
	left := f.cell.left
	if f.letter != "" {
		left += letterWidth + 5*float64(len(f.letter)-1)
	}
	if normal.width(f.Title) <= f.cell.right-f.box.left {
		return max(left, f.box.left)
	}
	return left
}

// placeTags puts each name in the lowest lane that has room, and returns the height of the lanes.
func (f *frame) placeTags() (height float64) {
	for _, r := range f.Rules {
		if !r.Vertical || r.Name == "" || math.Abs(f.x.at(r.At)-f.x.within(r.At)) > hair {
			continue
		}
		next := tag{text: small.wrap(r.Name, f.cell.right-f.box.left, 1)}
		width := next.text.width()
		next.left = max(f.centre(f.x.at(r.At), width), f.box.left)
		for slices.ContainsFunc(f.tags, func(o tag) bool {
			return o.lane == next.lane && o.left < next.left+width+3 && next.left < o.left+o.text.width()+3
		}) {
			next.lane++
		}
		f.tags = append(f.tags, next)
		height = max(height, float64(next.lane+1)*small.lineHeight())
	}
	return height
}

// measureBelow returns the room needed below the box.
func (f *frame) measureBelow() float64 {
	if len(f.X.Categories) > 0 {
		f.measureColumns()
	} else {
		f.measureXTicks()
	}
	f.xLabel = normal.wrap(f.X.Label, f.cell.width(), 3)
	if f.bareX {
		f.xTicks, f.xLabel = unlabelled(f.xTicks), block{}
	}
	f.legend = newLegend(f.entries, f.cell.width())
	return f.xTicksHeight() + f.xLabel.spaced(2) + f.legend.spaced()
}

// centre returns the left edge of something this wide that is centred on x but stays in the cell.
func (f *frame) centre(x, width float64) float64 {
	return max(min(x-width/2, f.cell.right-width), f.cell.left)
}

func (f *frame) draw(c canvas) {
	inside := c
	if f.X.Range != nil || f.Y.Range != nil {
		inside = clipper{c, f.box}
	}
	f.drawStrips(inside)
	if f.heat != nil {
		f.heat.draw(c, f)
	}
	f.bins.draw(inside, &f.x, &f.y)
	series := f.placeSeries()
	for _, s := range series {
		s.drawShade(inside)
	}
	f.drawRules(inside)
	for _, s := range slices.Backward(series) { // the first is the subject, so it goes on top
		s.drawIntervals(inside)
		s.drawLines(inside)
		s.drawMarkers(c)
	}
	f.drawAxes(c)

	if f.letter != "" {
		c.text(f.letter, heading, f.cell.left, f.cell.top+block{face: normal}.baseline(0), false)
	}
	f.title.draw(c, f.titleLeft(), f.cell.top, flushLeft)
	for _, fl := range f.tags {
		fl.text.draw(c, fl.left, f.box.top-1-float64(fl.lane+1)*small.lineHeight(), flushLeft)
	}
	y := f.box.bottom + f.xTicksHeight() + f.xLabel.spaced(2)
	f.legend.draw(c, f.centre((f.box.left+f.box.right)/2, f.legend.width), y+textGap)
}

func (f *frame) drawStrips(c canvas) {
	for _, r := range f.Strips {
		strip := f.box
		if r.Vertical {
			strip.left, strip.right = thicken(f.x.at(r.Low), f.x.at(r.High))
		} else {
			strip.top, strip.bottom = thicken(f.y.at(r.Low), f.y.at(r.High))
		}
		c.fill(strip.path(), r.fill())
	}
}

// thicken orders two places and keeps them far enough apart that what lies between can be seen.
func thicken(a, b float64) (low, high float64) {
	middle := (a + b) / 2
	return min(a, b, middle-0.4), max(a, b, middle+0.4)
}

func (f *frame) drawRules(c canvas) {
	for i, r := range f.Rules {
		if r.Vertical {
			c.stroke(segment(f.x.at(r.At), f.box.bottom, f.x.at(r.At), f.box.top), f.rulePen(i))
		} else {
			c.stroke(segment(f.box.left, f.y.at(r.At), f.box.right, f.y.at(r.At)), f.rulePen(i))
		}
	}
}

// rulePen gives each rule that is named in the legend its own dashes. An unnamed grey rule is a
// plain thin line, and a vertical one with a colour marks a value.
func (f *frame) rulePen(i int) pen {
	r := f.Rules[i]
	grey := r.Style.isGrey()
	p := pen{palette[r.Style], ruleWidth, ruleDashes[0]}
	switch {
	case grey && r.Name == "":
		return pen{colour: palette[Grey], width: 0.4}
	case r.Vertical && !grey:
		return pen{colour: palette[r.Style], width: lineWidth}
	case !r.Vertical:
		earlier := 0
		for _, other := range f.Rules[:i] {
			if !other.Vertical && other.Name != "" {
				earlier++
			}
		}
		p.dashes = ruleDashes[earlier%len(ruleDashes)]
	}
	return p
}
