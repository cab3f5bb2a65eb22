package stats

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/sampling"
)

// A Correction is an estimate from a judge's scores, corrected by the true values of a random sample of the items.
type Correction struct {
	Summary
	Bias Summary // the judge's estimate less the truth's, on the items that have both
	// Labels is how many items with true values would alone be as precise, by the standard error and by the
	// interval's width, whichever says fewer. It is NaN if they do not vary.
	Labels float64
}

// CorrectedMean returns the mean of truth over all items, though that is NaN for most, with the help of a judge's
// score for every one. The items that have a truth must be a random sample.
//
// This is prediction-powered inference with a tuned weight λ (PPI++; Angelopoulos, Duchi and Zrnic 2023): λ times the
// judge's mean over the other items, plus the mean of truth − λ × judge. A judge that tells nothing gets λ near 0. The
// interval is that of Mean, and allows for unseen errors of the judge if it shows few.
//
// It fails as Mean does, and if fewer than 3 items have a truth.
func CorrectedMean(judge, truth []float64, d Design, o Options) (Correction, error) {
	return Corrected([]Term{{Weight: 1, After: judge}}, []Term{{Weight: 1, After: truth}}, d, o)
}

// Corrected is CorrectedMean for a Contrast. Each of the judge's terms has its like in truth, and its own λ. Two arms
// that share all their items, and all their true values, are corrected as paired differences.
func Corrected(judge, truth []Term, d Design, o Options) (c Correction, err error) {
	if sharesAllItems(judge) && sharesAllItems(truth) {
		judge, truth = asPairs(judge), asPairs(truth)
	}
	s, err := newSample(d, o, outcomesOf(slices.Concat(judge, truth))...)
	if err := cmp.Or(check.Parallel(len(judge), len(truth)), err); err != nil {
		return c, err
	}
	alone, all := *s, *s // the true values without the judge, and the judge without them
	var bias []Term
	for k, term := range judge {
		f, y := all.add(term.arm()), truth[k].arm()
		y.values = where(f.values, true, y.values)
		if y = alone.add(y); y.n < 3 {
			return c, errors.New("fewer than 3 items have a true value, which is too few to correct the judge by")
		}
		s.addCorrected(f, y)
		bias = append(bias, Term{term.Weight, where(y.values, true, term.Before), where(y.values, true, term.After)},
			Term{-term.Weight, truth[k].Before, where(y.values, true, truth[k].After)})
	}
	s.level, s.bounds = isLevel(judge), s.boundsOf(alone.arms)
	if c.Summary, err = s.summary(); err != nil {
		return c, err
	}
	c.N, c.Method = int(all.items()), "judge corrected by true values (PPI++); "+c.Method
	alone.level = s.level
	without, err := alone.summary()
	if err != nil {
		return c, err
	}
	gain := min(without.SE/c.SE, (without.High-without.Low)/(c.High-c.Low))
	if c.Labels = min(all.items(), alone.items()*gain*gain); !(c.Labels > 0) {
		c.Labels = math.NaN()
	}
	slices.Reverse(bias) // which makes a difference of one mean's two
	c.Bias, err = Contrast(bias, Design{d.Clusters, d.Crossed, d.Counts, s.scale}, Options{Level: o.Level})
	return c, err
}

// addCorrected adds the judge's part over the items without a truth, and what it leaves unexplained in the others.
func (s *sample) addCorrected(judge, truth arm) {
	var squares, products float64
	for i, f := range judge.values {
		if !math.IsNaN(f) {
			squares += s.counts.At(i) * (f - judge.mean) * (f - judge.mean)
		}
		if y := truth.values[i]; !math.IsNaN(y) {
			products += s.counts.At(i) * (f - judge.mean) * (y - truth.mean)
		}
	}
	others := judge.n - truth.n
	weight := min(1, products/truth.n/(squares/(judge.n-1))*others/judge.n) // which makes the variance least
	if !(weight > 0) || others < 2 {
		s.add(truth)
		return
	}
	rest := truth
	rest.values = make([]float64, len(truth.values))
	rest.rare, _ = sampling.Concentration(changesOf(truth.values, judge.values), s.counts) // of the judge's mistakes
	for i, y := range truth.values {
		rest.values[i] = numeric.Difference(weight*judge.values[i], y)
	}
	rest.ends = func(outcome Scale) Scale {
		ends := truth.ends(outcome)
		return Scale{ends.Low - weight*ends.High, ends.High - weight*ends.Low}
	}
	judge.weight, judge.values = judge.weight*weight, where(truth.values, false, judge.values)
	s.add(judge)
	s.add(rest)
}

// where returns the values of the items that mask has, or of those that it lacks, and NaN for the others.
func where(mask []float64, has bool, values []float64) []float64 {
	kept := slices.Clone(values)
	for i := range kept {
		if math.IsNaN(mask[i]) == has {
			kept[i] = math.NaN()
		}
	}
	return kept
}
