package wording

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
)

func causeCriteria(w Words) string {
	c := w.design.Criteria
	proviso := " and swapping along the same direction is shown to close less than " + phrase.Figures(c.ShareFloor) +
		" of the gap."
	switch {
	case !w.design.Concept.Exists():
		proviso = " and the doses reach the natural gap, which without a concept they cannot be shown to do."
	case c.Safeguard == registration.Doses:
		proviso = fmt.Sprintf(" and the doses are coherent out to %s times the natural gap.", w.outTo(c.RefuteDose))
	case c.Safeguard == registration.Manipulation:
		proviso = fmt.Sprintf(", the doses are coherent out to %s, "+
			"and steering moves the last layer by at least %s times its natural gap.",
			w.outTo(c.RefuteDose), phrase.Figures(c.Manipulation))
	}
	return w.Sprintf("Cause is supported if the {outcome} {falls} with the dose, "+
		"by at least {margin} with an interval that excludes 0, and by more than it does for random directions%s. "+
		"It is refuted only if the interval rules out such a {fall}%s "+
		"The study’s own verdict is not refuted while another of its directions acts on the {behaviour}.",
		phrase.Either(c.TriggerVeto && w.design.Carry.Ask, ", unless trigger is refuted", ""), proviso)
}

// steeredAt says at which tokens a candidate is added.
func steeredAt(b design.Behaviour) string {
	where := phrase.Either(b.Suspect().Marked, atSharedTokens, "from the user’s text onward")
	switch b.During {
	case job.DuringBoth:
		return where + " and in the reply"
	case job.DuringReply:
		return "in the reply alone"
	}
	return where
}

func causeMethods(w Words, cause dossier.Cause, searchDose float64) (text string) {
	d := w.design
	if cause.Direction.Fit.Searched() {
		text = fmt.Sprintf("Of the directions at %s, "+
			"each tried on the %d search items at its largest coherent dose up to %g, "+
			"the one at %s, had the largest swing. ", layersNamed(d.Steering.Layers), d.Search.Items,
			searchDose, siteOf(cause.Direction))
	}
	if d.Steering.FitDoses {
		text += "The registered doses were scaled so that the largest was near the limit of coherence, " +
			"or left as they were if that lay beyond them. "
	}
	where, intact := "at every position", "the next token’s probability on the option letters"
	if cause.Direction.Positions == job.Shared {
		where = steeredAt(d.Behaviour) +
			phrase.Either(d.Behaviour.Suspect().Marked, " (in a harmless prompt, from the user’s text onward)", "")
	}
	if d.Behaviour.ByText {
		intact = "the probability on the options’ texts"
	}
	if !d.Behaviour.HasOptions() {
		intact = "the replies usable, and raised no fault of the replies by more than " +
			inPoints(d.Behaviour.MaxBroken) + " points"
	}
	text += fmt.Sprintf("α times the direction was added to the residual stream %s, for %d doses from %s to %s. "+
		"A dose was coherent if it and every smaller one, at each sign, "+
		"kept %sat least %s of %s. ",
		where, len(cause.Doses), signed(slices.Min(cause.Doses)), signed(slices.Max(cause.Doses)),
		phrase.Either(d.LimitsKL(), fmt.Sprintf("the KL divergence on %s at or below %s nats and ",
			phrase.Counted(d.Coherence.Prompts, "harmless prompt"), phrase.Figures(d.Coherence.MaxKL)), ""),
		phrase.Percent(d.Coherence.MinAnswerMass), intact)
	if cause.Sweep == nil {
		return text + "None was."
	}
	text += w.Sprintf("The verdict rests on the {suspect} arm at the coherent doses, out to %s. "+
		"The swing, the change in the {outcome} from the lowest of them to the highest, was paired by item, "+
		"with %s as the unit. The trend’s test was one-sided, for a {fall}. ",
		w.outTo(cause.Largest), phrase.Either(d.Behaviour.Suspect().Marked, "a pair of markers", "the item"))
	if cause.Spared {
		text += phrase.Sentence(sparedControls)
	} else {
		text += fmt.Sprintf("So was the swing’s rank among those of %s of the same length.",
			phrase.Counted(cause.Sweep.Result.NullRank.N, "random direction"))
	}
	if cause.Controls > 0 {
		text += w.Sprintf(" The named controls were fitted %s on model-written pairs about unrelated things, "+
			"brought to the same length, and given the sign that {lowered} the outcome on the search items.",
			phrase.Either(cause.Direction.Fit == design.FitGiven, "at the last token", "in the same way"))
	}
	if d.Criteria.Safeguard == registration.Manipulation {
		text += w.Sprintf(" The manipulation check read the last layer along its own {present} direction, " +
			"less that direction’s component along the steering vector.")
	}
	return text
}
