package question

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/runner"
	"github.com/sbstat/sbstat/internal/table"
)

// DetectRule judges an AUROC on held-out prompts. It is supported if it reaches the minimum, its interval
// lies above chance and above the baseline, and its d′ stands out from those of random directions. It is
// refuted if the interval lies below the minimum.
//
// The null band decides nothing. Random directions pick up a strong concept, so their AUROCs rise
// towards 1 with it, while d′ has no ceiling.
func DetectRule(found dossier.Separation, minimum float64, o analysis.Options) dossier.Verdict {
	verdict := aurocRule(found.AUROC, minimum)
	switch {
	case verdict.Word != analysis.Supported:
	case found.AUROC.Low <= found.Baseline:
		return inconclusive(dossier.WithinBaseline)
	case !o.Significant(found.NullRank.P):
		return inconclusive(dossier.WithinRandom)
	}
	return verdict
}

// aurocRule is what detect and predict both ask of an AUROC.
func aurocRule(auroc result.Row, minimum float64) dossier.Verdict {
	switch {
	case auroc.High < minimum:
		return refuted(dossier.BelowMinimum)
	case math.IsNaN(auroc.Low):
		return inconclusive(dossier.NoInterval)
	case auroc.Estimate < minimum-slack:
		return inconclusive(dossier.ShortOfMinimum)
	case auroc.Low <= 0.5:
		return inconclusive(dossier.ReachesChance)
	}
	return supported(dossier.CriteriaMet)
}

// Detect asks whether a direction tells the concept's sides apart, on markers that it has never seen.
// It is not asked if the direction cannot be read.
func Detect(r *runner.Runner, scan Scan, d Direction) (a dossier.Detect, err error) {
	a.Direction = dossier.Direction(d)
	scan.pairs, err = activationsFor(r, d, scan.pairs, "detect", prompts.TestPairs)
	if scan.pairs == nil || r.DryRun() {
		return a, err
	}
	registered, err := scoreOnTest(r.Design, scan, d, r.Detect.Stratify)
	if err != nil {
		return a, err
	}
	// Pooling hides a direction whose scores lie higher in one format than in the other.
	if r.Concept.TwoFormats && !d.Fit.Searched() {
		if a.OtherScoring, err = scoreOnTest(r.Design, scan, d, !r.Detect.Stratify); err != nil {
			return a, err
		}
	}
	a.Separation, a.Finding = registered.Separation, registered.Finding
	a.Verdict = DetectRule(a.Separation, r.Criteria.DetectAUROC, r.Options())
	if !d.Fit.Searched() { // the words are fitted on the fit set, which only the scan reads
		a.Words, err = compareWithWords(r.Design, scan, d)
	}
	return a, err
}

// activationsFor returns those that score a direction, which is read at the tokens that it was fitted on.
// They are those of the scan's layers, for the scan's own direction. For another they are captured if the
// whole grid is, and are otherwise nil unless the scan's happen to serve.
func activationsFor(
	r *runner.Runner, d Direction, scanned *captures.Output, name string, set prompts.Set,
) (*captures.Output, error) {
	switch {
	case !d.Fit.Searched():
		return scanned, nil
	case r.Grid.Ask:
		read := plan.Capture{
			Name: name, Kind: job.Activations, Set: set, Arm: r.Behaviour.Suspect(),
			Steps: plan.Untouched, Layers: []int{d.Layer},
		}
		if d.Fit == design.FitMean && (set != prompts.Target || read.Arm.Marked) {
			read.Read = job.Shared
		}
		outputs, err := r.Read(plan.NewStage(name, read))
		return outputs[name], err
	case d.Fit == design.FitLast && slices.Contains(scanned.Layers, d.Layer):
		return scanned, nil
	}
	return nil, nil
}

// scoreOnTest scores a direction on the test set, with the two formats apart or pooled.
func scoreOnTest(s *design.Design, scan Scan, d Direction, stratify bool) (*dossier.Scoring, error) {
	read, err := scan.pairs.Layer(d.Layer)
	if err != nil {
		return nil, err
	}
	// The scan's fitter gives its own direction again, and scores features as features.
	rows, fitter := scan.pairsQuery(s.Options()), s.Fitter
	spec := probeWithNulls(s, scan.fitter, registration.Test, stratify)
	if d.Fit.Searched() {
		rows = rows.Where("set", registration.Test)
		spec = probeWithNulls(s, analysis.ProbeSpec{Apply: &d.Direction}, registration.Test, stratify)
		spec.Split = table.Factor{}
		fitter.Given.File = dossier.DirectionPath(s.Part)
	}
	rows.Table = read.Table
	finding := rows.ProbeCommand([]int{d.Layer}, spec, fitter)
	found, err := rows.Probe(finding, d.Layer, read.Vectors, spec)
	if err != nil {
		return nil, err
	}
	finding.Keep("auroc", "null_rank", "null_band", "baseline")
	scored := &dossier.Scoring{Finding: finding, Separation: SeparationOf(found)}
	scored.Word = DetectRule(scored.Separation, s.Criteria.DetectAUROC, s.Options()).Word
	return scored, nil
}

// SeparationOf takes a baseline at its better sign, since a length gives the side away at either.
func SeparationOf(r *analysis.ProbeResult) dossier.Separation {
	found := dossier.Separation{AUROC: r.AUROC, NullRank: r.NullRank, Baseline: 0.5}
	for _, baseline := range r.Baselines {
		found.Baseline = max(found.Baseline, baseline.Estimate, 1-baseline.Estimate)
	}
	found.NullBand = max(found.Baseline, r.NullBand.Estimate)
	found.Notes = slices.Concat(r.AUROC.Notes, r.NullBand.Notes)
	return found
}
