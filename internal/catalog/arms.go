package catalog

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/option"
)

// Mean describes `sbstat mean`.
var Mean = Description[analysis.MeanSpec, *analysis.MeanResult]{
	Name:    "mean",
	Summary: "one mean or rate, and the differences between arms",
	Usage:   "[FILE...] --outcome COL [--arm COL=REFERENCE[,OTHER...]] [--against X] [--n COL|N]",
	About: `Gives each arm's mean with an interval, and each other arm minus the reference with
an interval, p and the smallest difference that these items can detect. Items that
two arms share are paired.`,
	Example: "sbstat mean examples/arms.csv --outcome correct --where arm=sandbag --arm task=control --against 0.25",
	Flags: func(s *analysis.MeanSpec) option.Set {
		anyNumber := option.Number("that is finite", func(float64) bool { return true })
		return option.Set{
			option.New(&s.Outcome, "outcome COL", "what is averaged", option.Outcome).Required(),
			armsFlag(&s.Arm),
			option.New(&s.Against, "against X", "test each mean against X, such as chance", option.Optional(anyNumber)),
			option.New(&s.Margin, "margin X", "also test that a difference lies within ±X", option.Positive),
			sizeFlag(&s.Size),
			rangeFlag(&s.Range),
			ciFlag(&s.CI),
			option.New(&s.Truth, "truth COL", truthHelp, option.Outcome),
		}
	},
	Run:    analysis.Mean,
	Figure: figure.Mean,
}

// Paired describes `sbstat paired`.
var Paired = Description[analysis.PairedSpec, *analysis.PairedResult]{
	Name:    "paired",
	Summary: "the difference between arms on the same items",
	Usage: "[FILE...] --outcome COL --arm COL=REFERENCE[,OTHER...] --item COL\n" +
		"or: [FILE...] --outcome REFERENCE_COL,OTHER_COL...\n" +
		"or: [FILE...] --changes LOST,GAINED --n COL|N",
	About: `Gives each arm's mean, OTHER − REFERENCE with an interval and p, and the smallest
difference that these items can detect.`,
	Example: "sbstat paired examples/arms.csv --outcome correct --arm arm=honest,sandbag --item item --by task",
	Flags: func(s *analysis.PairedSpec) option.Set {
		return option.Set{
			option.New(&s.Outcome, "outcome COL[,COL]", "the outcome, or one column for each arm", option.Outcomes),
			armsFlag(&s.Arm),
			ciFlag(&s.CI, "tango", "percentile", "bca"),
			option.New(&s.Margin, "margin X", "also test that the difference lies within ±X", option.Positive),
			rangeFlag(&s.Range),
			option.New(&s.Truth, "truth COL[,COL]", truthHelp, option.Outcomes),
			option.New(&s.Changes, "changes LOST,GAINED", "a paper's counts of changed items", twoSizes(0)),
			option.New(&s.Size, "n COL|N", "with --changes, the number of items", size(1)),
		}
	},
	Alone: func(s analysis.PairedSpec) bool {
		return s.Changes[0].Given() && s.Changes[0].Column+s.Changes[1].Column+s.Size.Column == ""
	},
	Run:    analysis.Paired,
	Figure: figure.Paired,
}

// DiD describes `sbstat did`.
var DiD = Description[analysis.DiDSpec, *analysis.DiDResult]{
	Name:    "did",
	Summary: "whether one arm changed more than another (difference-in-differences)",
	Usage: "[FILE...] --outcome COL --arm COL=REFERENCE,OTHER --condition COL=BEFORE,AFTER --item COL\n" +
		"or: [FILE...] --outcome REF_BEFORE,REF_AFTER,OTHER_BEFORE,OTHER_AFTER",
	About: `Gives the four means, and the other arm's change minus the reference arm's with an
interval and p. The arms may share all their items, some or none.`,
	Example: "sbstat did examples/arms.csv --outcome correct --arm task=control,target \\\n" +
		"    --condition arm=honest,sandbag --item item",
	Flags: func(s *analysis.DiDSpec) option.Set {
		return option.Set{
			option.New(&s.Outcome, "outcome COL[,COL...]", "the outcome, or one column for each of the four cells",
				option.Outcomes).Required(),
			option.New(&s.Arm, "arm COL=REFERENCE,OTHER", "the two arms", option.Factor),
			option.New(&s.Condition, "condition COL=BEFORE,AFTER", "the two conditions", option.Factor),
			option.New(&s.Margin, "margin X", "also test for equivalence within ±X, and size a study for X",
				option.Positive),
			rangeFlag(&s.Range),
			sizeFlag(&s.Size),
			ciFlag(&s.CI),
		}
	},
	Run:    analysis.DiD,
	Figure: figure.DiD,
}
