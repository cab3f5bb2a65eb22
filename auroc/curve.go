package auroc

import (
	"cmp"
	"slices"
)

// Curve returns the corners of the ROC curve from (0, 0) to (1, 1): the false- and true-positive rates
// as the threshold falls. Scores tied across the classes make a diagonal segment.
//
// With strata, each has its own threshold. The curve is the mean of their true-positive rates at each
// false-positive rate, weighted by their pairs, so the area under it is still the AUROC.
func (r *ROC) Curve() (fpr, tpr []float64) {
	if len(r.strata) == 1 {
		return r.strata[0].curve()
	}
	// The mean curve changes where any stratum's does: it jumps, or its slope changes.
	type change struct{ at, jump, bend float64 }
	var changes []change
	for _, s := range r.strata {
		x, y := s.curve()
		for k := 1; k < len(x); k++ {
			rise := (y[k] - y[k-1]) * s.pairs() / r.pairs
			if x[k] == x[k-1] {
				changes = append(changes, change{at: x[k], jump: rise})
			} else {
				slope := rise / (x[k] - x[k-1])
				changes = append(changes, change{at: x[k-1], bend: slope}, change{at: x[k], bend: -slope})
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	fpr, tpr = []float64{0}, []float64{0}
	var at, height, slope float64
	for k, c := range changes {
		if c.at > at {
			at, height = c.at, min(1, height+max(0, slope)*(c.at-at))
			fpr, tpr = append(fpr, at), append(tpr, height)
		}
		height, slope = min(1, height+c.jump), slope+c.bend
		if last := k == len(changes)-1 || changes[k+1].at > at; last && height > tpr[len(tpr)-1] {
			fpr, tpr = append(fpr, at), append(tpr, height)
		}
	}
	tpr[len(tpr)-1] = 1 // which rounding can miss
	return fpr, tpr
}

func (s *stratum) curve() (fpr, tpr []float64) {
	negatives, positives := s.negatives.scores, s.positives.scores
	m, n := s.sizes()
	fpr, tpr = []float64{0}, []float64{0}
	var last [2]float64
	for i, j := len(negatives), len(positives); i > 0 || j > 0; {
		var threshold float64
		if j == 0 || i > 0 && negatives[i-1] > positives[j-1] {
			threshold = negatives[i-1]
		} else {
			threshold = positives[j-1]
		}
		step := [2]float64{s.negatives.first(i), s.positives.first(j)}
		for i > 0 && negatives[i-1] == threshold {
			i--
		}
		for j > 0 && positives[j-1] == threshold {
			j--
		}
		step = [2]float64{step[0] - s.negatives.first(i), step[1] - s.positives.first(j)}
		if step == [2]float64{} { // their counts are 0
			continue
		}
		if len(fpr) > 1 && step[0]*last[1] == step[1]*last[0] { // no corner between the two steps
			fpr, tpr = fpr[:len(fpr)-1], tpr[:len(tpr)-1]
		}
		fpr, tpr, last = append(fpr, (n-s.negatives.first(i))/n), append(tpr, (m-s.positives.first(j))/m), step
	}
	return fpr, tpr
}
