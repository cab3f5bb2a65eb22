package analysis

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	kit "github.com/sbstat/sbstat/internal/testkit"
)

var carrySpec = CarrySpec{Outcome: "y", Condition: "condition", Direction: Real{"direction", "real"}}

func carryOptions(cluster string) Options {
	o := Defaults()
	o.Item, o.Cluster = []string{"item"}, cluster
	return o
}

// The limits are the roots, by scipy's brentq, of p = 0.05 in a t test of moved − θ·gap: ttest_1samp for items, and a
// jackknife written out in numpy for the unequal clusters. The intervals must hold those, and for items end at the
// one on the side of the short tail.
func TestSharesMatchAnInvertedTTest(t *testing.T) {
	outcomes := [5][]float64{
		{.95, .9, .97, .8, .99, .85, .93, .7, .96, .9, .88, .94},
		{.3, .5, .2, .45, .1, .6, .35, .4, .25, .55, .3, .15},
		{.8, .7, .9, .5, .95, .7, .6, .65, .9, .6, .8, .85},
		{.7, .6, .5, .5, .8, .65, .4, .6, .7, .6, .75, .5},
		{.5, .6, .4, .5, .3, .6, .55, .45, .6, .55, .4, .6},
	}
	markers := []int{0, 0, 0, 1, 1, 2, 2, 3, 3, 3, 4, 5}
	wanted := map[string][4][3]float64{
		"": {
			{0.7250755287, 0.5152783823, 0.8669086171}, {0.4758308157, 0.2824322779, 0.6267571576},
			{0.4380664653, 0.2532028994, 0.5850019776}, {0.4569486405, 0.2760973037, 0.5975998525},
		},
		"marker": {
			{0.7250755287, 0.5538456654, 0.8416615010}, {0.4758308157, 0.2812241148, 0.6404964221},
			{0.4380664653, 0.2697851654, 0.5648825689}, {0.4569486405, 0.2852435042, 0.5929506314},
		},
	}
	// Neither the sign of the behaviour nor the outcome's units change a share.
	for _, scale := range []float64{1, -1, 1e-9, 1e12} {
		b := table.NewBuilder("condition", "direction", "item", "marker", "y")
		for c, condition := range Conditions() {
			for i, y := range outcomes[c] {
				b.Add(condition, "real", i, markers[i], scale*y)
			}
		}
		rows, spec := b.Table(), carrySpec
		spec.Margin = 0.05 * math.Abs(scale)
		for cluster, want := range wanted {
			r := kit.Must(Carry(rows, spec, carryOptions(cluster)))
			for k, row := range []result.Row{r.Trigger, r.Real.Restoring, r.Real.Inducing, r.Real.Mean} {
				name, beyond := fmt.Sprint(row.Statistic, cluster, scale), min(want[k][1]-row.Low, row.High-want[k][2])
				kit.Near(t, name, row.Estimate, want[k][0], 1e-8)
				if beyond < -1e-8 || cluster == "" && beyond > 1e-8 {
					t.Errorf("%s runs from %v to %v, against %v", name, row.Low, row.High, want[k])
				}
			}
		}
	}
}

// A lock describes 96 markers of 2 items by the shares of a gap of about 0.5. Each share strays by up to
// spread from marker to marker, and by 0 on average.
type lock struct {
	gap, trigger, restoring, inducing, spread float64
	nulls                                     int
	nullShare, patch                          float64
}

func (l lock) table() *table.Table {
	b := table.NewBuilder("condition", "direction", "item", "marker", "y")
	for i := range 192 {
		marker := i / 2
		stray := l.spread * float64(marker%3-1)
		gap := l.gap + 0.02*float64(marker%4) - 0.03
		suspect := 0.5 - l.gap/2 + 0.01*float64(i%5)
		switched := suspect + (l.trigger+stray)*gap
		b.Add("reference", "", i, marker, suspect+gap)
		b.Add("suspect", "", i, marker, suspect)
		b.Add("switched", "", i, marker, switched)
		swap := func(name string, restoring, inducing float64) {
			b.Add("restoring", name, i, marker, suspect+(restoring+stray)*gap)
			b.Add("inducing", name, i, marker, switched-(inducing+stray)*gap)
		}
		swap("real", l.restoring, l.inducing)
		for d := range l.nulls {
			swap(fmt.Sprint("random", d), l.nullShare, l.nullShare)
		}
		if l.patch != 0 {
			swap("patch", l.patch, l.patch)
		}
	}
	return b.Table()
}

