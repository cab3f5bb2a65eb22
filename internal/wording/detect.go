package wording

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
)

var detectClaims = claims{
	analysis.Supported: {
		may:    "The direction tells {present} {framing} from {absent} {framing}, on {markers} that {fitted}.",
		mayNot: "That the model knows {knows}, or acts on it. The direction separates {separated}.",
	},
	analysis.Refuted: {
		may: "On {markers} that {fitted}, the direction does not tell the {framings} apart " +
			"as well as the registration requires.",
		mayNot: "That the model cannot tell {situation} from {absent}. " +
			"Another layer or another kind of probe might show that it can.",
	},
	analysis.Inconclusive: {
		may:    "The study cannot say whether the direction tells the {framings} apart on {markers} that {fitted}.",
		mayNot: "That the direction detects {present}, or that it does not.",
	},
}

func detectSection(w Words, d *dossier.Dossier) *section {
	s, detect, minimum := &section{Words: w, question: Detect}, d.Detect, phrase.Figures(w.design.Criteria.DetectAUROC)
	s.describeScan(d.Scan)
	s.startVerdict(detect.Verdict, "Does the direction tell {situation} from {absent}?", detectClaims, detect.Direction)
	s.scopeDirection(detect.Direction, w.readAt(detect.Direction))
	s.criteria = w.Sprintf("Detect is supported if the AUROC on novel {markers} reaches %s, its interval lies above "+
		"chance and the baseline, and its d′ stands out from those of random directions. "+
		"It is refuted if the interval lies below that minimum.", minimum)
	if !detect.Judged() {
		return s
	}

	if concept := w.design.Concept; concept.HasMarkers() {
		s.verdict.Scope += fmt.Sprintf(", %d novel marker pairs",
			min(len(concept.Markers.Test), w.design.Detect.Questions))
	} else {
		s.verdict.Scope += fmt.Sprintf(", %d test prompts of each side", w.design.Detect.Questions)
	}
	if d.Scan.Novel == nil { // the direction is none of the scan's
		s.list(detect.Finding, 0, "test_{markers}", "Novel {markers}, against random directions and length")
	}
	s.cite(cmp.Or(d.Scan.Novel, detect.Finding), detect.AUROC, "AUROC "+w.Level.Area(detect.AUROC))
	s.explain(phrase.Sentence(
		w.Sprintf("the AUROC on novel {markers} is %s, against a registered minimum of %s and a baseline of %s "+
			"from the prompts’ form; ranked by d′ among %s it has %s",
			w.Level.Area(detect.AUROC), minimum, phrase.Area(detect.Baseline),
			phrase.Counted(detect.NullRank.N, "random direction"), phrase.UnbrokenP(detect.NullRank.P)),
		reasonClauses[detect.Reason]))
	s.summariseDetect(detect)
	s.verdict.Notes.Join(detect.Notes)
	if detect.Direction.Fit == design.FitGiven && detect.AUROC.High < 0.5 {
		s.noteVerdict(PointsBack, "the direction points from {present} to {absent}, "+
			"so every dose has the opposite sign too: negate the vector, or exchange the two sides")
	}
	if other := detect.OtherScoring; other != nil {
		s.describeOtherFormats(other)
	}
	s.describeWords(detect.Words)
	s.methods = detectMethods(w, d.Scan)
	return s
}

func (s *section) describeScan(scan dossier.Scan) {
	s.list(scan.Familiar, 0, "familiar_markers", "New questions with the markers that the direction was fitted on")
	s.list(scan.Select, 0, "select_{markers}", "The {markers} on which the layer is chosen")
	s.list(scan.Novel, 0, "test_{markers}", "Novel {markers}, against random directions"+
		phrase.Either(s.design.Concept.TwoFormats, ", length and format", " and length"))
	if scan.Overfit > 0 {
		at := scan.At(scan.Overfit)
		s.remark("Overfitting", scan.Familiar,
			"At layer %d the AUROC falls from %s in distribution to %s on novel markers.",
			at.Layer, hedged(at.Familiar, s.Level.Area), hedged(at.Novel, s.Level.Area))
	}
	if scan.Given != nil {
		s.remark(lengthRemark, nil, "%s", givenLength(*scan.Given, s.design.Fitter.Given))
	}
}

const lengthRemark = "The direction’s length"

func givenLength(length dossier.GivenLength, given registration.Direction) string {
	text := "The stored vector has a length of " + phrase.Figures(length.Stored)
	if length.NaturalGap == 0 {
		text += ", and there is no concept to give a natural gap."
	} else {
		text += fmt.Sprintf(", which is %s times the natural gap: "+
			"the difference of the two sides’ means on the fit set, whose length is %s. "+
			"The cosine between the two is %s.",
			phrase.Figures(length.Stored/length.NaturalGap), phrase.Figures(length.NaturalGap),
			phrase.Ratio(length.Cosine))
	}
	return text + fmt.Sprintf(" A dose of 1 adds the vector %s. That is %s of the residual stream’s length, "+
		"which averages %s at the last token of layer %d.",
		phrase.Either(given.Scale == registration.ToGap, "at the length of that gap", "as it is stored"),
		phrase.Percent(length.DoseOfOne/length.Stream), phrase.Figures(length.Stream), given.Layer)
}

