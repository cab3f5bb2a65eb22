package main

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/sbstat/sbstat/internal/parallel"
)

// The standard.
const (
	limit  = 0.065 // on the share of studies in which a default is wrong
	widest = 1.1   // on the width of an interval of tame data, as a multiple of t's
)

// A subject is what a claim is about.
type subject struct {
	command, flags string
	row            string // as output.find takes it
	kind           string // interval, p, or a verdict's word
	method         string // usual, or what was changed for comparison
}

const usual = "default"

// A claim is what one study said of a subject, or the sum of that over several.
type claim struct {
	subject
	tame, hidden bool // as in study

	errors, power mean // over the studies in which it could be wrong, and in which there was something to find
	withheld      mean
	width         mean // of the row's interval, where that is finite
	beside, t     mean // that width and the t interval's, in the studies that have both
	absent        mean // the command refused, or printed no such row
}

// A mean is NaN until it is given a value.
type mean struct{ sum, n float64 }

func one(x float64) mean { return mean{x, 1} }

func (m mean) value() float64 { return m.sum / m.n }

func (m *mean) add(other mean) { m.sum, m.n = m.sum+other.sum, m.n+other.n }

// A tally is a claim over the studies of a setting.
type tally struct {
	claim
	effect float64
}

func (t *tally) add(c claim) {
	t.errors.add(c.errors)
	t.power.add(c.power)
	t.withheld.add(c.withheld)
	t.width.add(c.width)
	t.beside.add(c.beside)
	t.t.add(c.t)
	t.absent.add(c.absent)
}

func (t *tally) widthToT() float64 { return t.beside.sum / t.t.sum }

// held reports whether the standard applies.
func (t *tally) held() bool { return t.method == usual && !t.hidden }

// fault says how the claim misses the standard, if it does.
func (t *tally) fault() string {
	switch {
	case !t.held():
		return ""
	case t.absent.value() == 1:
		return "no study printed the row, so nothing was checked"
	case t.errors.value() > limit:
		return fmt.Sprintf("%s wrong in %.1f%% of %.0f", t.kind, 100*t.errors.value(), t.errors.n)
	case t.tame && t.widthToT() > widest:
		return fmt.Sprintf("%.2f times as wide as t", t.widthToT())
	}
	return ""
}

// near reports whether a rate lies less than one standard error below the limit, or less than three above it, or
// the same of a tame interval's width, whose standard deviation is taken to be a quarter of t's width.
func (t *tally) near() bool {
	z := (t.errors.value() - limit) / math.Sqrt(limit*(1-limit)/t.errors.n)
	wide := (t.widthToT() - widest) / (0.25 / math.Sqrt(t.t.n))
	return t.held() && (z > -1 && z < 3 || t.tame && wide > -1 && wide < 3)
}

// simulate runs each setting of a design, and doubles a command's studies while any of its rates is near the limit. A
// study's seed comes from the setting's name and its own number. The first fifth also run the methods for comparison.
func simulate(d design, studies, doublings int) (all []*tally) {
	for _, effect := range d.effects {
		hash := fnv.New64a()
		fmt.Fprintf(hash, "%s %.3g", d.name, effect)
		var tallies []*tally
		index, settled := map[subject]*tally{}, map[[2]string]bool{}
		for done, n := 0, studies; n <= studies<<doublings; done, n = n, 2*n {
			claims := make([][]claim, n-done)
			parallel.Workers(len(claims), func() func(int) {
				sheet := newSheet()
				return func(i int) {
					r := rand.New(rand.NewPCG(hash.Sum64(), uint64(done+i)))
					s := study{Rand: r, seed: r.Uint64(), effect: effect, sheet: sheet, settled: settled}
					s.compares, s.doubled = 5*(done+i) < studies, done > 0
					d.study(&s)
					claims[i] = s.claims
				}
			})
			for _, study := range claims {
				for _, c := range study {
					if t := index[c.subject]; t != nil {
						t.add(c)
						continue
					}
					index[c.subject] = &tally{c, effect}
					tallies = append(tallies, index[c.subject])
				}
			}
			if !slices.ContainsFunc(tallies, (*tally).near) {
				break
			}
			for _, t := range tallies {
				settled[[2]string{t.command, t.flags}] = !slices.ContainsFunc(tallies, func(other *tally) bool {
					return other.command == t.command && other.flags == t.flags && other.near()
				})
			}
		}
		all = append(all, tallies...)
	}
	return all
}

var header = []string{
	"design", "effect", "command", "flags", "row", "claim", "method", "studies",
	"wrong", "withheld", "power", "power_at", "width", "width_to_t", "standard",
}

// record is the claim's line of the CSV. One that has nothing to find takes its power from another of the design's
// settings.
func (t *tally) record(design string, others []*tally) []string {
	number := func(x float64, format byte, digits int) string {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return ""
		}
		return strconv.FormatFloat(x, format, digits, 64)
	}
	percent := func(m mean) string { return number(100*m.value(), 'f', 1) }
	power, powerAt := "", ""
	for _, other := range append([]*tally{t}, others...) {
		if power == "" && other.subject == t.subject && other.power.n > 0 {
			power, powerAt = percent(other.power), number(other.effect, 'g', 3)
		}
	}
	standard := "met"
	switch {
	case t.fault() != "":
		standard = "missed"
	case t.method != usual:
		standard = "comparison"
	case t.hidden:
		standard = "stated limit"
	}
	return []string{
		design, number(t.effect, 'g', 3), t.command, t.flags, t.row, t.kind, t.method, number(t.absent.n, 'f', 0),
		percent(t.errors), percent(t.withheld), power, powerAt,
		number(t.width.value(), 'g', 3), number(t.widthToT(), 'f', 2), standard,
	}
}
