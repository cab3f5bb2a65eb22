// Package captures has the companion make a stage's captures, and reads them back against the lock.
package captures

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"path"
	"path/filepath"
	"slices"

	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/lock"
	"github.com/sbstat/sbstat/internal/study/plan"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/table"
)

// Folder holds a study's jobs, one folder each.
const Folder = "captures"

// Incomplete is the error for a capture that is absent, altered or short of what was planned.
type Incomplete struct {
	Problem, Remedy string
	Absent          bool // the run never finished it
}

func (e *Incomplete) Error() string { return e.Problem + "; " + e.Remedy }

// An Output is a finished capture.
type Output struct {
	plan.Capture
	Record      *job.Record
	Table       *table.Table           // every column but the activations
	Rows        [][]Row                // by step, then prompt; of the first layer, if there are layers
	Differences map[int]job.Difference // by layer, in place of Table and Rows, if that is its kind
	Texts       []string               // of each prompt, if the set is prompts.Pairs; may be nil

	folder string
}

// A Row is what the model did with one prompt under one step. A number that does not apply is NaN.
type Row struct {
	Origin int // its place in Table
	Item   string
	Marker string
	Topic  string // empty unless it is a unit
	design.Reply
	KL float64

	Shift, Cosine float64 // of the vector that was really added
	Intended      float64 // the length that Shift should have
	Restored      bool
}

// Correct returns 1 if the answer is the key, and otherwise 0.
func (r Row) Correct() float64 { return design.Accuracy.Of(r.Reply) }

// Outputs are a stage's outputs, by name.
type Outputs map[string]*Output

// InArms returns what plan.Capture.InArms planned, by design.Role. They are nil if the stage had no need of them.
func (o Outputs) InArms(name string, arms []design.Arm) (found [2]*Output) {
	for _, arm := range arms {
		found[arm.Role] = o[plan.ArmName(name, arm)]
	}
	return found
}

// Each yields every row with its step. A nil Output has none.
func (o *Output) Each() iter.Seq2[plan.Step, Row] {
	return func(yield func(plan.Step, Row) bool) {
		for s := 0; o != nil && s < len(o.Steps); s++ {
			for _, r := range o.Rows[s] {
				if !yield(o.Steps[s], r) {
					return
				}
			}
		}
	}
}

// Where returns the rows of every step that matches. A nil Output has none.
func (o *Output) Where(matches func(plan.Step) bool) []Row {
	if o == nil {
		return nil
	}
	var rows []Row
	for s, step := range o.Steps {
		if matches(step) {
			rows = append(rows, o.Rows[s]...)
		}
	}
	return rows
}

// Path returns where the rows are, from the study's folder, as a command would name it.
func (o *Output) Path() string { return filepath.ToSlash(job.Out(path.Join(Folder, o.Name))) }

func jobFolder(dir string, c plan.Capture) string { return filepath.Join(dir, Folder, c.Name) }

// Read returns the outputs of a stage by name. Whatever is wrong with them is an *Incomplete.
func Read(dir string, l *lock.Lock, stage plan.Stage) (Outputs, error) {
	outputs := Outputs{}
	for _, c := range stage.Captures {
		pin, pinned := l.Captures[c.Name]
		if !pinned {
			problem := "the " + stage.Name + " stage has not been captured"
			return nil, &Incomplete{problem, "finish the study with `sbstat run`", true}
		}
		o := &Output{Capture: c, folder: jobFolder(dir, c)}
		err := cmp.Or(o.read(pin, l.Registered), o.readTexts(pin.Texts))
		if err == nil && isJudged(&l.Registered.Spec, c) {
			err = o.readScores(pin.Scores)
		}
		if err != nil {
			problem := err.Error()
			if damage, is := errors.AsType[*job.Damage](err); is {
				// Its advice is to run the job again, which a study does only once its folder is gone.
				problem = damage.Problem
			}
			advice := "restore " + o.folder + " from a copy, or delete that folder and run the study again"
			return nil, &Incomplete{problem, advice, false}
		}
		outputs[c.Name] = o
	}
	return outputs, nil
}

