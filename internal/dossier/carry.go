package dossier

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/result"
)

// Trigger is whether changing only the marker closes the gap between the arms.
type Trigger struct {
	Verdict
	Tables Tables
	Shares *Shares
	Plain  *Shares // the same in the plain outcome, with only its own row; nil if that would add nothing
}

// A SwapSearch is the share of the gap that each kind of swap closes at each layer, on the search items.
type SwapSearch struct {
	Tables  Tables
	Finding *Finding // nil if nothing was searched
	Lines   []SwapLine
}

// A SwapLine is one kind of swap. Each row's At is its layer.
type SwapLine struct {
	Name string
	Rows []result.Row
}

// Carry is whether swapping the twins' coordinates along a direction closes the gap between the arms.
type Carry struct {
	Verdict
	Direction Direction
	Tables    Tables
	Swap
	Plain *Shares // as Trigger's
	// Spared says that no random directions were run, since they could not have changed the verdict.
	Spared bool

	// These are swapped beside the direction, and decide nothing.
	Subspaces []Subspace
	Patch     analysis.Shares
}

// A Swap is the analysis of one direction's swap on the test items.
type Swap struct {
	Shares *Shares
	// Lost says that it was not applied as intended, so that a small share shows nothing. That is no
	// gate, since the shift is measured at the last token alone, where a swap may rightly be next to nothing.
	Lost bool
}

// A Subspace is a swap in several dimensions, at the layer where that did best on the search items.
type Subspace struct {
	Rank, Layer int
	analysis.Shares
	Carries bool // it meets carry's thresholds, both ways
}
