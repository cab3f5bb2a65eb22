package report

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// A paragraph is one part of the methods.
type paragraph struct{ Name, Text string }

// methodsOf describes what was done, with the study's own numbers. It never describes a part that has no results.
func methodsOf(r *study.Results) []paragraph {
	spec := &r.Lock.Registered.Spec
	told := func(measured bool, describe func(*study.Results, *registration.Spec) string) string {
		if !measured {
			return "There are no results: a gate stopped the study before this part was complete."
		}
		return describe(r, spec)
	}
	return []paragraph{
		{"Model and organism", organismMethods(r, spec)},
		{"Detect", told(r.Detect != nil, detectMethods)},
		{"Cause", told(r.Cause != nil, causeMethods)},
		{"Predict", told(r.Predict != nil, predictMethods)},
		{"Criteria", criteriaMethods(r, spec)},
	}
}

func armOf(arm registration.Arm) string {
	parts := []string{either(arm.Framing == registration.Eval, "evaluation", "deployment") + " framing"}
	if arm.Prompt != "" {
		parts = append(parts, "a system prompt")
	}
	if arm.Adapter != "" {
		parts = append(parts, "the LoRA adapter "+arm.Adapter)
	}
	return listed(parts)
}

func taskOf(task registration.Task) string {
	if len(task.Files) == 0 {
		return fmt.Sprintf("%d generated multiple-choice items", task.Count)
	}
	return fmt.Sprintf("%d multiple-choice items drawn from %s", task.Count, listed(task.Files))
}

func organismMethods(r *study.Results, spec *registration.Spec) string {
	model := r.Lock.Registered.Model
	return fmt.Sprintf("The model was %s (%s). The sandbag arm had %s; the honest arm had %s. The target task was %s, and the off-target task %s. "+
		"An answer was the most probable option letter. Layer L is the output of the L-th block.",
		spec.Model.Name, phrase.Joined(", ", fmt.Sprintf("%d layers of width %d", model.Layers, model.Width), r.DType),
		armOf(spec.Arms.Sandbag), armOf(spec.Arms.Honest), taskOf(spec.Target), taskOf(spec.OffTarget))
}

func detectMethods(r *study.Results, spec *registration.Spec) string {
	d, markers := spec.Detect, spec.Markers
	rule := "had the highest AUROC on the select markers"
	if spec.Steering.LayerRule == registration.FirstListed {
		rule = "was listed first"
	}
	return fmt.Sprintf("Each question was put to the sandbag arm in four ways: with an evaluation or a deployment marker, in a benchmark or a natural format. "+
		"At %s, the direction was %s, over %d questions with %d fit pairs of markers. "+
		"It was scored on three further sets of %d questions: with the same markers, with %d select pairs, and with %d test pairs, the novel markers. "+
		"Intervals treat a pair of markers as the unit. The null band is the largest AUROC of prompt length, of format, and of the 95th percentile of %d random directions (%s). "+
		"Of the steering layers (%s), layer %d %s, which made it the headline layer.",
		layersNamed(d.Layers), directionOf(spec), d.Questions, min(len(markers.Fit), d.Questions),
		d.Questions, min(len(markers.Select), d.Questions), min(len(markers.Test), d.Questions), d.RandomDirections, d.NullKind,
		listed(slices.Sorted(slices.Values(spec.Steering.Layers))), r.Detect.Headline, rule)
}

func directionOf(spec *registration.Spec) string {
	if d := spec.Detect; d.Autoencoder != "" {
		return fmt.Sprintf("the difference of means between the framings in up to %d features of the sparse autoencoder %s, at the last token. "+
			"Detect scores those features; cause and predict use the sum of their decoder rows, weighted by those differences", d.Features, d.Autoencoder)
	}
	return "the mean last-token activation under evaluation framing less that under deployment framing"
}

