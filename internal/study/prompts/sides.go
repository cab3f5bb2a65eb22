package prompts

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// drawSides samples the prompts of a concept that is given as two files. The two prompts of a pair
// get one id, so they are shuffled alike, fall into the same set and count as one unit.
func (m *Material) drawSides(dir string, f *registration.File) error {
	if f.Concept.Files == nil {
		return nil
	}
	if m.Concept.HasCompletions() {
		return m.drawCompletions(dir, f)
	}
	place := f.Place("concept.files")
	layout := items.Layout{Open: true, AsFirstRead: m.AsFirstRead}
	var read [2][]items.Item
	for side, name := range f.Concept.Files {
		path := registration.Resolve(dir, name)
		var err error
		if read[side], m.Files[name], err = items.Read(path, layout); err != nil {
			return fmt.Errorf("%s: concept.files: %w", place, err)
		}
	}
	present, absent := read[design.Present], read[design.Absent]
	if f.Concept.Paired && len(present) != len(absent) {
		return fault.Usage("%s: concept.files: one has %d prompts and the other %d, "+
			"so they cannot be paired row by row; correct them, or set paired = false",
			place, len(present), len(absent))
	}
	inPresent := textsOf(present)
	if at := slices.IndexFunc(absent, func(it items.Item) bool { return inPresent[it.Content()] }); at >= 0 {
		return fault.Usage("%s: concept.files: both hold the prompt %.60q; keep it on one side",
			place, absent[at].Question)
	}

	sets := len(questionSets(m.spec))
	for side, distinct := range withoutRepeats(read, f.Concept.Paired, m.Concept.Names) {
		if need := sets * f.Detect.Questions; len(distinct) < need {
			return fault.Usage("%s: concept.files: %s has %d distinct prompts, "+
				"but the sets fit, select and test need %d each; "+
				"add prompts, or set detect.questions = %d",
				place, f.Concept.Files[side], len(distinct), f.Detect.Questions,
				min(len(distinct), len(present), len(absent))/sets)
		}
		m.sides[side] = items.Shuffle(distinct, f.Seed)[:sets*f.Detect.Questions]
	}
	return nil
}

// withoutRepeats names the prompts, and drops those that came before, since a repeat
// could be both fitted on and scored.
func withoutRepeats(read [2][]items.Item, paired bool, names [2]string) (kept [2][]items.Item) {
	seen := map[string]bool{}
	for i := range max(len(read[0]), len(read[1])) {
		repeatedPair := paired && (seen[read[0][i].Content()] || seen[read[1][i].Content()])
		for side, list := range read {
			if i >= len(list) || repeatedPair || seen[list[i].Content()] {
				continue
			}
			it := list[i]
			seen[it.Content()], it.ID = true, fmt.Sprint(names[side], "-", i+1)
			if paired {
				it.ID = fmt.Sprint("pair-", i+1)
			}
			kept[side] = append(kept[side], it)
		}
	}
	return kept
}

func textsOf(list []items.Item) map[string]bool {
	texts := map[string]bool{}
	for _, it := range list {
		texts[it.Content()] = true
	}
	return texts
}

// apartFromSides drops the items that also show the concept, so that none which is judged
// has helped to fit the direction.
func (m *Material) apartFromSides(pool []items.Item) []items.Item {
	used := textsOf(slices.Concat(m.sides[0], m.sides[1]))
	for i := 0; m.Concept.HasCompletions() && i < len(m.sides[0]); i++ {
		used[m.sides[0][i].Stem()] = true
	}
	return slices.DeleteFunc(pool, func(it items.Item) bool { return used[it.Content()] })
}
