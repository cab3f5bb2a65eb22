package main

import (
	"errors"
	"slices"
	"strconv"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/progress"
	"github.com/sbstat/sbstat/internal/render"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// common holds the flags that commands share, and the state of one run of a command.
type common struct {
	console
	analysis.Options
	name string // of the command

	where         []table.Condition
	rows, decimal string
	by            []string
	adjust        string
	format, plot  string
	strict        bool
	allow         []string
	asRead        bool // printed rows show the numbers that were read, not their spelling

	files  *input.Files    // open while the command works
	others []string        // further files and folders that the result rests on
	meter  *progress.Meter // nil unless stderr is a terminal
	notes  result.Notes    // on the input as a whole
}

func newCommon(c console, name string) *common {
	return &common{console: c, name: name, Options: analysis.Defaults()}
}

// analysisFlags are the flags of a command that turns a table into estimates.
func (c *common) analysisFlags() []*flag {
	return slices.Concat(c.inputFlags(), c.unitFlags(), c.levelFlags(), c.testFlags(), c.outputFlags(), []*flag{c.plotFlag()})
}

// tableFlags are the flags of a command that prints rows. It accepts an analysis's settings too, so
// that a pipeline can give the same ones to every step.
func (c *common) tableFlags() []*flag {
	return slices.Concat(c.inputFlags(), c.outputFlags(), hide(c.levelFlags()...), hide(c.testFlags()...))
}

func (c *common) inputFlags() []*flag {
	return []*flag{
		whereFlag(&c.where),
		textFlag(&c.rows, "rows", "PATH", "which table of a nested file, or sheet of a workbook"),
		choiceFlag(&c.decimal, "decimal", "the decimal mark, where a file leaves it in doubt", "point", "comma"),
	}
}

func (c *common) unitFlags() []*flag {
	var repeats string
	return []*flag{
		listFlag(&c.by, "by", "COL[,COL]", "one analysis for each group"),
		listFlag(&c.Item, "item", "COL[,COL]", "what identifies an item"),
		textFlag(&c.Cluster, "cluster", "COL", "what groups items that are not independent"),
		choiceFlag(&repeats, "repeats", "average an item's rows within a cell", "mean").then(func() { c.Average = true }),
	}
}

func (c *common) levelFlags() []*flag {
	return []*flag{
		fractionFlag(&c.Level, "level", "L", "the level of the intervals (0.95); α is 1 − L"),
		fractionFlag(&c.Power, "power", "P", "the power behind a detectable effect (0.8)"),
	}
}

func (c *common) testFlags() []*flag {
	var alternative string
	return []*flag{
		choiceFlag(&alternative, "alternative", "changes p, never the interval (two-sided)", "two-sided", "less", "greater").then(func() {
			c.Alternative = map[string]stats.Alternative{"less": stats.Less, "greater": stats.Greater}[alternative]
		}),
		choiceFlag(&c.adjust, "adjust", "fill p_adjusted, across each statistic's rows", "holm", "bh"),
		countFlag(&c.Resamples, "resamples", "how many random draws (10000)", 1, 100_000_000),
		valueFlag(&c.Seed, "seed", "N", "the seed of the draws (42)", func(value string) (uint64, error) {
			seed, err := strconv.ParseUint(value, 10, 64)
			if err != nil {
				return 0, errors.New("it must be a whole number, 0 or more")
			}
			return seed, nil
		}),
	}
}

func (c *common) outputFlags() []*flag {
	return []*flag{
		choiceFlag(&c.format, "format", "table on a terminal, otherwise csv", render.Formats...),
		switchFlag(&c.strict, "strict", "exit 3 if there is a note"),
		listFlag(&c.allow, "allow", "CODE[,CODE]", "notes that --strict lets pass"),
	}
}

func (c *common) plotFlag() *flag {
	return valueFlag(&c.plot, "plot", "FILE", "draw the figure, as .pdf, .svg or .png", func(path string) (string, error) {
		return path, figure.CheckPath(path)
	})
}
