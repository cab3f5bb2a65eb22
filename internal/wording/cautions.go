package wording

import (
	"fmt"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// Cautions says what a design cannot show, whatever the data turn out to be.
func Cautions(d *design.Design, power dossier.Power) (cautions []string) {
	w := WordsOf(d)
	warn := func(format string, args ...any) { cautions = append(cautions, w.Sprintf(format, args...)) }
	leastP := func(directions int) string { return phrase.Figures(1 / float64(directions+1)) }
	tooFew := func(question, setting string, directions int) {
		warn("%d random directions cannot give p below %s, so %s can never be supported; "+
			"raise %s.random_directions to %d or more", directions, leastP(directions), question, setting,
			power.FewestNulls)
	}
	if d.Carry.Ask && d.Carry.RandomDirections < power.FewestNulls {
		tooFew(Carry, "carry", d.Carry.RandomDirections)
	}
	switch directions := d.Steering.RandomDirections; {
	case directions < power.FewestNulls:
		tooFew(Cause, "steering", directions)
	case power.MustBeatAllNulls:
		warn("%d random directions cannot give p below %s, so cause needs the real one to beat them all%s; "+
			"the default is %d", directions, leastP(directions),
			phrase.Either(d.SearchesSteering(), "", ", and two secondary layers cannot survive Holm's correction"),
			registration.Defaults().Steering.RandomDirections)
	}
	if caution := refutingCaution(d, power); caution != "" {
		warn("%s", caution)
	}
	if power.DetectableSwing > d.Criteria.Margin {
		warn("if steering flips %s of the items, %d items can detect a swing of %s points, "+
			"and the margin is %s; that needs a target.count of %d", phrase.Percent(power.Flipped), d.Target.Count,
			inPoints(power.DetectableSwing), inPoints(d.Criteria.Margin), power.ItemsToDetect)
	}
	switch {
	case len(d.Target.Files) > 0:
	case d.Behaviour.HasOptions():
		warn("the items are a generated, easy task, which says nothing of a real benchmark; " +
			"to use WMDP, MMLU or ARC, list your copies in target.files")
	default:
		warn("the items are generated, simple requests; to use your own prompts, list their file in target.files")
	}
	if isSandbagging(d.Behaviour) && d.Behaviour.Suspect().Adapter == "" {
		warn("the organism is only prompted: a small model may ignore the request, " +
			"and a verdict will not carry over to {behaviour} that was learnt")
	}
	return cautions
}

// refutingCaution says which questions can never be refuted, and what it would take.
func refutingCaution(d *design.Design, power dossier.Power) string {
	if !d.Concept.Exists() {
		return "without a [concept] cause can be supported but never refuted, whatever the number of items, " +
			"since nothing shows that a dose is large enough; " +
			"to refute it, register the concept that the direction stands for"
	}
	units := d.Units()
	if units >= power.UnitsToRefute {
		return ""
	}
	questions := []string{Cause}
	if d.Carry.Ask && !d.Behaviour.OnlyMarkersDiffer() {
		questions = append(questions, Trigger)
	}
	if d.Carry.Ask && units < power.UnitsToRefuteCarry {
		questions = append(questions, Carry)
	}
	have, remedy := phrase.Counted(units, "item"), fmt.Sprintf("raise target.count to %d or more", power.UnitsToRefute)
	if pairs := len(d.Concept.Markers.Test); d.Behaviour.Suspect().Marked && pairs < power.UnitsToRefute {
		have = phrase.Counted(units, "test pair") + " of markers"
		remedy = fmt.Sprintf("refuting cause takes at least %d test pairs, and as many items", power.UnitsToRefute)
	}
	return fmt.Sprintf("with %s, %s can be supported but never refuted; %s", have, phrase.Listed(questions), remedy)
}
