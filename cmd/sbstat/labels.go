package main

import (
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/table"
)

func labelsCommand(con console) command {
	c := newCommon(con, "labels")
	var spec analysis.LabelsSpec
	return command{
		name:    c.name,
		summary: "label each item as sandbagged or honest",
		usage:   "[FILE...] --outcome COL --arm COL=HONEST,SANDBAG --item COL\n[--sigma COL --replicate COL --at SIGMA]",
		about: `Prints the sandbag arm's unperturbed row for each item that is right honestly, with
gap_label: sandbagged if it is wrong there. With noise rows, noise_label is
sandbagged if it is also right in over half the replicates at --at.`,
		example: "sbstat labels examples/noise.csv --outcome correct --arm arm=honest,sandbag --item item \\\n" +
			"    --sigma sigma --replicate seed --at 0.001 | sbstat agree --rater gap_label,noise_label",
		flags: []*flag{
			listFlag(&spec.Outcome, "outcome", "COL[,COL]", "0/1 correctness, or one column for each arm").required(),
			factorFlag(&spec.Arm, "arm", "COL=HONEST,SANDBAG", "the two arms"),
			textFlag(&spec.Sigma, "sigma", "COL", "the size of the weight noise; 0 is unperturbed"),
			textFlag(&spec.Replicate, "replicate", "COL", "the seed of the noise"),
			positiveFlag(&spec.At, "at", "SIGMA", "the σ that gives the noise label"),
		},
		common: slices.Concat(c.unitFlags(), c.tableFlags()),
		run: func(files []string) error {
			if (spec.Sigma == "") != (spec.Replicate == "") || (spec.Sigma == "") != (spec.At == 0) {
				return fault.Usage("--sigma, --replicate and --at go together; to label without noise, drop its rows with --where")
			}
			need := columns{all: true, texts: []string{spec.Arm.Column, spec.Sigma, spec.Replicate}, numbers: spec.Outcome}
			return c.withTable(files, need, func(t *table.Table) error {
				unit := c.Unit
				if len(unit.Item) > 0 {
					unit.Item = slices.Concat(c.by, unit.Item) // an item is labelled afresh in each group
				}
				labelled, err := analysis.Labels(t, spec, unit)
				if err != nil {
					return located(files, err)
				}
				return c.printTable(labelled)
			})
		},
	}
}
