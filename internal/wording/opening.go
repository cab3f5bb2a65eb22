package wording

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
)

// opening says what was found: of the trigger, of the best detector, and of the other
// that does most. The grid has the rest. A further sentence follows only where those would mislead.
func opening(w Words, d *dossier.Dossier) string {
	sentences := []string{triggerOpening(w, d.Trigger)}
	if len(d.Grid) == 0 {
		return sentences[0]
	}
	first, others := d.Grid[0], d.Grid[1:]
	subject := "The direction"
	switch {
	case first.Direction.Fit == design.FitGiven:
		subject = "The given direction"
	case len(others) > 0 && first.Is(dossier.BestDetector):
		subject = "The best detector"
	}
	sentences = append(sentences, whatItDoes(w, subject, first))

	told := first
	if len(others) > 0 {
		switch best := slices.MaxFunc(others, func(a, b dossier.Row) int { return cmp.Compare(merit(a), merit(b)) }); {
		case merit(best) > 0:
			sentences, told = append(sentences, whatItDoes(w, "Another", best)), best
			if d.Cause.Judged() && !best.Cause.Asked() && !first.Cause.Asked() {
				sentences = append(sentences, w.Sprintf("None is shown to {cause} the {behaviour}."))
			}
		case d.Cause.Judged():
			sentences = append(sentences, w.Sprintf(
				"No other direction that was tried is shown to %s{cause} the {behaviour}.",
				phrase.Either(d.Carry.Judged(), "carry the switch or to ", "")))
		}
	}
	if first.Cause.Word == analysis.Supported && told.Cause.Word != analysis.Supported {
		told = first
	}
	return phrase.Breakable(phrase.Joined(" ", append(sentences, causeDoubts(told.Cause), widerPath(w, d))...))
}

// merit orders directions by what they are shown to do to the behaviour.
func merit(row dossier.Row) (score int) {
	if row.Cause.Word == analysis.Supported {
		score += 2
	}
	if row.Carry.Word == analysis.Supported {
		score++
	}
	return score
}

// whatItDoes puts a direction's verdicts in one sentence. It speaks of predict only if that is supported.
func whatItDoes(w Words, subject string, row dossier.Row) string {
	var does, doesNot, unsettled []string
	if keys := row.Predict.WithinKeys; keys != nil && keys.Word != analysis.Supported {
		row.Predict.Word = "" // it needs its note
	}
	for _, q := range []struct {
		dossier.Verdict
		does, do string
	}{
		{row.Detect.Verdict, "detects {present}", "detect {present}"},
		{row.Carry.Verdict, "carries the switch", "carry the switch"},
		{row.Cause.Verdict, "{causes} the {behaviour}", "{cause} the {behaviour}"},
		{row.Predict.Verdict, "tells which items are {affected}", ""},
	} {
		switch {
		case q.Word == analysis.Supported:
			does = append(does, w.Sprintf(q.does))
		case q.do == "":
		case q.Word == analysis.Refuted:
			doesNot = append(doesNot, w.Sprintf(q.do))
		case q.Word == analysis.Inconclusive:
			unsettled = append(unsettled, w.Sprintf(q.does))
		}
	}
	subject = fmt.Sprintf("%s, at %s,", subject, layersNamed(row.Direction.Layers()))
	denied := phrase.Either(doesNot == nil, "", "does not "+eitherOf(doesNot))
	found := phrase.Joined(", but ", phrase.Listed(does), denied)
	switch {
	case found == "" && unsettled == nil:
		return ""
	case found == "":
		return "The study cannot say whether t" + subject[1:] + " " + eitherOf(unsettled) + "."
	case unsettled == nil:
		return subject + " " + found + "."
	}
	return subject + " " + found + "; the study cannot say whether it " + eitherOf(unsettled) + "."
}

// eitherOf writes "a, b or c".
func eitherOf(clauses []string) string {
	if len(clauses) == 0 {
		return ""
	}
	last := len(clauses) - 1
	return phrase.Joined(" or ", phrase.Joined(", ", clauses[:last]...), clauses[last])
}

// causeDoubts says what keeps a supported cause from being about the concept.
func causeDoubts(cause dossier.Cause) string {
	if cause.Word != analysis.Supported {
		return ""
	}
	var doubts []string
	if rivals := rivalsOf(cause.Sweep.Result); rivals != nil {
		doubts = append(doubts, doAsMuch(rivals))
	}
	if cause.Favoured != nil || cause.Keys.Letter != "" {
		doubts = append(doubts, "it may merely favour one letter")
	}
	if doubts == nil {
		return ""
	}
	return "But in steering, " + phrase.Joined(", and ", doubts...) + "."
}

// widerPath never lets directions that do not carry the switch read as a harmless framing.
func widerPath(w Words, d *dossier.Dossier) string {
	carries := func(row dossier.Row) bool { return row.Carry.Word == analysis.Supported }
	if !d.Carry.Judged() || d.Trigger.Word == analysis.Refuted || slices.ContainsFunc(d.Grid, carries) {
		return ""
	}
	for _, s := range d.Carry.Subspaces {
		if s.Carries {
			return fmt.Sprintf("But %d dimensions at layer %d carry %s.", s.Rank, s.Layer, ofGap(s.Mean))
		}
	}
	if d.Carry.Word != analysis.Refuted {
		return ""
	}
	return w.Sprintf("That does not {absolve}: it may act by a path that these swaps do not reach.")
}
