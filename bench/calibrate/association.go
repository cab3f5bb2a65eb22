package main

import (
	"fmt"
	"math"
	"slices"
	"sync"
)

func associationDesigns() []design {
	grouped := []layout{clusters(5, 20), unequal, epochs(30, 4, 0.6)}
	designs := slices.Concat(
		over("spearman: normal", slices.Concat(sizes(7, 30, 300), grouped), at(0, 0.8), ranks),
		over("spearman agree: normal and its sign", twoWays, at(0, 0.6), func(s *study, l layout) {
			ranks(s, l)
			s.run("agree", "--rater first,second", l.flag).covers("kappa", 2/math.Pi*math.Asin(s.effect), 0)
		}),
		over("spearman: y spreads out at both ends of x", sizes(30, 200), at(0), func(s *study, l layout) {
			s.start("", "x y")
			for _, it := range l.draw(s, 2) {
				s.add(it.z[0], it.z[1]*(0.5+math.Abs(it.z[0])))
			}
			s.run("spearman", "--x x --y y").estimates("rho", 0, 0)
		}),
	)
	labelled := and(sizes(25, 150), clusters(12, 10), unequal, twoWay)
	for _, d := range []struct {
		share  float64
		kappas []float64
	}{{0.5, at(0, 0.9)}, {0.1, at(0, 0.2, 0.5)}} {
		name := fmt.Sprintf("agree spearman: labels that are %v%% positive", 100*d.share)
		designs = append(designs, over(name, labelled, d.kappas, func(s *study, l layout) { labels(s, l, d.share) })...)
	}
	for _, r := range at(0, 0.6, 0.95) {
		truths := sync.OnceValues(func() (float64, float64) { return gradedKappa(r, 1), gradedKappa(r, 2) })
		name := fmt.Sprint("agree: 5 grades with a correlation of ", r)
		designs = append(designs, over(name, and(sizes(30, 300), clusters(12, 10)), at(r), func(s *study, l layout) {
			s.start(l.ids()+"first second", "")
			for _, it := range l.draw(s, 2) {
				s.add(it.cluster, it.topic, grade(it.z[0]), grade(blend(r, it.z[0], it.z[1])))
			}
			linear, quadratic := truths()
			s.run("agree", "--rater first,second --weights linear", l.flag).covers("kappa", linear, 0)
			s.run("agree", "--rater first,second --weights quadratic", l.flag).covers("kappa", quadratic, 0)
		})...)
	}
	return designs
}

// ranks draws two normal values whose Pearson correlation is the effect.
func ranks(s *study, l layout) {
	s.start(l.ids()+"first second", "x y")
	for _, it := range l.draw(s, 2) {
		x, y := it.z[0], blend(s.effect, it.z[0], it.z[1])
		s.add(it.cluster, it.topic, bit(x > 0), bit(y > 0), x, y)
	}
	s.run("spearman", "--x x --y y", l.flag).estimates("rho", 6/math.Pi*math.Asin(s.effect/2), 0)
}

// labels lets the second rater copy the first with probability kappa, and otherwise label afresh. That kappa is also
// the labels' rank correlation, which makes this the test of ρ under heavy ties.
func labels(s *study, l layout, share float64) {
	kappa := s.effect
	s.start(l.ids()+"first second", "")
	for _, it := range l.draw(s, 3) {
		first, second := bit(cdf(it.z[0]) < share), bit(cdf(it.z[1]) < share)
		if cdf(it.z[2]) < kappa {
			second = first
		}
		s.add(it.cluster, it.topic, first, second)
	}
	mixed := 2 * share * (1 - share)
	agreement := 1 - (1-kappa)*mixed
	s.run("agree", "--rater first,second", l.flag).
		covers("agreement", agreement).covers("kappa", kappa, 0).covers("ac1", (agreement-mixed)/(1-mixed), 0)
	s.run("spearman", "--x first --y second", l.flag).estimates("rho", kappa, 0)
}

func grade(z float64) float64 { return max(1, min(5, math.Round(z+3))) }

// gradedKappa integrates over the first of two normal values, for the mean distance between their grades and its mean
// by chance.
func gradedKappa(r, power float64) float64 {
	const steps = 20000
	cuts, rest := []float64{math.Inf(-1), -1.5, -0.5, 0.5, 1.5, math.Inf(1)}, math.Sqrt(1-r*r)
	var observed, chance float64
	for step := range steps {
		x := quantile((float64(step) + 0.5) / steps)
		for k := range 5 {
			distance := math.Pow(math.Abs(grade(x)-float64(k+1)), power)
			observed += distance * (cdf((cuts[k+1]-r*x)/rest) - cdf((cuts[k]-r*x)/rest))
			chance += distance * (cdf(cuts[k+1]) - cdf(cuts[k]))
		}
	}
	return 1 - observed/chance
}
