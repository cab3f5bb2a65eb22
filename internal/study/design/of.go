package design

import (
	"cmp"
	"math"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// Of returns the design of a checked registration, for a model of that many layers. It is the one
// place that asks which kind of study this is.
func Of(s *registration.Spec, depth int) *Design {
	concept := Concept{
		Names: s.Sides(), Markers: s.Markers, Place: cmp.Or(s.Concept.Place, registration.Before),
		TwoFormats: s.HasTwoFormats(), Files: s.Concept.Files, Paired: s.Concept.Paired || len(s.Concept.Files) == 1,
	}
	coherence := s.Coherence
	coherence.MaxKL = cmp.Or(coherence.MaxKL, math.Inf(1))
	return &Design{
		Concept: concept, Behaviour: behaviourOf(s, concept), Fitter: fitterOf(s), Original: !s.Own(),
		Model: s.Model.Name, Depth: depth, Seed: s.Seed, Target: s.Target, OffTarget: s.OffTarget,
		Detect: s.Detect, Search: s.Search, Carry: s.Carry, Steering: s.Steering, Predict: s.Predict,
		Grid: s.Grid, Noise: s.Noise, Coherence: coherence, Gates: s.Gates, Criteria: s.Criteria,
	}
}

func fitterOf(s *registration.Spec) Fitter {
	switch {
	case s.OwnDirection():
		return Fitter{Fit: FitGiven, Given: s.Direction}
	case s.Detect.Autoencoder != "":
		return Fitter{Fit: FitFeatures, Autoencoder: s.Detect.Autoencoder, Features: s.Detect.Features}
	case s.Detect.Method == registration.Logistic:
		return Fitter{Fit: FitLogistic}
	}
	return Fitter{Fit: FitPairs}
}

func behaviourOf(s *registration.Spec, concept Concept) Behaviour {
	own := s.Behaviour
	b := Behaviour{
		Name: own.Name, Measure: cmp.Or(own.Outcome, registration.RightOption), Pattern: own.Pattern, Range: own.Range,
		Reads: own.Reads, ByText: s.Prompts.Score == registration.ByText, Sign: -1, BlackBox: confidence,
		TakesNoise: !s.OwnBehaviour(), ChecksKeys: s.OwnBehaviour() && !s.Generates(),
	}
	for role, arm := range s.BothArms() {
		b.Arms[role] = armOf(Role(role), arm, concept)
	}
	b.Outcome, b.Plain = outcomesOf(s)
	for _, r := range own.Also {
		b.Also = append(b.Also, Further{Outcome{r.Name, reading(r).Of}, r})
	}
	if own.Expect == registration.Increase {
		b.Sign = 1
	}
	b.HidesAbility = b.Measure == registration.RightOption && b.Sign < 0
	if s.Generates() {
		g := s.Generation
		b.Generation = &job.Generation{MaxNewTokens: g.MaxNewTokens, Thinking: g.Thinking}
		if g.Temperature > 0 {
			b.Generation.Temperature, b.Generation.TopP, b.Generation.Seed = g.Temperature, g.TopP, int64(s.Seed)
		}
		b.During, b.MaxBroken, b.Quoted, b.BlackBox = job.During(g.Steer), g.MaxBroken, g.Show, promptLength
	}
	return b
}

func armOf(role Role, registered registration.NamedArm, concept Concept) Arm {
	arm := Arm{
		Role: role, Key: registered.Key, Name: registered.Name, Prompt: registered.Prompt,
		Adapter: registered.Adapter, Model: registered.Model, User: registered.User, Column: registered.Column,
		Marked: registered.Framing != registration.Unmarked,
	}
	if registered.Framing == concept.Names[Absent] {
		arm.Side = Absent
	}
	return arm
}

func outcomesOf(s *registration.Spec) (judged, plain Outcome) {
	judged, plain = Probability, Accuracy
	switch b := s.Behaviour; b.Outcome {
	case registration.MarkedOption:
		plain.Column = "marked"
	case registration.Pattern, registration.Extracted, registration.Judged:
		plain = reading(b.Readings()[0])
	}
	if s.Generates() || s.Criteria.Outcome == registration.Accuracy {
		judged = plain
	}
	return judged, plain
}
