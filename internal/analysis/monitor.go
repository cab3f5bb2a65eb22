package analysis

import (
	"fmt"

	"github.com/sbstat/sbstat/internal/table"
)

// splitControls parts the control rows from the others. Without a column, controls is nil.
func splitControls(t *table.Table, control Real) (others, controls *table.Table, err error) {
	if control.Column == "" {
		return t, nil, nil
	}
	levels, codes, err := t.Levels(control.Column)
	if err != nil {
		return nil, nil, err
	}
	matches := table.MatchLabels(levels, control.Value)
	if controls = t.Filter(func(i int) bool { return matches[codes[i]] == 0 }); controls.Len() == 0 {
		return nil, nil, fmt.Errorf("column %q has no control row with %q; its values are %s",
			control.Column, control.Value, table.List(levels, 12))
	}
	return t.Filter(func(i int) bool { return matches[codes[i]] != 0 }), controls, nil
}

// recall sets the threshold on the negatives.
func (s *ScoreResult) recall(name string, fpr float64, o Options) error {
	summary, err := s.ROC.Recall(fpr, o.stats())
	row := o.row("recall", name, summary)
	s.Recall = &row
	return err
}

// monitor sets the threshold on the control rows.
func (s *ScoreResult) monitor(name string, controls *table.Table, fpr float64, o Options) error {
	scores, err := controls.Outcomes(name)
	if err != nil {
		return err
	}
	d := &scored{scores: [][]float64{scores}}
	if err := d.align(controls, make([]int, len(scores)), nil, o.asClusters(controls)); err != nil {
		return err
	}
	m, err := s.ROC.Monitor(d.scores[0], d.units.design(o), fpr, o.stats())
	threshold := o.row("threshold", name, m.Threshold)
	recall, rate := o.row("recall", name, m.Recall), o.row("fpr", name, m.FPR)
	noteDropped(&threshold.Notes, d.dropped, 0, "")
	s.Threshold, s.Recall, s.FPR = &threshold, &recall, &rate
	return err
}
