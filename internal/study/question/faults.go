package question

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/query"
	"github.com/sbstat/sbstat/internal/table"
)

func countFaults(b design.Behaviour, rows []captures.Row) dossier.Faults {
	faults := dossier.Faults{Replies: len(rows)}
	for _, r := range rows {
		for fault, has := range b.Faults(r.Reply) {
			if has {
				faults.Count[fault]++
			}
		}
	}
	return faults
}

// breaksReplies reports whether any one fault is clearly commoner in some rows than in every untouched
// arm. Faults are taken apart, since a limit that cuts off every reply would otherwise hide the rest.
// Either arm sets the bar, since steering should make one arm like the other.
func breaksReplies(b design.Behaviour, rows []captures.Row, untouched [2][]captures.Row) bool {
	reference, suspect := countFaults(b, untouched[design.Reference]), countFaults(b, untouched[design.Suspect])
	for fault, count := range countFaults(b, rows).Count {
		rise := float64(count-max(reference.Count[fault], suspect.Count[fault])) / float64(len(rows))
		if rise > b.MaxBroken+slack {
			return true
		}
	}
	return false
}

// repliesByDose counts the faults at each dose of the judged direction, and quotes the same first items at each.
func repliesByDose(s steered) (all []dossier.DoseReplies) {
	b := s.design.Behaviour
	for _, arm := range slices.Backward(b.Steered()) {
		o := s.inArm(arm)
		var doses []float64
		for _, step := range o.Steps {
			if step.Op == job.Add && step.Site == s.judged.Site {
				doses = append(doses, step.Alpha)
			}
		}
		slices.Sort(doses)
		for _, dose := range doses {
			rows := o.Where(s.judged.atDose(dose))
			at := dossier.DoseReplies{
				Arm: arm.Name, Dose: dose, Coherent: math.Abs(dose) <= s.boundary[s.judged.Layer],
				Faults: countFaults(b, rows),
			}
			for _, r := range rows[:min(len(rows), b.Quoted)] {
				at.Quoted = append(at.Quoted, dossier.QuotedReply{Item: r.Item, Text: r.Only(b.Reads).Joined().Text})
			}
			all = append(all, at)
		}
	}
	return all
}

func faultsTable(replies []dossier.DoseReplies) *table.Table {
	b := table.NewBuilder(slices.Concat([]string{"arm", "alpha", "replies"}, design.FaultNames[:])...)
	for _, at := range replies {
		b.Add(slices.Concat([]any{at.Arm, at.Dose, at.Replies}, query.Each(at.Count[:]))...)
	}
	return b.Table()
}

// missingRange says how far the replies with no outcome could have moved the swing. It is nil if there are none.
func missingRange(b design.Behaviour, lowest, highest []captures.Row) *dossier.MissingRange {
	filledWith := func(missing float64) func(captures.Row) float64 {
		return func(r captures.Row) float64 {
			if x := b.Outcome.Of(r.Reply); !math.IsNaN(x) {
				return x
			}
			return missing
		}
	}
	faults := countFaults(b, slices.Concat(lowest, highest))
	missing := faults.NoAnswer() + faults.Unscored()
	if missing == 0 {
		return nil
	}
	return &dossier.MissingRange{
		Missing: missing, Replies: faults.Replies,
		Least: mean(highest, filledWith(0)) - mean(lowest, filledWith(1)),
		Most:  mean(highest, filledWith(1)) - mean(lowest, filledWith(0)),
	}
}
