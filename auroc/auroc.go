// Package auroc measures how well a score separates two classes. The sbstat commands call it, so both give the
// same numbers: make a [ROC] from a [Design], and ask for its [ROC.Summary].
//
// The area under the ROC curve (AUROC) is the probability that a positive item scores above a
// negative one, with ties counted half. It is never flipped to lie above 0.5. Scores tie only when
// they are equal, and infinite scores rank as the extremes. No function changes its arguments.
package auroc

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/stats"
)

// A Design says what each item is. Every slice but Positive may be nil.
//
// With Strata, a positive is compared only with the negatives of its own stratum, so that a score
// gets no credit for telling the strata apart. The AUROC is then the mean of the strata's, each weighted
// by its number of such pairs. A stratum that lacks a class has none, and counts for nothing.
type Design struct {
	Positive []bool
	Strata   []int // each item's, by any integer
	// These are as in stats.Design. Clusters may span strata.
	Clusters, Crossed, Counts []int
	// Inflation multiplies every variance, as scores from folds that share their training rows need. 0 is 1.
	Inflation float64
}

// A ROC holds the sorted scores of two classes. Make one with New or Design.ROC.
type ROC struct {
	design Design
	scores []float64
	ways   cluster.Ways
	strata []stratum // those that have both classes
	pairs  float64
	deLong stats.Estimate // of independent items, before any inflation
}

// New sorts scores into the classes that positive gives them. It is an error if the lengths differ, a
// score is NaN or a class is empty.
func New(scores []float64, positive []bool) (*ROC, error) {
	return Design{Positive: positive}.ROC(scores)
}

// ROC is New for a design. It is also an error if no stratum has both classes. The ROC keeps the slices.
func (d Design) ROC(scores []float64) (*ROC, error) {
	n := len(scores)
	d.Inflation = cmp.Or(d.Inflation, 1)
	ways, err := cluster.NewWays(d.Clusters, d.Crossed, n)
	err = cmp.Or(check.Parallel(n, len(d.Positive)), check.Ordered(scores), err, check.Counts(d.Counts, n),
		check.Positive("the inflation", d.Inflation))
	if err != nil {
		return nil, err
	}
	members := [][]int{nil}
	if d.Strata != nil {
		set, err := cluster.New(d.Strata, n)
		if err != nil {
			return nil, err
		}
		members = set.Members()
	}
	r := &ROC{design: d, scores: scores, ways: ways}
	var negatives, positives float64
	for _, items := range members {
		s := newStratum(pick(scores, items), pick(d.Positive, items), pick(d.Counts, items))
		s.items = items
		negatives, positives = negatives+s.negatives.size(), positives+s.positives.size()
		if s.pairs() > 0 {
			r.strata = append(r.strata, s)
			r.pairs += s.pairs()
		}
	}
	switch {
	case min(negatives, positives) == 0:
		return nil, fmt.Errorf("AUROC needs both classes, but there are %.0f negatives and %.0f positives",
			negatives, positives)
	case r.pairs == 0:
		return nil, errors.New("no stratum holds both classes, so there is nothing to compare")
	}
	r.deLong = r.pool(func(k int) (float64, [2]float64) { return r.strata[k].wins, r.strata[k].variances })
	return r, nil
}

// pool returns a share of all pairs, given each stratum's count of them and what each class adds to the variance
// of the stratum's own share. The degrees of freedom are Satterthwaite's over those parts.
func (r *ROC) pool(part func(k int) (count float64, variances [2]float64)) stats.Estimate {
	counts, own := make([]float64, len(r.strata)), make([][2]float64, len(r.strata))
	var total, squaredWeights float64
	for k, s := range r.strata {
		counts[k], own[k] = part(k)
		total += counts[k]
		squaredWeights += math.Pow(s.pairs()/r.pairs, 2)
	}
	value := total / r.pairs
	variances, dfs := []float64{0}, []float64{-1} // the first is of all thin strata together
	for k, s := range r.strata {
		weight := math.Pow(s.pairs()/r.pairs, 2)
		if !s.thin() {
			variances = append(variances, weight*own[k][0], weight*own[k][1])
			dfs = append(dfs, s.negatives.size()-1, s.positives.size()-1)
			continue
		}
		// Its distance from the whole stands in, allowing for how it pulls the whole towards itself.
		distance := counts[k]/s.pairs() - value
		variances[0] += weight * distance * distance / (1 - 2*s.pairs()/r.pairs + squaredWeights)
		dfs[0]++
	}
	dfs[0] = max(1, dfs[0])
	se := math.Sqrt(numeric.Sum(variances))
	return stats.Estimate{Value: value, SE: se, DF: numeric.Satterthwaite(variances, dfs)}
}

// Value returns the AUROC alone.
func (r *ROC) Value() float64 { return r.deLong.Value }

// Sizes returns the number of items in each class, leaving out the strata that lack the other class.
func (r *ROC) Sizes() (negatives, positives int) {
	for _, s := range r.strata {
		negatives += int(s.negatives.size())
		positives += int(s.positives.size())
	}
	return negatives, positives
}

// each visits the items that are in a pair, with how many each stands for.
func (r *ROC) each(visit func(s *stratum, item int, count float64)) {
	for k := range r.strata {
		r.eachIn(k, visit)
	}
}

func (r *ROC) eachIn(k int, visit func(s *stratum, item int, count float64)) {
	s, n := &r.strata[k], len(r.strata[k].items)
	if s.items == nil {
		n = len(r.scores)
	}
	for item := range n {
		if s.items != nil {
			item = s.items[item]
		}
		visit(s, item, r.count(item))
	}
}

func (r *ROC) count(item int) float64 {
	if r.design.Counts == nil {
		return 1
	}
	return float64(r.design.Counts[item])
}
