package plots

import (
	"image/color"
	"slices"
)

// An entry is a name and the key that stands for it. Entries that are equal look the same.
type entry struct {
	name         string
	kind         keyKind
	look         look
	shape        Shape
	shade, lower color.NRGBA // the fill of a key, and of its lower half if that differs
	pen          [5]float64  // of a rule: its width, then its dashes
}

// A keyKind is the small picture beside a name in the legend.
type keyKind int

const (
	seriesKey keyKind = iota
	shadeKey
	barKey
	levelBarKey
	broadBarKey
	levelBroadBarKey
	ruleKey
)

const (
	keyWidth  = 15.0
	keyGap    = 3.5
	entryGap  = 9.0
	entryLead = 1.5
)

// legendEntries lists the series first, then their intervals, then what is only there for reference.
func (f *frame) legendEntries() (entries []entry) {
	add := func(e entry) {
		if e.name != "" && !slices.Contains(entries, e) {
			entries = append(entries, e)
		}
	}
	addRules := func(grey bool) {
		for i, r := range f.Rules {
			if !r.Vertical && r.Style.isGrey() == grey {
				p := f.rulePen(i)
				e := entry{name: r.Name, kind: ruleKey, look: look{colour: p.colour}, pen: [5]float64{p.width}}
				copy(e.pen[1:], p.dashes)
				add(e)
			}
		}
	}
	for i, s := range f.Series {
		if !s.alone() {
			add(entry{name: s.Name, look: f.looks[i], shape: f.shapeOf(s)})
		}
	}
	addRules(false) // they belong to the series
	for _, s := range f.Series {
		if !s.alone() && s.Low != nil {
			add(f.intervalEntry(s))
		}
	}
	for i, s := range f.Series {
		if !s.alone() {
			continue
		}
		colour := f.looks[i].colour
		switch {
		case f.banded(s):
			add(entry{name: s.Name, kind: shadeKey, shade: translucent(colour, bandOpacity)})
		case f.isForest():
			add(entry{name: s.Name, kind: levelBroadBarKey, shade: translucent(colour, broadOpacity)})
		default:
			add(entry{name: s.Name, kind: broadBarKey, shade: translucent(colour, broadOpacity)})
		}
	}
	for _, r := range f.Strips {
		add(entry{name: r.Name, kind: shadeKey, shade: r.fill()})
	}
	addRules(true)
	return entries
}

func (r Strip) fill() color.NRGBA { return translucent(palette[r.Style], 0.16) }

// intervalEntry stands for all intervals of one name. If they have several colours, a bar is grey,
// and a band shows the first two so that it is not taken for a grey strip.
func (f *frame) intervalEntry(s Series) entry {
	var colours []color.NRGBA
	for j, other := range f.Series {
		sameInterval := !other.alone() && other.Low != nil && other.IntervalName == s.IntervalName
		if sameInterval && !slices.Contains(colours, f.looks[j].colour) {
			colours = append(colours, f.looks[j].colour)
		}
	}
	colour, lower := colours[0], color.NRGBA{}
	if len(colours) > 1 {
		colour, lower = palette[Grey], translucent(colours[1], bandOpacity)
	}
	if s.Shape == Bars {
		colour = ink
	}
	switch {
	case f.banded(s):
		return entry{name: s.IntervalName, kind: shadeKey, shade: translucent(colours[0], bandOpacity), lower: lower}
	case f.isForest():
		return entry{name: s.IntervalName, kind: levelBarKey, look: look{colour: colour}}
	}
	return entry{name: s.IntervalName, kind: barKey, look: look{colour: colour}}
}

// shareLegend takes the entries out of the frames and returns them, if several frames have some and no
// name or series key means two things. Unless the panels are alike, one must have every entry of the others.
func shareLegend(frames []*frame, alike bool) []entry {
	fullest := slices.MaxFunc(frames, func(a, b *frame) int { return len(a.entries) - len(b.entries) })
	all, users := slices.Clone(fullest.entries), 0
	for _, f := range frames {
		users += min(len(f.entries), 1)
		for _, e := range f.entries {
			if slices.ContainsFunc(all, e.standsFor) {
				continue
			}
			if !alike || slices.ContainsFunc(all, e.clashes) {
				return nil
			}
			after := slices.IndexFunc(all, func(o entry) bool { return o.kind != seriesKey })
			if after < 0 || e.kind != seriesKey {
				after = len(all)
			}
			all = slices.Insert(all, after, e)
		}
	}
	if users < 2 {
		return nil
	}
	for _, f := range frames {
		f.entries = nil
	}
	return all
}