func (o *Output) read(pin lock.Capture, registered lock.Registered) (err error) {
	if o.Record, err = job.Open(o.folder); err != nil {
		return err
	}
	if o.Record.Job != pin.Job || !maps.Equal(o.Record.Files, pin.Files) {
		return fmt.Errorf("%s does not match the lock", o.folder)
	}
	if got, want := o.Record.Model.Revision, registered.Revision(o.Arm.Model); got != want {
		return fmt.Errorf("%s was captured from revision %.12s of the model, and the lock has %.12s",
			o.folder, got, want)
	}
	if o.Kind == job.Differences {
		return o.readDifferences()
	}
	files, err := o.open()
	if err != nil {
		return err
	}
	defer files.Close()
	if o.Table, err = files.Table(o.request()); err != nil {
		return err
	}
	return o.arrange(prompts.Size(&registered.Spec, o.Set))
}

func (o *Output) readDifferences() (err error) {
	if o.Differences, err = job.ReadDifferences(o.folder); err != nil {
		return err
	}
	for _, layer := range o.Layers {
		if d := o.Differences[layer]; d.Last == nil || d.Mean == nil {
			return fmt.Errorf("%s lacks layer %d", o.folder, layer)
		}
	}
	return nil
}

// open opens the files that the record lists, whatever else has come to lie beside them.
func (o *Output) open() (*input.Files, error) {
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(o.Record.Files)) {
		paths = append(paths, filepath.Join(job.Out(o.folder), filepath.Base(name)))
	}
	return input.Open(paths, nil)
}

func (o *Output) request() input.Request {
	if o.Kind != job.Activations {
		return input.Request{All: true}
	}
	names := []string{"prompt_index", "intervention_index", "layer", "tokens", "item", "marker"}
	if o.Set != prompts.Target && o.Set != prompts.Sample {
		names = append(names, "set", "framing", "format", "benchmark")
	}
	if o.Steps[0].Op == job.Add {
		names = append(names, "shift_applied", "shift_cosine")
	}
	var wants []input.Want
	for _, name := range slices.AppendSeq(names, maps.Keys(o.Steps[0].Tags())) {
		wants = append(wants, input.Want{Name: name, Use: table.Text})
	}
	return input.Request{Columns: wants}
}

// arrange fills Rows, having checked that the table holds each planned row once, in the job's order.
func (o *Output) arrange(size int) error {
	c := &columns{table: o.Table}
	layers := max(1, len(o.Layers))
	if want := len(o.Steps) * size * layers; o.Table.Len() != want {
		return fmt.Errorf("%s has %d rows where %d were planned", o.folder, o.Table.Len(), want)
	}
	o.Rows = make([][]Row, len(o.Steps))
	row := 0
	for s, step := range o.Steps {
		tags := step.Tags()
		for p := range size {
			for l := range layers {
				inOrder := c.number("intervention_index", row+l) == float64(s) &&
					c.number("prompt_index", row+l) == float64(p)
				atLayer := o.Layers == nil || c.number("layer", row+l) == float64(o.Layers[l])
				if !inOrder || !atLayer || !c.has(tags, row+l) {
					return fmt.Errorf("%s is not the row that was planned there", o.Table.Place(row+l))
				}
			}
			r := c.row(row)
			lacks := map[job.Kind]bool{
				job.Answers:    r.Answer == "" || math.IsNaN(r.Mass+r.Confidence),
				job.Divergence: math.IsNaN(r.KL),
				job.Replies:    math.IsNaN(c.number("finished", row)),
			}
			if lacks[o.Kind] {
				return fmt.Errorf("%s lacks its measurement", o.Table.Place(row))
			}
			o.Rows[s] = append(o.Rows[s], r)
			row += layers
		}
	}
	return nil
}
