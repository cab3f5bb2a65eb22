package main

import (
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/render"
)

// outputOptions holds the flags that say how a result is given.
type outputOptions struct {
	format, plot string
	strict       bool
	allow        []string
}

func (c *common) outputFlags() option.Set {
	return option.Set{
		option.New(&c.format, "format", "table on a terminal, otherwise csv", option.Choice(render.Formats...)),
		option.New(&c.strict, "strict", "exit 3 if there is a note", option.Switch),
		option.New(&c.allow, "allow CODE[,CODE]", "notes that --strict lets pass", option.List).With("strict"),
	}
}

func (c *common) plotFlag() option.Set {
	return option.Set{option.New(&c.plot, "plot FILE", "draw the figure, as .pdf, .svg or .png", figurePath)}
}

var figurePath = option.Kind[string]{
	Parse:  func(path string) (string, error) { return path, figure.CheckPath(path) },
	Format: option.Path.Format,
}
