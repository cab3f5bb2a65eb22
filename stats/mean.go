package stats

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/check"
	"github.com/sbstat/sbstat/internal/numeric"
)

// Mean returns the mean of x, with the standard error sd/√n or that of the clusters.
//
// Independent values of 0 and 1 are a Proportion. Any others get the t interval, widened in two ways and then
// cut to the scale:
//   - It is stretched on the side of a long tail, by the skew of the items or clusters.
//   - If few of those carry the variance, it allows for a share ε = 1 − (α/2)^(1/n) of them lying unseen at
//     either end of the scale. Where that is not known, the sample's extremes stand in.
//
// p comes from the same interval. A sample can look normal and yet have missed a rare collapse. Only
// Summary.Absence and Summary.Equivalence allow for that. Without a scale, they take it to span at least 20 margins.
//
// It is an error if x is empty, or holds a value that is not finite or lies outside the scale.
func Mean(x []float64, d Design, o Options) (Summary, error) {
	if err := check.Summable(x); err != nil {
		return Summary{}, err
	}
	return Contrast([]Term{{Weight: 1, After: x}}, d, o)
}

// Paired returns the mean of other − reference over the same items.
//
// Independent pairs of 0 and 1 are Changes. Any others get the interval of Mean, on a scale on which an item can
// cross the outcome's either way. Where at most 20 items or clusters differ, p is never below SignFlip's exact one.
// It fails as Mean does, and if the lengths differ.
func Paired(reference, other []float64, d Design, o Options) (Summary, error) {
	if err := cmp.Or(check.Summable(reference), check.Summable(other)); err != nil {
		return Summary{}, err
	}
	return Contrast([]Term{{1, reference, other}}, d, o)
}

// Unpaired returns the mean of other minus that of reference, for samples that share no item. The design's slices
// list the reference's items and then the other's, and the samples may share clusters.
//
// Independent values of 0 and 1 are two Rates. Any others get Welch's interval (1947), widened as in Mean. It fails
// as Mean does.
func Unpaired(reference, other []float64, d Design, o Options) (Summary, error) {
	if err := cmp.Or(check.Summable(reference), check.Summable(other)); err != nil {
		return Summary{}, err
	}
	absent := func(x []float64) []float64 { return slices.Repeat([]float64{math.NaN()}, len(x)) }
	return Contrast([]Term{
		{Weight: -1, After: slices.Concat(reference, absent(other))},
		{Weight: 1, After: slices.Concat(absent(reference), other)},
	}, d, o)
}

// Trend returns the mean of the items' Slopes, with the interval and p of Paired.
func Trend(doses []float64, outcomes [][]float64, d Design, o Options) (Summary, error) {
	slopes, err := Slopes(doses, outcomes)
	if err != nil {
		return Summary{}, err
	}
	// An item is steepest if it lies at one end of the scale below the mean dose, and at the other above it.
	centre, spread, steepest := numeric.Mean(doses), numeric.Spread(doses), 0.0
	for _, dose := range doses {
		steepest += max(0, dose-centre) / spread / spread
	}
	s, err := newSample(d, o, outcomes...)
	if err != nil {
		return Summary{}, err
	}
	s.add(changesArm(1, slopes, steepest))
	return s.summary()
}

// Slopes returns each item's least-squares slope of its outcome on the dose. outcomes[k][i] is item i's at dose k,
// or NaN if it lacks that. It is an error if the lengths differ, or an item has fewer than two different doses.
func Slopes(doses []float64, outcomes [][]float64) ([]float64, error) {
	if err := cmp.Or(check.Summable(doses), check.Parallel(len(doses), len(outcomes))); err != nil {
		return nil, err
	}
	slopes := make([]float64, len(outcomes[0]))
	for _, column := range outcomes {
		if err := check.Parallel(len(slopes), len(column)); err != nil {
			return nil, err
		}
	}
	var x, y []float64
	for item := range slopes {
		x, y = x[:0], y[:0]
		for k, dose := range doses {
			if v := outcomes[k][item]; !math.IsNaN(v) {
				x, y = append(x, dose), append(y, v)
			}
		}
		centre, spread := numeric.Mean(x), numeric.Spread(x)
		if spread == 0 {
			return nil, errors.New("an item has fewer than two different doses, and so no slope")
		}
		for k, first := 0, y[0]; k < len(x); k++ {
			y[k] = numeric.Difference(first, y[k]) * (numeric.Difference(centre, x[k]) / spread)
		}
		slopes[item] = numeric.Sum(y) / spread
	}
	return slopes, nil
}
