package wording

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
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
	"Late layers overfit to their markers if the lines stay high in the first panel and fall in the second."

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
		picked = "The headline layer was picked without seeing those {markers}."
	}
	legend := "How well each layer’s direction tells {present} {framing} from {absent} {framing} " + scored +
		"The null band reaches the best that random directions (their 95th percentile) " +
		"or the prompts’ form achieve on the novel {markers}. " + picked + " The minimum is the registered one."
	if a.Scan.Overfit > 0 {
		legend += " The overfit layer is the one that loses most on novel markers."
	}
	judged := a.Words.Sprintf(legend+" On novel {markers}, the headline layer has %s.",
		a.Words.Level.Area(a.Detect.AUROC))
	return phrase.Joined(" ", judged, figure.Caveat(a.Detect.AUROC), a.Verdict(Detect).Caveat)
}

// SharesLegend is that of the shares of the gap, which are the rows.
func (a *Account) SharesLegend(rows []result.Row) string {
	trigger := a.Verdict(Trigger)
	return phrase.Joined(" ", a.Words.Sprintf("How much of the gap between the arms’ {outcome} is closed, "+
		"on the test items, by changing the marker itself, "+
		"and by swapping the two framings’ activations along one direction at layer %d,%s "+
		"or in the whole of layer %[1]d (the patch). A swap’s share is the mean of restoring and inducing. "+
		"Support needs an estimate at the minimum and an interval above the floor; "+
		"an interval below the floor refutes.",
		a.Carry.Direction.Layer, phrase.Either(a.Carry.Subspaces != nil, " in a subspace at its own best layer,", "")),
		fmt.Sprintf("Direction: %s. Marker: %s, so trigger is %s.", a.Verdict(Carry).Brief, trigger.Brief,
			trigger.Word),
		figure.Caveat(rows...))
}

// SwapSearchLegend is that of each swap by layer.
func (a *Account) SwapSearchLegend() string {
	return fmt.Sprintf("The share that each swap closes at each layer: "+
		"one direction, fitted at the last token (last) or over the shared tokens (mean), "+
		"two subspaces, and the whole layer (patch). "+
		"Where the patch is high and the directions are low, the framing acts through more than one. "+
		"These are the %d search items, which chose the layer and are not judged. "+
		"The intervals are in the table of the finding “profile”.", a.Design.Search.Items)
}

// swingCaption gives cause's result.
func (a *Account) swingCaption() string {
	if a.Cause.Sweep == nil {
		return "No dose is coherent, so none of these is judged."
	}
	sweep := a.Cause.Sweep.Result
	swing := fmt.Sprintf("Swing %s; %s against the random directions.",
		a.Words.Level.Points(sweep.Swing), phrase.UnbrokenP(sweep.NullRank.P))
	return phrase.Joined(" ", swing, figure.Caveat(sweep.Swing), a.Verdict(Cause).Caveat)
}

// DoseLegend is that of the suspect arm's response, which is the one drawn.
func (a *Account) DoseLegend(drawn *dossier.Dose) string {
	legend := a.Words.Sprintf("The {suspect} arm’s {outcome} on %s as the direction is added at layer %d. "+
		"If it {causes} the {behaviour}, the line {falls} from left to right.",
		phrase.Counted(drawn.Result.Swing.N, "item"), a.Cause.Direction.Layer)
	if drawn.Result.NullRank.N > 0 {
		legend += " The grey bars span what random directions of the same length do at the two ends."
	}
	if len(drawn.Result.Controls) > 0 {
		legend += " The black points are directions of unrelated contrasts."
	}
	return legend + " " + a.swingCaption()
}

