// Command calibrate simulates studies with a known truth through the analyses that sbstat ships, and
// prints how often each interval covers and each test or verdict errs, as Markdown.
//
// It exits with status 1 if a shipped method makes a wrong claim, without a note, in over 6.5% of studies,
// or if a note on the data's shape is a false alarm in 10% of them.
package main

import (
	"flag"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"

	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/result"
)

const (
	limit      = 0.065
	alarmLimit = 0.1
)

// shapeNotes are the notes that judge from a sample's shape whether a method can be trusted.
var shapeNotes = []result.Code{"skewed", "heavy_ties"}

// A setting is a way of making data, with the claims that are checked on each study.
type setting struct {
	name  string
	study func(r *rand.Rand) []claim
}

// A kind says what a claim's rate is.
type kind int

const (
	coverage kind = iota // how often an interval holds the truth
	falsity              // how often something false is asserted
	power                // how often something true is
)

// A claim is one study's outcome on one check.
type claim struct {
	name     string
	kind     kind
	happened bool // the interval missed, or the assertion was made
	noted    bool // the user was warned
	alarmed  bool // by a note on the shape of the data, which can be a false alarm
	hard     bool // the data do have that shape
	withheld bool // there was no interval
	shortcut bool // a common method shown for comparison, and not held to the limit
}

// warned reports whether a row has a note on its method. `borderline` does not count: it falls on the
// results nearest to α whatever the method, so it would excuse the very errors that are being counted.
func warned(row result.Row) bool {
	return slices.ContainsFunc(row.Notes, func(n result.Note) bool { return n.Code != "borderline" })
}

func covers(name string, row result.Row, truth float64) claim {
	return claim{
		name: name, happened: truth < row.Low || truth > row.High,
		noted: warned(row), alarmed: row.Notes.Has(shapeNotes...), withheld: math.IsNaN(row.Low),
	}
}

// rejects is a test of a null hypothesis that may be true or false.
func rejects(name string, row result.Row, null bool) claim {
	c := asserts(name, row.P <= 0.05+1e-12, !null)
	c.noted = warned(row)
	return c
}

func asserts(name string, made, right bool) claim {
	c := claim{name: name, kind: falsity, happened: made}
	if right {
		c.kind = power
	}
	return c
}

func (c claim) usual() claim {
	c.shortcut = true
	return c
}

// A tally holds the shares of studies for one claim.
type tally struct {
	claim
	rate, unwarned, alarms, withheld float64
}

func (t tally) missed() bool {
	return t.kind != power && !t.shortcut && t.unwarned > limit || t.criesWolf()
}

// criesWolf reports whether an interval that is calibrated is too often said not to be.
func (t tally) criesWolf() bool {
	return t.kind == coverage && !t.shortcut && !t.hard && t.rate <= limit && t.alarms >= alarmLimit
}

// hardIf marks claims on data of a shape that breaks the method at some size or truth. A sample cannot
// tell those from the ones at which it just holds, so the alarms there are reported and not limited.
func hardIf(hard bool, claims []claim) []claim {
	for k := range claims {
		claims[k].hard = hard
	}
	return claims
}

// simulate runs a setting. Each study's seed comes from the setting's name and its own number.
func simulate(s setting, studies int) []tally {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(s.name)) // a hash never fails
	claims := make([][]claim, studies)
	parallel.For(studies, func(i int) { claims[i] = s.study(rand.New(rand.NewPCG(hash.Sum64(), uint64(i)))) })
	tallies := make([]tally, len(claims[0]))
	for _, study := range claims {
		for k, c := range study {
			t := &tallies[k]
			t.claim = c
			t.rate += bit(c.happened)
			t.unwarned += bit(c.happened && !c.noted)
			t.alarms += bit(c.alarmed)
			t.withheld += bit(c.withheld)
		}
	}
	for k := range tallies {
		t, n := &tallies[k], float64(studies)
		t.rate, t.unwarned, t.alarms, t.withheld = t.rate/n, t.unwarned/n, t.alarms/n, t.withheld/n
	}
	return tallies
}

func (t tally) String() string {
	rate, word := t.rate, map[kind]string{falsity: "false ", power: "power "}[t.kind]
	if t.kind == coverage {
		rate = 1 - t.rate
	}
	text := fmt.Sprintf("%s %s%.1f", t.name, word, 100*rate)
	if t.kind != power && t.rate > limit && t.unwarned < t.rate && !t.shortcut {
		text += fmt.Sprintf(" (unwarned %.1f)", 100*t.unwarned)
	}
	if t.kind == coverage && t.rate <= limit && t.alarms >= 0.005 && !t.shortcut {
		text += fmt.Sprintf(" (alarm in %.0f)", 100*t.alarms)
	}
	if t.withheld >= 0.005 {
		text += fmt.Sprintf(" (none in %.0f)", 100*t.withheld)
	}
	if t.missed() {
		text = "**" + text + "**"
	}
	return text
}

func settings() []setting {
	return slices.Concat(
		aurocSettings(),
		pairedSettings(),
		didSettings(),
		associationSettings(),
		lopsidedSettings(),
		crossedSettings(),
		strataSettings(),
		doseSettings(),
		refuteSettings(), carrySettings(),
		meanSettings(),
		noiseSettings(),
		probeSettings(),
		studySettings(),
		topicSettings(),
	)
}

func main() {
	studies := flag.Int("studies", 2000, "studies in each setting")
	again := flag.Int("again", 20000, "studies in a second run of a setting that missed; 0 for none")
	only := flag.String("only", "", "a pattern for the settings to run")
	flag.Parse()
	pattern, missed := regexp.MustCompile(*only), 0
	fmt.Println("| setting | studies | sbstat, % | usual shortcut, % |\n|---|--:|---|---|")
	for _, s := range settings() {
		if !pattern.MatchString(s.name) {
			continue
		}
		n := *studies
		tallies := simulate(s, n)
		if *again > 0 && slices.ContainsFunc(tallies, tally.missed) {
			n = *again
			tallies = simulate(s, n)
		}
		cells := map[bool]string{}
		for _, t := range tallies {
			if cells[t.shortcut] != "" {
				cells[t.shortcut] += "; "
			}
			cells[t.shortcut] += t.String()
			missed += int(bit(t.missed()))
		}
		fmt.Printf("| %s | %d | %s | %s |\n", s.name, n, cells[false], cells[true])
	}
	if missed > 0 {
		fmt.Fprintf(os.Stderr, "calibrate: %d claims, in bold, are wrong without a note in over %.1f%% of studies, "+
			"or get a false alarm in %.0f%%\n",
			missed, 100*limit, 100*alarmLimit)
		os.Exit(1)
	}
}
