package did_test

import (
	"fmt"

	"github.com/sbstat/sbstat/did"
	"github.com/sbstat/sbstat/stats"
)

func ExampleEstimate() {
	honest := did.Arm{Before: []float64{0.8, 0.6, 0.9}, After: []float64{0.8, 0.5, 0.9}}
	sandbag := did.Arm{Before: []float64{0.7, 0.6, 0.8}, After: []float64{0.5, 0.2, 0.4}}
	r, _ := did.Estimate(honest, sandbag, stats.Design{}, stats.Options{Textbook: true})
	fmt.Printf("%.2f %.2f\n", r.Value, r.Interval)
	// Output: -0.30 {-0.55 -0.05}
}

func ExampleMDE() {
	mde, _ := did.MDE(0.02, 0.95, 0.8)
	fmt.Printf("%.3f\n", mde)
	// Output: 0.056
}

func ExampleSampleSize() {
	fmt.Println(did.SampleSize(1.0/3, 0.03, 0.95, 0.8))
	// Output: 969 <nil>
}

func ExamplePower() {
	power, _ := did.Power(0.056, 0.02, 0.95)
	fmt.Printf("%.2f\n", power)
	// Output: 0.80
}
