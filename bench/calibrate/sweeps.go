package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/result"
)

func sweepFlags(expected float64) string {
	if expected < 0 {
		return "--outcome y --dose dose --item item --expect decrease"
	}
	return "--outcome y --dose dose --item item --expect increase"
}

const directions = "--direction direction=real"

// A sweep steers a 0/1 outcome along a real direction at 7 doses, and along the others at both ends. Each item has a
// slope of its own in each direction, which moves it without moving the mean.
type sweep struct {
	randoms, controls int
	spread            float64 // of the random directions' true swings; the real one's is then drawn in the same way
	flags             string
}

func sweepDesigns() (designs []design) {
	grouped := []layout{clusters(12, 10), unequal, twoWay}
	for _, d := range []struct {
		name string
		sweep
		swings  []float64
		layouts []layout
	}{
		{"19 random directions", sweep{randoms: 19}, at(0, -0.05, -0.15), sizes(40)},
		{"19 random directions", sweep{randoms: 19}, at(0, -0.15), grouped[:1]},
		{"a control", sweep{1, 1, 0, "--nulls rand*"}, at(0, -0.05, -0.15), and(grouped, items(300))},
		{"19 random directions as strong", sweep{randoms: 19, spread: 0.15}, at(0), sizes(100)},
		{"5 random directions as strong and 14 controls", sweep{5, 14, 0.15, ""}, at(0), sizes(100)},
	} {
		designs = append(designs, over("dose: 0/1 at 7 doses; "+d.name, d.layouts, d.swings, d.study)...)
	}
	return designs
}

func (d sweep) study(s *study, l layout) {
	const slope = 0.25
	items, truth := l.draw(s, 2+d.randoms+d.controls), s.effect+d.spread*s.NormFloat64()
	s.start(l.ids()+"item direction dose", "y")
	for direction := -d.controls; direction <= d.randoms; direction++ {
		swing, doses := d.spread*s.NormFloat64()*bit(direction > 0), at(-3, 3)
		if direction == 0 {
			swing, doses = truth, at(-3, -2, -1, 0, 1, 2, 3)
		}
		for _, dose := range doses {
			tilt := slope * dose / 3
			cut := quantile(0.5+dose*swing/6) * math.Hypot(1, tilt)
			for _, it := range items {
				y := bit(it.z[0]+tilt*it.z[1+d.controls+direction] < cut)
				s.add(it.cluster, it.topic, it.i, float64(direction), dose, y)
			}
		}
	}
	p := s.run("dose", sweepFlags(-1), directions, d.flags, l.flag)
	if d.randoms+d.controls >= 19 {
		p.tests("null_rank", s.effect < 0).says("verdict", "supported", s.effect < 0)
	}
	if d.spread > 0 {
		p.covers("swing", truth)
		return
	}
	p.estimates("swing", truth, 0).estimates("trend", truth/6, 0).covers("mean @3", 0.5+truth/2).
		tests("rho", truth < 0).says("verdict", "refuted", truth == 0)
	if d.controls > 0 {
		p.estimates("control", 0, 0).estimates("control_diff", -truth, 0)
	}
}

// verdictDesigns sets traps for the rules of a verdict.
func verdictDesigns() (designs []design) {
	for _, d := range []struct {
		name    string
		n       int
		sought  float64
		doses   int
		flags   string
		outcome func(s *study, ease, dose float64) float64 // ease is uniform
	}{
		{"a peak between level ends", 300, 0.05, 5, "", func(s *study, ease, dose float64) float64 {
			return bit(cdf(blend(0.994, quantile(ease), s.NormFloat64())) < 0.5+s.effect*bit(dose == 2))
		}},
		{"a still probability with rare jumps", 80, 0.05, 2, "--applied", func(s *study, ease, dose float64) float64 {
			return max(0.02, dose*bit(ease < s.effect/0.98))
		}},
		{"harmed replies lose their outcome", 300, -0.15, 2, "", func(s *study, ease, dose float64) float64 {
			return lostIf(ease < -s.effect*dose, noisy(s, ease, 0.7))
		}},
		{"2% of outcomes are lost at random", 600, -0.05, 2, "", func(s *study, ease, dose float64) float64 {
			return lostIf(s.Float64() < 0.02, noisy(s, ease, 0.7+s.effect*dose))
		}},
	} {
		designs = append(designs, over("dose: "+d.name, sizes(d.n), at(0, d.sought), func(s *study, _ layout) {
			s.start("item dose", "y")
			for i := range d.n {
				ease := s.Float64()
				for dose := range d.doses {
					s.add(float64(i), float64(dose), d.outcome(s, ease, float64(dose)))
				}
			}
			s.run("dose", sweepFlags(d.sought), d.flags).says("verdict", "refuted", s.effect == 0)
			if d.doses == 2 && d.flags == "" {
				s.run("paired", "--outcome y --arm dose=0,1 --item item --margin 0.05").
					tests("equivalence", s.effect == 0)
			}
		})...)
	}
	return slices.Concat(designs,
		over("dose: a behaviour of 2% is abolished", sizes(400), at(-0.02), func(s *study, l layout) {
			s.start("item dose", "y")
			for _, it := range l.draw(s, 1) {
				s.add(it.i, 0, bit(cdf(it.z[0]) < -s.effect))
				s.add(it.i, 1, 0)
			}
			s.run("dose", sweepFlags(-1)).says("verdict", "refuted", false)
		}),
		over("dose: some items move the wrong way", and(sizes(60), clusters(12, 10), unequal, twoWay), at(0.5, 2),
			func(s *study, l layout) {
				s.start(l.ids()+"item dose", "y")
				for _, it := range l.draw(s, 1) {
					s.add(it.cluster, it.topic, it.i, 0, 0)
					s.add(it.cluster, it.topic, it.i, 1, s.effect+it.z[0])
				}
				s.run("dose", sweepFlags(1), "--margin 0.1", l.flag).covers("wrong_way", cdf(-s.effect))
			}),
		over("dose: replies that would have gained lose their outcome", sizes(60), at(0, -0.3), lostGains),
		over("paired: 20% of outcomes are lost at random", []layout{items(40), clusters(12, 10)},
			at(0, -0.05), lostAtRandom),
		over("dose: the best of 2 layers with --adjust", sizes(15), at(0, -1), layers),
		over("paired: the best of 6 arms with --adjust", sizes(40), at(0, 1), manyArms),
	)
}

