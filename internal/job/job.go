// Package job writes the folders that the sbcapture companion runs, starts it, and reads what it
// wrote. docs/jobs.md describes the format.
package job

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Version is the latest version of the job format. A job is written in the earliest version that can
// hold it, so that it keeps its hash and an earlier companion can run it.
const Version = 4

// Kind says what a job produces.
type Kind string

// The kinds of job.
const (
	Activations Kind = "activations" // a vector for each prompt, intervention and layer
	Answers     Kind = "answers"     // the options' log-probabilities for each prompt and intervention
	Divergence  Kind = "divergence"  // KL from the untouched model for each prompt and intervention
	Differences Kind = "differences" // how the prompts' donors differ from them: see ReadDifferences
	Replies     Kind = "replies"     // generated text for each prompt and intervention: see Generation
	Train       Kind = "train"       // a LoRA adapter that gives each prompt's Target
)

// A Job is every prompt under every intervention, on one model.
type Job struct {
	Kind          Kind
	Model         Model
	Prompts       []Prompt
	Interventions []Intervention // none at all means the untouched model

	Layers []int     // Activations, Differences: the layers to read, from 1 to the number of blocks
	Half   bool      // Activations, Differences: store float16; a value that does not fit is an error
	Read   Positions // Activations: the tokens to average; empty is each prompt's Span, or else its last token
	Rank   int       // Differences: the largest basis that will be wanted; 0 means 16

	Generation *Generation // Replies only, which needs it
	Training   *Training   // Train only
}

// A Model names the weights to run. A relative folder is relative to the working directory, and is
// stored relative to the job, so that the two can move together.
type Model struct {
	Name     string `json:"name"` // a folder, or a name on the Hugging Face hub
	Revision string `json:"revision,omitempty"`
	Adapter  string `json:"adapter,omitempty"` // a LoRA adapter: a folder or a hub name
	// AdapterRevision is a branch, tag or commit of an adapter on the hub.
	AdapterRevision string `json:"adapter_revision,omitempty"`
	// DType is float32, bfloat16 or float16. Empty means bfloat16 on CUDA, else float32.
	DType string `json:"dtype,omitempty"`
}

// Tags pass through to the output as text columns. A row that lacks a tag has an empty cell.
type Tags map[string]string

// A Message is one turn of a chat. Its role is system, user or assistant.
type Message struct{ Role, Content string }

// A Prompt is a chat. If it ends with an assistant message, the model continues that message.
type Prompt struct {
	Messages []Message
	// Donor is a chat that ends as Messages does. The tokens that they have in common, counted from
	// the end, are the Shared ones. It need not be among the job's prompts, and runs once if it is.
	Donor   []Message
	Options []string // Answers: the possible answers, such as A to D
	// OptionTexts, if there are any, are scored in place of Options, which are then only their labels.
	OptionTexts []string
	Span        string // its last occurrence is what Activations averages, and where FromSpan begins
	Target      string // Train: the answer to learn
	Tags        Tags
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
	Add    Op = "add"    // add Alpha × Vector to the output of block Layer
	Ablate Op = "ablate" // remove the component along Vector there
	Swap   Op = "swap"   // take the donor's coordinates along Vectors there
	Patch  Op = "patch"  // take the donor's whole activation there
	Noise  Op = "noise"  // add Gaussian noise of deviation Sigma, drawn from Seed, to every weight
)

// Positions names some of a prompt's tokens.
type Positions string

// The positions.
const (
	All      Positions = "all"
	Last     Positions = "last"
	Shared   Positions = "shared"    // with the prompt's Donor
	FromSpan Positions = "from_span" // from the first token of the prompt's Span to the end
)

// During says whether an intervention acts on the prompt, on the tokens of the reply, or on both.
type During string

// The stretches of a Replies job. A token of the reply is steered when it is fed back, which changes
// the tokens after it. The first is chosen at the prompt's last token, so DuringReply acts there too.
const (
	DuringPrompt During = "prompt" // at the prompt's Positions
	DuringReply  During = "reply"  // at the prompt's last token and every new one; Positions must be empty
	DuringBoth   During = "both"   // at the prompt's Positions and every new token
)

