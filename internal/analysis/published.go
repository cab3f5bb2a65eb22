package analysis

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/sbstat/sbstat/auroc"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// publishedChanges is Paired for a paper that gives only how many items changed each way.
func publishedChanges(t *table.Table, spec PairedSpec, o Options) (*PairedResult, error) {
	switch {
	case !spec.Size.Given() || !spec.Changes[0].Given():
		return nil, fault.Usage("--changes LOST,GAINED and --n go together; for two rates, use `sbstat mean --n`")
	case spec.Outcome != nil || spec.Arm.Column != "" || spec.Truth != nil,
		spec.CI == "percentile" || spec.CI == "bca":
		return nil, fault.Usage("--changes has no items, so leave out --outcome, --arm, --truth and a bootstrap")
	}
	counts, err := readPublished(t, o, spec.Changes[0], spec.Changes[1], spec.Size)
	if err := cmp.Or(err, rateScale().checkMargin(spec.Margin)); err != nil {
		return nil, err
	}
	s, err := stats.Changes{Losses: counts[0], Gains: counts[1], N: counts[2]}.Summary(o.stats())
	if err != nil {
		return nil, t.Errorf(0, "%v; check --changes and --n", err)
	}
	r := &PairedResult{Spec: spec, Level: o.Level, Binary: true}
	r.Means = [2]result.Row{o.row("mean", "", noItems()), o.row("mean", "", noItems())}
	r.Comparison, err = o.compare("gained - lost", s, false)
	return r, err
}

// publishedAUROC is AUROC for a paper that gives only the areas and the classes' sizes.
func publishedAUROC(t *table.Table, spec AUROCSpec, o Options) (*AUROCResult, error) {
	if spec.Label.Column != "" || spec.Strata != nil || spec.FPR != nil || spec.CI != "" && spec.CI != "auto" {
		return nil, fault.Usage("with --n a score is a published AUROC, so leave out --label, --strata, --fpr and --ci")
	}
	sizes, err := readPublished(t, o, spec.Sizes[:]...)
	if err != nil {
		return nil, err
	}
	r := &AUROCResult{Spec: spec, Level: o.Level}
	for _, name := range spec.Scores {
		areas, err := t.Numbers(name)
		if err != nil {
			return nil, err
		}
		s, err := auroc.Published(areas[0], sizes[0], sizes[1], o.stats())
		if err != nil {
			return nil, t.BadCell(0, name, "%v; for a percentage use --let 'area=COL/100'", err)
		}
		chanceSE := 0.5 / math.Sqrt(float64(min(sizes[0], sizes[1]))) // the largest, as the test takes it
		mde, err := mdeRow(name, chanceSE, float64(s.N), o)
		if err != nil {
			return nil, err
		}
		r.Scores = append(r.Scores, ScoreResult{AUROC: o.row("auroc", name, s), MDE: mde})
	}
	return r, nil
}

// readPublished returns a paper's counts, from a table of one row.
func readPublished(t *table.Table, o Options, sizes ...Size) (counts []int, err error) {
	if len(o.Item) > 0 || o.Cluster != "" || o.Average || o.Count != "" {
		return nil, fault.Usage("with --n a row is a published result and not an item, so leave out --item, " +
			"--cluster, --repeats and --count")
	}
	columns := make([][]float64, len(sizes))
	for k, size := range sizes {
		if columns[k], err = size.read(t); err != nil {
			return nil, err
		}
	}
	switch {
	case t.Len() > 1:
		return nil, errTwoRates(t, 0, 1)
	case t.Len() == 0 || slices.ContainsFunc(columns, func(column []float64) bool { return math.IsNaN(column[0]) }):
		return nil, errors.New("a count is missing; check the columns named")
	}
	for _, column := range columns {
		counts = append(counts, int(column[0]))
	}
	return counts, nil
}
