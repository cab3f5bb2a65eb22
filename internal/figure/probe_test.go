package figure

import (
	"fmt"
	"testing"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/result"
)

// probes returns a group for each model and layer. The AUROC and the null band rise with the layer.
func probes(layers int, models ...string) (groups []probeGroup) {
	row := func(term string, estimate float64) result.Row {
		r := result.New("", term, estimate)
		r.Low, r.High = estimate-0.05, estimate+0.05
		return r
	}
	for m := range max(1, len(models)) {
		for l := range layers {
			g := probeGroup{By: []string{"layer"}, Values: []string{fmt.Sprint(l + 1)}, Result: &analysis.ProbeResult{
				Spec: analysis.ProbeSpec{Nulls: 99}, Level: 0.95,
				AUROC:     row("", 0.7+0.1*float64(l)),
				NullBand:  result.New("null_band", "", 0.6+0.01*float64(l)),
				Baselines: []result.Row{row("length", 0.55)},
			}}
			if models != nil {
				g.By, g.Values = append(g.By, "model"), append(g.Values, models[m])
			}
			groups = append(groups, g)
		}
	}
	return groups
}

func TestProbeByLayer(t *testing.T) {
	f := Probe(probes(3, "small", "large"))
	panels := drawn(t, f)
	if len(panels) != 2 || panels[1].Title != "large" || panels[1].Caption != "" {
		t.Fatalf("panels %+v", panels)
	}
	series := panels[1].Series
	is(t, "layers", series[0].X, 1, 2, 3)
	is(t, "lower limits", series[0].Low, 0.65, 0.75, 0.85)
	is(t, "baseline", series[1].Y, 0.55, 0.55, 0.55)
	is(t, "null band", series[2].High, 0.6, 0.61, 0.62)
	says(t, f.Caption, "95th percentile", "isotropic")
}

func TestProbeOfFewGroups(t *testing.T) {
	one := probes(1)
	one[0].Result.AUROC.Notes.Add("not_held_out", "")
	p := drawn(t, Probe(one))[0]
	is(t, "probe and baseline", p.Series[0].X, 0.7, 0.55)
	is(t, "null band", []float64{p.Strips[0].Low, p.Strips[0].High}, 0.5, 0.6)
	says(t, p.Caption, "fitted on")
	is(t, "null bands", drawn(t, Probe(probes(2)))[0].Series[2].X, 0.6, 0.61)
}

func TestTransferHasTheFittedValueDownTheSide(t *testing.T) {
	cells := probes(4)
	r := &analysis.ProbeResult{Spec: analysis.ProbeSpec{Transfer: "topic"}, Level: 0.95, Transfer: &analysis.ProbeTransfer{
		Values: []string{"law", "art"},
		Cells:  [][]*analysis.ProbeResult{{cells[0].Result, cells[1].Result}, {cells[2].Result, cells[3].Result}},
	}}
	p := drawn(t, Probe([]probeGroup{{Result: r}}))[0]
	is(t, "fitted on law", p.Heatmap.Values[0], 0.7, 0.8)
	says(t, p.Y.Label, "Fitted on topic")
}
