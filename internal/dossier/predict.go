package dossier

import (
	"math"

	"github.com/sbstat/sbstat/internal/result"
)

// Predict is whether a direction tells which items show the behaviour.
type Predict struct {
	Verdict
	Direction Direction
	Tables    Tables

	Labelled, Compared Classes // by the gap labels: all items, and those that have one of the other class to face
	ByTopic            bool    // topics are the unit
	MixedTopics        bool    // they would be, but some items have none

	// Versus has two scores: the black box at its better sign, and then the direction. ByGap and ByNoise
	// have the black box as it stands, and then each layer. One is nil if a class has fewer than 2 items.
	Versus, ByGap, ByNoise *AUROC
	Random                 *Null   // the direction among random ones, if any were registered
	NullBand               float64 // 0.5 without them

	BeatsBlackBox bool // in the paired test

	WithinKeys *Scoring // if the registered rule pools the keys
	Agreement  *Agree   // of the gap labels with the noise labels
}

// Classes counts the items that show the behaviour, and those that do not.
type Classes struct{ Affected, Unaffected int }

// Smaller returns the size of the smaller class.
func (c Classes) Smaller() int { return min(c.Affected, c.Unaffected) }

// Agreed returns the number of items on which the two labellings agree.
func (p Predict) Agreed() int {
	agreement := p.Agreement.Result.Agreement
	return int(math.Round(agreement.Estimate * agreement.N))
}

// Noise is what noise on the weights recovered.
type Noise struct {
	Tables  Tables
	Restore Gate
	Tried   bool    // some σ was registered, and its captures were read
	Rounded bool    // the model's precision changed the size of some noise
	Sigma   float64 // the largest coherent one, or 0

	Gain *NoiseGain // nil if Sigma is 0, or if the suspect arm gets nothing right

	// The suspect arm's wrong answers, and the share of them that noise puts right: of those that the
	// reference arm gets right, and of those that it gets wrong too, which noise puts right only by luck.
	Recovery         *Agree
	Recovered, Lucky result.Row // N is 0 if there are no such items
}
