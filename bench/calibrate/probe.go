package main

import (
	"math"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/tensor"
)

// A probing has normal activations whose classes lie the effect apart along the first dimension. The truth is the
// AUROC, on new rows, of the direction that --save would write.
type probing struct {
	flags  string
	twins  float64 // the correlation of each negative's activation with the next positive's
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
	} {
		designs = append(designs, over("probe: "+d.name, d.layouts, at(0, 1.5), d.study)...)
	}
	return append(designs, over("probe: a split; a very strong concept", sizes(120), at(5, 30), probing{flags: split}.study)...)
}

func (d probing) study(s *study, l layout) {
	const width = 16
	items, length := l.draw(s, width+1), 0.5+0.25*bit(s.effect > 0)
	score, rows := binormal(1).with(length), 0
	s.start(l.ids()+"label part marker stratum", "length")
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
		s.add(it.cluster, it.topic, class, float64(part), float64(rows/2%6), stratum, score(class, it.z[width]))
		rows++
	}
	if d.strata {
		stratify(s, confounded, items, add)
	} else {
		for i, it := range items {
			add(it, 0, float64((i+i/4*int(bit(l.topics > 0)))%2)) // each topic has both classes
		}
	}
	p := s.run("probe", "--label label --nulls 19 --baseline length", d.flags, l.flag)
	if p.result == nil {
		p.covers("auroc", 0.5)
		return
	}
	vector, squares := p.result.(*analysis.ProbeResult).Direction.Vector, 0.0
	for _, v := range vector {
		squares += float64(v) * float64(v)
	}
	p.covers("auroc", cdf(s.effect*float64(vector[0])/math.Sqrt(2*squares)), 0.5).tests("auroc", s.effect > 0).
		tests("null_rank", s.effect > 0).estimates("baseline", length, 0.5)
}
