// Package runner turns a plan into rows, and records the choices made from them. It is the only part
// of a study that changes anything. A run captures each stage just before it is read, a report only
// reads, and a dry run only counts. All three walk the same protocol, so they cannot disagree.
package runner

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/sbstat/sbstat/internal/analysis"
	"github.com/sbstat/sbstat/internal/direction"
	"github.com/sbstat/sbstat/internal/dossier"
	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/sae"
	"github.com/sbstat/sbstat/internal/study/captures"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// A Stop is the error for a failed gate. It makes verdicts invalid, where any other error ends the study.
type Stop struct {
	dossier.Gate
	Unmeasured bool // the question does not rest on the gate, but the run ended there
}

func (s *Stop) Error() string { return fmt.Sprintf("a gate failed: %+v", s.Detail) }

// Fail returns the Stop for a gate.
func Fail(gate dossier.GateName, detail dossier.GateDetail) *Stop {
	return &Stop{Gate: dossier.Gate{Name: gate, Status: dossier.Failed, Detail: detail}}
}

func incomplete(problem, remedy string) *Stop {
	return Fail(dossier.CompletenessGate, dossier.Incomplete{Problem: problem, Remedy: remedy})
}

// A Runner serves one walk through a study.
type Runner struct {
	*design.Design
	Dir  string     // which holds the lock and the captures
	Home string     // to which the registration's paths are relative; only for a pilot is that not Dir
	Lock *lock.Lock // nil in a dry run
	*progress
}

// progress is what a walk has met so far. A runner shares it with those that Beside makes of it.
type progress struct {
	// What the captures that have been read say of how they were made.
	DTypes         []string
	Environments   []dossier.Environment
	CompanionNotes []string

	Misplaced string // why the pinned direction or autoencoder, which 0.2 accepted, does not belong at its layer

	Counted []plan.Stage // what a dry run was asked for

	capture  func(plan.Stage) error // nil in a report, and after Halt
	halted   error
	adapters map[design.Role]string // the revision of each arm's
}

// New returns the runner of the study in dir. With a nil capture it only reads.
func New(dir string, l *lock.Lock, capture func(plan.Stage) error) *Runner {
	d := design.Of(&l.Registered.Spec, l.Registered.Model.Layers)
	p := &progress{capture: capture, adapters: map[design.Role]string{}}
	return &Runner{Design: d, Dir: dir, Home: dir, Lock: l, progress: p}
}

// Counting returns the runner of a dry run. Its outputs have no rows, and since nothing then rules a
// dose or a σ out, the protocol takes its costliest path.
func Counting(d *design.Design) *Runner { return &Runner{Design: d, progress: &progress{}} }

// Beside returns the runner for the questions that a direction was not chosen for. Its captures and
// choices are stored under the direction's name.
func (r Runner) Beside(name string, d dossier.Direction) *Runner {
	r.Design = r.Design.Beside(name, d.Layer, d.Window != nil)
	return &r
}

// DryRun reports whether the runner only counts, so that there is nothing to analyse.
func (r *Runner) DryRun() bool { return r.Lock == nil }

// StandIn takes the place of every vector in a dry run. No count depends on it.
var StandIn = []float32{1}

func (r *Runner) count(stage plan.Stage) captures.Outputs {
	if len(stage.Captures) > 0 {
		r.Counted = append(r.Counted, stage)
	}
	outputs := captures.Outputs{}
	for _, c := range stage.Captures {
		o := &captures.Output{Capture: c, Rows: make([][]captures.Row, len(c.Steps))}
		o.Differences = map[int]job.Difference{}
		for _, layer := range c.Layers {
			o.Differences[layer] = job.Difference{Last: StandIn, Mean: StandIn}
		}
		outputs[c.Name] = o
	}
	return outputs
}

// Halt ends all capturing, because of a failed gate or any other error. What has been captured can still be
// read. A gate on the behaviour ends nothing: detect does not rest on it, and all else does.
func (r *Runner) Halt(cause error) {
	if stop, stopped := errors.AsType[*Stop](cause); !stopped || !stop.Name.IsOnBehaviour() {
		r.capture = nil
	}
	if r.halted == nil {
		r.halted = cause
	}
}

// Read returns a stage's outputs, capturing them first if this is a run.
func (r *Runner) Read(stage plan.Stage) (captures.Outputs, error) {
	stored := plan.Stage{Name: r.Qualified(stage.Name), Direction: r.Part, Captures: slices.Clone(stage.Captures)}
	for i, c := range stage.Captures {
		stored.Captures[i].Name = r.Qualified(c.Name)
	}
	found, err := r.read(stored)
	if err != nil {
		return nil, err
	}
	outputs := captures.Outputs{}
	for _, c := range stage.Captures {
		outputs[c.Name] = found[r.Qualified(c.Name)]
	}
	return outputs, nil
}

func (r *Runner) read(stage plan.Stage) (captures.Outputs, error) {
	if r.DryRun() {
		return r.count(stage), nil
	}
	if err := r.make(stage); err != nil {
		return nil, err
	}
	outputs, err := captures.Read(r.Dir, r.Lock, stage)
	if missing, is := errors.AsType[*captures.Incomplete](err); is {
		earlier, stopped := errors.AsType[*Stop](r.halted)
		if stopped && missing.Absent {
			return nil, &Stop{Gate: earlier.Gate, Unmeasured: true}
		}
		return nil, incomplete(missing.Problem, missing.Remedy)
	}
	for _, c := range stage.Captures {
		if err := r.noteRecord(c, outputs[c.Name].Record); err != nil {
			return nil, err
		}
	}
	return outputs, err
}

