package sae

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/input/ndarray"
	"github.com/sbstat/sbstat/internal/tensor"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readAll(path string) map[string]tensor.Named {
	f := must(ndarray.Open(path))
	defer func() { _ = f.Close() }()
	arrays := map[string]tensor.Named{}
	for _, name := range f.Names() {
		a := must(f.Array(name))
		arrays[name] = tensor.Named{Name: name, Shape: a.Shape, Data: must(a.ReadAll())}
	}
	return arrays
}

func matrix(a tensor.Named) tensor.Matrix {
	return tensor.Matrix{Rows: a.Shape[0], Cols: a.Shape[1], Data: a.Data}
}

func explainedBy(reconstruction, x tensor.Matrix) float64 {
	var residual, total float64
	for k := range x.Cols {
		var mean float64
		for i := range x.Rows {
			mean += float64(x.Row(i)[k]) / float64(x.Rows)
		}
		for i := range x.Rows {
			total += math.Pow(float64(x.Row(i)[k])-mean, 2)
			residual += math.Pow(float64(x.Row(i)[k]-reconstruction.Row(i)[k]), 2)
		}
	}
	return 1 - residual/total
}

// The expected values are SAELens's and sparsify's own, from testdata/generate.py.
func TestEncodeAgreesWithTheLibraries(t *testing.T) {
	for name, layer := range map[string]int{
		"relu": 8, "relu-uncentred": -1, "relu-constant-norm": -1, "topk": -1, "topk-rescaled": -1, "topk-layer-norm": -1,
		"topk-old-config": 3, "jumprelu": -1, "gated": -1, "gemma-scope": -1, "layers.5": 6,
	} {
		t.Run(name, func(t *testing.T) {
			a := must(Load(filepath.Join("testdata", name)))
			if got, known := a.Layer(); got != layer || known != (layer >= 0) {
				t.Errorf("layer %d, %v; want %d", got, known, layer)
			}
			expected := readAll(filepath.Join("testdata", name, "expected.safetensors"))
			x, want := matrix(expected["inputs"]), matrix(expected["features"])
			features, explained, err := a.Encode(x)
			if err != nil {
				t.Fatal(err)
			}
			for i, row := range features {
				got := make([]float32, want.Cols)
				for _, f := range row {
					got[f.Index] = f.Value
				}
				for j, w := range want.Row(i) {
					if (got[j] == 0) != (w == 0) || math.Abs(float64(got[j]-w)) > 1e-5*(1+float64(w)) {
						t.Fatalf("row %d, feature %d: %v, want %v", i, j, got[j], w)
					}
				}
			}
			if want := explainedBy(matrix(expected["reconstruction"]), x); !(math.Abs(explained/want-1) < 1e-5) {
				t.Errorf("explained variance %v, want %v", explained, want)
			}
		})
	}
}

func TestTopKKeepsTheFirstOfManyEqualFeatures(t *testing.T) {
	const n = 50
	a := Autoencoder{top: 2, gain: make([]float32, n), bias: make([]float32, n), cutoff: make([]float32, n)}
	products := make([]float32, n)
	for j := range products {
		a.gain[j], products[j] = 1, 1
	}
	products[n-1] = 2
	if got := a.activate(products); len(got) != 2 || got[0].Index != 0 || got[1].Index != n-1 {
		t.Errorf("got %v", got)
	}
}

func TestLoadRefuses(t *testing.T) {
	nan := make([]float32, 19)
	nan[3] = float32(math.NaN())
	for _, c := range []struct {
		from, config string
		tensor       tensor.Named // replaces the one of its name; without data, removes it
		want         string
	}{
		{from: "relu", config: `{"architecture": "transcoder"}`, want: `"transcoder" is not implemented`},
		{from: "relu", config: `{"activation_fn_str": "tanh-relu"}`, want: `"tanh-relu" is not implemented`},
		{from: "relu", config: `{"normalize_activations": "expected_average_only_in"}`, want: "not stored with the weights"},
		{from: "relu", config: `{"normalize_activations": true}`, want: "not stored with the weights"},
		{from: "relu", config: `{"normalize_activations": "new"}`, want: `"new" is not implemented`},
		{from: "relu", config: `{"rescale_acts_by_decoder_norm": true}`, want: "without TopK"},
		{from: "relu", config: `{"architecture": "topk", "lr": NaN}`, want: `needs a "k"`},
		{from: "relu", config: `{"architecture": "jumprelu"}`, want: `no tensor "threshold"`},
		{from: "topk", config: `{"activation_fn_str": "topk", "activation_fn_kwargs": {"k": 4, "signed": true}}`, want: "signed"},
		{from: "relu", config: `{"model_from_pretrained_kwargs": {"center_writing_weights": true}}`, want: "center_writing_weights"},
		{from: "relu", config: `[`, want: "cfg.json: not an autoencoder's configuration"},
		{from: "jumprelu", config: `{}`, want: `a tensor "threshold" is not implemented`},
		{from: "jumprelu", tensor: tensor.Named{Name: "b_enc"}, want: `no tensor "b_enc"`},
		{from: "relu", tensor: tensor.Named{Name: "W_dec", Shape: []int{19}, Data: nan}, want: "must be [features, width]"},
		{from: "relu", tensor: tensor.Named{Name: "b_dec", Shape: []int{19}, Data: nan}, want: "calls for [7]"},
		{from: "topk-rescaled", tensor: tensor.Named{Name: "b_enc", Shape: []int{19}, Data: nan}, want: "b_enc: value 3 is NaN"},
		{from: "relu", tensor: tensor.Named{Name: "scaling_factor", Shape: []int{19}, Data: make([]float32, 19)}, want: `"scaling_factor" is not`},
		{from: "layers.5", config: `{"k": 4, "transcode": true}`, want: "transcoder"},
		{from: "layers.5", config: `{"k": 4, "signed": true}`, want: "signed"},
		{from: "layers.5", config: `{"k": 4, "activation": "groupmax"}`, want: "groupmax"},
	} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", c.from))); err != nil {
			t.Fatal(err)
		}
		path, content := filepath.Join(dir, "cfg.json"), bytes.NewBufferString(c.config)
		if c.config == "" {
			path = filepath.Join(dir, saeLensFile)
			arrays := readAll(path)
			arrays[c.tensor.Name] = c.tensor
			var kept []tensor.Named
			for _, a := range arrays {
				if a.Data != nil {
					kept = append(kept, a)
				}
			}
			must(0, tensor.WriteSafetensors(content, nil, kept...))
		}
		must(0, os.WriteFile(path, content.Bytes(), 0o666))
		if _, err := Load(dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	if _, err := Load(t.TempDir()); err == nil || !strings.Contains(err.Error(), gemmaScopeFile) {
		t.Errorf("an empty folder: %v", err)
	}
}

func TestEncodeRefusesAnotherWidth(t *testing.T) {
	_, _, err := must(Load("testdata/gemma-scope/params.npz")).Encode(tensor.NewMatrix(2, 8))
	if err == nil || !strings.Contains(err.Error(), "params.npz: the autoencoder takes vectors of width 7, but the activations have width 8") {
		t.Error(err)
	}
}