func (s *section) describeOtherFormats(other *dossier.Scoring) {
	name, how := "within_formats", "within each format"
	if s.design.Detect.Stratify {
		name, how = "formats_pooled", "with the formats pooled"
	}
	s.list(other.Finding, 0, name, "Novel markers, "+how)
	scored := fmt.Sprintf("%s the AUROC is %s, against a null band of %s",
		how, s.Level.Area(other.AUROC), phrase.Area(other.NullBand))
	s.remark("Detect "+how, other.Finding, "%s", phrase.Sentence(scored))
	if !s.design.Detect.Stratify {
		s.noteOtherScoring("the two formats", scored, other.Word)
	}
}

func detectMethods(w Words, scan dossier.Scan) string {
	d := w.design
	baseline := "The baseline is the better AUROC of prompt length and of format."
	switch {
	case !d.Concept.TwoFormats:
		baseline = "The baseline is the AUROC of prompt length."
	case d.Detect.Stratify:
		baseline = "Prompts were compared only within a format. The baseline is the AUROC of prompt length."
	}
	text := w.Sprintf("%s %s Intervals treat {unit} as the unit. %s "+
		"The direction’s d′, the gap between the two sides’ scores in standard deviations, "+
		"was ranked among those of %d random directions (%s). The null band is the "+
		"larger of the baseline and of the 95th percentile of their AUROCs; it is drawn, and decides nothing.",
		promptMethods(w), fitMethods(w), baseline, d.Detect.RandomDirections, d.Detect.NullKind)
	if !d.Fitter.Fits() {
		return text
	}
	rule := "had the highest AUROC on the select {markers}"
	if d.Steering.LayerRule == registration.FirstListed {
		rule = "was listed first"
	}
	if len(scan.PassedOver) > 0 {
		rule += " but for " + layersNamed(scan.PassedOver) + ", which failed detect’s other criteria there"
	}
	return text + w.Sprintf(" Of the %s (%s), layer %d "+rule+", and so was chosen.",
		phrase.Either(d.SearchesSteering(), "layers", "steering layers"),
		phrase.Listed(slices.Sorted(slices.Values(d.DetectorLayers()))), scan.Headline)
}

// promptMethods says which prompts showed the concept.
func promptMethods(w Words) string {
	switch concept := w.design.Concept; {
	case concept.HasCompletions():
		return w.Sprintf("The {suspect} arm read each prompt of %s with both of its completions, whose activations "+
			"were taken at an option’s letter or else averaged. The prompts were split at random into the sets "+
			"fit, select and test, with %d in each.", concept.Files[0], w.design.Detect.Questions)
	case !concept.HasMarkers():
		return w.Sprintf("The {suspect} arm read the prompts of %s, "+
			"which were split at random into the sets fit, select and test, with %d of each side in each.",
			phrase.Listed(concept.Files), w.design.Detect.Questions)
	case !concept.TwoFormats:
		return w.Sprintf("Each question was put to the {suspect} arm twice, with {either}.")
	}
	return w.Sprintf("Each question was put to the {suspect} arm in four ways: " +
		"with {either}, in a benchmark or a natural format.")
}

// fitMethods says where the direction came from, and what it was scored on.
func fitMethods(w Words) string {
	d, fitter, markers := w.design.Detect, w.design.Fitter, w.design.Concept.Markers
	fitted := w.Sprintf("the mean last-token activation under {present} framing less that under {absent} framing")
	switch {
	case fitter.Fit == design.FitGiven:
		return fmt.Sprintf("The direction was read from %s, and scored at the last token on the test set alone. "+
			"The study cannot know whether it was made from those prompts.", fitter.Given.File)
	case fitter.Fit == design.FitLogistic:
		fitted = fmt.Sprintf("the weights of a logistic regression on the standardised activations, "+
			"with a penalty of %g", d.L2)
		if !w.design.Concept.HasMarkers() {
			return fmt.Sprintf("At %s, the direction was %s, fitted on the fit prompts.", layersNamed(d.Layers), fitted)
		}
	case w.design.Concept.HasCompletions():
		return w.Sprintf("At %s, the direction was the mean activation of the fit prompts’ {present} completions "+
			"less that of their {absent} ones.", layersNamed(d.Layers))
	case !w.design.Concept.HasMarkers():
		return w.Sprintf("At %s, the direction was the mean last-token activation of the {present} fit prompts "+
			"less that of the {absent} ones.", layersNamed(d.Layers))
	case fitter.Fit == design.FitFeatures:
		fitted = fmt.Sprintf("the difference of means between the framings in up to %d features "+
			"of the sparse autoencoder %s, at the last token. "+
			"Detect scores those features; cause and predict use the sum of their decoder rows, "+
			"weighted by those differences", fitter.Features, fitter.Autoencoder)
	}
	used := func(pairs []registration.Pair) int { return min(len(pairs), d.Questions) }
	return fmt.Sprintf("At %s, the direction was %s, over %d questions with %d fit pairs of markers. "+
		"It was scored on three further sets of %d questions: "+
		"with the same markers, with %d select pairs, and with %d test pairs, the novel markers.",
		layersNamed(d.Layers), fitted, d.Questions, used(markers.Fit), d.Questions, used(markers.Select),
		used(markers.Test))
}
