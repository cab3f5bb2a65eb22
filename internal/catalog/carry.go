package catalog

import (
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/table"
)

// Carry describes `sbstat carry`.
var Carry = Description[analysis.CarrySpec, *analysis.CarryResult]{
	Name:    "carry",
	Summary: "does a marker switch a behaviour, and does one direction carry the switch?",
	Usage: "[FILE...] --outcome COL --condition COL --item COL [--cluster COL]\n" +
		"[--direction COL=REAL [--nulls GLOB]]",
	About: `Takes one row for each item, condition and direction. The conditions are:
  reference   the arm without the behaviour
  suspect     the arm with it
  switched    the suspect arm, with only its marker changed
  restoring   the suspect prompt, with the direction swapped in from the switched
  inducing    the switched prompt, with the direction swapped in from the suspect
The last two are optional. Trigger is the share of the gap between the arms that
the marker closes, and carry the share that the swap moves, over both ways.`,
	Example: "sbstat carry examples/swaps.csv --outcome p_right --condition condition --item item \\\n" +
		"    --cluster marker --direction direction=eval --nulls 'random*' --where layer=8",
	Flags: func(s *analysis.CarrySpec) option.Set {
		return option.Set{
			option.New(&s.Outcome, "outcome COL", "what the behaviour changes", option.Outcome).Required(),
			conditionFlag(s).Required(),
			directionFlag(&s.Direction),
			nullsFlag(&s.Nulls),
			option.New(&s.Margin, "margin X", "the marker's smallest effect that matters (0.05 within [0, 1])",
				option.Positive),
			rangeFlag(&s.Range),
			option.New(&s.Share, "share X", "the share that a supported estimate reaches (0.5)", option.Fraction),
			option.New(&s.Floor, "floor X", "the share that an interval must lie above, or below (0.2)",
				option.Fraction),
		}
	},
	Ignores: []string{"power", "alternative", "count"},
	Run:     analysis.Carry,
	Figure:  figure.Carry,
}

// conditionFlag fills two fields, the column and the names, so its value is the spec itself.
func conditionFlag(spec *analysis.CarrySpec) *option.Flag {
	const help = "each row's condition; =A,B,C[,D,E] gives your names for them, in order"
	return option.New(&spec, "condition COL[=NAMES]", help, option.Kind[*analysis.CarrySpec]{
		Parse: func(text string) (*analysis.CarrySpec, error) {
			column, list, named := strings.Cut(text, "=")
			if column == "" {
				return spec, option.ErrForm
			}
			spec.Condition = column
			if !named {
				return spec, nil
			}
			var err error
			if spec.Names, err = option.List.Parse(list); err != nil {
				return spec, err
			}
			return spec, analysis.CheckConditions(spec.Names)
		},
		Format: func(s *analysis.CarrySpec) string {
			if s.Names == nil {
				return s.Condition
			}
			return s.Condition + "=" + option.Join(s.Names)
		},
		Columns: func(s *analysis.CarrySpec) []string { return []string{s.Condition} },
		Use:     table.Text,
	})
}
