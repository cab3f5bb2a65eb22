// Package catalog describes each analysis once: its name and help, the flags that fill its spec, and its
// figure. The command line, its completion and the commands in a study's report all read from here.
package catalog

import (
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/plots"
)

// A Description is a command whose own flags fill a spec of type S, and whose result has type R.
type Description[S any, R analysis.Result] struct {
	Name, Summary string
	Usage         string // what follows the name
	About         string
	Example       string

	Defaults S
	Flags    func(*S) option.Set // in the order of the help, and of a command that is spelt out
	Ignores  []string            // the flags of Settings for which it has no use
	Uses     []string            // those that it has a use for even where other analyses have none
	With     map[string]string   // those that have an effect only beside one of its own flags

	// Alone reports whether the flags hold all the data, so that no file is read. It may be nil.
	Alone func(S) bool

	// Run is nil for a command that needs more than a table and a spec, and Figure for one that draws none.
	Run    func(*table.Table, S, analysis.Options) (R, error)
	Figure func([]analysis.Group[R]) plots.Figure
}

// Words returns the flags that ask for spec under settings, as words for a shell.
func (d Description[S, R]) Words(spec S, settings Settings) []string {
	// A flag takes what its field holds when it is bound for the default, so the real values go in afterwards.
	boundSpec, boundSettings := d.Defaults, Defaults()
	flags := slices.Concat(d.Flags(&boundSpec), boundSettings.Flags().Without(d.Ignores...))
	boundSpec, boundSettings = spec, settings
	return flags.Words()
}
