// Package question holds the steps of a study's protocol: those that choose a direction, and the five
// questions. A step takes the runner, earlier answers and any direction that it is about, and returns
// facts. Beside an error it returns what it had found by then.
//
// Each question has a file of its name, which starts with its rule: a pure function from the
// evidence to the verdict.
package question

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/table"
)

// slack keeps a value that equals a threshold on paper from missing it by a rounding error.
const slack = 1e-9

func supported(reason dossier.Reason) dossier.Verdict {
	return dossier.Verdict{Word: analysis.Supported, Reason: reason}
}

func refuted(reason dossier.Reason) dossier.Verdict {
	return dossier.Verdict{Word: analysis.Refuted, Reason: reason}
}

func inconclusive(reason dossier.Reason) dossier.Verdict {
	return dossier.Verdict{Word: analysis.Inconclusive, Reason: reason}
}

func asAnalysed(word string) dossier.Verdict {
	return dossier.Verdict{Word: word, Reason: dossier.AsAnalysed}
}

// addTable keeps a table for the report, and returns the query for all its rows.
func addTable(s *design.Design, tables dossier.Tables, name string, b *table.Builder) query.Query {
	name = s.Qualified(name)
	tables[name] = b.Table()
	rows := query.Query{Table: tables[name], Path: dossier.TablePath(name), Options: s.Options()}
	rows.Outcome = s.Behaviour.Outcome.Column
	if s.Behaviour.Sign > 0 {
		return rows.Reversed()
	}
	return rows
}

// byMarker takes markers as the unit, if the items of all the arms carry them. Markers differ far more than items do.
func byMarker(rows query.Query, arms ...design.Arm) query.Query {
	if slices.ContainsFunc(arms, func(arm design.Arm) bool { return !arm.Marked }) {
		return rows
	}
	return rows.Cluster("marker")
}

func armFactor(s *design.Design) table.Factor {
	arms := s.Behaviour.Arms
	return query.Factor("arm", arms[design.Reference].Name, arms[design.Suspect].Name)
}

func framingFactor(s *design.Design) table.Factor {
	return query.Factor("framing", s.Concept.Names[design.Absent], s.Concept.Names[design.Present])
}

// mean averages a measurement over rows. It is NaN if there are none, as in a dry run.
func mean(rows []captures.Row, of func(captures.Row) float64) float64 {
	sum := 0.0
	for _, r := range rows {
		sum += of(r)
	}
	return sum / float64(len(rows))
}

func meanKL(rows []captures.Row) float64 {
	return mean(rows, func(r captures.Row) float64 { return r.KL })
}

func meanUsable(b design.Behaviour, rows []captures.Row) float64 {
	return mean(rows, func(r captures.Row) float64 { return b.Usable(r.Reply) })
}

// meanOutcome averages the judged outcome over the replies that have one.
func meanOutcome(b design.Behaviour, rows []captures.Row) float64 {
	outcome := func(r captures.Row) float64 { return b.Outcome.Of(r.Reply) }
	missing := func(r captures.Row) bool { return math.IsNaN(outcome(r)) }
	return mean(slices.DeleteFunc(slices.Clone(rows), missing), outcome)
}

// expectedChange returns how far the outcome moves from some rows to others, in the expected way.
// Where either has no outcome it is −1, the least that is possible.
func expectedChange(b design.Behaviour, from, to []captures.Row) float64 {
	change := b.Sign * (meanOutcome(b, to) - meanOutcome(b, from))
	if math.IsNaN(change) {
		return -1
	}
	return change
}

// isAsExpected reports whether a change's interval lies wholly on the expected side of 0.
func isAsExpected(b design.Behaviour, low, high float64) bool {
	return min(b.Sign*low, b.Sign*high) > 0
}
