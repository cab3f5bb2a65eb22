package sae

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
)

// A config is the union of those of sparsify, of Gemma Scope 2, and of SAELens before and since its version 6.
type config struct {
	Architecture string `json:"architecture"`
	K            int    `json:"k"`
	Centred      bool   `json:"apply_b_dec_to_input"`
	Normalise    any    `json:"normalize_activations"`
	Rescale      bool   `json:"rescale_acts_by_decoder_norm"`
	Metadata     origin `json:"metadata"`

	// SAELens before version 6.
	origin
	HookPoint    string `json:"hook_point"`
	Function     string `json:"activation_fn"`
	FunctionName string `json:"activation_fn_str"`
	Arguments    struct {
		K      int  `json:"k"`
		Signed bool `json:"signed"`
	} `json:"activation_fn_kwargs"`

	// sparsify.
	Activation string `json:"activation"`
	Transcode  bool   `json:"transcode"`
	Skip       bool   `json:"skip_connection"`
	Signed     bool   `json:"signed"`

	// Gemma Scope 2.
	Input string `json:"hf_hook_point_in"`
}

// An origin is where SAELens took the activations that it trained on.
type origin struct {
	Hook    string `json:"hook_name"`
	Model   string `json:"model_name"`
	Loading *struct {
		Centre bool `json:"center_writing_weights"`
	} `json:"model_from_pretrained_kwargs"`
}

// The architectures, as SAELens names them.
const (
	relu     = "standard"
	topK     = "topk"
	jumpReLU = "jumprelu"
	gated    = "gated"
)

func readConfig(path string) (config, error) {
	c := config{Centred: true}
	text, err := os.ReadFile(path)
	if err != nil {
		return c, fmt.Errorf("%w; the weights mean nothing without the cfg.json that came with them", err)
	}
	// Python writes Infinity and NaN, which JSON lacks, in training settings that do not matter here.
	text = regexp.MustCompile(`([:,\[]\s*)(-?Infinity|NaN)\b`).ReplaceAll(text, []byte("${1}null"))
	if err := json.Unmarshal(text, &c); err != nil {
		return c, fmt.Errorf("%s: not an autoencoder's configuration: %w", path, err)
	}
	return c, nil
}

// A variant is what a configuration asks for.
type variant struct {
	architecture string
	top          int
	centred      bool
	rescale      bool
	normalise    string
	zeroMean     bool // it was trained on activations whose own mean had been removed
	hook         string
	layer        int
	unfit        error // see LoadPinned
}

// saeLens reads the configuration as SAELens means it. Before version 6, TopK was an activation function.
func (c config) saeLens() (variant, error) {
	v := variant{
		architecture: cmp.Or(c.Architecture, relu),
		centred:      c.Centred,
		hook:         cmp.Or(c.Metadata.Hook, c.Hook, c.HookPoint),
	}
	function := cmp.Or(c.FunctionName, c.Function, "relu")
	switch {
	case function == topK && v.architecture == relu:
		v.architecture = topK
	case function != "relu" && function != v.architecture:
		return v, unsupported(fmt.Sprintf("the activation function %q", function))
	}
	switch v.architecture {
	case topK:
		v.top, v.rescale = cmp.Or(c.Arguments.K, c.K), c.Rescale
	case relu, jumpReLU, gated:
	default:
		return v, unsupported(fmt.Sprintf("the architecture %q", v.architecture))
	}
	if c.Rescale && !v.rescale {
		return v, unsupported("rescale_acts_by_decoder_norm without TopK")
	}

	v.normalise = fmt.Sprint(c.Normalise) // it is text, a truth value or null, by version
	switch v.normalise {
	case "<nil>", "false":
		v.normalise = "none"
	case "true", "expected_average_only_in", "covariance_whitening":
		return v, fmt.Errorf("normalize_activations is %v, whose scale is not stored with the weights; "+
			"fold the scale into them with SAELens and save them again, "+
			`or if that has been done, set it to "none"`, c.Normalise)
	}
	if normalisers[v.normalise] == nil {
		return v, unsupported(fmt.Sprintf("normalize_activations = %q", v.normalise))
	}
	v.zeroMean, v.unfit = c.centresWrites()
	if c.Arguments.Signed {
		v.unfit = unsupported("signed TopK")
	}
	return v, nil
}

// centresWrites reports whether TransformerLens had centred the weights that write to the stream. It does so only
// in models with LayerNorm, and did so by default for the first SAELens, whose files do not mention it.
func (c config) centresWrites() (bool, error) {
	model := cmp.Or(c.Metadata.Model, c.Model)
	hasLayerNorm := regexp.MustCompile(`(?i)gpt2|pythia`).MatchString(model)
	loading := cmp.Or(c.Metadata.Loading, c.Loading)
	switch {
	case loading == nil:
		return hasLayerNorm && c.HookPoint != "", nil
	case loading.Centre && !hasLayerNorm:
		return false, fmt.Errorf("center_writing_weights is implemented for GPT-2 and Pythia, and not for %q; "+
			"if that model uses RMSNorm, the setting did nothing, so set it to false", model)
	}
	return loading.Centre, nil
}

// sparsify reads the configuration as sparsify means it.
func (c config) sparsify(folder string) (variant, error) {
	v := variant{architecture: topK, top: c.K, centred: true, normalise: "none", hook: sparsifyHook(folder)}
	switch {
	case c.Transcode || c.Skip:
		return v, unsupported("a transcoder or skip connection")
	case c.Signed:
		return v, unsupported("signed TopK")
	case cmp.Or(c.Activation, topK) != topK:
		return v, unsupported(fmt.Sprintf("the activation %q", c.Activation))
	}
	return v, nil
}

// gemmaScope reads any configuration that came with Gemma Scope's weights. The first release has none.
func (c config) gemmaScope(folder string) (variant, error) {
	v := variant{architecture: jumpReLU, normalise: "none", hook: cmp.Or(c.Input, gemmaScopeHook(folder))}
	if cmp.Or(c.Architecture, "jump_relu") != "jump_relu" {
		return v, unsupported(fmt.Sprintf("the architecture %q", c.Architecture))
	}
	return v, nil
}

func unsupported(what string) error {
	return fmt.Errorf("%s is not implemented; use a ReLU, TopK, JumpReLU or gated autoencoder", what)
}
