package question

import (
	"maps"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/query"
)

// explore analyses what cause's verdict leaves out: the ablation, the other doses and the other layers.
func explore(tables dossier.Tables, s steered, rows query.Query) (e dossier.Exploratory, err error) {
	b := s.design.Behaviour
	if e.Ablation, err = analyseAblation(tables, s); err != nil {
		return e, err
	}
	own := rows.Where("layer", s.judged.Layer).Where("direction", s.judged.Name).Where("task", prompts.Target)
	if s.judgedDose() < s.top() {
		e.AllDoses, err = s.response(own.Where("arm", b.Suspect().Name).Where("registered", true))
		if err := unlessUnanswered(b, err); err != nil {
			return e, err
		}
	}
	if s.boundary[s.judged.Layer] > s.judgedDose() {
		for _, arm := range b.Steered() {
			coherent := own.Where("arm", arm.Name).Where("coherent", true)
			if e.ToBoundary[arm.Role], err = s.response(coherent); err != nil {
				return e, err
			}
		}
		e.BoundaryDamage = firstDamage(s.design, e.ToBoundary[design.Reference], s.judgedDose())
	}
	e.Secondary, e.SecondaryLayers, err = analyseSecondary(s, rows)
	return e, err
}

// analyseAblation compares each steered arm at a dose of 0 with the same when the direction is projected out.
func analyseAblation(tables dossier.Tables, s steered) (found [2]*dossier.Paired, err error) {
	b := s.design.Behaviour
	t := newReplyTable(b, "arm", "condition")
	for _, arm := range b.Steered() {
		for _, r := range s.inArm(arm).Where(s.judged.atDose(0)) {
			t.add(r, arm.Name, "untouched")
		}
		for _, r := range s.inArm(arm).Where(func(step plan.Step) bool { return step.Op == job.Ablate }) {
			t.add(r, arm.Name, "ablated")
		}
	}
	rows := byMarker(addTable(s.design, tables, "ablation", t.Builder).Item(query.Item), b.Steered()...)
	conditions := query.Factor("condition", "untouched", "ablated")
	for _, arm := range b.Steered() {
		found[arm.Role], err = rows.Where("arm", arm.Name).Paired(b.Outcome.Column, conditions, "")
		if err := unlessUnanswered(b, err); err != nil {
			return found, err
		}
	}
	return found, nil
}

// analyseSecondary analyses the other steering layers, with Holm's correction over them. It never gives
// a sweep's own verdict: with no safeguard, one cannot refute.
func analyseSecondary(s steered, all query.Query) (*dossier.Finding, []dossier.SecondaryLayer, error) {
	layers := slices.DeleteFunc(slices.Sorted(maps.Keys(s.largest)), func(layer int) bool {
		return layer == s.judged.Layer || s.largest[layer] == 0
	})
	if len(layers) == 0 {
		return nil, nil, nil
	}
	rows := judgedDoses(onTarget(all, s.design.Behaviour.Suspect()))
	finding, sweeps, err := rows.DoseByLayer(layers, s.judged.Name, s.design.Criteria.Margin)
	if err != nil {
		return nil, nil, err
	}
	hasNulls := s.design.Steering.SecondaryNulls
	kept := []string{"mean", "swing", "mde", "rho", "trend"}
	if hasNulls {
		kept = append(kept, "null_rank")
	}
	finding.Keep(kept...)

	secondary := make([]dossier.SecondaryLayer, len(layers))
	for i, sweep := range sweeps {
		secondary[i] = dossier.SecondaryLayer{Layer: layers[i], Largest: s.largest[layers[i]], Sweep: sweep}
		if !hasNulls {
			continue
		}
		if secondary[i].OppositeTail, err = s.oppositeTail(rows.Where("layer", layers[i])); err != nil {
			return nil, nil, err
		}
		secondary[i].MeetsCause = sweep.Verdict.Verdict == analysis.Supported
	}
	return finding, secondary, nil
}
