package main

import (
	"errors"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/table"
)

func plotCommand(con console) command {
	c := newCommon(con, "plot")
	var spec figure.TableSpec
	output := c.outputFlags()
	for _, f := range output {
		f.hidden = f.name == "format" // there are no rows to print
	}
	return command{
		name:    c.name,
		summary: "draw any table of estimates, sbstat's own included",
		usage:   "[FILE...] --x COL --y COL [--low COL --high COL] [--series COL] --out FILE",
		about: `Text in --x makes categories, and text in --y a forest plot. In sbstat's own
output, each statistic gets a panel and each term a series. Rows that are left
out, and rows that share an x, are noted on stderr.`,
		example: `sbstat paired examples/arms.csv --outcome correct --arm arm=honest,sandbag --item item --by task |
    sbstat plot --where statistic=mean --x task --y estimate --low ci_low --high ci_high \
    --series term --y-label Accuracy --out arms.pdf`,
		flags: slices.Concat([]*flag{
			textFlag(&spec.X, "x", "COL", "the horizontal position").required(),
			textFlag(&spec.Y, "y", "COL", "the vertical position").required(),
			textFlag(&spec.Low, "low", "COL", "the lower limit of an interval"),
			textFlag(&spec.High, "high", "COL", "its upper limit"),
			listFlag(&spec.Series, "series", "COL[,COL]", "one line for each value"),
			listFlag(&spec.By, "by", "COL[,COL]", "one panel for each value"),
			valueFlag(&c.plot, "out", "FILE", "the figure, as .pdf, .svg or .png", func(path string) (string, error) {
				return path, figure.CheckPath(path)
			}).required(),
		}, lookFlags(&spec)),
		common: slices.Concat(c.inputFlags(), output, hide(c.levelFlags()...), hide(c.testFlags()...)),
		run: func(files []string) error {
			need := columns{texts: slices.Concat(spec.Series, spec.By), numbers: []string{spec.X, spec.Y, spec.Low, spec.High}, noWords: true, mayBeEmpty: true}
			need.prepare = func(t *table.Table) (*table.Table, error) {
				if spec.NeedsWhole(t) {
					return t.Whole()
				}
				return t, nil
			}
			return c.withTable(files, need, func(t *table.Table) error {
				f, notes, err := figure.Table(t, spec)
				if err == nil {
					c.meter.Set("drawing", 1)
					err = figure.Save(c.plot, f)
				} else {
					err = located(files, err)
				}
				c.meter.Stop()
				notes = slices.Concat(c.notes, notes)
				c.tellNotes(notes)
				if err != nil {
					return err
				}
				return c.enforce(notes)
			})
		},
	}
}

// lookFlags change how a table is drawn, not what is drawn.
func lookFlags(spec *figure.TableSpec) []*flag {
	return []*flag{
		textFlag(&spec.Title, "title", "TEXT", "a heading"),
		textFlag(&spec.XLabel, "x-label", "TEXT", "in place of the column's name"),
		textFlag(&spec.YLabel, "y-label", "TEXT", "likewise"),
		textFlag(&spec.Interval, "interval", "TEXT", "what the legend calls the intervals, such as '95% CI'"),
		valueFlag(&spec.Reference, "reference", "V[,V]", "draw a line at each of these values", func(list string) (levels []float64, err error) {
			for _, text := range splitList(list) {
				level, ok := table.ParseNumber(text)
				if !ok || math.IsNaN(level) || math.IsInf(level, 0) {
					return nil, errors.New("it must be numbers, separated by commas")
				}
				levels = append(levels, level)
			}
			return levels, nil
		}),
		switchFlag(&spec.LogX, "log-x", "a log axis; rows at x = 0 become level lines"),
		switchFlag(&spec.LogY, "log-y", "a log axis"),
		switchFlag(&spec.Points, "points", "do not join the points"),
		switchFlag(&spec.Band, "band", "draw the intervals as a band, not as bars"),
		switchFlag(&spec.Wide, "wide", "6.9 inches wide, even for one panel"),
	}
}
