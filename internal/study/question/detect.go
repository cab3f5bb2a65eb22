package question

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// DetectRule judges an AUROC on held-out prompts. It is supported if it reaches the minimum with an
// interval above the null band, and refuted if the interval lies below the minimum.
func DetectRule(auroc result.Row, nullBand, minimum float64) dossier.Verdict {
	switch {
	case auroc.Estimate >= minimum-slack && auroc.Low > nullBand:
		return supported(dossier.CriteriaMet)
	case auroc.High < minimum:
		return refuted(dossier.BelowMinimum)
	case math.IsNaN(auroc.Low):
		return inconclusive(dossier.NoInterval)
	case auroc.Estimate < minimum-slack:
		return inconclusive(dossier.ShortOfMinimum)
	}
	return inconclusive(dossier.WithinNullBand)
}

// DetectWord is the word of DetectRule, for the calibration.
func DetectWord(auroc result.Row, nullBand, minimum float64) string {
	return DetectRule(auroc, nullBand, minimum).Word
}

// Detect asks whether a direction tells the concept's sides apart, on markers that it has never seen.
// Its layer must be one that the scan read.
func Detect(r *runner.Runner, scan Scan, d Direction) (dossier.Detect, error) {
	a := dossier.Detect{Direction: dossier.Direction(d)}
	if r.DryRun() {
		return a, nil
	}
	registered, err := scoreOnTest(r.Design, scan, d, r.Detect.Stratify)
	if err != nil {
		return a, err
	}
	// Pooling hides a direction whose scores lie higher in one format than in the other.
	if r.Concept.TwoFormats {
		if a.OtherScoring, err = scoreOnTest(r.Design, scan, d, !r.Detect.Stratify); err != nil {
			return a, err
		}
	}
	a.Separation = registered.Separation
	a.Verdict = DetectRule(a.AUROC, a.NullBand, r.Criteria.DetectAUROC)
	a.Words, err = compareWithWords(r.Design, scan, d)
	return a, err
}

// scoreOnTest scores a direction on the test set, with the two formats apart or pooled.
func scoreOnTest(s *design.Design, scan Scan, d Direction, stratify bool) (*dossier.Scoring, error) {
	read, err := scan.pairs.Layer(d.Layer)
	if err != nil {
		return nil, err
	}
	fitter := scan.fitter // which gives the scan's own direction again, and scores features as features
	if d.Fit != s.Fitter.Fit {
		fitter = analysis.ProbeSpec{Apply: &d.Direction}
	}
	rows, spec := scan.pairsQuery(s.Options()), probeOnTest(s, fitter, stratify)
	rows.Table = read.Table
	finding := rows.ProbeCommand([]int{d.Layer}, spec, s.Fitter)
	found, err := rows.Probe(finding, d.Layer, read.Vectors, spec)
	if err != nil {
		return nil, err
	}
	finding.Keep("auroc", "null_rank", "null_band", "baseline")
	scored := &dossier.Scoring{Finding: finding, Separation: separationOf(found)}
	scored.Word = DetectRule(scored.AUROC, scored.NullBand, s.Criteria.DetectAUROC).Word
	return scored, nil
}

// separationOf takes for the null band the best AUROC that needs no knowledge of the framing.
func separationOf(r *analysis.ProbeResult) dossier.Separation {
	band := r.NullBand.Estimate
	for _, baseline := range r.Baselines {
		band = max(band, baseline.Estimate)
	}
	return dossier.Separation{AUROC: r.AUROC, NullBand: band, Notes: slices.Concat(r.AUROC.Notes, r.NullBand.Notes)}
}
