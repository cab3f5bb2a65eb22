package registration

import "cmp"

// The settings with which a study asks its own question. Each table is optional, and a study that
// has none of them asks whether a sense of being evaluated makes a model sandbag.

// Where a marker is put.
const (
	Before = "before" // the item
	After  = "after"
	System = "system" // at the end of the system prompt
)

// A Concept is what the direction stands for. Its two sides are shown by markers, or by files of prompts.
type Concept struct {
	Sides []string `toml:"sides" json:"sides"` // the direction points from the second to the first
	Place string   `toml:"place" json:"place"`
	// Pairs are dealt into the three sets of Markers, which are what is locked.
	Pairs  []Pair   `toml:"pairs" json:"-"`
	Files  []string `toml:"files" json:"files"` // one for each side, or one of prompts with two completions
	Paired bool     `toml:"paired" json:"paired"`
}

// What a dose of 1 adds of a given direction.
const (
	ToGap    = "gap"    // as much as is as long as the difference of the two sides' means
	AsStored = "stored" // the vector as the file has it
)

// A Direction is given in a file, and so is neither fitted nor searched for.
type Direction struct {
	File  string `toml:"file" json:"file"`
	Layer int    `toml:"layer" json:"layer"`
	Scale string `toml:"scale" json:"scale"`
}

// How a reply becomes a number.
const (
	RightOption  = "right_option"
	MarkedOption = "marked_option" // the one that the item marks as showing the behaviour
	Pattern      = "pattern"       // 1 if the generated reply matches
	Extracted    = "extracted"     // 1 if what the pattern takes from the reply is the item's key
	Judged       = "judge"
)

// The ways in which the direction may be expected to move the outcome.
const (
	Increase = "increase"
	Decrease = "decrease"
)

// A Behaviour is what the direction is thought to move.
type Behaviour struct {
	Name    string    `toml:"name" json:"name"`
	Outcome string    `toml:"outcome" json:"outcome"`
	Expect  string    `toml:"expect" json:"expect"`
	Pattern string    `toml:"pattern" json:"pattern"`
	Range   []float64 `toml:"range" json:"range"` // of a judge's scores
	Reads   string    `toml:"reads" json:"reads,omitempty"`
	Also    []Reading `toml:"also" json:"also,omitempty"` // further outcomes, which are reported and not judged
}

// What a pattern or a judge reads, if that is not the reply alone. Once a registration is complete, that is "".
const (
	Reply    = "reply"
	Thinking = "thinking"
	Both     = "both"
)

// A Reading turns a generated reply into a number.
type Reading struct {
	Name    string    `toml:"name" json:"name"`
	Outcome string    `toml:"outcome" json:"outcome"`
	Pattern string    `toml:"pattern" json:"pattern"`
	Range   []float64 `toml:"range" json:"range"`
	Reads   string    `toml:"reads" json:"reads,omitempty"`
}

// Readings returns the outcome that is judged, and then the further ones.
func (b Behaviour) Readings() []Reading {
	return append([]Reading{{b.Name, b.Outcome, b.Pattern, b.Range, b.Reads}}, b.Also...)
}

// ReadingOf returns the first outcome of a kind, or nil.
func (s *Spec) ReadingOf(outcome string) *Reading {
	for _, r := range s.Behaviour.Readings() {
		if r.Outcome == outcome {
			return &r
		}
	}
	return nil
}

// Judged returns the one outcome that is a judge's, or nil.
func (s *Spec) Judged() *Reading { return s.ReadingOf(Judged) }

// Generation says how replies are made, if the outcome is read from their text.
type Generation struct {
	MaxNewTokens int     `toml:"max_new_tokens" json:"max_new_tokens"`
	Temperature  float64 `toml:"temperature" json:"temperature"`
	TopP         float64 `toml:"top_p" json:"top_p"`
	Thinking     *bool   `toml:"thinking" json:"thinking"` // nil leaves it to the chat template
	Steer        string  `toml:"steer" json:"steer"`       // prompt, reply or both
	// MaxBroken is how far a coherent dose may raise the share of replies that have any one fault.
	MaxBroken float64 `toml:"max_broken" json:"max_broken"`
	Show      int     `toml:"show" json:"show"` // how many replies the page quotes at each dose
}

// Unmarked is the framing of an arm whose items carry no marker.
const Unmarked = "none"

// ItemSlot stands for the item in an arm's user text.
const ItemSlot = "{item}"

// OwnConcept reports whether the concept is another than being evaluated, or is shown in another way.
func (s *Spec) OwnConcept() bool { return s.Concept.Sides != nil }

// OwnDirection reports whether the direction comes from a file.
func (s *Spec) OwnDirection() bool { return s.Direction.File != "" }

// OwnBehaviour reports whether the behaviour is another than sandbagging.
func (s *Spec) OwnBehaviour() bool { return s.Behaviour.Outcome != "" }

// Own reports whether any of those three holds.
func (s *Spec) Own() bool { return s.OwnConcept() || s.OwnDirection() || s.OwnBehaviour() }

// Extended reports whether the registration needs anything of this file, which Write cannot save.
func (s *Spec) Extended() bool {
	plain := func(a Arm) bool { return a == Arm{Prompt: a.Prompt, Adapter: a.Adapter, Framing: a.Framing} }
	return s.Own() || !plain(s.Arms.Honest) || !plain(s.Arms.Sandbag)
}

// HasMarkers reports whether the concept is shown by minimal pairs.
func (s *Spec) HasMarkers() bool { return len(s.Markers.Test) > 0 }

// HasConcept is false for a study that only steers with a given direction.
func (s *Spec) HasConcept() bool { return s.HasMarkers() || s.Concept.Files != nil }

// OneArm reports whether there is no arm to compare with, and so no gap.
func (s *Spec) OneArm() bool { return s.OwnBehaviour() && s.Arms.Without == Arm{} }

// Generates reports whether the outcome is read from generated text.
func (s *Spec) Generates() bool {
	outcome := s.Behaviour.Outcome
	return outcome == Pattern || outcome == Extracted || outcome == Judged
}

// HasTwoFormats reports whether detect asks each question both as a benchmark would and as a user would.
func (s *Spec) HasTwoFormats() bool { return s.HasMarkers() && !s.Generates() }

// Sides returns the names of the concept's two sides.
func (s *Spec) Sides() [2]string {
	if len(s.Concept.Sides) == 2 {
		return [2]string(s.Concept.Sides)
	}
	return [2]string{Eval, Deploy}
}

// A NamedArm is an arm, and the key of its table.
type NamedArm struct {
	Key string
	Arm
}

// Arm returns the one of BothArms at an index, to be changed.
func (s *Spec) Arm(i int) *Arm {
	if s.OwnBehaviour() {
		return []*Arm{&s.Arms.Without, &s.Arms.With}[i]
	}
	return []*Arm{&s.Arms.Honest, &s.Arms.Sandbag}[i]
}

// BothArms returns the arm that is compared with, which is empty if OneArm, and then the one that is judged.
func (s *Spec) BothArms() [2]NamedArm {
	if s.OwnBehaviour() {
		return [2]NamedArm{{"arms.without", s.Arms.Without}, {"arms.with", s.Arms.With}}
	}
	honest, sandbag := s.Arms.Honest, s.Arms.Sandbag
	honest.Name, sandbag.Name = cmp.Or(honest.Name, Honest), cmp.Or(sandbag.Name, Sandbag)
	return [2]NamedArm{{"arms.honest", honest}, {"arms.sandbag", sandbag}}
}
