package question

import (
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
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
	stage, err := carryStage(r.Design, d, subspaces)
	if err != nil {
		return a, err
	}
	outputs, err := r.Read(stage)
	if err != nil || r.DryRun() {
		return a, err
	}
	rows := addSwapTable(r.Design, a.Tables, "carry", swapTable(r.Behaviour, trigger.rows, outputs, "carry"))
	if a.Swap, err = analyseSwap(r.Design, rows, outputs, d); err != nil {
		return a, err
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

// carryStage swaps the direction, the whole of its layer and each subspace, on the test items. Its
// controls write the swap's own amounts along random directions.
func carryStage(s *design.Design, d Direction, subspaces []Subspace) (plan.Stage, error) {
	steps := []plan.Step{d.swap(), patch(d.Layer)}
	for _, subspace := range subspaces {
		steps = append(steps, subspace.swap())
	}
	random, err := d.random(s.Carry.RandomDirections, s.Seed)
	for _, onto := range random {
		control := d.swap()
		control.Direction, control.Onto = onto.Name, onto.Vector
		steps = append(steps, control)
	}
	return plan.NewStage("carry", bothWays(s.Behaviour, "carry", prompts.Target, steps)...), err
}

func sharesNamed(r *analysis.CarryResult, name string) analysis.Shares {
	return r.Others[slices.IndexFunc(r.Others, func(s analysis.Shares) bool { return s.Name == name })]
}

// meetsThresholds reports whether a swap that has no random controls meets the rest of carry's criteria.
func meetsThresholds(s *design.Design, shares analysis.Shares) bool {
	return shares.Mean.Estimate >= s.Criteria.Share-slack && shares.Mean.Low > s.Criteria.ShareFloor &&
		shares.Restoring.Low > 0 && shares.Inducing.Low > 0
}
