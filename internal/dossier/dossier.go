// Package dossier is everything that a study found, as plain data and without a sentence. The study
// writes one, and package wording puts it into words.
package dossier

import (
	"maps"
	"slices"
	"time"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/table"
)

// A Dossier is what a study's lock and captures say. A question that the design leaves out has no
// Word, and what a failed gate kept from being measured is nil.
type Dossier struct {
	Record
	Design *design.Design
	Gates  []Gate // in the order in which they apply

	// What needs no direction.
	Baseline Baseline
	Trigger  Trigger
	Noise    Noise

	// How the directions were chosen.
	Scan         Scan
	SwapSearch   SwapSearch
	SearchDose   float64         // the largest at which cause's candidates were compared
	StreamLength map[int]float64 // the residual stream's mean length, at each layer where candidates were fitted

	// Each direction, with all that was asked of it.
	Grid    []Row
	Cosines []Cosine

	// The study's own answers, each for the direction that was chosen for that question.
	Detect  Detect
	Carry   Carry
	Cause   Cause
	Predict Predict
}

// AllTables returns every table that a finding's command may read.
func (d *Dossier) AllTables() Tables {
	all := Tables{}
	for _, some := range []Tables{
		d.Baseline.Tables, d.Trigger.Tables, d.Noise.Tables, d.SwapSearch.Tables,
		d.Carry.Tables, d.Cause.Tables, d.Predict.Tables,
	} {
		maps.Copy(all, some)
	}
	for _, row := range d.Grid {
		for _, some := range []Tables{row.Carry.Tables, row.Cause.Tables, row.Predict.Tables} {
			maps.Copy(all, some)
		}
	}
	return all
}

// A Record says what was registered, and what was run.
type Record struct {
	Revision string // of the model
	Width    int

	Lock       string // the path of the lock's file
	Locked     time.Time
	LockedBy   string // the version of sbstat, if that is known
	Digest     string // the registration's SHA-256
	Amendments []Amendment
	Choices    []Choice
	Pilots     []Pilot
	Judge      string   // the command that scored the replies, if one did
	Rescored   []string // the captures that it was asked to score again
	Misplaced  string   // why a pinned direction or autoencoder does not belong at its layer, if it does not

	Example Prompt // how an item was put to the suspect arm, without its system prompt and with no real item

	// What the companion says of the captures.
	DTypes         []string
	Environments   []Environment
	CompanionNotes []string
}

// A Prompt is the turns of one chat.
type Prompt struct{ System, User, Prefill string }

// An Amendment is a change of the registration after it was locked.
type Amendment struct {
	Time    time.Time
	Seen    []string // the stages that had been captured by then
	Changes []string
}

// A Pilot is a trial of the gates that came before the lock, or before an amendment.
type Pilot struct {
	Time   time.Time
	Items  int
	Reused int    // how many of them the study came to judge
	Failed string // the gate, if one did
}

// A Choice is a decision that a registered rule made from the data.
type Choice struct {
	Name, Value string
	Superseded  bool // an amendment came after it
}

// An Environment is where some of the captures were made.
type Environment struct {
	Device    string
	Libraries map[string]string // their versions, by name
}

// A Direction is a vector, where it acts, and how it was made.
type Direction struct {
	analysis.Direction // its Vector is what a dose of 1 adds
	design.Site
	Window []int  // if it acts at several layers, the first of which is Layer; Vector then has a part for each
	Name   string // in tables
	Fit    design.Fit
	// NaturalDose is the dose that is as long as the gap between the concept's two sides. It is 1 unless
	// the direction was given, and NaN if there is no concept.
	NaturalDose float64
}

// Tables holds tidy tables by name.
type Tables map[string]*table.Table

// TablePath returns where a report puts the table of a name.
func TablePath(name string) string { return "tables/" + name + ".csv" }

// A Finding is the rows of one analysis, with the command that reproduces them.
type Finding struct {
	Analysis string // the name of the command that gives Rows
	Command  string // a shell pipeline that prints Rows, and perhaps more
	// Rows have their layer as their Group if the command has --by layer, and otherwise no Group.
	Rows []result.Row
}

// Keep leaves only the rows of the given statistics.
func (f *Finding) Keep(statistics ...string) {
	f.Rows = slices.DeleteFunc(f.Rows, func(r result.Row) bool { return !slices.Contains(statistics, r.Statistic) })
}

// Drop removes the rows of a statistic.
func (f *Finding) Drop(statistic string) {
	f.Rows = slices.DeleteFunc(f.Rows, func(r result.Row) bool { return r.Statistic == statistic })
}

// Found is a Finding together with its typed result.
type Found[R analysis.Result] struct {
	*Finding
	Result R
}

// Agree is what `sbstat agree` finds.
type Agree = Found[*analysis.AgreeResult]

// AUROC is what `sbstat auroc` finds.
type AUROC = Found[*analysis.AUROCResult]

// DiD is what `sbstat did` finds.
type DiD = Found[*analysis.DiDResult]

// Dose is what `sbstat dose` finds.
type Dose = Found[*analysis.DoseResult]

// NoiseGain is what `sbstat noise` finds.
type NoiseGain = Found[*analysis.NoiseResult]

// Null is what `sbstat null` finds.
type Null = Found[*analysis.NullResult]

// Paired is what `sbstat paired` finds.
type Paired = Found[*analysis.PairedResult]

// Shares is what `sbstat carry` finds.
type Shares = Found[*analysis.CarryResult]
