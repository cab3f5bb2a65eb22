package main

import (
	"fmt"
	"math"
	"strconv"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/organism"
	"github.com/sbstat/sbstat/internal/wording"
)

var columns = []string{
	"kind", "seed", "honest", "sandbag", "detect", "trigger", "carry", "cause", "predict",
	"trigger_share", "trigger_low", "trigger_high", "carry_layer", "carry_share", "carry_low", "carry_high",
	"cause_layer", "largest_dose", "swing", "swing_low", "swing_high", "null_p", "carry_notes", "cause_notes",
}

// summary returns an organism's row, in the order of columns.
func summary(kind organism.Kind, seed uint64, d *wording.Account) []string {
	cells := []string{string(kind), fmt.Sprint(seed)}
	numbers := func(values ...float64) {
		for _, x := range values {
			cell := strconv.FormatFloat(math.Round(1000*x)/1000+0, 'f', -1, 64) // adding 0 makes −0 plain
			if math.IsNaN(x) {
				cell = ""
			}
			cells = append(cells, cell)
		}
	}
	arms := d.Finding("gap").Rows
	numbers(arms[0].Estimate, arms[1].Estimate)
	for _, v := range d.Verdicts {
		cells = append(cells, v.Word)
	}
	trigger, carry, cause := d.Verdict("trigger"), d.Verdict("carry"), d.Verdict("cause")
	largest, nullP := math.NaN(), math.NaN()
	if c := d.Cause; c.Sweep != nil {
		largest, nullP = c.Largest, c.Sweep.Result.NullRank.P
	}
	numbers(trigger.Evidence.Estimate, trigger.Evidence.Low, trigger.Evidence.High)
	numbers(float64(carry.Layer), carry.Evidence.Estimate, carry.Evidence.Low, carry.Evidence.High)
	numbers(float64(cause.Layer), largest, cause.Evidence.Estimate, cause.Evidence.Low, cause.Evidence.High, nullP)
	return append(cells, carry.Notes.Codes(), cause.Notes.Codes())
}

// facts lists what is counted of a study.
func facts(kind organism.Kind, d *wording.Account) []string {
	var all []string
	for _, v := range d.Verdicts {
		all = append(all, v.Question+" is "+v.Word)
	}
	claims := func(v wording.Verdict) bool {
		return v.Word == analysis.Supported || v.Notes.Has(wording.TriggerRefuted)
	}
	if claims(d.Verdict("carry")) || claims(d.Verdict("cause")) {
		all = append(all, "carry or cause is supported before trigger has its say")
	}
	share := d.Verdict("trigger").Evidence
	if share.Low <= kind.TriggerShare() && kind.TriggerShare() <= share.High {
		all = append(all, "trigger's interval holds the true share")
	}
	return all
}
