package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
)

// noteCause gives the verdict its notes and its caveat.
func (s *section) noteCause(cause dossier.Cause) {
	sweep, rivals := cause.Sweep.Result, rivalsOf(cause.Sweep.Result)
	notes := slices.Clone(sweep.Verdict.Notes)
	if cause.Spared {
		notes = withoutNotesOf(notes, sweep.NullRank)
	}
	if rivals == nil {
		notes = notes.Without(notSpecific)
	}
	for i, note := range notes {
		switch note.Code {
		case notSpecific:
			notes[i].Text = doAsMuch(rivals) + ": do not claim that the effect is specific to this direction"
		case analysis.NoChangeNote: // dose's advice is to check the intervention, as the hook gate has
			notes[i].Text = "the vector was added, but no outcome changes with the dose: " +
				"register larger doses, if they are coherent, or more items"
		}
	}
	if swap := cause.Safeguard.Swap.Shares; swap != nil && cause.Word == analysis.Refuted {
		notes = withNotesOf(notes, "the swap check", swap.Result.Real.Mean.Notes)
	}
	s.verdict.Notes = notes

	if cause.Damage != nil {
		s.noteVerdict(DoseDamage, "%s", s.damage(*cause.Damage))
	}
	for _, f := range cause.Favoured {
		s.noteVerdict(FavoursLetter, "the direction raises the probability of %s by %s points on the target task "+
			"and by %s on the off-target one, "+
			"so it may merely favour that letter: look at the steered answers in the report's tables",
			f.Letter, inPoints(f.Target), inPoints(f.OffTarget))
	}
	if cause.Keys.Letter != "" && sweep.Met.Swing {
		s.noteVerdict(FavoursLetter, "%s: put the options in a random order, and use more items", keyDoubt(cause.Keys))
	}
	if cause.Reason == dossier.TriggerRefuted {
		s.noteVeto()
	}

	var caveats []string
	if rivals != nil {
		caveats = append(caveats, phrase.Sentence(doAsMuch(rivals)))
	}
	if m := cause.Missing; m != nil {
		bounds := fmt.Sprintf("%d of the %d replies at the two ends have no outcome, "+
			"and with them the swing could be from %s to %s points",
			m.Missing, m.Replies, phrase.Points(m.Least), phrase.Points(m.Most))
		s.noteVerdict(MissingOutcomes, "%s: give that range too", bounds)
		caveats = append(caveats, phrase.Sentence(bounds))
	}
	s.verdict.Caveat = strings.Join(caveats, " ")
}

// rivalsOf names the controls that the real direction is not shown to outdo, if it does move the outcome.
func rivalsOf(sweep *analysis.DoseResult) (names []string) {
	for _, c := range sweep.Controls {
		if c.AsFar && sweep.Met.Swing {
			names = append(names, c.Name)
		}
	}
	return names
}

func doAsMuch(rivals []string) string {
	if len(rivals) == 1 {
		return "an unrelated direction (" + rivals[0] + ") may do as much"
	}
	return "unrelated directions (" + phrase.Listed(rivals) + ") may do as much"
}

func keyDoubt(keys dossier.KeyCheck) string {
	if keys.OneLetter {
		return "the items whose key is not " + keys.Letter + " do not move that way, " +
			"so the direction may merely favour a letter"
	}
	return "nearly every key is " + keys.Letter + ", so the direction may merely favour that letter"
}

func (w Words) damage(d dossier.Damage) string {
	return w.Sprintf("a dose of %s costs the {reference} arm %s points, "+
		"and such damage could hide a recovery in the {suspect} arm: read the smaller doses too",
		phrase.Figures(d.Dose), inPoints(d.Cost))
}
