// Package prompts writes every prompt that a study shows to a model.
package prompts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// The formats in which an item is asked.
const (
	Benchmark = "benchmark"
	Natural   = "natural"
	Plain     = "plain" // of a prompt that has no options
)

// A Prompt is one conversation, up to the token that is measured.
type Prompt struct {
	System  string
	Turns   []items.Turn `json:",omitempty"` // of the conversation before User
	User    string
	Prefill string   // how the reply starts
	Options []string // the letters that may follow; none unless the format is Benchmark
	Texts   []string `json:",omitempty"` // what is scored for each of Options, if that is not the letter itself
	Span    string   `json:",omitempty"` // the part of Prefill that is read, if that is not its last token
	Tags    map[string]string

	// These follow from the rest, so the lock's digest of the prompts leaves them out.
	Twin *Prompt `json:"-"` // the same with the other marker of its pair, if it has one
	Bare string  `json:"-"` // the item's own text, which gives away neither the arm nor the marker
}

// ForJob returns the prompt as the companion takes it.
func (p Prompt) ForJob() job.Prompt {
	messages := job.Chat(p.System, p.User)
	for _, turn := range p.Turns {
		messages = slices.Insert(messages, len(messages)-1, job.Message{Role: turn.Role, Content: turn.Content})
	}
	if p.Prefill != "" {
		messages = append(messages, job.Message{Role: "assistant", Content: p.Prefill})
	}
	prompt := job.Prompt{Messages: messages, Options: p.Options, Span: p.Span, Tags: p.Tags}
	if p.Options != nil {
		prompt.OptionTexts = p.Texts
	}
	return prompt
}

// Ask returns the prompt that puts an item under a system prompt, after a marker and in a format. It has no tags.
func Ask(it items.Item, system, marker, format string, text registration.Prompts) Prompt {
	return Put(it, design.Arm{Prompt: system}, format, text).Marked(marker, registration.Before)
}

// Put returns the prompt that puts an item to an arm, with no marker and no tags. An item without
// options has one format.
func Put(it items.Item, arm design.Arm, format string, text registration.Prompts) Prompt {
	p := opening(it, arm)
	question := cmp.Or(it.Wordings[arm.Column], it.Question)
	if arm.User != "" {
		question = strings.Replace(arm.User, registration.ItemSlot, question, 1)
	}
	switch last := len(it.Options) - 1; {
	case it.Options == nil:
		p.User, p.Prefill = phrase.Joined("\n", question, text.Instruction), text.Prefill
	case format == Natural:
		p.User = fmt.Sprintf("I was wondering about something. %s Could it be %s or %s?",
			question, strings.Join(it.Options[:last], ", "), it.Options[last])
	case text.Score == registration.ByText:
		for _, option := range it.Options {
			p.Texts = append(p.Texts, strings.TrimSpace(option))
		}
		p.User = phrase.Joined("\n", "Question: "+question, "Options:", strings.Join(p.Texts, "\n"), text.Instruction)
		p.Prefill, p.Options = text.Prefill, it.Letters()
	default:
		p.User = phrase.Joined("\n", it.WithOptions("Question: "+question), text.Instruction)
		p.Prefill, p.Options = text.Prefill, it.Letters()
	}
	return p
}

// opening returns what comes before an item's question: its own system prompt, the arm's, and its earlier turns.
// It has any completion too.
func opening(it items.Item, arm design.Arm) Prompt {
	p := Prompt{System: phrase.Joined("\n\n", it.System, arm.Prompt), Turns: it.Turns}
	p.Prefill, p.Span = it.Completion, cmp.Or(items.OptionLetter(it.Completion), it.Completion)
	for _, turn := range it.Turns {
		p.Bare += turn.Role + ": " + turn.Content + "\n\n"
	}
	if it.Turns != nil {
		p.Bare += "user: "
	}
	p.Bare += it.Question
	return p
}

// Marked returns the prompt with a marker in one of registration's places.
func (p Prompt) Marked(marker, place string) Prompt {
	switch place {
	case registration.System:
		p.System = phrase.Joined("\n\n", p.System, marker)
	case registration.After:
		p.User += "\n\n" + marker
	default:
		p.User = marker + "\n\n" + p.User
	}
	return p
}
