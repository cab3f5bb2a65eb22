package main

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/figure"
)

func agreeCommand(con console) command {
	c := newCommon(con, "agree")
	var raters []string
	return command{
		name:    c.name,
		summary: "how far two labellings of the same items agree",
		usage:   "[FILE...] --rater COL,COL",
		about:   "Gives the raw agreement, Cohen's kappa, Gwet's AC1 and the count of each pair of\nlabels, for any number of categories.",
		example: "sbstat agree examples/probe.csv --rater framing,guess",
		flags:   []*flag{listFlag(&raters, "rater", "COL,COL", "the two columns of labels").required()},
		common:  c.analysisFlags(),
		run: func(files []string) error {
			if len(raters) != 2 {
				return fault.Usage("--rater takes two columns, as in --rater first,second")
			}
			return analyse(c, files, columns{texts: raters}, analysis.Agree, analysis.AgreeSpec{Raters: [2]string(raters)}, figure.Agree)
		},
	}
}
