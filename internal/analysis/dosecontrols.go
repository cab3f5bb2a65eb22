package analysis

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// A Control is a direction that is neither the real one nor random, such as that of another concept.
type Control struct {
	Name    string
	Effect  result.Row // its swing in a sweep, and otherwise its value
	Diff    result.Row // its effect minus the real direction's, on the items that both have
	AsFar   bool       // it has an effect, which the real direction's is not shown to exceed
	Changes [2]float64 // in a sweep, its change from DoseResult.Base to the lowest and the highest dose
}

func controlRows(controls []Control) []result.Row {
	var effects, diffs []result.Row
	for _, c := range controls {
		effects, diffs = append(effects, c.Effect), append(diffs, c.Diff)
	}
	return append(effects, diffs...)
}

// noteControls warns of the controls that do what the real direction does.
func noteControls(notes *result.Notes, controls []Control) {
	var names []string
	for _, c := range controls {
		if c.AsFar {
			names = append(names, c.Name)
		}
	}
	if names != nil {
		notes.Advise("not_specific", "the real direction is not shown to do more than "+table.List(names, 6),
			"do not claim that the effect belongs to its concept, and read control_diff")
	}
}

// compareOthers fills the controls and the random directions' changes. It returns the random directions'
// swings, and notes on them.
func (r *DoseResult) compareOthers(s *sweep, o Options) (swings []float64, notes result.Notes, err error) {
	own := changesOf(s.outcomes[0], s.outcomes[s.last()])
	var unusable, partial []string
	random := r.Spec.Nulls.among(s.names())
	for _, other := range s.others {
		items := table.Complete(other.low, other.high)
		if len(items) == 0 {
			unusable = append(unusable, other.name)
			continue
		}
		if len(items) < len(own) {
			partial = append(partial, other.name)
		}
		low, high := numeric.Pick(other.low, items), numeric.Pick(other.high, items)
		alongside := numeric.Pick(own, items)
		changes := [2]float64{0, numeric.Mean(changesOf(low, high))}
		if zero := slices.Index(s.doses, 0); zero >= 0 {
			both := table.Complete(other.low, other.high, s.outcomes[zero])
			for end, values := range [][]float64{other.low, other.high} {
				changes[end] = numeric.Mean(changesOf(numeric.Pick(s.outcomes[zero], both), numeric.Pick(values, both)))
			}
		}
		if !random.has(other.name) {
			effect, diff, err := s.response.control(other, o)
			if err != nil {
				return nil, nil, err
			}
			c := Control{Name: other.name, Changes: changes, Effect: o.row("control", other.name, effect)}
			c.Diff = o.row("control_diff", contrast(r.Spec.Direction.Value, c.Name), diff)
			c.AsFar = r.movesAsFar(c)
			r.Controls = append(r.Controls, c)
			continue
		}
		swing := numeric.Mean(changesOf(low, high))
		if len(items) < len(own) {
			// It is compared with the real direction on the items that it has, and placed that far from the real swing.
			swing = numeric.Mean(own) + numeric.Difference(numeric.Mean(alongside), swing)
		}
		r.NullChanges, swings = append(r.NullChanges, changes), append(swings, swing)
	}
	if unusable != nil {
		notes.Advise("null_dropped", "dropped "+table.List(unusable, 3)+
			", without the real direction's items at its lowest and highest dose",
			"run every direction at both")
	}
	if partial != nil {
		notes.Advise("null_partial", "some of the real direction's items are missing from "+
			phrase.Counted(len(partial), "other direction")+
			", so each is compared on those that it has", "run all on the same items")
	}
	r.Spec.Nulls.note(&notes, s.names())
	return swings, notes, nil
}

// movesAsFar reports whether a control moves the outcome as expected, and is not shown to move it less
// than the real direction does. Where neither reaches the margin there is no effect to be specific.
func (r *DoseResult) movesAsFar(c Control) bool {
	control, diff := r.oriented(c.Effect), r.oriented(c.Diff)
	if !r.reaches(math.Max(control.value, r.oriented(r.Swing).value)) {
		return false
	}
	return diff.value >= 0 || control.least > 0 && diff.most >= 0
}
