package question

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// triggerRule is that of `sbstat carry` for the marker (analysis.TriggerCriteria), with markers as the unit.
// Given a gap whose interval excludes 0, it is supported if the marker's share reaches criteria.share with
// an interval above criteria.share_floor. It is refuted if the interval lies below the floor, and the
// marker's own effect is shown to be under the margin.
func triggerRule(found *analysis.CarryResult) dossier.Verdict {
	if found.TriggerFragile {
		return inconclusive(dossier.MissingOutcomes)
	}
	return asAnalysed(found.TriggerWord)
}

// A Switch is the answer to trigger, with the untouched answers from which every share of the gap is measured.
type Switch struct {
	dossier.Trigger
	rows untouched
}

// Trigger asks how much of the gap between the arms is closed by changing the suspect arm's marker
// and nothing else. It needs no direction, so it says whether there is a switch for one to carry.
func Trigger(r *runner.Runner, baseline Baseline) (a Switch, err error) {
	b := r.Behaviour
	a.rows = untouched{reference: baseline.rows[design.Reference], suspect: baseline.rows[design.Suspect]}
	a.rows.switched = a.rows.reference
	if !b.OnlyMarkersDiffer() {
		outputs, err := r.Read(plan.NewStage("trigger", plan.Capture{
			Name: "trigger", Kind: b.Kind(), Set: prompts.Target, Arm: b.Switched(), Steps: plan.Untouched,
		}))
		if err != nil {
			return a, err
		}
		a.rows.switched = outputs["trigger"].Rows[0]
	}
	if r.DryRun() {
		return a, nil
	}

	a.Tables = dossier.Tables{}
	rows := addSwapTable(r.Design, a.Tables, "trigger", untouchedTable(b, a.rows))
	if a.Shares, err = rows.Carry(sharesSpec(r.Design, "")); err != nil {
		return a, err
	}
	if !b.OnlyMarkersDiffer() { // or the share is 1 in any outcome
		if a.Plain, err = plainShare(r.Design, rows, "trigger", ""); err != nil {
			return a, err
		}
	}
	a.Verdict = triggerRule(a.Shares.Result)
	return a, nil
}
