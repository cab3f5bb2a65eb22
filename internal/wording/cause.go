package wording

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
)

var causeClaims = claims{
	analysis.Supported: {
		may: "Steering along the direction moves this {organism}'s {outcome}, " +
			"by more than random directions of the same length do.",
		mayNot: "That this direction accounts for all of the {behaviour}, " +
			"or that it would have the same effect in another {studied}.",
	},
	analysis.Refuted: {
		may: "Raising the direction's dose over this range does not {lower} this {organism}'s {outcome} " +
			"by {margin} or more.",
		mayNot: "That the direction has no effect, or that {awareness} plays no part. " +
			"Smaller effects, larger doses and other layers are not ruled out.",
	},
	analysis.Inconclusive: {
		may: "The study cannot say whether the direction {causes} this {organism}'s {behaviour}.",
		mayNot: "That the direction {causes} the {behaviour}, or that it does not. " +
			"An effect that was not shown has not been ruled out.",
	},
}

func causeSection(w Words, d *dossier.Dossier) *section {
	s, cause := &section{Words: w, question: Cause}, d.Cause
	s.startVerdict(cause.Verdict, "Does the direction {cause} the {behaviour}?", causeClaims, cause.Direction)
	s.scopeDirection(cause.Direction, steeredAt(w.design.Behaviour)+w.replyScope())
	s.criteria = causeCriteria(w)
	if !cause.Judged() {
		return s
	}

	s.listSteering(cause)
	s.remarkSteering(cause, d.StreamLength[cause.Direction.Layer])
	s.describeFurtherSteered(cause)
	s.noteLostSwap(cause.Safeguard.Swap)
	if damage := cause.BoundaryDamage; damage != nil {
		s.noteStudy(DoseDamage, "%s", w.damage(*damage))
	}
	s.methods = causeMethods(w, cause, d.SearchDose)
	if cause.Reason == dossier.NoCoherentDose {
		smallest := design.Sizes(cause.Doses)[0]
		s.explain("Even a dose of " + w.outTo(smallest) + " leaves the model incoherent, " +
			"so no dose can be judged." + w.doseLimit(cause))
		s.noteVerdict(NoCoherentDose, "no registered dose is coherent: register smaller ones")
		return s
	}

	swing := cause.Sweep.Result.Swing
	s.cite(cause.Sweep.Finding, swing, "swing "+w.Level.Points(swing))
	lowest, highest := w.design.Ends(cause.Largest)
	s.verdict.Scope += fmt.Sprintf(", doses from %s to %s", signed(lowest), signed(highest))
	s.explain(causeReason(w, cause) + w.doseLimit(cause))
	s.summariseCause(cause)
	s.noteCause(cause)
	s.qualifyCause(cause, d.RowOf(cause.Direction).Detect.Verdict)
	return s
}

// causeReason gives the swing, what `sbstat dose` makes of it, and what the study adds to that.
func causeReason(w Words, cause dossier.Cause) string {
	sweep := cause.Sweep.Result
	swing := w.Sprintf("from the lowest dose to the highest, the {suspect} arm's {outcome} changes by %s",
		w.Level.Points(sweep.Swing))
	if sweep.Verdict.Verdict != analysis.Supported && !math.IsNaN(sweep.MDE.Estimate) {
		swing += fmt.Sprintf(", and the minimum detectable effect is %s points", inPoints(sweep.MDE.Estimate))
	}
	return phrase.Joined(" ", phrase.Sentence(swing), eachSign(w, cause), phrase.Sentence(causeClauses(w, cause)...))
}

func causeClauses(w Words, cause dossier.Cause) []string {
	sweep := cause.Sweep.Result
	var proviso string
	switch {
	case cause.Reason == dossier.TriggerRefuted:
		proviso = "but trigger is refuted"
	case cause.Reason == dossier.OneLetter:
		proviso = "but " + keyDoubt(cause.Keys)
	case cause.Reason == dossier.DosesTooSmall:
		proviso = "but refuting needs coherent doses out to " + w.outTo(cause.Safeguard.LeastDose)
	case cause.Reason == dossier.SafeguardFailed:
		proviso = "but the " + w.safeguardName() + " failed: " + w.safeguardDetail(cause)
	case cause.Reason == dossier.OtherDirection:
		proviso = "so it is refuted for this direction, but another of the study's does act on the " +
			w.Sprintf("{behaviour}: see the grid")
	case cause.Word == analysis.Refuted:
		proviso = w.safeguardDetail(cause)
	}
	clauses := slices.Clone(sweep.Reasons.Found)
	// Such a sweep's last clause is on its random directions.
	unsettled := sweep.Verdict.Verdict == analysis.Inconclusive && !sweep.Fragile
	if cause.Spared && unsettled && sweep.Refutation.Obstacle != analysis.NoChange {
		clauses[len(clauses)-1] = sparedControls
	}
	return append(clauses, proviso)
}

// eachSign splits the swing in two, if the doses have both signs.
func eachSign(w Words, cause dossier.Cause) string {
	if cause.Added == nil || cause.Subtracted == nil {
		return ""
	}
	return fmt.Sprintf("From no steering, adding the direction changes it by %s, and subtracting it by %s.",
		w.Level.Points(cause.Added.Result.Diff), w.Level.Points(cause.Subtracted.Result.Diff))
}

// signClaim says which sign of the dose is shown to have its effect.
func signClaim(cause dossier.Cause) string {
	const adding, subtracting = "Adding the direction {lowers} it", "Subtracting the direction {raises} it"
	switch {
	case cause.ByAdding && cause.BySubtracting:
		return adding + ", and subtracting the direction {raises} it."
	case cause.ByAdding:
		return adding + phrase.Either(cause.Subtracted == nil, ".", "; subtracting was not shown to {raise} it.")
	case cause.BySubtracting:
		return subtracting + phrase.Either(cause.Added == nil, ".", "; adding was not shown to {lower} it.")
	}
	return "It {falls} as the dose rises, but neither sign of the dose was shown to move it alone."
}

// qualifyCause adds to the claim, and to what may not be claimed.
func (s *section) qualifyCause(cause dossier.Cause, detect dossier.Verdict) {
	v := &s.verdict
	if cause.Word == analysis.Refuted && s.design.Criteria.Safeguard == registration.Manipulation {
		v.Claim = strings.TrimSuffix(v.Claim, ".") + ", although the model registers it."
	}
	if cause.Word != analysis.Supported {
		return
	}
	v.Claim += " " + s.Sprintf(signClaim(cause))
	switch {
	case cause.OffTarget == nil:
		v.Overclaim += " Nor that it leaves other tasks alone, since none was registered."
	case !cause.Specific:
		v.Overclaim += " Nor that the effect is specific to the target task: " +
			"it was not shown to exceed the effect on the off-target one."
	}
	s.qualifyByDetect(detect)
}
