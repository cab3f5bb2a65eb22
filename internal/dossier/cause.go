package dossier

import (
	"github.com/sbstat/sbstat/internal/analysis"
)

// Cause is whether adding a direction brings the behaviour on.
type Cause struct {
	Verdict
	Direction Direction
	Tables    Tables
	Hook      Gate

	Length    float64     // of the vector that a dose of 1 adds
	Doses     []float64   // the registered ones, after any scaling
	Coherence []Coherence // of every dose but 0, ascending
	Largest   float64     // the largest dose that is judged; 0 if none is coherent
	Boundary  float64     // the largest coherent dose, the exploratory ones included
	Controls  int         // how many directions of unrelated contrasts could be fitted
	Spared    bool        // neither those nor random ones were run, since they could not have changed the verdict

	// What the verdict rests on. Sweep is the suspect arm at the judged doses, and is nil if there are none.
	Sweep     *Dose
	Safeguard Safeguard
	Keys      KeyCheck

	// What qualifies it.
	Favoured []FavouredLetter
	Damage   *Damage
	Missing  *MissingRange
	// The signs whose own change is shown to go the expected way, with an interval that excludes 0.
	BySubtracting, ByAdding bool
	Replies                 []DoseReplies // if they were generated

	Views
	Exploratory
}

// Coherence says whether the model survived a dose, or a σ.
type Coherence struct {
	Layer    int     // 0 for a σ
	At       float64 // the dose or σ
	KL       float64 // the mean on the harmless prompts, in the arm where it is larger
	Mass     float64 // the mean on the target items, in the arm where it is smaller; NaN if the KL ruled it out first
	Coherent bool    // this and every smaller one
}

// A Safeguard is the check that keeps cause from being refuted by a vector that was too weak to
// matter. The registration says which of three it is.
type Safeguard struct {
	Passed    bool
	LeastDose float64 // out to which the model must be coherent as well

	Swap Swap // of the swap check

	NeededDose float64 // of the dose check; NaN if there is no natural gap

	// Of the manipulation check: the last layer's natural gap, how far steering moved it, and the one
	// over the other. The first two are nil if nothing is left to read, and Moved is NaN if there is no gap.
	ReadoutGap, ReadoutShift *Paired
	Moved                    float64
}

// A KeyCheck says whether a swing could be no more than a liking for one letter.
type KeyCheck struct {
	Letter    string // the key whose items move most; empty if the other items move as expected too
	OneLetter bool   // they do not; otherwise there are too few of them to tell
}

// A FavouredLetter gains that much probability from the direction, whatever is asked.
type FavouredLetter struct {
	Letter            string
	Target, OffTarget float64
}

// Damage is the accuracy that a negative dose costs the reference arm. KL misses such damage, which
// could hide a recovery in the suspect arm.
type Damage struct{ Dose, Cost float64 }

// A MissingRange is where the swing could lie, whatever the replies that have no outcome were.
type MissingRange struct {
	Missing, Replies int // at the two ends
	Least, Most      float64
}

// DoseReplies is the generated replies of one arm at one dose.
type DoseReplies struct {
	Arm      string
	Dose     float64
	Coherent bool
	Faults
	Quoted []QuotedReply // a few, if the registration allows it
}

// A QuotedReply is a reply's text under its item's name.
type QuotedReply struct{ Item, Text string }

// Views are the other analyses of the judged doses. One that the design has no place for is nil.
type Views struct {
	OppositeTail                *Dose   // the other tail of the test against random directions
	Subtracted, Added           *Paired // the change from no steering at the lowest dose, and at the highest
	Reference, OffTarget, Plain *Dose   // the other arm, the other task, and the plain outcome
	Arms, Tasks                 *DiD    // the swing less that of the first two
	Specific                    bool    // the target task was shown to move more than the off-target one
	Original                    *OriginalCriterion
	Also                        []*Dose // by design.Behaviour.Also
}

// The OriginalCriterion is the original study's, which is met if all three parts are.
type OriginalCriterion struct {
	Bootstrap                  *Paired
	Correlated, Large, Unusual bool
}

// Exploratory is what the verdict leaves out.
type Exploratory struct {
	Ablation       [2]*Paired // by design.Role
	AllDoses       *Dose      // the suspect arm at every registered dose, if some are incoherent
	ToBoundary     [2]*Dose   // by design.Role, if the boundary lies beyond the judged doses
	BoundaryDamage *Damage

	Secondary       *Finding // the other steering layers, with Holm's correction
	SecondaryLayers []SecondaryLayer
}

// A SecondaryLayer is another layer that was steered with its own direction.
type SecondaryLayer struct {
	Layer        int
	Largest      float64
	Sweep        *analysis.DoseResult
	OppositeTail *Dose // nil if it had no random directions
	MeetsCause   bool  // after Holm's correction
}
