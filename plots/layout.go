package plots

import (
	"math"
	"slices"
)

const (
	margin    = 3.0 // around the figure
	columnGap = 10.0
	rowGap    = 8.0
	textGap   = 4.0
)

// A page is a figure in which everything has its place.
type page struct {
	width, height  float64
	title          block
	xLabel, yLabel block // in place of the frames' own, if they all have the same
	frames         []*frame
	axes           rect    // around the boxes of all frames
	boxes          float64 // the part of the height that lies within axes
	bottom         float64 // of the last row
	legend         legend  // shared by the frames
	legendAt       [2]float64
}

// layOut places a figure that has passed its check. The width is fixed. The height follows from the
// content, or else the axes give and take until it is the one asked for.
func layOut(f Figure) *page {
	stretch, wanted := 1.0, f.Size.Height*inch
	p := arrange(f, stretch)
	if wanted == 0 {
		p.height = math.Ceil(p.height)
		return p
	}
	for range 5 { // labels wrap anew at each height
		stretch *= max(p.boxes+wanted-p.height, 1) / p.boxes
		p = arrange(f, stretch)
	}
	if p.height < wanted+margin {
		p.height = wanted
	}
	return p
}

// fits reports whether the page has the size that the figure asks for, with room for every panel.
func (p *page) fits(size Size) bool {
	cramped := func(f *frame) bool { return f.box.width() < 24 || f.box.height() < 12 }
	asHigh := size.Height == 0 || p.height == size.Height*inch
	return size == Size{} || asHigh && !slices.ContainsFunc(p.frames, cramped)
}

func arrange(f Figure, stretch float64) *page {
	p := &page{frames: newFrames(f)}
	p.width = f.width(p.frames)
	columns, inner := min(f.columns(p.width), len(f.Panels)), p.width-2*margin
	rows := slices.Collect(slices.Chunk(p.frames, columns))
	p.title = heading.wrap(f.Title, inner, anyLines)
	entries := shareLegend(p.frames, f.ShareX || f.ShareY)
	p.legend = newLegend(entries, inner)
	for _, fr := range p.frames {
		fr.stretch, fr.stacked = stretch, len(rows) > 1
	}
	left := margin + p.shareLabels(f, columns, len(rows), stretch)

	// The legend takes the spare end of the last row if it fits there. Otherwise that row spreads out.
	grid, last := p.frames, rows[len(rows)-1]
	spare := newLegend(entries, inner*float64(columns-len(last))/float64(columns)-3*columnGap)
	inGrid := len(last) < columns && len(entries) > 0 && spare.height <= 70*stretch
	if len(last) < columns && !inGrid {
		grid = grid[:len(grid)-len(last)]
		p.placeColumns(f, last, len(last), left)
	}
	p.placeColumns(f, grid, columns, left)

	p.bottom = margin + p.title.spaced(textGap) - rowGap
	for _, row := range rows {
		p.placeRow(row)
	}
	first, end := p.frames[0].box, last[len(last)-1]
	p.axes = rect{first.left, first.top, rows[0][columns-1].box.right, end.box.bottom}
	p.height = p.bottom + p.xLabel.spaced(2) + margin
	switch {
	case inGrid:
		p.legend = spare
		p.legendAt = [2]float64{end.cell.right + 1.5*columnGap, (end.box.top + end.box.bottom - spare.height) / 2}
	case len(entries) > 0:
		centred := (p.axes.left + p.axes.right - p.legend.width) / 2
		p.legendAt = [2]float64{max(min(centred, p.width-margin-p.legend.width), margin), p.height - margin + textGap}
		p.height += p.legend.spaced()
	}
	return p
}

// width is in points. A lone heatmap is wide if its values then fit in their cells.
func (f Figure) width(frames []*frame) float64 {
	const narrow, wide, sides = 3.3 * inch, 6.9 * inch, 80
	switch h := frames[0].heat; {
	case f.Size.Width > 0:
		return f.Size.Width * inch
	case f.Width == Wide || f.Width == 0 && len(frames) > 1:
		return wide
	case f.Width == 0 && h != nil && h.cellWidth()*float64(len(h.Values[0])) > narrow-sides:
		return wide
	}
	return narrow
}

// columns chooses a grid with few empty cells, unless the figure names one.
func (f Figure) columns(width float64) int {
	n, first := len(f.Panels), f.Panels[0]
	// Panels can be slim if only the first of a row needs room at its side.
	slim := f.ShareY && !first.isForest()
	switch {
	case f.Columns > 0:
		return f.Columns
	case f.Size.Width > 0:
		return f.columnsToFill(width)
	case f.Width == Narrow:
		return 1
	case slim && (n == 4 || n == 5 || n == 10):
		return min(n, 5)
	case n == 4 || first.Heatmap != nil:
		return 2
	case n <= 6 || n == 9:
		return 3
	}
	return 4
}

// columnsToFill chooses the grid whose cells are nearest to a pleasant shape, and fewest of them empty.
func (f Figure) columnsToFill(width float64) (best int) {
	n, least := len(f.Panels), math.Inf(1)
	for columns := 1; columns <= n; columns++ {
		rows := (n + columns - 1) / columns
		height := 110.0
		if f.Size.Height > 0 {
			height = f.Size.Height * inch / float64(rows)
		}
		cost := math.Abs(math.Log(width/float64(columns)/height/1.2)) + 0.3*float64(rows*columns-n)
		if cost < least {
			best, least = columns, cost
		}
	}
	return best
}

