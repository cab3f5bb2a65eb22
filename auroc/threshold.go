package auroc

import (
	"cmp"
	"fmt"
	"math"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/stats"
)

// Recall returns the highest true-positive rate of any threshold whose false-positive rate is at most
// fpr. It does not interpolate between thresholds. With strata, it is the mean of theirs, weighted as in Curve.
//
// The interval is for the recall at a true false-positive rate of fpr. It adds in squares the positives' own error
// and how far the recall moves between the limits of the threshold, which are order statistics of the negatives.
// With fewer than about 3.7/fpr of those, the threshold has no upper limit, and the interval reaches 0.
//
// It is an error unless fpr lies in [0, 1].
func (r *ROC) Recall(fpr float64, o stats.Options) (stats.Summary, error) {
	o, err := o.Checked()
	if err != nil || !(fpr >= 0 && fpr <= 1) {
		return stats.Summary{}, cmp.Or(err, fmt.Errorf("the false-positive rate is %v; it must lie in [0, 1]", fpr))
	}
	// at gives each stratum's score that has no more than that share of its negatives above it.
	at := func(share float64) func(*stratum) float64 {
		return func(s *stratum) float64 { // 0.29 of 100 is 29, though 0.29 × 100 is just under it
			return s.negatives.fromTop(math.Floor(share*s.negatives.size()*(1+1e-12)) + 1)
		}
	}
	effect, err := designEffect(o, r.flagged(false, at(fpr)), r.flagged(false, at(0.5)))
	if err != nil {
		return stats.Summary{}, err
	}
	s, err := r.flaggedShare(true, o, at(fpr), func(s *stratum) stats.Interval {
		return s.negatives.quantileLimits(fpr, effect, o)
	})
	s.Method = fmt.Sprintf("false-positive rate at most %v; %s", fpr, s.Method)
	if fpr == 1 { // which flags even a score of −Inf
		s.Value, s.High = 1, 1
	}
	var negatives float64 // in the stratum of a typical pair
	for _, stratum := range r.strata {
		negatives += stratum.negatives.size() * stratum.pairs() / r.pairs
	}
	if fpr > 0 && fpr*(negatives+1) < 1 {
		s.Warn("few_negatives", fmt.Sprintf("%.0f negatives to a threshold cannot show a false-positive rate as low "+
			"as %v, so this recall is optimistic", negatives, fpr), fmt.Sprintf("use at least %.0f", math.Ceil(1/fpr)))
	}
	return s, err
}

// A Monitor is a threshold that was set on control items, and how the classes fare against it.
type Monitor struct {
	Threshold   stats.Summary
	Recall, FPR stats.Summary // the shares of the positives and of the negatives that score above it
}

// Monitor sets a threshold on the scores of n control items, such as unrelated chat: the ⌈(n + 1)(1 − fpr)⌉-th
// smallest. A new control item then scores above it with a probability of at most fpr (Vovk 2012).
//
// The threshold's interval is that of the controls' true quantile, from their order statistics. Those of the two
// shares allow for it, as in Recall. It is an error if a control's score is NaN, or they are too few for fpr.
func (r *ROC) Monitor(controls []float64, d stats.Design, fpr float64, o stats.Options) (m Monitor, err error) {
	o, err = o.Checked()
	err = cmp.Or(err, check.Ordered(controls), check.Counts(d.Counts, len(controls)),
		check.Fraction("the false-positive rate", fpr))
	if err != nil {
		return m, err
	}
	sorted := countedClass(controls, d.Counts, func(int) bool { return true })
	n := sorted.size()
	rank := numeric.Ceil((n + 1) * (1 - fpr))
	if rank > n {
		return m, fmt.Errorf("%.0f controls cannot set a threshold for a false-positive rate of %v; use at least %.0f",
			n, fpr, numeric.Ceil(1/fpr-1))
	}
	threshold := sorted.fromTop(n - rank + 1)
	above := func(limit float64) flags {
		f := flags{design: stats.Design{Clusters: d.Clusters, Crossed: d.Crossed, Counts: d.Counts}}
		for _, score := range controls {
			f.values = append(f.values, float64(numeric.Count(score > limit)))
		}
		return f
	}
	effect, err := designEffect(o, above(threshold), above(sorted.fromTop(math.Floor(n/2)+1)))
	if err != nil {
		return m, err
	}
	limits := stats.Hull(sorted.quantileLimits(fpr, effect, o), stats.Interval{Low: threshold, High: threshold})
	m.Threshold = stats.Estimate{Value: threshold, SE: math.NaN()}.Pivot().Summary(int(n),
		fmt.Sprintf("of the controls, for a false-positive rate of %v; order statistics", fpr), o.Level)
	m.Threshold.Interval, m.Threshold.Absence = limits, limits
	at, between := func(*stratum) float64 { return threshold }, func(*stratum) stats.Interval { return limits }
	var errFPR error
	m.Recall, err = r.flaggedShare(true, o, at, between)
	m.FPR, errFPR = r.flaggedShare(false, o, at, between)
	return m, cmp.Or(err, errFPR)
}

