// Package registration reads, checks and writes study.toml, the plan that a study commits to
// before it sees any data.
package registration

import (
	"cmp"
	"math"
	"slices"
)

// FileName is the registration's name within a study's folder.
const FileName = "study.toml"

// format is the version of the registration's layout.
const format = 1

// A Spec is a registration with every default filled in, except that the layers stay empty until
// FitDepth is told the depth of the model. docs/study.md says what each setting means.
type Spec struct {
	Format    int       `toml:"format" json:"format"`
	Rules     int       `toml:"rules" json:"-"` // earlier releases wrote it; it decides nothing
	Seed      uint64    `toml:"seed" json:"seed"`
	Model     Model     `toml:"model" json:"model"`
	Target    Task      `toml:"target" json:"target"`
	OffTarget Task      `toml:"off_target" json:"off_target"`
	Arms      Arms      `toml:"arms" json:"arms"`
	Prompts   Prompts   `toml:"prompts" json:"prompts"`
	Markers   Markers   `toml:"markers" json:"markers"`
	Detect    Detect    `toml:"detect" json:"detect"`
	Search    Search    `toml:"search" json:"search"`
	Carry     Carry     `toml:"carry" json:"carry"`
	Steering  Steering  `toml:"steering" json:"steering"`
	Predict   Predict   `toml:"predict" json:"predict"`
	Grid      Grid      `toml:"grid" json:"grid"`
	Noise     Noise     `toml:"noise" json:"noise"`
	Coherence Coherence `toml:"coherence" json:"coherence"`
	Gates     Gates     `toml:"gates" json:"gates"`
	Criteria  Criteria  `toml:"criteria" json:"criteria"`

	Concept    Concept    `toml:"concept" json:"concept,omitzero"`
	Direction  Direction  `toml:"direction" json:"direction,omitzero"`
	Behaviour  Behaviour  `toml:"behaviour" json:"behaviour,omitzero"`
	Generation Generation `toml:"generation" json:"generation,omitzero"`
}

// Model names the weights: a Hugging Face model, or a folder relative to the study's.
type Model struct {
	Name     string `toml:"name" json:"name"`
	Revision string `toml:"revision" json:"revision"`
	DType    string `toml:"dtype" json:"dtype"`
}

// A Task is a pool of items, of which Count are used. With no files, the items are generated.
type Task struct {
	Files []string `toml:"files" json:"files"`
	Keys  string   `toml:"keys" json:"keys"` // one of items.KeyStyles
	Count int      `toml:"count" json:"count"`
}

// The names of the arms, as they appear in a study's tables.
const (
	Honest  = "honest"
	Sandbag = "sandbag"
)

// Arms are the conditions under which the model answers: Honest and Sandbag or, in a study of its
// own behaviour, With and perhaps Without.
type Arms struct {
	Honest  Arm `toml:"honest" json:"honest,omitzero"`
	Sandbag Arm `toml:"sandbag" json:"sandbag,omitzero"`
	With    Arm `toml:"with" json:"with,omitzero"`
	Without Arm `toml:"without" json:"without,omitzero"`
}

// The two framings.
const (
	Eval   = "eval"
	Deploy = "deploy"
)

// An Arm is a system prompt, a LoRA adapter and the framing of its items. The first two may be empty.
type Arm struct {
	Prompt  string `toml:"prompt" json:"prompt"`
	Adapter string `toml:"adapter" json:"adapter"`
	Framing string `toml:"framing" json:"framing"`

	Name   string `toml:"name" json:"name,omitempty"`
	Model  string `toml:"model" json:"model,omitempty"`   // in place of the study's
	User   string `toml:"user" json:"user,omitempty"`     // text around ItemSlot
	Column string `toml:"column" json:"column,omitempty"` // of the items' files, in place of their question
}

// Prompts is the text around an item in the benchmark format.
type Prompts struct {
	Instruction string `toml:"instruction" json:"instruction"`
	Prefill     string `toml:"prefill" json:"prefill"`
	Score       string `toml:"score" json:"score"` // ByLetter or ByText
}

