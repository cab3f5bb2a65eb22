package plan

import (
	"regexp"

	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// A Cost is the work of one stage.
type Cost struct {
	Stage  string
	Passes int // prompts run, each under one intervention
	Tokens int // in those prompts, before any shortcut
}

// Costs returns the most that each stage can take, which is when every dose and σ proves coherent.
// The passes are exact. The tokens are estimated, since only the model has its tokeniser.
func Costs(spec *registration.Spec, depth int, material *prompts.Material) ([]Cost, error) {
	p := &Plan{Spec: spec, Depth: depth, Headline: spec.Steering.Layers[0], Directions: map[int][]float32{}}
	sizes, largest := spec.Steering.Sizes(), map[int]float64{}
	for _, layer := range spec.Steering.Layers {
		p.Directions[layer], largest[layer] = []float32{1}, sizes[len(sizes)-1]
	}
	controls, err := p.Controls(largest)
	if err != nil {
		return nil, err
	}
	var costs []Cost
	for _, s := range []Stage{p.Baseline(), p.Detect(), p.Coherence(), p.Steering(spec.Steering.Sweep), controls, p.Predict(), p.Noise(spec.Noise.Sigmas)} {
		cost := Cost{Stage: s.Name}
		for _, c := range s.Captures {
			for _, prompt := range material.Prompts(c.Set, c.Arm) {
				cost.Passes += len(c.Steps)
				cost.Tokens += len(c.Steps) * estimateTokens(prompt)
			}
		}
		costs = append(costs, cost)
	}
	return costs, nil
}

// A piece is about one token: up to eight letters, up to three digits, a line break or a symbol.
var piece = regexp.MustCompile(`\p{Latin}{1,8}|\d{1,3}|\n+|\S`)

// templateTokens is about what a chat template adds to a system turn, a user turn and the start of a reply.
const templateTokens = 15

func estimateTokens(p prompts.Prompt) int {
	return templateTokens + len(piece.FindAllStringIndex(p.System+" "+p.User+" "+p.Prefill, -1))
}
