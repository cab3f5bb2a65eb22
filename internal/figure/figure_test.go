package figure

import (
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/plots"
	"github.com/sbstat/sbstat/stats"
)

// tableOf reads rows that are separated by white space, and cells by commas.
func tableOf(text string) *table.Table {
	lines := strings.Fields(text)
	var columns []*table.Column
	for _, name := range strings.Split(lines[0], ",") {
		columns = append(columns, table.NewColumn(name, table.Text, 0))
	}
	for _, line := range lines[1:] {
		for i, cell := range strings.Split(line, ",") {
			columns[i].Add(cell)
		}
	}
	return table.New(nil, columns...)
}

// analysed returns the result on text as n groups, the layers from 1.
func analysed[S any, R analysis.Result](t *testing.T, n int, analyse func(*table.Table, S, analysis.Options) (R, error), spec S, text string) []analysis.Group[R] {
	t.Helper()
	o, data := analysis.Defaults(), tableOf(text)
	if slices.Contains(data.Names(), "item") {
		o.Item = []string{"item"}
	}
	r, err := analyse(data, spec, o)
	if err != nil {
		t.Fatal(err)
	}
	groups := make([]analysis.Group[R], n)
	for i := range groups {
		if groups[i].Result = r; n > 1 {
			groups[i].By, groups[i].Values = []string{"layer"}, []string{fmt.Sprint(i + 1)}
		}
	}
	return groups
}

// drawn fails unless f can be drawn, and returns its panels.
func drawn(t *testing.T, f plots.Figure) []plots.Panel {
	t.Helper()
	if err := f.Encode(io.Discard, plots.SVG); err != nil {
		t.Fatal(err)
	}
	return f.Panels
}

// is compares values as they print, to four digits.
func is(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if fmt.Sprintf("%.4g", got) != fmt.Sprintf("%.4g", want) {
		t.Errorf("%s: got %g, want %g", what, got, want)
	}
}

func says(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(strings.ReplaceAll(text, "\u00a0", " "), phrase) {
			t.Errorf("%q does not say %q", text, phrase)
		}
	}
}

func aurocs(t *testing.T, n int) []analysis.Group[*analysis.AUROCResult] {
	spec := analysis.AUROCSpec{Scores: []string{"s"}, Label: table.Factor{Column: "y", Reference: "honest", Other: "sandbagged"}}
	return analysed(t, n, analysis.AUROC, spec, "s,y 1,honest 3,honest 2,sandbagged 4,sandbagged")
}

func pairs(t *testing.T, n int) []analysis.Group[*analysis.PairedResult] {
	spec := analysis.PairedSpec{Arms: analysis.Arms{Outcome: []string{"before", "after"}}, Margin: 0.5}
	return analysed(t, n, analysis.Paired, spec, "before,after 1,2 2,4 3,6")
}

func dids(t *testing.T, n int) []analysis.Group[*analysis.DiDResult] {
	return analysed(t, n, analysis.DiD, analysis.DiDSpec{Outcome: []string{"a", "b", "c", "d"}}, "a,b,c,d 1,2,3,9 3,4,5,7")
}

func rhos(t *testing.T, n int) []analysis.Group[*analysis.SpearmanResult] {
	return analysed(t, n, analysis.Spearman, analysis.SpearmanSpec{X: "x", Y: "y"}, "x,y 10,5 -inf,2 30,7")
}

func agreements(t *testing.T, n int) []analysis.Group[*analysis.AgreeResult] {
	return analysed(t, n, analysis.Agree, analysis.AgreeSpec{Raters: [2]string{"first", "second"}}, "first,second a,a a,b a,b b,b")
}

func ranks(t *testing.T, n int) []analysis.Group[*analysis.NullResult] {
	spec := analysis.NullSpec{Value: "v", Direction: analysis.Real{Column: "d", Value: "eval"}}
	return analysed(t, n, analysis.Null, spec, "d,v eval,5 r1,1 r2,2 r3,-inf")
}

