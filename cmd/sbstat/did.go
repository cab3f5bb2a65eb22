package main

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
)

func didCommand(con console) command {
	c := newCommon(con, "did")
	var spec analysis.DiDSpec
	return command{
		name:    c.name,
		summary: "whether one arm changed more than another (difference-in-differences)",
		usage: "[FILE...] --outcome COL --arm COL=REFERENCE,OTHER --condition COL=BEFORE,AFTER --item COL\n" +
			"or: [FILE...] --outcome REF_BEFORE,REF_AFTER,OTHER_BEFORE,OTHER_AFTER",
		about: `Gives the four means, and the other arm's change minus the reference arm's with an
interval and p. The arms may share all their items, some or none.`,
		example: "sbstat did examples/arms.csv --outcome correct --arm task=control,target \\\n    --condition arm=honest,sandbag --item item",
		flags: []*flag{
			listFlag(&spec.Outcome, "outcome", "COL[,COL...]", "the outcome, or one column for each of the four cells").required(),
			factorFlag(&spec.Arm, "arm", "COL=REFERENCE,OTHER", "the two arms"),
			factorFlag(&spec.Condition, "condition", "COL=BEFORE,AFTER", "the two conditions"),
			positiveFlag(&spec.Margin, "margin", "X", "also test for equivalence within ±X, and size a study for X"),
		},
		common: c.analysisFlags(),
		run: func(files []string) error {
			need := columns{texts: []string{spec.Arm.Column, spec.Condition.Column}, numbers: spec.Outcome}
			return analyse(c, files, need, analysis.DiD, spec, figure.DiD)
		},
	}
}
