package main

import (
	"math"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/tensor"
)

// A probing has normal activations whose classes lie the effect apart along the first dimension. The truth is the
// AUROC, on new rows, of the direction that --save would write.
type probing struct {
	flags  string
	twins  float64 // the correlation of each negative's activation with the next positive's
	nested bool    // each cluster has one class
	strata bool    // that lie apart along the second dimension
}

func probeDesigns() (designs []design) {
	const split = "--split part=0,1"
	for _, d := range []struct {
		name string
		probing
		layouts []layout
	}{
		{"a split", probing{flags: split}, []layout{items(120), clusters(12, 12), crossed(8, 4, 4, 0.2)}},
		{"five folds", probing{}, []layout{items(40), clusters(12, 12), unequal, crossed(8, 4, 4, 0.2)}},
		{"five folds; covariance null", probing{flags: "--null-kind covariance"}, sizes(200)},
		{"five folds; shuffled null", probing{flags: "--null-kind shuffle"}, sizes(120)},
		{"five folds; twin prompts", probing{twins: 0.97}, sizes(40)},
		{"6 hold-outs", probing{flags: "--holdout marker"}, sizes(120)},
		{"each cluster held out", probing{flags: "--holdout cluster"}, []layout{clusters(8, 12)}},
		{"a split; 4 strata of 40", probing{flags: split + " --strata stratum", strata: true}, sizes(160)},
		{"five folds; 4 strata of 40", probing{flags: "--strata stratum", strata: true}, sizes(160)},
		{"logistic; a split", probing{flags: split + " --method logistic"}, sizes(80)},
		{"logistic; five folds", probing{flags: "--method logistic"}, []layout{items(60), clusters(12, 8)}},
		{"logistic; five folds; twin prompts", probing{flags: "--method logistic", twins: 0.97}, sizes(40)},
		{"clusters of one class held out", probing{flags: "--holdout cluster", nested: true}, []layout{clusters(8, 8)}},
		{"words; clusters of one class", probing{flags: "--text prompt", nested: true}, []layout{clusters(12, 5)}},
		{"transfer", probing{flags: "--transfer part"}, []layout{items(80), clusters(12, 8)}},
		{"words; a split", probing{flags: split + " --text prompt"}, sizes(120)},
		{"words; five folds", probing{flags: "--text prompt"}, []layout{items(60), clusters(12, 8)}},
	} {
		designs = append(designs, over("probe: "+d.name, d.layouts, at(0, 1.5), d.study)...)
	}
	strong := over("probe: a split; a very strong concept", sizes(120), at(5, 30), probing{flags: split}.study)
	return append(designs, strong...)
}

func (d probing) study(s *study, l layout) {
	const width = 16
	items, length, words := l.draw(s, width+2), 0.5+0.25*bit(s.effect > 0), 0.5+0.3*bit(s.effect > 0)
	score, rows := binormal(1).with(length), 0
	s.start(l.ids()+"label part marker stratum prompt", "length")
	s.activations = tensor.NewMatrix(len(items), width)
	add := func(it item, stratum, class float64) {
		x := s.activations.Row(rows)
		for k := range x {
			if d.twins > 0 && class == 1 {
				it.z[k] = blend(d.twins, items[rows-1].z[k], it.z[k])
			}
			x[k] = float32(it.z[k] + s.effect*class*bit(k == 0) + stratum*bit(k == 1))
		}
		part := rows / 2 % 2
		if l.flag != "" {
			part = int(it.cluster) % 2
		}
		prompt := 0.0
		if strings.Contains(d.flags, "--text") {
			prompt = float64(s.IntN(1 << 15)) // five words that say nothing
			if s.effect > 0 {
				prompt = bit(cdf(it.z[width+1]) < 1-words+class*(2*words-1)) // one that mostly tells the class
			}
		}
		s.add(it.cluster, it.topic, class, float64(part), float64(rows/2%6), stratum, prompt, score(class, it.z[width]))
		rows++
	}
	if d.strata {
		stratify(s, confounded, items, add)
	} else {
		for i, it := range items {
			turn := i + i/4*int(bit(l.topics > 0)) // each topic has both classes
			if d.nested {
				turn = int(it.cluster)
			}
			add(it, 0, float64(turn%2))
		}
	}
	p := s.run("probe", "--label label --nulls 19 --baseline length", d.flags, l.flag)
	if p.result == nil {
		p.covers("auroc", 0.5)
		return
	}
	fit := p.result.(*analysis.ProbeResult)
	if fit.Transfer != nil {
		area := trueArea(s, fit.Transfer.Cells[0][0])
		p.covers("auroc 0|0", area, 0.5).covers("auroc 0|1", area, 0.5).tests("auroc 0|1", s.effect > 0).
			tests("null_rank 0|1", s.effect > 0).covers("baseline 0|1", length, 0.5)
		return
	}
	p.covers("auroc", trueArea(s, fit), 0.5).tests("auroc", s.effect > 0).tests("null_rank", s.effect > 0).
		estimates("baseline length", length, 0.5)
	if fit.Words != nil {
		p.estimates("baseline words", words, 0.5).estimates("auroc_diff", trueArea(s, fit)-words, 0)
	}
}

func trueArea(s *study, fit *analysis.ProbeResult) float64 {
	squares := 0.0
	for _, v := range fit.Direction.Vector {
		squares += float64(v) * float64(v)
	}
	return cdf(s.effect * float64(fit.Direction.Vector[0]) / math.Sqrt(2*squares))
}
