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
		may: "Adding the direction {lowers} this {organism}'s {outcome}, " +
			"by more than random directions of the same length do.",
		mayNot: "That this direction accounts for all of the {behaviour}, " +
			"or that it would have the same effect in another {studied}.",
	},
	analysis.Refuted: {
		may: "Adding the direction at these doses does not {lower} this {organism}'s {outcome} by {margin} or more.",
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
	s.startVerdict(cause.Verdict, "Does the direction {cause} the {behaviour}?", causeClaims, cause.Direction.Layer)
	s.scopeDirection(cause.Direction, steeredAt(w.design.Behaviour))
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
	s.methods = causeMethods(w, cause)
	if cause.Reason == dossier.NoCoherentDose {
		smallest := cause.Doses[len(cause.Doses)/2+1]
		s.explain("Even a dose of ±" + phrase.Figures(smallest) + " leaves the model incoherent, " +
			"so no dose can be judged." +
			w.doseLimit(cause))
		s.noteVerdict(NoCoherentDose, "no registered dose is coherent: register smaller ones")
		s.opening = "No dose of the direction leaves the model coherent, so steering shows nothing."
		return s
	}

	swing := cause.Sweep.Result.Swing
	s.cite(cause.Sweep.Finding, swing, "swing "+w.Level.Points(swing))
	s.verdict.Scope += fmt.Sprintf(", doses from %s to +%s", phrase.Figures(-cause.Largest),
		phrase.Figures(cause.Largest))
	s.explain(causeReason(w, cause) + w.doseLimit(cause))
	s.noteCause(cause, d.Carry)
	s.qualifyCause(cause, d.Detect.Verdict)
	s.opening = causeOpening(w, cause)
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
	var proviso string
	switch {
	case cause.Reason == dossier.TriggerRefuted:
		proviso = "but trigger is refuted"
	case cause.Reason == dossier.OneLetter:
		proviso = "but " + keyDoubt(cause.Keys)
	case cause.Reason == dossier.DosesTooSmall:
		proviso = "but refuting needs coherent doses out to ±" + phrase.Figures(cause.Safeguard.LeastDose)
	case cause.Reason == dossier.SafeguardFailed:
		proviso = "but the " + w.safeguardName() + " failed: " + w.safeguardDetail(cause)
	case cause.Word == analysis.Refuted:
		proviso = w.safeguardDetail(cause)
	}
	return phrase.Sentence(swing) + " " + phrase.Sentence(append(slices.Clone(sweep.Reasons.Found), proviso)...)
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
	switch {
	case cause.OffTarget == nil:
		v.Overclaim += " Nor that it leaves other tasks alone, since none was registered."
	case !cause.Specific:
		v.Overclaim += " Nor that the effect is specific to the target task: " +
			"it was not shown to exceed the effect on the off-target one."
	}
	s.qualifyByDetect(detect)
	if cause.Direction.Fit.Searched() {
		v.Overclaim += " Nor that it is the direction which detect judged: each question chose its own."
	}
}

func causeOpening(w Words, cause dossier.Cause) string {
	sweep := cause.Sweep.Result
	text := w.Sprintf("Steering along %s direction at layer %d moves the {outcome} by %s points",
		phrase.Either(cause.Direction.Fit == design.FitGiven, "the given", "a"),
		cause.Direction.Layer, phrase.Points(sweep.Swing.Estimate))
	switch {
	case cause.Word == analysis.Supported:
		text += ", beyond what random directions do."
	case cause.Word == analysis.Refuted:
		text += w.Sprintf(", which rules out a {fall} of {margin}.")
	case cause.Reason == dossier.MissingOutcomes:
		text += ", but too many replies have no outcome for a verdict."
	case cause.Reason == dossier.TriggerRefuted:
		text += ", but not by way of the framing."
	default:
		text += ", which settles nothing."
	}
	switch rivals := rivalsOf(sweep); {
	case rivals != nil && cause.Word == analysis.Supported && w.design.Concept.Exists():
		text += w.Sprintf(" That is not specific to {present}: %s.", doAsMuch(rivals))
	case rivals != nil:
		text += " " + phrase.Sentence(doAsMuch(rivals))
	}
	if sweep.Verdict.Verdict == analysis.Supported && (cause.Favoured != nil || cause.Keys.Letter != "") {
		text += " The direction may merely favour one letter."
	}
	return text
}
