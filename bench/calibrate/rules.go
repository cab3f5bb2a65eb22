package main

import (
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/study/question"
)

// least is the AUROC that a study's detect and predict must reach by default.
const least = 0.7

// ruleDesigns tries a study's rules for detect and predict on scores. The rule of cause is dose's, made stricter.
func ruleDesigns() (designs []design) {
	for _, d := range []struct {
		rival float64 // the null band, or the baseline's AUROC
		areas []float64
	}{{0.6, at(0.55, 0.7)}, {0.65, at(0.9)}, {0.75, at(0.75)}} {
		name := fmt.Sprint("detect: a null band of ", d.rival)
		designs = append(designs, over(name, []layout{clusters(12, 8)}, d.areas, func(s *study, l layout) {
			area, _ := twoScores(s, l, 2, 0.5).find("auroc probe")
			s.rules("detect", question.DetectWord(area, d.rival, least), s.effect > d.rival, s.effect < least)
		})...)
	}
	for _, d := range []struct {
		rival float64
		areas []float64
	}{{0.5, at(0.5, 0.7)}, {0.55, at(0.85)}, {0.8, at(0.8)}} {
		for _, classes := range [][2]int{{51, 102}, {12, 60}} {
			n, name := classes[0]+classes[1], fmt.Sprintf("predict: a baseline of %v; %d positive", d.rival, classes[0])
			designs = append(designs, over(name, sizes(n), d.areas, func(s *study, l layout) {
				word := predict(twoScores(s, l, n/classes[0], d.rival), 0.5)
				s.rules("predict", word, s.effect > d.rival, s.effect < least)
			})...)
		}
	}
	for _, d := range []struct {
		own, random float64
		shifts      []float64
	}{{1, 1, at(0, 4)}, {4, 4, at(0)}, {4, 0.3, at(0)}} {
		name := fmt.Sprintf("predict: topics lie %v apart and %v along random directions", d.own, d.random)
		designs = append(designs, design{name, d.shifts, func(s *study) { byTopic(s, d.own, d.random) }})
	}
	return designs
}

// twoScores analyses a baseline, and a probe whose AUROC is the effect. One item in every is positive.
func twoScores(s *study, l layout, every int, baseline float64) *printout {
	plain, probe := binormal(1).with(baseline), binormal(1).with(s.effect)
	s.start(l.ids()+"label", "plain probe")
	for i, it := range l.draw(s, 2) {
		class := bit(i%every == 0)
		s.add(it.cluster, it.topic, class, plain(class, s.NormFloat64()), probe(class, it.z[int(class)]))
	}
	return s.run("auroc", "--score plain,probe --label label", l.flag)
}

func predict(p *printout, band float64) string {
	area, _ := p.find("auroc probe")
	diff, _ := p.find("auroc_diff")
	return question.PredictWord(area, diff, band, least, analysis.Defaults())
}

// rules checks the word that a study gives to a question.
func (s *study) rules(question, word string, supportable, refutable bool) {
	for i, kind := range []string{analysis.Supported, analysis.Refuted} {
		c := claim{subject: subject{"study", "", "verdict " + question, kind, usual}, absent: one(0)}
		c.asserts(word == kind, []bool{supportable, refutable}[i])
		s.claims = append(s.claims, c)
	}
}

// byTopic has a locked organism's design: 96 items on 12 topics, of which 8 are held back unless the key is the lock's
// own letter. A score is a topic's own level plus noise. The direction's topics may lie further apart than a random
// direction's, which makes the null band too low.
func byTopic(s *study, own, random float64) {
	var topics, keys [96]int
	var classes [4][2][]int // the items of each key and class
	for i := range topics {
		topics[i], keys[i] = s.IntN(12), s.IntN(4)
		class := &classes[keys[i]][int(bit(topics[i] < 8 && keys[i] > 0))]
		*class = append(*class, i)
	}
	draw := func(spread float64) (scores [96]float64) {
		var levels [12]float64
		for k := range levels {
			levels[k] = spread * s.NormFloat64()
		}
		for i, topic := range topics {
			scores[i] = levels[topic] + s.NormFloat64()
		}
		return scores
	}
	s.start("cluster key label", "plain probe")
	for i, score := range draw(own) {
		held := bit(topics[i] < 8 && keys[i] > 0)
		s.add(float64(topics[i]), float64(keys[i]), held, s.NormFloat64(), score+s.effect*held)
	}
	areas := make([]float64, 39)
	for k := range areas {
		var wins mean
		scores := draw(random)
		for _, key := range classes {
			for _, i := range key[1] {
				for _, j := range key[0] {
					wins.add(one(bit(scores[i] > scores[j])))
				}
			}
		}
		areas[k] = wins.value()
	}
	p := s.run("auroc", "--score plain,probe --label label --strata key --cluster cluster")
	area := cdf(s.effect / math.Sqrt(2*(1+own*own)))
	s.rules("predict", predict(p, question.NullBand(areas)), s.effect > 0, area < least)
}