// noisy is a 0/1 outcome with that mean, which differs from run to run on about one item in 30.
func noisy(s *study, ease, mean float64) float64 {
	return bit(cdf(blend(0.997, quantile(ease), s.NormFloat64())) < mean)
}

func lostIf(lost bool, y float64) float64 {
	if lost {
		return missing
	}
	return y
}

// lostGains hides the gains along the real direction when they balance its losses.
func lostGains(s *study, l layout) {
	s.start("item direction dose", "y")
	for _, it := range l.draw(s, 2) {
		before, after := flips(0.15).draw(s.effect, it.z[0], it.z[1])
		s.add(it.i, 0, 0, before)
		s.add(it.i, 0, 1, lostIf(after > before && s.effect == 0, after))
		for direction := range 19 {
			s.add(it.i, float64(direction+1), 1, math.Abs(before-bit(s.Float64() < 0.03)))
		}
	}
	s.run("dose", sweepFlags(-1), directions).says("verdict", "supported", s.effect < 0)
}

// lostAtRandom has three epochs of each item in each arm.
func lostAtRandom(s *study, l layout) {
	s.start(l.ids()+"item arm", "y")
	for _, it := range l.draw(s, 2) {
		before, after := confident.draw(s.effect, it.z[0], it.z[1])
		for range 3 {
			s.add(it.cluster, it.topic, it.i, 0, lostIf(s.Float64() < 0.2, bit(s.Float64() < before)))
			s.add(it.cluster, it.topic, it.i, 1, lostIf(s.Float64() < 0.2, bit(s.Float64() < after)))
		}
	}
	s.run("paired", "--outcome y --arm arm=0,1 --item item --repeats mean --margin 0.05", l.flag).
		estimates("diff", s.effect, 0).covers("mean 1", confident.before+s.effect).tests("equivalence", s.effect == 0)
}

// layers has 39 random directions at each layer, as strong as the real one is but for the effect.
func layers(s *study, l layout) {
	s.start("layer item direction dose", "y")
	for layer := range 2 {
		for direction := range 40 {
			swing := 0.3*s.NormFloat64() + s.effect*bit(direction == 0)
			for i := range l.sizes[0] {
				s.add(float64(layer), float64(i), float64(direction), 1, swing+0.2*s.NormFloat64())
				if direction == 0 {
					s.add(float64(layer), float64(i), 0, 0, 0)
				}
			}
		}
	}
	p := s.run("dose", sweepFlags(-1), directions, "--margin 0.1 --by layer --adjust holm")
	c, _ := p.claim("verdict", "supported")
	c.asserts(slices.ContainsFunc(p.rows, func(r result.Row) bool { return r.Verdict == "supported" }), s.effect < 0)
}

// manyArms counts a study as wrong if any of its adjusted p is significant. Its changes are skewed, which tells most
// far out in the tail.
func manyArms(s *study, l layout) {
	s.start("item arm", "y")
	for _, it := range l.draw(s, 7) {
		s.add(it.i, 0, it.z[0])
		for arm := 1; arm <= 6; arm++ {
			_, after := lognormal.draw(s.effect, it.z[arm], it.z[0])
			s.add(it.i, float64(arm), after)
		}
	}
	for _, method := range []string{"holm", "bh"} {
		p := s.run("paired", "--outcome y --arm arm=0 --item item --adjust", method)
		c, _ := p.claim("diff", "p_adjusted")
		c.asserts(slices.ContainsFunc(p.rows, func(r result.Row) bool {
			return r.Statistic == "diff" && significant(r.PAdjusted)
		}), s.effect > 0)
	}
}

func nullDesigns() []design {
	ranked := design{"null: 39 random directions with ties", at(0, 3), func(s *study) {
		s.start("direction", "y")
		for direction := range 40 {
			s.add(float64(direction), math.Round(10*(s.NormFloat64()+s.effect*bit(direction == 0))))
		}
		for _, tail := range []string{"two-sided", "greater"} {
			s.run("null", "--value y", directions, "--alternative", tail).tests("null_rank", s.effect > 0)
		}
	}}
	name, layouts := fmt.Sprint("null: a control; ", confident.name), []layout{items(40), clusters(12, 10), twoWay}
	return append(over(name, layouts, at(0, -0.05), func(s *study, l layout) {
		s.start(l.ids()+"item direction", "y")
		for _, it := range l.draw(s, 2) {
			own, other := confident.draw(s.effect, it.z[0], it.z[1])
			s.add(it.cluster, it.topic, it.i, 0, own)
			s.add(it.cluster, it.topic, it.i, 1, s.Float64())
			s.add(it.cluster, it.topic, it.i, control, other)
		}
		s.run("null", "--value y --item item --nulls rand*", directions, l.flag).
			covers("control", confident.before+s.effect).estimates("control_diff", s.effect, 0)
	}), ranked)
}