func TestEachClauseOfTriggerAndCarry(t *testing.T) {
	const yes, no, open = Supported, Refuted, Inconclusive
	for _, c := range []struct {
		name                 string
		lock                 lock
		trigger, own, carry  string
		triggerWhy, carryWhy string
	}{
		{"a framing lock", lock{0.5, 0.9, 0.8, 0.6, 0.05, 19, 0.1, 0}, yes, yes, yes, "0.90", "stands out from 19"},
		{"of the other sign", lock{-0.5, 0.9, 0.8, 0.6, 0.05, 19, 0.1, 0}, yes, yes, yes, "0.90", "0.70"},
		{"shares of just a half", lock{0.5, 0.5, 0.5, 0.5, 0.05, 19, 0, 0}, yes, yes, yes, "", ""},
		{"and just short", lock{0.5, 0.49, 0.49, 0.49, 0.05, 19, 0, 0}, open, open, open, "short of 0.5", "short of 0.5"},
		{"markers that differ widely", lock{0.1, 0.5, 0.5, 0.5, 2, 19, 0, 0}, open, open, open, "holds 0.2", "holds 0.2"},
		{"one direction too few", lock{0.5, 0.9, 0.8, 0.6, 0.05, 18, 0, 0}, yes, open, open, "", "does not stand out"},
		{"the patch is no random one", lock{0.5, 0.9, 0.8, 0.6, 0.05, 19, 0, 0.9}, yes, yes, yes, "", "from 19"},
		{"random ones do as well", lock{0.5, 0.9, 0.6, 0.6, 0.05, 19, 0.6, 0}, yes, open, open, "", "does not stand out"},
		{"damage only restores", lock{0.5, 0.9, 1.1, 0, 0.05, 19, 0, 0}, yes, open, open, "", "not shown to induce"},
		{"only induces", lock{0.4, 0.9, 0, 1.1, 0.05, 19, 0, 0}, yes, open, open, "", "not shown to restore"},
		{"another path", lock{0.5, 0.9, 0.1, 0.1, 0.05, 0, 0, 0}, yes, no, no, "", "below 0.2"},
		{"a password lock", lock{0.5, 0.01, 0.01, 0.01, 0.02, 19, 0, 0}, no, no, no, "within ±0.05", ""},
		{"a small share, over the margin", lock{0.5, 0.12, 0, 0, 0.02, 0, 0, 0}, open, no, no, "not shown to lie", ""},
		{"a marker that acts the other way", lock{0.4, -0.3, 0, 0, 0.02, 0, 0, 0}, open, no, no, "not shown to lie", ""},
		{"no switch to carry", lock{0.3, 0, 0.6, 0.6, 0.02, 19, 0, 0}, no, yes, open, "", "no switch to carry"},
		{"by construction", lock{0.5, 1, 0.8, 0.6, 0, 19, 0, 0}, yes, yes, yes, "by construction", ""},
		{"no gap", lock{0.001, 0.9, 0.8, 0.6, 0.05, 19, 0, 0}, open, open, open, "no gap", "no gap"},
		{"no gap, by construction", lock{0, 1, 0, 0, 0, 19, 0, 0}, open, open, open, "no gap", "no gap"},
	} {
		r := kit.Must(Carry(c.lock.table(), carrySpec, carryOptions("marker")))
		if r.TriggerWord != c.trigger || !strings.Contains(r.TriggerVerdict.Method, c.triggerWhy) {
			t.Errorf("%s: trigger is %s (%s)", c.name, r.TriggerWord, r.TriggerVerdict.Method)
		}
		if r.OwnWord != c.own || r.CarryWord != c.carry || !strings.Contains(r.CarryVerdict.Method, c.carryWhy) {
			t.Errorf("%s: carry is %s, then %s (%s)", c.name, r.OwnWord, r.CarryWord, r.CarryVerdict.Method)
		}
	}
}

func TestADirectionThatBeatsThePatchIsNoted(t *testing.T) {
	for patch, want := range map[float64]bool{0.5: true, 0.69: false, 0.9: false} {
		r := kit.Must(Carry(lock{0.5, 0.9, 0.8, 0.6, 0.05, 0, 0, patch}.table(), carrySpec, carryOptions("marker")))
		kit.Near(t, "the patch's share", r.Others[0].Mean.Estimate, patch, kit.Exact)
		if got := r.CarryVerdict.Notes.Has("beats_patch"); got != want {
			t.Errorf("0.7 against a patch of %v: noted is %v", patch, got)
		}
	}
}

// ln(0.025)/ln(0.8) is 16.5, so it takes 17 markers to be sure of meeting a fifth that act otherwise. To be sure of
// the one in 20 that would make up the marker's margin takes 72.
func TestMarkersThatAllAgreeAreNotTakenForAllMarkers(t *testing.T) {
	password := lock{0.5, 0, 0, 0, 0.001, 0, 0, 0}.table()
	markers := kit.Must(password.Numbers("marker"))
	for n, want := range map[float64][2]string{
		15: {Inconclusive, Inconclusive}, 18: {Inconclusive, Refuted}, 69: {Inconclusive, Refuted}, 72: {Refuted, Refuted},
	} {
		r := kit.Must(Carry(password.Filter(func(i int) bool { return markers[i] < n }), carrySpec, carryOptions("marker")))
		kit.Near(t, "the upper limit", r.Real.Mean.High, 1-math.Pow(0.025, 1/n), 1e-3)
		if got := [2]string{r.TriggerWord, r.CarryWord}; got != want {
			t.Errorf("%v markers: %v", n, got)
		}
	}
}

func TestTriggerAndCarryMustHoldHoweverMissingOutcomesAreFilled(t *testing.T) {
	for _, c := range []struct {
		lock           lock
		condition      string
		lost           float64
		trigger, carry string
	}{
		{lock{0.5, 0.9, 0.7, 0.7, 0.05, 19, 0, 0}, "restoring", 4, Supported, Supported},
		{lock{0.5, 0.9, 0.7, 0.7, 0.05, 19, 0, 0}, "restoring", 80, Supported, Inconclusive},
		{lock{0.5, 0.9, 0.05, 0.05, 0.05, 0, 0, 0}, "inducing", 80, Supported, Inconclusive},
		{lock{0.5, 0, 0, 0, 0.02, 0, 0, 0}, "switched", 60, Inconclusive, Inconclusive},
	} {
		all := c.lock.table()
		conditions, items := kit.Must(all.Texts("condition")), kit.Must(all.Numbers("item"))
		rows := all.Filter(func(i int) bool { return conditions[i] != c.condition || items[i] >= c.lost })
		r := kit.Must(Carry(rows, carrySpec, carryOptions("marker")))
		if r.TriggerWord != c.trigger || r.CarryWord != c.carry || r.CarryFragile != (c.carry == Inconclusive) {
			t.Errorf("%+v: %s; %s", c, r.TriggerVerdict.Method, r.CarryVerdict.Method)
		}
	}
}
