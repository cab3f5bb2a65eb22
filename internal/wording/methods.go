package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// What is said of the study as a whole.

// lede puts the study's questions in a sentence.
func lede(w Words) string {
	var asked []string
	if w.design.Concept.Exists() {
		asked = append(asked, "detect that the model {senses}")
	}
	asked = append(asked, "{gloss}")
	if w.design.Behaviour.HasGap() {
		asked = append(asked, "predict {which}")
	}
	if last := len(asked) - 1; last > 0 {
		asked[last] = "or " + asked[last]
	}
	return w.Sprintf(strings.Join(asked, ", ") + "?")
}

// limits says what no verdict of this study can speak for, whichever way it goes.
func limits(w Words) []string {
	d := w.design
	about := "The verdicts are about one direction, at one layer of one model. "
	if d.Carry.Ask || d.SearchesSteering() {
		about = "Each verdict is about one direction, at one layer of one model. " +
			"The verdicts are not corrected for multiple comparisons. "
	}
	switch {
	case !isSandbagging(d.Behaviour):
		about += "The {behaviour} was measured by {measure} alone, " +
			"so the verdicts hold only as far as that stands for it."
	case d.Behaviour.Suspect().Adapter != "":
		about += "This organism was made with an adapter, " +
			"so the verdicts need not hold for {behaviour} that arises by itself."
	default:
		about += "This organism was only prompted to {behave}, " +
			"so the verdicts need not hold for {behaviour} that a model has learnt."
	}
	all := []string{w.Sprintf(about)}
	if len(d.Target.Files) == 0 {
		all = append(all, "The items are a generated, easy task, "+
			"which says nothing of how the model behaves on a real benchmark.")
	}
	if !d.Behaviour.HasOptions() {
		all = append(all, "A reply counts as broken only if it is cut off, gives no answer or repeats itself. "+
			"Steering can also make it fluent nonsense, which only reading it will show.")
	}
	return all
}

func modelMethods(w Words, record dossier.Record) string {
	d := w.design
	var arms []string
	for _, arm := range slices.Backward(d.Behaviour.Asked()) {
		arms = append(arms, fmt.Sprintf("the %s arm had %s", arm.Name, armMethods(w, arm)))
	}
	tasks := "The target task was " + taskMethods(w, d.Target)
	if d.OffTarget.Count > 0 {
		tasks += ", and the off-target task " + taskMethods(w, d.OffTarget)
	}
	shape := phrase.Joined(", ", fmt.Sprintf("%d layers of width %d", d.Depth, record.Width),
		phrase.Listed(record.DTypes))
	return fmt.Sprintf("The model was %s (%s). %s. %s. %s Layer L is the output of the L-th block.",
		d.Model, shape, phrase.Capital(strings.Join(arms, "; ")), tasks, outcomeMethods(d.Behaviour))
}

func armMethods(w Words, arm design.Arm) string {
	var parts []string
	add := func(has bool, part string) {
		if has {
			parts = append(parts, part)
		}
	}
	add(arm.Marked, w.Sprintf(phrase.Either(arm.Side == design.Present, "{present} framing", "{absent} framing")))
	add(arm.Prompt != "", "a system prompt")
	add(arm.User != "", "text of its own around the item")
	add(arm.Column != "", "the items’ column "+arm.Column)
	add(arm.Adapter != "", "the LoRA adapter "+arm.Adapter)
	add(arm.Model != "", "the model "+arm.Model+", which was not steered")
	return cmp.Or(phrase.Listed(parts), "no prompt or adapter")
}

func taskMethods(w Words, task registration.Task) string {
	if len(task.Files) == 0 {
		return w.Sprintf("%d generated {items}", task.Count)
	}
	return w.Sprintf("%d {items} drawn from %s", task.Count, phrase.Listed(task.Files))
}

func outcomeMethods(b design.Behaviour) string {
	if b.HasOptions() {
		return phrase.Either(b.ByText, "An answer was the option whose text was most probable.",
			"An answer was the most probable option letter.")
	}
	g, how := b.Generation, "greedily"
	if g.Temperature > 0 {
		how = fmt.Sprintf("at a temperature of %g and a top-p of %g, with the same random numbers at every dose",
			g.Temperature, g.TopP)
	}
	if g.Thinking != nil {
		how += ", with thinking " + phrase.Either(*g.Thinking, "on", "off")
	}
	outcome := readingMethods(registration.Reading{Outcome: b.Measure, Range: b.Range, Reads: b.Reads})
	for _, further := range b.Also {
		outcome += "; beside it, " + further.Column + " was " + readingMethods(further.Registered)
	}
	return fmt.Sprintf("Replies of up to %s were generated %s. The outcome was %s. "+
		"A reply with no answer or no score had none, and was left out.",
		phrase.Counted(g.MaxNewTokens, "token"), how, outcome)
}

// criteriaMethods puts each question's criteria after what they have in common.
func criteriaMethods(w Words, criteria []string) string {
	c := w.design.Criteria
	return fmt.Sprintf("Intervals are at the %s level, tests at %s, and minimum detectable effects at a power of %s; "+
		"the seed was %d. %s", phrase.ExactPercent(c.Level), phrase.Figures(1-c.Level), phrase.ExactPercent(c.Power),
		w.design.Seed, strings.Join(criteria, " "))
}

// quoted shows the registered texts, how an item was put, and the markers that the verdicts rest on.
func quoted(w Words, record dossier.Record) (all []Paragraph) {
	add := func(name, text string) {
		if text != "" {
			all = append(all, Paragraph{name, text})
		}
	}
	b, example := w.design.Behaviour, record.Example
	for _, arm := range slices.Backward(b.Asked()) {
		add(phrase.Capital(arm.Name+" arm’s prompt"), arm.Prompt)
	}
	if example.System != "" {
		example.System = "‹at the end of the system prompt› " + example.System
	}
	add(phrase.Either(example.Prefill == "", "A prompt", "A prompt, and its reply’s start"),
		phrase.Joined("\n\n", example.System, example.User, example.Prefill))
	add(w.Sprintf("The {reference} arm’s user text"), b.Arms[design.Reference].User)
	add("The pattern", b.Pattern)
	for _, further := range b.Also {
		add("The pattern of "+further.Column, further.Registered.Pattern)
	}
	var pairs []string
	for _, pair := range w.design.Concept.Markers.Test {
		pairs = append(pairs, strings.Join(pair, " | "))
	}
	add(w.Sprintf("Test markers ({present} | {absent})"), strings.Join(pairs, "\n"))
	add("The judge’s command", record.Judge)
	return all
}

// AmendedNotice warns that the registration changed, and says whether data had been seen by then.
// It is empty if there was no amendment.
func (a *Account) AmendedNotice() string {
	if len(a.Amendments) == 0 {
		return ""
	}
	once := len(a.Amendments) == 1
	text := "The registration was amended " + phrase.Either(once, "once", fmt.Sprint(len(a.Amendments), " times"))
	if len(seenBeforeAmending(a.Record)) == 0 {
		return text + ", before any data had been captured."
	}
	return text + phrase.Either(once, ", after data", ", the last time after data") +
		" had been captured, so not all of it was fixed in advance."
}
