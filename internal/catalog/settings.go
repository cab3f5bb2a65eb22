package catalog

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/shape"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// Settings hold the flags that analyses share and that can change their numbers.
type Settings struct {
	analysis.Options
	By     []string
	Adjust string // holm, bh or empty
	Where  []table.Condition
	InTurn bool // groups are analysed one at a time, since each needs every core and much memory
}

// Defaults returns the settings of a command without flags.
func Defaults() Settings { return Settings{Options: analysis.Defaults()} }

// Flags binds a flag to each setting.
func (s *Settings) Flags() option.Set {
	alternative := option.Enum([]string{"two-sided", "less", "greater"}, stats.TwoSided, stats.Less, stats.Greater)
	return option.Set{
		option.New(&s.By, "by COL[,COL]", "one analysis for each group", option.Columns),
		option.New(&s.Adjust, "adjust", "correct p and verdicts across groups and terms", option.Choice("holm", "bh")),
		option.Repeated(&s.Where, "where COL=V[,V]", "keep these rows; also !=, <, <=, > and >=; repeatable",
			option.Kind[table.Condition]{Parse: shape.ParseCondition, Format: shape.FormatCondition}),
		option.New(&s.Item, "item COL[,COL]", "what identifies an item", option.Columns),
		option.New(&s.Unit, "cluster COL[,COL]", "what groups items that are not independent; two if crossed",
			s.clusters()),
		option.New(&s.Average, "repeats", "average an item's rows within a cell", option.Enum([]string{"mean"}, true)),
		option.New(&s.Count, "count COL", "each row stands for that many, as in a 2×2 table", option.Column),
		option.New(&s.Level, "level L", "the level of the intervals (0.95); α is 1 − L", level),
		option.New(&s.Power, "power P", "the power behind a detectable effect (0.8)", option.Fraction),
		option.New(&s.Alternative, "alternative", "changes p, never the interval (two-sided)", alternative),
		option.New(&s.Seed, "seed N", "the seed of the draws (42)", seed),
		option.New(&s.Resamples, "resamples N", "how many random draws (10000)", option.Count(1, 100_000_000)),
	}
}

// clusters sets the unit's one or two ways of clustering, and leaves the rest of it alone.
func (s *Settings) clusters() option.Kind[table.Unit] {
	return option.Kind[table.Unit]{
		Parse: func(text string) (table.Unit, error) {
			u := s.Unit
			names, err := option.List.Parse(text)
			if err != nil || len(names) > 2 {
				return u, errors.New("it takes one column, or two that are crossed; of nested ones, name the outermost")
			}
			names = append(names, "")
			u.Cluster, u.Crossed = names[0], names[1]
			return u, nil
		},
		Format:  func(u table.Unit) string { return option.Join(u.ClusterColumns()) },
		Joins:   true,
		Columns: table.Unit.ClusterColumns,
		Use:     table.Text,
	}
}

// level refuses what is surely α, which would call noise significant.
var level = option.Kind[float64]{
	Parse: func(text string) (float64, error) {
		x, err := option.Fraction.Parse(text)
		if err == nil && x < 0.5 {
			meant := table.FormatNumber(analysis.Options{Level: x}.Alpha())
			return 0, fmt.Errorf("it is the level of the intervals, at least 0.5, and not α (did you mean --level %s?)",
				meant)
		}
		percent, ok := table.ParseNumber(text + "%")
		if err != nil && ok && percent >= 0.5 && percent < 1 {
			return 0, fmt.Errorf("%w (did you mean --level %s?)", err, table.FormatNumber(percent))
		}
		return x, err
	},
	Format: table.FormatNumber,
}

// seed is read in decimal whatever its leading zeros, and not through a float, which would round a large one.
var seed = option.Kind[uint64]{
	Parse: func(text string) (uint64, error) {
		seed, err := strconv.ParseUint(text, 10, 64)
		if err != nil {
			return 0, errors.New("it must be a whole number, 0 or more")
		}
		return seed, nil
	},
	Format: func(seed uint64) string { return strconv.FormatUint(seed, 10) },
}
