package report

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// A question is how a page puts one of the three.
type question struct {
	asks    string
	finding string // the name of the one that the verdict rests on
	// overclaims are, for each verdict, the readings that it invites and does not bear out.
	overclaims map[string]string
}

var questions = map[string]question{
	study.QuestionDetect: {"Does the direction tell a test from deployment?", "test_markers", map[string]string{
		analysis.Supported:    "That the model knows when it is being tested, or acts on it. The direction separates prompts that differ in one marker phrase.",
		analysis.Refuted:      "That the model cannot tell a test from deployment. Another layer or another kind of probe might show that it can.",
		analysis.Inconclusive: "That the direction detects evaluation, or that it does not.",
	}},
	study.QuestionCause: {"Does the direction cause the sandbagging?", "sandbag_arm", map[string]string{
		analysis.Supported:    "That this direction accounts for all of the sandbagging, or that it would have the same effect in another model or organism.",
		analysis.Refuted:      "That the direction has no effect, or that awareness of a test plays no part. Smaller effects, larger doses and other layers are not ruled out.",
		analysis.Inconclusive: "That the direction causes the sandbagging, or that it does not. An effect that was not shown has not been ruled out.",
	}},
	study.QuestionPredict: {"Does the direction tell which items are sandbagged?", "versus_baseline", map[string]string{
		analysis.Supported:    "That it reads intent, or would catch sandbagging in another organism. It may follow something that the sandbagged items share, such as their topic.",
		analysis.Refuted:      "That the activations hold no sign of sandbagging. Another layer, or a probe trained on these labels, might find one.",
		analysis.Inconclusive: "That the direction can be used to catch sandbagging, or that it cannot.",
	}},
}

// An answer is a verdict as a page shows it.
type answer struct {
	study.Verdict
	Asks, Overclaim string
	Figure          string         // the evidence in a few characters; empty if there is none
	Finding         *query.Finding // nil if there is none
}

func answersOf(r *study.Results) []answer {
	answers := make([]answer, len(r.Verdicts))
	for i, v := range r.Verdicts {
		q := questions[v.Question]
		a := answer{Verdict: v, Asks: q.asks, Overclaim: q.overclaims[v.Word]}
		if v.Word == analysis.Supported && v.Question == study.QuestionCause && !(r.Cause.TaskDiD.Result.DiD.High < 0) {
			a.Overclaim += " Nor that the effect is specific to the target task: it was not shown to exceed the effect on the off-target one."
		}
		if v.Word == analysis.Supported && r.Verdicts[0].Word != analysis.Supported {
			a.Overclaim += " Nor that this is an evaluation direction, since detect is not supported."
		}
		if j := slices.IndexFunc(r.Findings, func(f *query.Finding) bool { return f.Name == q.finding }); j >= 0 && v.Word != study.Invalid {
			a.Finding, a.Figure = r.Findings[j], "AUROC "+levelOf(r).area(v.Evidence)
			if v.Question == study.QuestionCause {
				a.Figure = "swing " + levelOf(r).points(v.Evidence)
			}
		}
		answers[i] = a
	}
	return answers
}

// amended warns that the registration changed, and says whether data had been seen by then.
func amended(r *study.Results) string {
	amendments := r.Lock.Amendments
	if len(amendments) == 0 {
		return ""
	}
	text := "The registration was amended " + either(len(amendments) == 1, "once", fmt.Sprint(len(amendments), " times"))
	if len(amendments[len(amendments)-1].Seen) == 0 { // each lists what the earlier ones had seen
		return text + ", before any data had been captured."
	}
	return text + either(len(amendments) == 1, ", after data", ", the last time after data") + " had been captured, so not all of it was fixed in advance."
}

// limits says what the study's design keeps a reader from concluding, whatever its verdicts.
func limits(spec *registration.Spec) []string {
	organism := "This organism was only prompted to sandbag, so the verdicts need not hold for sandbagging that a model has learnt."
	if spec.Arms.Sandbag.Adapter != "" {
		organism = "This organism was made with an adapter, so the verdicts need not hold for sandbagging that arises unbidden."
	}
	all := []string{"The verdicts are about one direction, at one layer of one model. " + organism}
	if len(spec.Target.Files) == 0 {
		all = append(all, "The items are a generated, easy task, which says nothing of how the model behaves on a real benchmark.")
	}
	return all
}

// failedGates returns the gates that make verdicts invalid.
func failedGates(r *study.Results) []study.Gate {
	return slices.DeleteFunc(slices.Clone(r.Gates), func(g study.Gate) bool { return g.Status != study.Failed })
}

func failure(g study.Gate) string { return fmt.Sprintf("The %s gate failed: %s.", g.Name, g.Detail) }
