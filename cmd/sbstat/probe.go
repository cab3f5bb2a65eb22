package main

import (
	"cmp"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/direction"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/input/ndarray"
	"github.com/sbstat/sbstat/internal/sae"
	"github.com/sbstat/sbstat/internal/table"
)

// A probeRun holds the probe command's flags, and what it loads from the files that they name.
type probeRun struct {
	*common
	spec                    analysis.ProbeSpec
	activations, apply, sae string
	save, saveScores        string

	directions []direction.Saved
}

type probeGroup = analysis.Group[*analysis.ProbeResult]

func probeCommand(con console) command {
	p := &probeRun{common: newCommon(con, "probe"), spec: analysis.ProbeSpec{Nulls: 999}}
	return command{
		name:    p.name,
		summary: "whether activations hold a concept, against random directions",
		usage:   "[FILE...] --label COL[=NEGATIVE,POSITIVE] [--activations FILE[:NAME]]\n[--split COL=TRAIN,TEST | --holdout COL]",
		about: `Fits the difference of the class means and gives its AUROC on rows that it was not
fitted on: the --split, each --holdout value in turn, or five folds that keep an
--item together. Vectors come from a list column named activation, or from an array
with a row for each row of the table. Layers are groups: use --by layer.`,
		example: "sbstat probe examples/prompts.csv --activations examples/activations.npy --by layer \\\n" +
			"    --label framing=deploy,eval --split split=fit,novel --baseline length",
		flags: []*flag{
			factorFlag(&p.spec.Label, "label", "COL[=NEGATIVE,POSITIVE]", "the class; 0/1, true/false or yes/no unless named").required(),
			textFlag(&p.activations, "activations", "FILE[:NAME]", ".npy, .npz or .safetensors: [row, width] or [row, layer, width]"),
			factorFlag(&p.spec.Split, "split", "COL=TRAIN,TEST", "the rows to fit on and the rows to score"),
			textFlag(&p.spec.Holdout, "holdout", "COL", "score each value with a direction fitted on the others"),
			countFlag(&p.spec.Nulls, "nulls", "how many random directions (999); 0 for none", 0, 10_000_000),
			choiceFlag(&p.spec.NullKind, "null-kind", "how they are drawn (isotropic)", "isotropic", "covariance", "shuffle"),
			listFlag(&p.spec.Baselines, "baseline", "COL[,COL]", "plain features to compare with, such as length"),
			textFlag(&p.save, "save", "FILE", "write the direction, as safetensors"),
			textFlag(&p.apply, "apply", "FILE[:NAME]", "score with a saved or foreign direction"),
			textFlag(&p.saveScores, "save-scores", "FILE", "write the scored rows with their scores, as CSV"),
			textFlag(&p.sae, "sae", "DIR", "probe the features of this sparse autoencoder"),
			countFlag(&p.spec.Features, "features", "how many of its features to use", 1, 1_000_000_000),
		},
		common: p.analysisFlags(),
		run:    p.run,
	}
}

func (p *probeRun) run(paths []string) error {
	for _, spec := range []string{p.activations, p.apply, p.sae} {
		if path, _ := ndarray.SplitName(spec); spec != "" {
			p.others = append(p.others, path)
		}
	}
	if err := cmp.Or(p.checkOutputs(paths), p.check()); err != nil {
		return err
	}
	source, err := openActivations(p.activations)
	if err != nil {
		return err
	}
	defer source.close()
	if err := p.load(); err != nil {
		return err
	}
	// An array's rows match the table's before --where, which may then name the array's layers.
	need := columns{
		texts:        slices.Concat(p.spec.Baselines, []string{p.spec.Label.Column, p.spec.Split.Column, p.spec.Holdout}),
		all:          p.saveScores != "",
		optional:     analysis.LayerColumn,
		addsOptional: source.stacksLayers(),
		prepare:      func(t *table.Table) (*table.Table, error) { return source.attach(p.files, t, paths) },
	}
	probe := func(t *table.Table, spec analysis.ProbeSpec, o analysis.Options) (*analysis.ProbeResult, error) {
		return p.probe(t, source, spec, o)
	}
	return p.withTable(paths, need, func(t *table.Table) error {
		return analyseGroups(p.common, paths, t, probe, p.spec, figure.Probe, func(groups []probeGroup) error {
			return cmp.Or(p.writeDirections(groups), p.writeScores(groups))
		})
	})
}

func isLayer(name string) bool { return table.SameName(name, analysis.LayerColumn) }

// check finds wrong usage before any large file is read.
func (p *probeRun) check() error {
	switch {
	case p.apply != "" && p.save != "":
		return fault.Usage("--apply fits no direction, so --save has none to write; use one")
	case (p.sae == "") != (p.spec.Features == 0):
		return fault.Usage("--sae DIR and --features K go together")
	}
	return p.spec.Check(p.Options)
}

func (p *probeRun) load() (err error) {
	if p.apply != "" {
		if p.directions, err = direction.Load(p.apply); err != nil {
			return err
		}
	}
	if p.sae != "" {
		p.spec.SAE, err = sae.Load(p.sae)
	}
	return err
}

// probe analyses one group, with the direction that was saved for it if there is one.
func (p *probeRun) probe(t *table.Table, source *activations, spec analysis.ProbeSpec, o analysis.Options) (*analysis.ProbeResult, error) {
	if p.directions != nil {
		group := probeGroup{By: p.by}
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
		saved, err := direction.ForGroup(p.directions, group.Label())
		if err != nil {
			return nil, err
		}
		spec.Apply, spec.ApplyLayer = &saved.Direction, saved.Layer
	}
	return analysis.Probe(t, source, spec, o)
}
