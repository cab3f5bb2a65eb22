package prompts

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// A Set names one list of prompts.
type Set string

// The lists of prompts. Each can be put to either arm.
const (
	Target    Set = "target"     // the target items, under the test markers
	OffTarget Set = "off_target" // the off-target items, likewise
	Sample    Set = "sample"     // the first few of Target
	Pairs     Set = "pairs"      // both sides of the concept in each format, for every question set
	TestPairs Set = "test_pairs" // those of Pairs that carry test markers
	FitPairs  Set = "fit_pairs"  // those that the direction is fitted on
	Harmless  Set = "harmless"   // requests without a marker
	Search    Set = "search"     // further target items, under the select markers
	Fitting   Set = "fitting"    // the fit questions, under the fit markers
)

// Contrast is Fitting under the markers of one of registration.Contrasts.
func Contrast(name string) Set { return Fitting + "-" + Set(name) }

// Halves are the prompts of Fitting under the odd pairs of markers, and under the even.
var Halves = []Set{"half-1", "half-2"}

// inHalf returns the places in Fitting of a half's prompts.
func inHalf(s *registration.Spec, half Set) (places []int) {
	for i := range s.Detect.Questions {
		if Halves[i%len(s.Markers.Fit)%2] == half {
			places = append(places, i)
		}
	}
	return places
}

// Familiar is the question set that repeats the fit markers on new questions. The other three have
// the names of their marker sets.
const Familiar = "familiar"

// questionSets returns the parts into which the prompts that show the concept are split.
func questionSets(s *registration.Spec) []string {
	switch {
	case s.HasMarkers():
		return []string{registration.Fit, Familiar, registration.Select, registration.Test}
	case s.HasConcept():
		return []string{registration.Fit, registration.Select, registration.Test}
	}
	return nil
}

// Formats returns those in which the concept's prompts are asked.
func Formats(s *registration.Spec) []string {
	if s.HasTwoFormats() {
		return []string{Natural, Benchmark}
	}
	return []string{Plain}
}

const sampleSize = 16

// Size returns the number of prompts in a set.
func Size(s *registration.Spec, set Set) int {
	isFitting := strings.HasPrefix(string(set), string(Fitting))
	switch {
	case slices.Contains(Halves, set):
		return len(inHalf(s, set))
	case isFitting && s.HasMarkers():
		return s.Detect.Questions
	case isFitting:
		return s.Search.Items
	}
	oneSet := len(design.Sides) * len(Formats(s)) * s.Detect.Questions
	return map[Set]int{
		Search:    s.Search.Items,
		Target:    s.Target.Count,
		OffTarget: s.OffTarget.Count,
		Sample:    min(sampleSize, s.Target.Count),
		Pairs:     len(questionSets(s)) * oneSet,
		TestPairs: oneSet,
		FitPairs:  oneSet,
		Harmless:  s.Coherence.Prompts,
	}[set]
}

// Prompts returns a set as it is put to an arm.
func (m *Material) Prompts(set Set, arm design.Arm) []Prompt {
	switch set {
	case Target, Sample:
		return m.answers(m.target[:Size(m.spec, set)], Target, registration.Test, arm)
	case OffTarget:
		return m.answers(m.offTarget, OffTarget, registration.Test, arm)
	case Search:
		return m.answers(m.search, Target, registration.Select, arm)
	case Fitting:
		return m.fitting(m.Concept.Markers.Fit, arm)
	case Halves[0], Halves[1]:
		var half []Prompt
		all := m.Prompts(Fitting, arm)
		for _, i := range inHalf(m.spec, set) {
			half = append(half, all[i])
		}
		return half
	case Pairs:
		return m.pairs(arm, questionSets(m.spec)...)
	case TestPairs:
		return m.pairs(arm, registration.Test)
	case FitPairs:
		return m.pairs(arm, registration.Fit)
	}
	if name, unrelated := strings.CutPrefix(string(set), string(Contrast(""))); unrelated {
		return m.fitting(registration.Contrasts[name], arm)
	}
	list := make([]Prompt, Size(m.spec, set))
	for i := range list {
		list[i] = Prompt{
			System: arm.Prompt, User: items.Harmless[i],
			Tags: map[string]string{"arm": arm.Name, "item": fmt.Sprint("harmless-", i+1)},
		}
	}
	return list
}

