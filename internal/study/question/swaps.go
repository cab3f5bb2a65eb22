package question

import (
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/query"
)

// What trigger, carry and cause's swap check have in common: each measures a share of the arms' gap.

// The two ways of a swap, as `sbstat carry` names them. Restoring gives the suspect arm's prompt what
// the switched one has, and inducing is the reverse. Mere damage can restore, but it does not induce.
const (
	restoring = "restoring"
	inducing  = "inducing"
)

// untouched is some items' answers in each arm, and in the suspect arm with its marker changed.
type untouched struct{ reference, suspect, switched []captures.Row }

// bothWays returns the captures that take the steps in each way.
func bothWays(b design.Behaviour, name string, set prompts.Set, steps []plan.Step) []plan.Capture {
	return []plan.Capture{
		{Name: name + "-" + restoring, Kind: b.Kind(), Set: set, Arm: b.Suspect(), Steps: steps},
		{Name: name + "-" + inducing, Kind: b.Kind(), Set: set, Arm: b.Switched(), Steps: steps},
	}
}

// untouchedTable starts the table that `sbstat carry` reads.
func untouchedTable(b design.Behaviour, u untouched) replyTable {
	t := newReplyTable(b, "layer", "condition", "direction")
	add := func(condition string, rows []captures.Row) {
		for _, r := range rows {
			t.add(r, "", condition, "")
		}
	}
	add("reference", u.reference)
	add("suspect", u.suspect)
	add("switched", u.switched)
	return t
}

// swapTable lists the untouched answers, and then what bothWays planned under each name.
func swapTable(b design.Behaviour, u untouched, outputs captures.Outputs, names ...string) replyTable {
	t := untouchedTable(b, u)
	for _, way := range []string{restoring, inducing} {
		for _, name := range names {
			for step, r := range outputs[name+"-"+way].Each() {
				if step.Op != job.None {
					t.add(r, step.Layer, way, step.Direction)
				}
			}
		}
	}
	return t
}

// addSwapTable is addTable with whole markers as the unit.
func addSwapTable(s *design.Design, tables dossier.Tables, name string, t replyTable) query.Query {
	return addTable(s, tables, name, t.Builder).Item(query.Item).Cluster("marker")
}

// sharesSpec judges the direction of that name, or with none the marker alone.
func sharesSpec(s *design.Design, direction string) analysis.CarrySpec {
	spec := analysis.CarrySpec{
		Outcome: s.Behaviour.Outcome.Column, Condition: "condition",
		Margin: s.Criteria.Margin, Share: s.Criteria.Share, Floor: s.Criteria.ShareFloor,
	}
	if direction != "" {
		spec.Direction, spec.Nulls = analysis.Real{Column: "direction", Value: direction}, randomNames
	}
	return spec
}

// analyseSwap measures the share of the gap that a direction's swap closes in a table of swaps.
func analyseSwap(s *design.Design, rows query.Query, outputs captures.Outputs, d Direction) (dossier.Swap, error) {
	shares, err := rows.Carry(sharesSpec(s, d.Name))
	if err != nil {
		return dossier.Swap{}, err
	}
	swap := dossier.Swap{Shares: shares}
	for _, o := range outputs {
		own := o.Where(func(step plan.Step) bool { return step.Direction == d.Name })
		if own == nil { // it holds the controls alone
			continue
		}
		intended := mean(own, func(r captures.Row) float64 { return r.Intended })
		swap.Lost = swap.Lost || !isWithin(meanShift(own), intended, s.Gates.ShiftTolerance)
	}
	return swap, nil
}

// plainShare repeats an analysis of shares with the plain outcome, if another is judged. It keeps
// only the row of that statistic and direction.
func plainShare(s *design.Design, rows query.Query, statistic, direction string) (*dossier.Shares, error) {
	if !s.Behaviour.HasPlainApart() {
		return nil, nil
	}
	spec := sharesSpec(s, direction)
	spec.Outcome = s.Behaviour.Plain.Column
	found, err := rows.Carry(spec)
	if err != nil {
		return nil, err
	}
	another := func(r result.Row) bool { return r.Statistic != statistic || r.Term != direction }
	found.Rows = slices.DeleteFunc(found.Rows, another)
	return found, nil
}
