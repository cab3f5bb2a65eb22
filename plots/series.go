package plots

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

const (
	crowd        = 60  // a line with more points has no markers, and a band for bars
	dodge        = 5.0 // between series that share a category
	broadWidth   = 6.0
	broadOpacity = 0.25
	areaOpacity  = 0.28
)

// alone reports whether the series is intervals without points.
func (s *Series) alone() bool { return s.X == nil || s.Y == nil }

func (s *Series) hasPoint(i int) bool { return !s.alone() && !math.IsNaN(s.X[i]+s.Y[i]) }

// places returns where the points and intervals of a series stand, and values what they measure.
func (p *Panel) places(s *Series) (places, values []float64) {
	if p.isForest() {
		return s.Y, s.X
	}
	return s.X, s.Y
}

func (s *Series) hasInterval(i int) bool {
	return s.Low != nil && !math.IsNaN(s.Low[i]) && !math.IsNaN(s.High[i])
}

func (f *frame) shapeOf(s Series) Shape {
	switch {
	case f.isForest() && s.Shape != Bars:
		return Points
	case s.Shape == LinePoints && len(s.X) > crowd:
		return Line
	}
	return s.Shape
}

func (f *frame) banded(s Series) bool {
	return !f.isForest() && (s.Band || s.Shape != Points && s.Shape != Bars && len(s.X) > crowd)
}

// dodged returns how many series are set side by side within a category: none unless two of them
// would otherwise stand in the same place.
func (f *frame) dodged() (n int) {
	if len(f.X.Categories)+len(f.Y.Categories) == 0 {
		return 0
	}
	owner, shared := map[float64]int{}, false
	for i, s := range f.Series {
		if s.alone() {
			continue
		}
		n++
		places, _ := f.places(&s)
		for _, at := range places {
			if other, taken := owner[at]; taken && other != i {
				shared = true
			} else if !math.IsNaN(at) {
				owner[at] = i
			}
		}
	}
	if !shared {
		return 0
	}
	return n
}

// A span is an interval on the page, at a place along the other axis.
type span struct{ at, low, high float64 }

// A trace is a series on the page.
type trace struct {
	look
	shape        Shape
	box          rect
	size         float64 // of a marker
	breadth      float64 // of a bar
	zero         float64 // where bars and areas start
	banded       bool
	level, alone bool         // the intervals run along X; they have no points
	lines        [][]vg.Point // the runs between missing points
	spans        [][]span
	crossing     []span     // the second intervals, along X
	edges        [2]float64 // where infinite limits lie
}

func (f *frame) placeSeries() []trace {
	slot := f.box.width() / float64(max(len(f.X.Categories), 1))
	if f.isForest() {
		slot = f.box.height() / float64(len(f.Y.Categories))
	}
	n, k := float64(f.dodged()), 0.0
	traces := make([]trace, len(f.Series))
	for i, s := range f.Series {
		shift, breadth := 0.0, min(dodge, 0.8*slot/n)
		if s.Shape == Bars {
			breadth = min(widestBar, barShare*slot/max(n, 1))
		}
		if n > 0 && !s.alone() {
			shift = (k - (n-1)/2) * breadth
			k++
		}
		traces[i] = f.place(&s, shift)
		traces[i].look, traces[i].size, traces[i].breadth = f.looks[i], markerSize, breadth
		if f.box.width() < 140 && !f.isForest() {
			traces[i].size *= 0.8
		}
	}
	return traces
}

// place moves s on to the page, shifted within its categories.
func (f *frame) place(s *Series, shift float64) trace {
	t := trace{shape: f.shapeOf(*s), banded: f.banded(*s), level: f.isForest(), alone: s.alone(), box: f.box}
	places, values := f.places(s)
	across, along := &f.x, &f.y
	if t.level {
		across, along = along, across
	}
	t.edges, t.zero = [2]float64{along.from, along.to}, along.within(0)
	var points runs[vg.Point]
	var spans runs[span]
	for _, i := range order(places, t.shape != Points || t.banded) {
		at := across.at(places[i]) + shift
		switch {
		case !s.hasPoint(i):
			points.gap()
		case t.level:
			points.add(pt(along.at(values[i]), at))
		default:
			points.add(pt(at, along.at(values[i])))
		}
		if s.hasInterval(i) {
			spans.add(span{at, along.at(s.Low[i]), along.at(s.High[i])})
		} else {
			spans.gap()
		}
		if s.XLow != nil && s.hasPoint(i) && !math.IsNaN(s.XLow[i]) && !math.IsNaN(s.XHigh[i]) {
			t.crossing = append(t.crossing, span{along.at(values[i]), across.at(s.XLow[i]), across.at(s.XHigh[i])})
		}
	}
	t.lines, t.spans = points.all, spans.all
	return t
}

// order returns the indices of the places that are not missing, from left to right if sorted.
func order(places []float64, sorted bool) []int {
	indices := make([]int, 0, len(places))
	for i, at := range places {
		if !math.IsNaN(at) {
			indices = append(indices, i)
		}
	}
	byPlace := func(i, j int) int { return cmp.Or(cmp.Compare(places[i], places[j]), i-j) }
	if sorted && !slices.IsSortedFunc(indices, byPlace) {
		slices.SortFunc(indices, byPlace)
	}
	return indices
}

