package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/render"
)

// outputOptions holds the flags that say how a result is given.
type outputOptions struct {
	format, plot string
	strict       bool
	allow        []string
	allowed      bool // a note had one of those codes

	caption string
	look    figure.Look
	layout  render.Layout
	digits  render.Digits
	renames []figure.Rename
	renamer *figure.Renamer
}

func (c *common) outputFlags() option.Set {
	return option.Set{
		option.New(&c.format, "format", "table on a terminal, otherwise csv", option.Choice(render.Formats...)),
		option.New(&c.strict, "strict", "exit 3 if there is a note", option.Switch),
		option.New(&c.allow, "allow CODE[,CODE]", "notes that --strict lets pass", option.List).With("strict").
			IdleIf("no note has such a code", func() bool { return !c.allowed }),
	}
}

// plotFlag returns the flags of a command that gives estimates, for its figure and for a paper's table.
func (c *common) plotFlag() option.Set {
	look := c.lookFlags()
	for _, f := range look {
		f.With("plot")
	}
	notForPaper := func() bool { return !(render.Options{Format: c.format}).ForPaper() }
	return slices.Concat(
		option.Set{option.New(&c.plot, "plot FILE", "draw the figure, as .pdf, .svg or .png", figurePath)},
		look,
		option.Set{c.renameFlag(), c.digitsFlag().IdleIf("it goes with --format markdown or latex", notForPaper)},
	)
}

func (c *common) renameFlag() *option.Flag {
	return option.Repeated(&c.renames, "rename OLD=NEW", "change a figure's or table's label; repeatable", renameKind)
}

// names returns the one Renamer of a run, which knows what it has used.
func (c *common) names() *figure.Renamer {
	if c.renamer == nil {
		c.renamer = figure.NewRenamer(c.renames)
	}
	return c.renamer
}

// tellUnrenamed is called once everything is drawn and printed.
func (c *common) tellUnrenamed() {
	for _, name := range c.names().Unused() {
		c.tell(fmt.Sprintf("--rename is ignored for %q: no label of a figure or of a paper's table has it", name))
	}
}

// renameKind splits at the first = that has no space before it, so that "σ = 0=no noise" can be typed.
var renameKind = option.Kind[figure.Rename]{
	Parse: func(text string) (figure.Rename, error) {
		at := strings.Index(strings.ReplaceAll(text, " = ", "   "), "=")
		if at < 1 {
			return figure.Rename{}, option.ErrForm
		}
		return figure.Rename{Old: text[:at], New: text[at+1:]}, nil
	},
	Format: func(r figure.Rename) string { return r.Old + "=" + r.New },
}