// standsFor reports whether one key serves for both. An error bar takes the colour of its series.
func (e entry) standsFor(o entry) bool {
	return e == o || e.name == o.name && e.kind == o.kind && (e.kind == barKey || e.kind == levelBarKey)
}

// clashes reports whether two entries have one name or one key.
func (e entry) clashes(o entry) bool {
	sameName := e.name == o.name
	e.name = o.name
	return sameName || e == o
}

// A legend is a grid of entries, filled column by column.
type legend struct {
	entries       []entry
	texts         []block
	lefts, tops   []float64 // of each column and row
	width, height float64
}

// newLegend uses as few rows as fit in width.
func newLegend(entries []entry, width float64) legend {
	l := legend{entries: entries, texts: make([]block, len(entries))}
	widths := make([]float64, len(entries))
	for i, e := range entries {
		l.texts[i] = small.wrap(e.name, width-keyWidth-keyGap, 3)
		widths[i] = keyWidth + keyGap + l.texts[i].width()
	}
	for rows := 1; rows <= len(entries); rows++ {
		l.tops, l.lefts, l.width = make([]float64, rows), nil, -entryGap
		for column := range slices.Chunk(widths, rows) {
			l.lefts = append(l.lefts, l.width+entryGap)
			l.width += entryGap + slices.Max(column)
		}
		if l.width <= width {
			break
		}
	}
	for row := range l.tops {
		l.tops[row] = l.height
		for i := row; i < len(entries); i += len(l.tops) {
			l.height = max(l.height, l.tops[row]+max(l.texts[i].height(), small.lineHeight())+entryLead)
		}
	}
	return l
}

// spaced is the height of the legend and the gap above it, or 0 if it is empty.
func (l legend) spaced() float64 {
	if len(l.entries) == 0 {
		return 0
	}
	return textGap + l.height - entryLead
}

func (l legend) draw(c canvas, left, top float64) {
	for i, e := range l.entries {
		x, y := left+l.lefts[i/len(l.tops)], top+l.tops[i%len(l.tops)]
		e.drawKey(c, x, y+small.lineHeight()/2)
		l.texts[i].draw(c, x+keyWidth+keyGap, y, flushLeft)
	}
}

func (e entry) drawSeriesKey(c canvas, key rect) {
	x, y := (key.left+key.right)/2, (key.top+key.bottom)/2
	switch e.shape {
	case Bars:
		e.look.drawBar(c, key)
	case Area:
		c.fill(key.path(), translucent(e.look.colour, areaOpacity))
		c.stroke(segment(key.left, key.top, key.right, key.top), e.look.linePen(e.shape))
	case Line, LinePoints:
		c.stroke(segment(key.left, y, key.right, y), e.look.linePen(e.shape))
	}
	if e.shape == Points || e.shape == LinePoints {
		e.look.drawMarker(c, x, y, markerSize)
	}
}

func (e entry) drawKey(c canvas, left, y float64) {
	right, x := left+keyWidth, left+keyWidth/2
	switch e.kind {
	case seriesKey:
		e.drawSeriesKey(c, rect{left, y - 3, right, y + 3})
	case shadeKey:
		box := rect{left, y - 3, right, y + 3}
		if e.lower.A > 0 {
			box.bottom = y
			c.fill(rect{left, y, right, y + 3}.path(), e.lower)
		}
		c.fill(box.path(), e.shade)
	case broadBarKey, levelBroadBarKey:
		bar := rect{x - broadWidth/2, y - 4, x + broadWidth/2, y + 4}
		if e.kind == levelBroadBarKey {
			bar = rect{left, y - broadWidth/2, right, y + broadWidth/2}
		}
		c.fill(bar.path(), e.shade)
		c.stroke(bar.path(), broadPen(e.shade))
	case barKey:
		c.stroke(errorBar(span{x, y + 3.5, y - 3.5}, false, true, true), pen{colour: e.look.colour, width: barWidth})
	case levelBarKey:
		c.stroke(errorBar(span{y, left + 1, right - 1}, true, true, true), pen{colour: e.look.colour, width: barWidth})
	case ruleKey:
		dashes := slices.DeleteFunc(e.pen[1:], func(d float64) bool { return d == 0 })
		c.stroke(segment(left, y, right, y), pen{e.look.colour, e.pen[0], dashes})
	}
}
