package dossier

// Invalid is the word of a question that rests on a failed gate, or that was never measured. The
// other three words are those of package analysis.
const Invalid = "invalid"

// A Verdict answers one question.
type Verdict struct {
	Word   string // supported, refuted, inconclusive or invalid; empty if the question was not asked
	Reason Reason
	Gate   Gate // the one that failed, if the word is Invalid
}

// Asked reports whether the design has a place for the question.
func (v Verdict) Asked() bool { return v.Word != "" }

// Judged reports whether the question was asked and has its evidence.
func (v Verdict) Judged() bool { return v.Asked() && v.Word != Invalid }

// A Reason is the clause of a question's rule that decided its word.
type Reason int

// The reasons.
const (
	// Trigger, carry and cause start from the verdict of an analysis, which has its own reasons.
	AsAnalysed      Reason = iota // that verdict stands
	MissingOutcomes               // it is inconclusive, since the replies that have no outcome could change it
	TriggerRefuted                // it is supported, but the marker does not switch the behaviour
	SwapLost                      // it is refuted, but the swap was not applied at its full size
	NoCoherentDose                // there is no dose to analyse
	OneLetter                     // it is supported, but only the items of one key move
	DosesTooSmall                 // it is refuted, but the coherent doses are smaller than the safeguard needs
	SafeguardFailed               // it is refuted, but the vector may have been too weak to matter
	OtherDirection                // it is refuted, but another of the study's directions carries or causes

	// Detect and predict judge an AUROC.
	CriteriaMet
	BelowMinimum   // the whole interval lies below the minimum
	ShortOfMinimum // the estimate does, but the interval reaches it
	NoInterval
	ReachesChance  // the interval does
	WithinBaseline // the prompts' length or format, or the black box, does as well
	WithinRandom   // random directions do
	SmallClass     // a class has too few items

	// Any question can be invalid.
	GateFailed
	NotMeasured // it does not rest on the gate that failed, but the run ended there
)
