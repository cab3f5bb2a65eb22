package analysis

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
	"github.com/sbstat/sbstat/stats"
)

// DoseSpec describes a steering sweep.
type DoseSpec struct {
	Outcome, Dose string
	Expect        stats.Alternative // Less for a decrease with the dose, Greater for an increase
	Direction     Real              // empty if every row is the real direction's
	Nulls         Nulls
	Margin        float64 // 0 for 0.05, which serves only outcomes within [0, 1]
	Range         Range
	Size          Size
	CI            string // auto (or empty), or t
	// Applied says that the caller has checked by other means that the intervention reached the model.
	// An outcome that never changes may then refute, given enough items.
	Applied bool
}

// DoseResult holds a sweep's dose response and the verdict on it.
type DoseResult struct {
	Spec     DoseSpec // with the margin that was used
	Level    float64
	Binary   bool
	Means    []result.Row // by dose, which is in At
	Controls []Control

	// Base is the dose that changes are measured from: 0, or the lowest dose if the sweep has no dose 0.
	Base        float64
	Changes     []result.Row // each dose's paired change from Base; they are drawn, and not printed
	NullChanges [][2]float64 // each random direction's change from Base to the lowest and to the highest dose

	Swing, MDE, Rho, Trend, NullRank result.Row
	WrongWay                         *result.Row // nil for published rates
	// RhoP is the one-sided permutation p of Rho, as the original study took it. The doses share their items, so it is
	// far too often small, and no row has it.
	RhoP float64

	// The facts behind the verdict, which the rows below only put into words.
	Met        Criteria
	Refutation Refutation
	Peak       *Step // set if the outcome clearly rises and falls: the part in which it moves as expected
	NullsAsFar int   // the random directions whose swing is as large as the real one's
	MoreNulls  int   // how many more it takes for null_rank to be met, if none of those is as large
	MoreUnits  int   // about how many more items, or clusters, would settle the swing; 0 if that is moot

	Fragile bool // the verdict is inconclusive only because missing outcomes could undo it

	Reasons  Reasons
	Criteria [3]result.Row // trend, swing, null_rank
	Verdict  result.Row    // the word is in Verdict, the reasons in Method

	sweep *sweep
	worst *DoseResult // with missing outcomes filled against the claim; nil if that is moot
}

// Rows implements Result.
func (r *DoseResult) Rows() []result.Row {
	tests := present(&r.Swing, &r.MDE, &r.Rho, &r.Trend, r.WrongWay, &r.NullRank)
	return slices.Concat(r.Means, tests, controlRows(r.Controls), r.Criteria[:], []result.Row{r.Verdict})
}

// Dose judges whether an outcome follows the dose of a direction, and more than it does for random ones.
func Dose(t *table.Table, spec DoseSpec, o Options) (*DoseResult, error) {
	r, err := measureSweep(t, spec, o)
	if err != nil {
		return nil, err
	}
	if err := r.allowForMissing(t, o); err != nil {
		return nil, err
	}
	r.decide(o)
	return r, nil
}

// measureSweep finds the estimates, and the facts behind the verdict.
func measureSweep(t *table.Table, spec DoseSpec, o Options) (*DoseResult, error) {
	if spec.Nulls != nil && spec.Direction.Column == "" {
		return nil, fault.Usage("--nulls needs --direction COL=REAL, which says where the directions are named")
	}
	o = o.forOutcome(spec.Range, spec.CI, 0)
	s, err := readSweep(t, spec, &o)
	if err != nil {
		return nil, err
	}
	if spec.Margin, err = s.marginOr(spec.Margin, spec.Outcome); err != nil {
		return nil, err
	}
	o.scale = s.Range
	r := &DoseResult{Spec: spec, Level: o.Level, Binary: spec.Size.Given() || s.binary(s.outcomes...), sweep: s}
	if err := r.estimate(s, o); err != nil {
		return nil, err
	}
	swings, nullNotes, err := r.compareOthers(s, o)
	if err != nil {
		return nil, err
	}
	if r.NullRank, err = nullRankRow(r.Swing.Estimate, swings, spec.Expect, o); err != nil {
		return nil, err
	}
	r.NullRank.Notes.Join(nullNotes, s.onOthers)
	r.Met = r.criteria(o)
	if r.Peak, err = r.findPeak(s, o); err != nil {
		return nil, err
	}
	r.Refutation, err = r.refute(s, o)
	return r, err
}

