package figure

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/plots"
)

// A Look is what an author changes in any figure. Its zero value changes nothing.
type Look struct {
	Title   string
	X, Y    AxisLook
	Value   AxisLook // the colour bar of a heatmap
	Size    plots.Size
	Percent bool
}

// An AxisLook replaces an axis's label and range, where it has them.
type AxisLook struct {
	Label string      // a space for none
	Range *[2]float64 // as the axis shows them, so in percent if it is
}

// Apply returns the figure with the look and the new names. Where panels show different quantities, an
// axis's look goes to the first of them that has a scale, and to those like it.
func (l Look) Apply(f plots.Figure, names *Renamer) (plots.Figure, error) {
	keep := func(text string) string { return text }
	f = rewritten(rewritten(f, names.Label, keep), keep, names.Prose) // captions follow what the labels became
	f.Size = l.Size
	if l.Title != "" {
		f.Title = l.Title
	}
	var xs, ys, scales []*plots.Axis
	for i := range f.Panels {
		p := &f.Panels[i]
		xs, ys = append(xs, &p.X), append(ys, &p.Y)
		if p.Heatmap != nil {
			scales = append(scales, &p.Heatmap.Scale)
		}
		if l.Percent {
			showPercent(p)
		}
	}
	for _, axis := range []struct {
		name string
		look AxisLook
		all  []*plots.Axis
	}{{"x", l.X, xs}, {"y", l.Y, ys}, {"value", l.Value, scales}} {
		if axis.look == (AxisLook{}) || len(axis.all) == 0 {
			continue
		}
		first := *axis.all[max(slices.IndexFunc(axis.all, func(a *plots.Axis) bool { return a.Categories == nil }), 0)]
		if axis.look.Range != nil && first.Categories != nil {
			return f, fault.Usage("--%s-range needs a scale, but that axis lists categories; choose them with --where",
				axis.name)
		}
		for _, a := range axis.all {
			if a.Label == first.Label {
				axis.look.apply(a)
			}
		}
		// A caption starts with the name of what is drawn.
		if rest, starts := strings.CutPrefix(f.Caption, first.Label); starts && first.Label != "" {
			f.Caption = cmp.Or(strings.TrimSpace(axis.look.Label), first.Label) + rest
		}
	}
	for i, p := range f.Panels {
		if CutsData(p) {
			f.Panels[i].Caption = phrase.Joined("\n", p.Caption, "Some values lie beyond the axes and are not shown.")
		}
	}
	if l.Percent && statesFraction(f.CaptionText()) {
		f.Caption = phrase.Joined(" ", f.Caption, "The figure shows percentages, and this caption fractions of 1.")
	}
	return f, nil
}

var (
	statedP  = regexp.MustCompile(`\bp [=≤<] 0\.`)
	fraction = regexp.MustCompile(`\b0\.\d`)
)

// statesFraction reports whether a caption has a number that could be misread on a scale of percentages. Captions
// quote the verdicts' reasons and the notes, which are in the data's units.
func statesFraction(caption string) bool {
	return fraction.MatchString(statedP.ReplaceAllString(phrase.Breakable(caption), ""))
}

func (l AxisLook) apply(a *plots.Axis) {
	if l.Label != "" {
		a.Label = l.Label
	}
	if l.Range != nil && a.Categories == nil {
		a.Range = l.InData(a.Percent)
	}
}

// InData returns the range in the data's units, given whether the axis shows percentages.
func (l AxisLook) InData(percent bool) *[2]float64 {
	if l.Range == nil || !percent {
		return l.Range
	}
	return &[2]float64{l.Range[0] / 100, l.Range[1] / 100}
}

// showPercent marks the axes on which a panel has its measure.
func showPercent(p *plots.Panel) {
	isArea := func(s plots.Series) bool { return s.Shape == plots.Area }
	switch {
	case p.Counts != nil:
	case p.Heatmap != nil:
		p.Heatmap.Scale.Percent = true
	case p.Square:
		p.X.Percent, p.Y.Percent = true, true
	case p.Y.Categories != nil || p.Histogram != nil || slices.ContainsFunc(p.Series, isArea):
		p.X.Percent = true
		if p.RowNotes != nil {
			writeEstimates(p)
		}
	default:
		p.Y.Percent = true
	}
}

// CutsData reports whether a range hides some of a panel's values. An interval that runs to the edge shows it itself.
func CutsData(p plots.Panel) bool {
	beyond := func(a plots.Axis, values []float64) bool {
		return a.Range != nil && slices.ContainsFunc(values, func(v float64) bool {
			return !math.IsNaN(v) && (v < a.Range[0] || v > a.Range[1])
		})
	}
	return beyond(p.X, p.Histogram) ||
		slices.ContainsFunc(p.Series, func(s plots.Series) bool { return beyond(p.X, s.X) || beyond(p.Y, s.Y) })
}