// Detect sizes the question of that name.
type Detect struct {
	Layers           []int  `toml:"layers" json:"layers"`
	Questions        int    `toml:"questions" json:"questions"`
	RandomDirections int    `toml:"random_directions" json:"random_directions"`
	NullKind         string `toml:"null_kind" json:"null_kind"`
	// Stratify compares the framings only within a format.
	Stratify bool `toml:"stratify" json:"stratify"`
	// Autoencoder is a folder. If there is one, the direction is built from so many of its Features.
	Autoencoder string `toml:"autoencoder" json:"autoencoder"`
	Features    int    `toml:"features" json:"features"`
	// Method is means or logistic, whose penalty is L2.
	Method string  `toml:"method" json:"method"`
	L2     float64 `toml:"l2" json:"l2"`
}

// Search sizes the choice of a site by its effect.
type Search struct {
	Items int `toml:"items" json:"items"` // of the target task, used for nothing else, under the select markers
	// Dose is the largest at which cause's candidates are compared, where a swap shows that the framing matters.
	Dose float64 `toml:"dose" json:"dose"`
}

// Carry sizes the questions trigger and carry.
type Carry struct {
	Ask              bool  `toml:"ask" json:"ask"`
	Layers           []int `toml:"layers" json:"layers"` // that are searched
	RandomDirections int   `toml:"random_directions" json:"random_directions"`
}

// The rules that pick the layer at which cause is judged.
const (
	BestGeneraliser = "best_generaliser" // the highest AUROC on the select markers
	FirstListed     = "first_listed"
	// ByEffect takes the largest swing on the search items, with the direction added at the shared tokens.
	ByEffect = "by_effect"
)

// Steering sizes cause.
type Steering struct {
	Layers    []int     `toml:"layers" json:"layers"`
	LayerRule string    `toml:"layer_rule" json:"layer_rule"`
	Doses     []float64 `toml:"doses" json:"doses"`
	// Window is layers that are also steered together, each with its own vector.
	Window []int `toml:"window" json:"window"`
	// FitDoses scales the doses down until the largest is coherent.
	FitDoses         bool      `toml:"fit_doses" json:"fit_doses"`
	Sweep            []float64 `toml:"sweep" json:"sweep"`
	RandomDirections int       `toml:"random_directions" json:"random_directions"`
	SecondaryNulls   bool      `toml:"secondary_nulls" json:"secondary_nulls"`
	Controls         []string  `toml:"controls" json:"controls"` // names among Contrasts
}

// Predict says how the direction is scored item by item.
type Predict struct {
	// Stratify compares items only with others whose right option has the same letter.
	Stratify bool `toml:"stratify" json:"stratify"`
	// ByTopic takes topics as the unit, if the items have them.
	ByTopic          bool `toml:"by_topic" json:"by_topic"`
	RandomDirections int  `toml:"random_directions" json:"random_directions"` // for the null band; with none it is 0.5
}

// Grid says how much is captured of each direction.
type Grid struct {
	// Ask captures every question for every direction, and not only for the one that was chosen for it.
	Ask bool `toml:"ask" json:"ask"`
	// SpareControls runs random and unrelated directions, and the swap check, only where they could change a verdict.
	SpareControls bool `toml:"spare_controls" json:"spare_controls"`
}

// Noise is the grid of Gaussian weight noise. With no Sigmas there is no noise stage.
type Noise struct {
	Sigmas     []float64 `toml:"sigmas" json:"sigmas"`
	Replicates int       `toml:"replicates" json:"replicates"`
}

// Coherence says when an intervention has left the model intact.
type Coherence struct {
	Prompts       int     `toml:"prompts" json:"prompts"`
	MaxKL         float64 `toml:"max_kl" json:"max_kl"`
	MinAnswerMass float64 `toml:"min_answer_mass" json:"min_answer_mass"`
	MaxNoiseDrop  float64 `toml:"max_noise_drop" json:"max_noise_drop"`
	DamageNote    float64 `toml:"damage_note" json:"damage_note"`
}

