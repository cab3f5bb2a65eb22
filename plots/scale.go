package plots

import (
	"math"
	"slices"
	"strings"
)

// An extent is the range of the finite values seen so far.
type extent struct {
	low, high  float64
	fractional bool // some value is no whole number
	broad      bool // broad bars stand at some values, and need room at the ends
	grounded   bool // something stands on 0, so the axis may end there
}

func extentOf(values []float64) extent {
	e := extent{low: math.Inf(1), high: math.Inf(-1)}
	e.add(values...)
	return e
}

func (e *extent) add(values ...float64) {
	for _, v := range values {
		if math.Abs(v) <= math.MaxFloat64 {
			e.low, e.high = min(e.low, v), max(e.high, v)
			e.fractional = e.fractional || v != math.Trunc(v)
		}
	}
}

func (e *extent) merge(other extent) {
	e.add(other.low, other.high)
	e.fractional, e.grounded = e.fractional || other.fractional, e.grounded || other.grounded
	e.broad = e.broad || other.broad
}

func (e extent) empty() bool { return e.low > e.high }

// flat reports whether the range is too small for ticks to divide.
func (e extent) flat() bool {
	return e.high-e.low <= max(1e-12*max(-e.low, e.high), 1/maxValue)
}

// extents returns the ranges that the panel's axes must cover, its histogram aside.
func (p Panel) extents() (x, y extent) {
	x, y = extentOf(p.X.Include), extentOf(p.Y.Include)
	on := func(vertical bool) *extent {
		if vertical {
			return &x
		}
		return &y
	}
	for _, s := range p.Series {
		x.add(s.X...)
		y.add(s.Y...)
		x.add(s.XLow...)
		x.add(s.XHigh...)
		on(p.isForest()).add(s.Low...)
		on(p.isForest()).add(s.High...)
		x.broad = x.broad || s.Y == nil && !s.Band
		if along := on(p.isForest()); s.Shape == Bars || s.Shape == Area {
			along.add(0)
			along.grounded = true
		}
	}
	// A series of whole numbers, such as layers, keeps whole ticks whatever is marked between them.
	mark := func(e *extent, values ...float64) {
		fractional := e.fractional || e.empty() || e.high-e.low < 2
		e.add(values...)
		e.fractional = fractional
	}
	for _, r := range p.Rules {
		mark(on(r.Vertical), r.At)
	}
	for _, r := range p.Strips {
		mark(on(r.Vertical), r.Low, r.High)
	}
	return x, y
}

func (p Panel) isForest() bool { return len(p.Y.Categories) > 0 }

// axis returns the axis on which a vertical line, or else a horizontal one, has its position.
func (p *Panel) axis(vertical bool) *Axis {
	if vertical {
		return &p.X
	}
	return &p.Y
}

// title is the label with the unit that Percent gives it.
func (a *Axis) title() string {
	says := func(unit string) bool { return strings.Contains(strings.ToLower(a.Label), unit) }
	switch {
	case !a.Percent || slices.ContainsFunc([]string{"%", "percent", "points)", "(pp)"}, says):
		return a.Label
	case a.Difference:
		return strings.TrimSpace(a.Label + " (%\u00a0points)")
	}
	return strings.TrimSpace(a.Label + " (%)")
}

// same reports whether two axes read alike, so that one's labels can serve both.
func (a *Axis) same(b Axis) bool {
	return a.Label == b.Label && slices.Equal(a.Categories, b.Categories)
}

// A scale maps an axis's values to the page.
type scale struct {
	log       bool
	percent   bool
	whole     bool    // ticks are whole numbers
	low, high float64 // the ends, as logarithms on a log scale
	from, to  float64 // where they lie on the page
}

// newScale pads the extent, so that no marker sits on an axis and a single value still has a range.
func newScale(a Axis, e extent) scale {
	if n := len(a.Categories); n > 0 {
		return scale{low: -0.5, high: float64(n) - 0.5}
	}
	if e.empty() {
		e.add(1)
	}
	if a.Range != nil {
		e.low, e.high = a.Range[0], a.Range[1]
	}
	s := scale{log: a.Log, percent: a.Percent, whole: !e.fractional && !a.Log && e.high-e.low >= 2}
	if a.Log {
		e.low, e.high = math.Log10(e.low), math.Log10(e.high)
	}
	pad := 0.045 * (e.high - e.low)
	switch {
	case a.Range != nil:
		pad = 0
	case e.broad && !e.flat():
		pad *= 1.9
	case a.Log && pad < 1e-9:
		pad = 0.5
	case e.flat() && math.Abs(e.high) < 1e6/maxValue:
		pad = 1
	case e.flat():
		pad = 0.1 * math.Abs(e.high)
	}
	s.low, s.high = e.low-pad, e.high+pad
	if e.grounded && e.low == 0 && !a.Log {
		s.low = 0
	}
	return s
}

// unit is what values are multiplied by when they are written.
func (s *scale) unit() float64 {
	if s.percent {
		return 100
	}
	return 1
}

func (s *scale) same(o scale) bool {
	return s.log == o.log && s.percent == o.percent && s.low == o.low && s.high == o.high
}

// at returns the place of v on the page. An infinite v lies at the edge, and one beyond a Range outside.
func (s *scale) at(v float64) float64 {
	beyond := 1e6
	if math.IsInf(v, 0) {
		beyond = 0
	} else if s.log {
		v = math.Log10(v)
	}
	return s.from + (s.to-s.from)*min(max((v-s.low)/(s.high-s.low), -beyond), 1+beyond)
}

// within is at for what should stop at the edge.
func (s *scale) within(v float64) float64 {
	return min(max(s.at(v), min(s.from, s.to)), max(s.from, s.to))
}
