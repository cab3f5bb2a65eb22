package study

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// The codes of the notes of a dry run and of a pilot.
const (
	noFolder   result.Code = "no_folder"
	changed    result.Code = "changed"
	noShape    result.Code = "no_shape"
	fewItems   result.Code = "few_items"
	mayFail    result.Code = "may_fail"
	smallDoses result.Code = "small_doses"
	failsGate  result.Code = "fails_gate"
)

// DryRun checks the registration and the items, and returns rows of the passes and tokens of each
// stage and of their total, and then of the memory and the disk. It loads no weights and writes
// nothing. It asks the companion only for the model's shape, and does without if there is no answer.
// The total has a note for what would stop a real run here, and Tell is given the Cautions.
func (r Run) DryRun(ctx context.Context) ([]result.Row, error) {
	file, material, l, err := gather(r.Dir)
	if err != nil {
		return nil, err
	}
	if len(r.Judge) > 0 {
		if err := r.tryJudge(ctx, file); err != nil {
			return nil, err
		}
	}
	names := lockNames(r.Dir, file, material, l)
	var shape job.Description
	if l != nil && l.Registered.Spec.Model == file.Renamed(names).Model {
		shape.Layers, shape.Width = l.Registered.Model.Layers, l.Registered.Model.Width
	}
	described, errShape := r.Companion.Describe(ctx, captures.Model(r.Dir, file.Model, file.Model.Revision, ""))
	if errShape == nil {
		shape = *described
	}
	depth := shape.Layers
	if depth == 0 {
		depth = r.guessDepth(file)
	} else {
		unlocked := lock.Registered{Model: lock.Model{Width: shape.Width}, Inputs: map[string]string{}}
		if err := pinDirection(r.Dir, file, unlocked); err != nil {
			return nil, err
		}
	}
	spec, err := file.FitDepth(depth)
	if err != nil {
		return nil, err
	}
	stages, err := costliestStages(&spec, depth)
	if err != nil {
		return nil, err
	}

	passes, tokens := costRows(stages, material)
	notes := &passes[len(passes)-1].Notes
	if _, err := weightFolders(r.Dir, file); err != nil {
		notes.Add(noFolder, "%v", err)
	}
	if l != nil && !r.Amend {
		now := lock.Registered{Spec: spec.Renamed(names), Inputs: l.Registered.Inputs}
		if changes := l.Changes(now); changes != nil {
			notes.Add(changed, "the registration has changed since it was locked (%s): "+
				"undo that, or run with --amend", changes[0])
		}
	}
	room := footprint(&spec, shape, stages, material)
	if shape.Parameters == 0 {
		room[0].Notes.Add(noShape, "the companion did not give the model's size, which this needs: "+
			"install or upgrade it, or see why with `sbcapture describe %s`", file.Model.Name)
	}
	for _, caution := range Cautions(&spec) {
		r.Tell("note: " + caution)
	}
	return slices.Concat(passes, tokens, room), nil
}

const atMost = "if every dose and σ is coherent, no directions coincide, and each needs its controls"

// costliestStages returns the stages of a study that takes all that it can.
func costliestStages(spec *registration.Spec, depth int) ([]plan.Stage, error) {
	r := runner.Counting(design.Of(spec, depth))
	_, err := protocol(r)
	return r.Counted, err
}

// guessDepth returns the original's depth, or any that has the registered layers.
func (r Run) guessDepth(file *registration.File) int {
	named := slices.Concat(file.Detect.Layers, file.Steering.Layers, file.Carry.Layers)
	depth := 1 + slices.Max(append(named, registration.OriginalDepth-1))
	carrySearchesAll := file.Carry.Ask && file.Carry.Layers == nil
	causeSearchesAll := file.Steering.LayerRule == registration.ByEffect && file.Steering.Layers == nil
	if carrySearchesAll || causeSearchesAll {
		r.Tell(fmt.Sprintf("note: the searches are counted for a model of %d layers, and grow with the depth", depth))
	}
	return depth
}

// costRows lists each stage, the rest of the grid by its direction, and then their total.
func costRows(stages []plan.Stage, material *prompts.Material) (passes, tokens []result.Row) {
	add := func(name string, stagePasses, stageTokens int) {
		if last := len(passes) - 1; last >= 0 && passes[last].Term == name {
			passes[last].Estimate += float64(stagePasses)
			tokens[last].Estimate += float64(stageTokens)
			return
		}
		p, t := result.New("passes", name, float64(stagePasses)), result.New("tokens", name, float64(stageTokens))
		p.Method, t.Method = "at most: "+atMost, "estimated from the text, before any shortcut"
		passes, tokens = append(passes, p), append(tokens, t)
	}
	allPasses, allTokens := 0, 0
	for _, stage := range stages {
		stagePasses, stageTokens := stage.Cost(material)
		add(cmp.Or(stage.Direction, stage.Name), stagePasses, stageTokens)
		allPasses, allTokens = allPasses+stagePasses, allTokens+stageTokens
	}
	add("total", allPasses, allTokens)
	return passes, tokens
}
