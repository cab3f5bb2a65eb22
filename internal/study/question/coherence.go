package question

import (
	"cmp"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/table"
)

// coherenceEvidence says whether interventions leave the model coherent, in each arm. Only what has
// been measured can rule one out, so until there are answers it judges by the KL alone.
type coherenceEvidence struct {
	design               *design.Design
	untouched            [2][]captures.Row
	divergences, answers [2]*captures.Output // nil for an arm that is not steered
}

// of takes the worse arm's KL and answer mass over the steps that match. Coherent is about those steps alone.
func (e coherenceEvidence) of(matches func(plan.Step) bool) dossier.Coherence {
	b, limits := e.design.Behaviour, e.design.Coherence
	c := dossier.Coherence{KL: math.Inf(-1), Mass: math.NaN()}
	var masses []float64
	broken := false
	for _, arm := range b.Steered() {
		c.KL = max(c.KL, meanKL(e.divergences[arm.Role].Where(matches)))
		if rows := e.answers[arm.Role].Where(matches); rows != nil {
			masses = append(masses, meanUsable(b, rows))
			broken = broken || breaksReplies(b, rows, e.untouched)
		}
	}
	if masses != nil {
		c.Mass = slices.Min(masses)
	}
	c.Coherent = !(c.KL > limits.MaxKL || c.Mass < limits.MinAnswerMass-slack || broken)
	return c
}

// ofDoses judges ascending sizes of a direction, at each sign. It returns every dose in ascending
// order, and the sizes that are coherent together with all smaller ones.
func (e coherenceEvidence) ofDoses(d Direction, sizes []float64) (doses []dossier.Coherence, coherent []float64) {
	soFar := true
	for _, size := range sizes {
		first := len(doses)
		for _, dose := range e.design.Signed(size) {
			c := e.of(d.atDose(dose))
			c.Layer, c.At, soFar = d.Layer, dose, soFar && c.Coherent
			doses = append(doses, c)
		}
		for i := first; i < len(doses); i++ {
			doses[i].Coherent = soFar
		}
		if soFar {
			coherent = append(coherent, size)
		}
	}
	slices.SortFunc(doses, func(a, b dossier.Coherence) int { return cmp.Compare(a.At, b.At) })
	return doses, coherent
}

// ofSigmas is ofDoses for noise, which must also spare the reference arm's accuracy.
func (e coherenceEvidence) ofSigmas(sigmas []float64) (all []dossier.Coherence, coherent []float64) {
	soFar, accuracy := true, mean(e.untouched[design.Reference], captures.Row.Correct)
	for _, sigma := range sigmas {
		c := e.of(atSigma(sigma))
		drop := accuracy - mean(e.answers[design.Reference].Where(atSigma(sigma)), captures.Row.Correct)
		soFar = soFar && c.Coherent && !(drop > e.design.Coherence.MaxNoiseDrop+slack)
		if soFar {
			coherent = append(coherent, sigma)
		}
		c.At, c.Coherent = sigma, soFar
		all = append(all, c)
	}
	return all, coherent
}

func atSigma(sigma float64) func(plan.Step) bool {
	return func(s plan.Step) bool { return s.Sigma == sigma }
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

// coherenceTable lists doses or σ, in a column that at names.
func coherenceTable(at string, list []dossier.Coherence) *table.Table {
	b := table.NewBuilder("layer", at, "kl", "mass", "coherent")
	for _, c := range list {
		var layer any = c.Layer
		if c.Layer == 0 {
			layer = ""
		}
		b.Add(layer, c.At, c.KL, c.Mass, c.Coherent)
	}
	return b.Table()
}
