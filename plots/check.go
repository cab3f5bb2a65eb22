package plots

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// MaxPanels is the most panels that a figure can hold.
const MaxPanels = 64

// These bound what can be read on a page, and so the time and memory that drawing takes.
const (
	maxSeries = 200
	maxCells  = 250_000
	maxHeight = 60 * inch
	maxValue  = 1e300 // leaves room for differences and padding
)

// check finds all that would keep the figure from being drawn, so that layout and drawing need return no errors.
func (f Figure) check() error {
	switch {
	case len(f.Panels) == 0:
		return errors.New("the figure has nothing to draw")
	case len(f.Panels) > MaxPanels:
		return fmt.Errorf("the figure has %d panels, and at most %d can be read; draw fewer", len(f.Panels), MaxPanels)
	case f.Width < 0 || f.Width > Wide:
		return fmt.Errorf("unknown width %d; use Narrow or Wide", f.Width)
	case f.Size != (Size{}) && !(f.Size.Width >= 1 && f.Size.Width <= 60 && f.Size.Height >= 0 && f.Size.Height <= 60):
		return fmt.Errorf("a figure cannot be %g by %g inches; keep within 1 to 60", f.Size.Width, f.Size.Height)
	case f.Columns < 0 || f.Columns > 4 || f.Columns > 2 && f.Width == Narrow:
		return fmt.Errorf("%d columns of panels do not fit; use up to 2 in a narrow figure and 4 in a wide one",
			f.Columns)
	}
	first := f.Panels[0]
	for i, p := range f.Panels {
		err := p.check()
		if f.ShareX && p.X.Log != first.X.Log || f.ShareY && p.Y.Log != first.Y.Log {
			err = errors.New("a log axis and a linear one cannot be shared")
		}
		if err != nil && len(f.Panels) > 1 {
			return fmt.Errorf("panel %s: %w", letter(i), err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (p Panel) check() error {
	errs := []error{within("the x axis", p.X.check()), within("the y axis", p.Y.check())}
	if len(p.RowNotes) > 0 && len(p.RowNotes) != len(p.Y.Categories) {
		return fmt.Errorf("there are %d notes for %d categories of y", len(p.RowNotes), len(p.Y.Categories))
	}
	if len(p.Series) > maxSeries {
		return fmt.Errorf("%d series cannot be told apart; draw at most %d", len(p.Series), maxSeries)
	}
	for i, s := range p.Series {
		errs = append(errs, within(describe("series", i, s.Name), p.checkSeries(s)))
	}
	for i, r := range p.Rules {
		err := errors.Join(r.Style.check(), p.axis(r.Vertical).holdsAll(r.At))
		errs = append(errs, within(describe("rule", i, r.Name), err))
	}
	for i, r := range p.Strips {
		err := errors.Join(r.Style.check(), p.axis(r.Vertical).holdsInterval(r.Low, r.High))
		if math.IsNaN(r.Low) || math.IsNaN(r.High) {
			err = errors.New("a limit is NaN")
		}
		errs = append(errs, within(describe("strip", i, r.Name), err))
	}
	errs = append(errs, within("the histogram", p.checkHistogram()), within("the table", p.checkCounts()),
		within("the heatmap", p.checkHeatmap(p.Heatmap)))
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	if !p.hasData() {
		return errors.New("there are no values to draw")
	}
	return nil
}

func (p Panel) hasData() bool {
	if p.Counts != nil || !extentOf(p.Histogram).empty() {
		return true
	}
	if p.Heatmap != nil {
		return !extentOf(slices.Concat(p.Heatmap.Values...)).empty()
	}
	for _, s := range p.Series {
		places, _ := p.places(&s)
		for i, at := range places {
			if !math.IsNaN(at) && (s.hasPoint(i) || s.hasInterval(i)) {
				return true
			}
		}
	}
	return false
}

func (p Panel) checkSeries(s Series) error {
	places, values := p.places(&s)
	n, across, along := len(places), p.axis(!p.isForest()), p.axis(p.isForest())
	switch {
	case s.Shape == Bars && (len(across.Categories) == 0 || along.Log):
		return errors.New("bars need categories on one axis, and a linear scale on the other")
	case s.Shape < 0 || s.Shape > Area:
		return fmt.Errorf("unknown shape %d", s.Shape)
	case len(values) != n && (values != nil || s.Low == nil):
		return fmt.Errorf("it has %d x values and %d y values", len(s.X), len(s.Y))
	case (s.Low != nil || s.High != nil) && (len(s.Low) != n || len(s.High) != n):
		return fmt.Errorf("it has %d points, %d lower limits and %d upper limits", n, len(s.Low), len(s.High))
	case (s.XLow != nil || s.XHigh != nil) && (len(s.XLow) != n || len(s.XHigh) != n || s.alone() || p.isForest()):
		return errors.New("intervals along x need a point each, outside a forest plot")
	}
	for i := range n {
		err := across.holds(places[i])
		if err == nil && values != nil {
			err = along.holds(values[i])
		}
		if err == nil && s.Low != nil {
			err = along.holdsInterval(s.Low[i], s.High[i])
		}
		if err == nil && s.XLow != nil {
			err = p.X.holdsInterval(s.XLow[i], s.XHigh[i])
		}
		if err != nil {
			return fmt.Errorf("point %d: %w", i+1, err)
		}
	}
	return s.Style.check()
}

func (p Panel) checkHistogram() error {
	if p.Histogram == nil {
		return nil
	}
	if p.X.Log || p.Y.Log || len(p.X.Categories)+len(p.Y.Categories) > 0 {
		return errors.New("it needs linear axes")
	}
	for _, v := range p.Histogram {
		if err := p.X.holds(v); err != nil {
			return err
		}
	}
	return nil
}

func (p Panel) checkCounts() error {
	if p.Counts == nil {
		return nil
	}
	for i, row := range p.Counts {
		if len(row) > 0 && slices.Min(row) < 0 {
			return fmt.Errorf("row %d has a count of %d", i+1, slices.Min(row))
		}
	}
	return p.checkHeatmap(heatmapOfCounts(p.Counts))
}

func (p Panel) checkHeatmap(h *Heatmap) error {
	rows, columns := len(p.Y.Categories), len(p.X.Categories)
	switch {
	case h == nil:
		return nil
	case len(h.Values) == 0 || len(h.Values) != rows || h.Bold != nil && len(h.Bold) != rows:
		return fmt.Errorf("it has %d rows for %d categories of y", len(h.Values), rows)
	case rows*columns > maxCells:
		return fmt.Errorf("%d by %d cells cannot be told apart; draw at most %d", rows, columns, maxCells)
	case h.Scale.Log || h.Scale.Categories != nil:
		return errors.New("its scale must be linear")
	case h.Centre != nil && h.Scale.holdsAll(*h.Centre) != nil:
		return fmt.Errorf("%g cannot be its centre", *h.Centre)
	}
	for i, row := range h.Values {
		if len(row) == 0 || len(row) != columns || h.Bold != nil && len(h.Bold[i]) != columns {
			return fmt.Errorf("row %d has %d cells for %d categories of x", i+1, len(row), columns)
		}
		for _, v := range row {
			if err := h.Scale.holds(v); err != nil {
				return fmt.Errorf("row %d: %w", i+1, err)
			}
		}
	}
	return h.Scale.check()
}

func (a *Axis) check() error {
	if a.Log && len(a.Categories) > 0 {
		return errors.New("categories cannot be on a log scale")
	}
	if r := a.Range; r != nil {
		if err := a.holdsAll(r[:]...); err != nil {
			return err
		}
		if len(a.Categories) > 0 {
			return errors.New("categories have no range")
		}
		if r[0] > r[1] || extentOf(r[:]).flat() {
			return fmt.Errorf("the range from %g to %g is empty", r[0], r[1])
		}
	}
	return a.holdsAll(a.Include...)
}

// holds reports why v, which may be missing, has no place on the axis.
func (a *Axis) holds(v float64) error {
	switch n := len(a.Categories); {
	case math.Abs(v) > maxValue:
		return fmt.Errorf("%g is too large to draw", v)
	case a.Log && v < 1/maxValue:
		return fmt.Errorf("%g has no place on a log axis", v)
	case n > 0 && (v < -0.5 || v > float64(n)-0.5):
		return fmt.Errorf("%g is outside the %d categories, which count from 0", v, n)
	}
	return nil
}

// holdsAll is holds for values that may not be missing.
func (a *Axis) holdsAll(values ...float64) error {
	for _, v := range values {
		if math.IsNaN(v) {
			return errors.New("NaN has no place on an axis")
		}
		if err := a.holds(v); err != nil {
			return err
		}
	}
	return nil
}

func (a *Axis) holdsInterval(low, high float64) error {
	if low > high {
		return fmt.Errorf("the lower limit %g is above the upper limit %g", low, high)
	}
	if err := a.holds(low); err != nil && !math.IsInf(low, -1) {
		return err
	}
	if err := a.holds(high); err != nil && !math.IsInf(high, 1) {
		return err
	}
	return nil
}

func (s Style) check() error {
	if s < AutoStyle || s > Grey {
		return fmt.Errorf("unknown style %d", s)
	}
	return nil
}

func within(place string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", place, err)
}

func describe(kind string, i int, name string) string {
	if name == "" {
		return fmt.Sprintf("%s %d", kind, i+1)
	}
	return fmt.Sprintf("%s %.60q", kind, name)
}
