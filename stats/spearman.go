package stats

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/sampling"
)

// ErrConstant is the error for a variable that takes one value, and so has no correlation.
var ErrConstant = errors.New("a variable that never changes has no correlation")

// Spearman returns the rank correlation ρ of x and y (Spearman 1904): Pearson's correlation of their Ranks.
//
// The interval is formed on the scale of Fisher's z. Its standard error is the larger of
// (1 − ρ²)√((1 + ρ²/2)/(n − 3)) (Bonett and Wright 2000), which holds in small samples, and the delta method's,
// which holds under ties. Where ρ is ±1, or ties leave a few items to decide it, the interval also holds that of the
// sample with one more item at each corner. With clusters it also holds the jackknife's, on fewer degrees of freedom
// if the items above a variable's middle rank, or the rest, lie in few clusters. If a variable is constant within each
// of under 10 clusters, it also holds that of as many items. There is none below four items.
//
// p is SpearmanTest's exact one for up to 9 independent items, and otherwise comes from the interval.
//
// It is an error if the lengths differ or a value is NaN, and ErrConstant if x or y is constant.
func Spearman(x, y []float64, d Design, o Options) (Summary, error) {
	o, errOptions := o.Checked()
	ways, errDesign := d.ways(len(x))
	if err := cmp.Or(errOptions, errDesign); err != nil {
		return Summary{}, err
	}
	pairs, err := rankPairs(x, y, d.counts())
	if err != nil {
		return Summary{}, err
	}
	influence := pairs.influence()
	rho, method := pairs.estimate(influence), "Fisher's z"
	independent := []Estimate{rho}
	if pairs.n > 3 && (math.Abs(rho.Value) == 1 || pairs.mostlyTied()) {
		padded := pairs.withCorners()
		independent, method = append(independent, padded.estimate(padded.influence())), method+", widened for ties"
	}
	if ways != nil {
		rho.SE, rho.DF = ways.Error(func(set cluster.Set, _ bool) (se, df float64) {
			return pairs.jackknife(influence, set)
		})
		method += ", " + ways.Method()
		if n, few := pairs.fewLevelClusters(ways[0]); few && len(ways) == 1 {
			independent = append(independent, Estimate{rho.Value, bonettWright(rho.Value, n), math.Inf(1)})
		}
	}
	pivot := Pivot{rho.Value, rho.SE, rho.DF, func(c float64) Interval {
		ci := fisherLimits(rho, c)
		for _, e := range independent { // clusters never add certainty
			ci = Hull(ci, fisherLimits(e, numeric.AsNormal(c, rho.DF)))
		}
		return ci
	}}
	s := pivot.Summary(int(pairs.n), method, o.Level)
	s.warnNoInterval(ways != nil)
	name, test := fromInterval, Test{P: pivot.P(0, o.Alternative)}
	if ways == nil && pairs.n <= mostExactOrderings {
		name = "permutations"
		test, err = SpearmanTest(sampling.Copies(x, d.counts()), sampling.Copies(y, d.counts()), o.Alternative, o.Draws)
	}
	s.SetTest(name, test, 0, o)
	return s, err
}

func fisherLimits(rho Estimate, c float64) Interval {
	if math.Abs(rho.Value) == 1 && !math.IsNaN(rho.SE) {
		return Interval{rho.Value, rho.Value}
	}
	z, reach := math.Atanh(rho.Value), c*rho.SE/(1-rho.Value*rho.Value)
	return Interval{math.Tanh(z - reach), math.Tanh(z + reach)}
}

// rankedPairs are weighted items with their ranks in two variables.
type rankedPairs struct {
	by      [2]ranking
	weights []float64    // nil for 1 each
	ranks   [2][]float64 // centred
	sd      [2]float64   // of the ranks
	most    [2]float64   // the weight of the commonest value
	n, rho  float64
}

func rankPairs(x, y []float64, counts sampling.Counts) (*rankedPairs, error) {
	if err := cmp.Or(check.Parallel(len(x), len(y)), check.Ordered(x), check.Ordered(y)); err != nil {
		return nil, err
	}
	var by [2]ranking
	numeric.Both(len(x), func(v int) { by[v] = newRanking([2][]float64{x, y}[v]) })
	var weights []float64
	for i := range counts {
		weights = append(weights, counts.At(i))
	}
	p := weighPairs(by, weights)
	if math.IsNaN(p.rho) {
		return nil, ErrConstant
	}
	return p, nil
}

// weighPairs gives ρ = NaN if a variable is constant among the items that have weight.
func weighPairs(by [2]ranking, weights []float64) *rankedPairs {
	p := &rankedPairs{by: by, weights: weights}
	numeric.Both(len(by[0].level), func(v int) {
		totals := by[v].totals(weights)
		p.most[v] = numeric.Largest(totals)
		p.ranks[v] = by[v].centred(memory.Zeros[float64](len(by[v].level)), totals)
	})
	var xx, xy, yy float64
	for i, x := range p.ranks[0] {
		w, y := weightAt(weights, i), p.ranks[1][i]
		p.n, xx, xy, yy = p.n+w, xx+w*x*x, xy+w*x*y, yy+w*y*y
	}
	p.sd, p.rho = [2]float64{math.Sqrt(xx / p.n), math.Sqrt(yy / p.n)}, max(-1, min(1, xy/math.Sqrt(xx*yy)))
	return p
}

