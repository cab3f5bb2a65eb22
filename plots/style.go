package plots

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

var (
	ink   = color.NRGBA{0x1a, 0x1a, 0x1a, 255}
	white = color.NRGBA{255, 255, 255, 255}

	// The first two, which most figures use, are far apart in lightness.
	palette = [...]color.NRGBA{
		AutoStyle: {0x73, 0x73, 0x73, 255},
		Blue:      {0x00, 0x72, 0xb2, 255},
		Orange:    {0xe6, 0x9f, 0x00, 255},
		Green:     {0x00, 0x9e, 0x73, 255},
		Pink:      {0xcc, 0x79, 0xa7, 255},
		Sky:       {0x56, 0xb4, 0xe9, 255},
		Red:       {0xd5, 0x5e, 0x00, 255},
		Black:     {0x1a, 0x1a, 0x1a, 255},
		Grey:      {0x73, 0x73, 0x73, 255},
	}

	// ramp follows viridis, short of the yellow that is lost on white paper.
	ramp = []color.NRGBA{
		{0x44, 0x01, 0x54, 255},
		{0x3e, 0x4a, 0x89, 255},
		{0x26, 0x82, 0x8e, 255},
		{0x35, 0xb7, 0x79, 255},
		{0xb5, 0xde, 0x2b, 255},
	}

	lineDashes = [...][]float64{
		nil, {4.5, 1.5}, {1.2, 1.2}, {5, 1.3, 1.2, 1.3}, {2.5, 2.5}, {8, 2}, {4, 1.2, 1, 1.2, 1, 1.2},
	}
	ruleDashes = [...][]float64{{3, 2}, {1, 1.5}, {5, 1.5, 1, 1.5}, {7, 2}}

	axisPen = pen{colour: ink, width: 0.5}
)

const (
	lineWidth   = 1.1
	ruleWidth   = 0.7
	barWidth    = 0.7
	markerSize  = 2.0 // the radius of a round marker
	bandOpacity = 0.2
)

// A look is a style made concrete.
type look struct {
	colour color.NRGBA
	marker int
	dashes int
}

func (s Style) look() look { return look{palette[s], int(s) - 1, int(s) - 1} }

func (s Style) isGrey() bool { return s == AutoStyle || s == Grey }

// looksOf settles AutoStyle, as [Style] describes.
func looksOf(series []Series) []look {
	free, wanted := []Style{Blue, Orange, Green, Pink, Sky, Red, Black}, 0
	for _, s := range series {
		free = slices.DeleteFunc(free, func(f Style) bool { return f == s.Style })
		if s.Style == AutoStyle {
			wanted++
		}
	}
	looks, taken := make([]look, len(series)), 0
	for i, s := range series {
		switch {
		case s.Style != AutoStyle:
			looks[i] = s.Style.look()
			continue
		case wanted <= len(free):
			looks[i] = free[taken].look()
		default:
			looks[i] = look{colour: blend(ramp, float64(taken)/float64(max(wanted-1, 1))), marker: taken}
		}
		taken++
	}
	return looks
}

// blend returns the colour at t, from 0 to 1, along evenly spaced colours.
func blend(colours []color.NRGBA, t float64) color.NRGBA {
	t *= float64(len(colours) - 1)
	i := min(int(t), len(colours)-2)
	return mix(colours[i], colours[i+1], t-float64(i))
}

func mix(a, b color.NRGBA, t float64) color.NRGBA {
	part := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + t*(float64(b)-float64(a)))) }
	return color.NRGBA{part(a.R, b.R), part(a.G, b.G), part(a.B, b.B), 255}
}

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(math.Round(255 * opacity))
	return c
}

// linePen dashes a line only if it has no markers to tell it apart.
func (l look) linePen(shape Shape) pen {
	p := pen{colour: l.colour, width: lineWidth}
	switch {
	case shape == Line && l == Grey.look():
		p.width, p.dashes = ruleWidth, ruleDashes[0] // a reference, such as the diagonal of chance
	case shape == Line || shape == Area:
		p.dashes = lineDashes[l.dashes%len(lineDashes)]
	}
	return p
}

// drawMarker draws one of four solid shapes of about equal area, or one of the same four hollow.
func (l look) drawMarker(c canvas, x, y, r float64) {
	c.fill(markerPath(l.marker%4, x, y, r), l.colour)
	if l.marker%8 >= 4 {
		c.fill(markerPath(l.marker%4, x, y, 0.55*r), white)
	}
}

func markerPath(shape int, x, y, r float64) vg.Path {
	switch shape {
	case 1:
		return rect{x - 0.9*r, y - 0.9*r, x + 0.9*r, y + 0.9*r}.path()
	case 2:
		return polygon(pt(x, y-1.4*r), pt(x+1.25*r, y+0.8*r), pt(x-1.25*r, y+0.8*r))
	case 3:
		return polygon(pt(x, y-1.3*r), pt(x+1.2*r, y), pt(x, y+1.3*r), pt(x-1.2*r, y))
	}
	return circle(x, y, r)
}