// allowForMissing measures the sweep again, with the missing outcomes as bad as they can be for the verdict in view.
func (r *DoseResult) allowForMissing(t *table.Table, o Options) (err error) {
	s, rising := r.sweep, r.Spec.Expect == stats.Greater
	if s.missing > 0 && r.Met.all() {
		against := func(slot int) bool { return s.favours(slot) != rising }
		r.worst, err = measureSweep(t, r.Spec, o.filled(s.scale, r.Spec.Margin, against))
		return err
	}
	// A refutation sets every dose against the lowest, and against 0 if that is the highest.
	ends := []func(dose int) bool{func(dose int) bool { return (dose > 0) == rising }}
	if s.doses[s.last()] == 0 {
		ends = append(ends, func(dose int) bool { return (dose == s.last()) == rising })
	}
	for k := 0; k < len(ends) && s.missing > 0 && !math.IsNaN(r.Refutation.bound); k++ {
		filled, err := measureSweep(t, r.Spec, o.filled(s.scale, r.Spec.Margin, ends[k]))
		if err != nil {
			return err
		}
		r.Refutation.allowFor(filled.Refutation)
	}
	return nil
}

// estimate fills the rows that rest on the real direction alone.
func (r *DoseResult) estimate(s *sweep, o Options) error {
	for k, dose := range s.doses {
		mean, err := s.response.mean(k, o)
		if err != nil {
			return err
		}
		mean.At = dose
		if dose == 0 && s.borrowed {
			mean.Method += "; of the unsteered run, stored apart"
		}
		r.Means = append(r.Means, mean)
	}
	base := max(slices.Index(s.doses, 0), 0)
	r.Base = s.doses[base]
	for k, dose := range s.doses {
		row := result.New("change", "", 0)
		row.At = dose
		if k != base {
			c, err := s.response.change(base, k, o)
			if err != nil {
				return err
			}
			row.Estimate, row.Low, row.High, row.N = c.Value, c.Low, c.High, float64(c.N)
		}
		r.Changes = append(r.Changes, row)
	}
	oneSided := o
	oneSided.Alternative = r.Spec.Expect
	ends := contrast(table.FormatNumber(s.doses[0]), table.FormatNumber(s.doses[s.last()]))
	swing, errSwing := s.response.change(0, s.last(), o)
	trend, errTrend := s.response.trend(oneSided)
	r.Swing, r.Trend = o.row("swing", ends, swing), o.row("trend", "", trend)
	r.Swing.Notes.Join(s.notes)
	var errs [3]error
	r.MDE, errs[0] = mdeRow("", r.Swing.SE, r.Swing.N, o)
	r.Rho, r.RhoP, errs[1] = doseRho(r.Means, oneSided)
	if items, ok := s.response.(itemResponse); ok {
		r.WrongWay, errs[2] = items.wrongWay(r.Spec.Expect, o)
	}
	return cmp.Or(errSwing, errTrend, cmp.Or(errs[:]...))
}

// doseRho correlates the dose with the dose means. They share items, so the row has no interval and no p.
func doseRho(means []result.Row, o Options) (row result.Row, p float64, err error) {
	var doses, levels []float64
	for _, mean := range means {
		if level := mean.Estimate; !math.IsNaN(level) {
			equal := func(l float64) bool { return numeric.Difference(l, level) == 0 }
			if i := slices.IndexFunc(levels, equal); i >= 0 {
				level = levels[i] // equal on paper
			}
			doses, levels = append(doses, mean.At), append(levels, level)
		}
	}
	row = result.New("rho", "", math.NaN())
	row.N, row.Method = float64(len(doses)), "of the dose means; not used in the verdict"
	rho, err := stats.Spearman(doses, levels, stats.Design{}, stats.Options{})
	if errors.Is(err, stats.ErrConstant) {
		row.Notes.Add("constant", "the mean is the same at every dose, so ρ is undefined: read the swing")
		return row, math.NaN(), nil
	}
	o.Progress = nil // no printed number rests on these draws
	test, errTest := stats.SpearmanTest(doses, levels, o.Alternative, o.stats().Draws)
	row.Estimate = rho.Value
	return row, test.P, cmp.Or(err, errTest)
}
