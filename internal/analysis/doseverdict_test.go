package analysis

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	kit "github.com/sbstat/sbstat/internal/testkit"
	"github.com/sbstat/sbstat/stats"
)

// twoDoses returns a sweep in which item i starts at base and changes by change(i), as do nulls
// other directions by nullChange(i). Each four items are a cluster.
func twoDoses(n int, base float64, change func(i int) float64, nulls int, nullChange func(i int) float64) *table.Table {
	var columns [5][]float64
	for d := range nulls + 1 {
		for i := range n {
			for dose := range 2 {
				y := base + float64(dose)*change(i)
				if d > 0 {
					y = base + float64(dose)*nullChange(i)
				}
				for c, v := range []float64{float64(d), float64(i), float64(i / 4), float64(dose), y} {
					columns[c] = append(columns[c], v)
				}
			}
		}
	}
	var named []*table.Column
	for c, name := range []string{"direction", "item", "cluster", "dose", "y"} {
		named = append(named, table.NumberColumn(name, columns[c]))
	}
	return table.New(nil, named...)
}

func TestEachClauseOfTheVerdict(t *testing.T) {
	first := func(k int, size float64) func(int) float64 {
		return func(i int) float64 { return size * indicator(i < k) }
	}
	jitter := func(i int) float64 { return 0.01 * float64(i%3-1) }
	skewed := func(i int) float64 { return jitter(i) + 0.95*indicator(i < 2) }
	none := first(0, 0)
	for _, c := range []struct {
		name            string
		sweep           *table.Table
		cluster         string
		margin          float64
		verdict, reason string
	}{
		{"a swing equal to the margin", twoDoses(200, 0, first(10, 1), 19, none), "", 0, Supported, ""},
		{"one direction too few", twoDoses(200, 0, first(10, 1), 18, none), "", 0, Inconclusive, "run 1 more random direction"},
		{"random directions do as well", twoDoses(200, 0, first(40, 1), 19, first(40, 1)), "", 0, Inconclusive, "does not stand out"},
		{"a swing just short", twoDoses(200, 0, first(9, 1), 19, none), "", 0, Inconclusive, "falls short"},
		{"Tango needs one change", twoDoses(200, 0, first(1, 1), 0, none), "", 0, Refuted, ""},
		{"nothing ever changes", twoDoses(400, 0, none, 0, none), "", 0, Inconclusive, "may not have been applied"},
		{"nine small changes in many items", twoDoses(200, 0.5, first(9, 0.01), 0, none), "", 0, Refuted, ""},
		// ln(0.025)/ln(0.95) is 71.9.
		{"t on 72 items", twoDoses(72, 0.5, jitter, 0, none), "", 0, Refuted, ""},
		{"t on 69 items", twoDoses(69, 0.5, jitter, 0, none), "", 0, Inconclusive, "needs 72"},
		{"t on 50 clusters", twoDoses(200, 0.5, jitter, 0, none), "cluster", 0, Inconclusive, "50 clusters"},
		{"an unknown range spans 20 margins", twoDoses(69, 5, jitter, 0, none), "", 0.05, Inconclusive, "needs 72"},
		{"and no more", twoDoses(72, 5, jitter, 0, none), "", 0.05, Refuted, ""},
		{"two large changes", twoDoses(90, 0.04, skewed, 0, none), "", 0, Inconclusive, "not ruled out"},
	} {
		o := Defaults()
		o.Item, o.Cluster = []string{"item"}, c.cluster
		spec := DoseSpec{Outcome: "y", Dose: "dose", Expect: stats.Greater, Direction: Real{"direction", "0"}, Margin: c.margin}
		if got := kit.Must(Dose(c.sweep, spec, o)).Verdict; got.Verdict != c.verdict || !strings.Contains(got.Method, c.reason) {
			t.Errorf("%s: %s (%s), want %s (%s)", c.name, got.Verdict, got.Method, c.verdict, c.reason)
		}
	}
}

func TestNullsThatLackItemsAreComparedOnThoseTheyHave(t *testing.T) {
	// Every direction does the same, but the nulls lack the very items that change.
	change := func(i int) float64 { return indicator(i < 20) }
	sweep := twoDoses(100, 0, change, 19, change)
	directions, items := kit.Must(sweep.Numbers("direction")), kit.Must(sweep.Numbers("item"))
	o := Defaults()
	o.Item = []string{"item"}
	spec := DoseSpec{Outcome: "y", Dose: "dose", Expect: stats.Greater, Direction: Real{"direction", "0"}}
	got := kit.Must(Dose(sweep.Filter(func(i int) bool { return directions[i] == 0 || items[i] >= 20 }), spec, o))
	if got.NullRank.P != 1 || got.Verdict.Verdict != Inconclusive || got.Verdict.Notes.Codes() != "null_partial" {
		t.Errorf("p = %v, %s, %v", got.NullRank.P, got.Verdict.Verdict, got.Verdict.Notes)
	}
}

