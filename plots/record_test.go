package plots

import (
	"flag"
	"image/color"
	"io"
	"math"
	"testing"

	"gonum.org/v1/plot/vg"
)

// TestMain seeds the property tests. The flag -rapid.seed tries other cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// A recording is a canvas that keeps what was drawn and where.
type recording struct {
	*page
	fills, strokes []drawnPath
	texts          []drawnText
}

type drawnPath struct {
	path   vg.Path
	colour color.NRGBA
}

type drawnText struct {
	text string
	box  rect
}

type fataler interface {
	Helper()
	Fatal(args ...any)
}

func record(t fataler, f Figure) *recording {
	t.Helper()
	if err := f.check(); err != nil {
		t.Fatal(err)
	}
	r := &recording{page: layOut(f)}
	r.draw(r)
	return r
}

func (r *recording) fill(p vg.Path, c color.NRGBA) { r.fills = append(r.fills, drawnPath{p, c}) }
func (r *recording) stroke(p vg.Path, with pen) {
	r.strokes = append(r.strokes, drawnPath{p, with.colour})
}
func (r *recording) writeTo(io.Writer) error { return nil }

func (r *recording) text(s string, t typeface, x, y float64, upwards bool) {
	box := rect{x, y - 0.72*t.size, x + t.width(s), y + 0.1*t.size}
	if upwards {
		box = rect{x - 0.72*t.size, y - t.width(s), x + 0.1*t.size, y}
	}
	r.texts = append(r.texts, drawnText{s, box})
}

func (r *recording) count(text string) (n int) {
	for _, t := range r.texts {
		if t.text == text {
			n++
		}
	}
	return n
}

// painted returns the paths of one colour that start within the first panel's axes.
func (r *recording) painted(paths []drawnPath, c color.NRGBA) (found []vg.Path) {
	for _, p := range paths {
		if x, y := xy(p.path[0].Pos); p.colour == c && r.frames[0].box.holds(rect{x, y, x, y}) {
			found = append(found, p.path)
		}
	}
	return found
}

func bounds(p vg.Path) rect {
	box := rect{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}
	for _, step := range p {
		if x, y := xy(step.Pos); step.Type != vg.CloseComp {
			box = rect{min(box.left, x), min(box.top, y), max(box.right, x), max(box.bottom, y)}
		}
	}
	return box
}

const slack = 0.01

func (r rect) overlaps(o rect) bool {
	return r.left < o.right-slack && o.left < r.right-slack && r.top < o.bottom-slack && o.top < r.bottom-slack
}

func (r rect) holds(o rect) bool {
	return r.left <= o.left+slack && o.right <= r.right+slack && r.top <= o.top+slack && o.bottom <= r.bottom+slack
}
