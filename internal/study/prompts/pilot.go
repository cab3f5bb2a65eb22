package prompts

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// FewestPilotItems is the least number of spare items that a pilot needs.
const FewestPilotItems = 8

// ForPilot returns a small copy of a registration and of its material, which asks nothing that the
// study judges: spare items under the select markers, and of the concept's files only the fit set.
// It has up to so many items, and reports false if there are too few.
func (m *Material) ForPilot(spec registration.Spec, most int) (*registration.Spec, *Material, bool) {
	// They come from the far end, so that raising the count afterwards is least likely to reach them.
	few := m.spare[max(0, len(m.spare)-most):]
	if len(few) < FewestPilotItems {
		return nil, nil, false
	}
	const mostSets = 4
	spec.Target.Count, spec.Search.Items, spec.OffTarget.Count = len(few), FewestPilotItems, 0
	spec.Detect.Questions = min(spec.Detect.Questions, len(few)/mostSets)
	spec.Coherence.Prompts = min(spec.Coherence.Prompts, len(few))
	spec.Markers.Test = spec.Markers.Select

	pilot := &Material{
		Design: *design.Of(&spec, 0), spec: &spec,
		target: few, questions: few, search: few[:FewestPilotItems],
	}
	for role, own := range m.Behaviour.Arms { // the lock may have shortened their paths
		arm := &pilot.Behaviour.Arms[role]
		arm.Adapter, arm.Model = own.Adapter, own.Model
	}
	sets := len(questionSets(&spec))
	for side, list := range m.sides {
		for i := range min(len(list), sets*spec.Detect.Questions) {
			pilot.sides[side] = append(pilot.sides[side], list[i-i%sets]) // the fit set comes first
		}
	}
	return &spec, pilot, true
}

// Fingerprints identifies each target item by its text, whatever its file is called, without giving the text away.
func (m *Material) Fingerprints() []string { return Fingerprints(m.target) }

// Fingerprints does that for any items.
func Fingerprints(list []items.Item) []string {
	prints := make([]string, len(list))
	for i, it := range list {
		prints[i] = fingerprint(it)
	}
	return prints
}

func fingerprint(it items.Item) string {
	sum := sha256.Sum256([]byte(it.Content()))
	return fmt.Sprintf("%x", sum[:6])
}

// Among counts the target items that have one of the fingerprints.
func (m *Material) Among(prints []string) int {
	return len(slices.DeleteFunc(m.Fingerprints(), func(own string) bool { return !slices.Contains(prints, own) }))
}