// runs collects values into unbroken stretches.
type runs[T any] struct {
	all  [][]T
	open bool
}

func (r *runs[T]) gap() { r.open = false }

func (r *runs[T]) add(v T) {
	if !r.open {
		r.all, r.open = append(r.all, nil), true
	}
	r.all[len(r.all)-1] = append(r.all[len(r.all)-1], v)
}

// drawShade draws what lies behind every line: bars, an area, the band, or the broad bars.
func (t trace) drawShade(c canvas) {
	switch t.shape {
	case Bars:
		t.drawBars(c)
	case Area:
		for _, line := range t.lines {
			ends := []vg.Point{pt(line[len(line)-1].X.Points(), t.zero), pt(line[0].X.Points(), t.zero)}
			c.fill(polygon(append(thinLine(line), ends...)...), translucent(t.colour, areaOpacity))
		}
	}
	if !t.banded && !t.alone {
		return
	}
	var path vg.Path
	opacity, stretches := bandOpacity, closeGaps(t.spans, func(s span) float64 { return s.at })
	if !t.banded {
		opacity, stretches = broadOpacity, slices.Collect(slices.Chunk(thinSpans(slices.Concat(t.spans...)), 1))
	}
	for _, spans := range stretches {
		spans = thinSpans(spans)
		if len(spans) == 1 { // a band of one point would have no width
			s := spans[0]
			s.high, s.low = thicken(s.low, s.high)
			spans = []span{{s.at - broadWidth/2, s.low, s.high}, {s.at + broadWidth/2, s.low, s.high}}
		}
		outline := make([]vg.Point, 2*len(spans))
		for i, s := range spans {
			outline[i], outline[len(outline)-1-i] = pt(s.at, s.low), pt(s.at, s.high)
		}
		if t.level {
			for i, p := range outline {
				outline[i] = vg.Point{X: p.Y, Y: p.X}
			}
		}
		path = append(path, polygon(outline...)...)
	}
	if path != nil {
		c.fill(path, translucent(t.colour, opacity))
	}
	if path != nil && !t.banded {
		c.stroke(path, broadPen(t.colour))
	}
}

// broadPen outlines a broad bar, which in grey would otherwise look like a band.
func broadPen(colour color.NRGBA) pen {
	colour.A = 255
	return pen{colour: colour, width: 0.4}
}

func (t trace) drawIntervals(c canvas) {
	for _, s := range t.crossing {
		c.stroke(errorBar(s, true, true, true), t.intervalPen(t.shape))
	}
	if t.banded || t.alone || t.spans == nil {
		return
	}
	var bars vg.Path
	spans := thinSpans(slices.Concat(t.spans...))
	for _, s := range spans {
		few := len(spans) <= crowd
		bars = append(bars, errorBar(s, t.level, few && s.low != t.edges[0], few && s.high != t.edges[1])...)
	}
	c.stroke(bars, t.intervalPen(t.shape))
}

func (l look) intervalPen(shape Shape) pen {
	if shape == Bars {
		return pen{colour: ink, width: barWidth}
	}
	return pen{colour: l.colour, width: barWidth}
}

func (t trace) joined() [][]vg.Point {
	return closeGaps(t.lines, func(p vg.Point) float64 { return p.X.Points() })
}

func (t trace) drawLines(c canvas) {
	if t.shape == Points || t.shape == Bars {
		return
	}
	for _, line := range t.joined() {
		if len(line) > 1 {
			c.stroke(polyline(thinLine(line)...), t.linePen(t.shape))
		}
	}
}

// drawMarkers draws whole those whose centres lie within the axes.
func (t trace) drawMarkers(c canvas) {
	shown := func() []vg.Point {
		return slices.DeleteFunc(slices.Concat(t.lines...), func(p vg.Point) bool { return !t.box.contains(p) })
	}
	switch t.shape {
	case Points:
		t.drawCloud(c, shown())
	case LinePoints:
		points, size := shown(), t.size
		if len(points) > 20 {
			size *= 0.75
		}
		for _, p := range points {
			t.drawMarker(c, p.X.Points(), p.Y.Points(), size)
		}
	case Line:
		for _, line := range t.joined() {
			if x, y := xy(line[0]); len(line) == 1 && t.box.contains(line[0]) { // a lone point would vanish
				c.fill(circle(x, y, lineWidth), t.colour)
			}
		}
	}
}

// errorBar draws s upright or level. An end without a cap runs on.
func errorBar(s span, level, capLow, capHigh bool) vg.Path {
	const half = 1.5
	line := func(at0, v0, at1, v1 float64) vg.Path {
		if level {
			return segment(v0, at0, v1, at1)
		}
		return segment(at0, v0, at1, v1)
	}
	path := line(s.at, s.low, s.at, s.high)
	if capLow {
		path = append(path, line(s.at-half, s.low, s.at+half, s.low)...)
	}
	if capHigh {
		path = append(path, line(s.at-half, s.high, s.at+half, s.high)...)
	}
	return path
}
