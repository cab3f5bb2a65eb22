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

// causeRule starts from that of `sbstat dose` (analysis.Criteria), on the suspect arm at the coherent doses,
// with markers as the unit.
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
	needed, err := neededChecks(r, s)
	if err == nil && needed.controls {
		err = s.control(r)
	}
	if err == nil && needed.safeguard {
		a.Safeguard, err = checkSafeguard(r, a.Tables, s, trigger, scan)
	}
	if err != nil || r.DryRun() {
		return a, err
	}
	a.Doses, a.Largest, a.Boundary = p.doses, s.judgedDose(), s.boundary[d.Layer]
	a.Controls, a.Spared = len(s.named), !s.controlled

	elsewhere := func(c dossier.Coherence) bool { return c.Layer != d.Layer }
	a.Coherence = slices.DeleteFunc(slices.Clone(s.coherence), elsewhere)
	a.Tables[r.Qualified("coherence")] = coherenceTable("alpha", s.coherence)
	rows := s.addTable(a.Tables)
	if !r.Behaviour.HasOptions() {
		a.Replies = repliesByDose(s)
		a.Tables[r.Qualified("faults")] = faultsTable(a.Replies)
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
		a.BySubtracting = movesAsExpected(r.Behaviour, a.Subtracted, -1)
		a.ByAdding = movesAsExpected(r.Behaviour, a.Added, 1)
		a.Favoured, a.Damage = favouredLetters(s), firstDamage(r.Design, a.Reference, 0)
	}
	a.Verdict = causeRule(a, r.Criteria.TriggerVeto && trigger.Word == analysis.Refuted)
	return a, nil
}

// checks says which of cause's costly checks are made.
type checks struct{ controls, safeguard bool }

// neededChecks spares those that could not change the verdict, if the registration says so. Only a sweep
// that meets the other criteria needs random directions, and only one that would refute needs a swap.
func neededChecks(r *runner.Runner, s steered) (checks, error) {
	all := checks{controls: true, safeguard: s.judgedDose() > 0}
	if !r.Grid.SpareControls || r.DryRun() {
		return all, nil
	}
	needed := checks{controls: len(s.all) > 1 && r.Steering.SecondaryNulls}
	if s.judgedDose() == 0 {
		return needed, nil
	}
	sweep, err := analyseSweep(s, s.addTable(dossier.Tables{}).Where("layer", s.judged.Layer))
	if err != nil {
		return needed, err
	}
	needed.controls = needed.controls || sweep.Result.Met.Swing && sweep.Result.Met.Trend
	needed.safeguard = r.Criteria.Safeguard != registration.Swap || sweep.Result.Verdict.Verdict == analysis.Refuted
	return needed, nil
}

// addTable keeps the steered answers, and returns the query for them.
func (s steered) addTable(tables dossier.Tables) query.Query {
	rows := addTable(s.design, tables, "steering", s.answers()).Item(query.Item)
	return byMarker(rows, s.design.Behaviour.Steered()...)
}

// movesAsExpected reports whether the change that one sign of the dose makes is shown to go that sign's way.
func movesAsExpected(b design.Behaviour, change *dossier.Paired, sign float64) bool {
	return change != nil && isAsExpected(b, sign*change.Result.Diff.Low, sign*change.Result.Diff.High)
}

// judgedDoses keeps the doses that a verdict may rest on.
func judgedDoses(rows query.Query) query.Query {
	return rows.Where("registered", true).Where("coherent", true)
}

func onTarget(rows query.Query, arm design.Arm) query.Query {
	return rows.Where("task", prompts.Target).Where("arm", arm.Name)
}

// suspectRows keeps the suspect arm's answers to the target items, under every direction.
func (s steered) suspectRows(atLayer query.Query) query.Query {
	suspect := s.design.Behaviour.Suspect()
	rows := byMarker(onTarget(atLayer, suspect), suspect)
	if s.controlled && len(s.design.Steering.Controls) > 0 {
		rows = rows.Nulls(randomNames)
	}
	if knownApplied(s.design) {
		rows = rows.Applied()
	}
	return rows
}

// knownApplied reports whether a sweep in which nothing changes may refute: the hook gate has passed,
// and the safeguard speaks for the dose.
func knownApplied(s *design.Design) bool { return s.Criteria.Safeguard != registration.Manipulation }

// analyseSweep returns the dose response that cause is judged by.
func analyseSweep(s steered, atLayer query.Query) (*dossier.Dose, error) {
	sweep, err := judgedDoses(s.suspectRows(atLayer)).Dose(s.judged.Name, s.design.Criteria.Margin)
	if err == nil && knownApplied(s.design) { // no flag says so, so the command's own verdict could be another
		sweep.Rows = slices.DeleteFunc(sweep.Rows, func(r result.Row) bool { return r.Verdict != "" })
	}
	if err == nil && !s.controlled {
		sweep.Drop("null_rank")
	}
	return sweep, err
}