func (p *rankedPairs) weight(i int) float64 { return weightAt(p.weights, i) }

// influence returns n times how far each item moves ρ: directly, and through the ranks that it takes from the
// items above it. Their weighted mean is 0.
func (p *rankedPairs) influence() []float64 {
	var parts [2][]float64
	numeric.Both(len(p.ranks[0]), func(v int) {
		own, other := p.ranks[v], p.ranks[1-v]
		residual := func(i int) float64 { return other[i]/p.sd[1-v] - p.rho*own[i]/p.sd[v] }
		weighted := memory.Zeros[float64](len(own))
		for i := range weighted {
			weighted[i] = p.weight(i) * residual(i)
		}
		parts[v] = p.by[v].centred(weighted, p.by[v].totals(weighted))
		for i, below := range parts[v] {
			parts[v][i] = (own[i]*residual(i)/2 - below) / p.sd[v]
		}
	})
	mean := 0.0
	for i := range parts[0] {
		parts[0][i] += parts[1][i]
		mean += p.weight(i) * parts[0][i] / p.n
	}
	for i := range parts[0] {
		parts[0][i] -= mean
	}
	return parts[0]
}

// estimate takes the items to be independent.
func (p *rankedPairs) estimate(influence []float64) Estimate {
	if p.n <= 3 {
		return Estimate{p.rho, math.NaN(), math.Inf(1)}
	}
	squares := 0.0
	for i, e := range influence {
		squares += p.weight(i) * e * e
	}
	return Estimate{p.rho, max(bonettWright(p.rho, p.n), math.Sqrt(squares/(p.n*(p.n-1)))), math.Inf(1)}
}

func bonettWright(rho, n float64) float64 { return (1 - rho*rho) * math.Sqrt((1+rho*rho/2)/(n-3)) }

// fewLevelClusters reports whether there are 4 to 9 clusters, within each of which one variable is constant. So few
// can fall into order by chance, and the jackknife then sees no error.
func (p *rankedPairs) fewLevelClusters(set cluster.Set) (clusters float64, few bool) {
	n := len(set.Sizes)
	return float64(n), n > 3 && n < 10 && slices.ContainsFunc(p.by[:], func(r ranking) bool {
		own, clusters := make([]int32, n), numeric.Pick(set.Of, r.items)
		for k, g := range clusters {
			own[g] = r.level[k]
		}
		return slices.EqualFunc(clusters, r.level, func(g int, level int32) bool { return own[g] == level })
	})
}

// mostlyTied reports whether a variable is mostly one value, and chance would leave fewer than 10 items away
// from the commonest value in both.
func (p *rankedPairs) mostlyTied() bool {
	awayX, awayY := p.n-p.most[0], p.n-p.most[1]
	return min(awayX, awayY) <= p.n/2 && awayX*awayY < 10*p.n
}

// withCorners adds an item at each pair of the two variables' extremes.
func (p *rankedPairs) withCorners() *rankedPairs {
	x, y := p.by[0], p.by[1]
	topX, topY := int32(x.levels-1), int32(y.levels-1)
	x.level, y.level = append(slices.Clip(x.level), 0, 0, topX, topX), append(slices.Clip(y.level), 0, topY, 0, topY)
	n := int32(len(x.items))
	x.items, y.items = append(slices.Clip(x.items), n, n+1, n+2, n+3), append(slices.Clip(y.items), n, n+1, n+2, n+3)
	if p.weights == nil {
		return weighPairs([2]ranking{x, y}, nil)
	}
	return weighPairs([2]ranking{x, y}, append(slices.Clip(p.weights), 1, 1, 1, 1))
}

// jackknife leaves out each cluster in turn. Ranking the rest afresh takes a pass over the items, so a cluster
// that is a small part of a large sample is taken out through its influence, which then gives the same.
func (p *rankedPairs) jackknife(influence []float64, set cluster.Set) (se, df float64) {
	const smallSample, smallPart = 500, 0.02
	without, sizes := make([]float64, len(set.Sizes)), make([]float64, len(set.Sizes))
	for i, g := range set.Of {
		without[g] += p.weight(i) * influence[i]
		sizes[g] += p.weight(i)
	}
	rest := make([]float64, len(influence))
	for g, size := range sizes {
		if without[g] = p.rho - without[g]/(p.n-size); len(influence) > smallSample && size < smallPart*p.n {
			continue
		}
		for i := range rest {
			if rest[i] = p.weight(i); set.Of[i] == g {
				rest[i] = 0
			}
		}
		without[g] = weighPairs(p.by, rest).rho
	}
	df = max(1, cluster.Effective(sizes)-1)
	for _, ranks := range p.ranks {
		df = min(df, set.SidesDF(p.weight, func(i int) bool { return ranks[i] > 0 }))
	}
	return cluster.Jackknife(without), df
}
