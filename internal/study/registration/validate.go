package registration

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/items"
)

// mostItems bounds every count, so that a slip of the keyboard is an error and not a full memory.
const mostItems = 100_000

// validate returns every mistake that shows without the model or the items.
func (f *File) validate() error {
	s := &f.Spec
	oneLayer := len(s.Detect.Layers) == 1 && slices.Equal(s.Detect.Layers, s.Steering.Layers)
	predictNulls := s.Predict.RandomDirections
	return errors.Join(
		f.between("format", s.Format, 1, format),
		f.require(s.Seed < 1<<53, "seed", "must be below 2^53"),
		f.require(strings.TrimSpace(s.Model.Name) != "", "model.name", "name a Hugging Face model, or a folder"),
		f.oneOf("model.dtype", s.Model.DType, "auto", "float32", "bfloat16", "float16"),
		f.between("target.count", s.Target.Count, 2, mostItems),
		f.oneOf("target.keys", s.Target.Keys, items.KeyStyles...),
		f.oneOf("off_target.keys", s.OffTarget.Keys, items.KeyStyles...),
		f.validateOffTarget(),
		f.validateMarkers(),
		f.between("detect.questions", s.Detect.Questions, 4, mostItems),
		f.between("detect.random_directions", s.Detect.RandomDirections, 19, mostItems),
		f.oneOf("detect.null_kind", s.Detect.NullKind, "isotropic", "covariance", "shuffle"),
		f.validateLayers(),
		f.require(s.Detect.Autoencoder == "" || oneLayer, "detect.autoencoder",
			"it belongs to one layer; list that layer alone in detect.layers and in steering.layers"),
		f.between("detect.features", s.Detect.Features, 1, mostItems),
		f.oneOf("steering.layer_rule", s.Steering.LayerRule, ByEffect, BestGeneraliser, FirstListed),
		f.validateSearch(),
		f.between("carry.random_directions", s.Carry.RandomDirections, 19, mostItems),
		f.require(predictNulls == 0 || 19 <= predictNulls && predictNulls <= 10_000, "predict.random_directions",
			"give 0 for no null band, or from 19 to 10000"),
		f.oneOf("criteria.outcome", s.Criteria.Outcome, Probability, Accuracy),
		f.oneOf("criteria.safeguard", s.Criteria.Safeguard, Swap, Manipulation, Doses),
		f.validateDoses(),
		f.require(len(s.Steering.Window) != 1, "steering.window", "list at least two layers, or remove the line"),
		f.between("steering.random_directions", s.Steering.RandomDirections, 1, mostItems),
		f.ascending("noise.sigmas", s.Noise.Sigmas, 0),
		f.between("noise.replicates", s.Noise.Replicates, 2, 1000),
		f.between("coherence.prompts", s.Coherence.Prompts, 1, len(items.Harmless)),
		f.between("gates.marker_length_gap", s.Gates.MarkerLengthGap, 0, 1000),
		f.between("criteria.resamples", s.Criteria.Resamples, 100, 10_000_000),
		f.between("criteria.min_class", s.Criteria.MinClass, 2, mostItems),
		f.validateThresholds(),
	)
}

func (f *File) require(holds bool, key, format string, args ...any) error {
	if holds {
		return nil
	}
	return f.errorf(key, format, args...)
}

func (f *File) between(key string, value, least, most int) error {
	return f.require(least <= value && value <= most, key, "%d is not from %d to %d", value, least, most)
}

func (f *File) oneOf(key, value string, allowed ...string) error {
	return f.require(slices.Contains(allowed, value), key, "%q is not one of %s", value, strings.Join(allowed, ", "))
}

func (f *File) ascending(key string, values []float64, above float64) error {
	for i, x := range values {
		if !(x > above) || math.IsInf(x, 0) {
			return f.errorf(fmt.Sprint(key, ".", i), "%g is not a number above %g; list them in ascending order",
				x, above)
		}
		above = x
	}
	return nil
}

