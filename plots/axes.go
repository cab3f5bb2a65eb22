package plots

import (
	"math"
	"slices"
	"strings"
)

const (
	tickLength = 2.5
	tickRoom   = 4.5 // from an axis to its labels
	rowsHeight = 8 * inch
)

// A tickText is a tick with its label set.
type tickText struct {
	value float64
	text  block
}

func tickTexts(ticks []tick) []tickText {
	texts := make([]tickText, len(ticks))
	for i, t := range ticks {
		texts[i] = tickText{t.value, small.wrap(t.label, math.Inf(1), 1)}
	}
	return texts
}

// categoryTexts labels every category, or evenly spaced ones if a slot is too small for a line.
func categoryTexts(names []string, slot, width float64, maxLines int) (texts []tickText) {
	every := int(math.Ceil(small.lineHeight() / slot))
	for i := 0; i < len(names); i += every {
		texts = append(texts, tickText{float64(i), small.wrap(names[i], width, maxLines)})
	}
	return texts
}

// unlabelled keeps the ticks of an axis whose labels a neighbour shows.
func unlabelled(ticks []tickText) []tickText {
	for i := range ticks {
		ticks[i].text.lines = nil
	}
	return ticks
}

func widest(ticks []tickText) (width float64) {
	for _, t := range ticks {
		width = max(width, t.text.width())
	}
	return width
}

func tallest(ticks []tickText) (height float64) {
	for _, t := range ticks {
		height = max(height, t.text.height())
	}
	return height
}

func (f *frame) measureYTicks() {
	f.yTicks = tickTexts(f.y.ticks(f.height, func(string) float64 { return 10 }))
}

// measureXTicks leaves out a label that the edge of the cell would push into the one before it.
func (f *frame) measureXTicks() {
	f.xTicks = tickTexts(f.x.ticks(f.box.width(), func(label string) float64 { return max(small.width(label)+4, 12) }))
	free := math.Inf(-1)
	for i, t := range f.xTicks {
		width := t.text.width()
		if width == 0 {
			continue
		}
		left := f.centre(f.x.at(t.value), width)
		if left < free {
			f.xTicks[i].text.lines = nil
		} else {
			free = left + width + 2
		}
	}
}

// measureRows sets the categories of Y, and the height that they need.
func (f *frame) measureRows(cell float64) {
	names, n := f.Y.Categories, float64(len(f.Y.Categories))
	label := func(slot float64) {
		f.notes = categoryTexts(f.RowNotes, slot, 0.4*cell, 1)
		f.yTicks = categoryTexts(names, slot, 0.45*cell-0.5*widest(f.notes), linesIn(slot))
	}
	label(rowsHeight / n)
	row := max(tallest(f.yTicks)+3, 16, dodge*float64(f.dodged())+10)
	least := max(30, min(normal.width(f.Y.Label), 78))
	switch {
	case f.heat != nil:
		row = max(tallest(f.yTicks)+1, min(max(0.6*cell/float64(len(f.X.Categories)), 14), 140/n, 44))
		if f.Counts == nil {
			least = max(least, min(normal.width(f.heat.Scale.title()), 78))
		}
	case n > 12:
		row = max(tallest(f.yTicks)+2, dodge*float64(f.dodged())+4)
	}
	f.height = f.stretch * max(min(n*row, rowsHeight), least)
	if f.stretch < 1 {
		label(f.height / n)
	}
}

// linesIn returns how many lines a category's name may take in a slot: those that fit, from one to three.
func linesIn(slot float64) int { return min(max(int(slot/small.lineHeight()), 1), 3) }

// measureColumns sets the categories of X: level if their words fit, or else turned.
func (f *frame) measureColumns() {
	names := f.X.Categories
	slot := f.box.width() / float64(len(names))
	if whole := categoryTexts(names, math.MaxFloat64, math.Inf(1), 1); !slices.ContainsFunc(names, isWord) {
		// Numbers stay level, since the reader can tell those in between.
		for some := range slices.Chunk(whole, int(math.Ceil((widest(whole)+3)/slot))) {
			f.xTicks = append(f.xTicks, some[0])
		}
		return
	}
	for _, name := range names {
		lines := small.wrap(name, slot-3, anyLines).lines
		wordsWhole := strings.Join(lines, " ") == strings.Join(small.wrap(name, math.Inf(1), anyLines).lines, " ")
		if len(lines) > 3 || !wordsWhole && slot < 45 || small.width(name) > slot-2 && slot < 18 {
			f.turned = true
			f.xTicks = categoryTexts(names, slot, 80, linesIn(slot))
			return
		}
	}
	f.xTicks = categoryTexts(names, math.MaxFloat64, slot-3, 3)
}

func isWord(name string) bool { return len(name) > 8 || strings.Trim(name, "0123456789.−-") != "" }

func (f *frame) xTicksHeight() float64 {
	if f.turned {
		return tickRoom + widest(f.xTicks)
	}
	return tickRoom - 1 + tallest(f.xTicks)
}

func (f *frame) drawAxes(c canvas) {
	box := f.box
	lines := polyline(pt(box.left, box.top), pt(box.left, box.bottom), pt(box.right, box.bottom))
	for _, t := range f.xTicks {
		x := f.x.at(t.value)
		lines = append(lines, segment(x, box.bottom, x, box.bottom+t.length())...)
		if f.turned {
			t.text.drawUpwards(c, x-t.text.height()/2, box.bottom+tickRoom, flushRight)
		} else {
			width := t.text.width()
			t.text.draw(c, f.centre(x, width)+width/2, box.bottom+tickRoom-1, centred)
		}
	}
	for _, t := range f.yTicks {
		y := f.y.at(t.value)
		lines = append(lines, segment(box.left-t.length(), y, box.left, y)...)
		t.text.draw(c, box.left-tickRoom, y-t.text.height()/2, flushRight)
	}
	for _, t := range f.notes {
		t.text.draw(c, f.cell.right, f.y.at(t.value)-t.text.height()/2, flushRight)
	}
	if f.heat == nil {
		c.stroke(lines, axisPen)
	}
	width := f.xLabel.width()
	f.xLabel.draw(c, f.centre((box.left+box.right)/2, width)+width/2, box.bottom+f.xTicksHeight()+2, centred)
	left := box.left - tickRoom - widest(f.yTicks) - f.yLabel.spaced(3)
	if left-f.cell.left < 8 { // near enough to line up with the labels above and below
		left = f.cell.left
	}
	f.yLabel.drawUpwards(c, left, (box.top+box.bottom)/2, centred)
}

// length is shorter for a tick without a label.
func (t tickText) length() float64 {
	if len(t.text.lines) == 0 {
		return 0.55 * tickLength
	}
	return tickLength
}
