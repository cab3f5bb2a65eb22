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

// newBins counts the values of a histogram, and widens the extents to hold the bars.
func newBins(counted []float64, x, y *extent) bins {
	values := extentOf(counted)
	if values.empty() {
		return bins{}
	}
	x.merge(values)
	// Rice's rule sets the number of bins. A marked value far away widens them, to keep them in sight.
	wanted := min(2*math.Cbrt(float64(len(counted))), 40)
	size := max((values.high-values.low)/wanted/2, (x.high-x.low)/100)
	if x.flat() {
		size = max(math.Abs(x.high)/20, 0.01)
	}
	b := bins{width: stepAbove(size)}
	// A value on an edge belongs above it, even if division leaves it a hair short.
	index := func(v float64) float64 { return math.Floor(v/b.width.times(1) + 1e-9) }
	b.first = index(values.low)
	b.counts = make([]int, int(index(values.high)-b.first)+1)
	for _, v := range counted {
		if !math.IsNaN(v) {
			b.counts[int(index(v)-b.first)]++
		}
	}
	x.add(b.edge(0), b.edge(len(b.counts)))
	y.add(0, 2)
	for _, count := range b.counts {
		y.add(float64(count))
	}
	return b
}

func (b bins) edge(i int) float64 { return b.width.times(b.first + float64(i)) }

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
