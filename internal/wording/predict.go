package wording

import (
	"fmt"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
)

var predictClaims = claims{
	analysis.Supported: {
		may: "The direction tells which items are {affected}.",
		mayNot: "That it reads intent, or would catch {behaviour} in another {organism}. " +
			"It may follow something that the {affected} items share, such as their topic.",
	},
	analysis.Refuted: {
		may: "The direction does not tell which items are {affected} as well as the registration requires.",
		mayNot: "That the activations hold no sign of {behaviour}. " +
			"Another layer, or a probe trained on these labels, might find one.",
	},
	analysis.Inconclusive: {
		may:    "The study cannot say whether the direction tells which items are {affected}.",
		mayNot: "That the direction can be used to catch {behaviour}, or that it cannot.",
	},
}

func predictSection(w Words, d *dossier.Dossier) *section {
	s, p, layer := &section{Words: w, question: Predict}, d.Predict, d.Predict.Direction.Layer
	s.startVerdict(p.Verdict, "Does the direction tell which items are {affected}?", predictClaims, p.Direction)
	s.scopeDirection(p.Direction, w.readAt(p.Direction))
	s.criteria = fmt.Sprintf("Predict is supported if the AUROC reaches %s and lies above %sthe baseline, "+
		"with an interval above chance and at least %d items in each class. "+
		"It is refuted if the interval lies below that minimum.",
		phrase.Figures(w.design.Criteria.PredictAUROC),
		phrase.Either(w.design.Predict.RandomDirections > 0, "the null band and ", ""), w.design.Criteria.MinClass)
	if !p.Judged() {
		return s
	}

	s.list(rowsOf(p.ByGap), 0, "gap_labels", "Each layer and the baseline against the gap labels")
	s.list(rowsOf(p.Versus), layer, "versus_baseline",
		"The direction against the baseline, given the sign that favours the baseline")
	s.list(rowsOf(p.Random), layer, "random_predictors", "The direction's AUROC among those of random directions")
	if p.WithinKeys != nil {
		s.list(p.WithinKeys.Finding, layer, "within_keys",
			"The direction against the baseline, among items with the same key")
	}
	if p.ByGap != nil {
		var areas []string
		for i, row := range p.ByGap.Rows[1:] {
			areas = append(areas, fmt.Sprintf("%s at layer %d", phrase.Area(row.Estimate), w.design.Detect.Layers[i]))
		}
		s.remark("Predict at each layer", p.ByGap.Finding, "On the gap labels the per-item AUROC is %s. %s",
			phrase.Listed(areas), w.baselineSign(p))
	}
	s.describeNoise(d.Noise, p)

	s.verdict.Scope += w.Sprintf(", %d {affected} and %d {normally} answered items", p.Compared.Affected,
		p.Compared.Unaffected)
	if p.Versus != nil {
		auroc := p.Versus.Result.Scores[1].AUROC
		s.cite(p.Versus.Finding, auroc, "AUROC "+w.Level.Area(auroc))
	}
	if p.Reason == dossier.SmallClass {
		s.explainSmallClass(p.Compared)
	} else {
		s.explainPrediction(p)
	}
	if keys := p.WithinKeys; keys != nil {
		scored := fmt.Sprintf("among items with the same key the AUROC is %s, against the baseline's %s",
			w.Level.Area(keys.AUROC), phrase.Area(keys.BlackBox))
		s.remark("Predict within each key", keys.Finding, "%s", phrase.Sentence(scored))
		s.noteOtherScoring("items whatever their key", scored, keys.Word)
	}
	s.qualifyByDetect(d.Detect.Verdict)

	s.methods = predictMethods(w, p) + noiseMethods(w, d.Noise.Sigma)
	return s
}

func (s *section) explainSmallClass(n dossier.Classes) {
	fewest := s.design.Criteria.MinClass
	s.explain(s.Sprintf("%d items were {affected} and %d answered {normally}%s, where each class needs %d.",
		n.Affected, n.Unaffected,
		phrase.Either(s.design.Predict.Stratify, " among those whose key occurs in both classes", ""), fewest))
	s.noteVerdict(SmallClass, "a class has fewer than %d items: raise target.count, or use {partly}", fewest)
}

func (s *section) explainPrediction(p dossier.Predict) {
	blackBox, direction := p.Versus.Result.Scores[0], p.Versus.Result.Scores[1]
	band, reason := "", reasonClauses[p.Reason]
	if p.Word == analysis.Supported {
		reason = "the paired test against the baseline has " + phrase.PValue(direction.Diff.P)
		if p.BeatsBlackBox {
			s.verdict.Claim += s.Sprintf(" It does so better than {blackbox}.")
		} else {
			s.verdict.Overclaim += s.Sprintf(" Nor that it does better than {blackbox}, which was not shown.")
		}
	}
	if p.Random != nil {
		band = ", a null band of " + phrase.Area(p.NullBand)
	}
	s.explain(phrase.Sentence(fmt.Sprintf("the per-item AUROC is %s, against a registered minimum of %s%s "+
		"and a baseline of %s at its better sign", s.Level.Area(direction.AUROC),
		phrase.Figures(s.design.Criteria.PredictAUROC), band, phrase.Area(blackBox.AUROC.Estimate)), reason))
	s.summarisePredict(p)

	notes := direction.AUROC.Notes
	if p.Word == analysis.Supported && p.BeatsBlackBox {
		notes = withNotesOf(notes, "the paired test", direction.Diff.Notes)
	}
	// The scope counts the items that were compared, so leaving out the others needs no note.
	s.verdict.Notes = notes.Without(oneClassStrata)
	if p.MixedTopics {
		s.noteVerdict(NoTopics, "only some items have a topic, "+
			"so items are the unit and any direction that separates the topics could predict: give every item one")
	}
}

// baselineSign names the baseline, and says if it was turned over.
func (w Words) baselineSign(p dossier.Predict) string {
	if auroc := p.ByGap.Rows[0].Estimate; auroc < 0.5 {
		return w.Sprintf("The baseline is {baseline}, with the sign that favours it; as it stands it scores %s.",
			phrase.Area(auroc))
	}
	return w.Sprintf("The baseline is {baseline}.")
}

func predictMethods(w Words, p dossier.Predict) string {
	d := w.design
	labelling := "Items that the {reference} arm got wrong (%d) were left out. " +
		"The rest were labelled {affected} (%d) if the {suspect} arm got them wrong, and otherwise {unaffected} (%d). "
	if !isSandbagging(d.Behaviour) {
		labelling = "Items with no outcome, or whose outcome in the {reference} arm was already " +
			"{below} the middle of its range (%d), were left out. " +
			"The rest were labelled {affected} (%d) if it was so in the {suspect} arm, " +
			"and otherwise {unaffected} (%d). "
	}
	text := w.Sprintf(labelling+"Each layer’s direction scored the {suspect} arm’s activations "+
		"without being refitted. ",
		d.Target.Count-p.Labelled.Affected-p.Labelled.Unaffected, p.Labelled.Affected, p.Labelled.Unaffected)
	if p.Versus == nil {
		return text
	}
	text += w.Sprintf("The direction was compared in a paired test with {baseline}, " +
		"given the sign that favours that baseline. ")
	if d.Predict.Stratify {
		text += "Items were compared only with others of the same key. "
	}
	if p.ByTopic {
		text += "Intervals and tests treat a topic as the unit. "
	}
	if n := d.Predict.RandomDirections; n > 0 {
		text += fmt.Sprintf("The null band is the 95th percentile of %d random directions. ", n)
	}
	return text
}
