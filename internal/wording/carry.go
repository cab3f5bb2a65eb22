package wording

import (
	"fmt"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
)

var carryClaims = claims{
	analysis.Supported: {
		may:    "Swapping the two framings' coordinates along this one direction switches the {behaviour} off, and on.",
		mayNot: "That it is the only path, or that the same direction carries it at another layer.",
	},
	analysis.Refuted: {
		may: "Swapping along this direction closes little of the gap between the arms, " +
			"so it does not carry the {behaviour}.",
		mayNot: "That the framing {harmless}, which is trigger's question. " +
			"It may act through several directions together, or at a layer that was not tried.",
	},
	analysis.Inconclusive: {
		may:    "The study cannot say whether one direction carries the switch of the {behaviour}.",
		mayNot: "That one direction carries the switch, or that none does. It may carry a part.",
	},
}

func carrySection(w Words, d *dossier.Dossier) *section {
	s, carry, criteria := &section{Words: w, question: Carry}, d.Carry, w.design.Criteria
	s.list(d.SwapSearch.Finding, 0, "profile", "Each swap by layer, on the search items (exploratory)")
	s.startVerdict(carry.Verdict, "Does one direction carry that switch?", carryClaims, carry.Direction)
	s.scopeDirection(carry.Direction, atSharedTokens+w.replyScope())
	s.criteria = fmt.Sprintf("Carry is supported if the mean share of restoring and inducing reaches %s, "+
		"its interval lies above %[2]s and each way’s above 0, "+
		"it stands out from the same amounts written along random directions, and trigger is not refuted. "+
		"It is refuted if the interval lies below %[2]s.",
		phrase.Figures(criteria.Share), phrase.Figures(criteria.ShareFloor))
	if !carry.Judged() {
		return s
	}

	s.list(carry.Shares.Finding, carry.Direction.Layer, "swap",
		"The swap along the direction, beside any random directions, patch, and subspaces at their own best layers")
	layerOf := map[string]int{}
	for _, subspace := range carry.Subspaces {
		layerOf[subspace.Name] = subspace.Layer
	}
	s.findings[len(s.findings)-1].LayerOf = layerOf
	s.describePlainShare(carry.Plain)
	s.remarkWiderSwaps(carry)
	s.noteLostSwap(carry.Swap)

	found := carry.Shares.Result
	s.cite(carry.Shares.Finding, found.Real.Mean, "share "+w.Level.Ratio(found.Real.Mean))
	s.explain(phrase.Sentence(found.CarryVerdict.Method, reasonClauses[carry.Reason]),
		fmt.Sprintf("The share is %s, the mean of %s in restoring and %s in inducing.",
			w.Level.Ratio(found.Real.Mean), w.Level.Ratio(found.Real.Restoring), w.Level.Ratio(found.Real.Inducing)))
	s.summariseCarry(carry)
	s.verdict.Notes = found.CarryVerdict.Notes
	if len(found.NullShares) == 0 {
		s.verdict.Notes = withoutNotesOf(s.verdict.Notes, found.NullRank)
	}
	if carry.Reason == dossier.TriggerRefuted {
		s.noteVeto()
	}
	s.methods = carryMethods(w, carry)
	return s
}

func (s *section) noteLostSwap(swap dossier.Swap) {
	if swap.Lost {
		s.noteStudy(SwapRounded, "%s, so it can refute nothing: %s", swapLost, hookAdvice)
	}
}

// remarkWiderSwaps reports the subspaces and the patch.
func (s *section) remarkWiderSwaps(carry dossier.Carry) {
	closes := func(shares analysis.Shares) string {
		return fmt.Sprintf("closes a share of %s of the gap: %s in restoring and %s in inducing",
			hedged(shares.Mean, s.Level.Ratio), phrase.Ratio(shares.Restoring.Estimate),
			phrase.Ratio(shares.Inducing.Estimate))
	}
	for _, subspace := range carry.Subspaces {
		s.remark(fmt.Sprint("A subspace of rank ", subspace.Rank), carry.Shares.Finding,
			"At layer %d, where it did best on the search items, it %s. It has no random controls, "+
				"and decides nothing.",
			subspace.Layer, closes(subspace.Shares))
	}
	s.remark("Patching the whole layer", carry.Shares.Finding,
		"Swapping the whole of layer %d at the shared tokens %s.",
		carry.Direction.Layer, closes(carry.Patch))
}

func carryMethods(w Words, carry dossier.Carry) string {
	const subspaces = " A subspace of rank k is the mean difference over the shared tokens, " +
		"and the k − 1 leading singular vectors of what is left of the differences."
	d, chosen := w.design, carry.Direction
	choice := fmt.Sprintf("Directions were the mean difference between such prompts on %d fit questions, "+
		"at the last token (last) or over all shared tokens (mean). "+
		"Of those at %s, the one at %s, closed the largest share on %d search items with the select markers."+
		subspaces,
		d.Detect.Questions, layersNamed(d.Carry.Layers), siteOf(chosen), d.Search.Items)
	switch chosen.Fit {
	case design.FitFeatures:
		choice = "The direction was the one that detect built from the autoencoder." + subspaces
	case design.FitGiven:
		choice = "The direction was the given one, and nothing was searched."
	}
	controls := "the controls wrote the swap’s own amounts along each of " +
		phrase.Counted(d.Carry.RandomDirections, "random direction")
	return w.Sprintf("Each item was put to the {suspect} arm with both markers of a pair, "+
		"and each prompt took the other’s coordinate along the direction, at the tokens that they share from the end. "+
		"Restoring is the {suspect} arm’s prompt and inducing the other. %s %s",
		choice, phrase.Sentence(phrase.Either(carry.Spared, sparedControls, controls)))
}
