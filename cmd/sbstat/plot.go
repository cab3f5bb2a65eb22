package main

import (
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/plots"
)

func plotCommand(con console) command {
	c := newCommon(con, "plot")
	var spec figure.TableSpec
	var points bool
	settings := c.Settings.Flags().Without("by", "item", "cluster", "repeats").Using("where")
	output := c.outputFlags().Using("strict", "allow") // there are no rows to print
	kinds := option.Enum([]string{"lines", "points", "bars", "heatmap", "distribution"},
		figure.Lines, figure.Points, figure.Bars, figure.Heatmap, figure.Distribution)
	findsInterval := func() bool { return spec.Kind == figure.Heatmap || spec.Kind == figure.Bars }
	c.flags = option.Set{
		option.New(&spec.Kind, "kind", "what to draw; lines by default", kinds),
		option.New(&spec.X, "x COL", "the horizontal position, or a distribution's score", option.Outcome).Required(),
		option.New(&spec.Y, "y COL", "the vertical position", option.Outcome),
		option.New(&spec.Value, "value COL", "the colour of a heatmap's cell", option.Outcome),
		option.New(&spec.Low, "low COL", "the lower limit of an interval", option.Outcome),
		option.New(&spec.High, "high COL", "its upper limit", option.Outcome),
		option.New(&spec.Series, "series COL[,COL]", "one line, bar or distribution for each value", option.Columns),
		option.New(&spec.By, "by COL[,COL]", "one panel for each value", option.Columns),
		option.New(&c.plot, "out FILE", "the figure, as .pdf, .svg or .png", figurePath).Required(),
		option.New(&spec.Interval, "interval TEXT", "what to call the intervals, such as '95% CI'", option.Text).
			IdleIf("it goes with --low", func() bool { return spec.Low == "" && !findsInterval() }),
		option.New(&spec.Reference, "reference V[,V]", "draw a line at each, or centre a heatmap", option.Numbers),
		option.New(&c.look.Value.Label, "value-label TEXT", "the label of a heatmap's colour bar", option.Text).
			With("value"),
		option.New(&c.look.Value.Range, "value-range LOW,HIGH", "its ends", axisRange).With("value"),
		option.New(&spec.LogX, "log-x", "a log axis; rows at x = 0 become level lines", option.Switch),
		option.New(&spec.LogY, "log-y", "a log axis", option.Switch),
		option.New(&points, "points", "short for --kind points", option.Switch),
		option.New(&spec.Band, "band", "draw the intervals as a band, not as bars", option.Switch).With("low"),
		option.New(&spec.Wide, "wide", "6.9 inches wide, even for one panel", option.Switch),
	}
	return command{
		name:    c.name,
		summary: "draw any table, sbstat's own included",
		usage: "[FILE...] --x COL --y COL [--kind KIND] [--low COL --high COL]\n" +
			"[--series COL] [--value COL] --out FILE",
		about: `Text in --x makes categories, and text in --y a forest plot. A heatmap also takes
--value. A distribution takes a score as --x, and its classes as --series. In
sbstat's own output, each statistic gets a panel and each term a series. Rows
that are left out, and rows that share an x, are noted on stderr.`,
		example: `sbstat paired examples/arms.csv --outcome correct --arm arm=honest,sandbag --item item --by task |
    sbstat plot --kind bars --where statistic=mean --x task --y estimate --series term \
    --y-label Accuracy --percent --out arms.pdf`,
		flags:  c.flags,
		common: slices.Concat(c.inputFlags(), settings, output, c.lookFlags(), option.Set{c.renameFlag()}),
		run: func(files []string) error {
			if points && spec.Kind != "" && spec.Kind != figure.Points {
				return fault.Usage("--points is --kind points; leave it out for --kind %s", spec.Kind)
			} else if points {
				spec.Kind = figure.Points
			}
			if err := spec.Check(); err != nil {
				return err
			}
			spec.XRange = c.look.X.InData(c.look.Percent)
			need := columns{noWords: true, mayBeEmpty: true}
			//nolint:gocritic // a method value would copy spec before shaping has renamed its columns
			need.whole = func(t *table.Table) bool { return spec.NeedsWhole(t) }
			return c.withTable(files, need, func(t *table.Table) error { return c.plotTable(files, t, spec) })
		},
	}
}

func (c *common) plotTable(files []string, t *table.Table, spec figure.TableSpec) error {
	f, notes, err := figure.Table(t, spec)
	if err == nil {
		err = c.drawFigure(func() plots.Figure { return f })
	} else {
		err = located(files, err)
	}
	c.meter.Stop()
	notes = slices.Concat(c.notes, notes)
	c.tellNotes(notes)
	if err != nil {
		return err
	}
	c.tellUnrenamed()
	return c.enforce(notes)
}
