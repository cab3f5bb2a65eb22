package figure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/plots"
)

type probeGroup = analysis.Group[*analysis.ProbeResult]

// Probe draws the held-out AUROC by layer, with a panel for each value of the other grouping columns.
func Probe(groups []probeGroup) plots.Figure {
	if len(groups) == 0 {
		return plots.Figure{}
	}
	by := groups[0].By
	layer := slices.IndexFunc(by, func(name string) bool { return strings.EqualFold(name, analysis.LayerColumn) })
	if layer < 0 || len(by) == 1 {
		return alone(ProbePanel(groups))
	}
	others := func(list []string) []string { return slices.Delete(slices.Clone(list), layer, layer+1) }
	var titles []string
	sweeps := map[string][]probeGroup{}
	for _, g := range groups {
		title := groupName(others(by), others(g.Values))
		if sweeps[title] == nil {
			titles = append(titles, title)
		}
		sweeps[title] = append(sweeps[title], probeGroup{By: by[layer : layer+1], Values: g.Values[layer : layer+1], Result: g.Result})
	}
	if len(titles) > mostPanels {
		return alone(ProbePanel(groups))
	}
	f := plots.Figure{ShareX: true, ShareY: true}
	for _, title := range titles {
		p := ProbePanel(sweeps[title])
		p.Title = title
		f.Panels = append(f.Panels, p)
	}
	return f
}

// ProbePanel draws the probe, the baselines and the null band across the groups, of which there must
// be at least one.
func ProbePanel(groups []probeGroup) plots.Panel {
	first := groups[0].Result
	s := Summary{Label: "Held-out AUROC", Level: first.Level, By: groups[0].By, Rules: []plots.Rule{{Name: "chance", At: 0.5}}}
	if first.Spec.Apply != nil {
		s.Label = "AUROC"
	}
	var leaks bool
	for _, g := range groups {
		r := g.Result
		point := Point{Values: g.Values, Series: "probe", Row: r.AUROC}
		if r.Spec.Nulls > 0 {
			point.Null = []float64{0.5, r.NullBand.Estimate}
		}
		s.Points = append(s.Points, point)
		for _, baseline := range r.Baselines {
			s.Points = append(s.Points, Point{Values: g.Values, Series: baseline.Term + " alone", Row: baseline})
		}
		codes := r.AUROC.Notes.Codes()
		leaks = leaks || strings.Contains(codes, "not_held_out") || strings.Contains(codes, "shared_items")
	}
	p := s.Panel()
	band := "95th percentile of " + cmp.Or(first.Spec.NullKind, "isotropic") + " random directions"
	for i := range p.Series {
		switch series := &p.Series[i]; {
		case series.Name == nullRangeName:
			series.Name, series.Band, series.Shape = "up to the "+band, true, plots.Line
		case series.Interval == nullRangeName:
			series.Interval = "up to the " + band
		case i > 0 && p.Y.Categories == nil:
			// A baseline is much the same at every layer, and its interval would hide the null band.
			series.Shape, series.Low, series.High = plots.Line, nil, nil
		}
	}
	if p.Y.Categories == nil {
		p.Y.Include = []float64{1}
	} else {
		p.X.Include = []float64{1}
	}
	if leaks {
		p.Caption = joined(" ", p.Caption, "Some scored rows repeat items or activations that the direction was fitted on.")
	}
	return p
}
