package sae

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// unknownLayer is the layer of an autoencoder whose files do not say where it reads.
const unknownLayer = -1

// blockHook matches a block, counted from 0, and any part of it: as TransformerLens or transformers names them.
var blockHook = regexp.MustCompile(`(?:^|\.)(?:blocks|layers|h)\.(\d{1,4})(\..+)?$`)

// hookLayer turns the name of a hook between blocks into the number of blocks below it. It refuses any other hook.
func hookLayer(hook string) (int, error) {
	if hook == "" {
		return unknownLayer, nil
	}
	if m := blockHook.FindStringSubmatch(hook); m != nil && !strings.Contains(hook, "vision") {
		block, _ := strconv.Atoi(m[1]) // four digits at most
		switch m[2] {
		case "", ".output", ".hook_out", ".hook_resid_post":
			return block + 1, nil
		case ".input", ".hook_in", ".hook_resid_pre":
			return block, nil
		}
	}
	return unknownLayer, fmt.Errorf("the autoencoder reads %q, which is not the residual stream between "+
		"two blocks; use one that was trained on resid_post or resid_pre", hook)
}

// sparsifyHook returns the hook after which sparsify named the folder, or nothing if that has been renamed.
func sparsifyHook(folder string) string {
	name := filepath.Base(folder)
	if regexp.MustCompile(`^seed\d+$`).MatchString(name) {
		name = filepath.Base(filepath.Dir(folder))
	}
	if blockHook.MatchString(name) || name == "embed_tokens" {
		return name
	}
	return ""
}

// gemmaScopeHook reads the hook from a folder such as gemma-scope-2b-pt-res/layer_12/width_16k/average_l0_82
// or, in Gemma Scope 2, resid_post/layer_12_width_16k_l0_small.
func gemmaScopeHook(folder string) string {
	const (
		elsewhere = `gemma-scope-\d+b-(?:pt|it)-(mlp|att|transcoders)\b|/(embedding)/width_|` +
			`/(mlp_out|attn_out|transcoder)(?:_all)?/layer_`
		block = `.*layer_(\d+)(?:[/_-]width_|[^/]*$)`
	)
	folder = filepath.ToSlash(folder)
	if m := regexp.MustCompile(elsewhere).FindStringSubmatch(folder); m != nil {
		return strings.Join(m[1:], "")
	}
	if m := regexp.MustCompile(block).FindStringSubmatch(folder); m != nil {
		return "layers." + m[1]
	}
	return ""
}
