package analysis

import (
	"strings"
	"testing"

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
	jitter := func(i int) float64 { return 0.01 * float64(i%8-4) }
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
		{"one direction too few", twoDoses(200, 0, first(10, 1), 18, none), "", 0, Inconclusive, "too few random"},
		{"random directions do as well", twoDoses(200, 0, first(40, 1), 19, first(40, 1)), "", 0, Inconclusive, "does not stand out"},
		{"a swing just short", twoDoses(200, 0, first(9, 1), 19, none), "", 0, Inconclusive, "falls short"},
		{"Tango needs one change", twoDoses(200, 0, first(1, 1), 0, none), "", 0, Refuted, ""},
		{"nothing ever changes", twoDoses(400, 0, none, 0, none), "", 0, Inconclusive, "may not have been applied"},
		{"t on nine changes", twoDoses(200, 0.5, first(9, 0.01), 0, none), "", 0, Inconclusive, "9 non-zero"},
		// ln(0.025)/ln(0.95) is 71.9.
		{"t on 72 items", twoDoses(72, 0.5, jitter, 0, none), "", 0, Refuted, ""},
		{"t on 71 items", twoDoses(71, 0.5, jitter, 0, none), "", 0, Inconclusive, "needs 72"},
		{"t on 50 clusters", twoDoses(200, 0.5, jitter, 0, none), "cluster", 0, Inconclusive, "50 clusters"},
		{"the observed range beyond [0, 1]", twoDoses(16, 5, jitter, 0, none), "", 0.05, Refuted, ""},
		{"BCa sees the skew", twoDoses(90, 0.04, skewed, 0, none), "", 0, Inconclusive, "BCa"},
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

func TestARefutationSaysWhatItsEndsHide(t *testing.T) {
	for want, outcome := range map[string]func(item, dose int) bool{
		"":             func(item, dose int) bool { return item < 100+dose },
		"not_monotone": func(item, dose int) bool { return item < 100 && dose != 1 },
		"floor":        func(item, dose int) bool { return item < 2+dose },
	} {
		var items, doses, y []float64
		for i := range 600 {
			items, doses, y = append(items, float64(i/3)), append(doses, float64(i%3)), append(y, indicator(outcome(i/3, i%3)))
		}
		sweep := table.New(nil, table.NumberColumn("item", items), table.NumberColumn("dose", doses), table.NumberColumn("y", y))
		o := Defaults()
		o.Item = []string{"item"}
		got := kit.Must(Dose(sweep, DoseSpec{Outcome: "y", Dose: "dose", Expect: stats.Less}, o)).Verdict
		if got.Verdict != Refuted || got.Notes.Codes() != want {
			t.Errorf("%s with %v, want refuted with %q", got.Verdict, got.Notes, want)
		}
	}
}
