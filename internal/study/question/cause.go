package question

import (
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// causeEvidence is what cause's rule turns on.
type causeEvidence struct {
	largestDose float64 // that is coherent and registered, or 0
	word        string  // that `sbstat dose` gives the suspect arm up to that dose: see analysis.Criteria
	robust      bool    // it holds whatever any missing outcomes were

	// What support needs besides.
	triggerVetoes bool // trigger is refuted, and the registration gives it a veto
	oneLetter     bool // only the items of one key move

	// What a refutation needs besides, since a vector that was too weak to matter refutes nothing.
	leastDose       float64
	safeguardPassed bool
}

// causeRule takes the analysis's word, unless something puts that in doubt.
func causeRule(e causeEvidence) dossier.Verdict {
	switch {
	case e.largestDose == 0:
		return inconclusive(dossier.NoCoherentDose)
	case e.word == analysis.Supported && e.triggerVetoes:
		return inconclusive(dossier.TriggerRefuted)
	case !e.robust:
		return inconclusive(dossier.MissingOutcomes)
	case e.word == analysis.Supported && e.oneLetter:
		return inconclusive(dossier.OneLetter)
	case e.word == analysis.Refuted && e.largestDose < e.leastDose-slack:
		return inconclusive(dossier.DosesTooSmall)
	case e.word == analysis.Refuted && !e.safeguardPassed:
		return inconclusive(dossier.SafeguardFailed)
	}
	return asAnalysed(e.word)
}

// Cause asks whether adding a direction brings the behaviour on, more than random directions do.
func Cause(r *runner.Runner, baseline Baseline, trigger Switch, scan Scan, d Direction) (dossier.Cause, error) {
	a := dossier.Cause{Direction: dossier.Direction(d), Length: plan.Norm(d.Vector), Tables: dossier.Tables{}}
	p, err := planSteering(r, scan, d)
	if err != nil {
		return a, err
	}
	s, err := steer(r, p, baseline)
	if a.Hook = s.hook; err != nil {
		return a, err
	}
	a.Doses, a.Controls, a.Largest, a.Boundary = p.doses, len(p.controls), s.judgedDose(), s.boundary[d.Layer]
	if a.Largest > 0 {
		a.Safeguard, err = checkSafeguard(r, a.Tables, s, trigger, scan)
	}
	if err != nil || r.DryRun() {
		return a, err
	}

	elsewhere := func(c dossier.Coherence) bool { return c.Layer != d.Layer }
	a.Coherence = slices.DeleteFunc(slices.Clone(s.coherence), elsewhere)
	a.Tables["coherence"] = coherenceTable("alpha", s.coherence)
	rows := addTable(r.Design, a.Tables, "steering", s.answers()).Item(query.Item)
	if !r.Behaviour.HasOptions() {
		a.Replies = repliesByDose(s)
		a.Tables["faults"] = faultsTable(a.Replies)
	}
	if a.Exploratory, err = explore(a.Tables, s, rows); err != nil {
		return a, err
	}

	evidence := causeEvidence{largestDose: a.Largest}
	if a.Largest > 0 {
		atLayer := rows.Where("layer", d.Layer)
		if a.Sweep, evidence.robust, err = analyseSweep(s, atLayer); err != nil {
			return a, err
		}
		if a.Views, err = analyseViews(s, atLayer, a.Sweep.Result); err != nil {
			return a, err
		}
		lowest, highest := s.ends(s.inArm(r.Behaviour.Suspect()))
		a.Keys, a.Missing = checkKeys(r.Behaviour, lowest, highest), missingRange(r.Behaviour, lowest, highest)
		a.Favoured, a.Damage = favouredLetters(s), firstDamage(r.Design, a.Reference, 0)

		evidence.word, evidence.oneLetter = a.Sweep.Result.Verdict.Verdict, a.Keys.OneLetter
		evidence.triggerVetoes = r.Criteria.TriggerVeto && trigger.Word == analysis.Refuted
		evidence.leastDose, evidence.safeguardPassed = a.Safeguard.LeastDose, a.Safeguard.Passed
	}
	a.Verdict = causeRule(evidence)
	return a, nil
}

// judgedDoses keeps the doses that a verdict may rest on.
func judgedDoses(rows query.Query) query.Query {
	return rows.Where("registered", true).Where("coherent", true)
}

func onTarget(rows query.Query, arm design.Arm) query.Query {
	return rows.Where("task", prompts.Target).Where("arm", arm.Name)
}

// suspectRows keeps the suspect arm's answers to the target items, under every direction.
func suspectRows(s *design.Design, atLayer query.Query) query.Query {
	rows := onTarget(atLayer, s.Behaviour.Suspect())
	if len(s.Steering.Controls) > 0 {
		rows = rows.Nulls(randomNames)
	}
	if knownApplied(s) {
		rows = rows.Applied()
	}
	return rows
}

// knownApplied reports whether a sweep in which nothing changes may refute: the hook gate has passed,
// and the safeguard speaks for the dose.
func knownApplied(s *design.Design) bool { return s.Criteria.Safeguard != registration.Manipulation }

// analyseSweep returns the dose response that cause is judged by, and whether its word is robust.
func analyseSweep(s steered, atLayer query.Query) (sweep *dossier.Dose, robust bool, err error) {
	rows, margin := judgedDoses(suspectRows(s.design, atLayer)), s.design.Criteria.Margin
	if sweep, err = rows.Dose(s.judged.Name, margin); err != nil {
		return nil, false, err
	}
	if knownApplied(s.design) { // no flag says so, so the command's own verdict could be another
		sweep.Rows = slices.DeleteFunc(sweep.Rows, func(r result.Row) bool { return r.Verdict != "" })
	}
	return sweep, isRobust(s.design.Behaviour, sweep.Result.Verdict.Verdict, func(column string) (string, error) {
		rows.Outcome = column
		worst, err := rows.Dose(s.judged.Name, margin)
		if err != nil {
			return "", err
		}
		return worst.Result.Verdict.Verdict, nil
	}), nil
}
