package wording

import (
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
)

// baselineSection says what the arms do when they are left alone. It has no verdict.
func baselineSection(w Words, d *dossier.Dossier) *section {
	s, b := &section{Words: w, question: w.Sprintf("{arms}")}, d.Baseline
	for role, answer := range b.Collapsed {
		if answer != nil {
			s.noteStudy(Collapsed, "the %s arm answers %s to %s of the items, "+
				"so which it gets right says more about the keys than about the model: "+
				"read its per-item results with care, or change its prompt or adapter",
				w.design.Behaviour.Arms[role].Name, answer.Letter, phrase.Percent(answer.Share))
		}
	}
	if key := b.LopsidedKeys; key != nil {
		s.noteStudy(LopsidedKeys, "%s is the key of %s of the items, "+
			"so a direction that merely favours that letter would move the outcome: "+
			"put the options in a random order", key.Letter, phrase.Percent(key.Share))
	}
	if b.CutOff > 0 {
		s.noteStudy(CutOff, "%s of the unsteered replies reach the limit of %s, "+
			"so the outcome is that of their beginning: "+
			"raise generation.max_new_tokens if the behaviour can come later",
			phrase.Percent(b.CutOff), phrase.Counted(w.design.Behaviour.Generation.MaxNewTokens, "token"))
	}
	s.describeFurther(b.Also)
	if b.Gap == nil {
		return s
	}
	s.list(b.Gap.Finding, 0, "gap", phrase.Capital(w.Sprintf("{plain} of the two arms")))
	chance, gap := "", b.Gap.Result
	if w.design.Behaviour.HidesAbility {
		chance = " Chance is " + phrase.Percent(b.Chance) + "."
	}
	s.remark("{botharms}", b.Gap.Finding,
		"Unsteered, the {reference} arm scores %s and the {suspect} arm %s, a difference of %s.%s",
		phrase.Percent(gap.Means[design.Reference].Estimate), phrase.Percent(gap.Means[design.Suspect].Estimate),
		w.points(gap.Diff), chance)
	return s
}
