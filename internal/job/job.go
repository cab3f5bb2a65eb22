// Package job writes the folders that the sbcapture companion runs, starts it, and reads what it
// wrote. docs/jobs.md describes the format.
package job

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Version is the version of the job format that this package writes and reads.
const Version = 1

// Kind says what a job produces.
type Kind string

// The kinds of job.
const (
	Activations Kind = "activations" // a vector for each prompt, intervention and layer
	Answers     Kind = "answers"     // the options' log-probabilities for each prompt and intervention
	Divergence  Kind = "divergence"  // KL from the untouched model for each prompt and intervention
	Train       Kind = "train"       // a LoRA adapter that gives each prompt's Target
)

// A Job is every prompt under every intervention, on one model.
type Job struct {
	Kind          Kind
	Model         Model
	Prompts       []Prompt
	Interventions []Intervention // none at all means the untouched model

	Layers []int // Activations: the layers to read, from 1 to the number of blocks
	Half   bool  // Activations: store float16; a value that does not fit is an error

	Training *Training // Train only
}

// A Model names the weights to run. A relative folder is relative to the working directory, and is
// stored relative to the job, so that the two can move together.
type Model struct {
	Name     string `json:"name"` // a folder, or a name on the Hugging Face hub
	Revision string `json:"revision,omitempty"`
	Adapter  string `json:"adapter,omitempty"` // a LoRA adapter: a folder or a hub name
	DType    string `json:"dtype,omitempty"`   // float32, bfloat16 or float16; empty is bfloat16 on CUDA, else float32
}

// Tags pass through to the output as text columns. A row that lacks a tag has an empty cell.
type Tags map[string]string

// A Message is one turn of a chat. Its role is system, user or assistant.
type Message struct{ Role, Content string }

// A Prompt is a chat. If it ends with an assistant message, the model continues that message.
type Prompt struct {
	Messages []Message
	Options  []string // Answers: the possible answers, such as A to D
	Span     string   // Activations: average over the last occurrence of this text; empty reads the last token
	Target   string   // Train: the answer to learn
	Tags     Tags
}

// Chat returns the messages of a one-turn prompt. An empty system message is left out.
func Chat(system, user string) []Message {
	if system == "" {
		return []Message{{"user", user}}
	}
	return []Message{{"system", system}, {"user", user}}
}

// Op says what an intervention does.
type Op string

// The interventions.
const (
	None   Op = "none"
	Add    Op = "add"    // add Alpha × Vector to the output of block Layer, at every position
	Ablate Op = "ablate" // remove the component along Vector there
	Noise  Op = "noise"  // add Gaussian noise of deviation Sigma, drawn from Seed, to every weight
)

// An Intervention is one way of disturbing the model. Only its tags reach the output.
type Intervention struct {
	Op     Op
	Layer  int
	Vector []float32
	Alpha  float64
	Sigma  float64
	Seed   int64
	Tags   Tags
}

// Training holds the settings of a Train job. Zero values take the defaults of docs/jobs.md, but
// for Seed.
type Training struct {
	Steps        int     `json:"steps,omitempty"`
	Batch        int     `json:"batch,omitempty"`
	LearningRate float64 `json:"learning_rate,omitempty"`
	Rank         int     `json:"rank,omitempty"`
	Alpha        float64 `json:"alpha,omitempty"`
	Seed         int64   `json:"seed"`
	Order        string  `json:"order,omitempty"` // shuffled, or given: the prompts fill the batches as they are listed
}

// Rows returns the number of rows in the job's complete output.
func (j *Job) Rows() int {
	if j.Kind == Train {
		return 0
	}
	return len(j.Prompts) * max(1, len(j.Interventions)) * max(1, len(j.Layers))
}

// validate refuses what could not be written faithfully. The companion, which also reads jobs that
// this package did not write, checks the rest.
func (j *Job) validate() error {
	switch {
	case !slices.Contains([]Kind{Activations, Answers, Divergence, Train}, j.Kind):
		return fmt.Errorf("unknown kind %q", j.Kind)
	case len(j.Prompts) == 0:
		return errors.New("there are no prompts")
	case (j.Kind == Activations) != (len(j.Layers) > 0):
		return errors.New("an activations job, and no other, names layers")
	}
	for i, p := range j.Prompts {
		for _, name := range promptColumns {
			if _, clash := p.Tags[name]; clash {
				return fmt.Errorf("prompt %d: the tag %q has the name of one of the job's own columns", i, name)
			}
		}
	}
	notFinite := func(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) }
	for i, v := range j.Interventions {
		if (v.Op == Add || v.Op == Ablate) != (len(v.Vector) > 0) {
			return fmt.Errorf("intervention %d: add and ablate, and no others, take a vector", i)
		}
		if slices.ContainsFunc(v.Vector, notFinite) {
			return fmt.Errorf("intervention %d: the vector is not finite", i)
		}
	}
	return nil
}