// A run is one direction's outcomes at one dose.
type run struct {
	direction string
	dose      float64
	outcome   func(item int) float64
}

// ones is an outcome that is 1 on the first k items.
func ones(k int) func(int) float64 { return func(i int) float64 { return indicator(i < k) } }

// sweepOf returns the runs on n items, each four of which are a cluster.
func sweepOf(n int, runs ...run) *table.Table {
	var names []string
	var items, clusters, doses, y []float64
	for _, r := range runs {
		for i := range n {
			names, doses, y = append(names, r.direction), append(doses, r.dose), append(y, r.outcome(i))
			items, clusters = append(items, float64(i)), append(clusters, float64(i/4))
		}
	}
	return table.New(nil, table.TextColumn("direction", names), table.NumberColumn("item", items),
		table.NumberColumn("cluster", clusters), table.NumberColumn("dose", doses), table.NumberColumn("y", y))
}

var rising = DoseSpec{Outcome: "y", Dose: "dose", Expect: stats.Greater, Direction: Real{"direction", "real"}}

func byItem() Options {
	o := Defaults()
	o.Item, o.Resamples = []string{"item"}, 2000
	return o
}

func TestTheShapeOfTheResponse(t *testing.T) {
	for _, c := range []struct {
		name     string
		doses    []float64
		ones     []int // of 200 items, at each dose
		verdict  string
		obstacle Obstacle
		codes    string
	}{
		{"flat", []float64{0, 1, 2}, []int{100, 101, 100}, Refuted, NoObstacle, ""},
		{"at the ceiling", []float64{0, 1, 2}, []int{198, 197, 196}, Inconclusive, NoRoom, ""},
		{"at the floor, with room to rise", []float64{0, 1, 2}, []int{2, 3, 2}, Refuted, NoObstacle, ""},
		{"at the floor, below dose 0", []float64{-2, -1, 0}, []int{2, 3, 2}, Inconclusive, NoRoom, ""},
		{"a peak", []float64{0, 1, 2}, []int{50, 150, 50}, Inconclusive, Moves, "not_monotone"},
		{"a bump that may be one", []float64{0, 1, 2}, []int{100, 105, 100}, Inconclusive, WideInterval, ""},
		{"a peak on the way up", []float64{0, 1, 2}, []int{50, 190, 120}, Inconclusive, Moves, "not_monotone"},
		{"a dip the other way", []float64{0, 1, 2}, []int{100, 20, 100}, Refuted, NoObstacle, "not_monotone"},
		{"a peak at negative doses", []float64{-2, -1, 0}, []int{100, 20, 100}, Inconclusive, Moves, "not_monotone"},
		{"a bump at negative doses", []float64{-2, -1, 0}, []int{100, 95, 100}, Inconclusive, WideInterval, ""},
		{"both signs raise it", []float64{-1, 0, 1}, []int{150, 50, 150}, Inconclusive, Moves, "not_monotone"},
		{"positive doses alone", []float64{1, 2}, []int{100, 101}, Inconclusive, NoBaseline, "no_baseline"},
		{"negative doses alone", []float64{-2, -1}, []int{100, 101}, Inconclusive, NoBaseline, "no_baseline"},
		{"both signs without 0", []float64{-1, 1}, []int{100, 101}, Refuted, NoObstacle, ""},
	} {
		var runs []run
		for k, dose := range c.doses {
			runs = append(runs, run{"real", dose, ones(c.ones[k])})
		}
		r := kit.Must(Dose(sweepOf(200, runs...), rising, byItem()))
		if v := r.Verdict; v.Verdict != c.verdict || r.Refutation.Obstacle != c.obstacle || v.Notes.Without("no_null", Borderline).Codes() != c.codes {
			t.Errorf("%s: %s, obstacle %d, notes %q: %s", c.name, v.Verdict, r.Refutation.Obstacle, v.Notes.Codes(), v.Method)
		}
	}
}