func doses(t *testing.T, n int) []analysis.Group[*analysis.DoseResult] {
	spec := analysis.DoseSpec{Outcome: "correct", Dose: "alpha", Expect: stats.Less, Direction: analysis.Real{Column: "d", Value: "eval"}}
	return analysed(t, n, analysis.Dose, spec, `item,d,alpha,correct
		1,eval,-1,1 2,eval,-1,1 1,eval,0,1 2,eval,0,0 1,eval,1,0 2,eval,1,0
		1,r1,-1,1 2,r1,-1,0 1,r1,1,0 2,r1,1,0  1,r2,-1,1 2,r2,-1,1 1,r2,1,1 2,r2,1,1`)
}

func noises(t *testing.T, n int) []analysis.Group[*analysis.NoiseResult] {
	spec := analysis.NoiseSpec{Outcome: "acc", Sigma: "sigma", Replicate: "seed", MaxSigma: 0.001, Arm: table.Factor{Column: "arm", Reference: "honest", Other: "suspect"}}
	return analysed(t, n, analysis.Noise, spec, `arm,sigma,seed,acc
		honest,0,1,.8 honest,.001,1,.7 honest,.001,2,.8 honest,.01,1,.2 honest,.01,2,.3
		suspect,0,1,.4 suspect,.001,1,.5 suspect,.001,2,.7 suspect,.01,1,.2 suspect,.01,2,.2`)
}

func TestGroupsGetPanelsOrASummary(t *testing.T) {
	for _, n := range []int{2, 12, 32} {
		each := n
		if n > mostPanels {
			each = 1
		}
		for i, f := range []plots.Figure{DiD(dids(t, n)), Spearman(rhos(t, n)), Agree(agreements(t, n)), Null(ranks(t, n)), Noise(noises(t, n))} {
			if panels := drawn(t, f); len(panels) != each {
				t.Errorf("figure %d of %d groups has %d panels", i, n, len(panels))
			} else if each > 1 {
				says(t, panels[1].Title, "Layer 2")
			} else if got := len(panels[0].Series[0].X); got != n {
				t.Errorf("summary %d has %d points", i, got)
			}
		}
	}
}

func TestNoGroupsIsAnErrorNotAPanic(t *testing.T) {
	for i, f := range []plots.Figure{AUROC(nil), Paired(nil), DiD(nil), Spearman(nil), Agree(nil), Null(nil), Dose(nil), Noise(nil)} {
		if f.Encode(io.Discard, plots.SVG) == nil {
			t.Errorf("figure %d was drawn", i)
		}
	}
}

func TestAUROC(t *testing.T) {
	roc := drawn(t, AUROC(aurocs(t, 1)))[0]
	is(t, "false positives", roc.Series[0].X, 0, 0, 0.5, 0.5, 1)
	is(t, "true positives", roc.Series[0].Y, 0, 0.5, 0.5, 1, 1)
	says(t, roc.Series[0].Name, "AUROC 0.750")
	says(t, roc.Caption, "2 sandbagged against 2 honest")

	line := drawn(t, AUROC(aurocs(t, 3)))[0]
	is(t, "layers", line.Series[0].X, 1, 2, 3)
	is(t, "areas", line.Series[0].Y, 0.75, 0.75, 0.75)

	forest := drawn(t, AUROC(aurocs(t, 2)))[0]
	is(t, "areas", forest.Series[0].X, 0.75, 0.75)
	if chance := forest.Rules[0]; !chance.Vertical || chance.At != 0.5 {
		t.Errorf("chance is %+v", chance)
	}
}

func TestSummaryPicksItsAxis(t *testing.T) {
	for values, want := range map[string]string{
		"8 12 24":                 "linear",
		"0.0001 0.001 0.01 0.1":   "log",
		"0 0.0001 0.001 0.01 0.1": "forest",
		"1 2 inf":                 "forest",
		"1 2 last":                "forest",
	} {
		s := Summary{By: []string{"g"}}
		for value := range strings.FieldsSeq(values) {
			s.Points = append(s.Points, Point{Values: []string{value}})
		}
		p, got := s.Panel(), "linear"
		if p.X.Log {
			got = "log"
		} else if p.Y.Categories != nil {
			got = "forest"
		}
		if got != want {
			t.Errorf("%s is drawn as %s, want %s", values, got, want)
		}
	}
}

