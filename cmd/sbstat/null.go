package main

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
)

func nullCommand(con console) command {
	c := newCommon(con, "null")
	var spec analysis.NullSpec
	return command{
		name:    c.name,
		summary: "where a real direction's value ranks among random directions'",
		usage:   "[FILE...] --value COL --direction COL=REAL",
		about: `Takes one row for each direction and gives the real one's rank p. With --item, a
direction's value is its mean over the items that all directions have.`,
		example: "sbstat null examples/directions.csv --value auroc --direction direction=eval --alternative greater",
		flags: []*flag{
			textFlag(&spec.Value, "value", "COL", "each direction's result").required(),
			directionFlag(&spec.Direction).required(),
		},
		common: c.analysisFlags(),
		run: func(files []string) error {
			return analyse(c, files, columns{texts: []string{spec.Direction.Column}, numbers: []string{spec.Value}}, analysis.Null, spec, figure.Null)
		},
	}
}
