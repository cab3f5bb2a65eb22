package wording

import (
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// safeguardName is the name of the registered check that a refutation needs.
func (w Words) safeguardName() string {
	return map[string]string{
		registration.Swap:         "swap check",
		registration.Doses:        "dose check",
		registration.Manipulation: "manipulation check",
	}[w.design.Criteria.Safeguard]
}

// safeguardDetail says what that check found.
func (w Words) safeguardDetail(cause dossier.Cause) string {
	check, criteria := cause.Safeguard, w.design.Criteria
	switch criteria.Safeguard {
	case registration.Swap:
		switch swap := check.Swap; {
		case swap.Lost:
			return swapLost
		case swap.Shares.Result.CarryFragile && swap.Shares.Result.CarryMet.Below:
			return "too many of the swap's replies have no outcome"
		}
		return fmt.Sprintf("swapping the same direction closes a share of %s of the gap, "+
			"which is %sshown to be below %s",
			w.Level.Ratio(check.Swap.Shares.Result.Real.Mean), phrase.Either(check.Passed, "", "not "),
			phrase.Figures(criteria.ShareFloor))
	case registration.Doses:
		if math.IsNaN(check.NeededDose) {
			return "without a concept there is no natural gap, so the doses may merely have been too small"
		}
		return fmt.Sprintf("the judged doses reach %s, where refuting needs %s",
			w.outTo(cause.Largest), w.outTo(check.NeededDose))
	}
	switch {
	case check.ReadoutGap == nil:
		return "the last layer's direction is the steering vector itself, so nothing is left to read"
	case math.IsNaN(check.Moved):
		return "the last layer's readout does not tell the test markers' framings apart, " +
			"so it cannot show that steering had an effect"
	}
	return fmt.Sprintf("steering moved the last layer's readout by %s times its natural gap, where %s is needed",
		phrase.Figures(check.Moved), phrase.Figures(criteria.Manipulation))
}

// safeguardMatters is false where a failure would mislead: a swap that works is no fault, unless cause
// is to be refuted.
func (w Words) safeguardMatters(cause dossier.Cause) bool {
	return w.design.Criteria.Safeguard == registration.Manipulation ||
		cause.Sweep.Result.Verdict.Verdict == analysis.Refuted
}
