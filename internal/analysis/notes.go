package analysis

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/cluster"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
)

// enoughChanges is the number of non-zero differences below which only Tango's interval is trusted.
const enoughChanges = 10

// noteDropped counts the rows, and the items lacking something, that an analysis went without.
func noteDropped(notes *result.Notes, rows, items int, lacking string) {
	const advice = "check that the gaps are unrelated to the result"
	if rows > 0 {
		notes.Advise("missing", "dropped "+phrase.Counted(rows, "row")+" with a missing value", advice)
	}
	if items > 0 {
		notes.Advise("unpaired", "dropped "+phrase.Counted(items, "item")+" without "+lacking, advice)
	}
}

// noteFewChanges warns of an interval that rests on few non-zero differences.
func noteFewChanges(notes *result.Notes, changed int) {
	if changed < enoughChanges {
		notes.Add("few_changes", "with %s, this interval can be far too narrow: add items until at least %d differ",
			phrase.Counted(changed, "non-zero difference"), enoughChanges)
	}
}

// noteNoSpread warns of a standard error that is 0 or cannot be had.
func noteNoSpread(notes *result.Notes, se float64, clusters []cluster.ID) {
	unit := unitOf(clusters)
	switch {
	case math.IsNaN(se):
		notes.Add("no_interval", "too few %ss carry this estimate to give it a standard error: add %[1]ss", unit)
	case se == 0:
		notes.Add("no_spread", "every %s gives the same value, "+
			"so the standard error is 0 and the interval is not to be trusted: check the data, or add %[1]ss", unit)
	}
}

func nonZero(x []float64) int {
	return len(slices.DeleteFunc(slices.Clone(x), func(v float64) bool { return v == 0 || math.IsNaN(v) }))
}

// only returns the notes that have one of the codes, for a row that rests on another.
func only(notes result.Notes, codes ...result.Code) result.Notes {
	return slices.DeleteFunc(slices.Clone(notes), func(n result.Note) bool { return !slices.Contains(codes, n.Code) })
}
