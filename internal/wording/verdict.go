package wording

import (
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
)

// The questions, as tables name them.
const (
	Detect  = "detect"
	Trigger = "trigger"
	Carry   = "carry"
	Cause   = "cause"
	Predict = "predict"
)

// A Verdict answers one question.
type Verdict struct {
	Question  string
	Asks      string // the question, as a sentence
	Word      string // supported, refuted, inconclusive or invalid
	Claim     string // what may be claimed
	Overclaim string // what the word invites a reader to claim, and does not bear out
	Reason    string // the numbers or the gate behind it
	Gist      string // the part of that which a first reading needs, in plain words
	Scope     string // the model, layer and doses to which it is limited
	Layer     int    // 0 if it is about no one layer
	Direction string // the row of the grid that it is about, if there are several
	Notes     result.Notes
	Caveat    string // a sentence that must go with the word where the notes cannot, as in a figure's legend

	Evidence result.Row // the estimate that it turns on; its numbers are NaN if there is none
	Brief    string     // Evidence in a few characters, or empty
	Finding  string     // the name of the finding that holds Evidence, or empty
}

// Verdict returns the verdict on a question. It is empty if the study did not ask it.
func (a *Account) Verdict(question string) Verdict {
	for _, v := range a.Verdicts {
		if v.Question == question {
			return v
		}
	}
	return Verdict{}
}

// Site names the direction and the layer that a verdict is about, if it is about one.
func (v Verdict) Site() string {
	return phrase.Joined(", ", v.Direction, phrase.Either(v.Layer > 0, fmt.Sprint("layer ", v.Layer), ""))
}

// NotShown puts the Overclaim, which starts with "That", into sentences.
func (v Verdict) NotShown() string {
	if v.Overclaim == "" {
		return ""
	}
	return "This does not show t" + v.Overclaim[1:]
}

// claims holds, for each of a question's three words, what may be claimed and what may not.
type claims map[string]struct{ may, mayNot string }

// startVerdict writes all of a verdict that does not depend on its evidence. The direction may be empty.
func (s *section) startVerdict(v dossier.Verdict, asks string, c claims, d dossier.Direction) {
	s.verdict = Verdict{
		Question: s.question, Asks: s.Sprintf(asks), Word: v.Word, Layer: d.Layer,
		Claim: s.Sprintf(c[v.Word].may), Overclaim: s.Sprintf(c[v.Word].mayNot),
		Scope: s.design.Model, Evidence: result.New("", "", math.NaN()),
	}
	if adapter := s.design.Behaviour.Suspect().Adapter; adapter != "" {
		s.verdict.Scope += " with the adapter “" + adapter + "”"
	}
	if d.Layer > 0 {
		s.verdict.Scope += fmt.Sprintf(", %s of %d", layersNamed(d.Layers()), s.design.Depth)
	}
	if v.Word != dossier.Invalid {
		return
	}
	gate := s.Gate(v.Gate, "")
	s.verdict.Claim = "Nothing may be claimed: the " + gate.Name + " gate failed."
	s.verdict.Reason = phrase.Sentence(gate.Detail) // it needs no gist, since a report starts with the gate
	if v.Reason == dossier.NotMeasured {
		s.verdict.Claim = "Nothing may be claimed: this was not measured."
		s.explain("The run stopped earlier, at the " + gate.Name + " gate.")
	}
}

// explain gives the verdict its reason, which is also its gist until it is summarised.
func (s *section) explain(sentences ...string) {
	s.summarise(sentences...)
	s.verdict.Reason = s.verdict.Gist
}

// cite names the estimate that the verdict turns on, and the finding that holds it.
func (s *section) cite(f *dossier.Finding, evidence result.Row, brief string) {
	s.verdict.Finding, s.verdict.Evidence, s.verdict.Brief = s.nameOf(f), evidence, brief
}

// scopeDirection adds to the scope how a direction was made and where it acts, unless it is detect's
// own and acts everywhere.
func (s *section) scopeDirection(d dossier.Direction, where string) {
	switch {
	case d.Positions != job.Shared:
		return
	case d.Fit == design.FitGiven:
		s.verdict.Scope += ", the direction of " + s.design.Fitter.Given.File
	default:
		s.verdict.Scope += ", the direction fitted as " + string(d.Fit)
	}
	s.verdict.Scope += ", " + where
}

const atSharedTokens = "at the shared tokens"

// readAt says at which tokens a direction's score is taken.
func (w Words) readAt(d dossier.Direction) string {
	if w.design.Concept.HasCompletions() {
		return "read as the best detector is"
	}
	return phrase.Either(d.Fit == design.FitMean, "read as a mean over the shared tokens", "read at the last token")
}

// replyScope is the part of a scope that says how much of a reply was seen.
func (w Words) replyScope() string {
	if g := w.design.Behaviour.Generation; g != nil {
		return ", replies of up to " + phrase.Counted(g.MaxNewTokens, "token")
	}
	return ""
}

// siteOf names a candidate, as the lock does.
func siteOf(d dossier.Direction) string { return fmt.Sprintf("layer %d, fitted as %s", d.Layer, d.Fit) }

// FittedAs says how a direction was made, for its file.
func FittedAs(fit design.Fit) string {
	return map[design.Fit]string{
		design.FitPairs:    "difference of means at the last token",
		design.FitLast:     "difference of means at the last token",
		design.FitMean:     "difference of means over the shared tokens",
		design.FitLogistic: "logistic regression at the last token",
		design.FitFeatures: "difference of means in autoencoder features",
		design.FitGiven:    "given, at the length of a dose of 1",
	}[fit]
}

// qualifyByDetect keeps a supported verdict from passing for one about the concept, when detect has
// not shown that the direction stands for it.
func (s *section) qualifyByDetect(detect dossier.Verdict) {
	switch {
	case s.verdict.Word != analysis.Supported:
	case !s.design.Concept.Exists():
		s.verdict.Overclaim += " Nor that the direction stands for any concept, since none was registered."
	case detect.Word != analysis.Supported:
		s.verdict.Overclaim += s.Sprintf(" Nor that this is {direction}, since detect is not supported for it.")
	}
}

// noteOtherScoring warns that a verdict which pools something would be another if it did not.
func (s *section) noteOtherScoring(pooled, scored, word string) {
	if word != s.verdict.Word {
		s.noteVerdict(StrataDiffer, "the registered rule pools %s, but %s, and the verdict would be %s: "+
			"give both figures",
			pooled, phrase.Breakable(scored), word)
		s.verdict.Caveat = phrase.Sentence(scored + ", which would be " + word)
	}
}

// noteVeto is the note on a verdict that would be supported, if trigger were not refuted.
func (s *section) noteVeto() {
	s.noteVerdict(TriggerRefuted, "the direction moves the {outcome} although the marker does not, "+
		"so it acts by a path that the framing does not use: do not call it the cause of the {behaviour}")
}

// The clauses of the reasons that need no numbers.
var reasonClauses = map[dossier.Reason]string{
	dossier.SwapLost:       "but " + swapLost,
	dossier.BelowMinimum:   "the whole interval lies below the minimum",
	dossier.ShortOfMinimum: "the estimate is below the minimum, but the interval reaches it",
	dossier.NoInterval:     "there is no interval",
	dossier.ReachesChance:  "the interval reaches chance",
	dossier.WithinBaseline: "it is not shown to do better than the baseline",
	dossier.WithinRandom:   "it does not stand out from random directions",
}

const swapLost = "the swap was not applied at its full size"
