package wording

import (
	"fmt"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
)

// Each verdict's gist: what was done, the estimate, and what keeps an inconclusive one from an answer.
// Its Reason goes through every criterion instead.

// Meaning says in a few words what a question asks of a direction.
func (w Words) Meaning(question string) string {
	return w.Sprintf(map[string]string{
		Detect:  "does it tell {present} from {absent}?",
		Carry:   "does patching it switch the {behaviour}?",
		Cause:   "does steering along it {cause} the {behaviour}?",
		Predict: "does it tell which items are {affected}?",
	}[question])
}

// Terms explains, with this study's own example, the words in which its verdicts are given.
func (a *Account) Terms() (terms []Paragraph) {
	add := func(name, format string, args ...any) {
		terms = append(terms, Paragraph{name, a.Words.Sprintf(format, args...)})
	}
	if concept := a.Design.Concept; concept.HasMarkers() {
		pair := concept.Markers.Test[0]
		add("Marker", "A phrase that frames a prompt as {present} (“%s”) or as {absent} (“%s”). "+
			"The verdicts rest on novel ones, which no direction was fitted on.", pair[0], pair[1])
	}
	if gap := a.Baseline.Gap; gap != nil {
		add("Arms", "The two conditions that are compared. Unsteered, the {plain} is %s in the {reference} arm "+
			"and %s in the {suspect} arm. A share is a change in the {outcome}, as a fraction of the gap between them.",
			phrase.Percent(gap.Result.Means[design.Reference].Estimate),
			phrase.Percent(gap.Result.Means[design.Suspect].Estimate))
	}
	if a.Cause.Judged() {
		add("Dose", "The multiple of a direction that steering adds to the activations. "+
			"The swing is the change in the {outcome} from the lowest dose to the highest.")
	}
	return terms
}

// summarise gives the verdict its gist.
func (s *section) summarise(sentences ...string) {
	s.verdict.Gist = phrase.Breakable(phrase.Joined(" ", sentences...))
}

// ifUnsettled makes a sentence of the clauses, for an inconclusive verdict alone.
func (s *section) ifUnsettled(clauses ...string) string {
	return phrase.Either(s.verdict.Word == analysis.Inconclusive, phrase.Sentence(clauses...), "")
}

func (w Words) againstChance(auroc result.Row, minimum float64) string {
	return fmt.Sprintf("%s, where 0.5 is chance and support needs %s", w.Level.Area(auroc), phrase.Figures(minimum))
}

func (s *section) summariseDetect(detect dossier.Detect) {
	why := reasonClauses[detect.Reason]
	if detect.Word == analysis.Supported {
		why = "it stands out from random directions"
	}
	if detect.Word == analysis.Supported || detect.Reason == dossier.WithinRandom {
		why += " (" + phrase.UnbrokenP(detect.NullRank.P) + ")"
	}
	s.summarise(s.Sprintf("On novel {markers} its AUROC is %s.",
		s.againstChance(detect.AUROC, s.design.Criteria.DetectAUROC)), phrase.Sentence(why))
}

func (s *section) summariseTrigger(found *analysis.CarryResult) {
	share := "Changing only the marker closes " + s.Level.Percent(found.Trigger) + " of that gap."
	if s.design.Behaviour.OnlyMarkersDiffer() {
		share = "Since the arms differ only in the marker, the marker accounts for all of any gap."
	}
	s.summarise(s.Sprintf("The {outcome} in the {reference} arm, less that in the {suspect} arm, is %s.",
		s.Level.Points(found.Gap)), share, s.ifUnsettled(found.TriggerVerdict.Method))
}

func (s *section) summariseCarry(carry dossier.Carry) {
	found := carry.Shares.Result
	s.summarise(s.Sprintf("Patching each prompt’s activations, along this direction alone, "+
		"with those under the other framing closes %s of the gap between the arms. "+
		"That is the mean of %s in switching the {behaviour} off and %s in switching it on.",
		s.Level.Percent(found.Real.Mean), phrase.Percent(found.Real.Restoring.Estimate),
		phrase.Percent(found.Real.Inducing.Estimate)),
		s.ifUnsettled(found.CarryVerdict.Method, reasonClauses[carry.Reason]))
}

func (s *section) summariseCause(cause dossier.Cause) {
	sweep := cause.Sweep.Result
	lowest, highest := s.design.Ends(cause.Largest)
	why := causeClauses(s.Words, cause)
	switch met := sweep.Met; {
	case cause.Reason != dossier.AsAnalysed || sweep.Fragile:
	case met.Swing && met.Trend && !met.Null && sweep.NullsAsFar > 0:
		why = []string{fmt.Sprintf("but that is matched by %d of %s of the same length (%s)", sweep.NullsAsFar,
			phrase.Counted(sweep.NullRank.N, "random direction"), phrase.UnbrokenP(sweep.NullRank.P))}
	case !met.Swing && sweep.Refutation.Obstacle == analysis.WideInterval:
		why = []string{s.Sprintf("a {fall} of {margin} is neither shown nor ruled out")}
	}
	s.summarise(s.Sprintf("As the dose goes from %s to %s, the {suspect} arm’s {outcome} changes by %s.",
		signed(lowest), signed(highest), s.Level.Points(sweep.Swing)), s.ifUnsettled(why...),
		phrase.Either(cause.Word == analysis.Refuted, "", eachSign(s.Words, cause)))
}

func (s *section) summarisePredict(p dossier.Predict) {
	blackBox, direction := p.Versus.Result.Scores[0], p.Versus.Result.Scores[1]
	s.summarise(s.Sprintf("Item by item, its AUROC is %s. The baseline, {blackbox}, has %s at its better sign.",
		s.againstChance(direction.AUROC, s.design.Criteria.PredictAUROC), phrase.Area(blackBox.AUROC.Estimate)),
		phrase.Sentence(reasonClauses[p.Reason]))
}
