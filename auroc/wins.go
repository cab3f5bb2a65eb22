package auroc

// placements say where a stratum's positives lie among its negatives.
type placements struct {
	negatives   int
	below, upTo []uint32 // for each positive, how many negatives are below it, and how many are not above it
	windows     []window // the same for all but the first, where the processor can use them
}

// newPlacements takes each class's scores in rising order.
func newPlacements(negatives, positives []float64) *placements {
	p := &placements{negatives: len(negatives)}
	for _, score := range positives {
		below, upTo := bracket(negatives, score)
		p.below, p.upTo = append(p.below, uint32(below)), append(p.upTo, uint32(upTo))
	}
	p.windows = p.intoWindows()
	return p
}

// wins returns twice the stratum's wins, and its pairs, when its negatives and then its positives each occur counts
// times. It overwrites counts.
func (p *placements) wins(counts []int32) (halfWins, pairs int64) {
	if len(p.below) == 0 {
		return 0, 0
	}
	// The first positive makes way for the total of all negatives.
	positives, negatives := int64(counts[p.negatives]), runningTotals(counts[:p.negatives])
	counts[p.negatives] = negatives
	halfWinsOf := func(i int) int64 { return int64(counts[p.below[i]]) + int64(counts[p.upTo[i]]) }
	halfWins = positives * halfWinsOf(0)
	if p.windows != nil {
		moreWins, more := windowWins(counts, p.windows)
		return halfWins + moreWins, int64(negatives) * (positives + more)
	}
	for i, count := range counts[p.negatives+1:] {
		halfWins, positives = halfWins+int64(count)*halfWinsOf(i+1), positives+int64(count)
	}
	return halfWins, int64(negatives) * positives
}

// runningTotals replaces each count by the sum of those before it, and returns the sum of all.
func runningTotals(counts []int32) int32 {
	done, total := firstTotals(counts)
	for i, count := range counts[done:] {
		counts[done+i], total = total, total+count
	}
	return total
}
