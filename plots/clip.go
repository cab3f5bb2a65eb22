package plots

import (
	"image/color"

	"gonum.org/v1/plot/vg"
)

// A clipper is a canvas that draws only within a box. Its paths must be made of straight lines.
// The rasteriser cannot clip, and this way all three formats agree.
type clipper struct {
	canvas
	box rect
}

func (c clipper) fill(p vg.Path, colour color.NRGBA) {
	if kept := c.box.clip(p, true); kept != nil {
		c.canvas.fill(kept, colour)
	}
}

func (c clipper) stroke(p vg.Path, with pen) {
	if kept := c.box.clip(p, false); kept != nil {
		c.canvas.stroke(kept, with)
	}
}

// hair keeps what lies on an edge inside it, in spite of rounding.
const hair = 1e-6

// depths returns how far p lies within each of the four edges.
func (r rect) depths(p vg.Point) [4]float64 {
	x, y := xy(p)
	return [4]float64{x - r.left + hair, r.right - x + hair, y - r.top + hair, r.bottom - y + hair}
}

func (r rect) contains(p vg.Point) bool {
	d := r.depths(p)
	return min(d[0], d[1], d[2], d[3]) >= 0
}

// clip cuts a path at one edge after another, as Sutherland and Hodgman do. An outline goes on along
// the edge, and a line breaks there.
func (r rect) clip(p vg.Path, outline bool) (kept vg.Path) {
	var pieces [][]vg.Point
	for _, step := range p {
		if step.Type == vg.MoveComp {
			pieces = append(pieces, nil)
		}
		last := &pieces[len(pieces)-1]
		if step.Type == vg.CloseComp {
			step.Pos = (*last)[0]
		}
		*last = append(*last, step.Pos)
	}
	for edge := range 4 {
		var within runs[vg.Point]
		for _, points := range pieces {
			within.gap()
			if outline {
				points = append(points, points[0])
			}
			for i, b := range points {
				a := points[max(i-1, 0)]
				from, to := r.depths(a)[edge], r.depths(b)[edge]
				if (from < 0) != (to < 0) {
					within.add(a.Add(b.Sub(a).Scale(vg.Length(from / (from - to)))))
				}
				if to >= 0 {
					within.add(b)
				} else if !outline {
					within.gap()
				}
			}
		}
		pieces = within.all
	}
	for _, points := range pieces {
		kept = append(kept, polyline(points...)...)
		if outline {
			kept.Close()
		}
	}
	return kept
}
