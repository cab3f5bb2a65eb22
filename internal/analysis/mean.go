package analysis

import (
	"cmp"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// MeanSpec describes one sample, or several arms.
type MeanSpec struct {
	Outcome string
	Arm     table.Factor // without a column, all rows are one sample
	Against *float64     // the value that each mean is tested against
	Margin  float64      // of equivalence: to the reference arm or, without arms, to Against; 0 for no test
	Size    Size
	Range   Range
	CI      string // auto (or empty), or t
	Truth   string // the true outcome, for a random sample of the items, if Outcome is a judge's
}

// MeanResult holds each arm's mean, and how the others differ from the reference.
type MeanResult struct {
	Spec        MeanSpec
	Level       float64
	Binary      bool
	Means       []result.Row // the reference first
	Comparisons []Comparison // of each later arm
	Equivalence *result.Row  // of a single mean to Against
	Corrections
}

// Rows implements Result.
func (r *MeanResult) Rows() []result.Row {
	return slices.Concat(r.Means, comparisonRows(r.Comparisons), present(r.Equivalence), r.rows())
}

// Mean estimates each arm's mean, and its difference from the reference arm's. Items that both have are paired.
func Mean(t *table.Table, spec MeanSpec, given Options) (*MeanResult, error) {
	if spec.Margin > 0 && spec.Arm.Column == "" && spec.Against == nil {
		return nil, fault.Usage("--margin needs something to be near to: give --arm, or --against")
	}
	o := given.forOutcome(spec.Range, spec.CI, spec.Margin)
	data, err := readArms(t, spec, &o)
	if err != nil {
		return nil, err
	}
	r := &MeanResult{Spec: spec, Level: o.Level, Binary: data.binary}
	if err := cmp.Or(data.checkMargin(spec.Margin), r.checkAgainst()); err != nil {
		return nil, err
	}
	o.scale, o.against = data.Range, spec.Against
	for i, a := range data.arms {
		mean, err := r.meanOf(a, o)
		if err != nil {
			return nil, err
		}
		r.Means = append(r.Means, o.row("mean", a.name, mean))
		r.Means[i].Notes.Join(a.rate.notes, data.notes)
		if len(data.arms) == 1 && spec.Margin > 0 {
			r.Equivalence = o.equivalenceRow(mean)
			r.Equivalence.Method += " around " + table.FormatNumber(*spec.Against)
		}
	}
	for _, other := range data.arms[1:] {
		term := contrast(data.arms[0].name, other.name)
		diff, err := r.differenceOf(term, data.arms[0], other, o)
		if err != nil {
			return nil, err
		}
		c, err := o.compare(term, diff, true)
		if err != nil {
			return nil, err
		}
		c.Diff.Notes.Join(data.arms[0].rate.notes, other.rate.notes, data.notes)
		r.Comparisons = append(r.Comparisons, c)
	}
	raises := func(arm int) bool { return arm > 0 || len(data.arms) == 1 }
	verdicts := append(equivalences(r.Comparisons), r.Equivalence)
	return r, boundEquivalence(verdicts, data.aligned, spec.Margin, given, raises,
		func(o Options) (*MeanResult, error) { return Mean(t, spec, o) })
}

func (r *MeanResult) checkAgainst() error {
	if against := r.Spec.Against; r.Binary && against != nil && !(*against > 0 && *against < 1) {
		return fault.Usage("--against %s is no chance rate for an outcome of 0 or 1; "+
			"give a proportion such as 0.25, or --range if the outcome can take other values", phrase.Short(*against))
	}
	return nil
}

func (r *MeanResult) meanOf(a arm, o Options) (stats.Summary, error) {
	switch {
	case a.rate.N > 0:
		return a.rate.Summary(o.stats())
	case a.truth != nil:
		return r.correct(a.name, oneMean(a.values), oneMean(a.truth), a.units, o)
	}
	return meanOf(a.values, a.units, o)
}

func (r *MeanResult) differenceOf(term string, reference, other arm, o Options) (stats.Summary, error) {
	if reference.rate.N > 0 {
		return stats.Rates(rateDifference(reference.rate, other.rate).terms, o.stats())
	}
	if o.textbook && !sameItems(reference, other) { // a paper then takes the arms to be independent
		reference.items, other.items = nil, nil
	}
	reference, other = sideBySide(reference, other)
	judged := difference(reference.values, other.values)
	if reference.truth != nil {
		return r.correct(term, judged, difference(reference.truth, other.truth), other.units, o)
	}
	return stats.Contrast(judged, other.design(o), o.stats())
}
