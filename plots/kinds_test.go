package plots

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func heatmap(h Heatmap) Panel {
	p := Panel{Heatmap: &h}
	for i := range h.Values {
		p.Y.Categories = append(p.Y.Categories, fmt.Sprint("row ", i))
	}
	for j := range h.Values[0] {
		p.X.Categories = append(p.X.Categories, fmt.Sprint(100+j))
	}
	return p
}

func TestHeatmapDivergesAtItsCentre(t *testing.T) {
	r := record(t, single(heatmap(Heatmap{Values: [][]float64{{0.5, 0.9}, {0.3, nan}}, Centre: new(0.5)})))
	f := r.frames[0]
	cells := r.fills[1:4] // after the page
	if cells[0].colour != blues[0] || cells[1].colour != reds[2] || cells[2].colour != blues[1] {
		t.Errorf("the colours are %v; want white, the darkest red, and blue half as deep", cells)
	}
	if box := bounds(cells[1].path); box.left < f.x.at(0.5) || box.bottom > f.y.at(0.5) {
		t.Errorf("the second cell is at %v in %v", box, f.box)
	}
	if next := bounds(r.fills[4].path); next.left < f.box.right {
		t.Errorf("the empty cell is filled: %v", next)
	}
	for _, value := range []string{"0.50", "0.90", "0.30"} {
		if r.count(value) != 1 {
			t.Errorf("%s is written %d times", value, r.count(value))
		}
	}
}

func TestHeatmapValuesClaimNoMoreThanTheyAre(t *testing.T) {
	h := Heatmap{Values: [][]float64{{1, 0.999, -0.001, -0.7}}}
	if r := record(t, single(heatmap(h))); r.count("1.0")+r.count(">0.9")+r.count("−0.7") < 3 || r.count("−0.0") > 0 {
		t.Errorf("the texts are %v", r.texts)
	}
	h.Scale.Percent, h.Scale.Label = true, "Rate"
	if r := record(t, single(heatmap(h))); r.count(">99") != 1 || r.count("−70") != 1 || r.count("Rate (%)") != 1 {
		t.Errorf("the texts are %v", r.texts)
	}
}

func TestHeatmapsOfOneQuantityShareColoursAndABar(t *testing.T) {
	a := heatmap(Heatmap{Values: [][]float64{{1, 2}}, Scale: Axis{Label: "Loss"}})
	b := heatmap(Heatmap{Values: [][]float64{{2, 9}}, Scale: Axis{Label: "Loss"}})
	r := record(t, Figure{Panels: []Panel{a, b}})
	if first := r.frames[0].heat.scale; first.low != 1 || first.high != 9 || r.count("Loss") != 1 {
		t.Errorf("the first scale is %+v, and there are %d bars", first, r.count("Loss"))
	}
	b.Heatmap.Scale.Label = "Gain"
	if r := record(t, Figure{Panels: []Panel{a, b}}); r.frames[0].heat.scale.high != 2 || r.count("Loss") != 1 {
		t.Error("different quantities share their colours")
	}
}

func TestBarsRunFromZeroSideBySide(t *testing.T) {
	p := panel(line("", 2), line("", -1))
	p.X.Categories, p.Series[0].Shape, p.Series[1].Shape = []string{"only"}, Bars, Bars
	r := record(t, single(p))
	up, down, y := bounds(r.fills[1].path), bounds(r.fills[2].path), r.frames[0].y
	if !near(up.top, y.at(2)) || !near(up.bottom, y.at(0)) || !near(down.top, y.at(0)) || !near(down.bottom, y.at(-1)) ||
		up.right > down.left {
		t.Errorf("the bars are at %v and %v", up, down)
	}
}

func TestDistributionsAreSharesOfTheirOwnSample(t *testing.T) {
	got := Distributions(nil, []float64{0, 1, 1, 1, nan}, []float64{1, 3})
	want := "[-0.5 -0.5 0.5 0.5 1.5 1.5 2.5] [0 0.25 0.25 0.75 0.75 0 NaN] " +
		"[0.5 0.5 1.5 1.5 2.5 2.5 3.5 3.5] [0 0.5 0.5 0 0 0.5 0.5 0]"
	if text := fmt.Sprint(got[0].X, got[0].Y, got[1].X, got[1].Y); text != want {
		t.Errorf("got %s", text)
	}
	if cut := Distributions(&[2]float64{0, 2}, []float64{1, 1, 1, 500})[0]; slices.Max(cut.X) > 2 || cut.Y[1] != 0.75 {
		t.Errorf("within limits: %v, %v", cut.X, cut.Y)
	}
}

func TestRangeCutsALineWhereItLeaves(t *testing.T) {
	p := panel(line("", 0, 10, 0))
	p.Y.Range = &[2]float64{0, 5}
	r := record(t, single(p))
	path, f := r.painted(r.strokes, palette[Blue])[0], r.frames[0]
	if x, y := xy(path[1].Pos); len(path) != 4 || math.Abs(x-f.x.at(0.5)) > 1e-3 || math.Abs(y-f.box.top) > 1e-3 {
		t.Errorf("the line is %v in %v", path, f.box)
	}
	if markers := len(r.painted(r.fills, palette[Blue])); markers != 2 || r.count("5") != 1 {
		t.Errorf("%d markers, and texts %v", markers, r.texts)
	}
}

