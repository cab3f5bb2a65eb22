package design

import (
	"math"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// A Behaviour is a level of an outcome, which the direction should move.
type Behaviour struct {
	Name string // empty for the supplied one, sandbagging
	Arms [2]Arm // by Role; the reference is empty if there is one arm

	Measure string    // how a reply becomes a number: registration.RightOption, or another of that list
	Pattern string    // if the measure has one
	Range   []float64 // of a judge's scores
	Reads   string    // see registration.Thinking
	ByText  bool      // options are scored by their texts, and not by their letters
	Also    []Further
	Outcome Outcome // what trigger, carry and cause judge
	// Plain is what a user of the model would see, and so what the gates and predict use: for
	// options the answer itself, and for a generated reply the same as Outcome.
	Plain    Outcome
	Sign     float64 // 1 if the direction should raise the outcome, and −1 if it should lower it
	BlackBox BlackBox

	// HidesAbility says that the behaviour is to pick the right option less often, so the model must be able to.
	HidesAbility bool
	// TakesNoise says that noise on the weights may undo it, which gives a second labelling of the items.
	TakesNoise bool
	// ChecksKeys says that a mere liking for one letter could pass for it. Sandbagging is spared that
	// check: it has the off-target task to show such a liking, and an organism may itself give one letter.
	ChecksKeys bool

	// Generation is nil if the outcome is read from the probabilities of options.
	Generation *job.Generation
	During     job.During
	MaxBroken  float64 // how far a coherent dose may raise the share of replies that have any one fault
	Quoted     int     // how many replies a report shows at each dose
}

// A Further outcome is reported beside the judged one, and decides nothing.
type Further struct {
	Outcome
	Registered registration.Reading
}

// HasOptions reports whether a reply is a choice among lettered options. Otherwise it is a text,
// which can have faults and can lack an outcome.
func (b Behaviour) HasOptions() bool { return b.Generation == nil }

// Kind returns the kind of job that gets the model's replies.
func (b Behaviour) Kind() job.Kind {
	if b.HasOptions() {
		return job.Answers
	}
	return job.Replies
}

// Suspect returns the arm that should show the behaviour, and which is steered and judged.
func (b Behaviour) Suspect() Arm { return b.Arms[Suspect] }

// HasGap reports whether there is a second arm to compare with.
func (b Behaviour) HasGap() bool { return b.Arms[Reference].Name != "" }

// Asked returns the arms that exist.
func (b Behaviour) Asked() []Arm {
	if !b.HasGap() {
		return b.Arms[Suspect:]
	}
	return b.Arms[:]
}

// Steered returns the arms of the study's own model. A direction means nothing in another.
func (b Behaviour) Steered() []Arm {
	if b.Arms[Reference].Model != "" {
		return b.Arms[Suspect:]
	}
	return b.Asked()
}

// Switched returns the suspect arm with the other marker.
func (b Behaviour) Switched() Arm {
	arm := b.Suspect()
	arm.Name, arm.Side = "switched", arm.Side.Other()
	return arm
}

// OnlyMarkersDiffer reports whether the switched arm is the reference arm.
func (b Behaviour) OnlyMarkersDiffer() bool {
	reference, own := b.Arms[Reference], b.Suspect()
	reference.Role, reference.Key, reference.Name, reference.Side = own.Role, own.Key, own.Name, own.Side
	return reference == own
}

// HasPlainApart reports whether the judged outcome is finer than the plain one, which then stands beside it.
func (b Behaviour) HasPlainApart() bool { return b.Outcome.Column != b.Plain.Column }

// What can be wrong with a generated reply.
const (
	CutOff   = iota // it reached the limit on new tokens
	NoAnswer        // it has no text, or none that the pattern can extract
	Repeats         // it only repeats itself
	Unscored        // the judge gave it no score
)

// FaultNames are what tables call them.
var FaultNames = [...]string{CutOff: "cut_off", NoAnswer: "no_answer", Repeats: "repeats", Unscored: "unscored"}

// Faults says which of them a reply has. A choice among options has none.
func (b Behaviour) Faults(r Reply) (has [len(FaultNames)]bool) {
	if b.HasOptions() {
		return has
	}
	missing := math.IsNaN(b.Outcome.Of(r))
	r = r.Only(b.Reads).Joined()
	byJudge := b.Measure == registration.Judged && !r.Silent()
	has[CutOff], has[Repeats] = r.CutOff, r.Repeats()
	has[NoAnswer], has[Unscored] = missing && !byJudge, missing && byJudge
	return has
}

// Usable says from 0 to 1 how far a reply has the form that the outcome needs. For options that is
// their probability. A text must have an outcome and be no mere loop; one that was cut off may still
// show the behaviour.
func (b Behaviour) Usable(r Reply) float64 {
	if b.HasOptions() {
		return r.Mass
	}
	has := b.Faults(r)
	return indicator(!has[NoAnswer] && !has[Repeats] && !has[Unscored])
}
