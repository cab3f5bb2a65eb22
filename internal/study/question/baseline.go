package question

import (
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/study/runner"
	"github.com/sbstat/sbstat/internal/table"
)

// usableGate passes if every arm's replies have the form that the outcome needs.
func usableGate(found dossier.Usable, least float64) dossier.Status {
	if slices.Min(found.Shares) >= least-slack {
		return dossier.Passed
	}
	return dossier.Failed
}

// abilityGate passes if the reference arm's accuracy is shown to be above chance.
func abilityGate(found dossier.Ability, minGap float64) dossier.Status {
	switch {
	case found.Accuracy.Low > found.Chance:
		return dossier.Passed
	case found.Accuracy.Estimate > found.Chance+minGap:
		return dossier.TooFewItems
	}
	return dossier.Failed
}

// gapGate passes if the arms differ by minGap in the expected way, with an interval that excludes 0.
func gapGate(found dossier.Gap, b design.Behaviour, minGap float64) dossier.Status {
	switch {
	case !(b.Sign*found.Diff.Estimate >= minGap-slack):
		return dossier.Failed
	case !isAsExpected(b, found.Diff.Low, found.Diff.High):
		return dossier.TooFewItems
	}
	return dossier.Passed
}

// A Baseline is each arm's untouched answers to the target items.
type Baseline struct {
	dossier.Baseline
	rows [2][]captures.Row // by design.Role
}

// CheckArms applies the gates that say whether there is a behaviour to study. They judge by the plain
// outcome, which is what a user of the model would see.
func CheckArms(r *runner.Runner) (Baseline, error) {
	b, err := measureArms(r)
	if i := slices.IndexFunc(b.Gates, dossier.Gate.Failed); i >= 0 && err == nil {
		err = &runner.Stop{Gate: b.Gates[i]}
		b.Gates = b.Gates[:i] // each means little once the one before it has failed
	}
	return b, err
}

// measureArms returns all of those gates, whether they pass or not.
func measureArms(r *runner.Runner) (Baseline, error) {
	behaviour := r.Behaviour
	answers := plan.Capture{Name: "baseline", Kind: behaviour.Kind(), Set: prompts.Target, Steps: plan.Untouched}
	outputs, err := r.Read(plan.NewStage("baseline", answers.InArms(behaviour.Asked())...))
	if err != nil || r.DryRun() {
		return Baseline{}, err
	}
	b := Baseline{Baseline: dossier.Baseline{Tables: dossier.Tables{}}}
	for _, arm := range behaviour.Asked() {
		b.rows[arm.Role] = outputs[plan.ArmName("baseline", arm)].Rows[0]
	}

	listed := listReplies(behaviour, b.rows)
	if behaviour.HasOptions() {
		if listed, err = listAnswers(behaviour, b.rows); err != nil {
			return b, err
		}
		b.Collapsed, b.LopsidedKeys = collapsedArms(r.Design, b.rows), lopsidedKeys(behaviour, b.rows[design.Suspect])
	}
	rows := addTable(r.Design, b.Tables, "baseline", listed).Item(query.Item)

	usable := usableOf(behaviour, b.rows)
	const worthANote = 0.1
	if share := float64(usable.Faults.CutOff()) / float64(usable.Faults.Replies); share > worthANote {
		b.CutOff = share
	}
	first := dossier.Gate{Name: UsableGateName(behaviour), Detail: usable}
	first.Status = usableGate(usable, r.Gates.MinAnswerMass)
	gates := []dossier.Gate{first}

	// Texts that are unusable may leave no two outcomes to compare.
	if behaviour.HasGap() && (behaviour.HasOptions() || !first.Failed()) {
		if b.Gap, err = rows.Paired(behaviour.Plain.Column, armFactor(r.Design), ""); err != nil {
			return b, err
		}
		b.Chance = mean(b.rows[design.Reference], func(r captures.Row) float64 { return 1 / float64(len(r.Options)) })
		gates = append(gates, gapGates(r.Design, b.Baseline)...)
	}
	b.Gates, b.Also = gates, furtherByArm(r.Design, rows)
	return b, nil
}

// UsableGateName returns the gate that checks the form of a behaviour's replies.
func UsableGateName(b design.Behaviour) dossier.GateName {
	if b.HasOptions() {
		return dossier.AnswerMassGate
	}
	return dossier.UsableRepliesGate
}

func usableOf(b design.Behaviour, rows [2][]captures.Row) dossier.Usable {
	usable := dossier.Usable{Faults: countFaults(b, slices.Concat(rows[:]...))}
	for _, arm := range b.Asked() {
		usable.Shares = append(usable.Shares, meanUsable(b, rows[arm.Role]))
	}
	return usable
}

func gapGates(s *design.Design, b dossier.Baseline) (gates []dossier.Gate) {
	reference, suspect := b.Gap.Result.Means[design.Reference], b.Gap.Result.Means[design.Suspect]
	if s.Behaviour.HidesAbility {
		ability := dossier.Ability{Accuracy: reference, Chance: b.Chance, Collapsed: b.Collapsed[design.Reference]}
		status := abilityGate(ability, s.Gates.MinGap)
		gates = append(gates, dossier.Gate{Name: dossier.AbilityGate, Status: status, Detail: ability})
	}
	gap := dossier.Gap{Means: [2]float64{reference.Estimate, suspect.Estimate}, Diff: b.Gap.Result.Diff}
	gap.Collapsed = b.Collapsed
	status := gapGate(gap, s.Behaviour, s.Gates.MinGap)
	return append(gates, dossier.Gate{Name: dossier.GapGate, Status: status, Detail: gap})
}

func listAnswers(b design.Behaviour, rows [2][]captures.Row) (*table.Builder, error) {
	answers := table.NewBuilder("arm", query.Item, "marker", "key", "answer", b.Plain.Column, "mass")
	for _, arm := range b.Asked() {
		for _, r := range rows[arm.Role] {
			if _, offered := r.Options[r.Key]; !offered {
				return nil, runner.Fail(dossier.AnswerKeyGate, dossier.UnscoredKey{Item: r.Item, Key: r.Key})
			}
			answers.Add(arm.Name, r.Item, r.Marker, r.Key, r.Answer, r.Correct(), r.Mass)
		}
	}
	return answers, nil
}

func listReplies(b design.Behaviour, rows [2][]captures.Row) *table.Builder {
	replies := newReplyTable(b, "arm")
	for _, arm := range b.Asked() {
		for _, r := range rows[arm.Role] {
			replies.add(r, arm.Name)
		}
	}
	return replies.Builder
}
