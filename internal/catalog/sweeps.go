package catalog

import (
	"cmp"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// Dose describes `sbstat dose`.
var Dose = Description[analysis.DoseSpec, *analysis.DoseResult]{
	Name:    "dose",
	Summary: "the verdict on a steering sweep: does the direction cause the outcome?",
	Usage: "[FILE...] --outcome COL --dose COL --item COL|--n N --expect decrease|increase\n" +
		"[--direction COL=REAL [--nulls GLOB]] [--margin X]",
	About: `The claim is supported if the trend is significant, the swing from the lowest dose
to the highest reaches the margin, and it stands out from random directions. It
is refuted if a swing as large as the margin is ruled out at every dose, and else
inconclusive. An unsteered run that is stored once serves as dose 0 for all.`,
	Example: "sbstat dose examples/sweep.csv --outcome correct --dose alpha --item item \\\n" +
		"    --direction direction=eval --expect decrease --plot dose.pdf",
	Flags: func(s *analysis.DoseSpec) option.Set {
		expect := option.Enum([]string{"decrease", "increase"}, stats.Less, stats.Greater)
		return option.Set{
			option.New(&s.Outcome, "outcome COL", "what the steering should change", option.Outcome).Required(),
			option.New(&s.Dose, "dose COL", "the steering strength", option.Column).Required(),
			directionFlag(&s.Direction),
			option.New(&s.Expect, "expect", "what the outcome should do as the dose rises", expect).Required(),
			option.New(&s.Margin, "margin X", "the smallest swing that matters (0.05 within [0, 1])", option.Positive),
			nullsFlag(&s.Nulls),
			rangeFlag(&s.Range),
			sizeFlag(&s.Size),
			ciFlag(&s.CI),
		}
	},
	Run:    analysis.Dose,
	Figure: figure.Dose,
}

// Null describes `sbstat null`.
var Null = Description[analysis.NullSpec, *analysis.NullResult]{
	Name:    "null",
	Summary: "where a real direction's value ranks among random directions'",
	Usage:   "[FILE...] --value COL --direction COL=REAL [--nulls GLOB]",
	About: `Takes one row for each direction and gives the real one's rank p. With --item, a
direction's value is its mean over the items that the real and all random ones have.`,
	Example: "sbstat null examples/directions.csv --value auroc --direction direction=eval --alternative greater",
	Flags: func(s *analysis.NullSpec) option.Set {
		return option.Set{
			option.New(&s.Value, "value COL", "each direction's result", option.Outcome).Required(),
			directionFlag(&s.Direction).Required(),
			nullsFlag(&s.Nulls),
		}
	},
	Ignores: []string{"power", "count"},
	Uses:    []string{"repeats"},
	With:    map[string]string{"cluster": "nulls"},
	Run:     analysis.Null,
	Figure:  figure.Null,
}

func directionFlag(dest *analysis.Real) *option.Flag {
	return option.New(dest, "direction COL=REAL", "the real direction, among random ones and controls", oneValue())
}

// oneValue is COL=V.
func oneValue() option.Kind[analysis.Real] {
	return option.Kind[analysis.Real]{
		Parse: func(text string) (analysis.Real, error) {
			column, list, valued := strings.Cut(text, "=")
			values := option.Split(list)
			if column == "" || !valued || len(values) != 1 {
				return analysis.Real{}, option.ErrForm
			}
			return analysis.Real{Column: column, Value: values[0]}, nil
		},
		Format:  func(r analysis.Real) string { return r.Column + "=" + option.Join([]string{r.Value}) },
		Columns: func(r analysis.Real) []string { return []string{r.Column} },
		Use:     table.Text,
	}
}

func nullsFlag(dest *analysis.Nulls) *option.Flag {
	const help = "the random directions (those named *rand*, or else all); the rest are controls"
	return option.New(dest, "nulls GLOB[,GLOB]", help, option.Kind[analysis.Nulls]{
		Parse: func(text string) (analysis.Nulls, error) {
			patterns, err := option.List.Parse(text)
			return patterns, cmp.Or(err, analysis.Nulls(patterns).Check())
		},
		Format: func(patterns analysis.Nulls) string { return option.Join(patterns) },
		Joins:  true,
	})
}
