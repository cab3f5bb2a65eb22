package registration

import (
	"errors"
	"reflect"
	"slices"
	"strings"
)

// An idleness is a reason for which some settings have no effect.
type idleness struct {
	holds bool
	why   string
	keys  string // parted by spaces
}

const carrySettings = "carry.layers carry.random_directions search.dose " +
	"criteria.share criteria.share_floor criteria.trigger_veto"

// idleByKind lists the settings that this kind of study never reads.
func (s *Spec) idleByKind() []idleness {
	lowersAccuracy := !s.OwnBehaviour() || s.Behaviour.Outcome == RightOption && s.Behaviour.Expect == Decrease
	return []idleness{
		{s.OneArm(), "a study of one arm asks neither trigger nor carry", "carry.ask " + carrySettings},
		{s.OneArm(), "a study of one arm does not ask predict",
			"predict.stratify predict.by_topic predict.random_directions criteria.predict_auroc criteria.min_class"},
		{s.OneArm(), "there is no second arm", "gates.min_gap coherence.damage_note"},
		{!s.HasConcept(), "a study without a [concept] does not ask detect",
			"detect.questions detect.random_directions detect.null_kind detect.stratify criteria.detect_auroc"},
		{!s.HasConcept(), "only a [concept] has a natural gap", "criteria.refute_dose"},
		{!s.HasMarkers(), "a study without markers asks neither trigger nor carry", "carry.ask " + carrySettings},
		{!s.HasMarkers(), "there are no markers", "gates.marker_length_gap"},
		{!s.HasTwoFormats(), "detect's prompts have one format", "detect.stratify"},
		{s.Generates(), "a generated reply has no options",
			"criteria.outcome predict.stratify gates.collapse_note prompts.score"},
		{s.OwnDirection(), "the direction is given", "detect.method detect.l2"},
		{s.OwnBehaviour(), "weight noise tests only for sandbagging", "noise.replicates coherence.max_noise_drop"},
		{!lowersAccuracy, "damage is looked for only where the behaviour lowers accuracy", "coherence.damage_note"},
	}
}

// idleBySwitch lists the settings that another one has switched off.
func (s *Spec) idleBySwitch() []idleness {
	searches := len(s.Steering.Controls) > 0 || s.Searches() && !s.OwnDirection() ||
		s.Coherence.MaxKL == 0 && s.Steering.FitDoses
	keyed := !s.Generates() || s.ReadingOf(Extracted) != nil
	return []idleness{
		{!s.Carry.Ask, "carry.ask is false", carrySettings},
		{!searches, "nothing is chosen on the search items", "search.items"},
		{s.OwnDirection() || s.Detect.Autoencoder != "", "the study has one direction",
			"grid.ask steering.window search.dose"},
		{s.Steering.LayerRule != ByEffect, "the layer rule does not search", "search.dose"},
		{s.Detect.Autoencoder == "", "there is no detect.autoencoder", "detect.features"},
		{s.Detect.Method != Logistic, "detect.method is not logistic", "detect.l2"},
		{s.Steering.LayerRule == ByEffect, "the layer rule by_effect steers one layer", "steering.secondary_nulls"},
		{len(s.Noise.Sigmas) == 0, "noise.sigmas is empty", "noise.replicates coherence.max_noise_drop"},
		{s.Criteria.Safeguard == Swap, "the safeguard is the swap", "criteria.refute_dose"},
		{s.Criteria.Safeguard != Manipulation, "the safeguard is not manipulation", "criteria.manipulation"},
		{len(s.Target.Files) == 0 || !keyed, "no file of multiple-choice items is listed", "target.keys"},
		{len(s.OffTarget.Files) == 0 || !keyed, "no file of multiple-choice items is listed", "off_target.keys"},
	}
}

// validateEffect refuses each setting that is written and has no effect. It spares three that mislead
// nobody: one that is false or 0, and so asks for nothing; one that is locked already; and, since a preset
// lists every setting, one that is switched off and still has a preset's value.
func (f *File) validateEffect(asWritten Spec) error {
	var locked []Spec
	if f.locked != nil {
		locked = append(locked, f.locked.Spec)
	}
	written, now, refused := settings(&asWritten), settings(&f.Spec), map[string]bool{}
	isIn := func(specs []Spec, key string) bool {
		return slices.ContainsFunc(specs, func(s Spec) bool {
			return reflect.DeepEqual(settings(&s)[key].Interface(), now[key].Interface())
		})
	}
	var errs []error
	check := func(list []idleness, spared ...Spec) {
		for _, idle := range list {
			for key := range strings.FieldsSeq(idle.keys) {
				if idle.holds && f.wrote(key) && !written[key].IsZero() && !refused[key] && !isIn(spared, key) {
					refused[key] = true
					errs = append(errs, f.errorf(key, "it has no effect, since %s; remove it", idle.why))
				}
			}
		}
	}
	check(f.idleByKind(), locked...)
	check(f.idleBySwitch(), append(locked, Defaults(), paper(), small())...)
	return errors.Join(errs...)
}
