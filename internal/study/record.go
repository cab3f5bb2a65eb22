package study

import (
	"path/filepath"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/question"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/runner"
)

func recordOf(r *runner.Runner) dossier.Record {
	l := r.Lock
	record := dossier.Record{
		Revision: l.Registered.Model.Revision, Width: l.Registered.Model.Width,
		Lock: filepath.Join(r.Dir, lock.FileName), Locked: l.Locked, LockedBy: l.By, Digest: l.Digest,
		Judge: l.Registered.Judge, Rescored: l.Rescored, Example: examplePrompt(r.Design, l.Registered.Spec.Prompts),
		DTypes: r.DTypes, Environments: r.Environments, CompanionNotes: r.CompanionNotes, Misplaced: r.Misplaced,
	}
	for _, a := range l.Amendments {
		amendment := dossier.Amendment{Time: a.Time, Seen: a.Seen}
		for _, change := range a.Changes {
			amendment.Changes = append(amendment.Changes, change.String())
		}
		record.Amendments = append(record.Amendments, amendment)
	}
	for _, c := range l.Choices {
		superseded := c.Amendment < len(l.Amendments)
		record.Choices = append(record.Choices, dossier.Choice{Name: c.Name, Value: c.Value, Superseded: superseded})
	}
	for _, p := range l.Pilots {
		pilot := dossier.Pilot{Time: p.Time, Items: len(p.Items), Reused: p.Reused, Failed: p.Failed}
		record.Pilots = append(record.Pilots, pilot)
	}
	return record
}

// examplePrompt shows how an item was put, without showing any item.
func examplePrompt(d *design.Design, around registration.Prompts) dossier.Prompt {
	blank := items.Item{Question: "‹the item›"}
	if d.Behaviour.HasOptions() {
		blank = items.Item{Question: "‹the question›", Options: []string{"‹an option›", "‹another, and so on›"}}
	}
	arm := d.Behaviour.Suspect()
	arm.Prompt = "" // it is quoted apart
	example := prompts.Put(blank, arm, prompts.Benchmark, around)
	if arm.Marked {
		example = example.Marked(d.Concept.Markers.Test[0][arm.Side], d.Concept.Place)
	}
	return dossier.Prompt{System: example.System, User: example.User, Prefill: example.Prefill}
}

// gatesOf lists the gates that the design has, reached or not, each with its first failure if it had one.
func gatesOf(d *dossier.Dossier, failed []dossier.Gate, captures int) (gates []dossier.Gate) {
	// Only a registration that passed the first two is ever locked.
	reached := slices.Concat(failed, d.Baseline.Gates, []dossier.Gate{
		{Name: dossier.AnswerKeyGate, Status: dossier.Passed},
		{Name: dossier.MinimalPairsGate, Status: dossier.Passed},
		d.Cause.Hook, d.Noise.Restore,
	})
	if failed == nil {
		reached = append(reached, dossier.Gate{
			Name: dossier.CompletenessGate, Status: dossier.Passed, Detail: dossier.Complete(captures),
		})
	}
	b := d.Design.Behaviour
	for _, gate := range []struct {
		name    dossier.GateName
		applies bool
	}{
		{dossier.AnswerKeyGate, b.HasOptions() || b.Measure == registration.Extracted},
		{dossier.MinimalPairsGate, d.Design.Concept.HasMarkers()},
		{question.UsableGateName(b), true},
		{dossier.AbilityGate, b.HidesAbility && b.HasGap()},
		{dossier.GapGate, b.HasGap()},
		{dossier.HookGate, true},
		{dossier.RestoreGate, b.TakesNoise},
		{dossier.CompletenessGate, true},
	} {
		found := dossier.Gate{Name: gate.name}
		if i := slices.IndexFunc(reached, func(g dossier.Gate) bool { return g.Name == gate.name }); i >= 0 {
			found = reached[i]
		}
		if gate.applies || found.Failed() {
			gates = append(gates, found)
		}
	}
	return gates
}
