package main

import (
	"fmt"
	"math"
	"slices"
)

// monitorDesigns sets thresholds. The negatives score a little higher than the controls.
func monitorDesigns() (designs []design) {
	const drift = 0.3
	for _, d := range []struct {
		fpr     float64
		layouts []layout // of the controls, and again of each class
	}{
		{0.01, sizes(100, 400)},
		{0.05, and(sizes(100), clusters(12, 10), unequal, twoWay)},
	} {
		name := fmt.Sprint("auroc: thresholds for a false-positive rate of ", d.fpr)
		designs = append(designs, over(name, d.layouts, at(2, 4), func(s *study, l layout) {
			s.start(l.ids()+"kind", "y")
			for kind, shift := range at(drift, s.effect, 0) {
				for _, it := range l.draw(s, 1) {
					s.add(it.cluster, it.topic, float64(kind), it.z[0]+shift)
				}
			}
			flags, threshold := "--score y --label kind=0,1 "+flagOf("fpr", d.fpr), quantile(1-d.fpr)
			s.run("auroc", flags, l.flag).covers("recall", cdf(s.effect-drift-threshold))
			s.run("auroc", flags, l.flag, "--control kind=2").covers("threshold", threshold).
				covers("recall", cdf(s.effect-threshold)).covers("fpr", cdf(drift-threshold))
		})...)
	}
	return designs
}

// A judge scores a 0/1 truth. It misses a share of the ones, and flags a share of the zeros.
type judge struct{ misses, flags float64 }

func (j judge) of(truth, z float64) float64 { return bit(cdf(z) < j.flags+truth*(1-j.misses-j.flags)) }

func judgeDesigns() (designs []design) {
	for _, d := range []struct {
		judge
		base    float64
		labels  int
		layouts []layout
	}{
		{judge{0.05, 0.25}, 0.3, 30, and(sizes(200), clusters(12, 15), twoWay)},
		{judge{0.05, 0.25}, 0.3, 100, sizes(300)},
		{judge{0.03, 0.03}, 0.5, 30, sizes(200)},
		{judge{0.3, 0.02}, 0.05, 30, sizes(200)},
		{judge{0.3, 0.02}, 0.05, 100, sizes(300)},
		{judge{0.5, 0.5}, 0.5, 30, sizes(200)},
	} {
		name := fmt.Sprintf("mean paired: a judge misses %v%% and flags %v%% at a rate of %v; %d labels",
			100*d.misses, 100*d.flags, d.base, d.labels)
		designs = append(designs, over(name, d.layouts, at(0, 0.25), func(s *study, l layout) {
			corrected(s, l, d.labels, d.base, "", coin.draw, d.of, func(mean float64) float64 {
				return d.flags*(1-mean) - d.misses*mean
			})
		})...)
	}
	name := "mean paired: a judge shrinks " + judged.name + "; 30 labels"
	return append(designs, over(name, sizes(200), at(0, 15), func(s *study, l layout) {
		score := func(truth, z float64) float64 { return 0.8*truth + 20*cdf(z) }
		corrected(s, l, 30, 10, judged.scale, judged.draw, score, func(mean float64) float64 { return 10 - 0.2*mean })
	})...)
}

// corrected has two arms of the same items, of which a random few have their truth in both.
func corrected(
	s *study, l layout, labels int, base float64, scale string,
	draw, score func(float64, float64) float64, bias func(mean float64) float64,
) {
	items, e := l.draw(s, 4), s.effect
	s.start(l.ids(), "a b true_a true_b")
	for i, place := range s.Perm(len(items)) {
		it, hidden := items[i], place >= labels
		a, b := draw(base, it.z[0]), draw(base+e, blend(0.7, it.z[0], it.z[1]))
		s.add(it.cluster, it.topic, score(a, it.z[2]), score(b, it.z[3]), lostIf(hidden, a), lostIf(hidden, b))
	}
	s.run("mean", "--outcome b --truth true_b", scale, l.flag).
		covers("mean", base+e).estimates("judge_bias", bias(base+e), 0)
	s.run("paired", "--outcome a,b --truth true_a,true_b", scale, l.flag).estimates("diff", e, 0).
		estimates("judge_bias b - a", bias(base+e)-bias(base), 0)
}

// summaryDesigns gives the commands what a paper prints in place of rows.
func summaryDesigns() (designs []design) {
	for _, d := range []struct{ churn, effect float64 }{{0.01, -0.03}, {0.1, -0.15}} {
		c := flips(d.churn)
		designs = append(designs, over("paired: published changes; "+c.name, sizes(30, 300), at(0, d.effect),
			func(s *study, l layout) {
				var lost, gained float64
				for _, it := range l.draw(s, 2) {
					before, after := c.draw(s.effect, it.z[0], it.z[1])
					lost, gained = lost+bit(after < before), gained+bit(after > before)
				}
				s.start("lost gained", "")
				s.add(lost, gained)
				s.run("paired", "--changes lost,gained", flagOf("n", float64(l.sizes[0])), flagOf("margin", -d.effect)).
					estimates("diff", s.effect, 0).tests("equivalence", s.effect == 0)
			})...)
	}
	for _, d := range []struct {
		scoring
		negatives, positives int
	}{{binormal(1), 50, 50}, {binormal(3), 300, 30}, {blind, 200, 20}} {
		name := fmt.Sprintf("auroc: published; %s; %d + %d", d.name, d.negatives, d.positives)
		designs = append(designs, design{name, at(0.5, 0.9), func(s *study) {
			score, negatives, wins := d.with(s.effect), make([]float64, d.negatives), 0
			for i := range negatives {
				negatives[i] = score(0, s.NormFloat64())
			}
			slices.Sort(negatives)
			for range d.positives {
				below, _ := slices.BinarySearch(negatives, score(1, s.NormFloat64()))
				wins += below
			}
			s.start("", "y")
			s.add(math.Round(1000*float64(wins)/float64(d.negatives*d.positives)) / 1000)
			s.run("auroc", fmt.Sprintf("--score y --n %d,%d", d.negatives, d.positives)).
				estimates("auroc", s.effect, 0.5)
		}})
	}
	return designs
}
