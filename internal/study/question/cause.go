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

// causeRule starts from that of `sbstat dose` (analysis.Criteria), on the suspect arm at the coherent doses.
// It is supported if the trend is significant, the swing reaches the margin with an interval that
// excludes 0, and it stands out from random directions. It is refuted if the intervals rule the margin
// out, and the safeguard shows that the vector was not too weak to matter.
func causeRule(c dossier.Cause, triggerVetoes bool) dossier.Verdict {
	if c.Sweep == nil {
		return inconclusive(dossier.NoCoherentDose)
	}
	switch word := c.Sweep.Result.Verdict.Verdict; {
	case c.Sweep.Result.Fragile:
		return inconclusive(dossier.MissingOutcomes)
	case word == analysis.Supported && triggerVetoes:
		return inconclusive(dossier.TriggerRefuted)
	case word == analysis.Supported && c.Keys.OneLetter:
		return inconclusive(dossier.OneLetter)
	case word == analysis.Refuted && c.Largest < c.Safeguard.LeastDose-slack:
		return inconclusive(dossier.DosesTooSmall)
	case word == analysis.Refuted && !c.Safeguard.Passed:
		return inconclusive(dossier.SafeguardFailed)
	default:
		return asAnalysed(word)
	}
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

	if a.Largest > 0 {
		atLayer := rows.Where("layer", d.Layer)
		if a.Sweep, err = analyseSweep(s, atLayer); err != nil {
			return a, err
		}
		if a.Views, err = analyseViews(s, atLayer, a.Sweep.Result); err != nil {
			return a, err
		}
		lowest, highest := s.ends(s.inArm(r.Behaviour.Suspect()))
		a.Keys, a.Missing = checkKeys(r.Behaviour, lowest, highest), missingRange(r.Behaviour, lowest, highest)
		a.Favoured, a.Damage = favouredLetters(s), firstDamage(r.Design, a.Reference, 0)
	}
	a.Verdict = causeRule(a, r.Criteria.TriggerVeto && trigger.Word == analysis.Refuted)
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

// analyseSweep returns the dose response that cause is judged by.
func analyseSweep(s steered, atLayer query.Query) (*dossier.Dose, error) {
	sweep, err := judgedDoses(suspectRows(s.design, atLayer)).Dose(s.judged.Name, s.design.Criteria.Margin)
	if err == nil && knownApplied(s.design) { // no flag says so, so the command's own verdict could be another
		sweep.Rows = slices.DeleteFunc(sweep.Rows, func(r result.Row) bool { return r.Verdict != "" })
	}
	return sweep, err
}