// An Intervention is one way of disturbing the model. Only its tags reach the output.
type Intervention struct {
	Op     Op
	Layer  int
	Vector []float32
	// Positions is where it acts. Empty means All for Add and Ablate, and Shared for Swap and Patch,
	// which can otherwise act only at Last.
	Positions Positions
	// During is for Add and Ablate in a Replies job, where empty means DuringBoth. Swap and Patch act
	// on the prompt alone, so they take only DuringPrompt, which empty means for them.
	During During
	// Layers, in place of Layer, makes Add or Ablate act at several layers in one pass.
	Layers []int
	// Vectors, in place of Vector, is one for each of Layers, or those along which Swap acts. The
	// companion makes a Swap's orthonormal, in their order.
	Vectors [][]float32
	// Onto makes a Swap a control: the amount that each of Vectors would take is written along the
	// matching one of these, which are made orthonormal too.
	Onto [][]float32

	Alpha float64
	Sigma float64
	Seed  int64
	Tags  Tags
}

// Generation holds the settings of a Replies job. Of a model's own generation_config only the stop
// tokens are used. Each row of the output has, beside the usual columns:
//
//	reply       the text after any thinking, without special tokens; empty if it was cut off while thinking
//	thought     the thinking, or else empty
//	new_tokens  how many tokens were generated, thinking and the stop token included
//	finished    whether the model stopped by itself, and not at the limit
type Generation struct {
	MaxNewTokens int     `json:"max_new_tokens"`
	Temperature  float64 `json:"temperature,omitempty"` // 0 is greedy
	TopP         float64 `json:"top_p,omitempty"`       // 0 means 1
	// Seed and a prompt's tokens fix the random numbers of its reply, which are so the same under every
	// intervention, and for every copy of the prompt.
	Seed int64 `json:"seed,omitempty"`
	// Thinking is passed to the chat template as enable_thinking. Nil leaves the template's default.
	Thinking *bool `json:"thinking,omitempty"`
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
	Order        string  `json:"order,omitempty"`        // shuffled, or given: the prompts fill the batches in turn
	WholeTarget  bool    `json:"whole_target,omitempty"` // the loss is on every token of a Target, and not on its first
}

// version returns the earliest version of the format that can hold the job.
func (j *Job) version() int {
	later := func(v Intervention) bool {
		return v.Op == Swap || v.Op == Patch || v.Positions != "" || len(v.Layers) > 0
	}
	if hasOptionTexts(j.Prompts) || j.Training != nil && j.Training.WholeTarget {
		return 4
	}
	if j.Kind == Replies {
		return 3
	}
	if j.Kind == Differences || j.Read != "" || j.Model.AdapterRevision != "" ||
		hasDonors(j.Prompts) || slices.ContainsFunc(j.Interventions, later) {
		return 2
	}
	return 1
}

// validate refuses what could not be written faithfully. The companion, which also reads jobs that
// this package did not write, checks the rest.
func (j *Job) validate() error {
	switch {
	case !slices.Contains([]Kind{Activations, Answers, Divergence, Differences, Replies, Train}, j.Kind):
		return fmt.Errorf("unknown kind %q", j.Kind)
	case len(j.Prompts) == 0:
		return errors.New("there are no prompts")
	case (j.Kind == Activations || j.Kind == Differences) != (len(j.Layers) > 0):
		return errors.New("an activations or a differences job, and no other, names layers")
	case (j.Kind == Replies) != (j.Generation != nil):
		return errors.New("a replies job, and no other, has the settings of generation")
	}
	reserved := promptColumns
	if j.version() > 1 {
		reserved = slices.Concat(reserved, []string{donorColumn})
	}
	if j.version() > 3 {
		reserved = append(reserved, optionTextsColumn)
	}
	for i, p := range j.Prompts {
		for _, name := range reserved {
			if _, clash := p.Tags[name]; clash {
				return fmt.Errorf("prompt %d: the tag %q has the name of one of the job's own columns", i, name)
			}
		}
	}
	for i, v := range j.Interventions {
		if err := v.validate(); err != nil {
			return fmt.Errorf("intervention %d: %w", i, err)
		}
		if v.During != "" && j.Kind != Replies {
			return fmt.Errorf("intervention %d: only a replies job can act during the prompt or the reply", i)
		}
	}
	return nil
}

func (v Intervention) validate() error {
	numbers := slices.Concat(v.Vector, slices.Concat(v.Vectors...))
	if (v.Op == Add || v.Op == Ablate || v.Op == Swap) != (len(numbers) > 0) {
		return errors.New("add, ablate and swap, and no others, take a vector")
	}
	notFinite := func(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) }
	if slices.ContainsFunc(slices.Concat(numbers, slices.Concat(v.Onto...)), notFinite) {
		return errors.New("the vector is not finite")
	}
	return nil
}
