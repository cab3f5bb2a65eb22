package probe

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/tensor"
	"github.com/sbstat/sbstat/logistic"
)

// Logistic is Means with the directions of logistic fits, each on its own training rows, standardised. A score
// is still a distance along a unit direction, so that folds share a scale. Random directions are those of Means.
func Logistic(x tensor.Matrix, d Design, l2 float64) (*Fit, error) {
	f, err := Means(x, d)
	if err != nil {
		return nil, err
	}
	axes := make([]axis, d.Folds)
	for fold := 0; fold < d.Folds && d.Folds > 1; fold++ {
		fitted, err := f.fitLogistic(d.training(fold), l2)
		if err != nil {
			return nil, err
		}
		axes[fold] = newAxis(fitted.vector, f.axes[fold].midpoint)
	}
	whole, err := f.fitLogistic(d.Fitted(), l2)
	if err != nil {
		return nil, err
	}
	if d.Folds == 1 {
		axes[0] = whole
	}
	f.Direction = whole.direction()
	f.score(func(fold int) axis { return axes[fold] })
	f.moveZero(whole)
	return f, nil
}

// fitLogistic returns the axis along the weights. Its length is the gap between the classes' mean scores,
// and its midpoint has even odds.
func (f *Fit) fitLogistic(rows []int, l2 float64) (axis, error) {
	x := make(logistic.Dense, len(rows))
	for k, i := range rows {
		x[k] = f.x.Row(i)
	}
	m, err := logistic.Fit(x, numeric.Pick(f.design.Positive, rows), logistic.Options{L2: l2, Standardise: true})
	if err != nil {
		return axis{}, fmt.Errorf("%w; try an --l2 nearer to 1", err)
	}
	means, squares := f.design.sums(f.x, rows).axis(), floats.Dot(m.Weights, m.Weights)
	if squares == 0 {
		return axis{}, errSameMeans
	}
	floats.AddScaled(means.midpoint, -(m.Intercept+floats.Dot(m.Weights, means.midpoint))/squares, m.Weights)
	floats.Scale(floats.Dot(m.Weights, means.vector)/squares, m.Weights)
	return newAxis(m.Weights, means.midpoint), nil
}
