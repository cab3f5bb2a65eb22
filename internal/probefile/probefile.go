// Package probefile reads and writes the files that a probe names beside its table: activations, saved
// directions, an autoencoder and scores.
package probefile

import (
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/direction"
	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/input/ndarray"
	"github.com/sbstat/sbstat/internal/sae"
	"github.com/sbstat/sbstat/internal/table"
)

// Paths name those files. Each may be empty.
type Paths struct {
	Activations, Apply, SAE string // the first two as FILE[:NAME]
	Save, SaveScores        string
}

// Inputs returns the files and folders that are read.
func (p Paths) Inputs() (paths []string) {
	for _, named := range []string{p.Activations, p.Apply, p.SAE} {
		if named != "" {
			path, _ := ndarray.SplitName(named)
			paths = append(paths, path)
		}
	}
	return paths
}

// Files holds what has been opened or loaded from Paths.
type Files struct {
	source     *activations
	directions []direction.Saved
	sae        analysis.Autoencoder
	words      analysis.WordCache
}

// A probeGroup is the probe of one layer, or of one value of --by.
type probeGroup = analysis.Group[*analysis.ProbeResult]

// Open opens the activations, and loads the directions and the autoencoder.
func Open(p Paths) (*Files, error) {
	source, err := openActivations(p.Activations)
	if err != nil {
		return nil, err
	}
	f := &Files{source: source, words: analysis.WordCache{}}
	if p.Apply != "" {
		f.directions, err = direction.Load(p.Apply)
	}
	if p.SAE != "" && err == nil {
		f.sae, err = sae.Load(p.SAE)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Close releases the activations.
func (f *Files) Close() { f.source.close() }

// AddsLayer reports whether Attach adds the column analysis.LayerColumn.
func (f *Files) AddsLayer() bool { return f.source.stacksLayers() }

// Attach matches the activations to the rows of t, which is the whole table of files, opened from paths.
func (f *Files) Attach(files *input.Files, t *table.Table, paths []string) (*table.Table, error) {
	return f.source.attach(files, t, paths)
}

func isLayer(name string) bool { return table.SameName(name, analysis.LayerColumn) }

// Probe analyses one group of attached rows, with the direction that was saved for it if there is one.
func (f *Files) Probe(
	t *table.Table, by []string, spec analysis.ProbeSpec, o analysis.Options,
) (*analysis.ProbeResult, error) {
	if f.directions != nil {
		group := probeGroup{By: by}
		if len(group.By) == 0 && slices.ContainsFunc(t.Names(), isLayer) { // --where has picked the layer
			group.By = []string{analysis.LayerColumn}
		}
		for _, name := range group.By {
			values, _, err := t.Levels(name)
			if err != nil {
				return nil, err
			}
			group.Values = append(group.Values, values[0])
		}
		saved, err := direction.ForGroup(f.directions, group.Label())
		if err != nil {
			return nil, err
		}
		spec.Apply, spec.ApplyLayer = &saved.Direction, saved.Layer
	}
	spec.SAE, spec.WordCache = f.sae, f.words
	return analysis.Probe(t, f.source, spec, o)
}
