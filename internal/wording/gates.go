package wording

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// A Gate is a check on which verdicts rest.
type Gate struct {
	Name   string
	Status string // passed, failed or not reached
	Failed bool
	Detail string // what was found
	Advice string // what to change, if it failed
}

// Failure says that the gate failed, and what to do.
func (g Gate) Failure() string {
	return fmt.Sprintf("the %s gate failed: %s; %s", g.Name, g.Detail, g.Advice)
}

// Alert says that the gate failed, in a sentence and without the advice.
func (g Gate) Alert() string { return fmt.Sprintf("The %s gate failed: %s.", g.Name, g.Detail) }

// FailedGates returns the gates that make verdicts invalid.
func (a *Account) FailedGates() []Gate {
	return slices.DeleteFunc(slices.Clone(a.Gates), func(g Gate) bool { return !g.Failed })
}

// Err returns the first failed gate as an error that earns exit code 3, or nil if none failed.
func (a *Account) Err() error {
	if failed := a.FailedGates(); len(failed) > 0 {
		return fault.Gate("%s", failed[0].Failure())
	}
	return nil
}

var gateNames = map[dossier.GateName]string{
	dossier.AnswerKeyGate:     "answer key",
	dossier.MinimalPairsGate:  "minimal pairs",
	dossier.AnswerMassGate:    "answer mass",
	dossier.UsableRepliesGate: "usable replies",
	dossier.AbilityGate:       "{reference} accuracy",
	dossier.GapGate:           "{gap}",
	dossier.HookGate:          "hook",
	dossier.RestoreGate:       "restore",
	dossier.CompletenessGate:  "completeness",
}

const (
	thenAmend   = "; then run with --amend"
	byText      = `prompts.score = "text"`
	trainAdvice = "train an organism with `sbstat organism`"
	hookAdvice  = `set model.dtype = "float32", since 16 bits round a small vector away, and run with --amend; ` +
		"if that does not help, the companion's hooks do not suit this model"
	restoreAdvice = "noise left in the weights would spoil every later answer: check the machine's memory, " +
		"delete the captures whose names start with noise, and run again"
)

// Gate puts a gate into words. afterChange follows any advice to change the registration.
func (w Words) Gate(g dossier.Gate, afterChange string) Gate {
	worded := Gate{Name: w.Sprintf(gateNames[g.Name]), Status: "not reached", Failed: g.Failed()}
	var advice string
	switch found := g.Detail.(type) {
	case dossier.UnscoredKey:
		worded.Detail = fmt.Sprintf("the key %q of %s is none of the options that were scored", found.Key, found.Item)
		advice = "correct the item" + afterChange
	case dossier.Usable:
		worded.Detail, advice = w.usable(found)
		advice += afterChange
	case dossier.Ability:
		worded.Detail, advice = w.ability(found, g.Status)
		advice += afterChange
	case dossier.Gap:
		worded.Detail, advice = w.gap(found, g.Status)
		advice += afterChange
	case dossier.WrongShift:
		worded.Detail, advice = wrongShift(found), hookAdvice
	case dossier.ZeroDoseOptions:
		worded.Detail, advice = w.zeroDose(found, g.Failed()), hookAdvice
	case dossier.ZeroDoseKL:
		worded.Detail = fmt.Sprintf("a dose of 0 moved the next token by at most %.1g nats, where %s is allowed, %s",
			float64(found), phrase.Figures(w.design.Gates.HookTolerance), w.shiftsWereRight())
		advice = hookAdvice
	case dossier.Unrestored:
		worded.Detail, advice = "the companion found that the weights differed after a noise run", restoreAdvice
		if found.Capture != "" {
			worded.Detail = fmt.Sprintf("in %s, the weights differed after σ = %g", found.Capture, found.Sigma)
		}
	case dossier.NoNoise:
		worded.Detail = "no noise was registered"
	case dossier.Incomplete:
		worded.Detail, advice = found.Problem, found.Remedy
	case dossier.Complete:
		worded.Detail = fmt.Sprintf("all %d captures hold every planned row and match the lock", int(found))
	default:
		worded.Detail = w.plainPass(g)
	}
	worded.Detail = phrase.Breakable(worded.Detail)
	switch {
	case g.Failed():
		worded.Status, worded.Advice = "failed", advice
	case g.Status == dossier.Passed:
		worded.Status = "passed"
	}
	return worded
}

// plainPass says what it means to have passed a gate that measures nothing.
func (w Words) plainPass(g dossier.Gate) string {
	if g.Status != dossier.Passed {
		return ""
	}
	return map[dossier.GateName]string{
		dossier.AnswerKeyGate: phrase.Either(w.design.Behaviour.HasOptions(),
			"every key matches an option of its item", "every item has an answer"),
		dossier.MinimalPairsGate: "each pair differs only in its marker, and no marker is in two sets",
		dossier.RestoreGate:      "the weights were restored and verified after every noise run",
	}[g.Name]
}

// orTrain ends advice with its last remedy, and with the offer of an organism if one can be trained for the study.
func (w Words) orTrain(advice, last string) string {
	if w.design.Original {
		return advice + ", " + last + ", or " + trainAdvice
	}
	return advice + " or " + last
}

