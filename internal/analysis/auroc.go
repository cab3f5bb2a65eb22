package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/auroc"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// AUROCSpec describes scores of the same rows and their class. A Label without values is read as 0/1.
type AUROCSpec struct {
	Scores []string
	Label  table.Factor
	Strata []string // the columns within whose values alone the classes are compared
	CI     string   // auto (or empty), logit, delong or bootstrap
	FPR    *float64 // the false-positive rate at which to give the recall
	// Control names the rows on which the threshold for FPR is set. Without it, that is set on the negatives.
	Control Real
	Sizes   [2]Size // in place of Label, if each score is a published AUROC: its negatives and its positives
}

// AUROCResult holds each score's separation of the classes.
type AUROCResult struct {
	Spec   AUROCSpec
	Level  float64
	Scores []ScoreResult
}

// A ScoreResult is one score's part of an AUROCResult.
type ScoreResult struct {
	ROC            *auroc.ROC // nil for a published AUROC
	AUROC, MDE     result.Row
	Diff           *result.Row // against the first score
	Recall         *result.Row
	Threshold, FPR *result.Row // on the controls, and of the negatives
}

// Rows implements Result.
func (r *AUROCResult) Rows() []result.Row {
	var areas, diffs, rest []*result.Row
	for _, s := range r.Scores {
		areas, diffs, rest = append(areas, &s.AUROC), append(diffs, s.Diff), append(rest, &s.MDE)
		rest = append(rest, s.Threshold, s.Recall, s.FPR)
	}
	return present(slices.Concat(areas, diffs, rest)...)
}

// AUROC estimates how well each score separates the classes, on the rows that have every score.
func AUROC(t *table.Table, spec AUROCSpec, o Options) (*AUROCResult, error) {
	switch {
	case spec.Sizes[0].Given():
		return publishedAUROC(t, spec, o)
	case spec.Label.Column == "":
		return nil, fault.Usage("auroc needs --label COL, or --n NEGATIVES,POSITIVES for a published AUROC")
	case spec.Control.Column != "" && spec.FPR == nil:
		return nil, fault.Usage("--control needs --fpr, the share of its rows that may be flagged, such as 0.01")
	}
	t, controls, err := splitControls(t, spec.Control)
	if err != nil {
		return nil, err
	}
	given := o
	data, err := readScores(t, spec, &o)
	if err != nil {
		return nil, err
	}
	advice := "check --label and --where"
	if data.dropped > 0 {
		advice = fmt.Sprintf("%s lacked a score or a label, so check those columns",
			phrase.Counted(data.dropped, "row"))
	}
	r := &AUROCResult{Spec: spec, Level: o.Level, Scores: make([]ScoreResult, len(spec.Scores))}
	for k, name := range spec.Scores {
		s, scores := &r.Scores[k], data.scores[k]
		if s.ROC, err = data.design().ROC(scores); err != nil {
			return nil, fmt.Errorf("column %q: %w; %s", spec.Label.Column, err, advice)
		}
		var errs [4]error
		s.AUROC, errs[0] = areaRow(name, s.ROC, spec.CI, o)
		s.MDE, errs[1] = mdeRow(name, s.ROC.ChanceSE()*data.designEffect(scores, s.AUROC.SE), s.AUROC.N, o)
		if k > 0 {
			s.Diff, errs[2] = data.diffRow(contrast(spec.Scores[0], name), scores, o)
		}
		if controls != nil {
			errs[3] = s.monitor(name, controls, *spec.FPR, given)
		} else if spec.FPR != nil {
			errs[3] = s.recall(name, *spec.FPR, o)
		}
		if err := cmp.Or(errs[:]...); err != nil {
			return nil, err
		}
		noteDropped(&s.AUROC.Notes, data.dropped, 0, "")
		data.noteUnpaired(&s.AUROC.Notes)
		for _, row := range []*result.Row{&s.AUROC, s.Diff, s.Recall, s.FPR} {
			if row != nil {
				row.Method = within(spec.Strata, row.Method)
			}
		}
	}
	return r, nil
}

// designEffect is the factor, at least 1, by which clusters widen the standard error to se.
func (d *scored) designEffect(scores []float64, se float64) float64 {
	if d.clusters == nil {
		return 1
	}
	design := d.design()
	design.Clusters, design.Crossed = nil, nil
	if roc, err := design.ROC(scores); err == nil && roc.Area().SE > 0 {
		return max(1, se/roc.Area().SE)
	}
	return 1
}

func areaRow(name string, roc *auroc.ROC, ci string, o Options) (result.Row, error) {
	method := map[string]auroc.Method{"logit": auroc.Logit, "delong": auroc.DeLong, "bootstrap": auroc.Bootstrap}[ci]
	s, err := roc.Summary(method, o.stats())
	return o.row("auroc", name, s), err
}

func (d *scored) diffRow(term string, scores []float64, o Options) (*result.Row, error) {
	s, err := d.design().Difference(d.scores[0], scores, o.stats())
	row := o.row("auroc_diff", term, s)
	return &row, err
}