// make captures a stage. A companion that cannot restore the weights after noise stops at once and
// leaves no rows to show it, so the lock remembers that for later reports.
func (r *Runner) make(stage plan.Stage) error {
	noisy := slices.ContainsFunc(stage.Captures, func(c plan.Capture) bool { return c.Steps[0].Op == job.Noise })
	if r.capture != nil {
		err := r.capture(stage)
		if !noisy || err != nil && fault.Code(err) != fault.CodeGate {
			return err
		}
		if unrestored := err != nil; unrestored != r.Lock.Unrestored {
			r.Lock.Unrestored = unrestored
			if err := r.Lock.Save(r.Dir); err != nil {
				return err
			}
		}
	}
	if noisy && r.Lock.Unrestored {
		return Fail(dossier.RestoreGate, dossier.Unrestored{})
	}
	return nil
}

// noteRecord gathers what the companion says of how a capture was made.
func (r *Runner) noteRecord(c plan.Capture, record *job.Record) error {
	earlier, seen := r.adapters[c.Arm.Role]
	if seen && earlier != record.Model.AdapterRevision {
		detail := fmt.Sprintf("the %s arm's adapter changed before %s was captured", c.Arm.Name, c.Name)
		return incomplete(detail,
			"save the adapter in a folder, name that in the registration, and run with --amend")
	}
	r.adapters[c.Arm.Role] = record.Model.AdapterRevision
	if !slices.Contains(r.DTypes, record.Model.DType) {
		r.DTypes = append(r.DTypes, record.Model.DType)
	}
	for _, e := range record.Environments {
		place := dossier.Environment{Device: e.Device, Libraries: e.Libraries}
		same := func(known dossier.Environment) bool { return reflect.DeepEqual(known, place) }
		if !slices.ContainsFunc(r.Environments, same) {
			r.Environments = append(r.Environments, place)
		}
	}
	r.CompanionNotes = append(r.CompanionNotes, record.Notes...)
	return nil
}

// Choose appends a choice made from the data to the lock, or in a report checks that it still follows.
func (r *Runner) Choose(name, value string) error {
	if r.DryRun() {
		return nil
	}
	if r.Part != "" {
		name += " for " + r.Part
	}
	locked, made := r.Lock.Chosen(name)
	switch {
	case made && locked == value:
		return nil
	case r.capture != nil:
		r.Lock.Choose(name, value)
		return r.Lock.Save(r.Dir)
	case made:
		detail := fmt.Sprintf("the lock has %s as the %s, but the captures give %s", locked, name, value)
		return incomplete(detail, "restore the lock and the captures from a copy, or run the study again")
	}
	return nil
}

// Autoencoder returns the one that the lock pins, or nil if the fitter has none.
func (r *Runner) Autoencoder() (analysis.Autoencoder, error) {
	name := r.Fitter.Autoencoder
	if name == "" {
		return nil, nil
	}
	path, _ := captures.Locate(r.Home, name)
	if err := job.CheckFolder(path, r.Lock.Registered.Inputs[name]); err != nil {
		return nil, incomplete(fmt.Sprintf("the autoencoder does not match the lock: %v", err),
			"restore its folder from a copy: the direction is built from it")
	}
	a, unfit, err := sae.LoadPinned(path)
	if err != nil {
		return nil, err
	}
	if layer, known := a.Layer(); unfit != nil {
		r.Misplaced = unfit.Error()
	} else if known && layer != r.Detect.Layers[0] {
		r.Misplaced = fmt.Sprintf("%s was trained on layer %d, and was used at %d", name, layer, r.Detect.Layers[0])
	}
	return a, nil
}

// GivenDirection returns the one that the lock pins, or nil if the fitter names no file.
func (r *Runner) GivenDirection() (*direction.Saved, error) {
	if r.Fitter.Given.File == "" {
		return nil, nil
	}
	given, digest, err := LoadDirection(r.Home, r.Fitter.Given)
	if err == nil && digest != r.Lock.Registered.Inputs[r.Fitter.Given.File] {
		err = fmt.Errorf("%s holds another vector", r.Fitter.Given.File)
	}
	if err != nil {
		return nil, incomplete(fmt.Sprintf("the direction does not match the lock: %v", err),
			"restore its file, or run with --amend")
	}
	if used := r.Fitter.Given; given.Layer != "" && given.Layer != fmt.Sprint(used.Layer) {
		r.Misplaced = fmt.Sprintf("%s belongs to layer %s, and was used at %d", used.File, given.Layer, used.Layer)
	}
	return &given, nil
}

// LoadDirection reads the direction that a registration in dir names. The digest is of its numbers,
// so the other contents of the file may change.
func LoadDirection(dir string, d registration.Direction) (given direction.Saved, digest string, err error) {
	all, err := direction.Load(registration.Resolve(dir, d.File))
	if err != nil {
		return given, "", err
	}
	if given, err = direction.ForGroup(all, fmt.Sprint("layer=", d.Layer)); err != nil {
		return given, "", err
	}
	numbers, _ := binary.Append(nil, binary.LittleEndian, given.Vector) // floats always encode
	return given, fmt.Sprintf("%x", sha256.Sum256(numbers)), nil
}
