package probe

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/tensor"
)

// A Direction scores vectors.
type Direction struct {
	// Vector is as long as the gap between the classes' mean scores, as steering needs. Fitted by Means, it is
	// the positive mean less the negative one.
	Vector []float32
	// Midpoint has the score 0: it lies halfway between the means, or where the odds are even.
	// Nil stands for the origin.
	Midpoint []float32
	// Seen is a Sample of the vectors that it was fitted on, if those are known.
	Seen []uint64
}

// Score returns how far x lies from the midpoint, along the direction.
func (d Direction) Score(x []float32) float64 { return d.Scorer()(x) }

// Scorer returns Score for many rows.
func (d Direction) Scorer() func(x []float32) float64 { return d.axis().score }

func (d Direction) axis() axis {
	midpoint := make([]float64, len(d.Vector))
	copy(midpoint, convert[float64](d.Midpoint))
	return newAxis(convert[float64](d.Vector), midpoint)
}

// An axis is a direction in full precision.
type axis struct {
	vector, midpoint []float64
	length           float64
}

func newAxis(vector, midpoint []float64) axis {
	return axis{vector, midpoint, math.Sqrt(floats.Dot(vector, vector))}
}

func (a axis) direction() Direction {
	return Direction{Vector: convert[float32](a.vector), Midpoint: convert[float32](a.midpoint)}
}

func (a axis) score(x []float32) (sum float64) {
	vector, midpoint := a.vector[:len(x)], a.midpoint[:len(x)]
	for k, v := range x {
		sum += (float64(v) - midpoint[k]) * vector[k]
	}
	return sum / a.length
}

// scoreRows sets the scores of up to four rows of x. Each addition in a sum waits for the one before,
// so four sums side by side take little longer than one.
func (a axis) scoreRows(scores []float64, x tensor.Matrix, rows []int) {
	if len(rows) < 4 {
		for _, i := range rows {
			scores[i] = a.score(x.Row(i))
		}
		return
	}
	n := len(a.vector)
	midpoint := a.midpoint[:n]
	x0, x1, x2, x3 := x.Row(rows[0])[:n], x.Row(rows[1])[:n], x.Row(rows[2])[:n], x.Row(rows[3])[:n]
	var s0, s1, s2, s3 float64
	for k, weight := range a.vector {
		s0 += (float64(x0[k]) - midpoint[k]) * weight
		s1 += (float64(x1[k]) - midpoint[k]) * weight
		s2 += (float64(x2[k]) - midpoint[k]) * weight
		s3 += (float64(x3[k]) - midpoint[k]) * weight
	}
	for j, sum := range [4]float64{s0, s1, s2, s3} {
		scores[rows[j]] = sum / a.length
	}
}

// classSums adds up the vectors of each class.
type classSums struct {
	sum [2][]float64
	n   [2]int
}

func newSums(width int) classSums {
	return classSums{sum: [2][]float64{make([]float64, width), make([]float64, width)}}
}

func (d Design) sums(x tensor.Matrix, rows []int) classSums {
	s := newSums(x.Cols)
	s.n = d.Sizes(rows)
	parallel.For(2, func(class int) {
		own := slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return d.class(i) != class })
		addRows(s.sum[class], x, own)
	})
	return s
}

// addRows adds rows of x to sum, in order. Taking four at a time spares most passes over the sum.
func addRows(sum []float64, x tensor.Matrix, rows []int) {
	n := len(sum)
	for ; len(rows) >= 4; rows = rows[4:] {
		x0, x1, x2, x3 := x.Row(rows[0])[:n], x.Row(rows[1])[:n], x.Row(rows[2])[:n], x.Row(rows[3])[:n]
		for k, total := range sum {
			sum[k] = total + float64(x0[k]) + float64(x1[k]) + float64(x2[k]) + float64(x3[k])
		}
	}
	for _, i := range rows {
		for k, v := range x.Row(i)[:n] {
			sum[k] += float64(v)
		}
	}
}

func (s classSums) plus(t classSums) classSums {
	total := newSums(len(s.sum[0]))
	for class := range 2 {
		floats.AddTo(total.sum[class], s.sum[class], t.sum[class])
		total.n[class] = s.n[class] + t.n[class]
	}
	return total
}

func (s classSums) axis() axis {
	vector, midpoint := make([]float64, len(s.sum[0])), make([]float64, len(s.sum[0]))
	for k := range vector {
		negative, positive := s.sum[0][k]/float64(s.n[0]), s.sum[1][k]/float64(s.n[1])
		vector[k], midpoint[k] = positive-negative, (positive+negative)/2
	}
	return newAxis(vector, midpoint)
}

func (s classSums) mean() []float64 {
	mean := floats.AddTo(make([]float64, len(s.sum[0])), s.sum[0], s.sum[1])
	floats.Scale(1/float64(s.n[0]+s.n[1]), mean)
	return mean
}

// A Fit holds each fold's direction.
type Fit struct {
	// Direction is fitted on all the design's Fitted rows, and has scored none of them.
	Direction Direction
	// Scores has a value for each row, which is NaN for those marked Train.
	Scores []float64

	x      tensor.Matrix
	design Design
	axes   []axis
}

