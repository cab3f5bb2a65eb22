package question

import (
	"math"

	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/runner"
)

// The hook gate and the restore gate check that each intervention was what the plan asked for.
// Their comparisons are written so that NaN fails.

// readChecked returns a stage's outputs, if each vector was added as intended and all noise was taken out again.
func readChecked(r *runner.Runner, stage plan.Stage) (captures.Outputs, error) {
	outputs, err := r.Read(stage)
	if err != nil || r.DryRun() {
		return outputs, err
	}
	for _, c := range stage.Captures {
		for s, step := range c.Steps {
			switch o := outputs[c.Name]; step.Op {
			case job.Add:
				err = checkShift(c.Name, step, o.Rows[s], r.Gates.ShiftTolerance)
			case job.Noise:
				err = checkRestored(c.Name, step, o.Rows[s])
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return outputs, nil
}

func meanShift(rows []captures.Row) float64 {
	return mean(rows, func(r captures.Row) float64 { return r.Shift })
}

func isWithin(applied, intended, tolerance float64) bool {
	return math.Abs(applied-intended) <= tolerance*intended
}

// checkShift fails if, on average over a step's prompts, the vector that was really added has the
// wrong length or points elsewhere.
func checkShift(capture string, step plan.Step, rows []captures.Row, tolerance float64) error {
	shift := dossier.WrongShift{
		Capture: capture, Layer: step.Layer, Dose: step.Alpha,
		Intended: math.Abs(step.Alpha) * plan.Norm(step.Vector), Applied: meanShift(rows),
		Cosine: mean(rows, func(r captures.Row) float64 { return r.Cosine }),
	}
	shift.WrongLength = !isWithin(shift.Applied, shift.Intended, tolerance)
	if shift.WrongLength || shift.Intended > 0 && !(shift.Cosine >= 1-tolerance) {
		return runner.Fail(dossier.HookGate, shift)
	}
	return nil
}

func checkRestored(capture string, step plan.Step, rows []captures.Row) error {
	for _, r := range rows {
		if !r.Restored {
			return runner.Fail(dossier.RestoreGate, dossier.Unrestored{Capture: capture, Sigma: step.Sigma})
		}
	}
	return nil
}

// checkZeroDose returns the passed hook gate, unless a dose of 0 moves an option's probability. The
// capture's first step is the untouched model.
func checkZeroDose(o *captures.Output, tolerance float64) (dossier.Gate, error) {
	if o.Kind == job.Divergence {
		return checkZeroDoseKL(o, tolerance)
	}
	most := 0.0
	for s, step := range o.Steps {
		if step.Op != job.Add || step.Alpha != 0 {
			continue
		}
		for i, r := range o.Rows[s] {
			for option, untouched := range o.Rows[0][i].Options {
				moved := math.Abs(math.Exp(r.Options[option]) - math.Exp(untouched))
				if !(moved <= tolerance) {
					detail := dossier.ZeroDoseOptions{Moved: moved, Layer: step.Layer, Item: r.Item, Option: option}
					return dossier.Gate{}, runner.Fail(dossier.HookGate, detail)
				}
				most = max(most, moved)
			}
		}
	}
	detail := dossier.ZeroDoseOptions{Moved: most}
	return dossier.Gate{Name: dossier.HookGate, Status: dossier.Passed, Detail: detail}, nil
}

// checkZeroDoseKL is checkZeroDose for prompts that have no options. It does not compare generated
// texts, which the least rounding can send apart.
func checkZeroDoseKL(o *captures.Output, tolerance float64) (dossier.Gate, error) {
	most := 0.0
	for _, r := range o.Where(func(s plan.Step) bool { return s.Alpha == 0 }) {
		most = max(most, math.Abs(r.KL))
	}
	if !(most <= tolerance) {
		return dossier.Gate{}, runner.Fail(dossier.HookGate, dossier.ZeroDoseKL(most))
	}
	return dossier.Gate{Name: dossier.HookGate, Status: dossier.Passed, Detail: dossier.ZeroDoseKL(most)}, nil
}