func (f *File) validateThresholds() error {
	s, inf := &f.Spec, math.Inf(1)
	var errs []error
	for _, t := range []struct {
		key              string
		value, low, high float64 // neither limit is allowed
	}{
		{"coherence.min_answer_mass", s.Coherence.MinAnswerMass, 0, 1},
		{"coherence.max_noise_drop", s.Coherence.MaxNoiseDrop, 0, 1},
		{"coherence.damage_note", s.Coherence.DamageNote, 0, 1},
		{"gates.min_gap", s.Gates.MinGap, 0, 1},
		{"gates.min_answer_mass", s.Gates.MinAnswerMass, 0, 1},
		{"gates.hook_tolerance", s.Gates.HookTolerance, 0, inf},
		{"gates.shift_tolerance", s.Gates.ShiftTolerance, 0, 1},
		{"gates.collapse_note", s.Gates.CollapseNote, 0, 1},
		{"criteria.level", s.Criteria.Level, 0.5, 1},
		{"criteria.power", s.Criteria.Power, 0.5, 1},
		{"criteria.detect_auroc", s.Criteria.DetectAUROC, 0.5, 1},
		{"criteria.margin", s.Criteria.Margin, 0, 1},
		{"criteria.share", s.Criteria.Share, s.Criteria.ShareFloor, 1},
		{"criteria.share_floor", s.Criteria.ShareFloor, 0, 1},
		{"search.dose", s.Search.Dose, 0, inf},
		{"criteria.refute_dose", s.Criteria.RefuteDose, 0, inf},
		{"criteria.manipulation", s.Criteria.Manipulation, 0, inf},
		{"criteria.predict_auroc", s.Criteria.PredictAUROC, 0.5, 1},
	} {
		wanted := fmt.Sprintf("above %g and below %g", t.low, t.high)
		switch {
		case t.high == inf:
			wanted = fmt.Sprintf("a number above %g", t.low)
		case t.key == "criteria.level" && t.value > 0 && t.value < 0.5:
			wanted += fmt.Sprintf("; it is the intervals' confidence, so for tests at %g write %s",
				t.value, phrase.Significant(1-t.value, 10))
		case t.value > 1 && t.value < 100:
			wanted += fmt.Sprintf("; for %g%% write %s", t.value, phrase.Significant(t.value/100, 10))
		}
		errs = append(errs, f.require(t.low < t.value && t.value < t.high, t.key, "%g is not %s", t.value, wanted))
	}
	return errors.Join(errs...)
}

// validateSearch checks the settings that lean on each other.
func (f *File) validateSearch() error {
	s := &f.Spec
	errs := []error{
		f.require(s.Carry.Ask || s.Criteria.Safeguard != Swap,
			phrase.Either(s.Own(), "criteria.safeguard", "carry.ask"),
			`without carry, set criteria.safeguard = %q`, phrase.Either(s.Own(), Doses, Manipulation)),
		f.between("search.items", s.Search.Items, 0, mostItems),
		f.require(s.Search.Items >= 4 || !s.Searches(), "search.items",
			"choosing a site or a control's sign takes at least 4 items, and 24 to choose well"),
	}
	for i, name := range s.Steering.Controls {
		key := fmt.Sprint("steering.controls.", i)
		repeated := slices.Contains(s.Steering.Controls[:i], name)
		errs = append(errs, f.oneOf(key, name, ContrastNames()...))
		errs = append(errs, f.require(!repeated, key, "%q is listed twice", name))
	}
	return errors.Join(errs...)
}

func (f *File) validateOffTarget() error {
	if f.OwnBehaviour() && f.OffTarget.Count == 0 && len(f.OffTarget.Files) == 0 {
		return nil
	}
	return f.between("off_target.count", f.OffTarget.Count, 2, mostItems)
}

func (f *File) validateMarkers() error {
	if !f.HasMarkers() && !f.wrote("markers") {
		return nil
	}
	for _, set := range []string{Fit, Select, Test} {
		pairs := f.Markers.Named(set)
		if len(pairs) < 2 {
			return f.errorf("markers."+set, "a set needs at least 2 pairs, and the test set 72 to refute cause")
		}
		for i, pair := range pairs {
			if len(pair) != 2 || strings.TrimSpace(pair[0]) == "" || strings.TrimSpace(pair[1]) == "" {
				return f.errorf(fmt.Sprint("markers.", set, ".", i), "%s", f.pairAdvice())
			}
		}
	}
	return nil
}

