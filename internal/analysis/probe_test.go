package analysis

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/probe"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/internal/tensor"
	"github.com/sbstat/sbstat/stats"
)

// probeTable returns minimal pairs under six markers, half in each part, and any further columns.
func probeTable(rows int, more ...*table.Column) *table.Table {
	return table.New(nil, append(more,
		probeColumn("y", rows, func(i int) int { return i % 2 }),
		probeColumn("item", rows, func(i int) int { return i / 2 }),
		probeColumn("marker", rows, func(i int) int { return i / 2 % 6 }),
		probeColumn("part", rows, func(i int) int { return 2 * i / rows }),
	)...)
}

// probeColumn leaves a cell empty where value is negative.
func probeColumn(name string, rows int, value func(i int) int) *table.Column {
	cells := make([]string, rows)
	for i := range cells {
		if value(i) >= 0 {
			cells[i] = strconv.Itoa(value(i))
		}
	}
	return table.TextColumn(name, cells)
}

func normalMatrix(rng *rand.Rand, rows, width int) tensor.Matrix {
	m := tensor.NewMatrix(rows, width)
	for i := range m.Data {
		m.Data[i] = float32(rng.NormFloat64())
	}
	return m
}

// shifted moves the odd rows along dimension 0.
func shifted(x tensor.Matrix, by float32) tensor.Matrix {
	for i := 1; i < x.Rows; i += 2 {
		x.Row(i)[0] += by
	}
	return x
}

func probeVectors(rows, width int, shift float32) tensor.Matrix {
	return shifted(normalMatrix(rand.New(rand.NewPCG(3, 3)), rows, width), shift)
}

