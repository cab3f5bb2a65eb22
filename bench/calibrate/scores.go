package main

import (
	"fmt"
	"math"
	"slices"
)

// A scoring returns a way to turn a class and a standard normal value into a score with a given AUROC.
type scoring struct {
	name string
	with func(area float64) func(class, z float64) float64
}

// binormal gives the positives' scores that spread, against 1 for the negatives'.
func binormal(spread float64) scoring {
	return scoring{fmt.Sprintf("spreads of %.2g to 1", spread), func(area float64) func(class, z float64) float64 {
		shift := quantile(area) * math.Hypot(1, spread)
		return func(class, z float64) float64 { return z + class*(shift+(spread-1)*z) }
	}}
}

func flagging(fpr float64) scoring {
	name := fmt.Sprintf("a 0/1 score that flags %v%% of negatives", 100*fpr)
	return scoring{name, func(area float64) func(class, z float64) float64 {
		return func(class, z float64) float64 { return bit(cdf(z) < fpr+class*(2*area-1)) }
	}}
}

// blind separates the classes wholly, but for the positives that look just like negatives.
var blind = scoring{"some positives go unseen", func(area float64) func(class, z float64) float64 {
	return func(class, z float64) float64 {
		if p, unseen := cdf(z), 2*(1-area); class == 1 {
			return p / unseen
		}
		return cdf(z)
	}
}}

func scoreDesigns() (designs []design) {
	even := binormal(1)
	for _, d := range []struct {
		scoring
		every   int // one item in this many is positive
		areas   []float64
		layouts []layout
	}{
		{even, 2, at(0.5, 0.8, 0.98), sizes(20, 80, 600)},
		{even, 20, at(0.5, 0.9), sizes(200)},
		{even, 20, at(0.95), sizes(500)},
		{binormal(3), 2, at(0.5, 0.95), sizes(100)},
		{binormal(3), 11, at(0.5, 0.8, 0.95), sizes(110, 330)},
		{binormal(1.0 / 3), 11, at(0.5, 0.8), sizes(330)},
		{blind, 2, at(0.95), sizes(60)},
		{blind, 10, at(0.9), sizes(200)},
		{flagging(0.2), 2, at(0.5, 0.8), and(sizes(100), clusters(12, 10))},
		{flagging(0.1), 2, at(0.5, 0.7), sizes(80)},
		{flagging(0.02), 10, at(0.69), sizes(500)},
		{flagging(0.05), 20, at(0.5, 0.6), sizes(600)},
		{even, 2, at(0.5, 0.9), and(oneWays, epochs(30, 4, 0.6))},
		{even, 2, at(0.99), []layout{clusters(12, 8)}},
		{even, 3, at(0.5, 0.66), twoWays},
	} {
		name := fmt.Sprintf("auroc: %s; 1 in %d positive", d.name, d.every)
		designs = append(designs, over(name, d.layouts, d.areas, func(s *study, l layout) {
			area, weaker := s.effect, (0.5+s.effect)/2
			score, weak := d.with(area), d.with(weaker)
			s.start(l.ids()+"label", "y equal weak")
			for i, it := range l.draw(s, 4) {
				k := int(bit(i%d.every == 0))
				class, z := float64(k), it.z[k]
				other := blend(0.6, z, it.z[2+k])
				s.add(it.cluster, it.topic, class, score(class, z), score(class, other), weak(class, other))
			}
			p := s.run("auroc", "--score y,equal,weak --label label", l.flag).
				estimates("auroc y", area, 0.5).estimates("auroc_diff equal", 0, 0)
			if area != 0.5 {
				p.estimates("auroc_diff weak", weaker-area, 0)
			}
			if s.compares {
				s.run("auroc", "--score y --label label", l.flag).compare("auroc", area, 0.5)
			}
		})...)
	}
	for _, d := range []struct {
		name   string
		strata [][2]int
		layout layout
	}{
		{"4 strata of 40", confounded, items(160)},
		{"4 strata of 40", confounded, clusters(10, 16)},
		{"4 strata of 40", confounded, crossed(10, 8, 2, 0.2)},
		{"strata of 100 and 10", [][2]int{{60, 40}, {2, 8}}, items(110)},
		{"20 strata of 2 + 3", slices.Repeat([][2]int{{2, 3}}, 20), items(100)},
		{"40 matched pairs", slices.Repeat([][2]int{{1, 1}}, 40), items(80)},
	} {
		designs = append(designs, over("auroc: "+d.name, []layout{d.layout}, at(0.5, 0.75), func(s *study, l layout) {
			score := even.with(s.effect)
			s.start(l.ids()+"stratum label", "y equal")
			stratify(s, d.strata, l.draw(s, 2), func(it item, stratum, class float64) {
				z := it.z[int(class)]
				s.add(it.cluster, it.topic, stratum, class,
					stratum+score(class, z), stratum+score(class, blend(0.6, z, s.NormFloat64())))
			})
			s.run("auroc", "--score y,equal --label label --strata stratum", l.flag).
				estimates("auroc y", s.effect, 0.5).compare("auroc y", s.effect, 0.5).estimates("auroc_diff", 0, 0)
		})...)
	}
	return designs
}

