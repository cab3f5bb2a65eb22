package sae

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/sbstat/sbstat/internal/input/ndarray"
	"github.com/sbstat/sbstat/internal/tensor"
)

// The weights file tells the layout.
const (
	saeLensFile     = "sae_weights.safetensors"
	sparsifyFile    = "sae.safetensors"
	gemmaScopeFile  = "params.npz"
	gemmaScope2File = "params.safetensors"
)

// Load reads an autoencoder as SAELens, sparsify or Gemma Scope store it, from its folder or its
// weights file. It refuses a variant or a tensor that it does not implement.
func Load(path string) (*Autoencoder, error) {
	a, unfit, err := LoadPinned(path)
	if err := cmp.Or(unfit, err); err != nil {
		return nil, err
	}
	return a, nil
}

// LoadPinned is Load for a study that has been captured. It also reads those that 0.2 took and should
// have refused, and unfit says what is wrong with them.
func LoadPinned(path string) (a *Autoencoder, unfit, err error) {
	file, err := findWeights(path)
	if err != nil {
		return nil, nil, err
	}
	v, err := readVariant(file)
	if err != nil {
		return nil, nil, err
	}
	f, err := ndarray.Open(file)
	if err != nil {
		return nil, v.unfit, err
	}
	defer func() { _ = f.Close() }()
	w := &weights{file: f, path: file, unread: f.Names()}
	a = w.assemble(v)
	if w.err == nil && len(w.unread) > 0 {
		kind := fmt.Sprintf("an autoencoder of this kind with a tensor %q", w.unread[0])
		w.err = fmt.Errorf("%s: %w", file, unsupported(kind))
	}
	if w.err != nil {
		return nil, v.unfit, w.err
	}
	a.path = path
	return a, v.unfit, nil
}

func findWeights(path string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", err
	}
	for _, name := range []string{saeLensFile, sparsifyFile, gemmaScopeFile, gemmaScope2File} {
		if filepath.Base(path) == name {
			return path, nil
		}
		if _, err := os.Stat(filepath.Join(path, name)); err == nil {
			return filepath.Join(path, name), nil
		}
	}
	return "", fmt.Errorf("%s: found no %s (SAELens), %s (sparsify), %s or %s (Gemma Scope); "+
		"name the folder of one layer's autoencoder, and if it is a .pt file, save it again with its own library",
		path, saeLensFile, sparsifyFile, gemmaScopeFile, gemmaScope2File)
}

func readVariant(file string) (v variant, err error) {
	folder, err := filepath.Abs(filepath.Dir(file))
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder) // a folder's real name may be all that tells the hook
	}
	if err != nil {
		return v, err
	}
	path := filepath.Join(filepath.Dir(file), "cfg.json")
	gemmaScope := filepath.Base(file) == gemmaScopeFile || filepath.Base(file) == gemmaScope2File
	if gemmaScope {
		path = filepath.Join(filepath.Dir(file), "config.json")
	}
	c, err := readConfig(path)
	if gemmaScope && errors.Is(err, fs.ErrNotExist) {
		path, err = file, nil
	}
	switch {
	case err != nil:
		return v, err
	case gemmaScope:
		v, err = c.gemmaScope(folder)
	case filepath.Base(file) == sparsifyFile:
		v, err = c.sparsify(folder)
	default:
		v, err = c.saeLens()
	}
	if err != nil {
		return v, fmt.Errorf("%s: %w", path, err)
	}
	v.layer, err = hookLayer(v.hook)
	if err := cmp.Or(v.unfit, err); err != nil {
		v.unfit = fmt.Errorf("%s: %w", path, err)
	}
	if v.architecture == topK && v.top < 1 {
		return v, fmt.Errorf(`%s: a TopK autoencoder needs a "k" of at least 1`, path)
	}
	return v, nil
}

// weights reads tensors until the first error, which it keeps.
type weights struct {
	file   *ndarray.File
	path   string
	unread []string
	err    error
}

