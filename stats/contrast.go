package stats

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
)

// A Term is one mean in a Contrast: that of After − Before, or of After if Before is nil. Position i is the same
// item in every term, and a term lacks the items at which it has a NaN.
type Term struct {
	Weight        float64
	Before, After []float64
}

// Contrast returns a weighted sum of means whose samples share all their items, some or none. Mean, Paired,
// Unpaired and did.Estimate are its usual cases, and it gives what they do.
//
// An item's influence on a term of n items is its distance from the mean over √(n(n − 1)), and the variance is the
// sum of the squares of the items' total influences. That is the paired t test where two samples share all their
// items, and Welch's where they share none. With clusters, the degrees of freedom are at most Welch's over the
// terms' own clusters, and the term with fewer limits them however many another has.
//
// It is an error if a term has no item, the lengths differ, or a value is infinite or lies outside the scale.
func Contrast(terms []Term, d Design, o Options) (Summary, error) {
	if sharesAllItems(terms) {
		terms = asPairs(terms)
	}
	outcomes := outcomesOf(terms)
	s, err := newSample(d, o, outcomes...)
	if err != nil {
		return Summary{}, err
	}
	s.level = isLevel(terms)
	for _, t := range terms {
		if s.add(t.arm()).n == 0 {
			return Summary{}, errors.New("there are no values to average")
		}
	}
	if s.ways != nil || s.scale != (Scale{0, 1}) || !numeric.IsBinary(outcomes...) {
		return s.summary()
	}
	return s.binarySummary(terms)
}

// binarySummary uses the score intervals that independent outcomes of 0 and 1 allow.
func (s *sample) binarySummary(terms []Term) (Summary, error) {
	o, first := s.options, s.arms[0]
	s.options.Textbook = false
	summarise := s.summary
	switch single := len(terms) == 1 && first.weight == 1; {
	case single && !first.changes:
		summarise = func() (Summary, error) { return s.proportion(first).Summary(s.options) }
	case single:
		summarise = func() (Summary, error) {
			return Changes{s.count(first, 1), s.count(first, -1), int(first.n)}.Summary(s.options)
		}
	case isDifference(terms) && s.items() == first.n+s.arms[1].n:
		summarise = func() (Summary, error) {
			return Rates([]Rate{{-1, s.proportion(first)}, {1, s.proportion(s.arms[1])}}, s.options)
		}
	default:
		s.padded = !slices.ContainsFunc(s.arms, func(a arm) bool { return !a.changes })
	}
	summary, err := summarise()
	if s.options, s.padded = o, false; o.Textbook && err == nil {
		summary = s.textbook(summary)
	}
	return summary, err
}

func (s *sample) proportion(a arm) Proportion { return Proportion{s.count(a, 1), int(a.n)} }

// count returns how many of an arm's items have a value.
func (s *sample) count(a arm, value float64) int {
	n := 0.0
	for i, v := range a.values {
		n += s.counts.At(i) * float64(numeric.Count(v == value))
	}
	return int(n)
}

// isDifference reports whether the terms are one plain mean taken from another.
func isDifference(terms []Term) bool {
	return len(terms) == 2 && terms[0].Weight == -1 && terms[1].Weight == 1 &&
		terms[0].Before == nil && terms[1].Before == nil
}

// sharesAllItems reports whether the terms are a difference that asPairs can rewrite.
func sharesAllItems(terms []Term) bool {
	bothOrNeither := func(a, b float64) bool { return math.IsNaN(a) == math.IsNaN(b) }
	return isDifference(terms) && slices.EqualFunc(terms[0].After, terms[1].After, bothOrNeither)
}

func asPairs(terms []Term) []Term { return []Term{{1, terms[0].After, terms[1].After}} }

func isLevel(terms []Term) bool { return len(terms) == 1 && terms[0].Before == nil }

func outcomesOf(terms []Term) (outcomes [][]float64) {
	for _, t := range terms {
		if outcomes = append(outcomes, t.After); t.Before != nil {
			outcomes = append(outcomes, t.Before)
		}
	}
	return outcomes
}

func (t Term) arm() arm {
	if t.Before == nil {
		return levelsArm(t.Weight, t.After)
	}
	return changesArm(t.Weight, changesOf(t.Before, t.After), 1)
}

func changesOf(before, after []float64) []float64 {
	changes := memory.Zeros[float64](len(after))
	for i := range changes {
		changes[i] = numeric.Difference(before[i], after[i])
	}
	return changes
}

// newSample checks the items' outcomes, and returns a sample without arms.
func newSample(d Design, o Options, outcomes ...[]float64) (s *sample, err error) {
	if len(outcomes) == 0 {
		return nil, errors.New("there are no values to average")
	}
	n := len(outcomes[0])
	for _, column := range outcomes {
		if err := check.Parallel(n, len(column)); err != nil {
			return nil, err
		}
	}
	s = &sample{counts: d.counts(), extent: Extent(outcomes...)}
	if s.options, err = o.Checked(); err != nil {
		return nil, err
	}
	if s.ways, err = d.ways(n); err != nil {
		return nil, err
	}
	if s.scale = d.Scale.For(s.extent); s.extent.Low < s.scale.Low || s.extent.High > s.scale.High {
		return nil, fmt.Errorf("the values run from %v to %v, beyond their scale of %v to %v",
			s.extent.Low, s.extent.High, s.scale.Low, s.scale.High)
	}
	return s, check.Sum(s.counts.Total(n), max(0, -s.extent.Low, s.extent.High))
}
