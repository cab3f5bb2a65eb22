package main

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/result"
)

// wrongIn is a design whose one row has the interval [0, 1], and a truth outside it in that share of studies.
func wrongIn(share float64, method, row string) design {
	return design{"a coin", at(0), func(s *study) {
		p := printout{study: s, method: method, rows: []result.Row{{Statistic: "mean", High: 1}}}
		p.covers(row, 0.5+bit(s.Float64() < share))
	}}
}

func TestWhatMissesTheStandard(t *testing.T) {
	for name, c := range map[string]struct {
		design
		fault string
	}{
		"a sound default":   {wrongIn(0.02, usual, "mean"), ""},
		"a wrong default":   {wrongIn(0.2, usual, "mean"), "interval wrong in"},
		"a named method":    {wrongIn(0.2, "--ci t", "mean"), ""},
		"a row that's gone": {wrongIn(0, usual, "swing"), "no study printed"},
		"a wide interval": {design{"wide", at(0), func(s *study) {
			s.tame = true
			p := printout{study: s, method: usual, rows: []result.Row{{Statistic: "mean", High: 1.2}}}
			p.t = &printout{rows: []result.Row{{Statistic: "mean", High: 1}}}
			p.covers("mean", 0.5)
		}}, "1.20 times"},
	} {
		got := simulate(c.design, 1000, 3)[0]
		if fault := got.fault(); !strings.HasPrefix(fault, c.fault) || (fault == "") != (c.fault == "") {
			t.Errorf("%s: the fault is %q", name, fault)
		}
		if got.errors.n != 1000 {
			t.Errorf("%s is far from the limit, but had %v studies", name, got.errors.n)
		}
	}
}

func TestARateNearTheLimitGetsMoreStudies(t *testing.T) {
	if got := simulate(wrongIn(limit+0.004, usual, "mean"), 1000, 3)[0]; got.errors.n == 1000 {
		t.Errorf("a rate of %v was not run again", got.errors.value())
	}
}

// A command's new interval or p needs a design, and so does its handling of crossed clusters.
func TestEveryIntervalAndPIsChecked(t *testing.T) {
	t.Chdir("../..")
	printed, checked, names := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, d := range designs() {
		if names[d.name] {
			t.Errorf("two designs are named %q", d.name)
		}
		names[d.name] = true
		if strings.Contains(d.name, "resampled") { // slow to load, and they print no other rows
			continue
		}
		s := study{Rand: rand.New(rand.NewPCG(1, 1)), effect: d.effects[0], sheet: newSheet()}
		d.study(&s)
		for _, p := range s.printed {
			printed[p.command+" with two ways"] = true
			for _, row := range p.rows {
				if row.Statistic != "verdict" { // which repeats the numbers of another row
					printed[p.command+" "+row.Statistic+" interval"] = printed[p.command+" "+row.Statistic+" interval"] || !math.IsNaN(row.Low)
					printed[p.command+" "+row.Statistic+" p"] = printed[p.command+" "+row.Statistic+" p"] || !math.IsNaN(row.P)
				}
			}
		}
		for _, c := range s.claims {
			checked[c.command+" "+strings.Fields(c.row)[0]+" "+c.kind] = true
			if strings.Contains(c.flags, twoWay.flag) {
				checked[c.command+" with two ways"] = true
			}
		}
	}
	for what, is := range printed {
		if is && !checked[what] {
			t.Errorf("no design checks %s", what)
		}
	}
}

func BenchmarkOneStudyOfEachSetting(b *testing.B) {
	b.Chdir("../..")
	for _, d := range designs() {
		simulate(d, b.N, 0)
	}
}
