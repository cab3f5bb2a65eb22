package wording

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/figure"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
)

// The legends of a report's panels. A figure holds no sentence, and travels without the notes, so each
// legend also gives the panel's result and what qualifies it. Call one only if its panel is drawn.

// DepthLegend is that of a comparison of studies.
const DepthLegend = "How well each layer’s direction tells the two sides of its study’s concept " +
	"apart on new questions, with the markers that it was fitted on (in distribution) and with novel ones. " +
	bandLegend + "A layer overfits to its markers if it scores high in distribution and low on novel ones."

const bandLegend = "The null band reaches the best AUROC of random directions (their 95th percentile) " +
	"and of the prompts’ length or format. "

// DivergenceLegend is that of the KL divergence by dose.
const DivergenceLegend = "How far each dose moves the next token on harmless prompts: " +
	"the mean KL divergence from the untouched model, in the arm where it is larger."

// DetectLegend is that of each layer's AUROC on the concept.
func (a *Account) DetectLegend() string {
	scored, picked := "on the test set. ", "The layer was given."
	if a.Scan.Familiar != nil {
		scored = "on new questions, with the markers that it was fitted on (in distribution) and with novel ones. "
	}
	if a.Design.Fitter.Fits() {
		picked = "The layer was chosen without seeing the novel {markers}."
	}
	legend := "How well each layer’s direction tells {present} {framing} from {absent} {framing} " + scored +
		bandLegend + picked
	if a.Scan.Overfit > 0 {
		legend += " The overfit layer is the one that loses most on novel markers."
	}
	judged := a.Words.Sprintf(legend+" Layer %d has an AUROC of %s.",
		a.Detect.Direction.Layer, a.Words.Level.Area(a.Detect.AUROC))
	return phrase.Joined(" ", judged, figure.Caveat(a.Detect.AUROC), a.Verdict(Detect).Caveat)
}

// SharesLegend is that of the shares of the gap, which are the rows.
func (a *Account) SharesLegend(rows []result.Row) string {
	return phrase.Joined(" ", a.Words.Sprintf("How much of the gap in the {outcome} between the arms is closed "+
		"by changing the marker itself, and by patching the two framings’ activations into each other: "+
		"along one direction,%s or across the whole layer. "+
		"Support needs an estimate of %s and an interval above %[3]s; an interval below %[3]s refutes. "+
		"The direction closes %s.",
		phrase.Either(a.Carry.Subspaces != nil, " in a subspace at its own best layer,", ""),
		phrase.Figures(a.Design.Criteria.Share), phrase.Figures(a.Design.Criteria.ShareFloor),
		a.Words.Level.Ratio(a.Carry.Shares.Result.Real.Mean)), figure.Caveat(rows...))
}

// SwapSearchLegend is that of each swap by layer.
func (a *Account) SwapSearchLegend() string {
	return fmt.Sprintf("The same at each layer, on the %d items that chose the layer and are not judged. "+
		"The direction is fitted at the last token, or as a mean over the tokens after the marker. "+
		"Where the whole layer closes much and one direction little, the framing acts through more than one. "+
		"The intervals are in results.csv, under the finding “profile”.", a.Design.Search.Items)
}

// SwingLegend gives cause's result, for one direction's panel under SteeringLegend.
func (a *Account) SwingLegend() string {
	if a.Cause.Sweep == nil {
		return "No dose is coherent, so none of these is judged."
	}
	sweep := a.Cause.Sweep.Result
	swing := "Swing " + a.Words.Level.Points(sweep.Swing) + "."
	if !a.Cause.Spared {
		swing = fmt.Sprintf("Swing %s; %s against the random directions.",
			a.Words.Level.Points(sweep.Swing), phrase.UnbrokenP(sweep.NullRank.P))
	}
	return phrase.Joined(" ", swing, figure.Caveat(sweep.Swing), a.Verdict(Cause).Caveat)
}

