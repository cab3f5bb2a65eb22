package analysis

import (
	"cmp"
	"fmt"

	"github.com/sbstat/sbstat/auroc"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/probe"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/stats"
)

// scored returns the rows that have a score, given one or more scores for every row.
func (p *probePlan) scored(o Options, all ...[]float64) (*scored, error) {
	rows := p.Scored()
	d := &scored{
		positive: numeric.Pick(p.Positive, rows), strata: numeric.Pick(p.Strata, rows),
		units: units{clusters: numeric.Pick(p.errorUnits, rows)}, inflation: p.inflation,
	}
	for _, scores := range all {
		d.scores = append(d.scores, numeric.Pick(scores, rows))
	}
	if o.Cluster == "" && countClusters(d.clusters, len(rows)) == len(rows) {
		d.clusters = nil
	}
	return d, d.keepPaired(p.strata)
}

// areaRow returns the AUROC of the scored rows.
func (p *probePlan) areaRow(statistic, term string, all []float64, o Options) (row result.Row, err error) {
	d, err := p.scored(o, all)
	if err != nil {
		return row, err
	}
	roc, err := d.design().ROC(d.scores[0])
	if err != nil {
		return row, err
	}
	row, err = areaRow(term, roc, "", o)
	row.Statistic, row.Method = statistic, within(p.strata, row.Method)
	d.noteUnpaired(&row.Notes)
	return row, err
}

func (p *probePlan) baselineRows(names []string, o Options) ([]result.Row, error) {
	features, err := outcomes(p.table, nil, names...)
	rows := make([]result.Row, len(features))
	for k := 0; k < len(features) && err == nil; k++ {
		rows[k], err = p.baselineRow(names[k], probe.Baseline(features[k], p.Design), o)
	}
	return rows, err
}

func (p *probePlan) baselineRow(name string, scores []float64, o Options) (result.Row, error) {
	how := "signed on the training rows"
	if len(p.Fitted()) == 0 {
		// With no rows to take a sign from, it gets the one that makes it hardest to beat, and only
		// a two-sided p allows for that choice.
		how, o.Alternative = "with the sign that favours it", stats.TwoSided
		roc, err := auroc.Design{Positive: p.Positive, Strata: p.Strata}.ROC(scores)
		if err == nil && roc.Value() < 0.5 {
			for i := range scores {
				scores[i] = -scores[i]
			}
		}
	}
	row, err := p.areaRow("baseline", name, scores, o)
	row.Method = how + "; " + row.Method
	return row, err
}

// wordRows returns the AUROC of the texts' words alone, and the AUROC of the probe's scores less that.
func (p *probePlan) wordRows(spec ProbeSpec, scores []float64, o Options) (area, diff *result.Row, err error) {
	texts, err := p.table.Texts(spec.Text)
	if err != nil {
		return nil, nil, err
	}
	words, err := spec.WordCache.Words(texts, p.Design)
	if err != nil {
		return nil, nil, fmt.Errorf("column %q: %w; leave out --text", spec.Text, err)
	}
	row, errArea := p.areaRow("baseline", "words", words, o)
	row.Method = "logistic on TF-IDF of words and word pairs; " + row.Method
	diff, errDiff := p.diffRow(contrast("words", "probe"), words, scores, o)
	return &row, diff, cmp.Or(errArea, errDiff)
}

// diffRow returns the AUROC of scores less that of reference, with its standard error widened as theirs are.
func (p *probePlan) diffRow(term string, reference, scores []float64, o Options) (*result.Row, error) {
	d, err := p.scored(o, reference, scores)
	if err != nil {
		return nil, err
	}
	row, err := d.diffRow(term, d.scores[1], o)
	row.Method = within(p.strata, row.Method)
	return row, err
}
