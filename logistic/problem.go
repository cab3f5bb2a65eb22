package logistic

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sbstat/sbstat/internal/parallel"
)

// A problem is the objective, divided by the number of rows, as a function of a point: the weights of the
// centred and scaled columns, and last their intercept. The columns themselves are never transformed. A
// point is turned into a Model of them, and that model's gradient is turned back.
type problem struct {
	x           Features
	positive    []bool
	rows, width int
	l2          float64

	means, factors []float64 // a column is transformed to (value − mean) × factor

	parts  [][]float64 // room for the sums over each part of the rows
	last   evaluation
	passes int
}

type evaluation struct {
	at, gradient []float64
	loss         float64
}

func newProblem(x Features, positive []bool, o Options) (*problem, error) {
	rows, width, stored, err := x.size()
	if err == nil {
		err = checkClasses(positive, rows)
	}
	if err != nil {
		return nil, err
	}
	// A part holds enough values to repay a goroutine, and the adding up of its own sums.
	parts := min(32, rows, 1+stored/max(1<<17, 128*width))
	p := &problem{x: x, positive: positive, rows: rows, width: width, l2: o.L2, parts: make([][]float64, parts)}
	if p.means, p.factors, err = p.describe(); err != nil {
		return nil, err
	}
	for j, spread := range p.factors {
		if spread > 0 && o.Standardise {
			p.factors[j] = 1 / spread
		} else if spread > 0 {
			p.factors[j] = 1
		}
	}
	return p, nil
}

// sum returns the total of the n sums that add makes over each part of the rows, which is valid until the
// next call. The parts do not depend on the number of cores.
func (p *problem) sum(n int, add func(sums []float64, from, to int)) []float64 {
	parallel.For(len(p.parts), func(k int) {
		p.parts[k] = append(p.parts[k][:0], make([]float64, n)...)
		add(p.parts[k], k*p.rows/len(p.parts), (k+1)*p.rows/len(p.parts))
	})
	for _, part := range p.parts[1:] {
		floats.Add(p.parts[0], part)
	}
	return p.parts[0]
}

// start returns the best point without weights.
func (p *problem) start() []float64 {
	var positives float64
	for _, positive := range p.positive {
		if positive {
			positives++
		}
	}
	return append(make([]float64, p.width), math.Log(positives/(float64(p.rows)-positives)))
}

func (p *problem) model(at []float64) Model {
	weights := floats.MulTo(make([]float64, p.width), at[:p.width], p.factors)
	return Model{Weights: weights, Intercept: at[p.width] - floats.Dot(weights, p.means), Passes: p.passes}
}

// evaluate takes one pass over the rows for the loss and its gradient, which the search asks for in turn.
func (p *problem) evaluate(at []float64) evaluation {
	if slices.Equal(at, p.last.at) {
		return p.last
	}
	p.passes++
	m := p.model(at)
	totals := p.sum(p.width+2, func(sums []float64, from, to int) {
		var residuals, losses float64
		p.x.sweep(sums[:p.width], from, to, m.Weights, func(i int, dot float64) float64 {
			loss, residual := rowLoss(m.Intercept+dot, p.positive[i])
			residuals, losses = residuals+residual, losses+loss
			return residual
		})
		sums[p.width], sums[p.width+1] = residuals, losses
	})
	weights, n := at[:p.width], float64(p.rows)
	residuals, losses := totals[p.width], totals[p.width+1]
	gradient := p.last.gradient[:0]
	for j, w := range weights {
		gradient = append(gradient, ((totals[j]-residuals*p.means[j])*p.factors[j]+p.l2*w)/n)
	}
	p.last = evaluation{
		at: append(p.last.at[:0], at...), gradient: append(gradient, residuals/n),
		loss: (losses + p.l2/2*floats.Dot(weights, weights)) / n,
	}
	return p.last
}

// rowLoss returns a row's loss and its derivative by the log odds, without overflow.
func rowLoss(logOdds float64, positive bool) (loss, derivative float64) {
	sign := 1.0
	if positive {
		sign = -1
	}
	against := sign * logOdds // the log odds of the wrong class
	small := math.Exp(-math.Abs(against))
	if against > 0 {
		return against + math.Log1p(small), sign / (1 + small)
	}
	return math.Log1p(small), sign * small / (1 + small)
}
