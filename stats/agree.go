package stats

import (
	"cmp"
	"errors"
	"math"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/sampling"
)

// ErrOneCategory is the error for two raters who gave every item the same label, where agreement
// beyond chance is undefined.
var ErrOneCategory = errors.New("both raters gave every item the same label")

// Kappa returns Cohen's kappa (1960) between two raters' labels of the same items.
// It is (pₒ − pₑ)/(1 − pₑ), where pₒ is the share of items on which they agree and pₑ the share expected
// from each rater's own label frequencies. Labels are any integers.
//
// The standard error is the large-sample one of Fleiss, Cohen and Everitt (1969). The plain interval collapses
// when a cell is empty, so the interval is taken after adding z² items, half of them agreements, as Agresti and
// Coull do for a proportion, and then holds the estimate too. With clusters it also holds the jackknife's, widened
// as in Mean. That has fewer degrees of freedom if a rater mostly gives one label and the other items lie in few
// clusters. There is no p.
//
// It is an error if there are no items, the lengths differ or there are over 2,000 categories, and
// ErrOneCategory if there is one.
func Kappa(first, second []int, d Design, o Options) (Summary, error) {
	return beyondChance("Cohen", first, second, d, o, func([]int) coefficient {
		return coefficient{credit: exactMatch}
	})
}

// WeightedKappa returns Cohen's weighted kappa (1968) between two raters' grades. It
// is Kappa in which two grades agree by 1 − (their distance/the range of all grades)^power. A power of 1
// gives linear weights and 2 quadratic ones. Distances are between the grades' values, so a grade that
// nobody gave still parts its neighbours.
//
// It fails as Kappa does, and unless the grades are finite and the power is above 0.
func WeightedKappa(first, second []float64, power float64, d Design, o Options) (Summary, error) {
	if err := cmp.Or(check.Finite(first), check.Finite(second), check.Positive("the power", power)); err != nil {
		return Summary{}, err
	}
	name := "Cohen, " + cmp.Or(map[float64]string{1: "linear", 2: "quadratic"}[power], "power") + " weights"
	return beyondChance(name, first, second, d, o, func(grades []float64) coefficient {
		k := len(grades)
		credits, span := make([]float64, 0, k*k), grades[k-1]/2-grades[0]/2 // halves cannot overflow
		for _, a := range grades {
			for _, b := range grades {
				credits = append(credits, 1-math.Pow(math.Abs(a/2-b/2)/span, power))
			}
		}
		return coefficient{credit: func(i, j int) float64 { return credits[i*k+j] }}
	})
}

// AC1 returns Gwet's agreement coefficient (2008). It is Kappa with
// pₑ = Σπ(1 − π)/(K − 1), where π is the raters' mean frequency of each of the K categories that occur.
// Unlike kappa, it stays high when the raters agree and one label is rare. Its standard error,
// interval and errors follow Kappa's.
func AC1(first, second []int, d Design, o Options) (Summary, error) {
	return beyondChance("Gwet", first, second, d, o, func([]int) coefficient {
		return coefficient{credit: exactMatch, gwet: true}
	})
}

// beyondChance estimates the coefficient that define gives for the distinct labels, which come in order.
func beyondChance[T int | float64](
	name string, first, second []T, d Design, o Options, define func(labels []T) coefficient,
) (Summary, error) {
	o, errOptions := o.Checked()
	ways, errDesign := d.ways(len(first))
	if err := cmp.Or(check.Parallel(len(first), len(second)), errOptions, errDesign); err != nil {
		return Summary{}, err
	}
	table, labels, err := crossTabulate(first, second, d.counts())
	if err != nil {
		return Summary{}, err
	}
	c := define(labels)
	whole := c.sum(table)
	e, method := c.estimate(table, whole), name+"; adjusted Wald"
	ci := Interval{e.Value, e.Value}
	if ways != nil {
		var shape sampling.Shape
		e.SE, e.DF, shape = sampling.Jackknife(ways, 1, 1-e.Value, func(set cluster.Set) ([]float64, float64) {
			return c.withoutEach(table, whole, set), table.df(set)
		})
		t := numeric.Critical(o.Level, e.DF)
		down, up := shape.Widen(t*e.SE, t*e.SE, t, e.DF, false)
		ci, method = Interval{e.Value - down, e.Value + up}, name+"; t, "+ways.Method()+", widened for skew"
	}
	z := numeric.Z(o.Level)
	table.pad(z * z)
	ci = Hull(ci, c.estimate(table, c.sum(table)).Interval(o.Level))
	limits := func(float64) Interval { return Interval{max(-1, ci.Low), min(1, ci.High)} }
	s := Pivot{e.Value, e.SE, e.DF, limits}.Summary(int(whole.n), method, o.Level)
	s.warnNoInterval(ways != nil)
	return s, nil
}
