// Package sae loads sparse autoencoders and encodes activations with them.
package sae

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/tensor"
)

// An Autoencoder holds the weights in one form that covers every supported kind. With p the
// product of a normalised, centred input and a feature's encoder vector, the feature is
// gain × p + bias if that is positive and p exceeds the cut-off, and otherwise 0.
type Autoencoder struct {
	path      string
	layer     int // or unknownLayer
	normalise normaliser
	centre    []float32 // subtracted from the input
	encoder   *tensor.Packed
	gain      []float32
	bias      []float32
	cutoff    []float32
	top       int // if positive, how many of the largest features are kept
	decoder   tensor.Matrix
	offset    []float32 // added to the reconstruction
}

// Layer returns the layer whose output the autoencoder was trained on, if its files say so.
func (a *Autoencoder) Layer() (layer int, known bool) { return a.layer, a.layer != unknownLayer }

// Decoder returns the decoder, with one row for each feature. The caller must not change it.
func (a *Autoencoder) Decoder() tensor.Matrix { return a.decoder }

// Encode returns the active features of each row of x, and the share of the rows' variance about
// their mean that the reconstruction explains, which is NaN if they do not vary.
func (a *Autoencoder) Encode(x tensor.Matrix) (features []tensor.Sparse, explained float64, err error) {
	if x.Cols != a.decoder.Cols {
		return nil, 0, fmt.Errorf("%s: the autoencoder takes vectors of width %d, but the activations have width %d; "+
			"choose one that was trained on this model", a.path, a.decoder.Cols, x.Cols)
	}
	features = make([]tensor.Sparse, x.Rows)
	errors := make([]float64, x.Rows)
	// A batch bounds the memory that the dense products take.
	const batch = 2 * tensor.BlockRows
	for from := 0; from < x.Rows; from += batch {
		rows := x.Slice(from, min(from+batch, x.Rows))
		products := tensor.Dots(a.prepare(rows), a.encoder)
		parallel.For(rows.Rows, func(i int) {
			features[from+i] = a.activate(products.Row(i))
			errors[from+i] = a.squaredError(rows.Row(i), features[from+i])
		})
	}
	var residual float64
	for _, e := range errors {
		residual += e
	}
	if math.IsNaN(residual) || math.IsInf(residual, 0) {
		return nil, 0, fmt.Errorf("%s: the features overflow; "+
			"check that the autoencoder was trained on this model and layer", a.path)
	}
	if total := sumOfSquares(x); total > 0 {
		return features, 1 - residual/total, nil
	}
	return features, math.NaN(), nil
}

// prepare returns the rows as the encoder takes them: normalised, then centred.
func (a *Autoencoder) prepare(x tensor.Matrix) tensor.Matrix {
	prepared := tensor.NewMatrix(x.Rows, x.Cols)
	for i := range x.Rows {
		shift, in, _ := a.normalise(x.Row(i))
		out := prepared.Row(i)
		for k, v := range x.Row(i) {
			out[k] = float32((float64(v)-shift)*in - float64(a.centre[k]))
		}
	}
	return prepared
}

// activate turns one row's products into its active features. For TopK it prunes them as it goes, and then
// passes over whatever is too small to be kept.
func (a *Autoencoder) activate(products []float32) tensor.Sparse {
	var active tensor.Sparse
	var floor float32
	for j, p := range products {
		value := a.gain[j]*p + a.bias[j]
		if value > floor && p > a.cutoff[j] {
			active = append(active, tensor.Entry{Index: int32(j), Value: value})
			if len(active) == 4*a.top {
				active = largest(active, a.top)
				floor = active[a.top-1].Value
			}
		}
	}
	if a.top > 0 {
		active = largest(active, a.top)
		slices.SortFunc(active, func(x, y tensor.Entry) int { return cmp.Compare(x.Index, y.Index) })
	}
	return slices.Clone(active)
}

// largest keeps the k largest entries, in falling order; of equal ones, the first.
func largest(entries tensor.Sparse, k int) tensor.Sparse {
	slices.SortFunc(entries, func(x, y tensor.Entry) int {
		return cmp.Or(cmp.Compare(y.Value, x.Value), cmp.Compare(x.Index, y.Index))
	})
	return entries[:min(k, len(entries))]
}

func (a *Autoencoder) squaredError(x []float32, features tensor.Sparse) float64 {
	decoded := slices.Clone(a.offset)
	for _, f := range features {
		for k, w := range a.decoder.Row(int(f.Index))[:len(decoded)] {
			decoded[k] += f.Value * w
		}
	}
	shift, _, out := a.normalise(x)
	var sum float64
	for k, v := range x {
		miss := float64(decoded[k])*out + shift - float64(v)
		sum += miss * miss
	}
	return sum
}

// sumOfSquares returns the squared distances of the rows from their mean, added up.
func sumOfSquares(x tensor.Matrix) (total float64) {
	mean := make([]float64, x.Cols)
	for i := range x.Rows {
		for k, v := range x.Row(i) {
			step := float64(v) - mean[k]
			mean[k] += step / float64(i+1)
			total += step * (float64(v) - mean[k])
		}
	}
	return total
}

// A normaliser says how to rescale one input: the autoencoder sees (x - shift) × in, and its
// output y stands for y × out + shift.
type normaliser func(x []float32) (shift, in, out float64)

// The keys are SAELens's names for them.
var normalisers = map[string]normaliser{
	"none": func([]float32) (shift, in, out float64) { return 0, 1, 1 },
	"constant_norm_rescale": func(x []float32) (shift, in, out float64) {
		rms := math.Sqrt(squaresAbout(x, 0) / float64(len(x)))
		if rms == 0 {
			return 0, 1, 1
		}
		return 0, 1 / rms, rms
	},
	"layer_norm": func(x []float32) (shift, in, out float64) {
		shift = meanOf(x)
		sd := math.Sqrt(squaresAbout(x, shift) / float64(len(x)-1))
		return shift, 1 / (sd + 1e-5), sd
	},
}

// withoutMean takes an input's own mean from it first.
func withoutMean(then normaliser) normaliser {
	return func(x []float32) (shift, in, out float64) {
		mean, centred := meanOf(x), make([]float32, len(x))
		for k, v := range x {
			centred[k] = float32(float64(v) - mean)
		}
		shift, in, out = then(centred)
		return mean + shift, in, out
	}
}

func meanOf(x []float32) (mean float64) {
	for _, v := range x {
		mean += float64(v)
	}
	return mean / float64(len(x))
}

func squaresAbout(x []float32, centre float64) (sum float64) {
	for _, v := range x {
		sum += (float64(v) - centre) * (float64(v) - centre)
	}
	return sum
}
