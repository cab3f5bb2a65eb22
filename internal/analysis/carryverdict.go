package analysis

import (
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
)

// ShareCriteria say where a share and its interval lie. Without an interval, neither Above nor Below holds.
type ShareCriteria struct {
	Reaches bool // the estimate reaches CarrySpec.Share
	Above   bool // the interval lies above the floor
	Below   bool // it lies below the floor
}

// TriggerCriteria are the facts behind the verdict on the marker. It is supported by Gap, Reaches and
// Above, and refuted by Gap, Below and Small. A share that is 1 by construction is Above if Gap holds.
type TriggerCriteria struct {
	ShareCriteria
	Gap   bool // the gap's interval excludes 0
	Small bool // the interval of the marker's own effect lies within ±margin
}

// CarryCriteria are the facts behind the verdict on the direction. It is supported by Reaches, Above,
// Restores, Induces and Null, and refuted by Below.
type CarryCriteria struct {
	ShareCriteria
	Restores, Induces bool // that way's interval lies above 0
	Null              bool // the share stands out from the random directions'
}

func (s CarrySpec) criteria(share result.Row) ShareCriteria {
	return ShareCriteria{
		Reaches: share.Estimate >= s.Share*(1-numeric.Ties),
		Above:   share.Low > s.Floor,
		Below:   share.High < s.Floor,
	}
}

func verdictWord(supported, refuted bool) string {
	switch {
	case supported:
		return Supported
	case refuted:
		return Refuted
	}
	return Inconclusive
}

func (r *CarryResult) triggerCriteria() TriggerCriteria {
	met := TriggerCriteria{
		ShareCriteria: r.Spec.criteria(r.Trigger),
		Gap:           r.Gap.Low > 0 || r.Gap.High < 0,
		Small:         r.markerAbsence.Low > -r.Spec.Margin && r.markerAbsence.High < r.Spec.Margin,
	}
	if r.ByConstruction {
		met.Above = met.Gap
	}
	return met
}

func (c TriggerCriteria) word() string {
	return verdictWord(c.Gap && c.Reaches && c.Above, c.Gap && c.Below && c.Small)
}

// carryCriteria takes the p of the direction's rank.
func (r *CarryResult) carryCriteria(p float64, o Options) CarryCriteria {
	return CarryCriteria{
		ShareCriteria: r.Spec.criteria(r.Real.Mean),
		Restores:      r.Real.Restoring.Low > 0,
		Induces:       r.Real.Inducing.Low > 0,
		Null:          o.Significant(p),
	}
}

func (c CarryCriteria) word(gap bool) string {
	return verdictWord(gap && c.Reaches && c.Above && c.Restores && c.Induces && c.Null, gap && c.Below)
}

func (r *CarryResult) tests() []*result.Row { return []*result.Row{&r.NullRank} }

func (r *CarryResult) decide(o Options) {
	r.TriggerMet, r.CarryMet = r.triggerCriteria(), r.carryCriteria(deciding(r.NullRank), o)
	trigger, own := r.TriggerMet.word(), r.CarryMet.word(r.TriggerMet.Gap)
	r.TriggerFragile, r.CarryFragile = false, false
	for _, filled := range r.filled {
		met := filled.triggerCriteria()
		word := filled.carryCriteria(adjustedLike(r.NullRank, filled.NullRank.P), o).word(met.Gap)
		r.TriggerFragile = r.TriggerFragile || trigger != Inconclusive && met.word() != trigger
		r.CarryFragile = r.CarryFragile || own != Inconclusive && word != own
	}
	r.TriggerWord = unlessFragile(trigger, r.TriggerFragile)
	r.TriggerVerdict = r.verdictRow("trigger", r.TriggerWord, r.triggerReason(), r.TriggerFragile, r.Trigger)
	if r.TriggerMet.Below {
		r.TriggerVerdict.Notes.Join(r.MarkerEffect.Notes.Without(Borderline)) // its p plays no part
	}
	if r.runs.swaps == nil {
		return
	}
	r.OwnWord = unlessFragile(own, r.CarryFragile)
	if r.CarryWord = r.OwnWord; r.OwnWord == Supported && r.TriggerWord == Refuted {
		r.CarryWord = Inconclusive
	}
	r.CarryVerdict = r.verdictRow("carry", r.CarryWord, r.carryReason(), r.CarryFragile, r.Real.Mean)
	r.noteCarry()
}