// confounded lists each stratum's negatives and positives. Later strata score higher and hold more of the positives,
// which a pooled AUROC takes for skill.
var confounded = [][2]int{{35, 5}, {25, 15}, {15, 25}, {5, 35}}

// stratify deals the items into strata and classes at random, so that clusters span them.
func stratify(s *study, strata [][2]int, items []item, row func(it item, stratum, class float64)) {
	s.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	for stratum, size := range strata {
		for k := range size[0] + size[1] {
			row(items[0], float64(stratum), bit(k >= size[0]))
			items = items[1:]
		}
	}
}

// sideDesigns gives each of two sides clusters of its own, and compares them in each command that can.
func sideDesigns() (designs []design) {
	for _, d := range []struct {
		first, second int
		spread        float64
	}{{30, 3, 1}, {30, 2, 1}, {12, 4, 3}, {4, 4, 3}} {
		scoring := binormal(d.spread)
		name := fmt.Sprintf("did auroc spearman agree: one side has %d clusters; %s", d.second, scoring.name)
		layouts := []layout{clusters(d.first+d.second, 10)}
		designs = append(designs, over(name, layouts, at(0.5, 0.85), func(s *study, l layout) {
			area, score := s.effect, scoring.with(s.effect)
			s.start(l.ids()+"label flag", "y equal side a b c d")
			for _, it := range l.draw(s, 2) {
				side := bit(int(it.cluster) >= d.first)
				y := score(side, it.z[0])
				arms := [2][4]float64{{0, y, missing, missing}, {missing, missing, 0, y}}[int(side)]
				s.add(it.cluster, 0, side, bit(y > 1), y, score(side, blend(0.6, it.z[0], it.z[1])), side,
					arms[0], arms[1], arms[2], arms[3])
			}
			shift, share := score(1, 0), float64(d.second)/float64(d.first+d.second)
			first, second := cdf(-1), cdf((shift-1)/d.spread) // how often each side is flagged
			flagged := (1-share)*first + share*second
			kappa := 2 * share * (1 - share) * (second - first) / (share*(1-flagged) + (1-share)*flagged)
			s.run("did", "--outcome a,b,c,d", l.flag).estimates("did", shift, 0)
			s.run("auroc", "--score y,equal --label label", l.flag).
				estimates("auroc y", area, 0.5).estimates("auroc_diff", 0, 0)
			s.run("spearman", "--x side --y y", l.flag).estimates("rho", math.Sqrt(12*share*(1-share))*(area-0.5), 0)
			s.run("agree", "--rater label,flag", l.flag).covers("kappa", kappa, 0)
		})...)
	}
	return designs
}