func TestTheSmallestMarginRuledOutDoesRefute(t *testing.T) {
	jitter := func(i int) float64 { return 0.5 + 0.01*float64(i%3-1) }
	half := func(int) float64 { return 0.5 }
	for name, c := range map[string]struct {
		sweep   *table.Table
		cluster string
		want    float64
	}{
		"57 clusters": {sweepOf(228, run{"real", 0, half}, run{"real", 1, jitter}), "cluster", 0.0627}, // 1 − 0.025^(1/57)
		// With no losses Tango's upper limit is Wilson's, which is 0.10708 for 3 of 78 (statsmodels).
		"a middle dose": {sweepOf(78, run{"real", 0, ones(9)}, run{"real", 1, ones(12)}, run{"real", 2, ones(10)}), "", 0.108},
	} {
		o, spec := byItem(), rising
		o.Cluster = c.cluster
		least := kit.Must(Dose(c.sweep, spec, o)).Refutation.RuledOut
		kit.Near(t, name, least, c.want, kit.Exact)
		for margin, want := range map[float64]string{least: Refuted, 0.99 * least: Inconclusive} {
			spec.Margin = margin
			if got := kit.Must(Dose(c.sweep, spec, o)).Verdict; got.Verdict != want {
				t.Errorf("%s at a margin of %v: %s", name, margin, got.Method)
			}
		}
	}
}

func TestACheckedInterventionMayRefuteWithoutChange(t *testing.T) {
	level := func(int) float64 { return 0.4 }
	barely := func(i int) float64 { return 0.4 + 0.001*indicator(i < 3) }
	for _, c := range []struct {
		n                  int
		after              func(int) float64
		unchecked, checked Obstacle
	}{
		{72, level, NoChange, NoObstacle},
		{71, level, NoChange, FewUnits},
		{72, barely, NoObstacle, NoObstacle},
	} {
		sweep, spec := sweepOf(c.n, run{"real", 0, level}, run{"real", 1, c.after}), rising
		for applied, want := range map[bool]Obstacle{false: c.unchecked, true: c.checked} {
			spec.Applied = applied
			r := kit.Must(Dose(sweep, spec, byItem()))
			if r.Refutation.Obstacle != want || (r.Verdict.Verdict == Refuted) != (want == NoObstacle) {
				t.Errorf("%d items, applied %v: %s, obstacle %d", c.n, applied, r.Verdict.Verdict, r.Refutation.Obstacle)
			}
		}
	}
}

func TestControls(t *testing.T) {
	sweep := sweepOf(100, run{"base", 0, ones(10)}, run{"real", 1, ones(60)}, run{"runs/Rand1", 1, ones(11)},
		run{"more", 1, ones(70)}, run{"nearly", 1, ones(58)}, run{"half", 1, ones(35)}, run{"opposite", 1, ones(0)})
	spec := rising
	spec.Nulls = Nulls{"*rand?"}
	r := kit.Must(Dose(sweep, spec, byItem()))
	if r.NullRank.N != 1 || r.MoreNulls != 18 || r.Met != (Criteria{Trend: true, Swing: true}) || r.Verdict.Notes.Codes() != "not_specific,few_nulls" {
		t.Errorf("%v nulls, %d more, %+v, %v", r.NullRank.N, r.MoreNulls, r.Met, r.Verdict.Notes)
	}
	for i, want := range []struct {
		swing float64
		asFar bool
	}{{0.6, true}, {0.48, true}, {0.25, false}, {-0.1, false}} {
		c := r.Controls[i]
		kit.Near(t, c.Name, c.Effect.Estimate, want.swing, kit.Exact)
		kit.Near(t, c.Diff.Term, c.Diff.Estimate, want.swing-0.5, kit.Exact)
		if c.AsFar != want.asFar {
			t.Errorf("%s: as far is %v", c.Name, c.AsFar)
		}
	}
	kit.Near(t, "McNemar on 10 gains", r.Controls[0].Diff.P, 2.0/1024, kit.Exact)
}

func TestOnlyDirectionsNamedRandomAreNulls(t *testing.T) {
	runs := []run{{"real", 0, ones(10)}, {"real", 1, ones(60)}}
	for k := range 19 {
		runs = append(runs, run{fmt.Sprint("control", k), 1, ones(10)})
	}
	for randoms, want := range map[int]float64{0: 19, 5: 5} {
		for k := range randoms {
			runs[2+k].direction = fmt.Sprint("Random", k)
		}
		r := kit.Must(Dose(sweepOf(100, runs...), rising, byItem()))
		if r.NullRank.N != want || len(r.Controls) != 19-int(want) || (r.Verdict.Verdict == Supported) != (randoms == 0) {
			t.Errorf("%d named random: %v nulls, %s", randoms, r.NullRank.N, r.Verdict.Method)
		}
		for k := range randoms {
			runs[2+k].direction = fmt.Sprint("control", k)
		}
	}
}

