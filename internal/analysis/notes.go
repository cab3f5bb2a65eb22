package analysis

import (
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
)

// The codes of the notes that other code looks for.
const (
	Borderline   result.Code = "borderline"
	FewNulls     result.Code = "few_nulls"
	NoChangeNote result.Code = "no_change"
)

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