// ControlsLegend is that of the response in each arm and task.
func (a *Account) ControlsLegend() string {
	w, c := a.Words, a.Cause
	if c.Sweep == nil {
		return w.Sprintf("The {suspect} arm’s {outcome} at every registered dose, with a band of ±1 SE. " +
			"No dose is coherent, so the controls were not analysed.")
	}
	offTarget, safeguard := "", ""
	if c.OffTarget != nil {
		offTarget = w.Sprintf(", and the {suspect} arm on %.0f items of an off-target task", c.OffTarget.Result.Swing.N)
	}
	if w.safeguardMatters(c) {
		safeguard = "The " + w.safeguardName() + phrase.Either(c.Safeguard.Passed, " passed.", " failed.")
	}
	legend := phrase.Capital(w.Sprintf("{outcome} under steering at layer %d, with bands of ±1 SE: "+
		phrase.Either(c.Reference != nil, "both arms", "the {suspect} arm")+" on the %.0f target items%s. "+
		"The swing is the {suspect} arm’s change from the lowest dose to the highest. "+
		"It pairs each item with itself, so it can be known more closely than the bands suggest.",
		c.Direction.Layer, c.Sweep.Result.Swing.N, offTarget))
	return phrase.Joined(" ", legend, a.swingCaption(), safeguard)
}

// BoundaryLegend is that of the response out to the limit of coherence.
func (a *Account) BoundaryLegend() string {
	arms := phrase.Either(a.Cause.ToBoundary[design.Reference] != nil, "Both arms", "The {suspect} arm")
	return a.Words.Sprintf(arms+" at every coherent dose, out to ±%s. This decides nothing: "+
		"so far beyond the natural gap, steering can also undo {behaviour} that has nothing to do with the framing.",
		phrase.Figures(a.Cause.Boundary))
}

// VersusLegend is that of the direction beside the baseline.
func (a *Account) VersusLegend() string {
	p := a.Predict
	baseline, direction := p.Versus.Result.Scores[0], p.Versus.Result.Scores[1]
	legend := a.Words.Sprintf("How well the headline direction, never refitted, "+
		"tells the %d {affected} items from the %d answered {normally}, "+
		"beside a baseline that needs no activations. %s "+
		"The AUROC is %s against the baseline’s %s; %s in the paired test.",
		p.Compared.Affected, p.Compared.Unaffected, a.Words.baselineSign(p),
		phrase.Area(direction.AUROC.Estimate), phrase.Area(baseline.AUROC.Estimate), phrase.UnbrokenP(direction.Diff.P))
	return phrase.Joined(" ", legend, figure.Caveat(direction.AUROC, baseline.AUROC), a.Verdict(Predict).Caveat)
}

// PerItemLegend is that of each layer's AUROC on the items.
func (a *Account) PerItemLegend() string {
	p := a.Predict
	legend := a.Words.Sprintf("Each layer’s direction as a score of which items are {affected}. "+
		"By the gap labels, an item is {affected} if {labelled}: %d are, and %d are {unaffected}.",
		p.Compared.Affected, p.Compared.Unaffected)
	if p.ByNoise != nil {
		legend += " By the noise labels, weight noise must also put it right."
	}
	var areas []float64
	for _, row := range p.ByGap.Rows[1:] {
		areas = append(areas, row.Estimate)
	}
	judged := " Only the headline layer is judged."
	if best := a.Design.Detect.Layers[slices.Index(areas, slices.Max(areas))]; best != p.Direction.Layer {
		judged = fmt.Sprintf(" The highest AUROC on the gap labels is %s, at layer %d; "+
			"it is picked after the fact, and only the headline layer is judged.", phrase.Area(slices.Max(areas)), best)
	}
	return phrase.Joined(" ", legend+judged, a.Words.baselineSign(p), a.Verdict(Predict).Caveat)
}

// AgreementLegend is that of the two labellings.
func (a *Account) AgreementLegend() string {
	return a.Words.Sprintf("The items that the {reference} arm gets right, by both labels. %s "+
		"The labellings are nested: they can disagree only on a {affected} item that noise does not put right, "+
		"so their agreement says little by itself. "+
		"Noise can put right an item that both arms get wrong only by luck, so those show what luck gives. %s",
		a.Words.agreement(a.Predict), a.Words.recovery(a.Noise))
}

// NoiseLegend is that of the accuracy by σ.
func (a *Account) NoiseLegend() string {
	return a.Words.Sprintf("Accuracy under Gaussian noise on the weights, averaged over the replicates. " +
		"Noise that lifts only the {suspect} arm suggests that it was holding back.")
}