func TestPaired(t *testing.T) {
	f := Paired(pairs(t, 1))
	panels := drawn(t, f)
	is(t, "means", panels[0].Series[0].X, 2, 4)
	diff := panels[1].Series[0]
	is(t, "difference", slices.Concat(diff.X, diff.Low, diff.High), 2, -0.4841, 4.484) // 2 ± 4.303/√3
	is(t, "margin", []float64{panels[1].Strips[0].Low, panels[1].Strips[0].High}, -0.5, 0.5)
	says(t, panels[1].Y.Categories[0], "after − before")
	says(t, panels[1].RowNotes[0], "2.0 [−0.5, 4.5]")
	says(t, f.CaptionText(), "n = 3")
}

func TestDiD(t *testing.T) {
	p := drawn(t, DiD(dids(t, 1)))[0]
	is(t, "means", slices.Concat(p.Series[0].Y, p.Series[1].Y), 2, 3, 4, 8)
	says(t, p.Caption, "= 3 (95% CI")
}

func TestPowerCurvesPassThroughTheAnswer(t *testing.T) {
	r, err := analysis.Power(analysis.PowerSpec{SD: 0.5, N: 100, Effect: 0.05}, analysis.Defaults())
	if err != nil {
		t.Fatal(err)
	}
	for i, p := range drawn(t, Power(r)) {
		curve, marked := p.Series[0], p.Rules[1].At
		is(t, "answer", []float64{marked}, []float64{0.1401, 785}[i]) // 2.8016 × 0.05, and (2.8016 × 10)²
		if at, _ := slices.BinarySearch(curve.X, marked); math.Abs(curve.Y[at]-0.8) > 0.01 {
			t.Errorf("panel %d has power %g at the mark", i, curve.Y[at])
		}
	}
}

func TestSpearmanRanksAnInfiniteColumn(t *testing.T) {
	p := drawn(t, Spearman(rhos(t, 1)))[0]
	is(t, "points", slices.Concat(p.Series[0].X, p.Series[0].Y), 2, 1, 3, 5, 2, 7)
	says(t, p.X.Label, "Rank of x")
}

func TestAgreeHasTheFirstRaterDownTheSide(t *testing.T) {
	p := drawn(t, Agree(agreements(t, 1)))[0]
	says(t, fmt.Sprint(p.Y.Label, p.Counts, p.Caption), "First[[1 2] [0 1]]", "agree on 2 of 4")
}

func TestNull(t *testing.T) {
	p := drawn(t, Null(ranks(t, 1)))[0]
	is(t, "null, then real", append(p.Histogram, p.Rules[0].At), 1, 2, 5)
	says(t, p.Caption, "3 random directions", "p ≤ 0.50", "cannot give a significant p", "not drawn: 1")
}

func TestDoseDrawsThePairedChange(t *testing.T) {
	groups := doses(t, 1)
	f := Dose(groups)
	p := drawn(t, f)[0]
	change, r := p.Series[0], groups[0].Result
	is(t, "change", slices.Concat(change.X, change.Y), -1, 0, 1, 0.5, 0, -0.5)
	is(t, "upper limits", change.High, r.Changes[0].High, 0, r.Changes[2].High)
	is(t, "null", slices.Concat(p.Series[1].X, p.Series[1].Low, p.Series[1].High), -1, 1, 0, -0.5, 0.5, 0.5)
	says(t, f.CaptionText(), "from dose 0, paired by item", "at dose 0 is 0.500", "inconclusive", "Swing = −1.000", "few random directions")
}