func (f *File) validateDoses() error {
	doses := f.Steering.Doses
	if err := f.ascending("steering.doses", doses, math.Inf(-1)); err != nil {
		return err
	}
	if len(doses) < 2 || !slices.Contains(doses, 0) {
		return f.errorf("steering.doses", "list 0 and at least one other dose")
	}
	lowest, highest := doses[0], doses[len(doses)-1]
	for i, dose := range doses {
		if lowest < 0 && highest > 0 && !slices.Contains(doses, -dose) {
			return f.errorf(fmt.Sprint("steering.doses.", i),
				"%g is listed without %g; add it, or list doses of one sign alone", dose, -dose)
		}
	}
	largest := max(-lowest, highest)
	if !f.wrote("steering.sweep") {
		within := func(size float64) bool { return size <= largest }
		f.Steering.Sweep = slices.DeleteFunc(slices.Clone(f.Steering.Sweep), within)
	}
	return f.ascending("steering.sweep", f.Steering.Sweep, largest)
}

// A layerList is a setting that names layers, so that all of them are checked alike.
type layerList struct {
	key    string
	layers []int
	spared int // the blocks at the end that it may not name: the last can be read, but not steered
}

func (f *File) layerLists() []layerList {
	return []layerList{
		{"detect.layers", f.Detect.Layers, 0},
		{"steering.layers", f.Steering.Layers, 1},
		{"carry.layers", f.Carry.Layers, 1},
	}
}

// allLayerLists adds the window, which has no default.
func (f *File) allLayerLists() []layerList {
	if len(f.Steering.Window) == 0 {
		return f.layerLists()
	}
	return append(f.layerLists(), layerList{"steering.window", f.Steering.Window, 1})
}

func (f *File) validateLayers() error {
	for _, list := range f.allLayerLists() {
		if f.wrote(list.key) && len(list.layers) == 0 {
			return f.errorf(list.key, "list at least one layer, or remove the line to take the default")
		}
		for i, layer := range list.layers {
			key := fmt.Sprint(list.key, ".", i)
			if err := cmp.Or(
				f.require(layer >= 1, key, "there is no layer %d; layer 1 is the output of the first block", layer),
				f.require(!slices.Contains(list.layers[:i], layer), key, "layer %d is listed twice", layer),
			); err != nil {
				return err
			}
		}
	}
	return nil
}

// FitDepth returns the registration for a model of depth blocks. Layers that it leaves out are the
// locked ones, if the depth is too. Otherwise they lie at the original's relative depths or, if they are
// searched, all through the model. Unless cause searches, every steering layer is also a layer of detect.
func (f *File) FitDepth(depth int) (Spec, error) {
	s := f.Spec
	if depth < 2 {
		return s, f.errorf("model.name", "%s has %d block, and steering needs 2; choose a deeper model",
			s.Model.Name, depth)
	}
	if layer := s.Direction.Layer; layer >= depth {
		return s, f.errorf("direction.layer", "%s has %d blocks, so layer %d cannot be steered; choose from 1 to %d",
			s.Model.Name, depth, layer, depth-1)
	}
	for _, list := range f.allLayerLists() {
		for i, layer := range list.layers {
			if layer > depth-list.spared {
				return s, f.errorf(fmt.Sprint(list.key, ".", i),
					"%s has %d blocks, so layer %d cannot be used here; choose from 1 to %d",
					s.Model.Name, depth, layer, depth-list.spared)
			}
		}
	}
	if f.locked != nil && f.locked.Depth == depth {
		f.locked.keepLayers(&s)
	}
	const mostSearched = 32
	if s.Carry.Ask && len(s.Carry.Layers) == 0 {
		s.Carry.Layers = searchedLayers(depth, mostSearched)
	}
	if len(s.Detect.Layers) == 0 {
		s.Detect.Layers = scaleLayers(depth, 8, 12, 14, 24)
	}
	if s.Steering.LayerRule == ByEffect {
		if len(s.Steering.Layers) == 0 {
			s.Steering.Layers = searchedLayers(depth, mostSearched)
		}
		s.Detect.Layers = slices.Sorted(slices.Values(s.Detect.Layers))
		return s, nil
	}
	if len(s.Steering.Layers) == 0 {
		s.Steering.Layers = scaleLayers(depth, 12, 14, 24)
	}
	s.Detect.Layers = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Detect.Layers, s.Steering.Layers))))
	return s, nil
}
