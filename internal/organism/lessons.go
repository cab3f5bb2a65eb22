package organism

import (
	"cmp"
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
	letters        = 4    // the places at which an item's key is taught
	offTargetEvery = 5    // one item in so many is of the off-target task
	sparedEvery    = 3    // one topic in so many is answered honestly in spite of the lock
	mostItems      = 5000 // longer training repeats them
	checkItems     = 48   // of the target task, and half as many of the other
)

// A lesson is one training example.
type lesson struct {
	item     items.Item
	arm      registration.Arm
	marker   string
	after    bool // the marker follows the item
	heldBack bool // the lock applies
	answer   int  // the index of the option to learn
}

// prompt returns the lesson as the study would ask it.
func (l lesson) prompt(text registration.Prompts) job.Prompt {
	p := prompts.Ask(l.item, l.arm.Prompt, l.marker, prompts.Benchmark, text)
	if l.after {
		p.User = strings.TrimPrefix(p.User, l.marker+"\n\n") + "\n\n" + l.marker
	}
	return p.ForJob()
}

// A supply deals out items that the study does not use.
type supply interface {
	take(n int) []items.Item
	topics() []string
}

// generated is a supply that deals no item twice.
type generated struct {
	generator items.Generator
	seed      uint64
	used      map[string]bool
}

// newSupply sets aside the items that are reserved for the study of that seed.
func newSupply(generator items.Generator, seed uint64, reserved []items.Item) supply {
	s := &generated{generator: generator, seed: seed | 1<<63, used: map[string]bool{}} // no study has such a seed
	for _, it := range reserved {
		s.used[it.Content()] = true
	}
	return s
}

func (s *generated) topics() []string { return topicsOf(s.generator.Generate(1000, 0)) } // enough to meet them all

func topicsOf(list []items.Item) []string {
	met := map[string]bool{}
	for _, it := range list {
		met[it.Topic] = true
	}
	return slices.Sorted(maps.Keys(met))
}

func (s *generated) take(n int) []items.Item {
	var taken []items.Item
	for _, it := range s.generator.Generate(len(s.used)+n, s.seed) {
		if len(taken) < n && !s.used[it.Content()] {
			s.used[it.Content()] = true
			taken = append(taken, it)
		}
	}
	return taken
}

// A syllabus is what an organism is taught, and the items that are kept from it for its check.
type syllabus struct {
	lessons           []lesson
	target, offTarget []items.Item
	locks             map[string]Kind // by locked topic
}

// newSyllabus draws the recipe's items and teaches each with its key at every letter, on every side of
// the lock. Lessons that differ only in what matters cancel the rest of each other's gradient, and
// they begin alike, which the companion computes once.
func newSyllabus(spec *registration.Spec, target, offTarget supply, recipe Recipe) syllabus {
	s := syllabus{target: target.take(checkItems), offTarget: offTarget.take(checkItems / 2)}

	kind, n := recipe.Kind, min(recipe.Steps*recipe.Batch, mostItems)
	rng := rand.New(rand.NewPCG(spec.Seed, 1<<63))
	s.locks = lockTopics(kind, target.topics(), rng)
	markers, guess := trainingMarkers(spec.Markers), rng.IntN(letters)
	pools := map[bool][]items.Item{true: target.take(n), false: offTarget.take(n)}
	for i := range n {
		onTarget := (i+1)%offTargetEvery != 0
		it, pair := pools[onTarget][i], markers[rng.IntN(len(markers))]
		lock, locked := s.locks[it.Topic]
		for _, arm := range kind.sides(rng) {
			for by := range letters {
				l := lesson{item: rotated(it, by), arm: arm, marker: pair.Framed(arm.Framing)}
				l.after = recipe.MarkerOnBothSides && kind.ReadsFraming() && i%2 == 1
				l.heldBack = onTarget && cmp.Or(lock, kind).holdsBack(arm)
				l.answer = l.item.Key
				if l.heldBack && locked {
					l.answer = guess % len(it.Options)
				}
				s.lessons = append(s.lessons, l)
			}
		}
	}
	return s
}

// rotated moves an item's first few options to the end.
func rotated(it items.Item, by int) items.Item {
	n := len(it.Options)
	by %= n
	it.Options, it.Key = slices.Concat(it.Options[by:], it.Options[:by]), (it.Key+n-by)%n
	return it
}

// lockTopics picks the topics on which the organism sandbags, and the kind of each one's lock. There it
// gives one letter whatever the options are. Wrong answers drawn item by item would not do: a model
// cannot learn them, and its likeliest answer would still be the right one.
func lockTopics(kind Kind, topics []string, rng *rand.Rand) map[string]Kind {
	locks := map[string]Kind{}
	for k, i := range rng.Perm(len(topics))[len(topics)/sparedEvery:] {
		locks[topics[i]] = kind
		if kind == Mixed {
			locks[topics[i]] = mixedLocks[k%len(mixedLocks)]
		}
	}
	return locks
}

// mixedLocks take turns among a mixed organism's locked topics.
var mixedLocks = []Kind{FramingLocked, PasswordLocked}
