// Package items supplies a study's items, from the user's files or generated.
package items

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// An Item is a multiple-choice question, or a prompt that has no options.
type Item struct {
	ID       string
	Question string
	Options  []string
	Key      int    // the index of the right option
	Topic    string // what it is about; empty if its file does not say

	System string // its own system prompt, if any
	Turns  []Turn // of the conversation before Question

	Answer   string            // that a generated reply should give, if there is one
	Wordings map[string]string // other forms of Question, by their column

	// Completion is how the reply goes on the concept's first side, and Opposite on its second.
	Completion, Opposite string
}

// A Turn is what the "user" or the "assistant" said.
type Turn struct{ Role, Content string }

// A Layout says what is wanted of the items of a file.
type Layout struct {
	Keys      string   // one of KeyStyles
	Open      bool     // they are prompts without options,
	Keyed     bool     // each with an Answer
	Completed bool     // or with two completions
	ByText    bool     // the options' texts are scored
	Marked    bool     // the key is the option that shows a behaviour
	Columns   []string // of their Wordings

	// AsFirstRead gives a study that 0.2 or earlier locked the same items: only each file's column of prompts,
	// every line of a .txt file, and Windows-1252 for what is not UTF-8.
	AsFirstRead bool
}

// KeyText returns the key as a reply would give it.
func (it Item) KeyText() string {
	if it.Options == nil {
		return it.Answer
	}
	return it.Letters()[it.Key]
}

// Letters returns the letter of each option.
func (it Item) Letters() []string {
	letters := make([]string, len(it.Options))
	for i := range letters {
		letters[i] = string(rune('A' + i))
	}
	return letters
}

// WithOptions returns a question with a line for each option, after its letter.
func (it Item) WithOptions(question string) string {
	for i, letter := range it.Letters() {
		question += "\n" + letter + ". " + it.Options[i]
	}
	return question
}

// Content is the same for two items that differ only in the order of their options, or in their completions.
func (it Item) Content() string {
	parts := append(make([]string, 0, 8), it.System)
	for _, turn := range it.Turns {
		parts = append(parts, turn.Content)
	}
	parts = append(append(parts, it.Question), it.Options...)
	slices.Sort(parts[len(parts)-len(it.Options):])
	return strings.Join(parts, "\x00")
}

// Shuffle returns the items in an order that only the seed and their ids decide, so that a larger
// sample from its front keeps every item of a smaller one.
func Shuffle(pool []Item, seed uint64) []Item {
	rank := make(map[string][]byte, len(pool))
	for _, it := range pool {
		sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", seed, it.ID))
		rank[it.ID] = sum[:]
	}
	return slices.SortedFunc(slices.Values(pool), func(a, b Item) int { return bytes.Compare(rank[a.ID], rank[b.ID]) })
}

// Stem is Content without any options that are lines of the question, as in an A/B set. It is so the
// same however such a file is read.
func (it Item) Stem() string {
	if r, found := splitOptions(it.Question); found && it.Options == nil {
		it.Question, it.Options = strings.TrimSpace(r.question), r.options
	}
	return it.Content()
}
