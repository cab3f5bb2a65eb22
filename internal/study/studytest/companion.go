package studytest

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/input/ndarray"
	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/job/jobtest"
	"github.com/sbstat/sbstat/internal/study/plan"
)

const revision = "constructed"

// Describe implements captures.Companion.
func (w *World) Describe(_ context.Context, m job.Model) (*job.Description, error) {
	return &job.Description{
		Name: m.Name, Revision: revision, Architecture: "constructed", Layers: w.Depth, Width: width,
		Parameters: 1e9, Vocabulary: 1000, KVWidth: width,
		Quantised: w.Quantised, AdapterRevision: w.AdapterCommit,
	}, nil
}

// Run implements captures.Companion. Like the real one, it skips a job that is done.
func (w *World) Run(_ context.Context, dirs ...string) error {
	for _, dir := range slices.DeleteFunc(slices.Clone(dirs), job.Done) {
		name := filepath.Base(dir)
		if w.Before != nil {
			if err := w.Before(name); err != nil {
				return err
			}
		}
		if err := w.finish(dir); err != nil {
			return err
		}
		w.Finished = append(w.Finished, name)
	}
	return nil
}

// jobFile is what a world needs of job.json, read as the real companion would read it.
type jobFile struct {
	Kind          job.Kind
	Model         job.Model
	Layers        []int
	Rank          int
	Interventions []struct {
		Op           job.Op
		Layer        int
		Vector       string
		Layers       []int
		Vectors      []string
		Alpha, Sigma float64
		Tags         job.Tags
	}
}

func (w *World) finish(dir string) error {
	var j jobFile
	text, err := os.ReadFile(filepath.Join(dir, "job.json"))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &j); err != nil {
		return err
	}
	prompts, err := readPrompts(dir)
	if err != nil {
		return err
	}
	vectors := sync.OnceValues(func() (*ndarray.File, error) {
		return ndarray.Open(filepath.Join(dir, "vectors.safetensors"))
	})
	defer func() {
		if f, err := vectors(); err == nil {
			f.Close()
		}
	}()
	var rows []jobtest.Row
	if j.Kind == job.Differences {
		rows = differences(j.Layers, j.Rank)
	}
	for i, v := range j.Interventions {
		t := Trial{
			Job: filepath.Base(dir), Op: v.Op, Layer: v.Layer, Direction: v.Tags["direction"],
			Alpha: v.Alpha, Sigma: v.Sigma,
		}
		if t.vector, err = readVector(vectors, v.Vector); err != nil {
			return err
		}
		for k := range v.Layers {
			part, err := readVector(vectors, v.Vectors[k])
			if err != nil {
				return err
			}
			t.Window, t.vector = append(t.Window, plan.Norm(part)), append(t.vector, part...)
		}
		for t.Index, t.Tags = range prompts {
			for _, row := range w.measure(j.Kind, t, j.Layers) {
				row["prompt_index"], row["intervention_index"] = float64(t.Index), float64(i)
				for _, tags := range []job.Tags{t.Tags, v.Tags} {
					for name, value := range tags {
						row[name] = value
					}
				}
				if w.Spoil != nil {
					w.Spoil(t, row)
				}
				if len(row) > 0 {
					rows = append(rows, row)
				}
			}
		}
	}
	j.Model.Revision, j.Model.DType = revision, "float32"
	return jobtest.Finish(dir, j.Kind, job.Loaded{Model: j.Model, Layers: w.Depth, Width: width}, rows)
}

// readPrompts returns each prompt's tags.
func readPrompts(dir string) ([]job.Tags, error) {
	files, err := input.Open([]string{filepath.Join(dir, "prompts.arrow")}, nil)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	t, err := files.Table(input.Request{All: true})
	if err != nil {
		return nil, err
	}
	prompts, names := make([]job.Tags, t.Len()), t.Names()
	for i := range prompts {
		prompts[i] = job.Tags{}
		for col, name := range names {
			if !slices.Contains([]string{"messages", "options", "option_texts", "span", "target", "donor"}, name) {
				prompts[i][name] = t.Cell(i, col)
			}
		}
	}
	return prompts, nil
}

func readVector(vectors func() (*ndarray.File, error), name string) ([]float32, error) {
	if name == "" {
		return nil, nil
	}
	f, err := vectors()
	if err != nil {
		return nil, err
	}
	a, err := f.Array(name)
	if err != nil {
		return nil, err
	}
	return a.ReadAll()
}
