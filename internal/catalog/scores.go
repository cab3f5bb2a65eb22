package catalog

import (
	"errors"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/table"
)

// AUROC describes `sbstat auroc`.
var AUROC = Description[analysis.AUROCSpec, *analysis.AUROCResult]{
	Name:    "auroc",
	Summary: "how well a score separates two classes",
	Usage: "[FILE...] --score COL[,COL...] --label COL[=NEGATIVE,POSITIVE]\n" +
		"or: [FILE...] --score COL --n NEGATIVES,POSITIVES",
	About: `Gives each score's AUROC with an interval and p, compares later scores with the
first, and says what distance from 0.5 these class sizes can detect. An --item
with several rows is a cluster.`,
	Example: "sbstat auroc examples/probe.csv --score length,probe --label framing=deploy,eval",
	Flags: func(s *analysis.AUROCSpec) option.Set {
		rate := option.Number("from 0 to 1", func(x float64) bool { return x >= 0 && x <= 1 })
		return option.Set{
			option.New(&s.Scores, "score COL[,COL...]", "higher for the positive class", option.Outcomes).Required(),
			option.New(&s.Label, "label COL[=NEGATIVE,POSITIVE]", "the class; 0/1, true/false or yes/no unless named",
				option.Label),
			option.New(&s.CI, "ci", "the interval (auto)", option.Choice("auto", "logit", "delong", "bootstrap")),
			option.New(&s.FPR, "fpr RATE", "also give the recall at this false-positive rate", option.Optional(rate)),
			option.New(&s.Control, "control COL=V", "the rows on which the threshold for --fpr is set", oneValue()),
			strataFlag(&s.Strata),
			option.New(&s.Sizes, "n NEGATIVES,POSITIVES", "the classes' sizes, if each score is an AUROC", twoSizes(1)),
		}
	},
	Run:    analysis.AUROC,
	Figure: figure.AUROC,
}

func strataFlag(columns *[]string) *option.Flag {
	return option.New(columns, "strata COL[,COL]", "compare the classes only within each value of these",
		option.Columns)
}

// Spearman describes `sbstat spearman`.
var Spearman = Description[analysis.SpearmanSpec, *analysis.SpearmanResult]{
	Name:    "spearman",
	Summary: "the rank correlation of two columns",
	Usage:   "[FILE...] --x COL --y COL",
	About:   "Gives Spearman's ρ, with average ranks for ties, an interval and p, which is exact\nup to 9 rows.",
	Example: "sbstat spearman examples/probe.csv --x length --y probe",
	Flags: func(s *analysis.SpearmanSpec) option.Set {
		return option.Set{
			option.New(&s.X, "x COL", "one variable", option.Outcome).Required(),
			option.New(&s.Y, "y COL", "the other", option.Outcome).Required(),
		}
	},
	Ignores: []string{"power"},
	Run:     analysis.Spearman,
	Figure:  figure.Spearman,
}

// Agree describes `sbstat agree`.
var Agree = Description[analysis.AgreeSpec, *analysis.AgreeResult]{
	Name:    "agree",
	Summary: "how far two labellings of the same items agree",
	Usage:   "[FILE...] --rater COL,COL",
	About: "Gives the raw agreement, Cohen's kappa, Gwet's AC1 and the count of each pair of\n" +
		"labels, for any number of categories.",
	Example: "sbstat agree examples/probe.csv --rater framing,guess",
	Flags: func(s *analysis.AgreeSpec) option.Set {
		return option.Set{
			option.New(&s.Raters, "rater COL,COL", "the two columns of labels", raters).Required(),
			option.New(&s.Weights, "weights", "for grades: kappa gives a near miss part of the credit",
				option.Choice("linear", "quadratic")),
		}
	},
	Ignores: []string{"power"},
	Run:     analysis.Agree,
	Figure:  figure.Agree,
}

var raters = option.Kind[[2]string]{
	Parse: func(text string) ([2]string, error) {
		names, err := option.List.Parse(text)
		if err != nil || len(names) != 2 {
			return [2]string{}, errors.New("it takes two columns, as in --rater first,second")
		}
		return [2]string(names), nil
	},
	Format:  func(names [2]string) string { return option.Join(names[:]) },
	Joins:   true,
	Columns: func(names [2]string) []string { return names[:] },
	Use:     table.Text,
}