func mustProbe(t *testing.T, data *table.Table, x tensor.Matrix, spec ProbeSpec, o Options) *ProbeResult {
	t.Helper()
	if spec.Label.Column == "" {
		spec.Label.Column = "y"
	}
	r, err := Probe(data, InMemory(x), spec, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestProbeByHand(t *testing.T) {
	// The training means are (1, 1) and (4, 5), so the unit direction is (0.6, 0.8) through (2.5, 3).
	x := tensor.Matrix{Rows: 8, Cols: 2, Data: []float32{0, 1, 4, 4, 2, 1, 4, 6, 2.5, 3, 7.5, 3, 2.5, 8, 2.5, 13}}
	spec := probeSplit
	spec.Baselines = []string{"length"}
	r := mustProbe(t, probeTable(8, table.NumberColumn("length", []float64{9, 1, 8, 2, 3, 3, 3, 4})), x, spec, Defaults())
	if !slices.Equal(r.Scores[4:], []float64{0, 3, 4, 8}) || !math.IsNaN(r.Scores[0]) || !slices.Equal(r.Direction.Vector, []float32{3, 4}) {
		t.Errorf("scores %v, direction %v", r.Scores, r.Direction)
	}
	if r.AUROC.Estimate != 0.75 || r.AUROC.N != 4 || r.Baselines[0].Estimate != 0.25 || len(r.Rows()) != 2 {
		t.Errorf("rows %v", r.Rows())
	}
}

func TestProbeErrorIsAMultipleOfAUROCs(t *testing.T) {
	const rows = 120
	x, crossed := probeVectors(rows, 10, 1), table.Unit{Cluster: "part", Crossed: "marker"}
	for _, c := range []struct {
		spec      ProbeSpec
		unit, its table.Unit
		factor    float64
	}{
		{spec: probeSplit, factor: 1},
		{spec: probeSplit, unit: table.Unit{Cluster: "marker"}, its: table.Unit{Cluster: "marker"}, factor: 1},
		{factor: math.Sqrt2},
		{spec: ProbeSpec{Strata: []string{"marker"}}, factor: math.Sqrt2},
		{spec: ProbeSpec{Holdout: "marker"}, unit: crossed, its: crossed, factor: 2},
		{unit: table.Unit{Item: []string{"item"}}, its: table.Unit{Cluster: "item"}, factor: math.Sqrt2},
		{spec: ProbeSpec{Holdout: "marker"}, its: table.Unit{Cluster: "marker"}, factor: 2},
	} {
		o := Defaults()
		o.Unit = c.unit
		r := mustProbe(t, probeTable(rows), x, c.spec, o)
		o.Unit = c.its
		plain, err := AUROC(probeTable(rows, table.NumberColumn("s", r.Scores)), AUROCSpec{Scores: []string{"s"}, Label: table.Factor{Column: "y"}, Strata: c.spec.Strata}, o)
		if err != nil {
			t.Fatal(err)
		}
		want := plain.Scores[0].AUROC
		if r.AUROC.Estimate != want.Estimate || !(math.Abs(r.AUROC.SE-c.factor*want.SE) < 1e-12) || r.AUROC.Notes != nil {
			t.Errorf("%+v: got %+v, want %v × the se of %+v", c, r.AUROC, c.factor, want)
		}
	}
}

// The activations hold only the stratum, which mostly gives the class away. Within a stratum the plain
// feature falls with the class, although over all rows it rises.
func TestProbeWithinStrata(t *testing.T) {
	const rows = 400
	stratum := func(i int) int { return i / 200 }
	class := func(i int) int { return (stratum(i) + int(indicator(i%5 == 0))) % 2 }
	x := normalMatrix(rand.New(rand.NewPCG(9, 9)), rows, 8)
	for i := range rows {
		x.Row(i)[0] += 20 * float32(stratum(i))
	}
	data := table.New(nil, probeColumn("y", rows, class), probeColumn("format", rows, stratum),
		probeColumn("length", rows, func(i int) int { return 1 + 10*stratum(i) - class(i) }))
	spec := ProbeSpec{Nulls: 99, Baselines: []string{"length"}}
	if pooled := mustProbe(t, data, x, spec, Defaults()); pooled.AUROC.Low < 0.65 || pooled.NullBand.Estimate < 0.7 {
		t.Errorf("pooled: %+v", pooled.Rows())
	}
	spec.Strata = []string{"format"}
	r := mustProbe(t, data, x, spec, Defaults())
	if r.AUROC.Low > 0.5 || r.AUROC.High < 0.5 || r.NullBand.Estimate > 0.62 || r.Baselines[0].Estimate != 1 {
		t.Errorf("within strata: %+v", r.Rows())
	}
}

func TestProbeNullRank(t *testing.T) {
	for _, kind := range []string{"isotropic", "covariance", "shuffle"} {
		r := mustProbe(t, probeTable(400), probeVectors(400, 64, 2), ProbeSpec{Nulls: 199, NullKind: kind}, Defaults())
		if r.NullRank.P != 1.0/200 || r.NullRank.N != 199 || !(r.NullBand.Estimate > 0.55 && r.NullBand.Estimate < r.AUROC.Low) {
			t.Errorf("%s misses a strong signal: %+v", kind, r.Rows())
		}
	}
	raised := 0
	rng, o := rand.New(rand.NewPCG(4, 4)), Defaults()
	o.Alternative = stats.Greater
	for range 20 {
		r := mustProbe(t, probeTable(60), normalMatrix(rng, 60, 200), ProbeSpec{Nulls: 99}, o)
		if r.NullRank.P < r.AUROC.P {
			t.Errorf("the null's p %v is below the AUROC's %v", r.NullRank.P, r.AUROC.P)
		}
		raised += strings.Count(r.NullRank.Method, "raised")
	}
	if raised == 0 {
		t.Error("no p was raised")
	}
}

// twinVectors are mostly what the two rows of a pair share. The true direction's AUROC is about 0.72.
func twinVectors(rows int) tensor.Matrix {
	x := probeVectors(rows, 400, 0)
	for i := 1; i < rows; i += 2 {
		for k, v := range x.Row(i - 1) {
			x.Row(i)[k] = v + x.Row(i)[k]/20
		}
	}
	return shifted(x, 0.82)
}

func TestProbeKeepsTwinsInOneFold(t *testing.T) {
	const rows = 120
	x, o := twinVectors(rows), Defaults()
	data := probeTable(rows, probeColumn("gappy", rows, func(i int) int { return i - 1 }))
	all := indicesWhere(rows, func(int) bool { return true })
	byClass := slices.SortedStableFunc(slices.Values(all), func(a, b int) int { return a%2 - b%2 })
	for _, order := range [][]int{all, byClass} {
		for _, spec := range []ProbeSpec{{}, {Baselines: []string{"gappy"}}, {Strata: []string{"marker"}}} {
			r := mustProbe(t, data.Take(order), x, spec, o)
			for k, i := range order {
				if i > 1 && r.Folds[k] != r.Folds[slices.Index(order, i^1)] {
					t.Fatalf("%+v: row %d is parted from its twin", spec, i)
				}
			}
			if r.AUROC.Estimate < 0.62 {
				t.Errorf("%+v: %+v", spec, r.AUROC)
			}
		}
	}
	sources := probeTable(rows, probeColumn("source", rows, func(i int) int { return i % 12 }))
	if r := mustProbe(t, sources, x, ProbeSpec{Holdout: "source"}, o); r.AUROC.Estimate < 0.62 || r.Folds[2] != "2+3" {
		t.Errorf("held-out values of one class: %+v, in folds %v", r.AUROC, r.Folds[:12])
	}
	slices.Reverse(byClass[:rows/2])
	if r := mustProbe(t, data.Take(byClass), x, ProbeSpec{}, o); !r.AUROC.Notes.Has("below_chance") {
		t.Errorf("twins out of step: %+v", r.AUROC)
	}
}

func TestProbeKeepsTheTablesUnitInOneFold(t *testing.T) {
	const rows = 120
	shuffled := rand.New(rand.NewPCG(5, 5)).Perm(rows)
	r := mustProbe(t, probeTable(rows).WithUnit().Take(shuffled), twinVectors(rows), ProbeSpec{}, Defaults())
	if r.AUROC.Estimate < 0.62 || !strings.Contains(r.AUROC.Method, "unit: item") {
		t.Errorf("shuffled twins: %+v", r.AUROC)
	}
	// An id that never holds both classes does not part twins either.
	data := table.New(nil, probeColumn("y", rows, func(i int) int { return i % 2 }),
		probeColumn("id", rows, func(i int) int { return i/4*2 + i%2 }))
	if r := mustProbe(t, data.WithUnit(), twinVectors(rows), ProbeSpec{}, Defaults()); r.AUROC.Estimate < 0.62 {
		t.Errorf("ids of one class: %+v", r.AUROC)
	}
}

func TestProbeTransferIsAProbeForEachPair(t *testing.T) {
	const rows = 180
	set, part := func(i int) int { return i / 2 % 3 }, func(i int) int { return 2 * i / rows }
	data, x := probeTable(rows, probeColumn("set", rows, set)), probeVectors(rows, 6, 1)
	for _, spec := range []ProbeSpec{{Nulls: 19}, {Method: ProbeLogistic}, {Method: ProbeLogistic, Split: probeSplit.Split}} {
		all := spec
		all.Transfer = "set"
		r := mustProbe(t, data, x, all, Defaults())
		for train := range 3 {
			for test := range 3 {
				own, keep := spec, func(i int) bool { return set(i) == train || set(i) == test }
				if spec.Split.Column != "" {
					keep = func(i int) bool { return set(i) == [2]int{train, test}[part(i)] }
				} else if train != test {
					own.Split = table.Factor{Column: "set", Reference: strconv.Itoa(train), Other: strconv.Itoa(test)}
				}
				got, want := r.Transfer.Cells[train][test].Rows(), mustProbe(t, data.Filter(keep), x, own, Defaults()).Rows()
				if got[0].Method, want[0].Method = "", ""; fmt.Sprint(got) != fmt.Sprint(want) {
					t.Errorf("%+v, %d|%d: got %v, want %v", spec, train, test, got, want)
				}
			}
		}
	}
}

func TestProbeComparesWithWordsAsAUROCDoes(t *testing.T) {
	const rows = 120
	texts := make([]string, rows)
	for i := range texts {
		texts[i] = fmt.Sprintf("w%d v%d", i%7, i%2*min(1, i%3))
	}
	data := probeTable(rows, table.TextColumn("text", texts))
	for _, spec := range []ProbeSpec{probeSplit, {}} {
		spec.Text = "text"
		r := mustProbe(t, data, probeVectors(rows, 5, 1), spec, Defaults())
		d := probe.Design{Positive: slices.Repeat([]bool{false, true}, rows/2), Folds: 1}
		for _, name := range r.Folds {
			fold, _ := strconv.Atoi(name) // 0 for a training row
			d.Fold, d.Folds = append(d.Fold, fold-1), max(d.Folds, fold)
		}
		words, err := probe.Words(texts, d)
		if err != nil {
			t.Fatal(err)
		}
		both := probeTable(rows, table.NumberColumn("words", words), table.NumberColumn("probe", r.Scores))
		plain, err := AUROC(both, AUROCSpec{Scores: []string{"words", "probe"}, Label: table.Factor{Column: "y"}}, Defaults())
		if err != nil {
			t.Fatal(err)
		}
		got, want, factor := r.WordsDiff, plain.Scores[1].Diff, math.Sqrt(min(2, float64(d.Folds)))
		if r.Words.Low < 0.5 || r.Words.Estimate != plain.Scores[0].AUROC.Estimate || got.Term != want.Term || got.Estimate != want.Estimate || !(math.Abs(got.SE-factor*want.SE) < 1e-12) {
			t.Errorf("words %+v; got %+v, want %v × the se of %+v", r.Words, got, factor, want)
		}
	}
}

func TestProbeRanksByDPrime(t *testing.T) {
	spec := probeSplit
	spec.Nulls = 199
	if r := mustProbe(t, probeTable(120), probeVectors(120, 16, 80), spec, Defaults()); r.NullBand.Estimate != 1 || r.NullRank.P != 1.0/200 {
		t.Errorf("a concept that random directions read too: %+v", r.Rows())
	}
	if r := mustProbe(t, probeTable(120), probeVectors(120, 1, 3), spec, Defaults()); r.NullRank.P != 1 {
		t.Errorf("in one dimension every direction is the real one: %+v", r.Rows())
	}
}

func TestProbeIgnoresRowOrderAndOtherRows(t *testing.T) {
	const rows = 60
	x, o := probeVectors(2*rows, 10, 1), Defaults()
	o.Item = []string{"item"}
	data, spec := probeTable(2*rows), ProbeSpec{Nulls: 50}
	order := indicesWhere(rows, func(int) bool { return true })
	want := mustProbe(t, data.Take(order), x, spec, o)
	slices.Reverse(order)
	clear(x.Data[rows*x.Cols:])
	got := mustProbe(t, data.Take(order), x, spec, o)
	if got.AUROC.Estimate != want.AUROC.Estimate || got.NullBand.Estimate != want.NullBand.Estimate {
		t.Errorf("got %v, want %v", got.Rows(), want.Rows())
	}
	if slices.Reverse(got.Folds); !reflect.DeepEqual(got.Folds, want.Folds) {
		t.Errorf("folds %v, want %v", got.Folds, want.Folds)
	}
}

func TestProbeNotes(t *testing.T) {
	const rows = 120
	plain, repeated, paired := probeVectors(rows, 40, 1), probeVectors(rows, 40, 1), probeVectors(rows, 400, 0)
	copy(repeated.Row(rows-1), repeated.Row(1))
	for i := 1; i < rows; i += 2 {
		for k, v := range paired.Row(i - 1) {
			paired.Row(i)[k] = v + paired.Row(i)[k]/10
		}
	}
	data := probeTable(rows,
		probeColumn("gappy", rows, func(i int) int { return i - 3 }),
		probeColumn("pair", rows, func(i int) int { return i / 2 % 7 }),
		probeColumn("single", rows, func(i int) int { return i % 14 }),
		probeColumn("layer", rows, func(int) int { return 8 }))
	fitted := mustProbe(t, data, plain, probeSplit, Defaults()).Direction
	for _, c := range []struct {
		x                   tensor.Matrix
		spec                ProbeSpec
		item, cluster, want string
	}{
		{x: plain, spec: ProbeSpec{Baselines: []string{"gappy"}}, want: "missing"},
		{x: plain, spec: probeSplit, item: "pair", want: "shared_items"},
		{x: plain, spec: ProbeSpec{Holdout: "marker"}, item: "pair"},
		{x: plain, spec: ProbeSpec{Holdout: "marker"}, item: "single", want: "shared_items"},
		{x: plain, spec: ProbeSpec{Holdout: "marker"}, cluster: "single", want: "shared_items"},
		{x: plain, spec: probeSplit, cluster: "single", want: "shared_items"},
		{x: plain, spec: probeSplit, cluster: "pair"},
		{x: plain, cluster: "single"},
		{x: plain, spec: ProbeSpec{Holdout: "single"}},
		{x: repeated, spec: probeSplit, want: "not_held_out"},
		{x: paired},
		{x: paired, item: "item"},
		{x: plain, spec: ProbeSpec{Apply: &fitted}, want: "not_held_out"},
		{x: plain, spec: ProbeSpec{Apply: &fitted, ApplyLayer: "8.0", Split: probeSplit.Split}},
		{x: plain, spec: ProbeSpec{Apply: &fitted, ApplyLayer: "9", Split: probeSplit.Split}, want: "other_layer"},
	} {
		o := Defaults()
		o.Item, o.Cluster = strings.Fields(c.item), c.cluster
		if got := mustProbe(t, data, c.x, c.spec, o).AUROC.Notes; got.Codes() != c.want {
			t.Errorf("%+v, item %q, cluster %q: got %v, want %q", c.spec, c.item, c.cluster, got, c.want)
		}
	}
}

func TestProbeGivesABaselineTheBetterSignWithoutTrainingRows(t *testing.T) {
	data := probeTable(4, table.NumberColumn("b", []float64{4, 3, 2, 1}))
	r := mustProbe(t, data, probeVectors(4, 1, 9), ProbeSpec{Apply: &Direction{Vector: []float32{-1}}, Baselines: []string{"b"}}, Defaults())
	if r.AUROC.Estimate != 0 || r.Baselines[0].Estimate != 0.75 {
		t.Errorf("got %v", r.Rows())
	}
}

func TestProbeRefuses(t *testing.T) {
	const rows = 24
	x, broken := probeVectors(rows, 3, 1), probeVectors(rows, 3, 1)
	broken.Row(4)[2] = float32(math.Inf(1))
	data := probeTable(rows,
		probeColumn("one", rows, func(int) int { return 1 }),
		probeColumn("rare", rows, func(i int) int { return int(indicator(i == 20)) }),
		probeColumn("early", rows, func(i int) int { return int(indicator(i == 2)) }))
	label := func(name string) table.Factor { return table.Factor{Column: name} }
	for _, c := range []struct {
		x    tensor.Matrix
		spec ProbeSpec
		unit table.Unit
		want string
	}{
		{x: broken, spec: ProbeSpec{Label: label("y")}, want: `row 5: column "activation": the activation at index 2 is +Inf`},
		{x: tensor.NewMatrix(rows, 3), spec: ProbeSpec{Label: label("y")}, want: "the same mean"},
		{x: x, spec: ProbeSpec{Label: label("one")}, want: "0 negatives and 24 positives"},
		{x: x, spec: ProbeSpec{Label: label("rare")}, want: "the training rows of fold"},
		{x: x, spec: ProbeSpec{Label: label("rare"), Split: probeSplit.Split}, want: "training rows (part=0) have 12 negatives and 0 positives"},
		{x: x, spec: ProbeSpec{Label: label("early"), Split: probeSplit.Split}, want: "test rows (part=1) have 12 negatives and 0 positives"},
		{x: x, spec: ProbeSpec{Label: label("rare"), Holdout: "marker"}, want: "training rows without marker=4"},
		{x: x, spec: ProbeSpec{Label: label("y"), Transfer: "one"}, want: "at least 2 values"},
		{x: x, spec: ProbeSpec{Label: label("y"), Transfer: "rare"}, want: "fitting on rare=0 and testing on 1"},
		{x: x, spec: ProbeSpec{Label: label("y"), Holdout: "one"}, want: "leaves nothing to fit on"},
		{x: x, spec: ProbeSpec{Label: label("y")}, unit: table.Unit{Cluster: "one"}, want: "at least two items or clusters"},
		{x: x, spec: ProbeSpec{Label: label("y")}, unit: table.Unit{Item: []string{"marker"}, Cluster: "part"}, want: "an item belongs to one cluster"},
		{x: x, spec: ProbeSpec{Label: label("y"), Apply: &Direction{Vector: []float32{1}}}, want: "width 1, but the activations have width 3"},
	} {
		o := Defaults()
		o.Unit = c.unit
		_, err := Probe(data, InMemory(c.x), c.spec, o)
		if err == nil || !strings.Contains(err.Error(), c.want) || fault.Code(err) != fault.CodeData {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	layers := probeTable(rows, probeColumn("layer", rows, func(i int) int { return i / 12 }))
	if _, err := Probe(layers, InMemory(x), ProbeSpec{Label: label("y")}, Defaults()); fault.Code(err) != fault.CodeUsage {
		t.Errorf("pooled layers: %v", err)
	}
	var cell *table.CellError
	if !errors.As(error(unreadable{errors.New("ragged")}), &cell) {
		t.Error("a reader's error would not stop the other groups")
	}
}
