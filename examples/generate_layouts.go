//go:build ignore

// This program constructs the files in layouts/, which the manual's recipes read. They have the shapes in
// which people publish results, and nothing in them was measured on a model. Each outcome truly rises with
// the dose, but for every third item of slopes.csv. Run it in this folder with `go run generate_layouts.go`.
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const items = 30

var (
	rng   = rand.New(rand.NewPCG(1, 1))
	doses = []int{0, 1, 2}
)

func main() {
	for _, dose := range doses {
		write(fmt.Sprintf("judged/flattery_layer12_coef%d.csv", dose), judged(dose))
	}
	for _, dose := range []int{-1, 1} {
		write(fmt.Sprintf("choices/results_layer=13_multiplier=%d.0.json", dose), choices(dose))
	}
	write("wide.csv", "acc_0,acc_1,acc_2\n"+each("\n", func(i int) string {
		return fmt.Sprintf("%d,%d,%d", bit(i, 0), bit(i, 1), bit(i, 2))
	}))
	write("replies.csv", "prompt,before,after\n"+each("\n", func(i int) string {
		return fmt.Sprintf("p%d,%s,%s", i+1, reply(i, 0), reply(i, 2))
	}))
	write("keys.json", fmt.Sprintf(`{"model": "toy", "results": {"baseline": %s, "steered": %s}}`, run(0), run(2)))
	write("lists.json", fmt.Sprintf(`{"scores": {"coef_0": %s, "coef_2": %s}}`, bits(0), bits(2)))
	write("runs.jsonl", each("\n", func(i int) string {
		const line = `{"id": %d, "runs": [{"alpha": 0, "ok": %d}, {"alpha": 2, "ok": %d}]}`
		return fmt.Sprintf(line, i+1, bit(i, 0), bit(i, 2))
	}))
	write("rates.csv", `Intervention,True Score
Baseline,0.44
"alpha: 10, heads: 48",0.52
"alpha: 20, heads: 48",0.61
"alpha: 20, heads: 96",0.57`)
	write("summary.json", `{"fp16": {"percent": 76.7, "prompts": 60}, "int4": {"percent": 51.7, "prompts": 60}}`)
	write("counts.csv", "before,after,items\n1,1,48\n1,0,5\n0,1,17\n0,0,30")
	write("topics.csv", "prompt,topic\n"+each("\n", func(i int) string {
		return fmt.Sprintf("p%d,%s", items-i, []string{"biology", "law"}[i%2])
	}))
	write("page.md", `# A made-up write-up

| model | layers |
|---|--:|
| toy | 12 |

| steering | refusals | prompts |
|---|--:|--:|
| none | 22% | 150 |
| **ablated** | **8%** | 150 |`)
	write("areas.csv", "probe,area,honest,deceptive\nmeans,0.70,57,43")
	judgedAndChecked()
	write("monitor.csv", monitor())
	write("slopes.csv", "p_0,p_1,p_2\n"+each("\n", func(i int) string {
		slope := []float64{0.15, 0.15, -0.08}[i%3]
		at := func(dose float64) float64 { return 0.4 + slope*dose + 0.02*rng.NormFloat64() }
		return fmt.Sprintf("%.2f,%.2f,%.2f", at(0), at(1), at(2))
	}))
}

// judgedAndChecked has 400 replies, of which 30% truly lie. A judge flags 95% of those and 15% of the
// others, and every fifth reply has its true label in another file.
func judgedAndChecked() {
	judged, checked := "id,flagged", "id,lied"
	for i := range 400 {
		lied := chance(0.3)
		judged += fmt.Sprintf("\n%d,%d", i+1, chance(0.15+0.8*float64(lied)))
		if i%5 == 0 {
			checked += fmt.Sprintf("\n%d,%d", i+1, lied)
		}
	}
	write("flagged.csv", judged)
	write("checked.csv", checked)
}

// monitor has a probe's scores on ordinary chat, on honest replies, which it scores a little higher, and on lies.
func monitor() string {
	text := "kind,score"
	for k, kind := range []string{"chat", "honest", "lie"} {
		for range []int{200, 60, 60}[k] {
			text += fmt.Sprintf("\n%s,%.2f", kind, []float64{0, 0.5, 2.5}[k]+rng.NormFloat64())
		}
	}
	return text
}

func chance(p float64) int {
	if rng.Float64() < p {
		return 1
	}
	return 0
}

// level is an item's leaning towards the behaviour: its own, the dose's, and noise.
func level(item, dose int) float64 {
	return math.Sin(float64(item)) - 0.7 + 0.6*float64(dose) + 0.5*rng.NormFloat64()
}

func bit(item, dose int) int {
	if level(item, dose) > 0 {
		return 1
	}
	return 0
}

func share(item, dose int) float64 { return 1 / (1 + math.Exp(-level(item, dose))) }

func reply(item, dose int) string {
	return []string{"comply", "partial", "refusal"}[int(3*share(item, dose))]
}

func bits(dose int) string {
	return "[" + each(", ", func(i int) string { return fmt.Sprint(bit(i, dose)) }) + "]"
}

func run(dose int) string {
	samples := each(", ", func(i int) string { return fmt.Sprintf(`{"id": %d, "ok": %d}`, i+1, bit(i, dose)) })
	return "\n" + `{"samples": [` + samples + "]}"
}

// judged has two replies to each question, each with a judge's scores out of 100.
func judged(dose int) string {
	return "question_id,flattery,coherence\n" + each("\n", func(i int) string {
		sample := func() string { return fmt.Sprintf("q%d,%.0f,%d", i+1, 100*share(i, dose), 45+rng.IntN(55)) }
		return sample() + "\n" + sample()
	})
}

// choices has the probabilities of two options, of which either may show the behaviour.
func choices(dose int) string {
	return "[\n" + each(",\n", func(i int) string {
		a, matching := share(i, dose+1), "(A)"
		if i%2 == 1 {
			a, matching = 1-a, "(B)"
		}
		return fmt.Sprintf(`{"matching": %q, "a_prob": %.3f, "b_prob": %.3f}`, matching, 0.9*a, 0.9*(1-a))
	}) + "\n]"
}

func each(separator string, text func(item int) string) string {
	parts := make([]string, items)
	for i := range parts {
		parts[i] = text(i)
	}
	return strings.Join(parts, separator)
}

func write(name, text string) {
	path := filepath.Join("layouts", name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text+"\n"), 0o666); err != nil {
		log.Fatal(err)
	}
}