// lacking is an outcome that the first k items have lost.
func lacking(k int, outcome func(int) float64) func(int) float64 {
	return func(i int) float64 {
		if i < k {
			return math.NaN()
		}
		return outcome(i)
	}
}

func TestAVerdictMustHoldHoweverMissingOutcomesAreFilled(t *testing.T) {
	half := func(i int) float64 { return float64(i % 2) }
	nearly := func(i int) float64 { return max(half(i), indicator(i == 398)) }
	more := func(i int) float64 { return max(half(i), indicator(i%8 == 0)) } // by 0.125
	for _, c := range []struct {
		name    string
		runs    []run
		verdict string
	}{
		{"a refutation that loses 2 of 400", []run{{"real", 0, half}, {"real", 1, lacking(2, nearly)}}, Refuted},
		{"and one that loses 60", []run{{"real", 0, half}, {"real", 1, lacking(60, nearly)}}, Inconclusive},
		{"unsteered", []run{{"real", 0, lacking(60, half)}, {"real", 1, nearly}}, Inconclusive},
		{"at every dose", []run{{"real", 0, lacking(30, half)}, {"real", 1, lacking(30, nearly)}}, Inconclusive},
		{"in between", []run{{"real", 0, half}, {"real", 1, lacking(60, half)}, {"real", 2, nearly}}, Inconclusive},
		{"below 0", []run{{"real", -2, half}, {"real", -1, lacking(60, half)}, {"real", 0, nearly}}, Inconclusive},
		{"support that loses 4", []run{{"real", 0, half}, {"real", 1, lacking(4, more)}}, Supported},
		{"and support that loses 80", []run{{"real", 0, half}, {"real", 1, lacking(80, more)}}, Inconclusive},
	} {
		for k := range 19 {
			c.runs = append(c.runs, run{fmt.Sprint("random", k), c.runs[0].dose + c.runs[len(c.runs)-1-k].dose, half})
		}
		blank := sweepOf(400, c.runs...)
		outcomes := kit.Must(blank.Numbers("y"))
		tables := map[string]*table.Table{"blank": blank}
		if c.name != "at every dose" { // nothing then shows that those items were run
			tables["dropped"] = blank.Filter(func(i int) bool { return !math.IsNaN(outcomes[i]) })
		}
		for how, sweep := range tables {
			r := kit.Must(Dose(sweep, rising, byItem()))
			if r.Verdict.Verdict != c.verdict || r.Fragile != (c.verdict == Inconclusive) || !r.Verdict.Notes.Has("missing", "unpaired", "gaps") {
				t.Errorf("%s, %s: %s (%s) %v", c.name, how, r.Verdict.Verdict, r.Verdict.Method, r.Verdict.Notes)
			}
		}
	}
}

func TestEquivalenceMustHoldHoweverMissingOutcomesAreFilled(t *testing.T) {
	for lost, want := range map[int]bool{2: true, 60: false} {
		rows := drawn(400, func(i int) [4]float64 {
			y := float64(i % 2)
			return [4]float64{y, y, y, lacking(lost, func(int) float64 { return y })(i)}
		})
		paired := kit.Must(Paired(rows, PairedSpec{Arms: Arms{Outcome: []string{"c", "d"}}, Margin: 0.05}, Defaults()))
		change := kit.Must(DiD(rows, DiDSpec{Outcome: []string{"a", "b", "c", "d"}, Margin: 0.05}, Defaults()))
		level := kit.Must(Mean(rows, MeanSpec{Outcome: "d", Against: new(0.5), Margin: 0.06}, Defaults()))
		for _, test := range []*result.Row{paired.Equivalence, change.Equivalence, level.Equivalence} {
			if (test.P <= 0.05) != want {
				t.Errorf("%d lost: %+v", lost, test)
			}
		}
	}
}

// The limits are statsmodels' Wilson interval for 19 of 60.
func TestItemsThatMoveTheWrongWay(t *testing.T) {
	at := func(dose float64) run {
		return run{"real", dose, func(i int) float64 { return 0.5 + dose*0.1*(indicator(i < 35)-indicator(i >= 41)) }}
	}
	r := kit.Must(Dose(sweepOf(60, at(-1), at(0), at(1)), rising, byItem()))
	kit.Near(t, "share", r.WrongWay.Estimate, 19.0/60, kit.Exact)
	kit.Near(t, "low", r.WrongWay.Low, 0.2130586755, 1e-8)
	kit.Near(t, "rho's p", r.Rho.P, math.NaN(), 0)
}