// fromTop returns the score of the item that is that many from the top, counted from 1. Past either end it is infinite.
func (c class) fromTop(place float64) float64 {
	switch {
	case place < 1:
		return math.Inf(1)
	case place > c.size():
		return math.Inf(-1)
	}
	return c.scores[sort.Search(len(c.scores), func(i int) bool { return c.first(i+1) > c.size()-place })]
}

// quantileLimits returns limits for the true score that has a share of its class above it. How many of the sample
// lie above that is binomial. effect is how many items count as one.
func (c class) quantileLimits(share, effect float64, o stats.Options) stats.Interval {
	n := max(1, math.Floor(c.size()/effect))
	quantile := func(p float64) float64 {
		if variance := n * share * (1 - share); variance > 1e5 { // where the binomial's CDF stops converging
			return math.Ceil(n*share - 0.5 + distuv.UnitNormal.Quantile(p)*math.Sqrt(variance))
		}
		law := distuv.Binomial{N: n, P: share}
		return float64(sort.Search(int(n), func(k int) bool { return law.CDF(float64(k)) > p }))
	}
	fewest, most := quantile(o.Alpha()/2), quantile(1-o.Alpha()/2)
	return stats.Interval{
		Low: c.fromTop(math.Ceil((most + 1) * c.size() / n)), High: c.fromTop(math.Floor(fewest * c.size() / n)),
	}
}

// flags say which items lie above a threshold, as 1 and 0.
type flags struct {
	values []float64
	design stats.Design
}

// flagged compares one class with each stratum's threshold.
func (r *ROC) flagged(positive bool, threshold func(*stratum) float64) (f flags) {
	var items []int
	for k := range r.strata {
		limit := threshold(&r.strata[k])
		r.eachIn(k, func(_ *stratum, i int, _ float64) {
			if r.design.Positive[i] == positive {
				items, f.values = append(items, i), append(f.values, float64(numeric.Count(r.scores[i] > limit)))
			}
		})
	}
	d := r.design
	f.design = stats.Design{
		Clusters: pick(d.Clusters, items), Crossed: pick(d.Crossed, items), Counts: pick(d.Counts, items),
	}
	return f
}

// designEffect returns the most by which clusters widen the variance of one of the shares, and at least 1. The share
// above a high threshold rests on few items, so callers also give the one above the median.
func designEffect(o stats.Options, shares ...flags) (float64, error) {
	effect := 1.0
	for _, f := range shares {
		if f.design.Clusters == nil {
			break
		}
		s, err := stats.Mean(f.values, f.design, o)
		if err != nil {
			return 0, err
		}
		reach := numeric.Critical(o.Level, s.DF) * s.SE / numeric.Z(o.Level)
		switch own := reach * reach / (s.Value * (1 - s.Value) / float64(s.N)); {
		case math.IsNaN(s.SE): // there is one cluster
			return float64(s.N), nil
		case own > effect:
			effect = own
		}
	}
	return effect, nil
}

// flaggedShare returns the share of a class that lies above a threshold which is known only within limits.
func (r *ROC) flaggedShare(
	positive bool, o stats.Options, threshold func(*stratum) float64, limits func(*stratum) stats.Interval,
) (stats.Summary, error) {
	f := r.flagged(positive, threshold)
	s, err := stats.Mean(f.values, f.design, stats.Options{Level: o.Level})
	var share, least, most, variance float64
	for k := range r.strata {
		stratum := &r.strata[k]
		own, weight, between := stratum.negatives, stratum.pairs()/r.pairs, limits(stratum)
		if positive {
			own = stratum.positives
		}
		share += weight * own.above(threshold(stratum))
		least, most = least+weight*own.above(between.High), most+weight*own.above(between.Low)
		variance += weight * weight / own.size()
	}
	widening := math.Sqrt(variance * float64(s.N) * r.design.Inflation) // for the strata's unequal weights
	s.Interval = stats.Interval{
		Low:  max(0, share-math.Hypot(widening*(s.Value-s.Low), share-least)),
		High: min(1, share+math.Hypot(widening*(s.High-s.Value), most-share)),
	}
	s.Value, s.SE, s.Absence = min(1, share), math.NaN(), s.Interval
	s.Method += ", with the threshold's error"
	return s, err
}
