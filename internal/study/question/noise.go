package question

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/study/runner"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// Items is what predict needs to know of the target items, whatever the direction.
type Items struct {
	dossier.Noise
	activations *captures.Output    // the suspect arm's, at every layer of the scan
	noisy       [2]*captures.Output // each arm's answers under weight noise; nil if no σ was allowed
}

// ReadItems reads the suspect arm's activations, has both arms answer under each σ that the KL allows,
// and picks the largest coherent one.
func ReadItems(r *runner.Runner, baseline Baseline) (items Items, err error) {
	b, sigmas := r.Behaviour, r.Noise.Sigmas
	underNoise := func(name string, kind job.Kind, set prompts.Set, sigmas []float64) []plan.Capture {
		c := plan.Capture{Name: name, Kind: kind, Set: set, Steps: noiseSteps(sigmas, r.Noise.Replicates)}
		return c.InArms(b.Steered())
	}
	read := plan.Capture{
		Name: "predict", Kind: job.Activations, Set: prompts.Target, Arm: b.Suspect(),
		Steps: plan.Untouched, Layers: r.Detect.Layers,
	}
	first := append(underNoise("noise-kl", job.Divergence, prompts.Harmless, sigmas), read)
	outputs, err := readChecked(r, plan.NewStage("predict", first...))
	if err != nil {
		return items, err
	}
	items.activations, items.Restore.Name = outputs["predict"], dossier.RestoreGate
	if len(sigmas) == 0 {
		items.Restore.Detail = dossier.NoNoise{}
		return items, nil
	}
	items.Restore.Status = dossier.Passed

	evidence := coherenceEvidence{design: r.Design, untouched: baseline.rows}
	evidence.divergences = outputs.InArms("noise-kl", b.Steered())
	_, allowed := evidence.ofSigmas(sigmas)
	outputs, err = readChecked(r, plan.NewStage("noise", underNoise("noise", b.Kind(), prompts.Target, allowed)...))
	if err != nil || r.DryRun() {
		return items, err
	}
	items.noisy = outputs.InArms("noise", b.Steered())
	evidence.answers = items.noisy
	all, coherent := evidence.ofSigmas(sigmas)
	items.Tables = dossier.Tables{"noise_coherence": coherenceTable("sigma", all)}
	items.Tried, items.Sigma = true, largestUpTo(coherent, math.Inf(1))
	items.Rounded = isRounded(slices.Concat(evidence.divergences[:], items.noisy[:]), r.Gates.ShiftTolerance)
	if err := r.Choose("largest coherent σ", table.FormatNumber(items.Sigma)); err != nil || items.Sigma == 0 {
		return items, err
	}
	if items.Gain, err = items.analyseGain(r.Design, baseline); err != nil {
		return items, err
	}
	err = items.analyseRecovery(r.Design, baseline)
	return items, err
}

func noiseSteps(sigmas []float64, replicates int) []plan.Step {
	var steps []plan.Step
	for _, sigma := range sigmas {
		for r := range replicates {
			steps = append(steps, plan.Step{Op: job.Noise, Sigma: sigma, Replicate: r + 1})
		}
	}
	return steps
}

// isRounded reports whether the model's precision changed the size of any noise.
func isRounded(outputs []*captures.Output, tolerance float64) bool {
	for _, o := range outputs {
		for step, r := range o.Each() {
			if math.Abs(r.Shift-step.Sigma) > tolerance*step.Sigma {
				return true
			}
		}
	}
	return false
}

// analyseGain gives each arm's accuracy by σ, and φ. It is nil if φ is undefined.
func (items Items) analyseGain(s *design.Design, baseline Baseline) (*dossier.NoiseGain, error) {
	b := table.NewBuilder("arm", "sigma", "replicate", query.Item, "answer", design.Accuracy.Column)
	for role, o := range items.noisy {
		for _, r := range baseline.rows[role] {
			b.Add(o.Arm.Name, 0, 0, r.Item, r.Answer, r.Correct())
		}
		for step, r := range o.Each() {
			b.Add(o.Arm.Name, step.Sigma, step.Replicate, r.Item, r.Answer, r.Correct())
		}
	}
	rows := addTable(s, items.Tables, "noise", b).Item(query.Item)
	if mean(baseline.rows[design.Suspect], captures.Row.Correct) == 0 {
		return nil, nil
	}
	return rows.Noise(armFactor(s), items.Sigma)
}

// analyseRecovery counts the suspect arm's wrong answers that most replicates of the noise put right.
func (items *Items) analyseRecovery(s *design.Design, baseline Baseline) (err error) {
	right := map[string]float64{}
	for _, r := range items.noisy[design.Suspect].Where(atSigma(items.Sigma)) {
		right[r.Item] += r.Correct()
	}
	const known = "right_honestly"
	b := table.NewBuilder(query.Item, known, "recovered")
	wrong, recovered := map[bool]float64{}, map[bool]float64{} // by whether the reference arm is right
	for i, r := range baseline.rows[design.Suspect] {
		if r.Correct() == 1 {
			continue
		}
		affected := baseline.rows[design.Reference][i].Correct() == 1
		back := 2*right[r.Item] > float64(s.Noise.Replicates)
		b.Add(r.Item, affected, back)
		wrong[affected]++
		if back {
			recovered[affected]++
		}
	}
	if items.Recovery, err = addTable(s, items.Tables, "recovery", b).Agree(known, "recovered"); err != nil {
		return err
	}
	items.Recovery.Keep("count")
	rate := func(affected bool) result.Row {
		// It fails only if there are no such items.
		interval, _ := stats.Wilson(recovered[affected], wrong[affected], s.Criteria.Level)
		return result.Row{
			Estimate: recovered[affected] / wrong[affected], Low: interval.Low, High: interval.High, N: wrong[affected],
		}
	}
	items.Recovered, items.Lucky = rate(true), rate(false)
	return nil
}
