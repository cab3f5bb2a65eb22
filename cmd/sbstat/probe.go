package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/direction"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/sae"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/plots"
	"github.com/sbstat/sbstat/stats"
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
	where, by := p.where, p.by
	need := columns{all: true, texts: slices.Concat(by, p.spec.Baselines, []string{p.spec.Label.Column, p.spec.Split.Column, p.spec.Holdout})}
	for _, condition := range where {
		need.texts = append(need.texts, condition.Column)
	}
	need.texts = slices.DeleteFunc(need.texts, isLayer)
	p.where, p.by = nil, nil
	return p.withTable(paths, need, func(t *table.Table) error {
		p.where, p.by = where, by
		if t, err = source.attach(p.files, t, paths); err != nil {
			return err
		}
		if t, err = p.keepRows(t); err != nil {
			return located(paths, err)
		}
		return p.analyse(t, source, paths)
	})
}

func isLayer(name string) bool { return strings.EqualFold(name, analysis.LayerColumn) }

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

func (p *probeRun) keepRows(t *table.Table) (*table.Table, error) {
	kept, unmatched, err := t.Where(p.where)
	switch {
	case err != nil:
		return nil, err
	case t.Len() == 0:
		return nil, errors.New("there are no rows to analyse, only a header")
	case kept.Len() == 0:
		return nil, fmt.Errorf("--where keeps none of the %d rows: %s", t.Len(), cmp.Or(strings.Join(unmatched, "; "), "no row meets all of its conditions"))
	}
	for _, message := range unmatched {
		p.notes.Add("no_match", "%s: check --where", message)
	}
	return kept, nil
}

func (p *probeRun) analyse(t *table.Table, source *activations, paths []string) error {
	groups, rows, err := analysis.ByGroup(t, p.by, func(t *table.Table, group, groups int) (*analysis.ProbeResult, error) {
		o := p.Options
		o.Progress = func(done, total int) {
			p.meter.Set("probing", (float64(group)+float64(done)/float64(total))/float64(groups))
		}
		o.Progress(0, 1)
		return p.probe(t, source, o)
	})
	if err != nil {
		return located(paths, err)
	}
	for i := range rows {
		rows[i].Notes = slices.Concat(rows[i].Notes, p.notes)
	}
	if p.adjust != "" {
		method := map[string]func([]float64) ([]float64, error){"holm": stats.Holm, "bh": stats.BenjaminiHochberg}[p.adjust]
		if err := analysis.Adjust(rows, method); err != nil {
			return err
		}
	}
	return p.printEstimates(rows, cmp.Or(p.writeDirections(groups), p.writeScores(groups), p.savePlot(func() plots.Figure { return figure.Probe(groups) })))
}

// probe analyses one group, with the direction that was saved for it if there is one.
func (p *probeRun) probe(t *table.Table, source *activations, o analysis.Options) (*analysis.ProbeResult, error) {
	spec := p.spec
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
