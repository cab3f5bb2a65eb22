package main

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
)

func pairedCommand(con console) command {
	c := newCommon(con, "paired")
	var spec analysis.PairedSpec
	return command{
		name:    c.name,
		summary: "the difference between two arms on the same items",
		usage:   "[FILE...] --outcome COL --arm COL=REFERENCE,OTHER --item COL\nor: [FILE...] --outcome REFERENCE_COL,OTHER_COL",
		about: `Gives each arm's mean, OTHER − REFERENCE with an interval and p, and the smallest
difference that these items can detect.`,
		example: "sbstat paired examples/arms.csv --outcome correct --arm arm=honest,sandbag --item item --by task",
		flags: []*flag{
			listFlag(&spec.Outcome, "outcome", "COL[,COL]", "the outcome, or one column for each arm").required(),
			factorFlag(&spec.Arm, "arm", "COL=REFERENCE,OTHER", "the two arms"),
			choiceFlag(&spec.CI, "ci", "the interval (auto: tango for 0/1, otherwise t)", "auto", "t", "tango", "percentile", "bca"),
			positiveFlag(&spec.Margin, "margin", "X", "also test that the difference lies within ±X"),
		},
		common: c.analysisFlags(),
		run: func(files []string) error {
			return analyse(c, files, columns{texts: []string{spec.Arm.Column}, numbers: spec.Outcome}, analysis.Paired, spec, figure.Paired)
		},
	}
}
