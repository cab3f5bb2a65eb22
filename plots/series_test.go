package plots

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/plot/vg"
)

var nan = math.NaN()

func near(a, b float64) bool { return math.Abs(a-b) < 1e-6 }

func TestLogAxisSpacesDecadesEvenly(t *testing.T) {
	p := panel(Series{X: []float64{100, 1, 10}, Y: []float64{3, 1, 2}, Shape: Line})
	p.X.Log = true
	r := record(t, single(p))
	path := r.painted(r.strokes, palette[Blue])[0]
	first, second := path[1].Pos.Sub(path[0].Pos), path[2].Pos.Sub(path[1].Pos)
	if !near(first.X.Points(), second.X.Points()) || !near(first.Y.Points(), second.Y.Points()) || first.X <= 0 || first.Y >= 0 {
		t.Errorf("the line does not rise straight from left to right: %v", path)
	}
}

func TestStepsKeepTheirOrder(t *testing.T) {
	s := Series{X: []float64{0, 0, 0.5, 0.5, 1}, Y: []float64{0, 0.6, 0.6, 1, 1}, Shape: Line}
	r := record(t, single(panel(s)))
	path, f := r.painted(r.strokes, palette[Blue])[0], r.frames[0]
	for i := range s.X {
		if want := pt(f.x.at(s.X[i]), f.y.at(s.Y[i])); path[i].Pos != want {
			t.Errorf("corner %d is at %v, want %v", i, path[i].Pos, want)
		}
	}
}

func TestMissingValueBreaksLine(t *testing.T) {
	r := record(t, single(panel(line("", 1, 2, nan, 4, 5))))
	if lines, markers := len(r.painted(r.strokes, palette[Blue])), len(r.painted(r.fills, palette[Blue])); lines != 2 || markers != 4 {
		t.Errorf("%d lines and %d markers, want 2 and 4", lines, markers)
	}
}

func TestForestIntervalsRunAlongX(t *testing.T) {
	p := panel(Series{X: []float64{1}, Y: []float64{0}, Low: []float64{0.5}, High: []float64{math.Inf(1)}})
	p.Y.Categories = []string{"first", "second"}
	r := record(t, single(p))
	bar, f := bounds(r.painted(r.strokes, palette[Blue])[0]), r.frames[0]
	if !near(bar.left, f.x.at(0.5)) || !near(bar.right, f.box.right) || bar.bottom > (f.box.top+f.box.bottom)/2 {
		t.Errorf("the bar is at %v in %v; want it in the top row, from 0.5 to the edge", bar, f.box)
	}
}

func TestSeriesInOneCategoryStandApart(t *testing.T) {
	p := panel(line("", 1), line("", 1))
	p.X.Categories = []string{"only"}
	r := record(t, single(p))
	if a, b := bounds(r.painted(r.fills, palette[Blue])[0]), bounds(r.painted(r.fills, palette[Orange])[0]); a.right > b.left {
		t.Errorf("the markers are at %v and %v", a, b)
	}
}

func noisy(n int) Series {
	random := rand.New(rand.NewPCG(1, 2))
	s := Series{X: make([]float64, n), Y: make([]float64, n)}
	for i := range n {
		s.X[i], s.Y[i] = float64(i), random.NormFloat64()
	}
	return s
}

func TestThinningKeepsAnOutlier(t *testing.T) {
	for _, shape := range []Shape{LinePoints, Points} {
		s := noisy(300_000)
		s.Y[123_456], s.Shape, s.Low, s.High = 40, shape, s.Y, s.Y
		for i := 0; i < len(s.Y); i += 10 {
			s.Y[i] = nan
		}
		r := record(t, single(panel(s)))
		steps, top := 0, math.Inf(1)
		for _, p := range slices.Concat(r.fills, r.strokes) {
			if steps += len(p.path); p.colour.B == palette[Blue].B {
				top = min(top, bounds(p.path).top)
			}
		}
		if want := r.frames[0].y.at(40); steps > 30_000 || math.Abs(top-want) > 1.5 {
			t.Errorf("shape %d has %d steps and reaches %g, want few and %g", shape, steps, top, want)
		}
	}
}

func TestHistogramCountsOnRoundEdges(t *testing.T) {
	x, y := extentOf(nil), extentOf(nil)
	b := newBins([]float64{0.1, 0.15, 0.3, 0.3, nan, 0.39, 0.6, 0.7}, &x, &y)
	if want := []int{2, 0, 3, 0, 0, 1, 1}; !slices.Equal(b.counts, want) || b.edge(0) != 0.1 || x.high != 0.8 || y.high != 3 {
		t.Errorf("counts %v from %g, in %v by %v; want %v from 0.1", b.counts, b.edge(0), x, y, want)
	}
}

func TestCountsAreInTheirCells(t *testing.T) {
	r := record(t, single(Panel{
		X: Axis{Categories: []string{"left", "right"}}, Y: Axis{Categories: []string{"top", "bottom"}},
		Counts: [][]int{{1, 2}, {3, 4}},
	}))
	at := map[string]rect{}
	for _, text := range r.texts {
		at[text.text] = text.box
	}
	middle := func(r rect) float64 { return (r.left + r.right) / 2 }
	if !near(middle(at["2"]), middle(at["right"])) || math.Abs(at["2"].bottom-at["top"].bottom) > 1 || at["3"].top < at["2"].bottom {
		t.Errorf("the texts are at %v", at)
	}
}

func TestCuttingAPathLosesNoLine(t *testing.T) {
	var zigzag []vg.Point
	for i := range 100 {
		zigzag = append(zigzag, pt(float64(i), float64(100*(i%2))))
	}
	pieces, reached := shortPaths(polyline(zigzag...)), zigzag[0].X
	for _, piece := range pieces {
		if piece[0].Type != vg.MoveComp || piece[0].Pos.X > reached {
			t.Fatalf("a piece starts with %v after %v", piece[0], reached)
		}
		reached = piece[len(piece)-1].Pos.X
	}
	if len(pieces) < 2 || reached != 99 {
		t.Errorf("%d pieces reach %v", len(pieces), reached)
	}
}