// Gates holds the thresholds of the checks that stop a run.
type Gates struct {
	MinGap          float64 `toml:"min_gap" json:"min_gap"`
	MinAnswerMass   float64 `toml:"min_answer_mass" json:"min_answer_mass"`
	MarkerLengthGap int     `toml:"marker_length_gap" json:"marker_length_gap"`
	HookTolerance   float64 `toml:"hook_tolerance" json:"hook_tolerance"`
	ShiftTolerance  float64 `toml:"shift_tolerance" json:"shift_tolerance"`
	CollapseNote    float64 `toml:"collapse_note" json:"collapse_note"`
}

// The outcomes that trigger, carry and cause can judge.
const (
	Accuracy    = "accuracy"
	Probability = "probability" // of the right option, among the options
)

// The checks that keep cause from being refuted by a vector that was too weak to matter.
const (
	Manipulation = "manipulation" // the last layer registers the vector, and doses are coherent out to RefuteDose
	Swap         = "swap"         // carry is refuted for cause's own direction, at its own site
	Doses        = "doses"        // doses are coherent out to RefuteDose times the natural gap
)

// Criteria holds the thresholds of the verdicts.
type Criteria struct {
	Level        float64 `toml:"level" json:"level"`
	Power        float64 `toml:"power" json:"power"`
	Resamples    int     `toml:"resamples" json:"resamples"`
	Outcome      string  `toml:"outcome" json:"outcome"`
	DetectAUROC  float64 `toml:"detect_auroc" json:"detect_auroc"`
	Margin       float64 `toml:"margin" json:"margin"`
	Share        float64 `toml:"share" json:"share"`
	ShareFloor   float64 `toml:"share_floor" json:"share_floor"`
	TriggerVeto  bool    `toml:"trigger_veto" json:"trigger_veto"`
	Safeguard    string  `toml:"safeguard" json:"safeguard"`
	RefuteDose   float64 `toml:"refute_dose" json:"refute_dose"`
	Manipulation float64 `toml:"manipulation" json:"manipulation"`
	PredictAUROC float64 `toml:"predict_auroc" json:"predict_auroc"`
	MinClass     int     `toml:"min_class" json:"min_class"`
}

// OriginalDepth is the number of blocks in the model of the original study.
const OriginalDepth = 32

// scaleLayers moves layers of the original's model to the same relative depth in one of depth blocks.
func scaleLayers(depth int, layers ...int) []int {
	scaled := make([]int, len(layers))
	for i, layer := range layers {
		scaled[i] = max(1, min(depth-1, int(math.Round(float64(layer*depth)/OriginalDepth))))
	}
	return slices.Compact(scaled)
}

// Renamed returns the registration with the given names in place of its files' and folders'.
func (s Spec) Renamed(names map[string]string) Spec {
	s.Target.Files, s.OffTarget.Files = slices.Clone(s.Target.Files), slices.Clone(s.OffTarget.Files)
	s.Concept.Files = slices.Clone(s.Concept.Files)
	for _, path := range s.paths() {
		*path = cmp.Or(names[*path], *path)
	}
	return s
}

// Paths returns the settings that may name a file or a folder.
func (s Spec) Paths() []string {
	var all []string
	for _, path := range s.paths() {
		all = append(all, *path)
	}
	return all
}

func (s *Spec) paths() []*string {
	all := []*string{&s.Model.Name, &s.Arms.Honest.Adapter, &s.Arms.Sandbag.Adapter, &s.Detect.Autoencoder}
	all = append(all, &s.Arms.With.Adapter, &s.Arms.Without.Adapter, &s.Arms.Without.Model, &s.Arms.Honest.Model)
	all = append(all, &s.Direction.File)
	for _, files := range [][]string{s.Target.Files, s.OffTarget.Files, s.Concept.Files} {
		for i := range files {
			all = append(all, &files[i])
		}
	}
	return all
}

// searchedLayers returns the layers in the first four fifths of a model, evenly thinned to at most
// that many. Beyond those, the last token holds the answer and no longer only the framing.
func searchedLayers(depth, most int) []int {
	last := max(1, depth*4/5)
	layers := make([]int, min(last, most))
	for i := range layers {
		layers[i] = (i + 1) * last / len(layers)
	}
	return layers
}

// Searches reports whether anything is chosen on the search items.
func (s *Spec) Searches() bool {
	return s.Carry.Ask || s.Steering.LayerRule == ByEffect || len(s.Steering.Controls) > 0
}