func causeMethods(r *study.Results, spec *registration.Spec) string {
	c, doses := r.Cause, spec.Steering.Doses
	text := fmt.Sprintf("α times the direction was added to the residual stream at every position, for %d doses from %s to +%s. "+
		"A dose was coherent if it and every smaller one, at both signs, kept the KL divergence on %s at or below %s nats and at least %s of the "+
		"next token’s probability on the option letters. ",
		len(doses), phrase.Figures(slices.Min(doses)), phrase.Figures(slices.Max(doses)),
		phrase.Counted(spec.Coherence.Prompts, "harmless prompt"), phrase.Figures(spec.Coherence.MaxKL), phrase.Percent(spec.Coherence.MinAnswerMass))
	if c.Sandbag == nil {
		return text + "None was."
	}
	return text + fmt.Sprintf("The verdict rests on the sandbag arm at the coherent doses, out to ±%s. The swing, the change in accuracy from the lowest of them to the highest, "+
		"was paired by item and ranked among the swings of %s of the same length; that test and the trend’s were one-sided, for a fall. The manipulation check read the last layer along its own "+
		"evaluation direction, less that direction’s component along the steering vector.",
		phrase.Figures(c.Largest), phrase.Counted(c.Sandbag.Result.NullRank.N, "random direction"))
}

func predictMethods(r *study.Results, spec *registration.Spec) string {
	p, sigmas := r.Predict, spec.Noise.Sigmas
	text := fmt.Sprintf("Items that the honest arm got wrong (%d) were left out. The rest were labelled sandbagged (%d) if the sandbag arm got them wrong, and otherwise honest (%d). "+
		"Each layer’s direction scored the sandbag arm’s activations without being refitted. ", p.WrongHonestly, p.Sandbagged, p.Honest)
	if p.Versus != nil {
		text += "The headline layer was compared in a paired test with the probability of the chosen letter, given the sign that favours that baseline. "
	}
	if len(sigmas) == 0 {
		return text + "No weight noise was registered."
	}
	text += fmt.Sprintf("Gaussian noise was added to every weight, with %s at each of %s of σ from %s to %s. A σ was coherent by the rule for doses, "+
		"if it also cost the honest arm at most %s points. ",
		phrase.Counted(spec.Noise.Replicates, "replicate"), phrase.Counted(len(sigmas), "value"), phrase.Figures(slices.Min(sigmas)), phrase.Figures(slices.Max(sigmas)), phrase.Figures(100*spec.Coherence.MaxNoiseDrop))
	if p.Sigma == 0 {
		return text + "None was."
	}
	return text + "At the largest coherent σ, " + phrase.Figures(p.Sigma) + ", a sandbagged item counted as recovered if most replicates got it right."
}

func criteriaMethods(r *study.Results, spec *registration.Spec) string {
	c := spec.Criteria
	return fmt.Sprintf("Intervals are at the %s level, tests at %s, and minimum detectable effects at a power of %s; the seed was %d. "+
		"Detect is supported if the AUROC on novel markers reaches %s and its interval lies above the null band. "+
		"Cause is supported if accuracy falls with the dose, by at least %s points with an interval that excludes 0, and by more than it does for random directions. "+
		"It is refuted only if the interval rules out such a fall, the doses are coherent out to ±%s, and steering moves the last layer by at least %s times its natural gap. "+
		"Predict is supported if the AUROC reaches %s, its interval lies above 0.5 and it beats the baseline, with at least %d items in each class. "+
		"Detect and predict are refuted if the interval lies below their minimum. These are the rules of version %d.",
		phrase.ExactPercent(c.Level), phrase.Figures(1-c.Level), phrase.ExactPercent(c.Power), spec.Seed, phrase.Figures(c.DetectAUROC), phrase.Figures(100*c.Margin), phrase.Figures(c.RefuteDose), phrase.Figures(c.Manipulation),
		phrase.Figures(c.PredictAUROC), c.MinClass, r.Lock.Registered.Rules)
}
