package main

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/catalog"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/plots"
)

// described returns the command that a description stands for. Its spec is passed by reference, since
// withTable may rename the columns in it.
func described[S any, R analysis.Result](
	c *common, d catalog.Description[S, R], common option.Set, run func([]string, *S) error,
) command {
	spec := d.Defaults
	c.flags = d.Flags(&spec)
	return command{
		name: d.Name, summary: d.Summary, usage: d.Usage, about: d.About, example: d.Example,
		flags:  c.flags,
		common: common,
		run: func(paths []string) error {
			if slices.Contains(d.Ignores, "count") {
				c.Count = ""
			}
			return run(paths, &spec)
		},
	}
}

// analysisCommand returns a command that turns a table into estimates.
func analysisCommand[S any, R analysis.Result](con console, d catalog.Description[S, R]) command {
	c := newCommon(con, d.Name)
	shared := c.analysisFlags(d.Ignores, d.Uses)
	for name, own := range d.With {
		shared.Find(name).With(own)
	}
	return described(c, d, shared, func(paths []string, spec *S) error {
		if c.Count != "" && c.hasRates() {
			return fault.Usage("give --count where a row is that many like items, or --n where it is a rate; not both")
		}
		analyse := func(t *table.Table) error { return analyseGroups(c, paths, t, d.Run, *spec, d.Figure, nil) }
		if len(paths) == 0 && d.Alone != nil && d.Alone(*spec) {
			flags := table.NewBuilder("row")
			flags.Add(1)
			return analyse(flags.Table())
		}
		return c.withTable(paths, columns{}, analyse)
	})
}

// analyseGroups runs an analysis on each group, draws the figure and prints the rows.
// save, if set, writes files beside the figure.
func analyseGroups[S any, R analysis.Result](
	c *common, paths []string, t *table.Table,
	run func(*table.Table, S, analysis.Options) (R, error), spec S,
	draw func([]analysis.Group[R]) plots.Figure, save func([]analysis.Group[R]) error,
) error {
	_, c.used.unit = t.Unit()
	c.InTurn = c.name == catalog.Probe.Name
	const steps = 1000 // in a group
	var taken atomic.Int64
	metered := func(t *table.Table, o analysis.Options, _, groups int) (R, error) {
		var own atomic.Int64
		reach := func(step int64) {
			c.meter.Set("analysing", float64(taken.Add(step-own.Swap(step)))/steps/float64(groups))
		}
		o.Progress = func(done, total int) {
			c.used.draws.Store(true)
			reach(steps * int64(done) / int64(max(1, total)))
		}
		reach(0)
		defer reach(steps)
		return run(t, spec, o)
	}
	groups, rows, err := catalog.Analyse(t, c.Settings, metered)
	if err != nil {
		return located(paths, err)
	}
	c.used.rows = rows
	var failed []string
	for i, row := range rows {
		if row.Statistic == analysis.NotAnalysed {
			failed = append(failed, phrase.Group(c.By, row.Group))
		}
		rows[i].Notes = slices.Concat(row.Notes, c.notes)
	}
	if save != nil {
		err = save(groups)
	}
	plotErr := c.drawFigure(func() plots.Figure {
		for i := range groups {
			groups[i].Values = c.shortened(groups[i].Values)
		}
		f := draw(groups)
		if failed != nil {
			f.Caption = strings.TrimSpace(f.Caption + "\nCould not be analysed: " + table.List(failed, 6) + ".")
		}
		return f
	})
	return c.printEstimates(rows, cmp.Or(err, plotErr))
}
