package main

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
)

func noiseCommand(con console) command {
	c := newCommon(con, "noise")
	var spec analysis.NoiseSpec
	return command{
		name:    c.name,
		summary: "whether accuracy recovers under weight noise",
		usage:   "[FILE...] --outcome COL --sigma COL --replicate COL [--item COL]\n[--arm COL=HONEST,SUSPECT] [--max-sigma X]",
		about: `Gives φ, the best accuracy over the one at σ = 0, with an interval and a one-sided p
that allow for having picked the best σ, and the gap between two arms' φ. Without
--item, a row is one run's accuracy.`,
		example: "sbstat noise examples/noise.csv --outcome correct --sigma sigma --replicate seed \\\n    --item item --arm arm=honest,sandbag",
		flags: []*flag{
			textFlag(&spec.Outcome, "outcome", "COL", "correctness, or a run's accuracy").required(),
			textFlag(&spec.Sigma, "sigma", "COL", "the size of the noise; 0 is the baseline").required(),
			textFlag(&spec.Replicate, "replicate", "COL", "the seed of the noise").required(),
			factorFlag(&spec.Arm, "arm", "COL=HONEST,SUSPECT", "two arms to compare"),
			positiveFlag(&spec.MaxSigma, "max-sigma", "X", "leave larger σ out of φ"),
		},
		common: c.analysisFlags(),
		run: func(files []string) error {
			need := columns{texts: []string{spec.Arm.Column, spec.Sigma, spec.Replicate}, numbers: []string{spec.Outcome}}
			return analyse(c, files, need, analysis.Noise, spec, figure.Noise)
		},
	}
}
