package plots

import (
	"image/color"
	"math"
)

var binColour = color.NRGBA{0xb3, 0xb3, 0xb3, 255}

// bins are a histogram's counts. Bin i runs from first+i steps up to, but not including, the next.
type bins struct {
	width  step
	first  float64
	counts []int
}

// binsFor returns empty bins, of a round width that is at least size, which cover the values.
func binsFor(values extent, size float64) bins {
	b := bins{width: stepAbove(size)}
	b.first = b.index(values.low)
	b.counts = make([]int, int(b.index(values.high)-b.first)+1)
	return b
}

// index puts a value on an edge above it, even if division leaves it a hair short.
func (b bins) index(v float64) float64 { return math.Floor(v/b.width.times(1) + 1e-9) }

func (b bins) edge(i int) float64 { return b.width.times(b.first + float64(i)) }

// count fills the bins, and passes over the values that lie in none.
func (b bins) count(values []float64) {
	clear(b.counts)
	for _, v := range values {
		if i := b.index(v) - b.first; i >= 0 && i < float64(len(b.counts)) {
			b.counts[int(i)]++
		}
	}
}

// binSize is the least width of a bin for n values, after Rice's rule.
func binSize(values extent, n int) float64 {
	if values.flat() {
		return max(math.Abs(values.high)/20, 0.01)
	}
	return (values.high - values.low) / min(2*math.Cbrt(float64(n)), 40) / 2
}

// newBins counts the values of a histogram, and widens the extents to hold the bars.
func newBins(counted []float64, x, y *extent) bins {
	values := extentOf(counted)
	if values.empty() {
		return bins{}
	}
	x.merge(values)
	// A marked value far away widens the bins, to keep them in sight.
	b := binsFor(values, max(binSize(values, len(counted)), (x.high-x.low)/100))
	b.count(counted)
	x.add(b.edge(0), b.edge(len(b.counts)))
	y.add(0, 2)
	y.grounded = true
	for _, count := range b.counts {
		y.add(float64(count))
	}
	return b
}

// Distributions returns a histogram of each sample, as an Area that is still to be named. They have the
// same bins, and Y is a bin's share of its own sample, so that samples of different sizes compare.
// Whole numbers lie in the middle of their bins. Missing values are not counted.
//
// The bins are chosen for the values within the limits, if those are not nil, as for an Axis with that Range.
func Distributions(limits *[2]float64, samples ...[]float64) []Series {
	values, sizes, total := extentOf(nil), make([]float64, len(samples)), 0
	for i, sample := range samples {
		for _, v := range sample {
			if !math.IsNaN(v) {
				sizes[i]++
				total++
			}
			if math.Abs(v) <= maxValue && (limits == nil || v >= limits[0] && v <= limits[1]) {
				values.add(v)
			}
		}
	}
	series := make([]Series, len(samples))
	if values.empty() {
		return series
	}
	size, shift := binSize(values, total/len(samples)+1), 0.0
	if !values.fractional {
		size, shift = max(size, 1), 0.5
	}
	b := binsFor(values, size)
	for i, sample := range samples {
		b.count(sample)
		s, before := Series{Shape: Area}, 0.0
		for j, count := range append(b.counts, 0) {
			share, edge := float64(count)/sizes[i], b.edge(j)-shift
			switch {
			case share > 0 || before > 0:
				s.X, s.Y = append(s.X, edge, edge), append(s.Y, before, share)
			case len(s.X) > 0 && !math.IsNaN(s.Y[len(s.Y)-1]): // no line runs along the axis
				s.X, s.Y = append(s.X, edge), append(s.Y, math.NaN())
			}
			before = share
		}
		series[i] = s
	}
	return series
}

func (b bins) draw(c canvas, x, y *scale) {
	for i, count := range b.counts {
		if count > 0 {
			bar := rect{x.at(b.edge(i)), min(y.at(float64(count)), y.at(0)-0.75), x.at(b.edge(i + 1)), y.at(0)}
			gap := min(0.25, bar.width()/10)
			bar.left, bar.right = bar.left+gap, bar.right-gap
			c.fill(bar.path(), binColour)
		}
	}
}
