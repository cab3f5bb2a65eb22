// Package logistic fits a logistic regression with a ridge penalty, to dense features such as a model's
// activations or to sparse ones such as the words of a text. No function changes its arguments.
package logistic

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/sbstat/sbstat/internal/check"
)

// Options are the choices of a fit. The zero value is scikit-learn's default model.
type Options struct {
	// L2 is the weight of the penalty, which is 1/C in scikit-learn. 0 stands for 1.
	L2 float64
	// Standardise divides each column by its standard deviation, with n in the denominator, before the
	// penalty applies. That is scikit-learn's StandardScaler. The model is given in the original units.
	Standardise bool
	// Tolerance ends the search, as tol does for scikit-learn's lbfgs. 0 stands for 1e-6, and the search then
	// goes on to L2/(100 × rows) as far as rounding allows, since a weak penalty leaves the minimum flat.
	Tolerance float64
}

// A Model gives the log odds of the positive class as Intercept + Weights·x.
type Model struct {
	Weights   []float64
	Intercept float64
	Passes    int // over the rows, in the search
}

// LogOdds returns the log odds of the positive class for a dense row, which must be as long as Weights.
func (m Model) LogOdds(row []float32) float64 {
	sum := m.Intercept
	for j, w := range m.Weights {
		sum += w * float64(row[j])
	}
	return sum
}

// SparseLogOdds is LogOdds for a sparse row, whose columns must lie within Weights.
func (m Model) SparseLogOdds(row []Entry) float64 { return m.Intercept + sparseDot(row, m.Weights) }

// ErrNotConverged is the error of a search that ended before it met the tolerance.
var ErrNotConverged = errors.New("the logistic fit did not converge")

const (
	defaultTolerance = 1e-6
	mostPasses       = 20_000
)

// history returns how many steps the search remembers. On correlated columns 64 save a third of the passes
// that the usual 10 would take. Each step is two vectors, so with very many columns it keeps fewer.
func history(width int) int { return min(64, max(10, 1<<20/(width+1))) }

// Fit returns the weights w and the intercept b that minimise
//
//	Σᵢ log(1 + exp(−yᵢ(b + w·xᵢ))) + L2/2 × |w|²,
//
// where yᵢ is 1 for a positive row and −1 for another (le Cessie and van Houwelingen 1992). The intercept
// has no penalty. There is one minimum, even if the classes can be separated or there are more columns than
// rows. A constant column gets the weight 0.
//
// The search is L-BFGS (Liu and Nocedal 1989), in float64 and on every core. It ends when no slope of the
// objective divided by the number of rows exceeds the tolerance, with the columns centred and, if asked,
// standardised. The weights are then within about tolerance × rows / L2 of the minimum's. The number of cores
// never changes them, and the processor or the order of the rows only within that bound. The features are
// not copied, and sparse ones stay sparse.
//
// It is an error if a class has no rows, a value is NaN or infinite, the rows are malformed, or an option is
// negative. With a tiny penalty, or columns of very different sizes that are not standardised, the search
// can fail to meet the tolerance in 20,000 passes over the rows, and the error is then ErrNotConverged.
func Fit(x Features, positive []bool, o Options) (Model, error) {
	o.L2 = cmp.Or(o.L2, 1)
	aim := cmp.Or(o.Tolerance, min(defaultTolerance, o.L2/float64(100*len(positive))))
	o.Tolerance = cmp.Or(o.Tolerance, defaultTolerance)
	if err := cmp.Or(check.Positive("the penalty", o.L2), check.Positive("the tolerance", o.Tolerance)); err != nil {
		return Model{}, err
	}
	p, err := newProblem(x, positive, o)
	if err != nil {
		return Model{}, err
	}
	found, err := optimize.Minimize(
		optimize.Problem{
			Func: func(at []float64) float64 { return p.evaluate(at).loss },
			Grad: func(gradient, at []float64) { copy(gradient, p.evaluate(at).gradient) },
		},
		p.start(),
		&optimize.Settings{GradientThreshold: aim, FuncEvaluations: mostPasses, Converger: optimize.NeverTerminate{}},
		&optimize.LBFGS{Store: history(p.width), Linesearcher: &optimize.MoreThuente{}, GradStopThreshold: math.NaN()},
	)
	if found == nil {
		return Model{}, err
	}
	if slope := floats.Norm(p.evaluate(found.X).gradient, math.Inf(1)); !(slope <= o.Tolerance) {
		return Model{}, fmt.Errorf("%w: a slope of %.2g is left after %d passes", ErrNotConverged, slope, p.passes)
	}
	return p.model(found.X), nil
}

func checkClasses(positive []bool, rows int) error {
	if err := check.Parallel(rows, len(positive)); err != nil {
		return err
	}
	if !slices.Contains(positive, true) || !slices.Contains(positive, false) {
		return errors.New("a logistic fit needs rows of both classes")
	}
	return nil
}
