package main

import (
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/catalog"
	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/progress"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/shape"
)

// common holds the flags that commands share, and the state of one run of a command.
type common struct {
	console
	catalog.Settings
	outputOptions
	name  string     // of the command
	flags option.Set // its own, which name the columns that it reads

	fileNames     []string // --name
	rows, decimal string
	joins, on     []string
	lets          []shape.Let
	asRead        bool // printed rows show the numbers that were read, not their spelling

	files  *input.Files    // open while the command works
	others []string        // further files and folders that the result rests on
	meter  *progress.Meter // nil unless stderr is a terminal
	notes  result.Notes    // on the input as a whole

	labels *strings.Replacer // shortens long paths for people
	used   usage
}

func newCommon(c console, name string) *common {
	return &common{console: c, name: name, Settings: catalog.Defaults(), labels: strings.NewReplacer()}
}

// tableFlags are the flags of a command that prints rows. Beside the settings that it uses, it accepts
// an analysis's others, so that a pipeline can give the same ones to every step.
func (c *common) tableFlags(uses ...string) option.Set {
	return slices.Concat(c.inputFlags(), c.Settings.Flags().Using(append(uses, "where")...), c.outputFlags())
}

func (c *common) inputFlags() option.Set {
	flags := option.Set{
		option.Repeated(&c.fileNames, "name PATTERN", "columns from paths, as '*_coef{alpha}.csv'; repeatable",
			option.Text),
		option.New(&c.rows, "rows PATH", "which tables of a file that has several, as 'results.{alpha}'",
			option.Text),
		option.New(&c.decimal, "decimal", "the decimal mark, where a file leaves it in doubt",
			option.Choice("point", "comma")),
	}
	for _, f := range flags {
		f.IdleIf("it does not apply to this input", func() bool { return slices.Contains(c.used.notInReading, f.Name) })
	}
	let := option.Repeated(&c.lets, "let NAME=EXPR", "add a column, as in 'high=score >= 50'; repeatable",
		option.Kind[shape.Let]{Parse: shape.ParseLet, Format: shape.Let.String})
	flags = append(flags,
		option.Repeated(&c.joins, "join FILE", "add the columns of each row's partner there; repeatable", option.Path),
		option.Repeated(&c.on, "on COL[,COL]", "what partners share; once, or for each --join", option.Text).
			With("join"),
	)
	return append(flags, let.IdleIf("no flag names the column that it makes", func() bool { return c.used.idleLet }))
}
