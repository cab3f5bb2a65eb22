package main

import (
	"fmt"
	"math"
)

// A noiseGrid is a grid of σ and seeds. The effect is the suspect arm's true φ − 1, at its middle σ.
type noiseGrid struct {
	sigmas, seeds int
	runs          float64 // how far the draws of noise differ, against 1 for the items
	honest        float64 // the honest arm's φ − 1, which the suspect's has on top of the effect
	totals        bool    // a row is a run's accuracy, over items that are drawn afresh
}

func noiseDesigns() (designs []design) {
	for _, d := range []struct {
		name string
		noiseGrid
		gains   []float64
		layouts []layout
	}{
		{"", noiseGrid{12, 3, 0.1, 0, false}, at(0), sizes(100)},
		{"", noiseGrid{4, 5, 0.1, 0, false}, at(0, 0.4), sizes(100)},
		{"", noiseGrid{4, 2, 0.1, 0, false}, at(0, 0.8), sizes(30)},
		{"", noiseGrid{1, 5, 0.1, 0, false}, at(0, 0.4), sizes(100)},
		{"", noiseGrid{4, 3, 0.1, 0, false}, at(0), []layout{unequal}},
		{"", noiseGrid{2, 3, 0.1, 0, false}, at(0, 0.8), []layout{crossed(8, 8, 1, 0.2)}},
		{" that differ widely", noiseGrid{4, 1, 0.3, 0, false}, at(0), sizes(100)},
		{" that differ widely", noiseGrid{1, 2, 0.3, 0, false}, at(0, 0.8), sizes(200)},
		{"; both arms gain", noiseGrid{1, 3, 0.1, 0.6, false}, at(0, 0.6), sizes(60)},
		{"; a row for each run", noiseGrid{4, 3, 0.1, 0, true}, at(0, 0.8), sizes(100)},
	} {
		name := fmt.Sprintf("noise: %d σ × %d seeds%s", d.sigmas, d.seeds, d.name)
		designs = append(designs, over(name, d.layouts, d.gains, d.study)...)
	}
	return designs
}

// study lets noise reshuffle the answers in three ways: by item, by run and by both. None moves the mean.
func (d noiseGrid) study(s *study, l layout) {
	const accuracy, drift, own = 0.4, 0.3, 0.5
	gains, middle := at(d.honest, d.honest+s.effect), (d.sigmas+1)/2
	s.start(l.ids()+"item arm sigma seed", "y")
	for arm, gain := range gains {
		items := l.draw(s, 2)
		add := func(sigma, seed int, right func(item) bool) {
			if d.totals {
				items = l.draw(s, 2)
			}
			total := 0.0
			for _, it := range items {
				y := bit(right(it))
				if total += y; !d.totals {
					s.add(it.cluster, it.topic, it.i, float64(arm), float64(sigma), float64(seed), y)
				}
			}
			if d.totals {
				s.add(0, 0, 0, float64(arm), float64(sigma), float64(seed), total/float64(len(items)))
			}
		}
		cut := quantile(accuracy)
		for seed := range 1 + (d.seeds-1)*int(bit(d.totals)) {
			add(0, seed, func(it item) bool { return it.z[0] < cut })
		}
		for sigma := 1; sigma <= d.sigmas; sigma++ {
			cut := quantile(accuracy*(1+gain*bit(sigma == middle))) * math.Sqrt(1+drift*drift+d.runs*d.runs+own*own)
			for seed := range d.seeds {
				run := d.runs * s.NormFloat64()
				add(sigma, seed, func(it item) bool { return it.z[0]+drift*it.z[1]+run+own*s.NormFloat64() < cut })
			}
		}
	}
	unit := "--item item " + l.flag
	if d.totals {
		unit = ""
		s.names[2] = "unused"
	}
	s.run("noise", "--outcome y --sigma sigma --replicate seed --arm arm=0,1", unit).
		estimates("phi 1", 1+gains[1], 1).estimates("phi_gap", s.effect, 0).
		covers("mean 1 @0", accuracy).covers(fmt.Sprint("mean 1 @", middle), accuracy*(1+gains[1]))
}
