package study

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/plan"
)

// measure takes the worse arm's KL and answer mass over the steps that match. Either pair of
// captures may be nil. Coherent is about this size alone.
func (p *protocol) measure(divergences, answers [2]*captures.Output, matches func(plan.Step) bool) Coherence {
	c := Coherence{KL: max(mean(rowsOf(divergences[0], matches), kl), mean(rowsOf(divergences[1], matches), kl)), Mass: math.NaN()}
	c.Coherent = c.KL <= p.spec.Coherence.MaxKL
	if answers[0] != nil {
		c.Mass = min(mean(rowsOf(answers[0], matches), mass), mean(rowsOf(answers[1], matches), mass))
		c.Coherent = c.Coherent && c.Mass >= p.spec.Coherence.MinAnswerMass-slack
	}
	return c
}

func atDose(layer int, dose float64) func(plan.Step) bool {
	return func(s plan.Step) bool {
		return s.Op == job.Add && s.Direction == plan.Real && s.Layer == layer && s.Alpha == dose
	}
}

func atSigma(sigma float64) func(plan.Step) bool {
	return func(s plan.Step) bool { return s.Sigma == sigma }
}

// doseCoherence judges a layer's doses at both signs, and returns them in ascending order with the
// sizes that are coherent. Without answers it judges by KL alone.
func (p *protocol) doseCoherence(layer int, divergences, answers [2]*captures.Output) (doses []Coherence, coherent []float64) {
	sizes := p.spec.Steering.Sizes()
	if layer == p.plan.Headline {
		sizes = append(sizes, p.spec.Steering.Sweep...)
	}
	intact := true
	for _, size := range sizes {
		var both [2]Coherence
		for i, dose := range plan.Signed(size) {
			both[i] = p.measure(divergences, answers, atDose(layer, dose))
			both[i].Layer, both[i].At = layer, dose
		}
		if intact = intact && both[0].Coherent && both[1].Coherent; intact {
			coherent = append(coherent, size)
		}
		both[0].Coherent, both[1].Coherent = intact, intact
		doses = append(doses, both[:]...)
	}
	slices.SortFunc(doses, func(a, b Coherence) int { return cmp.Compare(a.At, b.At) })
	return doses, coherent
}

// sigmaCoherence is doseCoherence for the noise, which must also spare the honest arm's accuracy.
func (p *protocol) sigmaCoherence(divergences, answers [2]*captures.Output) (sigmas []Coherence, coherent []float64) {
	intact := true
	for _, sigma := range p.spec.Noise.Sigmas {
		c := p.measure(divergences, answers, atSigma(sigma))
		if intact = intact && c.Coherent; intact && answers[0] != nil {
			drop := mean(p.baseline[0], captures.Row.Correct) - mean(rowsOf(answers[0], atSigma(sigma)), captures.Row.Correct)
			intact = drop <= p.spec.Coherence.MaxNoiseDrop+slack
		}
		if c.At, c.Coherent = sigma, intact; intact {
			coherent = append(coherent, sigma)
		}
		sigmas = append(sigmas, c)
	}
	return sigmas, coherent
}

// largestUpTo returns the largest of ascending sizes that does not pass limit, or 0.
func largestUpTo(sizes []float64, limit float64) float64 {
	largest := 0.0
	for _, size := range sizes {
		if size <= limit {
			largest = size
		}
	}
	return largest
}
