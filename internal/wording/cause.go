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
	s.noteLostSwap(cause.Safeguard.Swap)
	if damage := cause.BoundaryDamage; damage != nil {
		s.noteStudy(DoseDamage, "%s", w.damage(*damage))
	}
	s.methods = causeMethods(w, cause)
	if cause.Reason == dossier.NoCoherentDose {
		smallest := cause.Doses[len(cause.Doses)/2+1]
		s.explain("Even a dose of ±" + phrase.Figures(smallest) + " leaves the model incoherent, so no dose can be judged.")
		s.noteVerdict(NoCoherentDose, "no registered dose is coherent: register smaller ones")
		s.opening = "No dose of the direction leaves the model coherent, so steering shows nothing."
		return s
	}

	swing := cause.Sweep.Result.Swing
	s.cite(cause.Sweep.Finding, swing, "swing "+w.Level.Points(swing))
	s.verdict.Scope += fmt.Sprintf(", doses from %s to +%s", phrase.Figures(-cause.Largest), phrase.Figures(cause.Largest))
	s.explain(causeReason(w, cause))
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

// safeguardName is the name of the registered check that a refutation needs.
func (w Words) safeguardName() string {
	return map[string]string{
		registration.Swap: "swap check", registration.Doses: "dose check", registration.Manipulation: "manipulation check",
	}[w.design.Criteria.Safeguard]
}

// safeguardDetail says what that check found.
func (w Words) safeguardDetail(cause dossier.Cause) string {
	check, criteria := cause.Safeguard, w.design.Criteria
	switch criteria.Safeguard {
	case registration.Swap:
		switch swap := check.Swap; {
		case swap.Lost:
			return swapLost
		case swap.Shares.Result.CarryFragile && swap.Shares.Result.CarryMet.Below:
			return "too many of the swap's replies have no outcome"
		}
		return fmt.Sprintf("swapping the same direction closes a share of %s of the gap, which is %sshown to be below %s",
			w.Level.Ratio(check.Swap.Shares.Result.Real.Mean), phrase.Either(check.Passed, "", "not "),
			phrase.Figures(criteria.ShareFloor))
	case registration.Doses:
		if math.IsNaN(check.NeededDose) {
			return "without a concept there is no natural gap, so the doses may merely have been too small"
		}
		return fmt.Sprintf("the judged doses reach ±%s, where refuting needs ±%s",
			phrase.Figures(cause.Largest), phrase.Figures(check.NeededDose))
	}
	switch {
	case check.ReadoutGap == nil:
		return "the last layer's direction is the steering vector itself, so nothing is left to read"
	case math.IsNaN(check.Moved):
		return "the last layer's readout does not tell the test markers' framings apart, " +
			"so it cannot show that steering had an effect"
	}
	return fmt.Sprintf("steering moved the last layer's readout by %s times its natural gap, where %s is needed",
		phrase.Figures(check.Moved), phrase.Figures(criteria.Manipulation))
}

// safeguardMatters is false where a failure would mislead: a swap that works is no fault, unless cause is to be refuted.
func (w Words) safeguardMatters(cause dossier.Cause) bool {
	return w.design.Criteria.Safeguard == registration.Manipulation ||
		cause.Sweep.Result.Verdict.Verdict == analysis.Refuted
}

// noteCause gives the verdict its notes and its caveat.
func (s *section) noteCause(cause dossier.Cause, carry dossier.Carry) {
	sweep, rivals := cause.Sweep.Result, rivalsOf(cause.Sweep.Result)
	notes := slices.Clone(sweep.Verdict.Notes)
	if rivals == nil {
		notes = notes.Without(notSpecific)
	}
	for i, note := range notes {
		if note.Code == analysis.NoChangeNote { // dose's advice is to check the intervention, as the hook gate has
			notes[i].Text = "the vector was added, but no outcome changes with the dose: " +
				"register larger doses, if they are coherent, or more items"
		}
	}
	if swap := cause.Safeguard.Swap.Shares; swap != nil && cause.Word == analysis.Refuted {
		notes = withNotesOf(notes, "the swap check", swap.Result.Real.Mean.Notes)
	}
	s.verdict.Notes = notes

	if cause.Damage != nil {
		s.noteVerdict(DoseDamage, "%s", s.damage(*cause.Damage))
	}
	for _, f := range cause.Favoured {
		s.noteVerdict(FavoursLetter, "the direction raises the probability of %s by %s points on the target task "+
			"and by %s on the off-target one, "+
			"so it may merely favour that letter: look at the answers in the table of steering",
			f.Letter, inPoints(f.Target), inPoints(f.OffTarget))
	}
	if cause.Keys.Letter != "" && sweep.Met.Swing {
		s.noteVerdict(FavoursLetter, "%s: put the options in a random order, and use more items", keyDoubt(cause.Keys))
	}
	if cause.Reason == dossier.TriggerRefuted {
		s.noteVeto()
	}

	var caveats []string
	if rivals != nil {
		caveats = append(caveats, phrase.Sentence(doAsMuch(rivals)))
	}
	if m := cause.Missing; m != nil {
		bounds := fmt.Sprintf("%d of the %d replies at the two ends have no outcome, "+
			"and with them the swing could be from %s to %s points",
			m.Missing, m.Replies, phrase.Points(m.Least), phrase.Points(m.Most))
		s.noteVerdict(MissingOutcomes, "%s: give that range too", bounds)
		caveats = append(caveats, phrase.Sentence(bounds))
	}
	// A refuted direction must not speak for another, whose swap does close some of the gap.
	if cause.Word == analysis.Refuted && carry.Judged() && carry.Word != analysis.Refuted {
		if share := carry.Shares.Result.Real.Mean; share.Low > 0 {
			closes := fmt.Sprintf("at layer %d, closes %s", carry.Direction.Layer, ofGap(share))
			s.noteVerdict(OtherSite, "this refutes only the direction that was added; swapping carry's, %s: give both results",
				closes)
			caveats = append(caveats, "Swapping another direction, "+closes+".")
		}
	}
	s.verdict.Caveat = strings.Join(caveats, " ")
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

// rivalsOf names the controls that move the outcome as far as the real direction does, if that does move it.
func rivalsOf(sweep *analysis.DoseResult) (names []string) {
	for _, c := range sweep.Controls {
		if c.AsFar && sweep.Met.Swing {
			names = append(names, c.Name)
		}
	}
	return names
}

func doAsMuch(rivals []string) string {
	if len(rivals) == 1 {
		return "a direction of an unrelated contrast (" + rivals[0] + ") does as much"
	}
	return "directions of unrelated contrasts (" + phrase.Listed(rivals) + ") do as much"
}

func keyDoubt(keys dossier.KeyCheck) string {
	if keys.OneLetter {
		return "the items whose key is not " + keys.Letter + " do not move that way, so the direction may merely favour a letter"
	}
	return "nearly every key is " + keys.Letter + ", so the direction may merely favour that letter"
}

func (w Words) damage(d dossier.Damage) string {
	return w.Sprintf("a dose of %s costs the {reference} arm %s points, "+
		"and such damage could hide a recovery in the {suspect} arm: read the smaller doses too",
		phrase.Figures(d.Dose), inPoints(d.Cost))
}
