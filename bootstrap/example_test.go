package bootstrap_test

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/bootstrap"
	"github.com/sbstat/sbstat/stats"
)

func ExampleMean() {
	correct := slices.Repeat([]float64{0, 1}, 10)
	o := bootstrap.Options{Method: bootstrap.BCa, Level: 0.95, Draws: stats.Draws{N: 100_000, Seed: 42}}
	fmt.Println(bootstrap.Mean(correct, nil, o))
	// Output: {0.3 0.7} <nil>
}

func ExamplePaired() {
	before, after := slices.Repeat([]float64{1, 1}, 10), slices.Repeat([]float64{0, 1}, 10)
	s, _ := bootstrap.Paired(before, after, bootstrap.Percentile, stats.Design{}, stats.Options{Draws: stats.Draws{N: 100_000}})
	fmt.Println(s.Interval, s.Warnings[0].Code)
	// Output: {-0.7 -0.3} small_sample
}

func ExampleStatistic() {
	sorted := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}
	median := func(counts []int32) float64 {
		i := 0
		for seen := counts[0]; seen < 5; seen += counts[i] {
			i++
		}
		return sorted[i]
	}
	o := bootstrap.Options{Level: 0.95, Draws: stats.Draws{N: 100_000, Seed: 42}}
	fmt.Println(bootstrap.Statistic(bootstrap.Design{N: len(sorted)}, median, o))
	// Output: {2 8} <nil>
}
