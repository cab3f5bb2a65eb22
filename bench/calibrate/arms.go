package main

import (
	"fmt"
	"math"
)

// A source turns a standard normal value into an outcome with a given mean.
type source struct {
	name  string
	scale string
	tame  bool
	draw  func(mean, z float64) float64
}

func bell(sd float64) source {
	return source{fmt.Sprint("normal of sd ", sd), "", true, func(mean, z float64) float64 { return mean + sd*z }}
}

var (
	coin   = source{name: "0/1", draw: func(mean, z float64) float64 { return bit(cdf(z) < mean) }}
	length = source{name: "lognormal", draw: func(mean, z float64) float64 { return mean * math.Exp(z-0.5) }}
	judged = source{"scores that pile up near 0", "--range 0,100", false, func(mean, z float64) float64 {
		return 100 * cdf(quantile(mean/100)*math.Sqrt(5)+2*z)
	}}
)

// An arm has items and clusters of its own, unless it has topics or epochs.
type arm struct {
	source
	layout layout
}

func armDesigns() (designs []design) {
	both := func(c source, l layout) [2]arm { return [2]arm{{c, l}, {c, l}} }
	for _, d := range []struct {
		arms         [2]arm
		base, effect float64
	}{
		{both(coin, items(20)), 0.5, 0.3},
		{both(coin, items(60)), 0.25, 0.25},
		{both(coin, items(50)), 0.02, 0.08},
		{both(coin, items(20)), 0.05, 0.3},
		{both(coin, items(100)), 0.0015, 0.05},
		{both(coin, items(300)), 0.7, 0.1},
		{[2]arm{{coin, items(300)}, {coin, items(30)}}, 0.05, 0.15},
		{both(coin, clusters(12, 10)), 0.3, 0.2},
		{both(coin, clusters(12, 25)), 0.03, 0.1},
		{both(coin, alike(12, 25)), 0.03, 0.1},
		{both(coin, clusters(5, 20)), 0.9, -0.3},
		{[2]arm{{coin, clusters(12, 10)}, {coin, unequal}}, 0.05, 0.2},
		{both(coin, twoWay), 0.1, 0.2},
		{both(coin, ragged), 0.5, 0.3},
		{both(coin, epochs(40, 4, 0.8)), 0.6, 0.2},
		{both(coin, epochs(40, 4, 0)), 0.6, 0.2},
		{both(coin, epochs(30, 10, 0.8)), 0.95, -0.1},
		{both(bell(1), items(100)), 0, 0.5},
		{both(bell(1), twoWay), 0, 0.8},
		{both(bell(1), epochs(30, 5, 0.5)), 0, 0.5},
		{[2]arm{{bell(1), items(40)}, {bell(3), items(10)}}, 0, 3},
		{[2]arm{{bell(1), clusters(20, 10)}, {bell(1), clusters(3, 10)}}, 0, 2},
		{[2]arm{{bell(1), items(40)}, {length, items(40)}}, math.Exp(0.5), 1},
		{[2]arm{{length, items(200)}, {length, items(20)}}, math.Exp(0.5), 1},
		{both(length, items(100)), math.Exp(0.5), 1},
		{both(judged, items(30)), 5, 10},
		{both(judged, clusters(12, 10)), 10, 10},
	} {
		a, b := d.arms[0], d.arms[1]
		name := fmt.Sprintf("mean: %s around %.3g; %s", b.name, d.base, b.layout.name)
		if a.name != b.name || a.layout.name != b.layout.name {
			name += fmt.Sprintf(" against %s; %s", a.name, a.layout.name)
		}
		designs = append(designs, design{name, at(0, d.effect), func(s *study) {
			s.tame = a.tame && b.tame
			s.start(a.layout.ids()+"arm", "y")
			for k, c := range d.arms {
				own := 1000 * bit(k == 1 && c.layout.topics == 0 && c.layout.column != "id")
				for _, it := range c.layout.draw(s, 1) {
					s.add(own+it.cluster, it.topic, float64(k), c.draw(d.base+float64(k)*s.effect, it.z[0]))
				}
			}
			s.run("mean", "--outcome y --arm arm=0,1", a.layout.flag, a.scale,
				flagOf("against", d.base), flagOf("margin", math.Abs(d.effect))).
				estimates("diff", s.effect, 0).compare("diff", s.effect, 0).
				estimates("mean 1", d.base+s.effect, d.base).tests("equivalence", s.effect == 0)
		}})
	}
	return designs
}

// nearby draws a true rate within a tenth of p, since the coverage of a count's interval saws up and down with it.
func nearby(s *study, p float64) float64 { return p * (0.9 + 0.2*s.Float64()) }

// rateDesigns publishes rates of independent items to three digits. They rise over four doses, and in the other arm.
func rateDesigns() (designs []design) {
	for _, d := range []struct{ base, rise float64 }{{0.02, 0.1}, {0.1, 0.1}, {0.5, 0.1}, {0.4, 0.3}} {
		name := fmt.Sprint("mean did dose: published rates from ", d.base)
		designs = append(designs, over(name, sizes(30, 400), at(0, d.rise), func(s *study, l layout) {
			e, n, base := s.effect, float64(l.sizes[0]), nearby(s, d.base)
			publish := func(rise float64) (count float64) {
				for range l.sizes[0] {
					count += bit(s.Float64() < base+rise)
				}
				return math.Round(1000*count/n) / 1000
			}
			flags := flagOf("n", n) + " " + flagOf("margin", d.rise)
			s.start("dose", "y")
			for dose := range 4 {
				s.add(float64(dose), publish(e*float64(dose)/3))
			}
			s.run("dose", "--outcome y --dose dose --expect increase", flags).
				estimates("swing", e, 0).estimates("trend", e/3, 0).says("verdict", "refuted", e == 0)
			s.run("mean", "--outcome y --arm dose=0,3", flags).
				estimates("diff", e, 0).covers("mean 3", base+e).tests("equivalence", e == 0)
			s.start("", "a b c d")
			s.add(publish(0), publish(0), publish(0), publish(e))
			s.run("did", "--outcome a,b,c,d", flags).estimates("did", e, 0).tests("equivalence", e == 0)
		})...)
	}
	return designs
}
