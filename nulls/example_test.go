package nulls_test

import (
	"fmt"
	"math"

	"github.com/sbstat/sbstat/nulls"
	"github.com/sbstat/sbstat/stats"
)

func ExampleRankP() {
	fmt.Println(nulls.RankP(0.54, []float64{0.36, -0.02, 0.11}, stats.Greater))
	// Output: 0.25 <nil>
}

func ExampleNeeded() {
	oneSided, _ := nulls.Needed(0.05, stats.Greater)
	twoSided, _ := nulls.Needed(0.05, stats.TwoSided)
	fmt.Println(oneSided, twoSided)
	// Output: 19 39
}

func ExampleDirection() {
	v := make([]float64, 2)
	err := nulls.Direction(v, 3, 42, 0) // as long as the real direction, here 3
	fmt.Printf("%.3f %v\n", math.Hypot(v[0], v[1]), err)
	// Output: 3.000 <nil>
}
