package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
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
	// Applied says that the caller has checked by other means that the intervention reached the model.
	// An outcome that never or seldom changes may then refute, given enough items.
	Applied bool
}

// DoseResult holds a sweep's dose response and the verdict on it.
type DoseResult struct {
	Spec     DoseSpec // with the margin that was used
	Level    float64
	Binary   bool
	Means    []result.Row // by dose, which is in At
	NullEnds [][2]float64 // each random direction's mean at the lowest and the highest dose
	Controls []Control

	// Base is the dose that changes are measured from: 0, or the lowest dose if the sweep has no dose 0.
	Base        float64
	Changes     []result.Row // each dose's paired change from Base; they are drawn, and not printed
	NullChanges [][2]float64 // each random direction's change from Base to the lowest and to the highest dose

	Swing, MDE, Rho, Trend, NullRank result.Row

	// The facts behind the verdict, which the rows below only put into words.
	Met        Criteria
	Refutation Refutation
	Peak       *Step // set if the outcome clearly rises and falls: the part in which it moves as expected
	NullsAsFar int   // the random directions whose swing is as large as the real one's
	MoreNulls  int   // how many more it takes for null_rank to be met, if none of those is as large
	MoreUnits  int   // about how many more items, or clusters, would settle the swing; 0 if that is moot

	Reasons  Reasons
	Criteria [3]result.Row // trend, swing, null_rank
	Verdict  result.Row    // the word is in Verdict, the reasons in Method
}

// Rows implements Result.
func (r *DoseResult) Rows() []result.Row {
	tests := []result.Row{r.Swing, r.MDE, r.Rho, r.Trend, r.NullRank}
	return slices.Concat(r.Means, tests, controlRows(r.Controls), r.Criteria[:], []result.Row{r.Verdict})
}

// Dose judges whether an outcome follows the dose of a direction, and more than it does for random ones.
func Dose(t *table.Table, spec DoseSpec, o Options) (*DoseResult, error) {
	if spec.Nulls != nil && spec.Direction.Column == "" {
		return nil, fault.Usage("--nulls needs --direction COL=REAL, which says where the directions are named")
	}
	o.bounds = spec.Range
	s, err := readSweep(t, spec, o)
	if err != nil {
		return nil, err
	}
	scale := o.bounds.scale(s.outcomes...)
	if spec.Margin, err = doseMargin(spec, scale); err != nil {
		return nil, err
	}
	r := &DoseResult{Spec: spec, Level: o.Level, Binary: spec.Size.Given() || o.bounds.binary(s.outcomes...)}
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
	r.NullRank.Notes = slices.Concat(r.NullRank.Notes, nullNotes, s.onOthers)
	if err := r.judge(s, scale, o); err != nil {
		return nil, err
	}
	r.Verdict.Notes = slices.Concat(r.Verdict.Notes, only(r.Trend.Notes, "impossible_rate"), s.notes, nullNotes)
	return r, nil
}

// doseMargin returns the margin that was given, or the default where the outcome is a proportion.
func doseMargin(spec DoseSpec, s scale) (float64, error) {
	span := s.observed
	if s.Known() {
		span = s.Range
	}
	if spec.Margin == 0 && (span.Low < 0 || span.High > 1) {
		return 0, fault.Usage("column %q runs from %s to %s, beyond [0, 1], so give --margin: "+
			"the smallest swing that would matter, in its units",
			spec.Outcome, phrase.Short(span.Low), phrase.Short(span.High))
	}
	margin := cmp.Or(spec.Margin, 0.05)
	return margin, s.checkMargin(margin)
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
			row.Estimate, row.Low, row.High, row.N = c.value, c.ci.Low, c.ci.High, float64(c.units)
			if c.units == 0 {
				row.Estimate, row.Low, row.High = math.NaN(), math.NaN(), math.NaN()
			}
		}
		r.Changes = append(r.Changes, row)
	}
	oneSided := o
	oneSided.Alternative = r.Spec.Expect
	ends := contrast(table.FormatNumber(s.doses[0]), table.FormatNumber(s.doses[s.last()]))
	var errs [4]error
	r.Swing, errs[0] = s.response.swing(ends, o)
	r.MDE, errs[1] = mdeRow("", r.Swing.SE, r.Swing.N, o)
	r.Rho, errs[2] = doseRho(r.Means, oneSided)
	r.Trend, errs[3] = s.response.trend(oneSided)
	r.Swing.Notes = slices.Concat(r.Swing.Notes, s.notes)
	r.MDE.Notes = slices.Concat(r.MDE.Notes, only(r.Swing.Notes, "few_changes"))
	return cmp.Or(errs[:]...)
}

// doseRho correlates the dose with the dose means. They share items, so it has no interval.
func doseRho(means []result.Row, o Options) (result.Row, error) {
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
	row, err := rhoRow(doses, levels, nil, o)
	row.SE, row.Low, row.High = math.NaN(), math.NaN(), math.NaN()
	row.Method = fmt.Sprintf("of the dose means; p: permutations, %s; not used in the verdict", o.Alternative)
	if math.IsNaN(row.Estimate) {
		row.Notes = nil
		row.Notes.Add("constant", "the mean is the same at every dose, so ρ is undefined: read the swing")
	}
	return row, err
}
