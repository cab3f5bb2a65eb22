package analysis

import (
	"cmp"
	"math"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/stats"
)

// rateResponse measures a sweep that was published as a rate for each dose.
type rateResponse struct {
	doses []float64
	rates []rate // by cell, as sweepRows.cells numbers them
}

func (r rateResponse) mean(dose int, o Options) (result.Row, error) {
	return r.rates[dose].meanRow("", o)
}

func (r rateResponse) change(from, to int, o Options) (stats.Summary, error) {
	if r.rates[from].N == 0 || r.rates[to].N == 0 {
		return noItems(), nil
	}
	return rateDifference(r.rates[from], r.rates[to]).summary(o)
}

// trend is the least-squares slope over all items, which weights each rate by its n.
func (r rateResponse) trend(o Options) (stats.Summary, error) {
	var n, centre, scale, squares float64
	for k, dose := range r.doses {
		n, scale = n+float64(r.rates[k].N), math.Max(scale, math.Abs(dose))
	}
	for k, dose := range r.doses {
		centre += float64(r.rates[k].N) / n * dose
	}
	var slope rateSum
	for k, dose := range r.doses {
		x := numeric.Difference(centre, dose) / scale // whose square cannot overflow
		if size := float64(r.rates[k].N); size > 0 {
			slope, squares = slope.plus(size*x, r.rates[k]), squares+size*x*x
		}
	}
	for i := range slope.terms {
		slope.terms[i].Weight /= squares * scale
	}
	return slope.summary(o)
}

func (r rateResponse) control(other otherDirection, o Options) (effect, diff stats.Summary, err error) {
	low, high := r.rates[other.cells[0]], r.rates[other.cells[1]]
	realLow, realHigh := r.rates[0], r.rates[len(r.doses)-1]
	between := rateDifference(realHigh, realLow).plus(-1, low).plus(1, high)
	switch { // a dose 0 that both use cancels, and so does its error
	case low.row == realLow.row:
		between = rateDifference(realHigh, high)
	case high.row == realHigh.row:
		between = rateDifference(low, realLow)
	}
	effect, errEffect := rateDifference(low, high).summary(o)
	diff, errDiff := between.summary(o)
	return effect, diff, cmp.Or(errEffect, errDiff)
}
