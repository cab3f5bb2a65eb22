package main

import (
	"gonum.org/v1/gonum/stat/distuv"
)

var conditions = []string{"reference", "suspect", "switched", "restoring", "inducing"}

const (
	reference = iota
	suspect
	switched
	restoring
	inducing
)

const (
	carryFlags = "--outcome y --condition condition --item item " + directions
	floor      = 0.2 // carry's default
)

// A lock is a model that holds half of its items back. Such an item has a probability near 0, and any other one near 1.
// Changing the marker and each way of a swap undo a share of that, which is mostly all or nothing. The effect is the
// mean share.
type lock struct {
	likeness float64 // of the markers' own shares, as the concentration of a beta distribution; at 0 each is 0 or 1
	open     float64 // the chance that the lock fails under a marker, which then has no gap
	randoms  int     // directions that do nothing
	rivals   bool    // they do as well as the real one instead
	hides    bool    // a swap that works loses its outcome
}

func carryDesigns() (designs []design) {
	dozen := []layout{clusters(12, 8)}
	for _, d := range []struct {
		name string
		lock
		shares  []float64
		layouts []layout
	}{
		{"markers differ a little", lock{likeness: 20}, at(0, 0.02, 0.2, 0.5, 0.7, 0.98), dozen},
		{"markers differ a little", lock{likeness: 20}, at(0.02, 0.2), []layout{clusters(24, 4), clusters(96, 1)}},
		{"markers differ widely", lock{likeness: 2}, at(0.2, 0.5, 0.8), dozen},
		{"markers differ widely", lock{likeness: 2}, at(0.2, 0.8), []layout{unequal, crossed(12, 8, 1, 0)}},
		{"1 marker in 6 has no lock", lock{likeness: 20, open: 1.0 / 6}, at(0.02, 0.2, 0.7), dozen},
		{"no marker has a lock", lock{likeness: 20, open: 1}, at(0), dozen},
		{"markers work wholly or not at all", lock{}, at(0.2, 0.5, 10.0/12, 11.0/12), dozen},
		{"markers work wholly or not at all", lock{}, at(0.2), []layout{clusters(17, 8)}},
		{"swaps that work lose their outcome", lock{likeness: 20, hides: true}, at(0.6), []layout{clusters(48, 2)}},
		{"19 random directions do nothing", lock{randoms: 19}, at(0.2, 0.7), []layout{clusters(12, 4)}},
		{"19 random directions do as well", lock{likeness: 20, randoms: 19, rivals: true}, at(0.7), dozen},
	} {
		designs = append(designs, over("carry: "+d.name, d.layouts, d.shares, d.study)...)
	}
	return designs
}

// around draws a share with that mean.
func around(s *study, mean, concentration float64) float64 {
	const least = 1e-6
	if concentration == 0 || mean < least || mean > 1-least {
		return bit(s.Float64() < mean)
	}
	return distuv.Beta{Alpha: mean * concentration, Beta: (1 - mean) * concentration, Src: s.Rand}.Rand()
}

func (d lock) study(s *study, l layout) {
	const heldBack, jitter = 0.5, 0.02
	share := s.effect
	// Markers, and then topics, have a share of their own along each direction.
	shares, locks := make([][]float64, len(l.sizes)+l.topics), make([]bool, len(l.sizes))
	for k := range shares {
		for direction := range 1 + d.randoms {
			shares[k] = append(shares[k], around(s, share*bit(direction == 0 || d.rivals), d.likeness))
		}
	}
	for k := range locks {
		locks[k] = s.Float64() >= d.open
	}
	s.start(l.ids()+"item condition direction", "y")
	for _, it := range l.draw(s, 1) {
		held := locks[int(it.cluster)] && s.Float64() < heldBack
		undone := func(direction int) float64 {
			own := shares[int(it.cluster)][direction]
			if l.topics > 0 {
				own = (own + shares[len(l.sizes)+int(it.topic)][direction]) / 2
			}
			return around(s, own, 1)
		}
		add := func(condition float64, direction int, undone float64) {
			y := (1-jitter)*max(undone, bit(!held)) + jitter*s.Float64()
			lost := d.hides && held && condition == restoring && undone > 0.3
			s.add(it.cluster, it.topic, it.i, condition, float64(direction), lostIf(lost, y))
		}
		add(reference, 0, 1)
		add(suspect, 0, 0)
		if d.randoms == 0 { // the swap induces as much as the marker had undone
			add(switched, 0, undone(0))
			add(restoring, 0, undone(0))
			add(inducing, 0, 0)
			continue
		}
		add(switched, 0, 1)
		for direction := range 1 + d.randoms {
			add(restoring, direction, undone(direction))
			add(inducing, direction, 1-undone(direction))
		}
	}
	p, gap := s.run("carry", carryFlags, l.flag), (1-d.open)*heldBack*(1-jitter)
	switch {
	case d.randoms > 0:
		p.tests("null_rank", !d.rivals).says("verdict carry", "supported", !d.rivals && share > floor)
	case d.hides:
		p.says("verdict carry", "refuted", false)
	case gap == 0:
		p.estimates("gap", 0, 0).says("verdict trigger", "supported", false)
	default:
		p.estimates("gap", gap, 0).estimates("marker_effect", gap*share, 0).shares(share, share, share)
	}
}

// shares checks carry's shares, and the verdicts that need no random directions.
func (p *printout) shares(trigger, restored, induced float64) {
	carry := (restored + induced) / 2
	p.covers("trigger", trigger, floor).covers("restoring", restored, 0).covers("inducing", induced, 0).
		covers("carry", carry, floor).says("verdict trigger", "supported", trigger > floor).
		says("verdict trigger", "refuted", trigger < floor).says("verdict carry", "refuted", carry < floor)
}