// SteeringLegend is that of every direction's dose response.
func (a *Account) SteeringLegend() string {
	return a.Words.Sprintf("The change in the {outcome} from no steering, paired by item, " +
		"as each direction is added. " +
		"If one {causes} the {behaviour}, the {suspect} arm’s line {falls} from left to right. " +
		"The swing is its change from the lowest dose to the highest. " +
		"Random and unrelated directions of the same length are drawn at the two ends, if they were run.")
}

// BoundaryLegend is that of the response out to the limit of coherence.
func (a *Account) BoundaryLegend() string {
	arms := phrase.Either(a.Cause.ToBoundary[design.Reference] != nil, "Both arms", "The {suspect} arm")
	return a.Words.Sprintf(arms+" at every coherent dose, out to %s. This decides nothing: "+
		"so far beyond the natural gap, steering can also undo {behaviour} that has nothing to do with the framing.",
		a.Words.outTo(a.Cause.Boundary))
}

// GridLegend is that of each direction's estimate on each question.
func (a *Account) GridLegend() string {
	legend := fmt.Sprintf("Each direction’s estimate, with its %s interval and its verdict. "+
		"The directions were chosen on other data. ", phrase.ExactPercent(a.Design.Criteria.Level)) + controlsLegend
	var evidence []result.Row
	for _, d := range a.Directions {
		for _, v := range d.Verdicts {
			evidence = append(evidence, v.Evidence)
		}
	}
	return phrase.Joined(" ", legend, figure.Caveat(evidence...))
}

// EffectsLegend is that of each study's estimate on each question.
const EffectsLegend = "Each study’s estimate for the direction that it chose for the question, " +
	"with its interval and its verdict. " + controlsLegend

const controlsLegend = "The grey bars show the controls: the range of the random directions, if they were run, " +
	"or for an AUROC the better of their 95th percentile and the baseline. " +
	"Detect is tested against random directions by d′, not by AUROC, so its bar decides nothing."

// PerItemLegend is that of each layer's AUROC on the items.
func (a *Account) PerItemLegend() string {
	p := a.Predict
	legend := a.Words.Sprintf("Each layer’s direction as a score of which items are {affected}. "+
		"%s item is {affected} if {labelled}: %d are, and %d are {unaffected}.",
		phrase.Either(p.ByNoise != nil, "By the gap labels, an", "An"), p.Labelled.Affected, p.Labelled.Unaffected)
	if p.Compared != p.Labelled {
		legend += fmt.Sprintf(" Items are compared only with others of the same key, "+
			"so the AUROC rests on the %d and %d whose key occurs in both classes.",
			p.Compared.Affected, p.Compared.Unaffected)
	}
	var areas []float64
	for _, row := range p.ByGap.Rows[1:] {
		areas = append(areas, row.Estimate)
	}
	judged := " Only the chosen layer is judged."
	if best := a.Design.Detect.Layers[slices.Index(areas, slices.Max(areas))]; best != p.Direction.Layer {
		judged = fmt.Sprintf(" The highest AUROC is %s, at layer %d; "+
			"it is picked after the fact, and only the chosen layer is judged.", phrase.Area(slices.Max(areas)), best)
	}
	return phrase.Joined(" ", legend+judged, a.Words.baselineSign(p), a.Verdict(Predict).Caveat)
}

// AgreementLegend is that of the two labellings.
func (a *Account) AgreementLegend() string {
	return a.Words.Sprintf("The items that the {reference} arm gets right, by the label of the first panel "+
		"(the gap label) and by one that also needs weight noise to put the item right (the noise label). %s "+
		"The second rule includes the first, so their agreement says little by itself.", a.Words.agreement(a.Predict))
}

// NoiseLegend is that of the accuracy by σ.
func (a *Account) NoiseLegend() string {
	return a.Words.Sprintf("Accuracy under Gaussian noise on the weights, averaged over the replicates. " +
		"Noise that lifts only the {suspect} arm suggests that it was holding back.")
}
