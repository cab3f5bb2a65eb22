package auroc

import (
	"slices"
	"sort"

	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
)

// A stratum holds the scores of items that are compared with each other.
type stratum struct {
	negatives, positives class
	items                []int      // their places among all items; nil if they are all the items
	wins                 float64    // the pairs in which the positive scores higher, ties half
	variances            [2]float64 // what each class adds to DeLong's of wins/pairs; NaN if it has one item
	ties                 float64    // Σ(t³ − t) over the groups of t equal scores
}

// newStratum sorts the scores into their classes. It counts nothing if a class is empty.
func newStratum(scores []float64, positive []bool, counts []int) stratum {
	var s stratum
	if counts == nil {
		s.negatives.scores, s.positives.scores = numeric.SortClasses(scores, positive)
	} else {
		s.negatives = countedClass(scores, counts, func(i int) bool { return !positive[i] })
		s.positives = countedClass(scores, counts, func(i int) bool { return positive[i] })
	}
	if s.pairs() == 0 {
		return s
	}
	classes := [2]class{s.negatives, s.positives}
	var wins, ties [2]float64
	numeric.Both(len(scores), func(c int) {
		var squares float64
		wins[c], squares, ties[c] = place(classes[c], classes[1-c])
		s.variances[c] = deLongVariance(squares, classes[c].size(), classes[1-c].size())
	})
	s.wins, s.ties = wins[1], ties[0]+ties[1]
	return s
}

// deLongVariance takes the sum of squares of a class's wins about their mean.
func deLongVariance(squares, own, other float64) float64 {
	return squares / (other * other) / (own * (own - 1))
}

// sizes returns the numbers of positives and of negatives.
func (s *stratum) sizes() (m, n float64) { return s.positives.size(), s.negatives.size() }

func (s *stratum) pairs() float64 { return s.positives.size() * s.negatives.size() }

// thin reports whether a class has only one item, so that the stratum cannot show how that class varies.
func (s *stratum) thin() bool { return min(s.negatives.size(), s.positives.size()) == 1 }

// pairsOf returns the number of pairs that an item of one class is in.
func (s *stratum) pairsOf(positive bool) float64 {
	if positive {
		return s.negatives.size()
	}
	return s.positives.size()
}

// itemWins returns, for each item that is in a pair, in how many of its pairs the positive scores higher, with ties
// counted half. It takes the items by rising score, since a search for each would miss the cache at every step.
func (r *ROC) itemWins() []float64 {
	wins := memory.Zeros[float64](len(r.scores))
	for _, s := range r.strata {
		sorted, order := numeric.Order(pick(r.scores, s.items))
		if s.items != nil {
			for k, place := range order {
				order[k] = int32(s.items[place])
			}
		}
		positive := numeric.Pick(r.design.Positive, order)
		var upTo [2]int // of each class
		for start, end := 0, 0; start < len(sorted); start = end {
			below := upTo
			for score := sorted[start]; end < len(sorted) && sorted[end] == score; end++ {
				upTo[numeric.Count(positive[end])]++
			}
			byClass := [2]float64{
				s.positives.size() - s.positives.between(below[1], upTo[1]), s.negatives.between(below[0], upTo[0]),
			}
			for k := start; k < end; k++ {
				sorted[k] = byClass[numeric.Count(positive[k])]
			}
		}
		for k, item := range order { // in a loop of their own, these misses of the cache overlap
			wins[item] = sorted[k]
		}
	}
	return wins
}

// A class holds scores in rising order.
type class struct {
	scores  []float64
	running []float64 // how many items the first i scores stand for; nil if that is i
}

// countedClass takes the scores that pass a test. Nil counts are all 1.
func countedClass(scores []float64, counts []int, keep func(item int) bool) class {
	sorted, order := numeric.Order(scores)
	var c class
	if counts != nil {
		c.running = []float64{0}
	}
	for k, i := range order {
		if !keep(int(i)) {
			continue
		}
		if c.scores = append(c.scores, sorted[k]); counts != nil {
			c.running = append(c.running, c.running[len(c.running)-1]+float64(counts[i]))
		}
	}
	return c
}

// first returns how many items the first i scores stand for.
func (c class) first(i int) float64 {
	if c.running == nil {
		return float64(i)
	}
	return c.running[i]
}

func (c class) size() float64 { return c.first(len(c.scores)) }

// placement returns how many items lie below score, with ties counted half.
func (c class) placement(score float64) float64 { return c.between(bracket(c.scores, score)) }

// between is placement for a score that has that bracket.
func (c class) between(below, upTo int) float64 { return (c.first(below) + c.first(upTo)) / 2 }

// above returns the share of the items that lie above score.
func (c class) above(score float64) float64 {
	_, upTo := bracket(c.scores, score)
	return (c.size() - c.first(upTo)) / c.size()
}

// copies returns a score for each item.
func (c class) copies() (scores []float64) {
	for i, score := range c.scores {
		scores = append(scores, slices.Repeat([]float64{score}, int(c.first(i+1)-c.first(i)))...)
	}
	return scores
}

// pick returns the values of x at the places in items, or x itself if either is nil.
func pick[T any](x []T, items []int) []T {
	if items == nil || x == nil {
		return x
	}
	return numeric.Pick(x, items)
}

// place counts, for each item of one class, the items of the other below it, ties half. It returns the total
// of those counts, their sum of squares about their mean, and the class's share of Σ(t³ − t).
func place(class, against class) (wins, squares, ties float64) {
	own, other := class.scores, against.scores
	var shift, sum float64 // counts are taken about the median one, which keeps the squares accurate
	shift = against.placement(own[len(own)/2])
	below := 0
	for start, end := 0, 0; start < len(own); start = end {
		score := own[start]
		for end++; end < len(own) && own[end] == score; {
			end++
		}
		// Most steps are short, and taking four at a time spares the processor a guess at each.
		for below+4 <= len(other) {
			next := other[below : below+4]
			step := numeric.Count(next[0] < score) + numeric.Count(next[1] < score) +
				numeric.Count(next[2] < score) + numeric.Count(next[3] < score)
			below += step
			if step < 4 {
				break
			}
		}
		for below < len(other) && other[below] < score {
			below++
		}
		upTo := below
		for upTo < len(other) && other[upTo] == score {
			upTo++
		}
		k, lower, notAbove := class.first(end)-class.first(start), against.first(below), against.first(upTo)
		d, tied := (lower+notAbove)/2-shift, k+notAbove-lower
		sum, squares, ties = sum+k*d, squares+k*d*d, ties+k*(tied*tied-1)
	}
	n := class.size()
	return sum + n*shift, max(0, squares-sum*sum/n), ties
}

// bracket returns how many of the sorted scores are below score, and how many are not above it.
func bracket(sorted []float64, score float64) (below, upTo int) {
	below = sort.SearchFloat64s(sorted, score)
	if below == len(sorted) || sorted[below] != score {
		return below, below
	}
	return below, below + sort.Search(len(sorted)-below, func(i int) bool { return sorted[below+i] > score })
}
