package figure

import (
	"math"
	"slices"
	"testing"

	"github.com/sbstat/sbstat/plots"
)

func plotted(t *testing.T, text string, spec TableSpec, wantCodes string) []plots.Panel {
	t.Helper()
	f, notes, err := Table(tableOf(text), spec)
	if err != nil {
		t.Fatal(err)
	}
	if notes.Codes() != wantCodes {
		t.Errorf("the notes are %v, want %q", notes, wantCodes)
	}
	return drawn(t, f)
}

func TestStatisticsAndTermsNeverShareALine(t *testing.T) {
	panels := plotted(t, `layer,statistic,term,estimate
		1,auroc,a,.6 1,auroc,b,.7 1,mde,b,.1 1,verdict,,
		2,auroc,a,.8 2,auroc,b,.9 2,mde,b,.2`, TableSpec{X: "Layer", Y: "estimate"}, "dropped_rows,mixed_statistics,mixed_terms")
	is(t, "lines", slices.Concat(panels[0].Series[0].Y, panels[0].Series[1].Y, panels[1].Series[0].Y), 0.6, 0.8, 0.7, 0.9, 0.1, 0.2)
	is(t, "chance", []float64{panels[0].Rules[0].At}, 0.5)
	says(t, panels[1].Y.Label, "MDE")
	if lone := panels[1].Series[0]; lone.Name != panels[0].Series[1].Name || lone.Style != panels[0].Series[1].Style {
		t.Errorf("a lone term is drawn as %+v", lone)
	}
}

func TestRowsWithOneXAreNotJoined(t *testing.T) {
	const text = "x,y,arm 1,1,a 1,2,b 2,3,a"
	if s := plotted(t, text, TableSpec{X: "x", Y: "y"}, "repeated_x")[0].Series[0]; s.Shape != plots.Points {
		t.Error("the points are joined")
	}
	plotted(t, text, TableSpec{X: "x", Y: "y", Kind: Points}, "")
	plotted(t, text, TableSpec{X: "x", Y: "y", Series: []string{"arm"}}, "")
}

func TestASeriesKeepsItsColourAcrossPanels(t *testing.T) {
	panels := plotted(t, "x,y,arm,g 1,1,a,10 1,2,b,10 1,3,b,9", TableSpec{X: "x", Y: "y", Series: []string{"arm"}, By: []string{"g"}}, "")
	if panels[0].Title != "g 9" || panels[0].Series[0].Style != panels[1].Series[1].Style || panels[1].Series[0].Style == panels[1].Series[1].Style {
		t.Errorf("the panels are %+v", panels)
	}
}

func TestTextMakesCategories(t *testing.T) {
	const text = "model,v,lo,hi none,1,0,2 unused,,, big,3,4,5"
	if p := plotted(t, text, TableSpec{X: "model", Y: "v"}, "dropped_rows")[0]; !slices.Equal(p.X.Categories, []string{"none", "big"}) {
		t.Errorf("the categories are %q", p.X.Categories)
	}
	forest := plotted(t, text, TableSpec{X: "v", Y: "model", Low: "lo", High: "hi"}, "dropped_rows,outside_interval")[0]
	is(t, "rows", forest.Series[0].Y, 0, 1)
	plotted(t, "x,y 1,1 2O,2", TableSpec{X: "x", Y: "y"}, "text_x")
}

func TestZeroOnALogAxisIsALevel(t *testing.T) {
	p := plotted(t, "sigma,y 0,.8 .01,.7 .1,.3", TableSpec{X: "sigma", Y: "y", LogX: true}, "")[0]
	is(t, "level", []float64{p.Rules[0].At}, 0.8)
	says(t, p.Rules[0].Name, "σ = 0")
}

func TestAnEmptyEstimateBreaksItsOwnLine(t *testing.T) {
	series := plotted(t, "x,y,arm 1,1,a 2,,a 3,3,a 1,4,b 3,6,b", TableSpec{X: "x", Y: "y", Series: []string{"arm"}}, "dropped_rows")[0].Series
	is(t, "a", slices.Concat(series[0].X, series[0].Y), 1, 3, 2, 1, 3, math.NaN())
	is(t, "b", series[1].Y, 4, 6)
}
