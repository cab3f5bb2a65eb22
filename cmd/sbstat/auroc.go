package main

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
)

func aurocCommand(con console) command {
	c := newCommon(con, "auroc")
	var spec analysis.AUROCSpec
	var fpr float64
	return command{
		name:    c.name,
		summary: "how well a score separates two classes",
		usage:   "[FILE...] --score COL[,COL...] --label COL[=NEGATIVE,POSITIVE]",
		about: `Gives each score's AUROC with an interval and p, compares later scores with the
first, and says what distance from 0.5 these class sizes can detect. An --item
with several rows is a cluster.`,
		example: "sbstat auroc examples/probe.csv --score length,probe --label framing=deploy,eval",
		flags: []*flag{
			listFlag(&spec.Scores, "score", "COL[,COL...]", "higher for the positive class").required(),
			factorFlag(&spec.Label, "label", "COL[=NEGATIVE,POSITIVE]", "the class; 0/1, true/false or yes/no unless named").required(),
			choiceFlag(&spec.CI, "ci", "the interval (logit)", "logit", "delong", "bootstrap"),
			numberFlag(&fpr, "fpr", "RATE", "also give the recall at this false-positive rate", "from 0 to 1",
				func(x float64) bool { return x >= 0 && x <= 1 }).then(func() { spec.FPR = &fpr }),
		},
		common: c.analysisFlags(),
		run: func(files []string) error {
			return analyse(c, files, columns{texts: []string{spec.Label.Column}, numbers: spec.Scores}, analysis.AUROC, spec, figure.AUROC)
		},
	}
}