// assemble reads every tensor that the variant needs. Its result means nothing once w has an error.
func (w *weights) assemble(v variant) *Autoencoder {
	a := &Autoencoder{layer: v.layer, normalise: normalisers[v.normalise]}
	if v.zeroMean {
		a.normalise = withoutMean(a.normalise)
	}
	encoder, decoder := "W_enc", "W_dec"
	if filepath.Base(w.path) == gemmaScope2File {
		encoder, decoder = "w_enc", "w_dec"
	}
	features, width := w.size(decoder)
	bias := "b_enc"
	if w.file.Has("encoder.weight") {
		bias = "encoder.bias"
		if data := w.read("encoder.weight", features, width); w.err == nil {
			a.encoder = tensor.PackRows(tensor.Matrix{Rows: features, Cols: width, Data: data})
		}
	} else if data := w.read(encoder, width, features); w.err == nil {
		a.encoder = tensor.PackColumns(width, features, func(i int, dst []float32) { copy(dst, data[i*features:]) })
	}
	runtime.GC() // the unpacked encoder, often gigabytes, makes room for the decoder
	a.decoder = tensor.Matrix{Rows: features, Cols: width, Data: w.read(decoder, features, width)}
	a.offset = w.read("b_dec", width)
	if w.err != nil {
		return nil
	}
	a.top = min(v.top, features)
	a.centre = a.offset
	if !v.centred {
		a.centre = make([]float32, width)
	}
	w.activation(a, v, bias)
	w.skipUnitScaling(features)
	if v.rescale && w.err == nil {
		a.foldDecoderNorms()
	}
	return a
}

// activation sets each feature's gain, bias and cut-off.
func (w *weights) activation(a *Autoencoder, v variant, bias string) {
	n := a.decoder.Rows
	a.gain, a.cutoff = slices.Repeat([]float32{1}, n), slices.Repeat([]float32{-math.MaxFloat32}, n)
	if v.architecture == gated {
		bias = "b_mag"
		for j, r := range w.read("r_mag", n) {
			a.gain[j] = float32(math.Exp(float64(r)))
		}
		for j, gate := range w.read("b_gate", n) {
			a.cutoff[j] = -gate
		}
	}
	a.bias = w.read(bias, n)
	if v.architecture == jumpReLU {
		for j, threshold := range w.read("threshold", n) {
			a.cutoff[j] = threshold - a.bias[j]
		}
	}
}

// skipUnitScaling accepts the fine-tuning factors of early SAELens if they change nothing.
func (w *weights) skipUnitScaling(features int) {
	for _, name := range []string{"scaling_factor", "finetuning_scaling_factor"} {
		if w.file.Has(name) && slices.ContainsFunc(w.read(name, features), func(x float32) bool { return x != 1 }) {
			w.unread = append(w.unread, name)
		}
	}
}

// foldDecoderNorms gives the decoder unit rows and scales the features to make up for it.
func (a *Autoencoder) foldDecoderNorms() {
	for j := range a.decoder.Rows {
		row := a.decoder.Row(j)
		norm := float32(math.Sqrt(squaresAbout(row, 0)))
		a.gain[j], a.bias[j] = norm, a.bias[j]*norm
		for k := 0; k < len(row) && norm > 0; k++ {
			row[k] /= norm
		}
	}
}

// size takes the autoencoder's size from its decoder.
func (w *weights) size(decoder string) (features, width int) {
	a := w.array(decoder)
	if w.err == nil && (len(a.Shape) != 2 || slices.Contains(a.Shape, 0)) {
		w.err = fmt.Errorf("%s has shape %v, but must be [features, width]", a, a.Shape)
	}
	if w.err != nil {
		return 0, 0
	}
	return a.Shape[0], a.Shape[1]
}

func (w *weights) array(name string) (a *ndarray.Array) {
	if w.err == nil && !w.file.Has(name) {
		w.err = fmt.Errorf("%s has no tensor %q, which this kind of autoencoder needs; "+
			"check that its files belong together", w.path, name)
	}
	if w.err == nil {
		a, w.err = w.file.Array(name)
	}
	return a
}

// read returns a tensor of the given shape, or nil after an error.
func (w *weights) read(name string, shape ...int) (values []float32) {
	a := w.array(name)
	if w.err == nil && !slices.Equal(a.Shape, shape) {
		w.err = fmt.Errorf("%s has shape %v, but the decoder calls for %v; "+
			"check that the file is an autoencoder, not a transcoder", a, a.Shape, shape)
	}
	if w.err == nil {
		values, w.err = a.ReadAll()
	}
	if i := tensor.FirstUnusable(values); i >= 0 {
		w.err = fmt.Errorf("%s: value %d is %v; the weights are damaged, so fetch or train them again", a, i, values[i])
		return nil
	}
	w.unread = slices.DeleteFunc(w.unread, func(n string) bool { return n == name })
	return values
}
