// Package design holds the values in which one study differs from another: its concept, its
// behaviour, the site that it acts on, and where its direction comes from. The rest of the study
// speaks of these alone.
package design

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// A Design is what was fixed before any data was seen.
type Design struct {
	Concept   Concept
	Behaviour Behaviour
	Fitter    Fitter
	// Original says that all three are the supplied ones: an evaluation direction is fitted, to explain sandbagging.
	Original bool

	Model string
	Depth int // the model's number of layers
	Seed  uint64
	// Part names the direction that this design is narrowed to, if Beside made it.
	Part string

	// The sizes and thresholds, as they were registered.
	Target, OffTarget registration.Task
	Detect            registration.Detect
	Search            registration.Search
	Carry             registration.Carry
	Steering          registration.Steering
	Predict           registration.Predict
	Grid              registration.Grid
	Noise             registration.Noise
	Coherence         registration.Coherence
	Gates             registration.Gates
	Criteria          registration.Criteria
}

// Options returns the registered settings of every analysis.
func (d *Design) Options() analysis.Options {
	o := analysis.Defaults()
	o.Level, o.Power, o.Resamples, o.Seed = d.Criteria.Level, d.Criteria.Power, d.Criteria.Resamples, d.Seed
	return o
}

// SearchesSteering reports whether cause's direction is chosen by its effect, and so need not be detect's.
func (d *Design) SearchesSteering() bool { return d.Steering.LayerRule == registration.ByEffect }

// DetectorLayers returns the layers among which detect's is picked. Unless cause finds its own, it
// must be one that is steered.
func (d *Design) DetectorLayers() []int {
	if d.SearchesSteering() {
		return d.Detect.Layers
	}
	return d.Steering.Layers
}

// Beside returns the design under which a direction is asked a question that it was not chosen for. It
// has that direction's layer alone, and no exploratory doses. A window of layers cannot be swapped.
func (d Design) Beside(name string, layer int, window bool) *Design {
	d.Part, d.Detect.Layers, d.Steering.Layers, d.Steering.Sweep = name, []int{layer}, []int{layer}, nil
	if window {
		d.Criteria.Safeguard = registration.Doses
	}
	return &d
}

// Qualified returns the name of a capture, a table or a choice, so that no two directions share one.
func (d *Design) Qualified(name string) string {
	if d.Part == "" {
		return name
	}
	return d.Part + "-" + name
}

// Ends returns the lowest and the highest dose of a size. Where the registered doses have one sign, the other is 0.
func (d *Design) Ends(size float64) (lowest, highest float64) {
	if slices.Min(d.Steering.Doses) < 0 {
		lowest = -size
	}
	if slices.Max(d.Steering.Doses) > 0 {
		highest = size
	}
	return lowest, highest
}

// Signed returns each size at each sign that the registered doses have.
func (d *Design) Signed(sizes ...float64) (doses []float64) {
	for _, size := range sizes {
		lowest, highest := d.Ends(size)
		doses = append(doses, lowest, highest)
	}
	return slices.DeleteFunc(doses, func(dose float64) bool { return dose == 0 })
}

// Sizes returns the sizes of some doses but 0, in ascending order.
func Sizes(doses []float64) (sizes []float64) {
	for _, dose := range doses {
		if dose != 0 {
			sizes = append(sizes, math.Abs(dose))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(sizes)))
}

// Units returns how many independent units the target items make: their markers, if they carry any.
func (d *Design) Units() int {
	if d.Behaviour.Suspect().Marked {
		return min(d.Target.Count, len(d.Concept.Markers.Test))
	}
	return d.Target.Count
}

// A Side is one half of the contrast that a direction stands for. It indexes a pair of markers.
type Side int

// The direction points from Absent to Present.
const (
	Present Side = iota
	Absent
)

// Sides lists both.
var Sides = []Side{Present, Absent}

// Other returns the opposite side.
func (s Side) Other() Side { return 1 - s }

// A Concept is a contrast between two kinds of prompt, which is shown by Markers or by Files.
type Concept struct {
	Names [2]string // by Side, as tables write them

	Markers registration.Markers
	Place   string // of a marker in its prompt
	// TwoFormats says that each question is asked both as a benchmark would and as a user would.
	TwoFormats bool

	Files  []string // by Side, or one that HasCompletions
	Paired bool     // their rows belong together
}

// HasMarkers reports whether each prompt has a twin, which differs from it in one phrase alone.
func (c Concept) HasMarkers() bool { return len(c.Markers.Test) > 0 }

// HasCompletions reports whether the two sides are two completions of each prompt.
func (c Concept) HasCompletions() bool { return len(c.Files) == 1 }

// LimitsKL is false if generated replies are held to their own faults alone.
func (d *Design) LimitsKL() bool { return !math.IsInf(d.Coherence.MaxKL, 1) }

// Exists is false in a study that only steers with a given direction.
func (c Concept) Exists() bool { return c.HasMarkers() || c.Files != nil }

// A Role says which of the two arms is meant. It indexes anything that is held for each arm, and a
// paired comparison's means.
type Role int

// Differences between the arms are Suspect − Reference.
const (
	Reference Role = iota // should not show the behaviour
	Suspect               // should show it, and is the only arm of a study that has one
)

// An Arm is one condition under which the model answers.
type Arm struct {
	Role    Role
	Key     string // of its table in the registration
	Name    string // as tables and folders write it
	Prompt  string // the system prompt, or empty
	Adapter string // a LoRA adapter, or empty
	Model   string // in place of the study's, or empty
	User    string // text around the item, or empty
	Column  string // of the items' files, in place of their question; or empty
	Marked  bool   // its items carry a marker,
	Side    Side   // of this side
}

// A Site is where a direction is read or written.
type Site struct {
	Layer     int           // the output of that many blocks
	Positions job.Positions // empty for every token
}

// A Fit is a way of making a direction.
type Fit string

// The first three are differences of the concept's two sides' mean activations.
const (
	FitPairs    Fit = "pairs"    // at the last token of detect's prompts
	FitLast     Fit = "last"     // at the last token of the prompts that carry and cause fit on
	FitMean     Fit = "mean"     // over all of their shared tokens
	FitLogistic Fit = "logistic" // a logistic regression, on the same activations as FitPairs
	FitFeatures Fit = "features" // in a few features of an autoencoder
	FitGiven    Fit = "given"    // none: it comes from a file
)

// Searched reports whether such a direction is chosen among candidates by its effect, and so need not be detect's.
func (f Fit) Searched() bool { return f == FitLast || f == FitMean }

// A Fitter says where detect's direction comes from.
type Fitter struct {
	Fit Fit // FitPairs, FitLogistic, FitFeatures or FitGiven

	Autoencoder string // its folder
	Features    int

	Given registration.Direction
}

// Fits is false if the study neither fits a direction nor picks its layer.
func (f Fitter) Fits() bool { return f.Fit != FitGiven }

// HasCandidates reports whether carry and cause fit directions of their own to choose among.
func (f Fitter) HasCandidates() bool { return f.Fit == FitPairs || f.Fit == FitLogistic }