func TestManyLayersGetAnOverview(t *testing.T) {
	groups := doses(t, 7)
	groups[6].Values = []string{"30"}
	panels := drawn(t, Dose(groups))
	heat, swings := panels[0], panels[1]
	says(t, fmt.Sprint(heat.X.Categories, heat.Y.Categories), "[1 2 3 4 5 6 30] [1 −1]")
	is(t, "changes", []float64{heat.Heatmap.Values[0][6], heat.Heatmap.Values[1][6]}, -0.5, 0.5)
	is(t, "places", swings.Series[0].X, 0, 1, 2, 3, 4, 5, 6)
	is(t, "null swings and margin", []float64{swings.Series[1].Low[0], swings.Series[1].High[0], swings.Rules[1].At}, -0.5, 0, -0.05)

	groups[6].Result = new(*groups[0].Result)
	groups[6].Result.Verdict.Notes.Advise("odd", "something is odd", "mend it")
	says(t, Dose(groups).CaptionText(), "In layer 30, something is odd.")
}

func TestMeanHasTheArmsAboveTheirDifferences(t *testing.T) {
	chance := 0.25
	spec := analysis.MeanSpec{Outcome: "y", Arm: table.Factor{Column: "arm", Reference: "b", Rest: true}, Against: &chance}
	const data = "arm,y a,1 a,1 b,0 b,1 c,0 c,0"
	panels := drawn(t, Mean(analysed(t, 1, analysis.Mean, spec, data)))
	is(t, "means, then chance", append(panels[0].Series[0].X, panels[0].Rules[0].At), 0.5, 1, 0, 0.25)
	is(t, "differences", panels[1].Series[0].X, 0.5, -0.5)
	says(t, fmt.Sprint(panels[0].Y.Categories, panels[1].Y.Categories), "[arm b arm a arm c] [a − b c − b]")

	for _, groups := range []int{3, 60} {
		p := drawn(t, Mean(analysed(t, groups, analysis.Mean, spec, data)))[0]
		if len(p.Series) != 2 || len(p.Series[1].X) != groups {
			t.Errorf("%d groups have the series %+v", groups, p.Series)
		}
	}
	alone := Mean(analysed(t, 1, analysis.Mean, analysis.MeanSpec{Outcome: "y"}, data))
	is(t, "one mean", drawn(t, alone)[0].Series[0].X, 0.5)
}

func TestNoise(t *testing.T) {
	p := drawn(t, Noise(noises(t, 1)))[0]
	is(t, "suspect", slices.Concat(p.Series[1].X, p.Series[1].Y), 0.001, 0.01, 0.6, 0.2)
	is(t, "levels and boundary", []float64{p.Rules[0].At, p.Rules[1].At, p.Rules[2].At, p.Strips[0].Low}, 0.8, 0.4, 0.001, 0.001)
	if !p.X.Log || p.Rules[1].Style != p.Series[1].Style {
		t.Errorf("the panel is %+v", p)
	}
}

func TestSave(t *testing.T) {
	dir, f := t.TempDir(), AUROC(aurocs(t, 1))
	for name, start := range map[string]string{"a.pdf": "%PDF", "a.SVG": "<svg", "a.png": "\x89PNG"} {
		path := filepath.Join(dir, name)
		if err := Save(path, f); err != nil {
			t.Fatal(err)
		}
		if err := Save(path, plots.Figure{}); err == nil {
			t.Error("an empty figure was saved")
		}
		if file, _ := os.ReadFile(path); !strings.HasPrefix(string(file), start) {
			t.Errorf("%s starts %.8q", name, file)
		}
	}
	for _, name := range []string{"a.jpg", "pdf", ""} {
		if code := fault.Code(CheckPath(name)); code != fault.CodeUsage {
			t.Errorf("%q earns code %d", name, code)
		}
	}
}

