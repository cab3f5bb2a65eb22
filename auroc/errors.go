package auroc

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/sampling"
)

// classWeights returns what each cluster weighs in each class: the pairs that its items of that class are in.
func (r *ROC) classWeights(set cluster.Set) [2][]float64 {
	weights := [2][]float64{make([]float64, len(set.Sizes)), make([]float64, len(set.Sizes))}
	r.each(func(s *stratum, i int, items float64) {
		positive := r.design.Positive[i]
		weights[numeric.Count(positive)][set.Of[i]] += items * s.pairsOf(positive)
	})
	return weights
}

// clusterDF returns the degrees of freedom that ROC.Area describes.
func (r *ROC) clusterDF(set cluster.Set) float64 {
	weights := r.classWeights(set)
	df := min(set.Worth(r.count)-1, cluster.ContrastDF(cluster.Effective(weights[0]), cluster.Effective(weights[1])))
	if len(r.strata) > 1 { // where the pairs lie in a few clusters, the others' items add nothing
		floats.Add(weights[0], weights[1])
		df = min(df, cluster.Effective(weights[0])-1)
	}
	return max(1, df)
}

// withoutEach returns the AUROC without each cluster in turn, NaN where that leaves no pairs. It takes the itemWins.
func (r *ROC) withoutEach(set cluster.Set, itemWins []float64) []float64 {
	lostWins, lostPairs, wins := make([]float64, len(set.Sizes)), make([]float64, len(set.Sizes)), 0.0
	var sorter numeric.Sorter
	for _, s := range r.strata {
		wins += s.wins
		order, sizes := s.byCluster(set)
		scores, positive, won := pick(r.scores, order), pick(r.design.Positive, order), pick(itemWins, order)
		counts := sampling.Counts(pick(r.design.Counts, order))
		var own class // a cluster's negatives
		end := 0
		for _, size := range sizes {
			start := end
			end += size
			own.scores = own.scores[:0]
			for i := start; i < end; i++ {
				if !positive[i] {
					own.scores = append(own.scores, scores[i])
				}
			}
			if sorter.Sort(own.scores); counts != nil {
				own = countedClass(scores[start:end], counts[start:end], func(k int) bool { return !positive[start+k] })
			}
			g := set.Of[order[start]]
			for i := start; i < end; i++ {
				wins, pairs := won[i], s.pairsOf(positive[i])
				if positive[i] { // a pair within the cluster is counted with its negative
					wins, pairs = wins-own.placement(scores[i]), pairs-own.size()
				}
				lostWins[g] += counts.At(i) * wins
				lostPairs[g] += counts.At(i) * pairs
			}
		}
	}
	without := make([]float64, len(set.Sizes))
	for g := range without {
		without[g] = (wins - lostWins[g]) / (r.pairs - lostPairs[g])
	}
	return without
}

// byCluster lists the stratum's items cluster by cluster, and how many each of those clusters has.
func (s *stratum) byCluster(set cluster.Set) (items, sizes []int) {
	if s.items == nil {
		return set.Order(), set.Sizes
	}
	within, _ := cluster.New(pick(set.Of, s.items), len(s.items)) // the lengths agree
	return pick(s.items, within.Order()), within.Sizes
}

// ChanceSE returns the standard error that the AUROC has when the score is continuous and unrelated
// to the class: √((m + n + 1)/12mn) for classes of m and n independent items. With strata, their variances are
// added, each times its squared weight.
func (r *ROC) ChanceSE() float64 { return math.Sqrt(r.scoreVariance().at(0.5)) }

// A scoreVariance is the variance that Newcombe (2006, method 5) gives an AUROC from its true value alone.
type scoreVariance struct{ ofPairs, ofItems float64 }

func classVariance(m, n float64) scoreVariance {
	return scoreVariance{1 / (m * n), ((m+n)/2 - 1) / (m * n)}
}

func (r *ROC) scoreVariance() (v scoreVariance) {
	for _, s := range r.strata {
		own := classVariance(s.sizes()).times(math.Pow(s.pairs()/r.pairs, 2))
		v = scoreVariance{v.ofPairs + own.ofPairs, v.ofItems + own.ofItems}
	}
	return v.times(r.design.Inflation)
}

func (v scoreVariance) times(factor float64) scoreVariance {
	return scoreVariance{factor * v.ofPairs, factor * v.ofItems}
}

func (v scoreVariance) at(a float64) float64 {
	return a * (1 - a) * (v.ofPairs + v.ofItems*((1-a)/(2-a)+a/(1+a)))
}
