// Package analysis turns a table into estimates. Each analysis is a function of a table, a spec that
// names its columns, and Options. It returns a typed result whose Rows method gives what is printed.
package analysis

import (
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// Options are the settings that every analysis shares.
type Options struct {
	table.Unit
	Count       string   // the column that says how many items each row stands for; see Counted
	Selected    []string // the columns by which the rows were picked or grouped
	Level       float64
	Power       float64
	Seed        uint64
	Resamples   int
	Alternative stats.Alternative
	Progress    func(done, total int) // may be nil; called from several goroutines

	// An analysis sets these from its spec and its table.
	scale    Range                  // of the outcome
	margin   float64                // of equivalence
	against  *float64               // what a mean is tested against
	textbook bool                   // --ci t
	unit     string                 // says for a method which column was taken for the Item or the Cluster
	fill     func(slot int) float64 // what a missing outcome is taken to be; nil leaves it out
}

// Defaults returns the options of a command without flags.
func Defaults() Options {
	return Options{Level: 0.95, Power: 0.8, Seed: 42, Resamples: 10000}
}

// Alpha returns 1 − Level, without the rounding error of the subtraction.
func (o Options) Alpha() float64 { return o.stats().Alpha() }

// Significant reports whether p is at most Alpha. A missing p is not.
func (o Options) Significant(p float64) bool { return o.stats().Significant(p) }

// forOutcome adds what the specs of means and their differences have in common.
func (o Options) forOutcome(scale Range, ci string, margin float64) Options {
	o.scale, o.textbook, o.margin = scale, ci == "t", margin
	return o
}

// stats returns the options as the estimators take them.
func (o Options) stats() stats.Options {
	return stats.Options{
		Level: o.Level, Alternative: o.Alternative, Against: o.against, Margin: o.margin, Textbook: o.textbook,
		Draws: stats.Draws{N: o.Resamples, Seed: o.Seed, Progress: o.Progress},
	}
}

// A Result is the outcome of an analysis.
type Result interface {
	Rows() []result.Row
}

// The words of a verdict.
const (
	Supported    = "supported"
	Refuted      = "refuted"
	Inconclusive = "inconclusive"
)
