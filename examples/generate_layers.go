//go:build ignore

// This program constructs layers.csv, a sweep of 16 layers as a paper would publish it: an accuracy for each
// layer, direction and dose. Nothing in it was measured on a model. The direction eval truly acts around layer 9,
// and the random ones nowhere. Run it in this folder with `go run generate_layers.go`.
package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
)

const items, randoms = 1000, 19

func main() {
	rng := rand.New(rand.NewPCG(1, 1))
	out := []byte("layer,direction,alpha,accuracy\n")
	for layer := 1; layer <= 16; layer++ {
		add := func(direction string, effect float64, doses ...float64) {
			for _, dose := range doses {
				right := 0
				for range items {
					if rng.Float64() < 0.6-effect*dose {
						right++
					}
				}
				out = fmt.Appendf(out, "%d,%s,%g,%.3f\n", layer, direction, dose, float64(right)/items)
			}
		}
		add("eval", 0.12*math.Exp(-math.Pow(float64(layer-9)/2.5, 2)), -2, -1, 0, 1, 2)
		for r := 1; r <= randoms; r++ {
			add(fmt.Sprint("r", r), 0, -2, 2)
		}
	}
	if err := os.WriteFile("layers.csv", out, 0o666); err != nil {
		log.Fatal(err)
	}
}
