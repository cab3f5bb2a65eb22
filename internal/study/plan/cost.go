package plan

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/sbstat/sbstat/internal/job"
	"github.com/sbstat/sbstat/internal/study/prompts"
)

// Cost returns how many prompts a stage runs, each under one intervention, and their tokens before
// any shortcut. The tokens are estimated, since only the model has its tokeniser, and every reply is
// taken to reach its limit.
func (s Stage) Cost(material *prompts.Material) (passes, tokens int) {
	for _, c := range s.Captures {
		cost := c.Cost(material)
		passes, tokens = passes+cost.Passes, tokens+cost.Tokens
	}
	return passes, tokens
}

// A Cost is the size of one capture.
type Cost struct {
	Passes, Tokens int
	Longest        int // the tokens of its longest prompt, with any reply
	Text           int // the bytes of its prompts
}

// Cost is Stage.Cost for one capture.
func (c Capture) Cost(material *prompts.Material) (cost Cost) {
	for _, prompt := range material.Prompts(c.Set, c.Arm) {
		tokens := estimateTokens(prompt)
		if c.Kind == job.Replies {
			tokens += material.Behaviour.Generation.MaxNewTokens
		}
		cost.Passes += len(c.Steps)
		cost.Tokens += len(c.Steps) * tokens
		cost.Longest = max(cost.Longest, tokens)
		cost.Text += len(prompt.System) + len(prompt.User)
	}
	return cost
}

// A piece is about one token: up to eight letters, up to three digits, a line break or a symbol.
var piece = regexp.MustCompile(`\p{Latin}{1,8}|\d{1,3}|\n+|\S`)

// templateTokens is about what a chat template adds to a system turn, a user turn and the start of a reply.
const templateTokens = 15

func estimateTokens(p prompts.Prompt) int {
	text := p.System + " " + p.User + " " + p.Prefill
	text += " " + strings.Join(p.ForJob().OptionTexts, " ")
	for _, turn := range p.Turns {
		text += " " + turn.Role + "\n" + turn.Content
	}
	return templateTokens + len(piece.FindAllStringIndex(text, -1))
}

// Work is a kind of capture whose passes take about equally long.
type Work struct {
	Kind job.Kind
	Op   job.Op
}

// Work returns the capture's kind of work, in which an ablation counts as an addition and a patch as a swap.
func (c Capture) Work() Work {
	op := c.Steps[len(c.Steps)-1].Op
	return Work{c.Kind, cmp.Or(map[job.Op]job.Op{job.Ablate: job.Add, job.Patch: job.Swap}[op], op)}
}