func TestNothingLeavesAPanelWithRanges(t *testing.T) {
	values := rapid.SliceOfN(rapid.Float64Range(-3, 3), 6, 6)
	rapid.Check(t, func(t *rapid.T) {
		s := Series{X: values.Draw(t, "x"), Y: values.Draw(t, "y"), Band: rapid.Bool().Draw(t, "band")}
		s.Shape = rapid.SampledFrom([]Shape{LinePoints, Line, Points, Area}).Draw(t, "shape")
		s.Low, s.High = s.Y, slices.Repeat([]float64{4}, 6)
		p := Panel{Series: []Series{s}, X: Axis{Range: &[2]float64{-1, 1}}, Y: Axis{Range: &[2]float64{-1, 2}}}
		r := record(t, single(p))
		box := r.frames[0].box
		box = rect{box.left - markerSize, box.top - markerSize, box.right + markerSize, box.bottom + markerSize}
		for _, drawn := range slices.Concat(r.fills, r.strokes) {
			if drawn.colour.B == palette[Blue].B && !box.holds(bounds(drawn.path)) {
				t.Fatalf("%v leaves %v", bounds(drawn.path), box)
			}
		}
	})
}

func TestPercentRelabelsTheTicks(t *testing.T) {
	p := panel(line("", 0, 0.5))
	p.Y = Axis{Label: "Change", Percent: true, Difference: true}
	r := record(t, single(p))
	i := slices.IndexFunc(r.texts, func(text drawnText) bool { return text.text == "40" })
	if i < 0 || math.Abs(r.texts[i].box.bottom-r.frames[0].y.at(0.4)) > 4 || r.count("Change (% points)") != 1 {
		t.Errorf("the texts are %v", r.texts)
	}
}

func TestSizeIsExactAndFilled(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		forest := Panel{Y: Axis{Categories: []string{"one", "two"}}, Series: []Series{line("s", 0, 1)}}
		lines := Panel{X: Axis{Label: "Dose"}, Y: Axis{Label: "Change in accuracy"}, Series: []Series{line("s", 0, 1)}}
		p := rapid.SampledFrom([]Panel{lines, forest, heatmap(Heatmap{Values: [][]float64{{1, 2}, {3, 4}}})}).Draw(t, "panel")
		f := Figure{Panels: slices.Repeat([]Panel{p}, rapid.IntRange(1, 7).Draw(t, "panels"))}
		f.ShareX = rapid.Bool().Draw(t, "shared")
		f.ShareY = f.ShareX
		f.Size = Size{rapid.Float64Range(4, 8).Draw(t, "width"), rapid.Float64Range(3, 8).Draw(t, "height")}
		r := record(t, f)
		lowest := 0.0
		for _, text := range r.texts {
			lowest = max(lowest, text.box.bottom)
		}
		if !r.fits(f.Size) || r.width != f.Size.Width*inch || lowest > r.height || lowest < r.height-8 {
			t.Fatalf("the page is %g by %g, and text ends at %g", r.width, r.height, lowest)
		}
	})
}

func TestGridsHaveNoEmptyCellAndOneOfEachLabel(t *testing.T) {
	for n := 2; n <= 12; n++ {
		for _, name := range []string{"", "series"} {
			p := Panel{X: Axis{Label: "Dose"}, Y: Axis{Label: "Change"}, Series: []Series{line(name, 0, 1)}}
			r := record(t, Figure{Panels: slices.Repeat([]Panel{p}, n), ShareX: true, ShareY: true})
			last := r.frames[n-1]
			holdsLegend := name != "" && r.legendAt[0] > last.cell.right && r.legendAt[1] < last.box.bottom
			if !near(last.cell.right, r.width-margin) && !holdsLegend {
				t.Errorf("%d panels end at %g of %g", n, last.cell.right, r.width)
			}
			if r.count("Dose") != 1 || r.count("Change") != 1 || r.count("series") != min(len(name), 1) {
				t.Errorf("%d panels repeat a label or the legend", n)
			}
		}
	}
}

func TestCaptionsAreTextAndNotDrawn(t *testing.T) {
	f := Figure{Caption: "Whole.", Panels: slices.Repeat([]Panel{panel(line("", 1, 2))}, 3)}
	for i, caption := range []string{"First.\nEvery.\nSome.", "Every.", "Third.\nSome.\nEvery."} {
		f.Panels[i].Caption = caption
	}
	f.Panels[2].Title = "Layer 3"
	if got := f.CaptionText(); got != "Whole. (a) First. (c) Layer 3. Third. All panels: Every. (a, c) Some." {
		t.Errorf("the caption is %q", got)
	}
	if slices.ContainsFunc(record(t, f).texts, func(text drawnText) bool { return strings.HasSuffix(text.text, ".") }) {
		t.Error("a sentence is drawn")
	}
}
