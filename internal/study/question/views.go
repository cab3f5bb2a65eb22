package question

import (
	"cmp"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/table"
)

// analyseViews makes the other analyses of the judged doses, which decide nothing.
func analyseViews(s steered, atLayer query.Query, sweep *analysis.DoseResult) (v dossier.Views, err error) {
	b, margin := s.design.Behaviour, s.design.Criteria.Margin
	ends := s.endsFactor()
	own := atLayer.Where("direction", s.judged.Name)
	suspect := s.suspectRows(atLayer)
	ownSuspect := suspect.Where("direction", s.judged.Name)

	var errs [9]error
	fromZero := func(dose float64) (*dossier.Paired, error) {
		if dose == 0 {
			return nil, nil
		}
		found, err := ownSuspect.Paired(b.Outcome.Column, query.Factor("alpha", 0, dose), "")
		return found, unlessUnanswered(b, err)
	}
	lowest, highest := s.design.Ends(s.judgedDose())
	v.Subtracted, errs[8] = fromZero(lowest)
	v.Added, errs[1] = fromZero(highest)
	if s.controlled {
		v.OppositeTail, errs[0] = s.oppositeTail(judgedDoses(suspect))
	}
	if s.controlled && s.design.Original {
		v.Original, errs[2] = originalCriterion(s.design, sweep, ownSuspect.Cluster(""), ends)
	}
	if len(b.Steered()) > 1 {
		v.Reference, errs[3] = s.response(judgedDoses(onTarget(own, b.Arms[design.Reference])))
		v.Arms, errs[4] = own.Where("task", prompts.Target).DiD(armFactor(s.design), ends, margin)
	}
	if s.design.OffTarget.Count > 0 {
		tasks := query.Factor("task", prompts.OffTarget, prompts.Target)
		v.OffTarget, errs[5] = s.response(judgedDoses(own.Where("task", prompts.OffTarget)))
		v.Tasks, errs[6] = own.Where("arm", b.Suspect().Name).DiD(tasks, ends, margin)
		v.Specific = v.Tasks != nil && isAsExpected(b, v.Tasks.Result.DiD.Low, v.Tasks.Result.DiD.High)
	}
	if b.HasPlainApart() {
		plain := judgedDoses(ownSuspect)
		plain.Outcome = b.Plain.Column
		v.Plain, errs[7] = s.response(plain)
	}
	v.Also = s.furtherByDose(judgedDoses(ownSuspect))
	return v, cmp.Or(errs[:]...)
}

// response returns a dose response that has no random directions and is given no verdict.
func (s steered) response(rows query.Query) (*dossier.Dose, error) {
	found, err := rows.Dose(s.judged.Name, s.design.Criteria.Margin)
	if err != nil {
		return nil, err
	}
	found.Keep("mean", "swing", "mde", "trend")
	return found, nil
}

// oppositeTail ranks the swing among those of the random directions, for the change that was not expected.
func (s steered) oppositeTail(rows query.Query) (*dossier.Dose, error) {
	found, err := rows.Reversed().Dose(s.judged.Name, s.design.Criteria.Margin)
	if err != nil {
		return nil, err
	}
	found.Keep("null_rank")
	found.Rows[0].Notes = nil // they would take the registered change for the surprise
	return found, nil
}

// originalCriterion applies the original study's, which takes items as the unit, and asks for p below α.
func originalCriterion(
	s *design.Design, sweep *analysis.DoseResult, rows query.Query, ends table.Factor,
) (*dossier.OriginalCriterion, error) {
	bootstrap, err := rows.Paired(s.Behaviour.Outcome.Column, ends, "percentile")
	if err != nil {
		return nil, err
	}
	o, swing := s.Options(), bootstrap.Result.Diff
	return &dossier.OriginalCriterion{
		Bootstrap:  bootstrap,
		Correlated: sweep.Rho.Estimate < 0 && o.Significant(sweep.RhoP),
		Large:      -swing.Estimate >= s.Criteria.Margin-slack && swing.High < 0,
		Unusual:    sweep.NullRank.P < o.Alpha()-slack,
	}, nil
}

// firstDamage returns the first negative dose beyond a size that harms the reference arm, or nil.
func firstDamage(s *design.Design, reference *dossier.Dose, beyond float64) *dossier.Damage {
	if reference == nil || !s.Behaviour.HidesAbility {
		return nil
	}
	means := reference.Result.Means
	untouched := means[slices.IndexFunc(means, func(m result.Row) bool { return m.At == 0 })].Estimate
	for _, m := range slices.Backward(means) {
		if cost := untouched - m.Estimate; m.At < -beyond && cost >= s.Coherence.DamageNote-slack {
			return &dossier.Damage{Dose: m.At, Cost: cost}
		}
	}
	return nil
}
