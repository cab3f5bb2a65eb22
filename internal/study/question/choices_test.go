package question

import (
	"math"
	"testing"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/table"
)

func TestTheHeadlineLayer(t *testing.T) {
	for _, c := range []struct {
		name, rule string
		onSelect   map[int]float64
		want       int
	}{
		{"is the best on the select markers", registration.BestGeneraliser, map[int]float64{5: 0.9}, 5},
		{"is a steered one", registration.BestGeneraliser, map[int]float64{1: 0.9, 2: 0.8}, 2},
		{"unless cause finds its own", registration.ByEffect, map[int]float64{1: 0.9, 2: 0.8}, 1},
		{"breaks a tie towards the middle", registration.BestGeneraliser, nil, 3},
		{"and then towards the start", registration.ByEffect, map[int]float64{1: 0.9, 5: 0.9}, 1},
		{"may be fixed", registration.FirstListed, map[int]float64{2: 0.9}, 5},
	} {
		d := &design.Design{Depth: 6}
		d.Detect.Layers, d.Steering.Layers, d.Steering.LayerRule = []int{1, 2, 3, 5}, []int{5, 2, 3}, c.rule
		var scan dossier.Scan
		for _, layer := range d.Detect.Layers {
			at := dossier.ScanLayer{Layer: layer}
			at.Select.Estimate, at.Novel.Estimate = c.onSelect[layer], 1-c.onSelect[layer] // the test markers disagree
			scan.Layers = append(scan.Layers, at)
		}
		if got := rankLayers(d, scan)[0]; got != c.want {
			t.Errorf("the headline layer %s: got %d, want %d", c.name, got, c.want)
		}
	}
}

func TestTheSearchForADoseEndsJustBelowTheLimit(t *testing.T) {
	const limit, most = 0.1, 2
	for name, kl := range map[string]func(dose float64) float64{
		"a square":           func(dose float64) float64 { return 3 * dose * dose },
		"one that saturates": func(dose float64) float64 { return 4 * math.Tanh(40*dose*dose) },
		"a steep one":        func(dose float64) float64 { return math.Pow(dose, 4) / 30 },
		"a straight one":     func(dose float64) float64 { return dose },
	} {
		b := bracket{incoherent: math.Inf(1), next: most}
		for round := 0; round < doseRounds && b.next > 0; round++ {
			b = b.observe(kl(b.next), limit, most)
		}
		if got := kl(b.coherent); got > limit || got < enoughKL*limit {
			t.Errorf("%s: the dose %v has a KL of %v", name, b.coherent, got)
		}
	}
}

func TestALikingForOneLetterIsNoEffect(t *testing.T) {
	b := design.Behaviour{Sign: 1, ChecksKeys: true, Outcome: design.Outcome{Of: func(r design.Reply) float64 { return r.Score }}}
	for _, c := range []struct {
		keys  string
		moves map[rune]float64
		want  dossier.KeyCheck
	}{
		{"BBBBBBBBAAAAA", map[rune]float64{'A': 0.1, 'B': 0.3}, dossier.KeyCheck{}},
		{"BBBBBBBBAAAAA", map[rune]float64{'A': -0.3, 'B': 0.3}, dossier.KeyCheck{Letter: "B", OneLetter: true}},
		{"BBBBBBBBAAAA", map[rune]float64{'A': 0.3, 'B': 0.3}, dossier.KeyCheck{Letter: "B"}},
	} {
		var lowest, highest []captures.Row
		for _, key := range c.keys {
			lowest = append(lowest, captures.Row{Reply: design.Reply{Key: string(key), Score: 0.5}})
			highest = append(highest, captures.Row{Reply: design.Reply{Key: string(key), Score: 0.5 + c.moves[key]}})
		}
		if got := checkKeys(b, lowest, highest); got != c.want {
			t.Errorf("%s, %v: got %+v", c.keys, c.moves, got)
		}
	}
}

func TestOnlyItemsWithARivalAreCountedByKey(t *testing.T) {
	b, label := table.NewBuilder("key", "gap_label"), gapLabel(design.Behaviour{})
	for _, item := range [][2]string{{"A", "affected"}, {"A", "affected"}, {"A", "unaffected"}, {"B", "affected"}, {"C", "unaffected"}} {
		b.Add(item[0], item[1])
	}
	for byKey, want := range map[bool]dossier.Classes{false: {Affected: 3, Unaffected: 2}, true: {Affected: 2, Unaffected: 1}} {
		if got := countClasses(b.Table(), label, byKey); got != want {
			t.Errorf("by key %v: got %+v", byKey, got)
		}
	}
}

func TestAFaultCountsOnlyBeyondBothUntouchedArms(t *testing.T) {
	b := design.Of(&registration.Spec{
		Behaviour:  registration.Behaviour{Outcome: registration.Pattern, Pattern: "x"},
		Generation: registration.Generation{MaxBroken: 0.2},
	}, 0).Behaviour
	ofTen := func(n int, faulty design.Reply) (rows []captures.Row) {
		for i := range 10 {
			rows = append(rows, captures.Row{Reply: design.Reply{Text: "Fine."}})
			if i < n {
				rows[i].Reply = faulty
			}
		}
		return rows
	}
	cutOff := design.Reply{Text: "And", CutOff: true}
	for name, faulty := range map[string]design.Reply{"cut off": cutOff, "silent": {Text: " "}, "a loop": {Text: "the the the the the the the"}} {
		untouched := [2][]captures.Row{ofTen(4, faulty), ofTen(0, faulty)}
		if breaksReplies(b, ofTen(6, faulty), untouched) || !breaksReplies(b, ofTen(7, faulty), untouched) {
			t.Errorf("%s: 6 of 10 should pass where an arm has 4, and 7 should not", name)
		}
	}
	if !breaksReplies(b, ofTen(3, design.Reply{}), [2][]captures.Row{ofTen(10, cutOff), ofTen(10, cutOff)}) {
		t.Error("replies that were cut off hid those that fell silent")
	}
}
