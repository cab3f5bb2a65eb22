package query

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/catalog"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/internal/tensor"
	"github.com/sbstat/sbstat/stats"
)

// Item is the column that names the item, in every table of answers.
const Item = "item"

// Paired compares an outcome between two arms. ci may be empty.
func (q Query) Paired(outcome string, arm table.Factor, ci string) (*dossier.Paired, error) {
	spec := analysis.PairedSpec{Arms: analysis.Arms{Outcome: []string{outcome}, Arm: arm}, CI: ci}
	return ask(q, catalog.Paired, spec)
}

// DiD compares how the outcome changes in two arms.
func (q Query) DiD(arm, condition table.Factor, margin float64) (*dossier.DiD, error) {
	spec := analysis.DiDSpec{Outcome: []string{q.Outcome}, Arm: arm, Condition: condition, Margin: margin}
	return ask(q, catalog.DiD, spec)
}

func (q Query) doseSpec(direction string, margin float64) analysis.DoseSpec {
	spec := analysis.DoseSpec{
		Outcome: q.Outcome, Dose: "alpha", Expect: stats.Less, Margin: margin, Nulls: q.nulls, Applied: q.applied,
		Direction: analysis.Real{Column: "direction", Value: direction},
	}
	if q.rising {
		spec.Expect = stats.Greater
	}
	return spec
}

// Dose asks whether the outcome follows the dose of a direction.
func (q Query) Dose(direction string, margin float64) (*dossier.Dose, error) {
	return ask(q, catalog.Dose, q.doseSpec(direction, margin))
}

// DoseByLayer is Dose at each of the layers, with Holm's correction across them.
func (q Query) DoseByLayer(
	layers []int, direction string, margin float64,
) (*dossier.Finding, []*analysis.DoseResult, error) {
	q.adjust = "holm"
	f, results, err := askByLayer(q, layers, catalog.Dose, q.doseSpec(direction, margin))
	if err != nil {
		return nil, nil, err
	}
	rows, err := analysis.Adjust(results, stats.Holm, q.Options)
	if err != nil {
		return nil, nil, err
	}
	f.Rows = nil
	for i, own := range rows {
		f.Rows = append(f.Rows, inLayer(own, layers[i])...)
	}
	return f, results, nil
}

func (q Query) byLayer(layers []int) Query {
	q.by = []string{"layer"}
	return q.Where("layer", Each(layers)...)
}

// Each turns a list into the arguments of Where.
func Each[T any](values []T) []any {
	each := make([]any, len(values))
	for i, v := range values {
		each[i] = v
	}
	return each
}

func inLayer(rows []result.Row, layer int) []result.Row {
	for i := range rows {
		rows[i].Group = []string{strconv.Itoa(layer)}
	}
	return rows
}

// ProbeCommand returns an empty Finding for a probe of each layer, to which Probe adds.
// The fitter names the files of spec.SAE and spec.Apply.
func (q Query) ProbeCommand(layers []int, spec analysis.ProbeSpec, fitter design.Fitter) *dossier.Finding {
	full := catalog.ProbeSpec{ProbeSpec: spec}
	full.Files.Apply = fitter.Given.File
	if spec.Nulls == 0 {
		full.NullKind = ""
	}
	if spec.SAE != nil {
		full.Files.SAE = fitter.Autoencoder
	} else {
		full.Features = 0
	}
	return &dossier.Finding{Command: command(q.byLayer(layers), catalog.Probe, full)}
}

// Probe fits and scores one layer, which is all that the query's table holds, and adds its rows to f.
func (q Query) Probe(
	f *dossier.Finding, layer int, vectors tensor.Matrix, spec analysis.ProbeSpec,
) (*analysis.ProbeResult, error) {
	t, err := q.rows()
	if err != nil {
		return nil, err
	}
	r, err := analysis.Probe(t, analysis.InMemory(vectors), spec, q.Options)
	if err != nil {
		return nil, fmt.Errorf("layer %d: %w", layer, err)
	}
	f.Rows = append(f.Rows, inLayer(r.Rows(), layer)...)
	return r, nil
}

// AUROC scores a label, and compares each later score with the first.
func (q Query) AUROC(label table.Factor, scores ...string) (*dossier.AUROC, error) {
	return ask(q, catalog.AUROC, analysis.AUROCSpec{Scores: scores, Label: label, Strata: q.strata})
}

// Agree measures how far two labellings agree.
func (q Query) Agree(first, second string) (*dossier.Agree, error) {
	return ask(q, catalog.Agree, analysis.AgreeSpec{Raters: [2]string{first, second}})
}

// Noise measures how far accuracy recovers in two arms, under σ up to a limit.
func (q Query) Noise(arm table.Factor, limit float64) (*dossier.NoiseGain, error) {
	spec := analysis.NoiseSpec{
		Outcome: design.Accuracy.Column, Sigma: "sigma", Replicate: "replicate", Arm: arm, MaxSigma: limit,
	}
	return ask(q, catalog.Noise, spec)
}

// Labels returns the query for the labelled items. With a σ of 0 they have no noise labels.
func (q Query) Labels(arm table.Factor, sigma float64) (Query, error) {
	spec := analysis.LabelsSpec{
		Arms:  analysis.Arms{Outcome: []string{design.Accuracy.Column}, Arm: arm},
		Sigma: "sigma", Replicate: "replicate", At: sigma,
	}
	labelled, err := analysis.Labels(q.Table, spec, table.Unit{Item: []string{Item}})
	if err != nil {
		return q, err
	}
	if sigma == 0 {
		spec.Sigma, spec.Replicate = "", "" // the command takes them only with --at
	}
	const armWords = 4 // --item follows --outcome and --arm, as in the command's usage
	words := slices.Insert(catalog.Labels.Words(spec, catalog.Defaults()), armWords, "--item", Item)
	pipe := "sbstat labels " + q.Path + " " + strings.Join(words, " ")
	return Query{Table: labelled.Table, Options: q.Options, pipe: pipe}, nil
}

// Carry gives the shares of the arms' gap that a marker, and the swap of each direction, close.
func (q Query) Carry(spec analysis.CarrySpec) (*dossier.Shares, error) {
	return ask(q, catalog.Carry, spec)
}

// CarryByLayer is Carry at each of the layers.
func (q Query) CarryByLayer(layers []int, spec analysis.CarrySpec) (*dossier.Finding, []*analysis.CarryResult, error) {
	return askByLayer(q, layers, catalog.Carry, spec)
}

// Null ranks the real direction's value among those of the others, for being the greater.
func (q Query) Null(value, direction string) (*dossier.Null, error) {
	q.Options.Alternative = stats.Greater
	spec := analysis.NullSpec{Value: value, Direction: analysis.Real{Column: "direction", Value: direction}}
	return ask(q, catalog.Null, spec)
}

func askByLayer[S any, R analysis.Result](
	q Query, layers []int, d catalog.Description[S, R], spec S,
) (*dossier.Finding, []R, error) {
	f := &dossier.Finding{Analysis: d.Name, Command: command(q.byLayer(layers), d, spec)}
	var results []R
	for _, layer := range layers {
		a, err := ask(q.Where("layer", layer), d, spec)
		if err != nil {
			return nil, nil, err
		}
		results, f.Rows = append(results, a.Result), append(f.Rows, inLayer(a.Rows, layer)...)
	}
	return f, results, nil
}

// Mean estimates the mean of an outcome.
func (q Query) Mean(outcome string) (*dossier.Found[*analysis.MeanResult], error) {
	return ask(q, catalog.Mean, analysis.MeanSpec{Outcome: outcome})
}
