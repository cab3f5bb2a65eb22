package sae

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/sbstat/sbstat/internal/tensor"
)

// place copies an autoencoder of testdata to a folder of that name, with any other configuration.
// "gemma-scope-2" is Gemma Scope's, in the layout that SAELens reads for its successor.
func place(t *testing.T, from, folder, config string) string {
	t.Helper()
	dir, configFile := filepath.Join(t.TempDir(), folder), "cfg.json"
	if from == "gemma-scope-2" {
		var arrays []tensor.Named
		for name, a := range readAll("testdata/gemma-scope/params.npz") {
			a.Name = strings.ToLower(name)
			arrays = append(arrays, a)
		}
		var content bytes.Buffer
		must(0, tensor.WriteSafetensors(&content, nil, arrays...))
		must(0, os.MkdirAll(dir, 0o777))
		must(0, os.WriteFile(filepath.Join(dir, "params.safetensors"), content.Bytes(), 0o666))
		configFile = "config.json"
	} else {
		must(0, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", from))))
	}
	if config != "" {
		must(0, os.WriteFile(filepath.Join(dir, configFile), []byte(config), 0o666))
	}
	return dir
}

func TestTheLayerComesFromTheHookOrThePath(t *testing.T) {
	const unknown, refused = -1, -2
	hook := func(name string) string { return `{"metadata": {"hook_name": "` + name + `"}}` }
	point := func(name string) string { return `{"architecture": "jump_relu", "hf_hook_point_in": "` + name + `"}` }
	for _, c := range []struct {
		from, folder, config string
		want                 int
	}{
		{"relu", "a", hook("model.language_model.layers.9"), 10},
		{"relu", "a", hook("transformer.h.9"), 10},
		{"relu", "a", hook("blocks.9.hook_out"), 10},
		{"relu", "a", hook("blocks.9.hook_in"), 9},
		{"relu", "a", hook("blocks.9.hook_mlp_out"), refused},
		{"relu", "a", hook("blocks.9.hook_resid_mid"), refused},
		{"relu", "a", hook("blocks.9.attn.hook_z"), refused},
		{"relu", "a", hook("model.layers.9.mlp"), refused},
		{"relu", "a", hook("vision_tower.encoder.layers.9"), refused},
		{"relu", "a", hook("ln_final.hook_normalized"), refused},
		{"layers.5", "h.2", "", 3},
		{"layers.5", "language_model.layers.2/seed1", "", 3},
		{"layers.5", "layers.2.mlp", "", refused},
		{"layers.5", "embed_tokens", "", refused},
		{"layers.5", "layers.2/mine", "", unknown},
		{"gemma-scope", "gemma-scope-2b-pt-res/layer_12/width_16k/average_l0_82", "", 13},
		{"gemma-scope", "saes/layer_12", "", 13},
		{"gemma-scope", "layer_12/saes/mine", "", unknown},
		{"gemma-scope", "gemma-scope-2b-pt-res/embedding/width_4k/average_l0_6", "", refused},
		{"gemma-scope", "gemma-scope-2b-pt-mlp/layer_12/width_16k/average_l0_82", "", refused},
		{"gemma-scope", "models--google--gemma-scope-9b-pt-att/snapshots/0a/layer_1/width_16k/a", "", refused},
		{"gemma-scope", "gemma-scope-2b-pt-transcoders/layer_12/width_16k/average_l0_6", "", refused},
		{"gemma-scope-2", "resid_post_all/layer_12_width_16k_l0_small", "", 13},
		{"gemma-scope-2", "mlp_out/layer_12_width_16k_l0_small", "", refused},
		{"gemma-scope-2", "transcoder_all/layer_12_width_16k_l0_small", "", refused},
		{"gemma-scope-2", "layer_3", point("model.layers.17.output"), 18},
		{"gemma-scope-2", "a", point("model.layers.17.post_feedforward_layernorm.output"), refused},
	} {
		dir := place(t, c.from, c.folder, c.config)
		t.Chdir(dir)
		for _, path := range []string{dir, "."} {
			got := refused
			a, err := Load(path)
			if err == nil {
				got, _ = a.Layer()
			}
			if got != c.want || err != nil && !strings.Contains(err.Error(), "residual stream") {
				t.Errorf("%s %s as %s: layer %d, %v; want %d", c.folder, c.config, path, got, err, c.want)
			}
		}
		t.Chdir(packageDir)
	}
}

var packageDir = must(os.Getwd())

func encode(dir string, x tensor.Matrix) []tensor.Sparse {
	features, _, err := must(Load(dir)).Encode(x)
	return must(features, err)
}

func TestGemmaScope2EncodesAsItsPredecessorDoes(t *testing.T) {
	x := matrix(readAll("testdata/gemma-scope/expected.safetensors")["inputs"])
	got, want := encode(place(t, "gemma-scope-2", "a", ""), x), encode("testdata/gemma-scope", x)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Centring every weight that writes to the stream takes each activation's own mean from it.
func TestCentredWritingWeights(t *testing.T) {
	const (
		on  = `"model_from_pretrained_kwargs": {"center_writing_weights": true}`
		off = `"model_from_pretrained_kwargs": {"center_writing_weights": false}`
	)
	x := matrix(readAll("testdata/relu/expected.safetensors")["inputs"])
	centred := tensor.NewMatrix(x.Rows, x.Cols)
	for i := range x.Rows {
		var sum float32
		for _, v := range x.Row(i) {
			sum += v
		}
		for k, v := range x.Row(i) {
			centred.Row(i)[k] = v - sum/float32(x.Cols)
		}
	}
	for _, c := range []struct {
		from, config string
		seen         tensor.Matrix
	}{
		{"relu", `{"metadata": {"model_name": "gpt2", ` + on + `}}`, centred},
		{"relu", `{"model_name": "pythia-70m", ` + on + `}`, centred},
		{"relu", `{"model_name": "gpt2-small", "hook_point": "blocks.8.hook_resid_pre"}`, centred},
		{"relu", `{"model_name": "gpt2-small", "hook_point": "blocks.8.hook_resid_pre", ` + off + `}`, x},
		{"relu", `{"metadata": {"model_name": "gpt2"}}`, x},
		{"relu-constant-norm", `{"model_name": "gpt2", "normalize_activations": "constant_norm_rescale", ` + on + `}`, centred},
	} {
		got, want := encode(place(t, c.from, "a", c.config), x), encode(filepath.Join("testdata", c.from), c.seen)
		for i := range want {
			for j, w := range want[i] {
				if len(got[i]) != len(want[i]) || got[i][j].Index != w.Index || math.Abs(float64(got[i][j].Value-w.Value)) > 1e-4 {
					t.Fatalf("%s: row %d is %v, want %v", c.config, i, got[i], want[i])
				}
			}
		}
	}
}
