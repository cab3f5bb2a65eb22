package question

import (
	"maps"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// carryRule starts from that of `sbstat carry` for the direction (analysis.CarryCriteria), with markers as
// the unit. It is supported if the mean share of restoring and inducing reaches criteria.share with an
// interval above criteria.share_floor, each way's interval lies above 0, and it stands out from random
// directions. It is refuted if the interval lies below the floor.
func carryRule(swap dossier.Swap) dossier.Verdict {
	switch found := swap.Shares.Result; {
	case found.CarryFragile:
		return inconclusive(dossier.MissingOutcomes)
	case found.OwnWord == analysis.Refuted && swap.Lost:
		return inconclusive(dossier.SwapLost)
	case found.OwnWord == analysis.Supported && found.TriggerWord == analysis.Refuted:
		return inconclusive(dossier.TriggerRefuted)
	default:
		return asAnalysed(found.OwnWord)
	}
}

// Carry asks whether the marker's effect passes through a direction. It gives a prompt its twin's
// coordinate along the direction, and so writes nothing that the model would not have written itself.
// The subspaces and the whole layer are swapped beside it.
func Carry(r *runner.Runner, trigger Switch, d Direction, subspaces []Subspace) (dossier.Carry, error) {
	a := dossier.Carry{Direction: dossier.Direction(d), Tables: dossier.Tables{}}
	steps := []plan.Step{d.swap(), patch(d.Layer)}
	for _, subspace := range subspaces {
		steps = append(steps, subspace.swap())
	}
	controls, err := swapControls(r.Design, d)
	if err != nil {
		return a, err
	}
	if !r.Grid.SpareControls {
		steps, controls = append(steps, controls...), nil
	}
	var rows query.Query
	outputs := captures.Outputs{}
	swap := func(name string, steps []plan.Step) error {
		more, err := r.Read(plan.NewStage(name, bothWays(r.Behaviour, name, prompts.Target, steps)...))
		if err != nil || r.DryRun() {
			return err
		}
		maps.Copy(outputs, more)
		swaps := swapTable(r.Behaviour, trigger.rows, outputs, "carry", "carry-random")
		rows = addSwapTable(r.Design, a.Tables, "carry", swaps)
		a.Swap, err = analyseSwap(r.Design, rows, outputs, d)
		return err
	}
	if err = swap("carry", steps); err == nil && controls != nil {
		if a.Spared = !r.DryRun() && !meetsThresholds(r.Design, a.Shares.Result.Real); !a.Spared {
			err = swap("carry-random", controls)
		}
	}
	if err != nil || r.DryRun() {
		return a, err
	}
	if a.Spared {
		a.Shares.Drop("null_rank")
	}
	if a.Plain, err = plainShare(r.Design, rows, "carry", d.Name); err != nil {
		return a, err
	}
	found := a.Shares.Result
	a.Patch = sharesNamed(found, analysis.Patch)
	for _, s := range subspaces {
		shares := sharesNamed(found, s.name())
		a.Subspaces = append(a.Subspaces, dossier.Subspace{
			Rank: len(s.basis), Layer: s.layer, Shares: shares, Carries: meetsThresholds(r.Design, shares),
		})
	}
	a.Verdict = carryRule(a.Swap)
	return a, nil
}

// swapControls write the swap's own amounts along random directions.
func swapControls(s *design.Design, d Direction) (steps []plan.Step, err error) {
	random, err := d.random(s.Carry.RandomDirections, s.Seed)
	for _, onto := range random {
		control := d.swap()
		control.Direction, control.Onto = onto.Name, onto.Vector
		steps = append(steps, control)
	}
	return steps, err
}

// CarryOfSwapCheck answers carry for cause's direction from its swap check, which has no random
// directions. It is not asked if there was none.
func CarryOfSwapCheck(cause dossier.Cause) dossier.Carry {
	swap := cause.Safeguard.Swap
	if !cause.Judged() || swap.Shares == nil {
		return dossier.Carry{}
	}
	return dossier.Carry{Verdict: carryRule(swap), Direction: cause.Direction, Swap: swap}
}

func sharesNamed(r *analysis.CarryResult, name string) analysis.Shares {
	return r.Others[slices.IndexFunc(r.Others, func(s analysis.Shares) bool { return s.Name == name })]
}

// meetsThresholds reports whether a swap that has no random controls meets the rest of carry's criteria.
func meetsThresholds(s *design.Design, shares analysis.Shares) bool {
	return shares.Mean.Estimate >= s.Criteria.Share-slack && shares.Mean.Low > s.Criteria.ShareFloor &&
		shares.Restoring.Low > 0 && shares.Inducing.Low > 0
}
