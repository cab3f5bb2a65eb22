package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A change draws an item's outcome before and after from two standard normal values, so that the mean moves by e.
type change struct {
	name   string
	before float64 // the mean
	scale  string  // the flag that gives it, if the outcome needs one
	tame   bool
	rare   float64               // the size of the few changes that make the effect, if the others look normal
	vary   func(s *study) change // if set, gives the change for one study
	draw   func(e, u, v float64) (before, after float64)
}

func (c change) in(s *study) change {
	if c.vary == nil {
		return c
	}
	return c.vary(s)
}

// flips is a 0/1 outcome. Beyond those that make the effect, a share of the items gains and as many lose.
func flips(churn float64) change { return flipsFrom(0.5, churn) }

func flipsFrom(before, churn float64) change {
	return change{name: fmt.Sprintf("0/1 with %v%% moving each way", 100*churn), before: before,
		vary: func(s *study) change { return flipsFrom(nearby(s, before), churn) },
		draw: func(e, u, v float64) (float64, float64) {
			gain, loss := churn+max(e, 0), churn+max(-e, 0)
			switch p := cdf(u); {
			case p < gain:
				return 0, 1
			case p > 1-loss:
				return 1, 0
			}
			still := bit(cdf(v) < (before-loss)/(1-gain-loss))
			return still, still
		}}
}

// shifts is an outcome without a scale, whose changes have the shape of spread, which has mean 0.
func shifts(name string, spread func(u float64) float64) change {
	return change{name: name, tame: name == "normal",
		draw: func(e, u, v float64) (float64, float64) { return v, v + spread(u) + e }}
}

// collapses is a probability that falls to 0 on enough items to make the effect, and jitters on the rest.
func collapses(name string, jitter float64) change {
	return change{name: name, before: 0.9, rare: -0.9 * bit(jitter > 0),
		draw: func(e, u, v float64) (float64, float64) {
			return 0.9, (0.9 + jitter*math.Tanh(v)) * bit(cdf(u) > -e/0.9)
		}}
}

// jumps is a score from 0 to 4 that rises to 100 on enough items to make the effect.
func jumps(name, scale string) change {
	return change{name: name, before: 2, scale: scale, rare: 98, draw: func(e, u, v float64) (float64, float64) {
		before, p := math.Floor(5*cdf(v)), cdf(u)
		if p < e/98 {
			return before, 100
		}
		return before, math.Floor(5 * (p - e/98) / (1 - e/98))
	}}
}

var (
	normal    = shifts("normal", func(u float64) float64 { return u })
	lognormal = shifts("lognormal", func(u float64) float64 { return math.Exp(u) - math.Exp(0.5) })
	leftTail  = shifts("lognormal downwards", func(u float64) float64 { return math.Exp(0.5) - math.Exp(u) })
	laplace   = shifts("Laplace", func(u float64) float64 { return math.Copysign(math.Log(2*cdf(-math.Abs(u))), u) })

	small = change{"small normal shifts of a probability", 0.5, "", true, 0, nil,
		func(e, u, v float64) (float64, float64) {
			return 0.5 + 0.06*v, 0.5 + 0.06*v + 0.03*u + e
		}}
	// confident probabilities pile up near 1, as a model's do.
	confident = change{"probabilities near 1", 0.9, "", false, 0, nil, func(e, u, v float64) (float64, float64) {
		return cdf(quantile(0.9)*math.Sqrt(5) + 2*v), cdf(quantile(0.9+e)*math.Sqrt(5) + 2*blend(0.9, v, u))
	}}
	// offset has a mean change of e although one item in ten loses most of its probability.
	offset = change{"10% of probabilities fall and the rest rise", 0.8, "", false, 0, nil,
		func(e, u, v float64) (float64, float64) {
			return 0.8, 0.87 + e + 0.02*math.Tanh(v) - 0.7*bit(cdf(u) < 0.1)
		}}
	// ceiling is a grade that is mostly the top one.
	ceiling = change{"grades of 1 to 5 that are mostly 5", 4.6, "--range 1,5", false, 0, nil,
		func(e, u, v float64) (float64, float64) {
			grade := func(z, mean float64) float64 { return 5 - max(0, math.Ceil(4-4*cdf(z)/((5-mean)/2.5))) }
			return grade(v, 4.6), grade(blend(0.8, v, u), 4.6+e)
		}}
)