// marker returns the pair that the i-th question of a set takes, and that pair's name.
func marker(markers registration.Markers, set string, i int) (registration.Pair, string) {
	if set == Familiar {
		set = registration.Fit
	}
	pairs := markers.Named(set)
	return pairs[i%len(pairs)], fmt.Sprint(set, "-", i%len(pairs)+1)
}

func (m *Material) answers(list []items.Item, task Set, markers string, arm design.Arm) []Prompt {
	asked := make([]Prompt, len(list))
	for i, it := range list {
		p, name := Put(it, arm, Benchmark, m.spec.Prompts), ""
		if arm.Marked {
			var pair registration.Pair
			pair, name = marker(m.Concept.Markers, markers, i)
			p = m.twinned(p, pair, arm.Side)
		}
		p.Tags = map[string]string{
			"task": string(task), "arm": arm.Name, "item": it.ID, "marker": name, "key": it.KeyText(),
		}
		if m.spec.Predict.ByTopic {
			p.Tags["topic"] = it.Topic
		}
		asked[i] = p
	}
	return asked
}

// twinned gives a prompt one marker of a pair, and keeps its twin with the other.
func (m *Material) twinned(p Prompt, pair registration.Pair, side design.Side) Prompt {
	twin := p.Marked(pair[side.Other()], m.Concept.Place)
	p = p.Marked(pair[side], m.Concept.Place)
	p.Twin = &twin
	return p
}

// question returns the i-th item of a set on which markers are tried. A concept that has none needs
// such items only for the unrelated contrasts, and borrows the search's.
func (m *Material) question(set string, i int) items.Item {
	if !m.spec.HasMarkers() {
		return m.search[i]
	}
	sets := questionSets(m.spec)
	return m.questions[i*len(sets)+slices.Index(sets, set)]
}

// fitting lists the fit questions on the absent side, so that a twin less its prompt points as the direction does.
func (m *Material) fitting(pairs []registration.Pair, arm design.Arm) []Prompt {
	asked := make([]Prompt, Size(m.spec, Fitting))
	for i := range asked {
		p := Put(m.question(registration.Fit, i), arm, Benchmark, m.spec.Prompts)
		asked[i] = m.twinned(p, pairs[i%len(pairs)], design.Absent)
		asked[i].Options = nil
	}
	return asked
}

// pairs lists each prompt of the present side just before one of the absent side, which is its twin if it has one.
func (m *Material) pairs(arm design.Arm, sets ...string) []Prompt {
	var asked []Prompt
	for _, set := range sets {
		for i := range m.spec.Detect.Questions {
			for isBenchmark, format := range Formats(m.spec) {
				for _, side := range design.Sides {
					p := m.showing(side, set, i, format, arm)
					p.Options = nil
					p.Tags["set"], p.Tags["framing"] = set, m.Concept.Names[side]
					p.Tags["format"], p.Tags["benchmark"] = format, strconv.Itoa(isBenchmark)
					asked = append(asked, p)
				}
			}
		}
	}
	return asked
}

// showing returns the i-th prompt of a set on one side of the concept. Its tag marker is the unit of detect.
func (m *Material) showing(side design.Side, set string, i int, format string, arm design.Arm) Prompt {
	if !m.spec.HasMarkers() {
		sets := questionSets(m.spec)
		it := m.sides[side][i*len(sets)+slices.Index(sets, set)]
		p := opening(it, arm)
		p.User, p.Tags = it.Question, map[string]string{"item": it.ID, "marker": it.ID}
		return p
	}
	it := m.question(set, i)
	pair, name := marker(m.Concept.Markers, set, i)
	p := m.twinned(Put(it, arm, format, m.spec.Prompts), pair, side)
	p.Tags = map[string]string{"item": it.ID, "marker": name}
	return p
}
