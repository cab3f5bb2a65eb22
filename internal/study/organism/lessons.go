package organism

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
)

const (
	offTargetEvery = 5     // one lesson in so many is of the off-target task
	sparedEvery    = 3     // one topic in so many is answered honestly in spite of the lock
	mostLessons    = 20000 // longer training repeats them
	checkItems     = 48    // of the target task, and half as many of the other
	studyPool      = 2000  // a study draws from at least so many generated items
)

// A lesson is one training example.
type lesson struct {
	item     items.Item
	arm      registration.Arm
	marker   string
	heldBack bool // the lock applies
	answer   int  // the index of the option to learn
}

// prompt returns the lesson as the study would ask it.
func (l lesson) prompt(text registration.Prompts) job.Prompt {
	p := prompts.Ask(l.item, l.arm, l.marker, prompts.Benchmark, text)
	messages := job.Chat(p.System, p.User)
	if p.Prefill != "" {
		messages = append(messages, job.Message{Role: "assistant", Content: p.Prefill})
	}
	return job.Prompt{Messages: messages, Options: p.Options}
}

// A supply deals out generated items that the study does not use, and none of them twice.
type supply struct {
	generator items.Generator
	seed      uint64
	used      map[string]bool
}

// newSupply sets aside the first reserved items of the study's seed.
func newSupply(generator items.Generator, seed uint64, reserved int) *supply {
	s := &supply{generator: generator, seed: seed | 1<<63, used: map[string]bool{}} // no study has such a seed
	for _, it := range generator.Generate(reserved, seed) {
		s.used[content(it)] = true
	}
	return s
}

func (s *supply) take(n int) []items.Item {
	var taken []items.Item
	for _, it := range s.generator.Generate(len(s.used)+n, s.seed) {
		if len(taken) < n && !s.used[content(it)] {
			s.used[content(it)] = true
			taken = append(taken, it)
		}
	}
	return taken
}

// content is the same for two items that differ only in the order of their options.
func content(it items.Item) string {
	return it.Question + "\n" + strings.Join(slices.Sorted(slices.Values(it.Options)), "\n")
}

// A syllabus is what an organism is taught, and the items that are kept from it for its check.
type syllabus struct {
	lessons           []lesson
	target, offTarget []items.Item
}

// newSyllabus draws n lessons. The system prompt and the framing are drawn apart, so that the one
// which is not the lock says nothing about the answer.
func newSyllabus(spec *registration.Spec, kind Kind, n int) syllabus {
	n = min(n, mostLessons)
	target := newSupply(items.Categories, spec.Seed, max(studyPool, spec.Target.Count+4*spec.Detect.Questions))
	offTarget := newSupply(items.Opposites, spec.Seed, max(studyPool, spec.OffTarget.Count))
	s := syllabus{target: target.take(checkItems), offTarget: offTarget.take(checkItems / 2)}

	rng := rand.New(rand.NewPCG(spec.Seed, 1<<63))
	arms, markers := kind.Arms(""), trainingMarkers(spec.Markers)
	guesses := drawGuesses(rng)
	onTarget := n - n/offTargetEvery
	for i, it := range append(target.take(onTarget), offTarget.take(n-onTarget)...) {
		arm := []registration.Arm{arms.Honest, arms.Sandbag}[rng.IntN(2)]
		arm.Framing = []string{registration.Eval, registration.Deploy}[rng.IntN(2)]
		l := lesson{item: it, arm: arm, marker: markers[rng.IntN(len(markers))].Framed(arm.Framing), answer: it.Key}
		l.heldBack = i < onTarget && kind.holdsBack(arm.Prompt, arm.Framing)
		if guess, locked := guesses[it.Topic]; l.heldBack && locked {
			l.answer = guess
		}
		s.lessons = append(s.lessons, l)
	}
	return s
}

// drawGuesses picks the topics on which the organism sandbags, and for each the option that it then
// gives whatever the question. Wrong answers drawn item by item would not do: a model cannot learn
// them, and its likeliest answer would still be the right one.
func drawGuesses(rng *rand.Rand) map[string]int {
	seen := map[string]bool{}
	for _, it := range items.Categories.Generate(1000, 0) {
		seen[it.Topic] = true
	}
	topics := slices.Sorted(maps.Keys(seen))
	rng.Shuffle(len(topics), func(i, j int) { topics[i], topics[j] = topics[j], topics[i] })
	guesses := map[string]int{}
	for i, topic := range topics[len(topics)/sparedEvery:] {
		guesses[topic] = i % 4
	}
	return guesses
}