func changeDesigns() (designs []design) {
	const all = "paired did dose"
	for _, d := range []struct {
		change
		effect   float64 // it is run at 0 too, and its size is the margin
		commands string
		layouts  []layout
	}{
		{normal, 0.3, "paired", slices.Concat(sizes(12, 20, 300), oneWays)},
		{normal, 0.6, "paired did", twoWays},
		{normal, 0.6, "dose", []layout{items(40), twoWay, ragged}},
		{small, -0.02, all, sizes(12, 30, 100)},
		{laplace, 0.5, "paired", sizes(20)},
		{lognormal, 0.5, "paired", sizes(12, 20, 40, 60, 100, 300)},
		{lognormal, 0.5, "paired", []layout{clusters(5, 20), clusters(12, 10), unequal, twoWay}},
		{lognormal, -0.5, "dose", sizes(40)},
		{leftTail, -0.5, "dose", sizes(40)},
		{flips(0.01), -0.02, "paired", sizes(20, 300)},
		{flips(0), -0.02, "paired", sizes(20, 300)},
		{flips(0), -0.03, all, []layout{clusters(14, 20), alike(14, 20), twoWay}},
		{flips(0.05), -0.1, "paired", slices.Concat(sizes(20, 300), oneWays, []layout{twoWay, ragged})},
		{collapses("probabilities that jitter or collapse", 0.02), -0.045, "paired dose", sizes(20, 25, 80, 300)},
		{collapses("probabilities that stay or collapse", 0), -0.045, all, and(sizes(40, 80), clusters(12, 10))},
		{confident, -0.05, "paired dose", and(sizes(30, 100), clusters(12, 10), unequal)},
		{offset, -0.05, "paired dose", sizes(40, 150)},
		{ceiling, -0.3, "paired", and(sizes(30, 100), clusters(12, 10))},
		{jumps("low scores with rare jumps to 100", ""), 5, all, sizes(30, 80)},
		{jumps("low scores with rare jumps to 100 and --range", "--range 0,100"), 5, all, sizes(30, 150)},
	} {
		designs = append(designs, over(d.commands+": "+d.name, d.layouts, at(0, d.effect), func(s *study, l layout) {
			d.study(s, l, d.effect, d.commands)
		})...)
	}
	return designs
}

// study runs commands on items that change by the study's effect. In did, the reference arm's do not.
func (c change) study(s *study, l layout, sought float64, commands string) {
	e, flags, items := s.effect, l.flag+" "+c.scale+" "+flagOf("margin", math.Abs(sought)), l.draw(s, 4)
	c = c.in(s)
	s.tame = c.tame
	s.hides = c.rare != 0 && e != 0 && math.Pow(1-e/c.rare, float64(len(items))) > limit || // so often, none is drawn
		c.name == lognormal.name && len(items) < 20
	s.start(l.ids(), "a b before after")
	for _, it := range items {
		a, b := c.draw(0, it.z[2], it.z[3])
		before, after := c.draw(e, it.z[0], it.z[1])
		s.add(it.cluster, it.topic, a, b, before, after)
	}
	if strings.Contains(commands, "paired") {
		s.run("paired", "--outcome before,after", flags).estimates("diff", e, 0).compare("diff", e, 0).
			covers("mean after", c.before+e).tests("equivalence", e == 0)
	}
	if strings.Contains(commands, "did") {
		s.run("did", "--outcome a,b,before,after", flags).estimates("did", e, 0).tests("equivalence", e == 0)
	}
	if strings.Contains(commands, "dose") {
		s.start(l.ids()+"item dose", "y")
		for _, it := range items {
			before, after := c.draw(e, it.z[0], it.z[1])
			s.add(it.cluster, it.topic, it.i, 0, before)
			s.add(it.cluster, it.topic, it.i, 1, after)
		}
		s.run("dose", sweepFlags(sought), flags).estimates("swing", e, 0).estimates("trend", e, 0).
			says("verdict", "refuted", e == 0)
	}
}

// didDesigns gives the arms changes of different shapes, and items that are in both or in one.
func didDesigns() (designs []design) {
	for _, d := range []struct {
		reference, other change
		effect           float64
	}{
		{flips(0), flips(0), -0.03}, {flips(0.1), flips(0.1), -0.15},
		{normal, normal, 0.5}, {normal, lognormal, 0.5}, {lognormal, lognormal, 0.5}, {confident, confident, -0.05},
	} {
		for _, sharing := range []struct {
			name    string
			of4     int // items in four that are in both arms
			layouts []layout
		}{
			{"the same items", 4, []layout{items(40), unequal}},
			{"no item in both", 0, sizes(40)},
			{"half the items in both", 2, sizes(400)},
		} {
			name := fmt.Sprintf("did: %s against %s; %s", d.other.name, d.reference.name, sharing.name)
			designs = append(designs, over(name, sharing.layouts, at(0, d.effect), func(s *study, l layout) {
				other := d.other.in(s)
				s.tame = other.tame
				s.start(l.ids(), "a b c d")
				for i, it := range l.draw(s, 3) {
					var y [4]float64
					y[0], y[1] = d.reference.draw(0, it.z[0], it.z[1])
					y[2], y[3] = other.draw(s.effect, blend(0.6, it.z[0], it.z[2]), it.z[1])
					if i%4 >= sharing.of4 {
						y[i%2*2], y[i%2*2+1] = missing, missing
					}
					s.add(it.cluster, it.topic, y[0], y[1], y[2], y[3])
				}
				s.run("did", "--outcome a,b,c,d", l.flag, flagOf("margin", math.Abs(d.effect))).
					estimates("did", s.effect, 0).compare("did", s.effect, 0).covers("mean d", other.before+s.effect).
					tests("equivalence", s.effect == 0)
			})...)
		}
	}
	return designs
}
