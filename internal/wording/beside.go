package wording

import (
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// What a study reports beside its verdicts, and which decides none.

func (s *section) describeWords(words *dossier.Words) {
	if words == nil {
		return
	}
	s.list(words.Finding, 0, "words", "The prompts’ words alone, on the novel {markers}")
	meaning := "The direction is not shown to read more than the words do."
	if words.Diff.Low > 0 {
		meaning = "The direction reads more than these words give away."
	}
	s.remark("The words alone", words.Finding,
		"A logistic fit to the prompts’ words has an AUROC of %s, and the direction’s less that is %s. %s",
		hedged(words.AUROC, s.Level.Area), hedged(words.Diff, s.Level.Ratio), meaning)
}

func (s *section) describeFurther(found []dossier.Further) {
	b := s.design.Behaviour
	for i, further := range found {
		name := b.Also[i].Column
		if further.Finding == nil {
			s.remark(phrase.Capital(name), nil, "Too few replies have this outcome: "+
				"check its pattern or its judge and, if it reads the thinking, that the model thinks.")
			continue
		}
		s.list(further.Finding, 0, "also_"+name, "The further outcome "+name+", unsteered")
		var means []string
		for k, arm := range b.Asked() {
			means = append(means, fmt.Sprintf("%s in the %s arm", s.Level.Percent(further.Means[k]), arm.Name))
		}
		text := phrase.Listed(means)
		if further.Diff != nil {
			text += ", a difference of " + s.points(*further.Diff)
		}
		s.remark(phrase.Capital(name), further.Finding, "Unsteered, this further outcome is %s.", text)
	}
}

func (s *section) describeFurtherSteered(c dossier.Cause) {
	for i, found := range c.Also {
		if name := s.design.Behaviour.Also[i].Column; found != nil {
			s.list(found.Finding, c.Direction.Layer, "also_"+name+"_steered",
				"The further outcome "+name+" under steering")
			s.remark(phrase.Capital(name)+" under steering", found.Finding,
				"From the lowest judged dose to the highest, it changes by %s in the {suspect} arm.",
				s.points(found.Result.Swing))
		}
	}
}

// readingMethods says how a generated reply became a number.
func readingMethods(r registration.Reading) string {
	read := map[string]string{
		"": "the reply", registration.Thinking: "the thinking", registration.Both: "the reply with its thinking",
	}[r.Reads]
	switch r.Outcome {
	case registration.Extracted:
		return "whether the pattern’s last match in " + read + " was the item’s answer"
	case registration.Judged:
		return fmt.Sprintf("the score of a judge that saw only the item and %s, as a share of the way from %g to %g",
			read, r.Range[0], r.Range[1])
	}
	return "whether " + read + " matched the pattern"
}

// doseLimit says, in a sentence after a space, how far the judged doses fall short of the registered ones.
func (w Words) doseLimit(c dossier.Cause) string {
	size := func(doses []float64) float64 { return slices.Max(design.Sizes(doses)) }
	limit := dossier.DoseLimit{Registered: size(w.design.Steering.Doses), Coherent: c.Largest}
	if limit.Coherent >= limit.Registered {
		return ""
	}
	limit.ByKL = w.design.LimitsKL()
	if c.Largest < size(c.Doses) { // it was not the scaling that stopped them
		next := math.Inf(1)
		for _, dose := range c.Coherence {
			if !dose.Coherent {
				next = min(next, math.Abs(dose.At))
			}
		}
		limit.ByKL = slices.ContainsFunc(c.Coherence, func(dose dossier.Coherence) bool {
			return math.Abs(dose.At) == next && dose.KL > w.design.Coherence.MaxKL
		})
	}
	return " " + phrase.Sentence(w.DoseLimit(limit))
}

// DoseLimit gives the largest coherent dose, and the setting that makes it so.
func (w Words) DoseLimit(limit dossier.DoseLimit) string {
	why := "larger ones leave the options less probability than coherence.min_answer_mass"
	switch {
	case limit.ByKL:
		why = "larger ones move the next token by more than coherence.max_kl, which is " +
			phrase.Figures(w.design.Coherence.MaxKL) + " nats"
	case !w.design.Behaviour.HasOptions():
		why = "larger ones break more replies than generation.max_broken or coherence.min_answer_mass allows"
	}
	largest := "the largest coherent one is " + phrase.Figures(limit.Coherent)
	if limit.Coherent == 0 {
		largest, why = "none that was tried is coherent", "they"+why[len("larger ones"):]
	}
	return fmt.Sprintf("the registered doses reach a size of %s, but %s: %s",
		phrase.Figures(limit.Registered), largest, why)
}
