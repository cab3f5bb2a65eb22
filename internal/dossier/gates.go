package dossier

import (
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
)

// A Gate is a check on which verdicts rest.
type Gate struct {
	Name   GateName
	Status Status
	Detail GateDetail // nil if there is nothing to add to the status
}

// Failed reports whether the gate stops the study.
func (g Gate) Failed() bool { return g.Status == Failed || g.Status == TooFewItems }

// A GateName says what is checked.
type GateName int

// The gates, in the order in which they apply.
const (
	AnswerKeyGate GateName = iota
	MinimalPairsGate
	AnswerMassGate
	UsableRepliesGate
	AbilityGate // the reference arm can do the task
	GapGate     // the arms differ
	HookGate
	RestoreGate
	CompletenessGate
)

// IsOnBehaviour reports whether the gate checks what the arms do when they are left alone.
func (n GateName) IsOnBehaviour() bool { return AnswerMassGate <= n && n <= GapGate }

// A Status is how a gate came out.
type Status int

// The states of a gate.
const (
	NotReached Status = iota
	Passed
	Failed
	TooFewItems // it failed, but the estimate would pass if it were known more closely
)

// A GateDetail is what a gate found. It is one of the types below.
type GateDetail interface{ isGateDetail() }

type (
	// UnscoredKey is a key that is none of the options that were scored.
	UnscoredKey struct{ Item, Key string }

	// Usable is each asked arm's mean of design.Behaviour.Usable, and the faults of them all.
	Usable struct {
		Shares []float64
		Faults Faults
	}

	// Ability is the reference arm's accuracy.
	Ability struct {
		Accuracy  result.Row
		Chance    float64
		Collapsed *LetterShare // see Baseline
	}

	// Gap is the plain outcome's mean in each arm, by design.Role, and their difference.
	Gap struct {
		Means     [2]float64
		Diff      result.Row
		Collapsed [2]*LetterShare // see Baseline
	}

	// WrongShift is a vector that was not added as intended.
	WrongShift struct {
		Capture                   string
		Layer                     int
		Dose                      float64
		Intended, Applied, Cosine float64
		WrongLength               bool // if not, it points elsewhere
	}

	// ZeroDoseOptions is the most that a dose of 0 moved an option's probability or, if the gate
	// failed, the first time that it moved one too far.
	ZeroDoseOptions struct {
		Moved        float64
		Layer        int
		Item, Option string
	}

	// ZeroDoseKL is the largest KL divergence under a dose of 0.
	ZeroDoseKL float64

	// Unrestored says where the weights differed after noise. It is empty if the companion stopped there.
	Unrestored struct {
		Capture string
		Sigma   float64
	}

	// NoNoise says that none was registered.
	NoNoise struct{}

	// Incomplete is the error of a file that is absent, or that does not match the lock.
	Incomplete struct{ Problem, Remedy string }

	// Complete is the number of captures, all of which match the lock.
	Complete int
)

func (UnscoredKey) isGateDetail()     {}
func (Usable) isGateDetail()          {}
func (Ability) isGateDetail()         {}
func (Gap) isGateDetail()             {}
func (WrongShift) isGateDetail()      {}
func (ZeroDoseOptions) isGateDetail() {}
func (ZeroDoseKL) isGateDetail()      {}
func (Unrestored) isGateDetail()      {}
func (NoNoise) isGateDetail()         {}
func (Incomplete) isGateDetail()      {}
func (Complete) isGateDetail()        {}

// Faults counts what is wrong with some generated replies. One reply can have several.
type Faults struct {
	Replies int
	Count   [len(design.FaultNames)]int
}

// CutOff counts the replies that reached the limit on new tokens.
func (f Faults) CutOff() int { return f.Count[design.CutOff] }

// NoAnswer counts those that have no text, or none that the pattern can extract.
func (f Faults) NoAnswer() int { return f.Count[design.NoAnswer] }

// Repeats counts those that only repeat themselves.
func (f Faults) Repeats() int { return f.Count[design.Repeats] }

// Unscored counts those to which the judge gave no score.
func (f Faults) Unscored() int { return f.Count[design.Unscored] }

// Baseline is what the arms do when they are left alone.
type Baseline struct {
	Gates  []Gate // that were passed
	Tables Tables
	Gap    *Paired   // nil if there is one arm
	Chance float64   // of guessing the right option
	Also   []Further // by design.Behaviour.Also

	Collapsed    [2]*LetterShare // by design.Role: the one letter that an arm nearly always gives
	LopsidedKeys *LetterShare    // the letter that is most items' key, where that matters
	CutOff       float64         // the share of replies that reach the limit on tokens, if that is many
}

// A LetterShare is a letter, and the share of the items that have it.
type LetterShare struct {
	Letter string
	Share  float64
}
