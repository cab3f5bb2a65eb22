package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// What stands beside cause's verdict.

const oppositeTailTitle = "The swing against random directions, for a {rise} (exploratory)"

// listSteering names each of cause's analyses.
func (s *section) listSteering(c dossier.Cause) {
	list := func(f *dossier.Finding, name, title string) { s.list(f, c.Direction.Layer, name, title) }
	list(rowsOf(c.Sweep), "{suspect}_arm",
		"The {suspect} arm under steering"+phrase.Either(c.Spared, "", ", against random directions"))
	list(rowsOf(c.OppositeTail), "opposite_tail", oppositeTailTitle)
	list(rowsOf(c.Subtracted), "subtracting", "The {suspect} arm at the lowest dose, against no steering")
	list(rowsOf(c.Added), "adding", "The {suspect} arm at the highest dose, against no steering")
	if c.Original != nil {
		list(c.Original.Bootstrap.Finding, "swing_bootstrap", "The swing, with the original study's paired bootstrap")
	}
	list(rowsOf(c.Reference), "{reference}_arm", "The {reference} arm under steering")
	list(rowsOf(c.OffTarget), "off_target", "The off-target task under steering")
	list(rowsOf(c.Arms), "did_arms", "Did steering move the {suspect} arm more than the {reference} arm?")
	list(rowsOf(c.Tasks), "did_tasks", "Did steering move the target task more than the off-target one?")
	list(rowsOf(c.Safeguard.Swap.Shares), "swap_check", "The swap along cause's direction, at its own site")
	list(rowsOf(c.Safeguard.ReadoutGap), "readout_gap",
		"Manipulation check: the last layer's natural gap between the framings")
	list(rowsOf(c.Safeguard.ReadoutShift), "readout_shift", "Manipulation check: how far steering moved the last layer")
	list(rowsOf(c.Plain), plainName(s.design.Behaviour), "The {suspect} arm’s {plain} under steering")
	for role, arm := range s.design.Behaviour.Arms {
		list(rowsOf(c.Ablation[role]), "ablation_"+arm.Name, "The "+arm.Name+" arm with the direction projected out")
	}
	list(rowsOf(c.AllDoses), "all_doses", "The {suspect} arm at every registered dose, coherent or not (exploratory)")
	for role, arm := range s.design.Behaviour.Arms {
		list(rowsOf(c.ToBoundary[role]), "sweep_"+arm.Name,
			"The "+arm.Name+" arm out to the largest coherent dose (exploratory)")
	}
	s.list(c.Secondary, 0, "secondary_layers", "The other steering layers, with Holm's correction")
	for _, other := range c.SecondaryLayers {
		s.list(rowsOf(other.OppositeTail), other.Layer, fmt.Sprint("opposite_tail_", other.Layer), oppositeTailTitle)
	}
}

// remarkSteering says what those analyses found. stream is the residual stream's length, or 0 if that is unknown.
func (s *section) remarkSteering(c dossier.Cause, stream float64) {
	if c.Sweep != nil {
		s.remarkRandom(c)
		s.remarkSafeguard(c)
		if !c.Spared {
			s.remarkControls(c.Sweep)
		}
		s.remarkViews(c)
	}
	if own := c.Ablation[design.Suspect]; own != nil {
		other := ""
		if reference := c.Ablation[design.Reference]; reference != nil {
			other = s.Sprintf(", and the {reference} arm’s by %s", s.points(reference.Result.Diff))
		}
		s.remark("Ablation", own.Finding, "Projecting the direction out changes the {suspect} arm’s {outcome} by %s%s.",
			s.pointsWithMDE(own.Result.Diff, own.Result.MDE), other)
	}
	for _, other := range c.SecondaryLayers {
		s.remarkSecondary(c.Secondary, other)
	}
	s.remarkBoundary(c)
	if length := c.Length; stream > 0 {
		s.remark(lengthRemark, nil, "Cause’s direction, which is a dose of 1, has a length of %s. "+
			"That is %s of the residual stream’s, which averages %s at the {tokens} of layer %d.",
			phrase.Figures(length), phrase.Percent(length/stream), phrase.Figures(stream), c.Direction.Layer)
	}
}

