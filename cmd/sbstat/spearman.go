package main

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
)

func spearmanCommand(con console) command {
	c := newCommon(con, "spearman")
	var spec analysis.SpearmanSpec
	return command{
		name:    c.name,
		summary: "the rank correlation of two columns",
		usage:   "[FILE...] --x COL --y COL",
		about:   "Gives Spearman's ρ, with average ranks for ties, an interval and p, which is exact\nup to 9 rows.",
		example: "sbstat spearman examples/probe.csv --x length --y probe",
		flags: []*flag{
			textFlag(&spec.X, "x", "COL", "one variable").required(),
			textFlag(&spec.Y, "y", "COL", "the other").required(),
		},
		common: c.analysisFlags(),
		run: func(files []string) error {
			return analyse(c, files, columns{numbers: []string{spec.X, spec.Y}}, analysis.Spearman, spec, figure.Spearman)
		},
	}
}
