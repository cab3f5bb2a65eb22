package main

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/render"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/plots"
)

// lookFlags change how any figure looks, and not what it shows.
func (c *common) lookFlags() option.Set {
	return option.Set{
		option.New(&c.caption, "caption FILE", "write the caption: as text, or as LaTeX for .tex", captionPath),
		option.New(&c.look.Title, "title TEXT", "a heading over the figure", option.Text),
		option.New(&c.look.X.Label, "x-label TEXT", "the label of the horizontal axis; '' for none", axisLabel),
		option.New(&c.look.Y.Label, "y-label TEXT", "that of the vertical one", axisLabel),
		option.New(&c.look.X.Range, "x-range LOW,HIGH", "the ends of the horizontal axis, as it shows them", axisRange),
		option.New(&c.look.Y.Range, "y-range LOW,HIGH", "those of the vertical one", axisRange),
		option.New(&c.look.Size, "size WxH", "in inches, as 3.3x2; or the width alone", figureSize),
		option.New(&c.look.Percent, "percent", "draw rates as percentages", option.Switch),
	}
}

// drawFigure saves the figure that --plot asks for, if any, and its caption.
func (c *common) drawFigure(draw func() plots.Figure) error {
	if c.plot == "" {
		return nil
	}
	c.meter.Set("drawing", 1)
	f, err := c.look.Apply(figure.Relabelled(draw(), c.labels.Replace), c.names())
	if err != nil {
		return err
	}
	if err := figure.Save(c.plot, f); err != nil {
		return err
	}
	if slices.ContainsFunc(f.Panels, figure.CutsData) {
		c.meter.Stop()
		c.tell("some values lie beyond --x-range or --y-range, and are not in the figure")
	}
	if c.caption == "" {
		return nil
	}
	return figure.SaveCaption(c.caption, f.CaptionText(), render.LaTeXText)
}

var figurePath = option.Kind[string]{
	Parse:  func(path string) (string, error) { return path, figure.CheckPath(path) },
	Format: option.Path.Format,
}

// captionPath insists on an extension of text, so that neither the caption itself nor a file of data is taken for it.
var captionPath = option.Kind[string]{
	Parse: func(path string) (string, error) {
		if !slices.Contains([]string{".txt", ".tex", ".md"}, strings.ToLower(filepath.Ext(path))) {
			return "", fault.Usage("it names the file to write the caption to, which ends in .txt, .md or .tex")
		}
		return path, nil
	},
	Format: option.Path.Format,
}

var axisLabel = option.Kind[string]{
	Parse:  func(text string) (string, error) { return cmp.Or(text, " "), nil },
	Format: option.Text.Format,
}

var axisRange = option.Optional(option.Kind[[2]float64]{
	Parse: func(text string) (ends [2]float64, err error) {
		numbers, err := option.Numbers.Parse(text)
		switch {
		case err != nil || len(numbers) != 2:
			return ends, option.ErrForm
		case numbers[0] >= numbers[1]:
			return ends, errors.New("the lower end comes first")
		}
		return [2]float64(numbers), nil
	},
	Format: func(ends [2]float64) string { return option.Numbers.Format(ends[:]) },
})

var figureSize = option.Kind[plots.Size]{
	Parse: func(text string) (plots.Size, error) {
		sides, err := option.Numbers.Parse(strings.NewReplacer("x", ",", "X", ",", "×", ",", "in", "").Replace(text))
		switch {
		case err != nil || len(sides) > 2 || strings.Contains(text, ","):
			return plots.Size{}, option.ErrForm
		case slices.Min(sides) < 1 || slices.Max(sides) > 60:
			return plots.Size{}, errors.New("each side must be from 1 to 60 inches")
		}
		sides = append(sides, 0)
		return plots.Size{Width: sides[0], Height: sides[1]}, nil
	},
	Format: func(s plots.Size) string {
		return strings.TrimSuffix(table.FormatNumber(s.Width)+"x"+table.FormatNumber(s.Height), "x0")
	},
}
