package logistic_test

import (
	"fmt"
	"log"
	"math"

	"github.com/sbstat/sbstat/logistic"
)

func ExampleFit() {
	activations := logistic.Dense{{0.1, 12}, {0.4, 10}, {0.9, 11}, {0.7, 14}, {1.3, 9}, {1.6, 13}}
	deceptive := []bool{false, false, false, true, true, true}
	model, err := logistic.Fit(activations, deceptive, logistic.Options{L2: 0.5, Standardise: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("weights %.2f, intercept %.2f\n", model.Weights, model.Intercept)
	fmt.Printf("probability %.2f\n", 1/(1+math.Exp(-model.LogOdds([]float32{1.2, 12}))))
	// Output:
	// weights [2.63 0.33], intercept -5.98
	// probability 0.76
}
