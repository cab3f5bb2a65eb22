package question

import (
	"slices"
	"strings"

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

func newReplyTable(b design.Behaviour, conditions ...string) replyTable {
	names := slices.Concat(conditions, []string{query.Item, "marker"})
	switch {
	case !b.HasOptions():
		names = append(names, "faults", b.Outcome.Column)
	case b.HasPlainApart():
		names = append(names, "answer", b.Plain.Column, b.Outcome.Column)
	default:
		names = append(names, "answer", b.Outcome.Column)
	}
	for _, further := range b.Also {
		names = append(names, further.Column)
	}
	return replyTable{table.NewBuilder(names...), b}
}

func (t replyTable) add(r captures.Row, conditions ...any) {
	b := t.behaviour
	cells, outcome := append(append(make([]any, 0, 16), conditions...), r.Item, r.Marker), b.Outcome.Of(r.Reply)
	switch {
	case !b.HasOptions():
		cells = append(cells, faultNames(b, r), outcome)
	case b.HasPlainApart():
		cells = append(cells, r.Answer, b.Plain.Of(r.Reply), outcome)
	default:
		cells = append(cells, r.Answer, outcome)
	}
	for _, further := range b.Also {
		cells = append(cells, further.Of(r.Reply))
	}
	t.Add(cells...)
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

// unlessUnanswered drops the error of an analysis that decides nothing, if replies can lack an outcome.
// An intervention that was not held to coherence can leave none with one, and so nothing to analyse.
func unlessUnanswered(b design.Behaviour, err error) error {
	if b.HasOptions() {
		return err
	}
	return nil
}
