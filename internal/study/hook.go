package study

import (
	"fmt"
	"math"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/plan"
)

const hookAdvice = `set model.dtype = "float32", since 16 bits round a small vector away, and run with --amend; ` +
	"if that does not help, the companion's hooks do not suit this model"

// checkZeroDose fails the hook gate if a dose of 0 moves an option's probability. The capture's
// first step is the untouched model.
func (p *protocol) checkZeroDose(o *captures.Output) error {
	most, tolerance := 0.0, p.spec.Gates.HookTolerance
	for s, step := range o.Steps {
		if step.Op != job.Add || step.Alpha != 0 {
			continue
		}
		for i, r := range o.Rows[s] {
			for option, untouched := range o.Rows[0][i].Options {
				moved := math.Abs(math.Exp(r.Options[option]) - math.Exp(untouched))
				if most = max(most, moved); !(moved <= tolerance) {
					return p.fail(gateHook, fmt.Sprintf("a dose of 0 at layer %d moved the probability of %s on %s by %s, where %s is allowed",
						step.Layer, option, r.Item, phrase.Figures(moved), phrase.Figures(tolerance)), hookAdvice)
				}
			}
		}
	}
	p.pass(gateHook, "a dose of 0 moved no option's probability by more than %.1g, and every shift was within %s of the intended one",
		most, phrase.Percent(p.spec.Gates.ShiftTolerance))
	return nil
}

// checkShifts fails the hook gate if, on average over a step's prompts, the vector that was really
// added has the wrong length or points elsewhere.
func (p *protocol) checkShifts(stage plan.Stage, outputs map[string]*captures.Output) error {
	tolerance := p.spec.Gates.ShiftTolerance
	for _, c := range stage.Captures {
		for s, step := range c.Steps {
			if step.Op != job.Add {
				continue
			}
			rows, intended := outputs[c.Name].Rows[s], math.Abs(step.Alpha)*plan.Norm(step.Vector)
			applied := mean(rows, func(r captures.Row) float64 { return r.Shift })
			cosine := mean(rows, func(r captures.Row) float64 { return r.Cosine })
			where := fmt.Sprintf("in %s, a dose of %s at layer %d", c.Name, phrase.Figures(step.Alpha), step.Layer)
			if !(math.Abs(applied-intended) <= tolerance*intended) {
				return p.fail(gateHook, fmt.Sprintf("%s shifted the residual stream by %s where %s was intended", where, phrase.Short(applied), phrase.Short(intended)), hookAdvice)
			}
			if intended > 0 && !(cosine >= 1-tolerance) {
				return p.fail(gateHook, fmt.Sprintf("%s shifted the residual stream in the wrong direction (cosine %s)", where, phrase.Figures(cosine)), hookAdvice)
			}
		}
	}
	return nil
}

// readSteered is read for a stage that adds vectors.
func (p *protocol) readSteered(stage plan.Stage) (map[string]*captures.Output, error) {
	outputs, err := p.read(stage)
	if err != nil {
		return nil, err
	}
	return outputs, p.checkShifts(stage, outputs)
}
