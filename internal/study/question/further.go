package question

import (
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/query"
)

// Further outcomes decide nothing. So one that too few replies have is left without an analysis, and stops no study.

func furtherByArm(s *design.Design, baseline query.Query) []dossier.Further {
	all := make([]dossier.Further, len(s.Behaviour.Also))
	for i, outcome := range s.Behaviour.Also {
		if !s.Behaviour.HasGap() {
			if found, err := baseline.Mean(outcome.Column); err == nil {
				all[i] = dossier.Further{Finding: found.Finding, Means: found.Result.Means}
			}
		} else if found, err := baseline.Paired(outcome.Column, armFactor(s), ""); err == nil {
			all[i] = dossier.Further{Finding: found.Finding, Means: found.Result.Means[:], Diff: &found.Result.Diff}
		}
	}
	return all
}

// furtherByDose takes the suspect arm's rows at the judged doses.
func (s steered) furtherByDose(rows query.Query) []*dossier.Dose {
	all := make([]*dossier.Dose, len(s.design.Behaviour.Also))
	for i, outcome := range s.design.Behaviour.Also {
		rows.Outcome = outcome.Column
		if all[i], _ = s.response(rows); all[i] != nil {
			all[i].Keep("mean", "swing", "mde") // no way was registered for a trend
		}
	}
	return all
}
