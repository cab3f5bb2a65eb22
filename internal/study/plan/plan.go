// Package plan describes what a question wants captured. It needs neither a model nor the items, so
// a report can check the captures against the same plan that made them.
package plan

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/prompts"
)

// A Stage is the captures that can be made without looking at any of them.
type Stage struct {
	Name      string
	Direction string // of the grid, if the stage serves a question that this was not chosen for
	Captures  []Capture
}

// NewStage leaves out a capture that has no steps.
func NewStage(name string, captures ...Capture) Stage {
	return Stage{Name: name, Captures: slices.DeleteFunc(captures, func(c Capture) bool { return len(c.Steps) == 0 })}
}

// A Capture is one job: a set of prompts, put to one arm, under each step.
type Capture struct {
	Name   string // of its folder
	Kind   job.Kind
	Set    prompts.Set
	Arm    design.Arm
	Steps  []Step
	Layers []int         // which are read, if Kind is job.Activations or job.Differences
	Read   job.Positions // the tokens that job.Activations averages; empty for the last alone
	Rank   int           // the largest basis, if Kind is job.Differences
}

// InArms returns the capture for each arm, under the name that ArmName gives it.
func (c Capture) InArms(arms []design.Arm) []Capture {
	var captures []Capture
	for _, arm := range arms {
		own := c
		own.Name, own.Arm = ArmName(c.Name, arm), arm
		captures = append(captures, own)
	}
	return captures
}

// ArmName returns the name of one arm's copy of a capture.
func ArmName(name string, arm design.Arm) string { return name + "-" + arm.Name }

// A Step is one intervention.
type Step struct {
	Op job.Op
	design.Site
	Window    []int  // if it acts at several layers, the first of which is Layer; Vector then has a part for each
	Direction string // what tables call Vector
	Vector    []float32
	Basis     [][]float32 // in place of Vector, for a swap in several dimensions
	Onto      []float32   // along which a control writes the amounts of a swap along Vector
	Alpha     float64
	Sigma     float64
	Replicate int // from 1
}

// Untouched is the steps of a capture that leaves the model alone.
var Untouched = []Step{{Op: job.None}}

// Norm returns the length of a vector.
func Norm(v []float32) float64 {
	sum := 0.0
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	return math.Sqrt(sum)
}