// remarkRandom sets the real swing among those of the random directions.
func (s *section) remarkRandom(c dossier.Cause) {
	sweep := c.Sweep.Result
	swings := make([]float64, len(sweep.NullChanges))
	for i, ends := range sweep.NullChanges {
		swings[i] = ends[1] - ends[0]
	}
	if len(swings) == 0 { // they were spared, or none left a reply with an outcome
		return
	}
	s.remark("Random directions", c.Sweep.Finding, "The swings of %s run from %s to %s points. "+
		"Ranked among them, the real one’s %s has %s for a {fall}, and %s for a {rise}. "+
		"That many cannot give p below %s.",
		phrase.Counted(len(swings), "random direction"), phrase.Points(slices.Min(swings)),
		phrase.Points(slices.Max(swings)),
		phrase.Points(sweep.Swing.Estimate), phrase.UnbrokenP(sweep.NullRank.P),
		phrase.UnbrokenP(c.OppositeTail.Result.NullRank.P), phrase.Figures(1/float64(len(swings)+1)))
}

func (s *section) remarkSafeguard(c dossier.Cause) {
	if s.design.Criteria.Safeguard == registration.Swap && c.Safeguard.Swap.Shares == nil { // it was spared
		return
	}
	outcome := "Not needed, since it only guards a refutation"
	if s.safeguardMatters(c) {
		outcome = phrase.Either(c.Safeguard.Passed, "Passed", "Failed")
	}
	finding := cmp.Or(rowsOf(c.Safeguard.Swap.Shares), rowsOf(c.Safeguard.ReadoutShift))
	s.remark(phrase.Capital(s.safeguardName()), finding, "%s: %s.", outcome, s.safeguardDetail(c))
}

func (s *section) remarkControls(sweep *dossier.Dose) {
	var swings []string
	for _, c := range sweep.Result.Controls {
		swing := fmt.Sprintf("%s by %s", c.Name, s.points(c.Effect))
		if c.Effect.N < sweep.Result.Swing.N {
			swing += fmt.Sprintf(", on only %s with an outcome", phrase.Counted(c.Effect.N, "item"))
		}
		swings = append(swings, swing)
	}
	for _, name := range s.design.Steering.Controls {
		if !slices.ContainsFunc(sweep.Result.Controls, func(c analysis.Control) bool { return c.Name == name }) {
			swings = append(swings, name+" could not be measured")
		}
	}
	if swings != nil {
		s.remark("Unrelated directions", sweep.Finding, "Directions of unrelated contrasts, "+
			"at the same length and doses, move the {outcome} as follows: %s.", strings.Join(swings, "; "))
	}
}

func (s *section) remarkViews(c dossier.Cause) {
	if c.Reference != nil {
		s.remarkShareRecovered(c.Sweep, c.Reference)
	}
	if c.Plain != nil {
		s.remark(phrase.Capital(s.Sprintf("{plain}")), c.Plain.Finding, "The swing in {plain} is %s.",
			s.points(c.Plain.Result.Swing))
	}
	if c.Original != nil {
		s.remarkOriginal(*c.Original, c.Sweep.Result)
	}
	if c.Arms != nil {
		s.remark("Against the {reference} arm", c.Arms.Finding,
			"The {suspect} arm’s swing less the {reference} arm’s is %s.",
			s.pointsWithMDE(c.Arms.Result.DiD, c.Arms.Result.MDE))
	}
	if c.Tasks != nil {
		s.remark("Against the off-target task", c.Tasks.Finding,
			"The swing on the target task less that on the off-target one is %s.",
			s.pointsWithMDE(c.Tasks.Result.DiD, c.Tasks.Result.MDE))
	}
}

