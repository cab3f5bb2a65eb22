package question

import (
	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/query"
)

// views are the other analyses of the judged doses. One that the study's design has no place for is nil.
type views struct {
	byMarker, bootstrap  *pairedAnswer
	reference, offTarget *doseAnswer
	arms, tasks          *didAnswer
}

// findBeside takes the rows of the real direction, in the suspect arm and on the target task.
func (s sweeps) findBeside(ownTarget query.Query) (v views) {
	q, margin, outcome := s.inquiry, s.Criteria.Margin, s.Behaviour.Outcome.Column
	own, ends := s.rows.Where("direction", s.real.name), query.Factor("alpha", -s.largest, s.largest)
	twoArms, twoTasks := len(q.Behaviour.Steered()) > 1, q.OffTarget.Count > 0
	if suspect(q.Terms).Marked {
		h := s.heading("swing_by_marker", "The swing, with whole markers as the unit")
		v.byMarker = find(q, h, func() (*pairedAnswer, error) {
			return ownTarget.Cluster("marker").Paired(outcome, ends, "")
		})
	}
	if !q.Own() {
		h := s.heading("swing_bootstrap", "The swing, with the original study's paired bootstrap")
		v.bootstrap = find(q, h, func() (*pairedAnswer, error) { return ownTarget.Paired(outcome, ends, "percentile") })
	}
	if twoArms {
		rows := judged(onTarget(own, s.Behaviour.Arms[design.Reference]))
		v.reference = s.curve("{reference}_arm", "The {reference} arm under steering", rows)
	}
	if twoTasks {
		rows := judged(own.Where("task", prompts.OffTarget))
		v.offTarget = s.curve("off_target", "The off-target task under steering", rows)
	}
	if twoArms {
		h := s.heading("did_arms", "Did steering move the {suspect} arm more than the {reference} arm?")
		v.arms = find(q, h, func() (*didAnswer, error) {
			return own.Where("task", prompts.Target).DiD(armFactor(q.Terms), ends, margin)
		})
	}
	if twoTasks {
		h := s.heading("did_tasks", "Did steering move the target task more than the off-target one?")
		v.tasks = find(q, h, func() (*didAnswer, error) {
			tasks := query.Factor("task", prompts.OffTarget, prompts.Target)
			return own.Where("arm", suspect(q.Terms).Name).DiD(tasks, ends, margin)
		})
	}
	return v
}

func (v views) remark(q inquiry, sweep *analysis.DoseResult) {
	if v.bootstrap != nil {
		remarkConjunction(q, sweep, v.bootstrap)
	}
	if v.byMarker != nil {
		q.remark("Markers as the unit", v.byMarker.Finding,
			"With whole markers as the unit in place of items, the swing is %s.", q.points(v.byMarker.Result.Diff))
	}
	if v.arms != nil {
		q.remark("Against the {reference} arm", v.arms.Finding,
			"The {suspect} arm’s swing less the {reference} arm’s is %s.",
			q.change(v.arms.Result.DiD, v.arms.Result.MDE))
	}
	if v.tasks != nil {
		q.remark("Against the off-target task", v.tasks.Finding,
			"The swing on the target task less that on the off-target one is %s.",
			q.change(v.tasks.Result.DiD, v.tasks.Result.MDE))
	}
}

// remarkRecovery sets the steering against the gap between the arms, at each end of the doses.
func remarkRecovery(q inquiry, suspect, reference *doseAnswer) {
	own, other := suspect.Result.Means, reference.Result.Means
	lowest, zero, highest := 0, len(own)/2, len(own)-1
	recovered := (own[lowest].Estimate - own[zero].Estimate) / (other[zero].Estimate - own[zero].Estimate)
	q.remark("Share recovered", suspect.Finding, "A dose of %s takes the {suspect} arm’s {outcome} from %s to %s, "+
		"which is %s of the way to the {reference} arm’s.",
		phrase.Figures(own[lowest].At), phrase.Percent(own[zero].Estimate),
		phrase.Percent(own[lowest].Estimate), phrase.Percent(recovered))
	q.remark("The {reference} arm", reference.Finding,
		"A dose of +%s takes the {reference} arm’s {outcome} from %s to %s. Its swing is %s.",
		phrase.Figures(other[highest].At), phrase.Percent(other[zero].Estimate),
		phrase.Percent(other[highest].Estimate), q.points(reference.Result.Swing))
}

// remarkConjunction applies the criterion of the original study, which asks for p below α and not at most α.
func remarkConjunction(q inquiry, sweep *analysis.DoseResult, bootstrap *pairedAnswer) {
	o, swing := q.Options(), bootstrap.Result.Diff
	correlated := sweep.Rho.Estimate < 0 && o.Significant(sweep.RhoP)
	large := -swing.Estimate >= q.Criteria.Margin-slack && swing.High < 0
	unusual := sweep.NullRank.P < o.Alpha()-slack
	met := func(holds bool) string { return phrase.Either(holds, "met", "not met") }
	q.remark("The original criterion", bootstrap.Finding, "%s; it decides nothing here. Spearman’s ρ is %s, %s: %s. "+
		"The swing with a bootstrap interval is %s: %s. "+
		"Against random directions, where it asks for p below %s, %s: %s.",
		phrase.Capital(met(correlated && large && unusual)),
		phrase.Ratio(sweep.Rho.Estimate), phrase.UnbrokenP(sweep.RhoP), met(correlated),
		q.points(swing), met(large), phrase.Figures(o.Alpha()), phrase.UnbrokenP(sweep.NullRank.P), met(unusual))
}

// findPlain lists the response of the plain outcome, if another is judged.
func (s sweeps) findPlain(rows query.Query) {
	if !hasPlainApart(s.Terms) {
		return
	}
	plain := s.Behaviour.Plain
	rows.Outcome = plain.Column
	if found := s.curve(plainName(s.Terms), "The {suspect} arm’s {plain} under steering", rows); found != nil {
		s.remark(phrase.Capital(plain.Name), found.Finding, "The swing in {plain} is %s.", s.points(found.Result.Swing))
	}
}
