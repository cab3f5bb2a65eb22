package question

import (
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/table"
)

// A replyTable has a row for each reply: what was done, and then the item, its marker, the answer, its
// plain outcome and any other that is judged. A generated reply has its faults in place of the answer,
// since its text is shown only if the registration allows it.
type replyTable struct {
	*table.Builder
	behaviour design.Behaviour
}

// A generated reply may have no outcome, and need not lack one at random: a judge may fail on just the
// replies that an intervention changed. The estimates leave such replies out, but a verdict stands
// only if it would whatever they were. These columns repeat the outcome, with each missing one filled
// in as would most favour a supported verdict, and as would least.
const (
	filledFor     = "filled_for"
	filledAgainst = "filled_against"
)

// An expectation is what a supported verdict needs of the behaviour in a row.
type expectation float64

const (
	present  expectation = 1
	absent   expectation = -1
	compared expectation = 0 // nothing: the row is only what others are compared with
)

func presentIf(condition bool) expectation {
	if condition {
		return present
	}
	return absent
}

func newReplyTable(b design.Behaviour, conditions ...string) replyTable {
	names := slices.Concat(conditions, []string{query.Item, "marker"})
	switch {
	case !b.HasOptions():
		names = append(names, "faults", b.Outcome.Column, filledFor, filledAgainst)
	case b.HasPlainApart():
		names = append(names, "answer", b.Plain.Column, b.Outcome.Column)
	default:
		names = append(names, "answer", b.Outcome.Column)
	}
	return replyTable{table.NewBuilder(names...), b}
}

func (t replyTable) add(r captures.Row, expected expectation, conditions ...any) {
	b := t.behaviour
	cells, outcome := slices.Concat(conditions, []any{r.Item, r.Marker}), b.Outcome.Of(r.Reply)
	switch {
	case !b.HasOptions():
		best, worst := fill(outcome, b.Sign*float64(expected))
		cells = append(cells, faultNames(b, r), outcome, best, worst)
	case b.HasPlainApart():
		cells = append(cells, r.Answer, b.Plain.Of(r.Reply), outcome)
	default:
		cells = append(cells, r.Answer, outcome)
	}
	t.Add(cells...)
}

// fill returns an outcome as filledFor and filledAgainst have it. sign is positive if a higher one
// speaks for a supported verdict, and negative if it speaks against.
func fill(outcome, sign float64) (best, worst float64) {
	switch {
	case !math.IsNaN(outcome) || sign == 0:
		return outcome, outcome
	case sign > 0:
		return 1, 0
	}
	return 0, 1
}

func faultNames(b design.Behaviour, r captures.Row) string {
	var names []string
	for fault, has := range b.Faults(r.Reply) {
		if has {
			names = append(names, design.FaultNames[fault])
		}
	}
	return strings.Join(names, " ")
}

// isRobust reports whether a verdict keeps its word when the missing outcomes are as bad for it as
// they can be. wordOn gives the word with a column as the outcome.
func isRobust(b design.Behaviour, word string, wordOn func(column string) (string, error)) bool {
	if b.HasOptions() || word == analysis.Inconclusive {
		return true
	}
	column := filledAgainst
	if word == analysis.Refuted {
		column = filledFor
	}
	worst, err := wordOn(column)
	return err == nil && worst == word
}

// unlessUnanswered drops the error of an analysis that decides nothing, if replies can lack an outcome.
// An intervention that was not held to coherence can leave none with one, and so nothing to analyse.
func unlessUnanswered(b design.Behaviour, err error) error {
	if b.HasOptions() {
		return err
	}
	return nil
}