var errSameMeans = errors.New("both classes have the same mean activation on the training rows, " +
	"so there is no direction; " +
	"check that the activations were taken at a token that has seen what the classes differ in")

// Means fits the difference of the class means for each fold, and scores the fold's rows with it.
// Every fold's training rows must hold both classes. All sums are in float64, and none that fits a
// fold's direction has ever held one of its rows.
//
// Several folds are all scored from one centre, the mean of all rows, which knows nothing of the classes.
// Their own midpoints would not do: a mean of fewer rows is noisier, so each midpoint leans towards the
// class that its fold holds most of. With folds of one class, pure noise then has an AUROC near 0.
func Means(x tensor.Matrix, d Design) (*Fit, error) {
	f := &Fit{x: x, design: d, axes: make([]axis, d.Folds)}
	own, after := make([]classSums, d.Folds), make([]classSums, d.Folds)
	after[d.Folds-1] = newSums(x.Cols)
	for fold := d.Folds - 1; fold >= 0 && d.Folds > 1; fold-- {
		own[fold] = d.sums(x, d.members(fold))
		if fold > 0 {
			after[fold-1] = after[fold].plus(own[fold])
		}
	}
	before := d.sums(x, d.members(Train))
	for fold := range d.Folds {
		f.axes[fold] = before.plus(after[fold]).axis()
		if f.axes[fold].length == 0 {
			return nil, errSameMeans
		}
		if d.Folds > 1 {
			before = before.plus(own[fold])
		}
	}
	whole := before.axis()
	for fold, centre := 0, before.mean(); fold < d.Folds && d.Folds > 1; fold++ {
		f.axes[fold].midpoint = centre
	}
	f.Direction = whole.direction()
	f.score(func(fold int) axis { return f.axes[fold] })
	f.moveZero(whole)
	return f, nil
}

// Apply scores the one fold of a design with a given direction, which must be as wide as x and not
// zero. Random directions take their signs from the training rows, or without any, from the given
// direction, which comes to the same if it is the difference of means of other rows.
func Apply(x tensor.Matrix, d Design, given Direction) (f *Fit, err error) {
	along := given.axis()
	if slices.Contains(d.Fold, Train) {
		if f, err = Means(x, d); err != nil {
			return nil, err
		}
	} else {
		f = &Fit{x: x, design: d, axes: []axis{newAxis(along.vector, d.sums(x, d.Scored()).axis().midpoint)}}
	}
	f.Direction = given
	f.score(func(int) axis { return along })
	return f, nil
}

// moveZero shifts the scores of several folds alike, so that 0 parts the classes as it does along whole.
func (f *Fit) moveZero(whole axis) {
	if f.design.Folds > 1 && whole.length > 0 {
		offset := floats.SubTo(make([]float64, f.x.Cols), f.axes[0].midpoint, whole.midpoint)
		floats.AddConst(floats.Dot(offset, whole.vector)/whole.length, f.Scores)
	}
}

func (f *Fit) score(along func(fold int) axis) {
	f.Scores = make([]float64, f.x.Rows)
	for _, i := range f.design.members(Train) {
		f.Scores[i] = math.NaN()
	}
	for fold := range f.design.Folds {
		a, fours := along(fold), slices.Collect(slices.Chunk(f.design.members(fold), 4))
		parallel.For(len(fours), func(k int) { a.scoreRows(f.Scores, f.x, fours[k]) })
	}
}

// scoreFold sets the scores of a fold's rows. Among several folds they are measured from the mean score of
// all rows, as in Means.
func (d Design) scoreFold(scores []float64, fold int, score func(row int) float64) {
	var centre float64
	for i := 0; i < len(scores) && d.Folds > 1; i++ {
		centre += (score(i) - centre) / float64(i+1) // which is exact if all scores are the same
	}
	for _, i := range d.members(fold) {
		scores[i] = score(i) - centre
	}
}

// Baseline returns scores for a plain, finite feature: its distance from its mean, with the sign
// of the difference of means on each fold's training rows, within strata. One centre for all folds
// keeps ties across them. Without training rows the feature keeps its own sign.
func Baseline(feature []float64, d Design) []float64 {
	var centre float64
	if d.Folds > 1 {
		centre = floats.Sum(feature) / float64(len(feature))
	}
	scores := slices.Repeat([]float64{math.NaN()}, len(feature))
	for fold := range d.Folds {
		sum, n := make([]float64, d.cells()), make([]float64, d.cells())
		for _, i := range d.training(fold) {
			sum[d.cell(i)] += feature[i]
			n[d.cell(i)]++
		}
		var overPairs [2]float64 // each class's total over the pairs of one negative and one positive
		for c := range sum {
			overPairs[c%2] += sum[c] * n[c^1]
		}
		sign := 1.0
		if overPairs[1] < overPairs[0] {
			sign = -1
		}
		for _, i := range d.members(fold) {
			scores[i] = sign * (feature[i] - centre)
		}
	}
	return scores
}

func convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for k, v := range values {
		converted[k] = To(v)
	}
	return converted
}
