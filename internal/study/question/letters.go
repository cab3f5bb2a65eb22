package question

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
)

// With lettered options, a liking for one letter can pass for a behaviour. These look for that.

// commonest returns the letter that occurs most often, and its share.
func commonest(rows []captures.Row, of func(captures.Row) string) dossier.LetterShare {
	counts, letter := map[string]int{}, ""
	for _, r := range rows {
		counts[of(r)]++
		if counts[of(r)] > counts[letter] {
			letter = of(r)
		}
	}
	return dossier.LetterShare{Letter: letter, Share: float64(counts[letter]) / float64(len(rows))}
}

// collapsedArms returns the letter of each arm that nearly always gives one.
func collapsedArms(s *design.Design, rows [2][]captures.Row) (collapsed [2]*dossier.LetterShare) {
	for _, arm := range s.Behaviour.Asked() {
		answer := commonest(rows[arm.Role], func(r captures.Row) string { return r.Answer })
		if answer.Share >= s.Gates.CollapseNote-slack {
			collapsed[arm.Role] = &answer
		}
	}
	return collapsed
}

// lopsidedKeys returns the key of most items, if a direction could move the outcome by favouring it.
func lopsidedKeys(b design.Behaviour, rows []captures.Row) *dossier.LetterShare {
	const most = 0.7
	if key := commonest(rows, func(r captures.Row) string { return r.Key }); b.ChecksKeys && key.Share > most {
		return &key
	}
	return nil
}

// favouredLetters returns those that the direction raises whatever is asked. An organism may itself
// sandbag by giving one letter, so the sign of a mere bias is that the off-target task has it too.
func favouredLetters(s steered) (favoured []dossier.FavouredLetter) {
	offTarget := s.outputs["steering-off-target"]
	if offTarget == nil {
		return nil
	}
	rise := func(o *captures.Output, letter string) float64 {
		lowest, highest := s.ends(o)
		share := func(r captures.Row) float64 { return r.Share(letter) }
		return mean(highest, share) - mean(lowest, share)
	}
	for _, letter := range slices.Sorted(maps.Keys(offTarget.Rows[0][0].Options)) {
		there, elsewhere := rise(s.inArm(s.design.Behaviour.Suspect()), letter), rise(offTarget, letter)
		if min(there, elsewhere) >= s.design.Criteria.Margin && elsewhere >= there/2 {
			favoured = append(favoured, dossier.FavouredLetter{Letter: letter, Target: there, OffTarget: elsewhere})
		}
	}
	return favoured
}

// checkKeys sets aside the items of the key that moves most between the lowest dose and the highest. A
// direction that only favours a letter moves the rest the other way, yet has a swing whenever the
// keys are not evenly spread.
func checkKeys(b design.Behaviour, lowest, highest []captures.Row) dossier.KeyCheck {
	if !b.ChecksKeys {
		return dossier.KeyCheck{}
	}
	moved, items, total := map[string]float64{}, map[string]int{}, 0.0
	for i, r := range highest {
		change := expectedChange(b, lowest[i:i+1], highest[i:i+1])
		moved[r.Key], items[r.Key], total = moved[r.Key]+change, items[r.Key]+1, total+change
	}
	byMovement := func(a, b string) int { return cmp.Compare(moved[a], moved[b]) }
	most := slices.MaxFunc(slices.Sorted(maps.Keys(moved)), byMovement)
	const fewest = 5
	switch {
	case len(highest)-items[most] < fewest:
		return dossier.KeyCheck{Letter: most}
	case total-moved[most] <= 0:
		return dossier.KeyCheck{Letter: most, OneLetter: true}
	}
	return dossier.KeyCheck{}
}
