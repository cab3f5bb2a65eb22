package figure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/plots"
)

const nullBand = "null band"

// A probeGroup is the probe of one layer, or of one value of --by.
type probeGroup = analysis.Group[*analysis.ProbeResult]

// Probe draws the held-out AUROC by layer, with a panel for each value of the other grouping columns.
func Probe(groups []probeGroup) plots.Figure {
	if len(groups) == 0 {
		return plots.Figure{}
	}
	if groups[0].Result.Transfer != nil {
		return transfer(groups)
	}
	f := probesByLayer(groups)
	r := groups[0].Result
	f.Caption = probeLabel(r) + " of the probe" + byColumns(groups[0].By) + withIntervals(r.Level)
	if r.Spec.Nulls > 0 {
		f.Caption += " The null band reaches the 95th percentile of " + count(float64(r.Spec.Nulls)) + " " +
			cmp.Or(r.Spec.NullKind, "isotropic") + " random directions."
	}
	return f
}

func probeLabel(r *analysis.ProbeResult) string {
	return phrase.Either(r.Spec.Apply != nil, "AUROC", "Held-out AUROC") + within(r.Spec.Strata, "")
}

// transfer gives each group a heatmap of the probes fitted on one value of a column and tested on another.
func transfer(groups []probeGroup) plots.Figure {
	f := facets(groups, func(r *analysis.ProbeResult) plots.Panel {
		values, column := r.Transfer.Values, spoken(r.Spec.Transfer)
		h := newHeatmap(plots.Axis{Label: "AUROC", Range: &[2]float64{0, 1}}, len(values), len(values))
		h.Centre = new(0.5)
		var rows []result.Row
		for i, fitted := range r.Transfer.Cells {
			for j, cell := range fitted {
				h.Values[i][j], rows = cell.AUROC.Estimate, append(rows, cell.AUROC)
				stress(h, i, j, cell.AUROC.Low, cell.AUROC.High)
			}
		}
		return plots.Panel{
			X:       plots.Axis{Label: "Tested on " + column, Categories: values},
			Y:       plots.Axis{Label: "Fitted on " + column, Categories: values},
			Heatmap: h, Caption: phrase.Joined("\n", warnings(rows...), leak(rows...)),
		}
	}, func(r *analysis.ProbeResult) string {
		return probeLabel(r) + " of a probe fitted on one " + spoken(r.Spec.Transfer) + " and tested on another. " +
			"The diagonal is held out by " + phrase.Either(r.Spec.Split.Column != "", "the split", "five folds") +
			". White is chance. " + boldCells(phrase.Interval(r.Level), 0.5)
	})
	if len(groups) > 1 { // as many in a row as leave their cells room for a value
		f.Columns = min(max(17/len(groups[0].Result.Transfer.Values), 1), 4)
		if len(groups)%f.Columns != 0 && f.Columns == 4 && len(groups)%3 == 0 {
			f.Columns = 3
		}
	}
	return f
}

// leak returns a warning if some of the rows were not truly held out.
func leak(rows ...result.Row) string {
	if slices.ContainsFunc(rows, func(r result.Row) bool { return r.Notes.Has("not_held_out", "shared_items") }) {
		return "Some scored rows repeat items or activations that the direction was fitted on."
	}
	return ""
}

// baselines returns the scores that need no activations.
func baselines(r *analysis.ProbeResult) []result.Row {
	if r.Words == nil {
		return r.Baselines
	}
	return append(slices.Clip(r.Baselines), *r.Words)
}

func probesByLayer(groups []probeGroup) plots.Figure {
	by := groups[0].By
	layer := slices.IndexFunc(by, func(name string) bool { return strings.EqualFold(name, analysis.LayerColumn) })
	if layer < 0 || len(by) == 1 {
		return alone(ProbePanel(groups))
	}
	var titles []string
	sweeps := map[string][]probeGroup{}
	for _, g := range groups {
		title := groupNameWithout(layer, by, g.Values)
		if sweeps[title] == nil {
			titles = append(titles, title)
		}
		byLayer := probeGroup{By: by[layer : layer+1], Values: g.Values[layer : layer+1], Result: g.Result}
		sweeps[title] = append(sweeps[title], byLayer)
	}
	if len(titles) > mostPanels {
		return alone(ProbePanel(groups))
	}
	f := plots.Figure{ShareX: true, ShareY: true}
	for _, title := range titles {
		p := ProbePanel(sweeps[title])
		p.Title = phrase.Joined(": ", title, p.Title)
		f.Panels = append(f.Panels, p)
	}
	return f
}

// ProbePanel draws the probe, the baselines and the null band across the groups, of which there must
// be at least one.
func ProbePanel(groups []probeGroup) (p plots.Panel) {
	first := groups[0].Result
	s := Summary{Label: probeLabel(first), Level: first.Level, Rules: []plots.Rule{{Name: "chance", At: 0.5}}}
	if len(groups) == 1 {
		p = oneProbe(s, first)
		p.Title = groupTitle(groups[0].By, groups[0].Values)
	} else {
		p = manyProbes(s, groups)
	}
	if p.Y.Categories == nil {
		p.Y.Include = []float64{1}
	} else {
		p.X.Include = []float64{1}
	}
	areas := summarise(groups, func(r *analysis.ProbeResult) Point { return Point{Row: r.AUROC} })
	p.Caption = phrase.Joined("\n", p.Caption, leak(areas.rows()...))
	return p
}

// oneProbe gives the probe and each baseline a row.
func oneProbe(s Summary, r *analysis.ProbeResult) plots.Panel {
	s.By, s.Points = []string{"score"}, []Point{{Values: []string{"probe"}, Row: r.AUROC}}
	for _, baseline := range baselines(r) {
		s.Points = append(s.Points, Point{Values: []string{baseline.Term + " alone"}, Row: baseline})
	}
	p := s.ForestPanel()
	if r.Spec.Nulls > 0 {
		top := r.NullBand.Estimate
		p.Strips = []plots.Strip{{Name: nullBand, Low: min(0.5, top), High: max(0.5, top), Vertical: true}}
	}
	return p
}

// manyProbes draws lines over a shaded band if the groups lie on a scale, and otherwise a forest plot.
func manyProbes(s Summary, groups []probeGroup) plots.Panel {
	s.By = groups[0].By
	for _, g := range groups {
		r := g.Result
		s.Points = append(s.Points, Point{Values: g.Values, Series: "probe", Row: r.AUROC})
		for _, baseline := range baselines(r) {
			s.Points = append(s.Points, Point{Values: g.Values, Series: baseline.Term + " alone", Row: baseline})
		}
		if r.Spec.Nulls > 0 {
			s.Points = append(s.Points, Point{Values: g.Values, Series: nullBand, Style: plots.Grey, Row: r.NullBand})
		}
	}
	column, _ := s.scale()
	if column < 0 || len(s.By) > 1 {
		return s.ForestPanel()
	}
	p := s.Panel()
	for i := range p.Series {
		series := &p.Series[i]
		switch {
		case series.Name == nullBand:
			shade := plots.Series{
				Name: nullBand, X: series.X,
				Band: true, Shape: plots.Line, Style: plots.Grey,
			}
			for _, top := range series.Y {
				shade.Low, shade.High = append(shade.Low, min(0.5, top)), append(shade.High, max(0.5, top))
			}
			*series = shade
		case i > 0:
			// A baseline is much the same at every layer, and its interval would hide the null band.
			series.Shape, series.Low, series.High = plots.Line, nil, nil
		}
	}
	return p
}