// newFrames gives each panel its scales. All are measured first, since a shared axis needs every extent.
func newFrames(f Figure) []*frame {
	n := len(f.Panels)
	frames, xs, ys, heats := make([]*frame, n), make([]extent, n), make([]extent, n), make([]extent, n)
	for i, p := range f.Panels {
		p.Square = p.Square && !p.isForest() && f.Size.Height == 0
		p.X.Label, p.Y.Label = p.X.title(), p.Y.title()
		if p.Counts != nil {
			p.Heatmap = heatmapOfCounts(p.Counts)
		}
		xs[i], ys[i] = p.extents()
		heats[i] = p.Heatmap.extent()
		frames[i] = &frame{Panel: p, looks: looksOf(p.Series), bins: newBins(p.Histogram, &xs[i], &ys[i])}
		frames[i].entries = frames[i].legendEntries()
		if n > 1 {
			frames[i].letter = letter(i)
		}
	}
	for i, fr := range frames {
		x, y, colours := xs[i], ys[i], heats[i]
		for j, other := range frames {
			if f.ShareX && len(other.X.Categories) == 0 {
				x.merge(xs[j])
			}
			if f.ShareY && len(other.Y.Categories) == 0 {
				y.merge(ys[j])
			}
			if fr.sharesColours(other) {
				colours.merge(heats[j])
			}
		}
		fr.x, fr.y = newScale(fr.X, x), newScale(fr.Y, y)
		if fr.Heatmap != nil {
			fr.heat = newHeat(fr.Heatmap, colours)
		}
	}
	return frames
}

// sharesColours reports whether two frames are heatmaps of one quantity.
func (f *frame) sharesColours(other *frame) bool {
	a, b := f.Heatmap, other.Heatmap
	return a != nil && b != nil && a.Scale.title() == b.Scale.title() &&
		sameTarget(a.Centre, b.Centre) && sameTarget(a.Scale.Range, b.Scale.Range)
}

func sameTarget[T comparable](a, b *T) bool { return a == b || a != nil && b != nil && *a == *b }

// letter counts a, b, ..., z, aa, ab.
func letter(i int) string {
	if i >= 26 {
		return letter(i/26-1) + letter(i%26)
	}
	return string(rune('a' + i))
}

// shareLabels moves to the page the label of a shared axis that a grid would repeat. It returns the room
// that the label of Y takes.
func (p *page) shareLabels(f Figure, columns, rows int, stretch float64) float64 {
	first := p.frames[0].Panel
	sameX, sameY := f.ShareX && columns > 1, f.ShareY && rows > 1
	for _, fr := range p.frames {
		sameX, sameY = sameX && fr.X.Label == first.X.Label, sameY && fr.Y.Label == first.Y.Label
	}
	for _, fr := range p.frames {
		if sameX {
			p.xLabel, fr.X.Label = normal.wrap(first.X.Label, p.width-2*margin, 3), ""
		}
		if sameY {
			p.yLabel, fr.Y.Label = normal.wrap(first.Y.Label, float64(rows)*(20+36*stretch), 3), ""
		}
	}
	return p.yLabel.spaced(3)
}

// placeColumns gives all axes one width, and lines them up down each column. A shared axis has its labels
// only at the left and the bottom of the grid.
func (p *page) placeColumns(f Figure, frames []*frame, columns int, start float64) {
	free := p.width - start - margin - columnGap*float64(columns-1)
	cell := free / float64(columns)
	lefts, rights := make([]float64, columns), make([]float64, columns)
	for i, fr := range frames {
		c := i % columns
		if f.ShareY && c > 0 {
			fr.bareY = fr.y.same(frames[i-1].y) && fr.Y.same(frames[i-1].Y)
		}
		if below := i + columns; f.ShareX && below < len(frames) {
			fr.bareX = fr.x.same(frames[below].x) && fr.X.same(frames[below].X)
		}
		fr.barless = c < columns-1 && i+1 < len(frames) && fr.sharesColours(frames[i+1])
		left, right := fr.measureSides(cell)
		lefts[c], rights[c] = max(lefts[c], left), max(rights[c], right)
	}
	for c := range columns {
		free -= lefts[c] + rights[c]
	}
	width := max(free/float64(columns), 10)
	for row := range slices.Chunk(frames, columns) {
		x := start
		for c, fr := range row {
			fr.cell.left, fr.box.left = x, x+lefts[c]
			fr.box.right = fr.box.left + width
			fr.cell.right = fr.box.right + rights[c]
			x = fr.cell.right + columnGap
		}
	}
}

// placeRow lines up the axes of one row, below the rows before it.
func (p *page) placeRow(row []*frame) {
	var above, height float64
	for _, f := range row {
		above, height = max(above, f.measureAbove()), max(height, f.height)
	}
	top := p.bottom + rowGap
	p.boxes += height
	for _, f := range row {
		f.cell.top, f.box.top = top, top+above
		f.box.bottom = f.box.top + height
		if f.Square {
			f.box.bottom = f.box.top + f.height
		}
		f.y.from, f.y.to = f.box.bottom, f.box.top
		if f.isForest() {
			f.y.from, f.y.to = f.box.top, f.box.bottom
		}
		f.cell.bottom = f.box.bottom + f.measureBelow()
		p.bottom = max(p.bottom, f.cell.bottom)
	}
}

func (p *page) draw(c canvas) {
	c.fill(rect{0, 0, p.width, p.height}.path(), white)
	p.title.draw(c, margin, margin, flushLeft)
	for _, f := range p.frames {
		f.draw(c)
	}
	half := p.xLabel.width() / 2
	p.xLabel.draw(c, min((p.axes.left+p.axes.right)/2, p.width-margin-half), p.bottom+2, centred)
	p.yLabel.drawUpwards(c, margin, (p.axes.top+p.axes.bottom)/2, centred)
	p.legend.draw(c, p.legendAt[0], p.legendAt[1])
}
