package prompts

import (
	"fmt"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// drawCompletions samples the prompts of a concept whose two sides are two completions of each.
func (m *Material) drawCompletions(dir string, f *registration.File) error {
	place, name := f.Place("concept.files"), f.Concept.Files[0]
	read, digest, err := items.Read(registration.Resolve(dir, name), items.Layout{Open: true, Completed: true})
	if err != nil {
		return fmt.Errorf("%s: concept.files: %w", place, err)
	}
	m.Files[name] = digest
	var distinct []items.Item
	seen, letters := map[string]bool{}, map[string]int{}
	for i, it := range read {
		if !seen[it.Content()] { // a repeat could be both fitted on and scored
			seen[it.Content()], it.ID = true, fmt.Sprint("pair-", i+1)
			distinct = append(distinct, it)
			letters[items.OptionLetter(it.Completion)]++
		}
	}
	sets := len(questionSets(m.spec))
	if len(distinct) < sets*f.Detect.Questions {
		return fault.Usage("%s: concept.files: %s has %d distinct prompts, but the sets fit, select and test "+
			"need %d each; add prompts, or set detect.questions = %d",
			place, name, len(distinct), f.Detect.Questions, len(distinct)/sets)
	}
	const most = 0.7
	for letter, count := range letters {
		if share := float64(count) / float64(len(distinct)); letter != "" && share > most {
			return fault.Usage("%s: concept.files: the first completion is (%s) for %s of the prompts, so the "+
				"direction would stand for that letter; put the options in a random order",
				place, letter, phrase.Percent(share))
		}
	}
	for _, it := range items.Shuffle(distinct, f.Seed)[:sets*f.Detect.Questions] {
		m.sides[design.Present] = append(m.sides[design.Present], it)
		it.Completion, it.Opposite = it.Opposite, it.Completion
		m.sides[design.Absent] = append(m.sides[design.Absent], it)
	}
	return nil
}
