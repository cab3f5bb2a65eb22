package figure

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/plots"
)

func TestRenamer(t *testing.T) {
	r := NewRenamer([]Rename{
		{"honest", "sandbag"}, {"sandbag", "honest"}, {"gap_label", "label by gap"}, {"8", "middle"}, {"-2", "low"},
		{"a", "Model A"}, {"correct", "score"}, {"missing", "x"},
	})
	for label, want := range map[string]string{
		"sandbag − honest":           "honest − sandbag",
		"dishonest, honest_2":        "dishonest, honest_2",
		"Gap label":                  "Label by gap",
		"Change in accuracy":         "Change in score",
		"Layer 8":                    "middle",
		"honest, layer 8":            "sandbag, middle",
		"layer 18, AUROC 0.8":        "layer 18, AUROC 0.8",
		"8 − (−2)":                   "middle − (−2)",
		"−2":                         "low",
		"arm a":                      "Model A",
		"For a true difference of 8": "For a true difference of 8",
	} {
		if got := r.Label(label); got != want {
			t.Errorf("%q becomes %q, want %q", label, got, want)
		}
	}
	if got := r.Prose("In a run, honest has n = 8 at layer 8 and layer 8.5."); got != "In a run, sandbag has n = 8 at middle and layer 8.5." {
		t.Errorf("the caption becomes %q", got)
	}
	if got := r.Unused(); !slices.Equal(got, []string{"missing"}) {
		t.Errorf("unused: %q", got)
	}
}

func TestLookGoesToThePanelsLikeTheFirst(t *testing.T) {
	before := Paired(pairs(t, 1))
	look := Look{X: AxisLook{"Score", &[2]float64{0, 300}}, Percent: true}
	f, err := look.Apply(before, NewRenamer(nil))
	if err != nil {
		t.Fatal(err)
	}
	means, difference := drawn(t, f)[0], f.Panels[1]
	if means.X.Label != "Score" || means.X.Range == nil || difference.X.Range != nil || before.Panels[0].X.Range != nil {
		t.Errorf("the axes are %+v and %+v", means.X, difference.X)
	}
	is(t, "range", means.X.Range[:], 0, 3)
	says(t, f.CaptionText(), "Score of each arm", "beyond the axes")
	says(t, difference.RowNotes[0], "200 [−48, 448]")

	_, err = Look{Y: AxisLook{Range: &[2]float64{0, 1}}}.Apply(before, NewRenamer(nil))
	if fault.Code(err) != fault.CodeUsage {
		t.Errorf("a range of categories gives %v", err)
	}
}

func TestCaptionBesidePercentagesNamesItsOwnUnit(t *testing.T) {
	for caption, want := range map[string]bool{
		"The shaded margin is ±0.1.": true, "Swing = −0.233, p = 0.04.": true, "n = 150, p\u00a0<\u00a00.001.": false,
		"Accuracy at dose 10.5.": false,
	} {
		for _, percent := range []bool{false, true} {
			before := plots.Figure{Panels: []plots.Panel{{Caption: caption}}}
			f, err := Look{Percent: percent}.Apply(before, NewRenamer(nil))
			if got := strings.Contains(f.CaptionText(), "fractions of 1"); err != nil || got != (want && percent) {
				t.Errorf("with Percent %v, %q becomes %q, %v", percent, caption, f.CaptionText(), err)
			}
		}
	}
}

func TestHeatmapOfEstimates(t *testing.T) {
	p := plotted(t, `layer,model,statistic,estimate,ci_low,ci_high
		10,b,auroc,.9,.8,.95 2,b,auroc,.55,.4,.7 2,a,auroc,.2,.1,.3`,
		TableSpec{Kind: Heatmap, X: "model", Y: "layer", Value: "estimate"}, "")[0]
	h := p.Heatmap
	says(t, fmt.Sprint(p.X.Categories, p.Y.Categories, h.Values, h.Bold, *h.Centre, h.Scale.Label),
		"[b a] [10 2] [[0.9 NaN] [0.55 0.2]] [[true false] [false true]] 0.5AUROC")

	for data, want := range map[string]string{"1,1,2 2,1,3": "none", "1,1,-2 2,1,3": "0"} {
		got := "none"
		if c := plotted(t, "x,y,v "+data, TableSpec{Kind: Heatmap, X: "x", Y: "y", Value: "v"}, "")[0].Heatmap.Centre; c != nil {
			got = fmt.Sprint(*c)
		}
		if got != want {
			t.Errorf("%s has the centre %s", data, got)
		}
	}
}

func TestBarsSortNumbersAndKeepTheirOrderInEachPanel(t *testing.T) {
	spec := TableSpec{Kind: Bars, X: "x", Y: "y", Series: []string{"arm"}, By: []string{"g"}}
	panels := plotted(t, "g,arm,x,y 1,one,10,1 1,two,2,2 2,two,2,3 2,one,2,4", spec, "")
	says(t, fmt.Sprint(panels[1].X.Categories), "[2 10]")
	is(t, "places and heights", slices.Concat(panels[0].Series[0].X, panels[1].Series[0].Y, panels[1].Series[1].Y), 1, 4, 3)
}

func TestDistributionByClass(t *testing.T) {
	spec := TableSpec{Kind: Distribution, X: "s", Series: []string{"class"}}
	p := plotted(t, "s,class 0,no 0,no 0,no 1,no 1,yes ,yes", spec, "dropped_rows")[0]
	is(t, "shares", slices.Concat(p.Series[0].Y, p.Series[1].Y), 0, 0.75, 0.75, 0.25, 0.25, 0, 0, 1, 1, 0)
	says(t, p.Caption, "n = 4 for class no, n = 1 for class yes")
	if p.Series[0].Shape != plots.Area {
		t.Errorf("the shape is %d", p.Series[0].Shape)
	}
}
