package probe

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/tensor"
)

// A Feature is one feature of a sparse autoencoder, with the difference of its class means.
type Feature struct {
	Index      int
	Difference float64

	midpoint, separation float64
}

// UseFeatures replaces the scores by those of a difference of means in k features, chosen afresh on
// each fold's training rows, and the direction by the features' decoder rows, weighted by their
// differences. It returns the features of that direction, best first: fewer than k if no more differ
// between the classes. Random directions stay in the space of the activations.
func (f *Fit) UseFeatures(encoded []tensor.Sparse, decoder tensor.Matrix, k int) ([]Feature, error) {
	d := f.design
	for fold := range d.Folds {
		chosen := d.choose(encoded, d.training(fold), decoder.Rows, k)
		if len(chosen) == 0 {
			return nil, errors.New("no feature of the autoencoder differs between the classes on the training rows; " +
				"check that it was trained on this model and layer")
		}
		d.scoreFold(f.Scores, fold, func(i int) float64 { return scoreFeatures(chosen, encoded[i]) })
	}
	chosen := d.choose(encoded, d.Fitted(), decoder.Rows, k)
	vector := make([]float64, decoder.Cols)
	for _, feature := range chosen {
		for j, w := range decoder.Row(feature.Index) {
			vector[j] += feature.Difference * float64(w)
		}
	}
	f.Direction.Vector = convert[float32](vector)
	return chosen, nil
}

// choose returns the k features that correlate most strongly with the class on the given rows.
// Unlike the bare difference of means, that does not favour a feature for its scale.
func (d Design) choose(encoded []tensor.Sparse, rows []int, features, k int) []Feature {
	sums, squares := newSums(features), make([]float64, features)
	sums.n = d.Sizes(rows)
	for _, i := range rows {
		for _, e := range encoded[i] {
			sums.sum[d.class(i)][e.Index] += float64(e.Value)
			squares[e.Index] += float64(e.Value) * float64(e.Value)
		}
	}
	var candidates []Feature
	means := sums.axis()
	for j, difference := range means.vector {
		total := sums.sum[0][j] + sums.sum[1][j]
		if spread := squares[j] - total*total/float64(len(rows)); difference != 0 && spread > 0 {
			candidates = append(candidates, Feature{j, difference, means.midpoint[j], difference * difference / spread})
		}
	}
	slices.SortFunc(candidates, func(a, b Feature) int {
		return cmp.Or(cmp.Compare(b.separation, a.separation), a.Index-b.Index)
	})
	return slices.Clone(candidates[:min(k, len(candidates))])
}

func scoreFeatures(chosen []Feature, row tensor.Sparse) float64 {
	var sum, squares float64
	for _, feature := range chosen {
		var value float64
		byIndex := func(e tensor.Entry, j int) int { return int(e.Index) - j }
		if at, active := slices.BinarySearchFunc(row, feature.Index, byIndex); active {
			value = float64(row[at].Value)
		}
		sum += (value - feature.midpoint) * feature.Difference
		squares += feature.Difference * feature.Difference
	}
	return sum / math.Sqrt(squares)
}
