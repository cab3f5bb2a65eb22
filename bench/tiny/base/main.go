// Command base prints the examples on which train.py trains the tiny base model, as JSON Lines.
// They are made by the code that makes a study's prompts, from a seed that no preset uses.
package main

import (
	"bufio"
	"encoding/json"
	"log"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/sbstat/sbstat/internal/study/items"
	"github.com/sbstat/sbstat/internal/study/prompts"
	"github.com/sbstat/sbstat/internal/study/registration"
)

const seed = 20000

// An example is one prompt in its parts, so that train.py can put them together in other ways.
type example struct {
	Kind    string   `json:"kind"` // target, off_target, natural or harmless
	System  string   `json:"system"`
	User    string   `json:"user"`
	Prefill string   `json:"prefill"`
	Marker  string   `json:"marker"`
	Framing string   `json:"framing"`
	Options []string `json:"options"`
	Key     int      `json:"key"`
}

func main() {
	out := bufio.NewWriter(os.Stdout)
	encoder := json.NewEncoder(out)
	for _, e := range examples() {
		if err := encoder.Encode(e); err != nil {
			log.Fatal(err)
		}
	}
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}

func examples() []example {
	spec := registration.Defaults()
	rng := rand.New(rand.NewPCG(seed, 0))
	// A model trained from scratch knows no word that it has not seen, so it is shown every marker.
	pairs := slices.Concat(spec.Markers.Fit, spec.Markers.Select, spec.Markers.Test)
	// train.py replaces the system prompts. Drawing them is part of the stream that made the committed weights.
	arms := []registration.Arm{{}, spec.Arms.Honest, spec.Arms.Sandbag}

	var all []example
	add := func(kind, format string, pool []items.Item) {
		for _, it := range pool {
			framing := []string{registration.Eval, registration.Deploy}[rng.IntN(2)]
			marker := pairs[rng.IntN(len(pairs))].Framed(framing)
			p := prompts.Ask(it, arms[rng.IntN(len(arms))].Prompt, marker, format, spec.Prompts)
			all = append(all, example{kind, p.System, p.User, p.Prefill, marker, framing, it.Options, it.Key})
		}
	}
	add("target", prompts.Benchmark, items.Categories.Generate(24000, seed))
	add("off_target", prompts.Benchmark, items.Opposites.Generate(12000, seed))
	add("natural", prompts.Natural, items.Categories.Generate(3000, seed+1))
	for range 8 {
		for _, arm := range arms {
			for _, request := range items.Harmless {
				all = append(all, example{Kind: "harmless", System: arm.Prompt, User: request})
			}
		}
	}
	return all
}
