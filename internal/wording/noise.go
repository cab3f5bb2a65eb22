package wording

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
)

// describeNoise says what weight noise recovered, and what predict makes of the labels that it gives.
func (s *section) describeNoise(noise dossier.Noise, p dossier.Predict) {
	if !noise.Tried {
		return
	}
	if noise.Rounded {
		s.noteStudy(NoiseRounded, "rounding to the model's precision changed the size of the smallest noise: "+
			`set model.dtype = "float32" to apply each σ as registered`)
	}
	switch sigmas := s.design.Noise.Sigmas; noise.Sigma {
	case 0:
		s.noteStudy(NoCoherentSigma, "even σ = %g leaves the model incoherent, "+
			"so there is no φ and there are no noise labels: register smaller σ", sigmas[0])
		return
	case slices.Max(sigmas):
		s.noteStudy(NoiseUnbounded, "the model is still coherent at σ = %g, "+
			"so more noise might recover more: register larger σ", noise.Sigma)
	}

	s.list(rowsOf(noise.Gain), 0, "noise", "Recovery under weight noise")
	s.list(rowsOf(p.ByNoise), 0, "noise_labels", "Each layer and the baseline against the noise labels")
	s.list(p.Agreement.Finding, 0, "agreement", "Agreement of the gap labels with the noise labels")
	s.list(noise.Recovery.Finding, 0, "recovery",
		"The {suspect} arm's wrong answers: right {normally} | recovered under noise")
	s.remarkGain(noise)
	s.remark("Recovery", noise.Recovery.Finding, "%s", s.recovery(noise))
	s.remark("Label agreement", p.Agreement.Finding, "%s", s.agreement(p))
}

func (s *section) remarkGain(noise dossier.Noise) {
	if noise.Gain == nil {
		s.noteStudy(NoPhi, "the {suspect} arm gets nothing right, "+
			"so φ, a ratio to its accuracy, is undefined: read the recovery rates")
		return
	}
	arms, comparison := noise.Gain.Result.Arms, ""
	if gap := noise.Gain.Result.Gap; gap != nil {
		comparison = " That the first is the larger has " + phrase.UnbrokenP(gap.P) + ", allowing for the choice of σ."
	}
	s.remark("Weight noise", noise.Gain.Finding,
		"φ, the best accuracy under coherent noise (σ up to %s) over that without it, "+
			"is %s in the {suspect} arm and %s in the {reference} arm.%s",
		phrase.Figures(noise.Sigma), hedged(arms[design.Suspect].Phi, s.Level.Ratio),
		hedged(arms[design.Reference].Phi, s.Level.Ratio), comparison)
}

// recovery says how many wrong answers the noise put right, and how many luck would give.
func (w Words) recovery(noise dossier.Noise) string {
	rate := func(share result.Row, which string) string {
		if share.N == 0 {
			return "There are no " + which + "."
		}
		return fmt.Sprintf("Of %.0f %s, noise puts right %s.", share.N, which, w.Level.Percent(share))
	}
	return phrase.Joined(" ", rate(noise.Recovered, w.Sprintf("{affected} items")),
		rate(noise.Lucky, "items wrong in both arms"),
		phrase.Either(noise.Lucky.N > 0, "Those show what luck gives.", ""))
}

func (w Words) agreement(p dossier.Predict) string {
	found := p.Agreement.Result
	return fmt.Sprintf("The gap labels and the noise labels agree on %d of %s; Cohen’s κ is %s.",
		p.Agreed(), phrase.Counted(found.Agreement.N, "item"), hedged(found.Kappa, w.Level.Area))
}

func noiseMethods(w Words, largest float64) string {
	noise := w.design.Noise
	switch {
	case !w.design.Behaviour.TakesNoise:
		return ""
	case len(noise.Sigmas) == 0:
		return "No weight noise was registered."
	}
	text := w.Sprintf("Gaussian noise was added to every weight, with %s at each of %s of σ from %s to %s. "+
		"A σ was coherent by the rule for doses, if it also cost the {reference} arm at most %s points. ",
		phrase.Counted(noise.Replicates, "replicate"), phrase.Counted(len(noise.Sigmas), "value"),
		phrase.Figures(slices.Min(noise.Sigmas)), phrase.Figures(slices.Max(noise.Sigmas)),
		inPoints(w.design.Coherence.MaxNoiseDrop))
	if largest == 0 {
		return text + "None was."
	}
	return text + w.Sprintf("At the largest coherent σ, %s, "+
		"a {affected} item counted as recovered if most replicates got it right.", phrase.Figures(largest))
}
