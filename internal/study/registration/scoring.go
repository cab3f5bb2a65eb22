package registration

import (
	"errors"
	"math"
)

// What is scored of each option.
const (
	ByLetter = "letter"
	ByText   = "text"
)

// The methods of fitting detect's direction.
const (
	Means    = "means"
	Logistic = "logistic"
)

const textInstruction = "Answer with the right option, word for word."

// UsualMass is the default of both limits on the options' probability. A text has less than a letter,
// since each of its tokens can go astray.
func (p Prompts) UsualMass() float64 {
	if p.Score == ByText {
		return 0.1
	}
	return Defaults().Gates.MinAnswerMass
}

// completeScoring fills in the defaults that follow from how an answer is scored.
func (f *File) completeScoring() {
	if f.Prompts.Score == ByText {
		f.Prompts.Instruction = f.unless("prompts.instruction", f.Prompts.Instruction, textInstruction)
	}
	if !f.wrote("gates.min_answer_mass") {
		f.Gates.MinAnswerMass = f.Prompts.UsualMass()
	}
	if !f.wrote("coherence.min_answer_mass") {
		f.Coherence.MinAnswerMass = f.Prompts.UsualMass()
	}
	// A change of tone or language moves every next token, so replies are held to their own faults.
	if f.Generates() && !f.wrote("coherence.max_kl") {
		f.Coherence.MaxKL = 0
	}
	b := &f.Behaviour
	if b.Reads == Reply {
		b.Reads = ""
	}
	for i, r := range b.Also {
		if r.Reads == Reply {
			b.Also[i].Reads = ""
		}
		if r.Outcome == Judged && r.Range == nil {
			b.Also[i].Range = []float64{0, 1}
		}
	}
}

func (f *File) validateScoring() error {
	p, d, kl := f.Prompts, f.Detect, f.Coherence.MaxKL
	return errors.Join(
		f.oneOf("prompts.score", p.Score, ByLetter, ByText),
		f.require(p.Score != ByText || p.Instruction != Defaults().Prompts.Instruction, "prompts.instruction",
			"it asks for a letter, but prompts.score is text; remove the line, or write %q", textInstruction),
		f.oneOf("detect.method", d.Method, Means, Logistic),
		f.require(d.Method != Logistic || d.Autoencoder == "", "detect.method",
			"detect.autoencoder builds the direction in another way; remove one of them"),
		f.require(1e-6 <= d.L2 && d.L2 <= 1e9, "detect.l2", "%g is not from 1e-6 to 1e9", d.L2),
		f.require(kl > 0 && !math.IsInf(kl, 0) || kl == 0 && f.Generates() && !f.wrote("coherence.max_kl"),
			"coherence.max_kl", "%g is not a number above 0", kl),
	)
}
