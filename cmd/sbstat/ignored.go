package main

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/result"
)

// usage is what a run was seen to do. From it follows which of the shared flags had no effect, whatever
// the analysis and whichever method its data led it to.
type usage struct {
	notInReading []string    // the flags for reading that applied to no input
	reshaped     bool        // a flag held a pattern or COL=V
	idleLet      bool        // a --let made a column that nothing needs
	unit         bool        // the table has a unit of its own, which stands in for --item
	draws        atomic.Bool // something was drawn at random
	rows         []result.Row
}

// analysisFlags are the flags of a command that turns a table into estimates. Its description says
// which it ignores, and which it uses whatever the rules here say.
func (c *common) analysisFlags(ignores, uses []string) option.Set {
	settings := c.Settings.Flags().Hide(ignores...)
	noDraws := func() bool { return !c.used.draws.Load() }
	noP := func() bool {
		return !slices.ContainsFunc(c.used.rows, func(r result.Row) bool { return !math.IsNaN(r.P) })
	}
	noMDE := func() bool {
		return !slices.ContainsFunc(c.used.rows, func(r result.Row) bool { return r.Statistic == "mde" })
	}
	for _, f := range settings.Without(uses...) {
		switch f.Name {
		case "seed", "resamples":
			f.IdleIf("these methods draw nothing at random", noDraws)
		case "alternative", "adjust":
			f.IdleIf("no row has a p", noP)
		case "power":
			f.IdleIf("no row gives a detectable effect", noMDE)
		case "repeats":
			f.IdleIf("it goes with --item", func() bool { return len(c.Item) == 0 && !c.used.unit })
		}
	}
	return slices.Concat(c.inputFlags(), settings, c.outputFlags(), c.plotFlag())
}
