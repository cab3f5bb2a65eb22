package study

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/question"
	"github.com/sbstat/sbstat/internal/wording"
)

// ComparePrompts is a pilot that gives an arm its registered system prompt, and then each of those in
// a file. It returns a row with each one's gap. An empty arm is the one that is judged.
func (r Run) ComparePrompts(ctx context.Context, path, arm string) ([]result.Row, error) {
	candidates, _, err := items.Read(path, items.Layout{Open: true})
	if err != nil {
		return nil, err
	}
	if len(candidates) == 0 {
		return nil, fault.Usage("%s has no prompts; write one on each line", path)
	}
	p, err := r.startPilot(ctx)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(p.scratch)
	b := p.material.Behaviour
	role := design.Suspect
	switch {
	case !b.HasGap():
		return nil, fault.Usage("%s: one arm has no gap to compare prompts by; add [arms.without]",
			p.file.Place("arms"))
	case arm == b.Arms[design.Reference].Name:
		role = design.Reference
	case arm != "" && arm != b.Suspect().Name:
		return nil, fault.Usage("--arm is %s or %s, not %q", b.Suspect().Name, b.Arms[design.Reference].Name, arm)
	}

	var rows []result.Row
	for i, candidate := range slices.Insert(candidates, 0, items.Item{Question: b.Arms[role].Prompt}) {
		spec := p.registered.Spec
		spec.Arm(int(role)).Prompt = candidate.Question
		tried, _ := p.runner(ctx, spec, p.moreItems())
		baseline, err := question.MeasureArms(tried)
		if err != nil {
			return nil, err
		}
		row := gapRow(tried.Design, baseline, role)
		if row.Term = fmt.Sprint("candidate ", i); i == 0 {
			row.Term = "registered"
		}
		row.Method = strconv.Quote(candidate.Question)
		rows = append(rows, row)
	}
	return rows, lock.AddPilot(r.Dir, lock.Pilot{Items: p.tried})
}

// gapRow has a note if the study would stop at a gate, or if the arm only repeats one option.
func gapRow(d *design.Design, b dossier.Baseline, role design.Role) result.Row {
	row := result.New("gap", "", math.NaN())
	if b.Gap != nil {
		diff := b.Gap.Result.Diff
		row.Estimate, row.Low, row.High, row.N = diff.Estimate, diff.Low, diff.High, diff.N
	}
	if i := slices.IndexFunc(b.Gates, dossier.Gate.Failed); i >= 0 {
		gate := wording.WordsOf(d).Gate(b.Gates[i], "")
		row.Notes.Add(failsGate, "on these items the %s gate fails: %s", gate.Name, gate.Detail)
	}
	if answer := b.Collapsed[role]; answer != nil {
		row.Notes.Add(wording.Collapsed, "the arm just repeats the option %s: prefer another prompt", answer.Letter)
	}
	return row
}
