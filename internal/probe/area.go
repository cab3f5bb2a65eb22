package probe

import (
	"math"

	"github.com/sbstat/sbstat/auroc"
)

// A ranker gives the AUROC of one set of scores after another, for the same rows. The value is package
// auroc's to the bit, but sorting the scores would take a third as long as the product that made them.
// So it cuts their range into more bins than there are rows, and compares scores only within a bin.
type ranker struct {
	design  auroc.Design
	classes [2][]int32 // the negative rows, and the positive ones
	bins    []bin
	earlier []int32 // for each negative row, the one put into its bin before it, plus 1
}

// A bin is a list of negative rows.
type bin struct {
	last  int32 // the row put in last, plus 1; 0 if there is none
	count int32 // of the rows in it, and later of those in all lower bins
}

func newRanker(d auroc.Design) *ranker {
	n := len(d.Positive)
	r := &ranker{design: d, bins: make([]bin, 2*n+1), earlier: make([]int32, n)}
	for i := range n {
		class := oneIf(d.Positive[i])
		r.classes[class] = append(r.classes[class], int32(i))
	}
	return r
}

func (r *ranker) area(scores []float32) (float64, error) {
	pairs := float64(len(r.classes[0])) * float64(len(r.classes[1]))
	if r.design.Strata == nil && pairs > 0 {
		if halfWins, ok := r.halfWins(scores); ok {
			return float64(halfWins) / 2 / pairs, nil
		}
	}
	roc, err := r.design.ROC(convert[float64](scores))
	if err != nil {
		return 0, err
	}
	return roc.Value(), nil
}

// halfWins counts 2 for each pair in which the positive scores higher, and 1 for each tie. It gives up
// on scores that are not finite, and where ties or outliers crowd the bins, as sorting is then faster.
func (r *ranker) halfWins(scores []float32) (total int64, ok bool) {
	bins, earlier := r.bins, r.earlier
	low, high := extent(scores)
	if !(low < high && high-low <= math.MaxFloat64) {
		return 0, false
	}
	binsPerUnit := float64(len(bins)-1) / (high - low)
	binOf := func(score float32) *bin { return &bins[int((float64(score)-low)*binsPerUnit)] }

	clear(bins)
	for _, row := range r.classes[0] {
		b := binOf(scores[row])
		earlier[row], b.last = b.last, row+1
		b.count++
	}
	below := int32(0)
	for i, b := range bins {
		bins[i].count, below = below, below+b.count
	}
	budget := 8 * len(scores)
	for _, row := range r.classes[1] {
		score := scores[row]
		b := binOf(score)
		total += 2 * int64(b.count)
		for mate := b.last; mate != 0; mate = earlier[mate-1] {
			total += oneIf(score > scores[mate-1]) + oneIf(score >= scores[mate-1])
			budget--
		}
		if budget < 0 {
			return 0, false
		}
	}
	return total, true
}

// extent returns the lowest and the highest score, or NaN if any is.
func extent(scores []float32) (float64, float64) {
	low, high := scores[0], scores[0]
	for _, score := range scores {
		if !(score >= low && score <= high) { // which is rare, and much quicker to ask than min and max
			low, high = min(low, score), max(high, score)
		}
	}
	return float64(low), float64(high)
}

func oneIf(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
