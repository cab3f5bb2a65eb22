package logistic

import (
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/tensor"
)

// Features are the rows that a model is fitted on: Dense or Sparse.
type Features interface {
	// size returns the numbers of rows, columns and stored values, or an error for a malformed row.
	size() (rows, width, stored int, err error)
	// sweep adds weight(i, row·v) × row to sum, for each row i in [from, to).
	sweep(sum []float64, from, to int, v []float64, weight func(i int, dot float64) float64)
	// moments adds each column's deviations from origin to sums, and their squares to squares.
	moments(sums, squares []float64, from, to int, origin []float64)
}

// Dense features have a value for every column of every row. The rows can be slices of a larger array, so
// that a subset needs no copy.
type Dense [][]float32

func (x Dense) size() (rows, width, stored int, err error) {
	for i, row := range x {
		if width = len(x[0]); len(row) != width {
			return 0, 0, 0, fmt.Errorf("row %d has %d values, but row 0 has %d", i, len(row), width)
		}
	}
	return len(x), width, len(x) * width, nil
}

func (x Dense) sweep(sum []float64, from, to int, v []float64, weight func(int, float64) float64) {
	tensor.Sweep(sum, x[from:to], v, func(k int, dot float64) float64 { return weight(from+k, dot) })
}

func (x Dense) moments(sums, squares []float64, from, to int, origin []float64) {
	n := len(origin)
	sums, squares = sums[:n], squares[:n]
	for ; from+4 <= to; from += 4 { // four rows at a time spare most passes over the sums
		x0, x1, x2, x3 := x[from][:n], x[from+1][:n], x[from+2][:n], x[from+3][:n]
		for j, o := range origin {
			a, b, c, d := float64(x0[j])-o, float64(x1[j])-o, float64(x2[j])-o, float64(x3[j])-o
			sums[j] += (a + b) + (c + d)
			squares[j] += (a*a + b*b) + (c*c + d*d)
		}
	}
	for _, row := range x[from:to] {
		for j, o := range origin {
			a := float64(row[j]) - o
			sums[j], squares[j] = sums[j]+a, squares[j]+a*a
		}
	}
}

// Sparse features list each row's values that are not zero.
type Sparse struct {
	Width int
	Rows  [][]Entry // each by rising column
}

// An Entry is one value of a sparse row.
type Entry struct {
	Column int32
	Value  float32
}

func (x Sparse) size() (rows, width, stored int, err error) {
	if x.Width < 0 {
		return 0, 0, 0, fmt.Errorf("the width is %d, and cannot be negative", x.Width)
	}
	for i, row := range x.Rows {
		last := int32(-1)
		for _, e := range row {
			if e.Column <= last || int(e.Column) >= x.Width {
				return 0, 0, 0, fmt.Errorf("row %d has column %d, but its columns must rise from 0 and stay below %d",
					i, e.Column, x.Width)
			}
			last = e.Column
		}
		stored += len(row)
	}
	return len(x.Rows), x.Width, stored, nil
}

func (x Sparse) sweep(sum []float64, from, to int, v []float64, weight func(int, float64) float64) {
	for i := from; i < to; i++ {
		w := weight(i, sparseDot(x.Rows[i], v))
		for _, e := range x.Rows[i] {
			sum[e.Column] += w * float64(e.Value)
		}
	}
}

func sparseDot(row []Entry, v []float64) (sum float64) {
	for _, e := range row {
		sum += float64(e.Value) * v[e.Column]
	}
	return sum
}

func (x Sparse) moments(sums, squares []float64, from, to int, origin []float64) {
	stored := make([]int, x.Width)
	for _, row := range x.Rows[from:to] {
		for _, e := range row {
			j, a := e.Column, float64(e.Value)-origin[e.Column]
			sums[j], squares[j], stored[j] = sums[j]+a, squares[j]+a*a, stored[j]+1
		}
	}
	for j, o := range origin {
		zeros := float64(to - from - stored[j])
		sums[j], squares[j] = sums[j]-zeros*o, squares[j]+zeros*o*o
	}
}

// describe returns each column's mean and standard deviation. It sums the deviations from the first row, so
// that a large mean costs no digits and a constant column has a spread of exactly 0.
func (p *problem) describe() (means, spreads []float64, err error) {
	means, spreads = make([]float64, p.width), make([]float64, p.width)
	p.x.sweep(means, 0, 1, spreads, func(int, float64) float64 { return 1 })
	totals := p.sum(2*p.width, func(sums []float64, from, to int) {
		p.x.moments(sums[:p.width], sums[p.width:], from, to, means)
	})
	for j := range means {
		shift, square := totals[j]/float64(p.rows), totals[p.width+j]/float64(p.rows)
		if !(square <= math.MaxFloat64) {
			return nil, nil, fmt.Errorf("column %d has a value that is NaN or infinite", j)
		}
		means[j], spreads[j] = means[j]+shift, math.Sqrt(max(0, square-shift*shift))
	}
	return means, spreads, nil
}
