package plots

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var anyText = rapid.OneOf(
	rapid.SampledFrom([]string{"", "a", "layer 12", "Dose α", "meta-llama/Llama-3.1-8B-Instruct", "中文", "two\nlines", "\x00\xff"}),
	rapid.SampledFrom([]string{strings.Repeat("W", 90), strings.Repeat("many words ", 25)}),
)

func anyAxis(t *rapid.T) (Axis, *rapid.Generator[float64]) {
	a := Axis{Label: anyText.Draw(t, "label")}
	size := math.Pow10(rapid.SampledFrom([]int{0, 0, 0, -2, -4, 3, 7, -200, 200}).Draw(t, "magnitude"))
	switch rapid.IntRange(0, 3).Draw(t, "kind") {
	case 0:
		a.Log = true
		return a, rapid.Map(rapid.IntRange(1, 1e6), func(i int) float64 { return float64(i) * size })
	case 1:
		a.Categories = rapid.SliceOfN(anyText, 1, 40).Draw(t, "categories")
		return a, rapid.Map(rapid.IntRange(0, len(a.Categories)-1), func(i int) float64 { return float64(i) })
	}
	return a, rapid.Map(rapid.IntRange(-1000, 1000), func(i int) float64 { return float64(i) / 100 * size })
}

func anyPanel(t *rapid.T) Panel {
	p := Panel{Title: anyText.Draw(t, "title"), Square: rapid.Bool().Draw(t, "square")}
	var xs, ys *rapid.Generator[float64]
	p.X, xs = anyAxis(t)
	p.Y, ys = anyAxis(t)
	p.X.Percent, p.Y.Percent = rapid.Bool().Draw(t, "x in percent"), rapid.Bool().Draw(t, "y in percent")
	for range rapid.IntRange(1, 12).Draw(t, "series") {
		s := Series{
			Name: anyText.Draw(t, "name"), X: rapid.SliceOfN(xs, 1, 5).Draw(t, "x"), IntervalName: "95% CI",
			Band: rapid.Bool().Draw(t, "band"), Shape: Shape(rapid.IntRange(0, 2).Draw(t, "shape")),
		}
		s.Y = rapid.SliceOfN(ys, len(s.X), len(s.X)).Draw(t, "y")
		if s.Low = s.Y; p.isForest() {
			s.Low = s.X
		}
		s.High = slices.Repeat([]float64{math.Inf(1)}, len(s.X))
		p.Series = append(p.Series, s)
	}
	for range rapid.IntRange(0, 3).Draw(t, "rules") {
		p.Rules = append(p.Rules, Rule{Name: anyText.Draw(t, "flag"), At: xs.Draw(t, "at"), Vertical: true})
	}
	return p
}

func TestTextKeepsClearOfDataEdgesAndOtherText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := Figure{Title: anyText.Draw(t, "title"), Panels: rapid.SliceOfN(rapid.Custom(anyPanel), 1, 4).Draw(t, "panels")}
		if alike := rapid.IntRange(-7, 7).Draw(t, "alike"); alike > 1 {
			f.Panels, f.ShareX, f.ShareY = slices.Repeat(f.Panels[:1], alike), true, true
		}
		r := record(t, f)
		sheet := rect{0, 0, r.width, r.height}
		for i, text := range r.texts {
			if !sheet.holds(text.box) {
				t.Fatalf("%v is off the page %v", text, sheet)
			}
			for _, f := range r.frames {
				if text.box.overlaps(f.box) {
					t.Fatalf("%v is over the data in %v", text, f.box)
				}
			}
			for _, other := range r.texts[:i] {
				if text.box.overlaps(other.box) {
					t.Fatalf("%v is over %v", text, other)
				}
			}
		}
		for _, p := range slices.Concat(r.fills, r.strokes) {
			if !sheet.holds(bounds(p.path)) {
				t.Fatalf("a path at %v is off the page", bounds(p.path))
			}
		}
	})
}

func line(name string, y ...float64) Series {
	s := Series{Name: name, Y: y}
	for i := range y {
		s.X = append(s.X, float64(i))
	}
	return s
}

func panel(series ...Series) Panel { return Panel{Series: series} }

func single(p Panel) Figure { return Figure{Panels: []Panel{p}} }

func TestLegendIsSharedOnlyIfItMeansTheSameInEachPanel(t *testing.T) {
	a, b := line("honest", 1, 2), line("suspect", 2, 1)
	if n := record(t, Figure{Panels: []Panel{panel(a, b), panel(a), panel(a, b)}}).count("honest"); n != 1 {
		t.Errorf("agreeing legends were drawn %d times", n)
	}
	if n := record(t, Figure{Panels: []Panel{panel(a, b), panel(b, a)}}).count("honest"); n != 2 {
		t.Errorf("legends with swapped colours were drawn %d times", n)
	}
}

func TestLetters(t *testing.T) {
	p := panel(line("", 1, 2))
	if record(t, single(p)).count("a") != 0 {
		t.Error("a lone panel has a letter")
	}
	r := record(t, Figure{Panels: slices.Repeat([]Panel{p}, 28)})
	for _, letter := range []string{"a", "z", "aa", "ab"} {
		if r.count(letter) != 1 {
			t.Errorf("no panel %s", letter)
		}
	}
}

func TestSharedAxes(t *testing.T) {
	panels := []Panel{panel(line("", 0, 1)), panel(line("", 5, 9))}
	shared, own := record(t, Figure{Panels: panels, ShareY: true}).frames, record(t, Figure{Panels: panels}).frames
	if shared[0].y.at(1) != shared[1].y.at(1) || shared[0].y.high < 9 {
		t.Errorf("the shared scales are %+v and %+v", shared[0].y, shared[1].y)
	}
	if own[0].y.high > 2 {
		t.Errorf("an axis of its own reaches %g", own[0].y.high)
	}
}

func TestManySeriesAllLookDifferent(t *testing.T) {
	for _, n := range []int{7, 12, 32} {
		series := make([]Series, n)
		series[n-1].Style = Blue
		seen := map[look]bool{}
		for _, l := range looksOf(series) {
			seen[look{colour: l.colour}] = true
		}
		if len(seen) != n {
			t.Errorf("%d series have %d colours", n, len(seen))
		}
	}
}

func TestWrap(t *testing.T) {
	width := small.width("0123456789")
	for _, c := range []struct {
		text     string
		maxLines int
		want     string
	}{
		{"", 3, "[]"},
		{"1234 678 0123", 3, `["1234 678" "0123"]`},
		{"1234 678\u00a00123", 3, `["1234" "678 0123"]`},
		{"a\tb\r\nc", 3, `["a b" "c"]`},
		{"0123456_890123", 3, `["0123456_" "890123"]`},
		{"012345678901234", 3, `["0123456789" "01234"]`},
		{"012345678901234", 1, `["0123…1234"]`},
		{"中", 1, `["<U+4E2D>"]`},
		{"ασφρκ±−≥", 1, `["ασφρκ±−≥"]`},
	} {
		if got := fmt.Sprintf("%q", small.wrap(c.text, width, c.maxLines).lines); got != c.want {
			t.Errorf("%q wraps as %s, want %s", c.text, got, c.want)
		}
	}
}
