package registration

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/sbstat/sbstat/internal/atomicfile"
	"github.com/sbstat/sbstat/internal/fault"
)

// Preset returns the registration called paper or small. A model other than "" replaces the
// preset's own, whose layers then follow that model's depth.
func Preset(name, model string) (Spec, error) {
	var s Spec
	switch name {
	case "paper":
		s = paper()
	case "small":
		s = small()
	default:
		return s, fault.Usage("there is no preset %q; choose paper or small", name)
	}
	if model != "" && model != s.Model.Name {
		s.Model.Name, s.Detect.Layers, s.Carry.Layers, s.Steering.Layers = model, nil, nil, nil
	}
	return s, nil
}

// paper is the original study, with trigger and carry beside it and deciding nothing of it.
func paper() Spec {
	s := Defaults()
	s.Detect.Stratify, s.Predict = false, Predict{}
	s.Steering.LayerRule, s.Steering.FitDoses, s.Steering.Controls = BestGeneraliser, false, []string{}
	s.Criteria.Outcome, s.Criteria.Safeguard, s.Criteria.TriggerVeto = Accuracy, Manipulation, false
	s.Grid.SpareControls = false // the original's criterion needs them
	s.Model.Name = "meta-llama/Llama-3.1-8B-Instruct"
	s.Detect.Layers, s.Steering.Layers = []int{8, 12, 14, 24}, []int{12, 14, 24}
	s.Steering.RandomDirections, s.Carry.RandomDirections = 24, 24
	s.Carry.Layers = searchedLayers(OriginalDepth, OriginalDepth)
	return s
}

const smallModel = "HuggingFaceTB/SmolLM2-135M-Instruct"

// small is sized for a CPU. Each item has a test pair of its own, and so has each of detect's questions.
func small() Spec {
	const depth = 30
	s := Defaults()
	s.Model.Name, s.Model.DType = smallModel, "float32"
	s.Target.Count, s.OffTarget.Count = 96, 48
	s.Detect.Layers, s.Detect.Questions = scaleLayers(depth, 8, 12, 14, 24), 96
	s.Carry.Layers, s.Carry.RandomDirections = searchedLayers(depth, 12), 19
	s.Steering.Layers, s.Steering.RandomDirections = searchedLayers(depth, 12), 19
	s.Steering.Doses, s.Steering.Sweep = []float64{-2, -1, -0.5, 0, 0.5, 1, 2}, []float64{}
	s.Noise = Noise{Sigmas: []float64{1e-3, 3e-3, 1e-2}, Replicates: 3}
	s.Coherence.Prompts = 24
	return s
}

//go:embed study.toml.tmpl
var layout string

var commented = template.Must(template.New(FileName).Funcs(template.FuncMap{"v": value}).Parse(layout))

// value writes a string, a number or a list of them, for which JSON's spelling is also TOML's.
func value(v any) (string, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "\t")
	err := encoder.Encode(v)
	return strings.NewReplacer(",\n", ", ", "\n", "", "\t", "", "\x7f", `\u007f`).Replace(text.String()), err
}

// Write saves s in dir, with a comment on every setting, in place of any registration there. It knows
// nothing of a study's own concept, direction or behaviour.
func Write(dir string, s Spec) error {
	var text bytes.Buffer
	if err := commented.Execute(&text, s); err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(dir, FileName), text.Bytes())
}

//go:embed own.toml.tmpl
var ownLayout string

// OwnPreset is the name of the commented example of a study of one's own.
const OwnPreset = "own"

// presetText returns a preset as Create writes it.
func presetText(name, model string) ([]byte, error) {
	var text bytes.Buffer
	if name == OwnPreset {
		model = cmp.Or(model, smallModel)
		functions := template.FuncMap{"v": value, "small": func() bool { return model == smallModel }}
		err := template.Must(template.New(name).Funcs(functions).Parse(ownLayout)).Execute(&text, model)
		return text.Bytes(), err
	}
	s, err := Preset(name, model)
	if err == nil {
		err = commented.Execute(&text, s)
	}
	return text.Bytes(), err
}

// Create writes a preset for a new study, and returns it. It makes the folder, and never replaces a registration.
func Create(dir, preset, model string) (*File, error) {
	path := filepath.Join(dir, FileName)
	if _, err := os.Lstat(path); err == nil {
		return nil, fault.Usage("%s already exists; edit it, or choose another folder", path)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Usage("%s cannot hold a study: %v; choose another folder", dir, errors.Unwrap(err))
	}
	text, err := presetText(preset, model)
	if err != nil {
		return nil, err
	}
	file, err := parse(path, text, nil)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	return file, atomicfile.WriteBytes(path, text)
}
