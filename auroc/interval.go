package auroc

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/bootstrap"
	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/sampling"
	"github.com/sbstat/sbstat/stats"
)

// A Method is a kind of interval. All but the default are there to match published ones, and cover too seldom with
// a small class or near 0 and 1.
type Method int

// The methods.
const (
	Default   Method = iota // that of ROC.Area
	Logit                   // formed on the scale ln(A/(1 − A)), or Newcombe's where the standard error is 0
	DeLong                  // the estimate ± z standard errors, cut to [0, 1], as in pROC
	Bootstrap               // the percentile interval of Design.Bootstrap
)

// Area returns the AUROC with its standard error and its default interval.
//
// The standard error is that of DeLong, DeLong and Clarke-Pearson (1988), on Satterthwaite's degrees of freedom over
// the two classes. It is NaN if a class has one item. With strata, each adds its own variance times its squared
// weight. For one in which a class has a single item, its squared distance from the overall AUROC stands in, so that
// matched pairs get the standard error of a mean.
//
// With clusters it is the jackknife's, as in stats.Design, and NaN if one cluster holds a whole class. Where the
// classes are worth a and b clusters, the degrees of freedom are at most ab(a + b)²/(a³ + b³) − 1.
//
// The interval holds both the t interval on the logit scale and Newcombe's score interval (2006, method 5), which
// does not shrink when a sample happens to have few errors. If those add up to fewer than two items of the smaller
// class, they may all come from it, so the larger class's size replaces Newcombe's mean of the two. Clusters widen that
// interval as they do the standard error. Where a few of them carry the variance, it takes each for a single item.
func (r *ROC) Area() stats.Pivot {
	e, variance := r.errors()
	negatives, positives := r.Sizes()
	if m, n := float64(negatives), float64(positives); min(m, n)*min(e.Value, 1-e.Value) < 2 {
		variance = variance.times(max(m, n) / ((m + n) / 2))
	}
	return stats.Pivot{Value: e.Value, SE: e.SE, DF: e.DF, Limits: func(c float64) stats.Interval {
		return stats.Hull(logitLimits(e, c), scoreLimits(e.Value, variance.at, numeric.AsNormal(c, e.DF)))
	}}
}

// errors returns the AUROC with its standard error, and the variance for Newcombe's interval.
func (r *ROC) errors() (stats.Estimate, scoreVariance) {
	e, variance := r.deLong, r.scoreVariance()
	if r.ways != nil {
		var shape sampling.Shape
		wins := r.itemWins()
		e.SE, e.DF, shape = sampling.Jackknife(r.ways, 0, 0, func(set cluster.Set) ([]float64, float64) {
			return r.withoutEach(set, wins), r.clusterDF(set)
		})
		factor := r.asClusters()
		if ratio := e.SE / r.deLong.SE; ratio*ratio < factor && !shape.AnyLikely() {
			factor = ratio * ratio
		}
		variance = variance.times(factor)
	}
	e.SE *= math.Sqrt(r.design.Inflation)
	return e, variance
}

// asClusters returns by how much the variance would grow if the items of a cluster and class were all alike.
func (r *ROC) asClusters() (factor float64) {
	negatives, positives := r.Sizes()
	for _, set := range r.ways.Main() {
		weights := r.classWeights(set)
		factor = max(factor, classVariance(cluster.Effective(weights[0]), cluster.Effective(weights[1])).at(0.5))
	}
	return max(1, factor/classVariance(float64(negatives), float64(positives)).at(0.5))
}

func logitLimits(area stats.Estimate, c float64) stats.Interval {
	a := area.Value
	if area.SE == 0 {
		return stats.Interval{Low: a, High: a}
	}
	odds, factor := a/(1-a), math.Exp(c*area.SE/(a*(1-a)))
	return stats.Interval{Low: 1 / (1 + factor/odds), High: 1 / (1 + 1/(odds*factor))}
}

// scoreLimits returns the AUROCs that lie z of their own standard errors from the observed one.
func scoreLimits(area float64, variance func(a float64) float64, z float64) stats.Interval {
	kept := func(a float64) bool { return (area-a)*(area-a) <= z*z*variance(a) }
	return stats.Interval{Low: numeric.Boundary(area, 0, kept), High: numeric.Boundary(area, 1, kept)}
}

