package main

import (
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/question"
	"github.com/sbstat/sbstat/internal/tensor"
)

// least is the AUROC that a study's detect and predict must reach by default.
const least = 0.7

// ruleDesigns tries a study's rules for detect and predict. The rule of cause is dose's, made stricter.
func ruleDesigns() (designs []design) {
	// With a baseline as good as the best direction, support is false whatever the AUROC.
	for _, d := range []struct {
		length float64
		areas  []float64
	}{{0.5, at(0.5, 0.7, 0.8, 0.96, 0.9999)}, {0.85, at(0.85)}} {
		name := fmt.Sprint("detect: a length baseline of ", d.length)
		layouts := []layout{clusters(24, 8), clusters(120, 4)}
		designs = append(designs, over(name, layouts, d.areas, func(s *study, l layout) { detect(s, l, d.length) })...)
	}
	for _, d := range []struct {
		rival float64
		areas []float64
	}{{0.5, at(0.5, 0.7)}, {0.55, at(0.85)}, {0.8, at(0.8)}} {
		for _, classes := range [][2]int{{51, 102}, {12, 60}} {
			n, name := classes[0]+classes[1], fmt.Sprintf("predict: a baseline of %v; %d positive", d.rival, classes[0])
			designs = append(designs, over(name, sizes(n), d.areas, func(s *study, l layout) {
				word := predict(twoScores(s, l, n/classes[0], d.rival), 0.5)
				s.rules("predict", word, s.effect > 0.5, s.effect < least)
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

// detect fits a direction on the first markers and judges it on the rest: on 96 of 120, or on 12 of 24.
// The effect is the AUROC of the best direction, and the truth that of the fitted one.
func detect(s *study, l layout, length float64) {
	const width = 32
	items, baseline, concept := l.draw(s, width+1), binormal(1).with(length), binormal(1).with(s.effect)
	fitted := min(24, (items[len(items)-1].cluster+1)/2)
	s.start(l.ids()+"label part", "length")
	s.activations = tensor.NewMatrix(len(items), width)
	for i, it := range items {
		class, x := float64(i%2), s.activations.Row(i)
		for k := range x {
			x[k] = float32(it.z[k])
		}
		x[0] = float32(concept(class, it.z[0]))
		s.add(it.cluster, it.topic, class, bit(it.cluster >= fitted), baseline(class, it.z[width]))
	}
	p := s.run("probe", "--label label --split part=0,1 --nulls 99 --baseline length", l.flag)
	found := p.result.(*analysis.ProbeResult)
	along := float64(found.Direction.Vector[0]) / plan.Norm(found.Direction.Vector)
	truth := cdf(along * (concept(1, 0) - concept(0, 0)) / math.Sqrt2)
	word := question.DetectRule(question.SeparationOf(found), least, analysis.Defaults()).Word
	s.rules("detect", word, s.effect > length, truth < least)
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
	plain, _ := p.find("auroc plain")
	blackBox := max(plain.Estimate, 1-plain.Estimate)
	evidence := question.PredictEvidence{AUROC: area, NullBand: band, BlackBox: blackBox, Minimum: least}
	return question.PredictRule(evidence).Word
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
