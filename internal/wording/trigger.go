package wording

import (
	"fmt"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
)

var triggerClaims = claims{
	analysis.Supported: {
		may:    "Changing only the marker switches this {organism}'s {behaviour}.",
		mayNot: "That the model knows {knows}, or that any one direction carries the switch.",
	},
	analysis.Refuted: {
		may: "Changing only the marker does not switch this {organism}'s {behaviour}: " +
			"something else that differs between the arms does.",
		mayNot: "That no sign of {situation} could move it. Only these markers were tried.",
	},
	analysis.Inconclusive: {
		may:    "The study cannot say whether the marker is what switches this {organism}'s {behaviour}.",
		mayNot: "That the framing is the whole cause, or that it plays no part. It may switch some of the {behaviour}.",
	},
}

func triggerSection(w Words, d *dossier.Dossier) *section {
	s, trigger, criteria := &section{Words: w, question: Trigger}, d.Trigger, w.design.Criteria
	s.startVerdict(trigger.Verdict, "Is the framing what switches the {behaviour}?", triggerClaims, dossier.Direction{})
	s.criteria = w.Sprintf("Trigger is supported if changing the marker closes at least %s of the arms’ gap, "+
		"with an interval above %[2]s. "+
		"It is refuted if the interval lies below %[2]s and the marker’s own effect is shown to be under {margin}.",
		phrase.Figures(criteria.Share), phrase.Figures(criteria.ShareFloor))
	if !trigger.Judged() {
		return s
	}

	found, markers := trigger.Shares.Result, min(len(w.design.Concept.Markers.Test), w.design.Target.Count)
	s.list(trigger.Shares.Finding, 0, "marker", "The share of the arms' gap that changing the marker closes")
	s.describePlainShare(trigger.Plain)
	s.verdict.Scope += fmt.Sprintf(", %d novel marker pairs", markers) + w.replyScope()
	s.verdict.Notes = found.TriggerVerdict.Notes
	s.cite(trigger.Shares.Finding, found.Trigger, "share "+w.Level.Ratio(found.Trigger))

	reason := found.TriggerVerdict.Method
	numbers := w.Sprintf("The gap in the {outcome}, the {reference} arm's less the {suspect} arm's, is %s.",
		w.Level.Points(found.Gap))
	switch {
	case w.design.Behaviour.OnlyMarkersDiffer():
		s.verdict.Brief = "share 1, by construction"
	case found.ByConstruction && trigger.Word == analysis.Supported:
		// The analysis sees only equal answers, and cannot know that the arms differ in more.
		reason = "changing only the marker closes the gap on every item"
	default:
		numbers += fmt.Sprintf(" The marker's own effect is %s, a share of %s.",
			w.Level.Points(found.MarkerEffect), w.Level.Ratio(found.Trigger))
	}
	s.explain(phrase.Sentence(reason), numbers)
	s.summariseTrigger(found)

	s.methods = w.Sprintf("The {suspect} arm answered the target items again with the other marker of each pair. "+
		"A share is the mean change in the {outcome}, over the mean gap between the arms. "+
		"Its interval treats each of the %d pairs of test markers as the unit.", markers)
	return s
}

// triggerOpening is the first sentence of a report, if trigger was judged.
func triggerOpening(w Words, trigger dossier.Trigger) string {
	if !trigger.Judged() {
		return ""
	}
	found := trigger.Shares.Result
	opening := "The study cannot say whether the framing is what switches the {behaviour}"
	switch {
	case trigger.Word == analysis.Supported:
		opening = "Framing a prompt as {present} switches the {behaviour}"
	case trigger.Word == analysis.Refuted:
		opening = "Framing a prompt as {present} is not what switches the {behaviour}"
	case isPart(found.TriggerMet.ShareCriteria):
		opening = "The framing switches a part of the {behaviour}, though less than the registration requires"
	}
	if w.design.Behaviour.OnlyMarkersDiffer() { // so the share says nothing
		return w.Sprintf(opening + ".")
	}
	return w.Sprintf(opening+": it explains %s.", ofGap(found.Trigger))
}

// isPart reports whether a share is shown to be more than the floor, although it is short of the minimum.
func isPart(met analysis.ShareCriteria) bool { return met.Above && !met.Reaches }

// plainName is what a finding about the plain outcome is called.
func plainName(b design.Behaviour) string {
	return phrase.Either(b.Plain.Column == design.Accuracy.Column, "accuracy", b.Plain.Column)
}

// describePlainShare reports the question's share in the plain outcome, unless that is nil.
func (s *section) describePlainShare(plain *dossier.Shares) {
	if plain == nil {
		return
	}
	s.list(plain.Finding, s.verdict.Layer, s.question+"_"+plainName(s.design.Behaviour), "The same share, in {plain}")
	s.remark(phrase.Capital(s.question)+" in {plain}", plain.Finding, "Of a gap of %s in {plain}, the share is %s.",
		s.points(plain.Result.Gap), hedged(plain.Rows[0], s.Level.Ratio))
}
