package main

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/stats"
)

func doseCommand(con console) command {
	c := newCommon(con, "dose")
	var spec analysis.DoseSpec
	var expect string
	return command{
		name:    c.name,
		summary: "the verdict on a steering sweep: does the direction cause the outcome?",
		usage:   "[FILE...] --outcome COL --dose COL --item COL --expect decrease|increase\n[--direction COL=REAL] [--margin X]",
		about: `The claim is supported if the trend is significant, the swing from the lowest dose
to the highest reaches the margin, and it stands out from random directions. It
is refuted if a swing as large as the margin is ruled out, and else inconclusive.`,
		example: "sbstat dose examples/sweep.csv --outcome correct --dose alpha --item item \\\n    --direction direction=eval --expect decrease --plot dose.pdf",
		flags: []*flag{
			textFlag(&spec.Outcome, "outcome", "COL", "what the steering should change").required(),
			textFlag(&spec.Dose, "dose", "COL", "the steering strength").required(),
			choiceFlag(&expect, "expect", "what the outcome should do as the dose rises", "decrease", "increase").required(),
			directionFlag(&spec.Direction),
			positiveFlag(&spec.Margin, "margin", "X", "the smallest swing that matters (0.05 within [0, 1])"),
		},
		common: c.analysisFlags(),
		run: func(files []string) error {
			spec.Expect = map[string]stats.Alternative{"decrease": stats.Less, "increase": stats.Greater}[expect]
			need := columns{texts: []string{spec.Direction.Column, spec.Dose}, numbers: []string{spec.Outcome}}
			return analyse(c, files, need, analysis.Dose, spec, figure.Dose)
		},
	}
}