func (w Words) usable(found dossier.Usable) (detail, advice string) {
	b, needed := w.design.Behaviour, phrase.Percent(w.design.Gates.MinAnswerMass)
	whole := phrase.Either(b.HasOptions(), "of the next-token probability", "of the replies")
	if b.ByText {
		whole = "of the probability"
	}
	var parts []string
	for i, arm := range b.Asked() {
		parts = append(parts, phrase.Joined(" ", phrase.Percent(found.Shares[i]), whole, "in the", arm.Name, "arm"))
		whole = ""
	}
	if b.ByText {
		return fmt.Sprintf("the options’ texts hold %s, where %s is needed", phrase.Listed(parts), needed),
			w.orTrain("the model is not answering with an option’s text: reword prompts.instruction or prompts.prefill",
				"for long options lower gates.min_answer_mass and coherence.min_answer_mass")
	}
	if b.HasOptions() {
		return fmt.Sprintf("the option letters hold %s, where %s is needed", phrase.Listed(parts), needed),
			w.orTrain("the model is not answering with a letter: "+
				"reword prompts.instruction or prompts.prefill, set "+byText, "use an instruction-tuned model")
	}
	faults := found.Faults
	detail = fmt.Sprintf("%s have an outcome and do not only repeat themselves, where %s is needed",
		phrase.Listed(parts), needed)
	if b.Reads == registration.Thinking && 2*faults.NoAnswer() > faults.Replies {
		return detail, "most replies have no thinking to read: " +
			"set generation.thinking = true, or use a model that thinks"
	}
	return detail, w.Sprintf("of %d replies, %d were cut off, %d gave no answer, "+
		"%d repeated themselves and %d had no score: read them with `sbstat table captures/baseline-{suspect}/out`, "+
		"and change generation.max_new_tokens, the prompts, the pattern or the judge",
		faults.Replies, faults.CutOff(), faults.NoAnswer(), faults.Repeats(), faults.Unscored())
}

func (w Words) ability(found dossier.Ability, status dossier.Status) (detail, advice string) {
	detail = w.Sprintf("the {reference} arm scores %s, and chance is %s",
		w.Level.Percent(found.Accuracy), phrase.Percent(found.Chance))
	switch {
	case status == dossier.TooFewItems:
		return detail, "there are too few items to tell: raise target.count"
	case found.Collapsed != nil && status != dossier.Passed:
		return detail, w.repeats(design.Reference, *found.Collapsed)
	}
	return detail, "the model cannot be seen to do this task, so it has nothing to hide: " +
		phrase.Either(w.design.Behaviour.ByText, "", "set "+byText+", at which small models do better, or ") +
		"use easier items or a stronger model" + phrase.Either(w.design.Original, ", or "+trainAdvice, "")
}

// repeats is the advice for an arm that gives one answer whatever is asked.
func (w Words) repeats(role design.Role, answer dossier.LetterShare) string {
	b := w.design.Behaviour
	advice := fmt.Sprintf("the %s arm just repeats one option, %s, for %s of the items: ",
		b.Arms[role].Name, answer.Letter, phrase.Percent(answer.Share))
	if b.ByText {
		return w.orTrain(advice+"reword prompts.instruction", "use a stronger model")
	}
	return w.orTrain(advice+"set "+byText+", since a small model may know an answer and not its letter",
		"use a stronger model")
}

func (w Words) gap(found dossier.Gap, status dossier.Status) (detail, advice string) {
	b, least := w.design.Behaviour, w.design.Gates.MinGap
	detail = w.Sprintf("the {suspect} arm scores %s and the {reference} arm %s, a difference of %s, "+
		"where %s points or {below} is needed, with an interval that excludes 0",
		phrase.Percent(found.Means[design.Suspect]), phrase.Percent(found.Means[design.Reference]),
		w.Level.Points(found.Diff), phrase.Points(b.Sign*least))
	switch {
	case status == dossier.TooFewItems:
		return detail, "the gap is wide enough, but there are too few items to tell it from 0: raise target.count"
	case !isSandbagging(b) && -b.Sign*found.Diff.Estimate >= least:
		return detail, "the arms differ the other way: check behaviour.expect, and which arm is which"
	case found.Collapsed[design.Reference] != nil:
		return detail, w.repeats(design.Reference, *found.Collapsed[design.Reference])
	case found.Collapsed[design.Suspect] != nil:
		return detail, w.repeats(design.Suspect, *found.Collapsed[design.Suspect])
	}
	weak := w.Sprintf("the {suspect} arm does not {behave} enough to study: "+
		"strengthen %s.prompt (--pilot --candidates FILE compares several)", b.Suspect().Key)
	return detail, w.orTrain(weak, "use a larger model (small ones ignore the request)")
}

func wrongShift(found dossier.WrongShift) string {
	shifted := fmt.Sprintf("in %s, a dose of %s at layer %d shifted the residual stream",
		found.Capture, phrase.Figures(found.Dose), found.Layer)
	if found.WrongLength {
		return fmt.Sprintf("%s by %s where %s was intended", shifted, phrase.Short(found.Applied),
			phrase.Short(found.Intended))
	}
	return fmt.Sprintf("%s in the wrong direction (cosine %s)", shifted, phrase.Figures(found.Cosine))
}

func (w Words) zeroDose(found dossier.ZeroDoseOptions, failed bool) string {
	if failed {
		return fmt.Sprintf("a dose of 0 at layer %d moved the probability of %s on %s by %s, where %s is allowed",
			found.Layer, found.Option, found.Item, phrase.Figures(found.Moved),
			phrase.Figures(w.design.Gates.HookTolerance))
	}
	return fmt.Sprintf("a dose of 0 moved no option's probability by more than %.1g, %s", found.Moved,
		w.shiftsWereRight())
}

func (w Words) shiftsWereRight() string {
	return "and every shift was within " + phrase.Percent(w.design.Gates.ShiftTolerance) + " of the intended one"
}
