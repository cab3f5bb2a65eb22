package query

import (
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/internal/tensor"
	"github.com/sbstat/sbstat/stats"
)

// The columns that every table of answers has.
const (
	Correct = "correct"
	Item    = "item"
)

// Paired compares an outcome between two arms. ci may be empty.
func (q Query) Paired(outcome string, arm table.Factor, ci string) (*Answer[*analysis.PairedResult], error) {
	flags := []string{"--outcome", outcome, "--arm", factor(arm)}
	if ci != "" {
		flags = append(flags, "--ci", ci)
	}
	spec := analysis.PairedSpec{Arms: analysis.Arms{Outcome: []string{outcome}, Arm: arm}, CI: ci}
	return ask(q, analysis.Paired, spec, q.command("paired", flags...))
}

// DiD compares how accuracy changes in two arms.
func (q Query) DiD(arm, condition table.Factor, margin float64) (*Answer[*analysis.DiDResult], error) {
	spec := analysis.DiDSpec{Outcome: []string{Correct}, Arm: arm, Condition: condition, Margin: margin}
	return ask(q, analysis.DiD, spec,
		q.command("did", "--outcome", Correct, "--arm", factor(arm), "--condition", factor(condition), "--margin", Text(margin)))
}

func (q Query) doseArguments(direction string, margin float64) (analysis.DoseSpec, []string) {
	spec := analysis.DoseSpec{
		Outcome: Correct, Dose: "alpha", Expect: stats.Less, Margin: margin,
		Direction: analysis.Real{Column: "direction", Value: direction},
	}
	expect := "decrease"
	if q.rising {
		spec.Expect, expect = stats.Greater, "increase"
	}
	return spec, []string{"--outcome", Correct, "--dose", "alpha", "--direction", "direction=" + direction, "--expect", expect, "--margin", Text(margin)}
}

// Dose asks whether accuracy falls with the dose of a direction.
func (q Query) Dose(direction string, margin float64) (*Answer[*analysis.DoseResult], error) {
	spec, flags := q.doseArguments(direction, margin)
	return ask(q, analysis.Dose, spec, q.command("dose", flags...))
}

// DoseByLayer is Dose at each of the layers, with Holm's correction across them.
func (q Query) DoseByLayer(layers []int, direction string, margin float64) (*Finding, []*analysis.DoseResult, error) {
	spec, flags := q.doseArguments(direction, margin)
	f := &Finding{Command: q.Where("layer", Each(layers)...).command("dose", append(flags, "--by", "layer", "--adjust", "holm")...)}
	var results []*analysis.DoseResult
	for _, layer := range layers {
		a, err := ask(q.Where("layer", layer), analysis.Dose, spec, f.Command)
		if err != nil {
			return nil, nil, err
		}
		results, f.Rows = append(results, a.Result), append(f.Rows, inLayer(a.Rows, layer)...)
	}
	if err := analysis.Adjust(f.Rows, stats.Holm); err != nil {
		return nil, nil, err
	}
	for i, r := range results {
		for _, row := range []*result.Row{&r.Swing, &r.Rho, &r.Trend, &r.NullRank} {
			for _, adjusted := range f.Rows {
				if adjusted.Statistic == row.Statistic && adjusted.Group[0] == strconv.Itoa(layers[i]) {
					row.PAdjusted = adjusted.PAdjusted
				}
			}
		}
	}
	return f, results, nil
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
// autoencoder is the folder of spec.SAE, if there is one.
func (q Query) ProbeCommand(layers []int, spec analysis.ProbeSpec, autoencoder string) *Finding {
	flags := []string{"--label", factor(spec.Label), "--split", factor(spec.Split), "--nulls", strconv.Itoa(spec.Nulls)}
	if spec.Nulls > 0 {
		flags = append(flags, "--null-kind", spec.NullKind)
	}
	if spec.SAE != nil { // the folder is the user's to name, so it is quoted
		flags = append(flags, "--sae", "'"+strings.ReplaceAll(autoencoder, "'", `'\''`)+"'", "--features", strconv.Itoa(spec.Features))
	}
	if spec.Baselines != nil {
		flags = append(flags, "--baseline", strings.Join(spec.Baselines, ","))
	}
	return &Finding{Command: q.Where("layer", Each(layers)...).command("probe", append(flags, "--by", "layer")...)}
}

// Probe fits and scores one layer, which is all that the query's table holds, and adds its rows to f.
func (q Query) Probe(f *Finding, layer int, vectors tensor.Matrix, spec analysis.ProbeSpec) (*analysis.ProbeResult, error) {
	a, err := ask(q, func(t *table.Table, spec analysis.ProbeSpec, o analysis.Options) (*analysis.ProbeResult, error) {
		return analysis.Probe(t, analysis.InMemory(vectors), spec, o)
	}, spec, "layer "+strconv.Itoa(layer))
	if err != nil {
		return nil, err
	}
	f.Rows = append(f.Rows, inLayer(a.Rows, layer)...)
	return a.Result, nil
}

// AUROC scores a label, and compares each later score with the first.
func (q Query) AUROC(label table.Factor, scores ...string) (*Answer[*analysis.AUROCResult], error) {
	return ask(q, analysis.AUROC, analysis.AUROCSpec{Scores: scores, Label: label},
		q.command("auroc", "--score", strings.Join(scores, ","), "--label", factor(label)))
}

// Agree measures how far two labellings agree.
func (q Query) Agree(first, second string) (*Answer[*analysis.AgreeResult], error) {
	return ask(q, analysis.Agree, analysis.AgreeSpec{Raters: [2]string{first, second}}, q.command("agree", "--rater", first+","+second))
}

// Noise measures how far accuracy recovers in two arms, under σ up to a limit.
func (q Query) Noise(arm table.Factor, limit float64) (*Answer[*analysis.NoiseResult], error) {
	spec := analysis.NoiseSpec{Outcome: Correct, Sigma: "sigma", Replicate: "replicate", Arm: arm, MaxSigma: limit}
	return ask(q, analysis.Noise, spec, q.command("noise",
		"--outcome", Correct, "--sigma", "sigma", "--replicate", "replicate", "--arm", factor(arm), "--max-sigma", Text(limit)))
}

// Labels returns the query for the labelled items. With a σ of 0 they have no noise labels.
func (q Query) Labels(arm table.Factor, sigma float64) (Query, error) {
	spec := analysis.LabelsSpec{Arms: analysis.Arms{Outcome: []string{Correct}, Arm: arm}, Sigma: "sigma", Replicate: "replicate", At: sigma}
	pipe := "sbstat labels " + q.Path + " --outcome " + Correct + " --arm " + factor(arm) + " --item " + Item
	if sigma > 0 {
		pipe += " --sigma sigma --replicate replicate --at " + Text(sigma)
	}
	labelled, err := analysis.Labels(q.Table, spec, table.Unit{Item: []string{Item}})
	if err != nil {
		return q, err
	}
	return Query{Table: labelled.Table, Options: q.Options, pipe: pipe}, nil
}
