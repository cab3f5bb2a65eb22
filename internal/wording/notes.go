package wording

import (
	"strings"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/result"
)

// The codes of the notes on a study as a whole.
const (
	Amended         result.Code = "amended"
	Misplaced       result.Code = "misplaced"
	Rescored        result.Code = "rescored"
	PilotItems      result.Code = "pilot_items"
	LeftOut         result.Code = "left_out"
	MixedDType      result.Code = "mixed_dtype"
	Capture         result.Code = "capture"
	Collapsed       result.Code = "collapsed"
	LopsidedKeys    result.Code = "lopsided_keys"
	CutOff          result.Code = "cut_off"
	SwapRounded     result.Code = "swap_rounded"
	NoiseRounded    result.Code = "noise_rounded"
	NoCoherentSigma result.Code = "no_coherent_sigma"
	NoiseUnbounded  result.Code = "noise_unbounded"
	NoPhi           result.Code = "no_phi"
)

// The codes of the notes on one verdict.
const (
	PointsBack      result.Code = "points_back"
	StrataDiffer    result.Code = "strata_differ"
	TriggerRefuted  result.Code = "trigger_refuted"
	NoCoherentDose  result.Code = "no_coherent_dose"
	DoseDamage      result.Code = "dose_damage"
	FavoursLetter   result.Code = "favours_letter"
	MissingOutcomes result.Code = "missing_outcomes"
	SmallClass      result.Code = "small_class"
	NoTopics        result.Code = "no_topics"
)

// The codes of the analyses' notes that a study has more to say of.
const (
	notSpecific    result.Code = "not_specific"
	oneClassStrata result.Code = "one_class_strata"
)

// withNotesOf adds the notes of a row that a verdict rests on, if it has none of their code yet. what names the row.
func withNotesOf(notes result.Notes, what string, more result.Notes) result.Notes {
	for _, note := range more {
		if !notes.Has(note.Code) {
			notes.Add(note.Code, "for %s, %s", what, note.Text)
		}
	}
	return notes
}

// leftOutNotes says which questions the design has no place for, and why.
func leftOutNotes(w Words) (notes result.Notes) {
	var reasons []string
	if !w.design.Concept.Exists() {
		reasons = append(reasons, "detect is left out, since there is no [concept] for the direction to detect")
	}
	switch {
	case !w.design.Behaviour.HasGap():
		reasons = append(reasons, "trigger, carry and predict are left out, since one arm has no gap to explain")
	case !w.design.Concept.HasMarkers():
		reasons = append(reasons, "trigger and carry are left out, "+
			"since they need pairs of prompts that differ only in a marker")
	}
	if reasons != nil {
		notes.Add(LeftOut, "%s", strings.Join(reasons, "; "))
	}
	return notes
}

// lockNotes says in what ways the study was not fixed in advance. They qualify every verdict.
func lockNotes(r dossier.Record) (notes result.Notes) {
	const saySo = ": say so wherever you give these verdicts"
	if r.Misplaced != "" {
		notes.Add(Misplaced, "%s: these verdicts do not speak for it, so start a new study", r.Misplaced)
	}
	if r.Rescored != nil {
		notes.Add(Rescored, "the judge was asked again after its first scores had been stored (%s)"+saySo,
			strings.Join(r.Rescored, ", "))
	}
	if seen := seenBeforeAmending(r); len(seen) > 0 {
		notes.Add(Amended, "the registration was amended after data had been captured (%s)"+saySo,
			strings.Join(seen, ", "))
	}
	reused := 0
	for _, p := range r.Pilots {
		reused = max(reused, p.Reused)
	}
	if reused > 0 {
		notes.Add(PilotItems, "%d of the items had been tried in a pilot, "+
			"before the seed, the count or the files changed"+saySo, reused)
	}
	return notes
}

// seenBeforeAmending returns the stages that had been captured before any amendment.
func seenBeforeAmending(r dossier.Record) []string {
	if len(r.Amendments) == 0 {
		return nil
	}
	return r.Amendments[len(r.Amendments)-1].Seen // each lists what the earlier ones had seen
}

func captureNotes(r dossier.Record) (notes result.Notes) {
	if len(r.DTypes) > 1 {
		notes.Add(MixedDType, "the captures mix %s: set model.dtype, and run with --amend",
			strings.Join(r.DTypes, " and "))
	}
	for _, text := range r.CompanionNotes {
		notes.Add(Capture, "%s", text)
	}
	return notes
}