// Summary returns the AUROC with an interval, and its p against 0.5. It uses the options Level, Alternative and Draws.
//
// For independent items the default p is the larger of MannWhitney's and Brunner and Munzel's (2000), which holds
// when the classes' spreads differ. Any other method keeps MannWhitney's. With clusters, p comes from the default
// interval. It fails on options that are out of range, and as Design.Bootstrap does.
func (r *ROC) Summary(method Method, o stats.Options) (stats.Summary, error) {
	o, err := o.Checked()
	if err != nil {
		return stats.Summary{}, err
	}
	area := r.Area()
	negatives, positives := r.Sizes()
	s := area.Summary(negatives+positives, "logit and Newcombe, "+r.errorName(), o.Level)
	switch {
	case math.IsNaN(s.SE) && r.ways == nil:
		s.Warn("no_interval", "a class of one row gives no interval", "add rows of that class")
	case math.IsNaN(s.SE):
		s.Warn("no_interval", "one cluster holds a whole class, so there is no interval", "add clusters of that class")
	case !slices.ContainsFunc(r.scores, func(score float64) bool { return score != r.scores[0] }):
		s.Warn("constant", "every score is the same, so it separates nothing", "check the scores")
	case method != Default:
		err = r.setNamed(&s, method, o)
	}
	name, test := "from the interval", stats.Test{}
	if r.ways == nil {
		name, test = "Mann-Whitney", r.MannWhitney(o.Alternative)
		e := stats.Estimate{Value: s.Value, SE: s.SE, DF: s.DF}
		if p := e.P(0.5, o.Alternative); p > test.P && method == Default {
			name, test = "Brunner-Munzel", stats.Test{P: p}
		}
	} else {
		test.P = area.P(0.5, o.Alternative)
	}
	s.SetTest(name, test, 0.5, o)
	return s, err
}

func (r *ROC) errorName() string {
	name := "DeLong"
	if r.ways != nil {
		name = r.ways.Method()
	}
	if r.design.Inflation != 1 {
		name += fmt.Sprintf(", variance × %.3g", r.design.Inflation)
	}
	return name
}

func (r *ROC) setNamed(s *stats.Summary, method Method, o stats.Options) (err error) {
	e, variance := r.errors()
	if r.ways == nil {
		e.DF = math.Inf(1)
	}
	name, ci := r.errorName(), e.Interval(o.Level)
	switch {
	case method == Bootstrap:
		name = "stratified percentile bootstrap"
		ci, err = r.bootstrap(bootstrap.Options{Level: o.Level, Draws: o.Draws})
	case method == Logit && e.SE == 0:
		name, ci = "Newcombe", scoreLimits(e.Value, variance.at, numeric.Z(o.Level))
	case method == Logit:
		name, ci = "logit, "+name, logitLimits(e, numeric.Critical(o.Level, e.DF))
	}
	s.SetNamed(name, stats.Interval{Low: max(0, ci.Low), High: min(1, ci.High)})
	if method == Bootstrap {
		bootstrap.Warn(s, s.DF+2, o)
	}
	return err
}

// Published returns an interval and a p against 0.5 for an AUROC of which only the classes' sizes are known.
//
// The standard error is Newcombe's, for classes of like spread. The scores that would show their spreads are lost,
// so the interval and p take the largest variance that any scores could give: A(1 − A) over the smaller class's size
// (Birnbaum and Klose 1957). It is an error if the AUROC is outside [0, 1] or a class is empty.
func Published(area float64, negatives, positives int, o stats.Options) (stats.Summary, error) {
	o, err := o.Checked()
	if err != nil || !(area >= 0 && area <= 1 && negatives >= 1 && positives >= 1) {
		return stats.Summary{}, cmp.Or(err, fmt.Errorf("%v is not the AUROC of %d negatives and %d positives",
			area, negatives, positives))
	}
	m, n := float64(positives), float64(negatives)
	largest := func(a float64) float64 { return a * (1 - a) / min(m, n) }
	pivot := stats.Pivot{
		Value: area, SE: math.Sqrt(classVariance(m, n).at(area)), DF: math.Inf(1),
		Limits: func(z float64) stats.Interval { return scoreLimits(area, largest, z) },
	}
	s := pivot.Summary(negatives+positives, "score interval, for any spreads of the classes", o.Level)
	s.SetTest("from the interval", stats.Test{P: pivot.P(0.5, o.Alternative)}, 0.5, o)
	return s, nil
}
