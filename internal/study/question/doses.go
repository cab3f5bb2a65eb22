package question

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/runner"
)

const (
	doseRounds = 6
	// As shares of the limit on the KL: what a guess aims at, and what is near enough to stop.
	aimedKL, enoughKL = 0.85, 0.7
)

// A bracket closes in on one direction's largest coherent dose.
type bracket struct {
	coherent, incoherent float64 // the nearest doses known on each side: at first 0 and +Inf
	next                 float64 // the dose to try, or 0 when there is no need
	lastDose, lastKL     float64
}

// observe takes the KL at b.next, and returns the narrower bracket. The KL grows about as the square
// of the dose; once two doses have been tried, their own power takes the square's place.
func (b bracket) observe(kl, limit, most float64) bracket {
	dose, power := b.next, 2.0
	measured := math.Log(kl/b.lastKL) / math.Log(dose/b.lastDose)
	if b.lastDose > 0 && !math.IsNaN(measured) {
		power = min(4, max(0.5, measured))
	}
	b.lastDose, b.lastKL, b.next = dose, kl, 0
	if !(kl > limit) { // as it is with no rows
		b.coherent = dose
		if dose == most || kl >= enoughKL*limit {
			return b
		}
	} else {
		b.incoherent = dose
	}
	guess := dose * math.Pow(aimedKL*limit/max(kl, 0), 1/power)
	guess = min(most, max(guess, dose/30)) // a KL that has saturated says little of how far to go
	if guess <= b.coherent || guess >= b.incoherent {
		guess = math.Sqrt(b.coherent * b.incoherent)
	}
	guess = min(most, rounded(guess, 2))
	if b.coherent < guess && guess < b.incoherent {
		b.next = guess
	}
	return b
}

// coherentDoses returns for each direction a dose near its largest coherent one up to most, or 0 if
// none was found. It judges by the KL at each sign, in both arms.
func coherentDoses(r *runner.Runner, name string, directions []Direction, most float64) ([]float64, error) {
	if !r.LimitsKL() {
		return unbrokenDoses(r, name, directions, most)
	}
	brackets := slices.Repeat([]bracket{{incoherent: math.Inf(1), next: most}}, len(directions))
	doses := make([]float64, len(directions))
	for round := range doseRounds {
		for i, b := range brackets {
			doses[i] = b.next
		}
		outputs, err := r.Read(doseStage(r.Design, name, round, directions, doses))
		if err != nil {
			return nil, err
		}
		for i, d := range directions {
			if doses[i] == 0 {
				continue
			}
			worst := math.Inf(-1)
			for _, o := range outputs {
				for _, dose := range r.Signed(doses[i]) {
					worst = max(worst, meanKL(o.Where(d.atDose(dose))))
				}
			}
			brackets[i] = brackets[i].observe(worst, r.Coherence.MaxKL, most)
		}
	}
	for i, b := range brackets {
		doses[i] = b.coherent
	}
	return doses, nil
}

// doseStage measures the KL of each direction that has a dose.
func doseStage(s *design.Design, name string, round int, directions []Direction, doses []float64) plan.Stage {
	b := s.Behaviour
	c := plan.Capture{Name: fmt.Sprint(name, "-", round+1), Kind: job.Divergence, Set: prompts.Harmless}
	for i, d := range directions {
		c.Steps = append(c.Steps, d.add(s.Signed(doses[i])...)...)
	}
	arms := c.InArms(b.Steered())
	if b.OnlyMarkersDiffer() { // a harmless prompt has no marker
		arms = arms[len(arms)-1:]
	}
	return plan.NewStage(name, arms...)
}

// rounded keeps a dose short enough to be read, and typed into a command.
func rounded(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(phrase.Significant(x, digits), 64) // NaN is written as nothing, and so becomes 0
	return x
}

func scaled(doses []float64, by float64) []float64 {
	list := make([]float64, len(doses))
	for i, dose := range doses {
		list[i] = rounded(dose*by, 6)
	}
	return list
}
