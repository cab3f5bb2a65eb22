package study

import (
	"fmt"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/sae"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// pinAutoencoder adds any registered autoencoder to the inputs, having checked that it fits the model and the layer.
func pinAutoencoder(dir string, file *registration.File, r lock.Registered) error {
	name := file.Detect.Autoencoder
	if name == "" {
		return nil
	}
	wrong := func(format string, args ...any) error {
		return fault.Usage("%s: detect.autoencoder: %s", file.Place("detect.autoencoder"), fmt.Sprintf(format, args...))
	}
	path, local := captures.Locate(dir, name)
	if !local {
		return wrong("there is no folder %s; download the autoencoder, and name its folder relative to the study's", name)
	}
	a, err := sae.Load(path)
	if err != nil {
		return err
	}
	if width := a.Decoder().Cols; width != r.Model.Width {
		return wrong("%s has width %d and the model %d; use one that was trained on this model", name, width, r.Model.Width)
	}
	if layer, known := a.Layer(); known && layer != file.Detect.Layers[0] {
		return wrong("%s was trained on layer %d; list that one in detect.layers and steering.layers", name, layer)
	}
	r.Inputs[name], err = job.FolderDigest(path)
	return err
}

// autoencoder returns the one that the lock pins, or nil if none is registered.
func (p *protocol) autoencoder() (analysis.Autoencoder, error) {
	name := p.spec.Detect.Autoencoder
	if name == "" {
		return nil, nil
	}
	path, _ := captures.Locate(p.dir, name)
	if digest, err := job.FolderDigest(path); err != nil || digest != p.Lock.Registered.Inputs[name] {
		return nil, p.fail(gateCompleteness, "the autoencoder "+name+" is missing, or does not match the lock",
			"restore its folder from a copy: the direction is built from it")
	}
	return sae.Load(path)
}