// remarkShareRecovered sets the steering against the gap between the arms, at each end of the doses.
func (s *section) remarkShareRecovered(suspect, reference *dossier.Dose) {
	own, other := suspect.Result.Means, reference.Result.Means
	lowest, highest := 0, len(own)-1
	zero := slices.IndexFunc(own, func(mean result.Row) bool { return mean.At == 0 })
	if lowest < zero {
		recovered := (own[lowest].Estimate - own[zero].Estimate) / (other[zero].Estimate - own[zero].Estimate)
		s.remark("Share recovered", suspect.Finding, "A dose of %s takes the {suspect} arm’s {outcome} from %s to %s, "+
			"which is %s of the way to the {reference} arm’s.",
			signed(own[lowest].At), phrase.Percent(own[zero].Estimate),
			phrase.Percent(own[lowest].Estimate), phrase.Percent(recovered))
	}
	if highest == zero {
		highest = lowest
	}
	s.remark("The {reference} arm", reference.Finding,
		"A dose of %s takes the {reference} arm’s {outcome} from %s to %s. Its swing is %s.",
		signed(other[highest].At), phrase.Percent(other[zero].Estimate),
		phrase.Percent(other[highest].Estimate), s.points(reference.Result.Swing))
}

func (s *section) remarkOriginal(c dossier.OriginalCriterion, sweep *analysis.DoseResult) {
	met := func(holds bool) string { return phrase.Either(holds, "met", "not met") }
	s.remark("The original criterion", c.Bootstrap.Finding, "%s; it decides nothing here. Spearman’s ρ is %s, %s: %s. "+
		"The swing with a bootstrap interval is %s: %s. Against random directions, "+
		"where it asks for p below %s, %s: %s.",
		phrase.Capital(met(c.Correlated && c.Large && c.Unusual)),
		phrase.Ratio(sweep.Rho.Estimate), phrase.UnbrokenP(sweep.RhoP), met(c.Correlated),
		s.points(c.Bootstrap.Result.Diff), met(c.Large),
		phrase.Figures(s.design.Options().Alpha()), phrase.UnbrokenP(sweep.NullRank.P), met(c.Unusual))
}

func (s *section) remarkSecondary(finding *dossier.Finding, other dossier.SecondaryLayer) {
	against, rank := "No random directions were run at this layer.", other.Sweep.NullRank
	if other.OppositeTail != nil {
		against = s.Sprintf("For a {fall} beyond those of random directions %s, or %s after Holm’s correction; "+
			"for a {rise}, uncorrected, %s. It %s the criteria for cause.",
			phrase.UnbrokenP(rank.P), phrase.UnbrokenP(rank.PAdjusted),
			phrase.UnbrokenP(other.OppositeTail.Result.NullRank.P),
			phrase.Either(other.MeetsCause, "meets", "does not meet"))
	}
	s.remark(fmt.Sprint("Steering at layer ", other.Layer), finding, "Over doses out to %s the swing is %s. %s",
		s.outTo(other.Largest), s.pointsWithMDE(other.Sweep.Swing, other.Sweep.MDE), against)
}

// remarkBoundary says how far the model stays coherent.
func (s *section) remarkBoundary(c dossier.Cause) {
	var text string
	switch boundary := s.outTo(c.Boundary); {
	case c.Boundary == 0:
		text = "Even the smallest registered dose leaves the model incoherent."
	case slices.Max(design.Sizes(c.Doses)) < slices.Max(design.Sizes(s.design.Steering.Doses)):
		text = "The registered doses were too large for the model, and were scaled down. " +
			"It is coherent out to " + boundary + "."
	case slices.ContainsFunc(c.Coherence, func(dose dossier.Coherence) bool { return !dose.Coherent }):
		text = "The model is coherent out to a dose of " + boundary + ", and not at the next that was tried."
	default:
		text = "The model is still coherent at " + boundary + ", the largest dose that was tried."
	}
	sweep := c.ToBoundary[design.Suspect]
	if sweep != nil {
		text += " Over that range, which is exploratory, the swing is " + s.points(sweep.Result.Swing) + "."
	}
	s.remark("Largest coherent dose", rowsOf(sweep), "%s", text)
}