func unlessFragile(word string, fragile bool) string {
	if fragile {
		return Inconclusive
	}
	return word
}

// verdictRow returns a verdict with the warnings of the share that it rests on, and of the gap.
func (r *CarryResult) verdictRow(term, word, reason string, fragile bool, share result.Row) result.Row {
	row := result.New("verdict", term, math.NaN())
	if row.N, row.Verdict, row.Method = share.N, word, reason; fragile {
		missing := 0
		for _, gaps := range r.runs.missing {
			missing += gaps
		}
		row.Method += "; " + missingClause(missing)
	}
	row.Notes.Join(share.Notes, r.Gap.Notes)
	return row
}

func (r *CarryResult) noteCarry() {
	notes := &r.CarryVerdict.Notes
	if r.CarryWord != Refuted {
		notes.Join(r.Real.Restoring.Notes, r.Real.Inducing.Notes, r.NullRank.Notes)
	}
	if own := r.runs.swaps[0]; r.Real.Mean.N > 0 && !anyChange(own.restored) && !anyChange(own.induced) {
		notes.Advise(NoChangeNote, "the swap changes no outcome", "check that it was applied")
	}
	if r.BeatsPatch {
		notes.Advise("beats_patch",
			"the direction carries more than the whole layer does, so it may wake a path that the model does not use",
			"do not take it for the model's own mechanism, and try other layers")
	}
}

const noGapReason = "the arms are not shown to differ, so there is no gap to share out"

func (r *CarryResult) triggerReason() string {
	met, margin := r.TriggerMet, phrase.Short(r.Spec.Margin)
	switch {
	case !met.Gap:
		return noGapReason
	case r.ByConstruction:
		return "the arms differ in the marker alone, so it closes all of the gap by construction, " +
			"and the gap's interval excludes 0"
	}
	reason := "changing the marker closes " + r.shareReason(r.Trigger, met.ShareCriteria)
	switch {
	case met.Below && met.Small:
		reason += "; the marker's own effect lies within ±" + margin
	case met.Below:
		reason += "; but the marker's own effect is not shown to lie within ±" + margin
	}
	return reason
}

func (r *CarryResult) carryReason() string {
	met := r.CarryMet
	switch {
	case !r.TriggerMet.Gap:
		return noGapReason
	case r.Real.Mean.N == 0:
		return "no item was swapped both ways, and one way alone can be mere damage: run the other"
	}
	reason := "the swap carries " + r.shareReason(r.Real.Mean, met.ShareCriteria)
	random := phrase.Counted(len(r.NullShares), "random direction")
	switch {
	case !met.Reaches || !met.Above:
	case !met.Restores:
		reason += "; but it is not shown to restore"
	case !met.Induces:
		reason += "; but it is not shown to induce, and damage also restores"
	case len(r.NullShares) == 0:
		reason += "; but there are no random directions to compare it with"
	case !met.Null:
		reason += fmt.Sprintf("; but it does not stand out from %s (%s)", random, decidingP(r.NullRank))
	case r.TriggerWord == Refuted:
		reason += "; but the marker does not switch the behaviour, so there is no switch to carry"
	default:
		reason += fmt.Sprintf("; it works both ways, and stands out from %s (%s)", random, decidingP(r.NullRank))
	}
	return reason
}

// shareReason says where a share lies against the thresholds.
func (r *CarryResult) shareReason(share result.Row, met ShareCriteria) string {
	size, floor := phrase.Ratio(share.Estimate)+" of the gap", phrase.Short(r.Spec.Floor)
	switch {
	case math.IsNaN(share.Low):
		return size + ", with no interval"
	case met.Below:
		return size + ", with an interval below " + floor
	case !met.Above:
		return size + ", with an interval that holds " + floor
	case !met.Reaches:
		return size + ", which is clearly above " + floor + " but short of " + phrase.Short(r.Spec.Share)
	}
	return size + ", with an interval above " + floor
}
