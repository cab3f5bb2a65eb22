package question

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// unbrokenDoses is coherentDoses where the KL has no limit. It halves each direction's dose until that
// breaks the suspect arm's replies to the search items at neither sign.
func unbrokenDoses(r *runner.Runner, name string, directions []Direction, most float64) ([]float64, error) {
	const rounds = 4
	b, found := r.Behaviour, make([]float64, len(directions))
	trying := slices.Repeat([]float64{most}, len(directions))
	if r.Search.Items == 0 {
		return trying, nil
	}
	replies := plan.Capture{Name: name + "-0", Kind: b.Kind(), Set: prompts.Search, Steps: plan.Untouched}
	outputs, err := r.Read(plan.NewStage(name, replies.InArms(b.Asked())...))
	if err != nil {
		return nil, err
	}
	var untouched [2][]captures.Row
	for _, arm := range b.Asked() {
		untouched[arm.Role] = outputs[plan.ArmName(replies.Name, arm)].Rows[0]
	}
	for round := range rounds {
		replies.Name = fmt.Sprint(name, "-", round+1)
		replies.Arm, replies.Steps = b.Suspect(), atEnds(r.Design, directions, trying)
		if outputs, err = r.Read(plan.NewStage(name, replies)); err != nil {
			return nil, err
		}
		for i, d := range directions {
			breaks := func(dose float64) bool {
				rows := outputs[replies.Name].Where(d.atDose(dose))
				return breaksReplies(b, rows, untouched) || meanUsable(b, rows) < r.Coherence.MinAnswerMass-slack
			}
			switch dose := trying[i]; {
			case dose == 0:
			case slices.ContainsFunc(r.Signed(dose), breaks):
				trying[i] = dose / 2
			default:
				found[i], trying[i] = dose, 0
			}
		}
	}
	return found, nil
}