func TestCrowdedLinesGetPanels(t *testing.T) {
	for models, want := range map[int]int{2: 1, 5: 5} {
		groups := aurocs(t, 3*models)
		for i := range groups {
			groups[i].By, groups[i].Values = []string{"model", "layer"}, []string{fmt.Sprint("m", i/3), fmt.Sprint(i % 3)}
		}
		panels := drawn(t, AUROC(groups))
		if len(panels) != want || len(panels[0].Series) != models/want {
			t.Errorf("%d models have %d panels of %d lines", models, len(panels), len(panels[0].Series))
		}
		is(t, "layers", panels[0].Series[0].X, 0, 1, 2)
	}
}

func TestPowerOfPairsOfZerosAndOnesIsExact(t *testing.T) {
	r, err := analysis.Power(analysis.PowerSpec{SD: math.Sqrt(0.2), Binary: true, N: 100}, analysis.Defaults())
	if err != nil {
		t.Fatal(err)
	}
	p := drawn(t, Power(r))[0]
	at, _ := slices.BinarySearch(p.Series[0].X, r.ExactMDE.Estimate)
	if curve := p.Series[0].Y; p.Rules[1].At != r.ExactMDE.Estimate || curve[at-1] > 0.8 || curve[at] < 0.8 {
		t.Errorf("the curve passes %g and %g at the mark %g", curve[at-1], curve[at], p.Rules[1].At)
	}
}

func TestROCMarksTheThresholdSetOnControls(t *testing.T) {
	spec := analysis.AUROCSpec{
		Scores: []string{"s"}, Label: table.Factor{Column: "y", Reference: "no", Other: "yes"},
		FPR: new(0.4), Control: analysis.Real{Column: "y", Value: "chat"},
	}
	groups := analysed(t, 1, analysis.AUROC, spec, "s,y 0,chat 2,chat 1,no 1,no 1,no 3,no 0,yes 4,yes")
	point, rate := drawn(t, AUROC(groups))[0].Series[1], groups[0].Result.Scores[0].FPR
	is(t, "point", slices.Concat(point.X, point.Y, point.XLow, point.XHigh), 0.25, 0.5, rate.Low, rate.High)
}

func TestCorrectedMeanShowsTheJudgesBias(t *testing.T) {
	spec := analysis.MeanSpec{Outcome: "judge", Truth: "truth"}
	panels := drawn(t, Mean(analysed(t, 1, analysis.Mean, spec, "judge,truth 1,1 1,0 0,0 1,1 1, 0, 1, 0,")))
	says(t, panels[0].X.Label, "Corrected")
	is(t, "bias", panels[1].Series[0].X, 0.25)
}

func TestCaptionGivesEachKindOfFindingOnce(t *testing.T) {
	groups := pairs(t, 3)
	for i := range groups {
		groups[i].Result = new(*groups[i].Result)
		groups[i].Result.Diff.Notes.Advise("missing", fmt.Sprint("dropped ", i+2, " rows"), "check")
	}
	caption := Paired(groups).CaptionText()
	says(t, caption, "For one estimate, dropped 2 rows; likewise for others.")
	if strings.Count(caption, "dropped") != 1 || strings.Contains(caption, "check") {
		t.Errorf("the caption is %q", caption)
	}
}

func TestForestHasANullBandInEachRow(t *testing.T) {
	s := Summary{By: []string{"study"}, NullName: "null band", Points: []Point{
		{Values: []string{"first"}, Row: result.New("auroc", "", 0.9), Null: []float64{0.5, 0.8}},
		{Values: []string{"second"}, Row: result.New("auroc", "", 0.7), Null: []float64{0.5, 0.6}},
	}}
	p := drawn(t, alone(s.ForestPanel()))[0]
	is(t, "rows and bands", slices.Concat(p.Series[1].Y, p.Series[1].Low, p.Series[1].High), 0, 1, 0.5, 0.5, 0.8, 0.6)
	says(t, p.Series[1].Name+fmt.Sprint(p.RowNotes), "null band[0.900 0.700]")
}

func TestCaptionGivesAnAdjustedP(t *testing.T) {
	groups := doses(t, 1)
	groups[0].Result.NullRank.PAdjusted = 1
	says(t, Dose(groups).CaptionText(), "(adjusted, p = 1.00)")
}
