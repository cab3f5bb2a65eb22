package stats_test

import (
	"fmt"

	"github.com/sbstat/sbstat/stats"
)

func ExampleMean() {
	scores := []float64{10, 10, 10, 10, 10, 10, 10, 9, 4}
	s, _ := stats.Mean(scores, stats.Design{Scale: stats.Scale{Low: 0, High: 10}}, stats.Options{})
	fmt.Printf("%.2f, at most %.2f: %s\n", s.Value, s.High, s.Method)
	s, _ = stats.Mean(scores, stats.Design{}, stats.Options{Textbook: true})
	fmt.Printf("%.2f %s\n", s.Interval, s.Warnings[0].Code)
	// Output:
	// 9.22, at most 10.00: t, widened for skew and unseen values
	// {7.70 10.75} small_sample
}

func ExamplePaired() {
	before, after := []float64{1, 1, 0, 0}, []float64{1, 0, 1, 0}
	s, _ := stats.Paired(before, after, stats.Design{Counts: []int{507, 343, 104, 319}}, stats.Options{})
	fmt.Printf("%.3f %.3f %s\n", s.Value, s.Interval, s.Method)
	// Output: -0.188 {-0.219 -0.157} Tango; p: exact McNemar
}

func ExampleWilson() {
	ci, _ := stats.Wilson(82, 153, 0.95)
	fmt.Printf("%.3f\n", ci)
	// Output: {0.457 0.613}
}

func ExampleChanges_McNemar() {
	test, _ := stats.Changes{Gains: 1, Losses: 5, N: 100}.McNemar(stats.Less)
	fmt.Printf("%.3f\n", test.P)
	// Output: 0.109
}

func ExampleChanges_Summary() {
	s, _ := stats.Changes{N: 20}.Summary(stats.Options{Margin: 0.05}) // no item changed
	fmt.Printf("%.3f, equivalence p = %.2f\n", s.Interval, s.Equivalence)
	// Output: {-0.161 0.161}, equivalence p = 0.15
}

func ExampleSignFlip() {
	test, _ := stats.SignFlip([]float64{0.4, 0.1, 0.7, 0.2, 0.3}, nil, stats.Greater, stats.Draws{N: 10000, Seed: 42})
	fmt.Println(test.P, test.Exact)
	// Output: 0.03125 true
}

func ExampleRanks() {
	fmt.Println(stats.Ranks([]float64{10, 30, 10, 20}))
	// Output: [1.5 4 1.5 3] <nil>
}

func ExampleSpearman() {
	rho, _ := stats.Spearman([]float64{1, 2, 3, 4, 5}, []float64{1, 2, 3, 5, 4}, stats.Design{}, stats.Options{})
	fmt.Printf("%.2f %.2f\n", rho.Value, rho.Interval)
	// Output: 0.90 {-0.40 1.00}
}

func ExampleSpearmanTest() {
	test, _ := stats.SpearmanTest([]float64{1, 2, 3, 4, 5}, []float64{1, 2, 3, 5, 4}, stats.TwoSided, stats.Draws{N: 10000})
	fmt.Printf("%.3f %v\n", test.P, test.Exact)
	// Output: 0.083 true
}

func ExampleKappa() {
	kappa, _ := stats.Kappa([]int{0, 0, 0, 1, 1, 1}, []int{0, 0, 1, 1, 1, 1}, stats.Design{}, stats.Options{})
	fmt.Printf("%.3f\n", kappa.Value)
	// Output: 0.667
}

func ExampleAC1() {
	ac1, _ := stats.AC1([]int{0, 0, 0, 0, 1}, []int{0, 0, 0, 0, 0}, stats.Design{}, stats.Options{})
	fmt.Printf("%.3f\n", ac1.Value)
	// Output: 0.756
}

func ExampleHolm() {
	fmt.Println(stats.Holm([]float64{0.04, 0.01, 0.5}))
	// Output: [0.08 0.03 0.5] <nil>
}

func ExampleBenjaminiHochberg() {
	fmt.Println(stats.BenjaminiHochberg([]float64{0.04, 0.01, 0.5}))
	// Output: [0.06 0.03 0.5] <nil>
}

func ExampleBinomial() {
	test, _ := stats.Binomial(stats.Proportion{Successes: 20, N: 60}, 0.25, stats.TwoSided) // against guessing among four
	fmt.Printf("%.3f\n", test.P)
	// Output: 0.138
}

func ExampleFisher() {
	test, _ := stats.Fisher(stats.Proportion{Successes: 3, N: 10}, stats.Proportion{Successes: 9, N: 10}, stats.TwoSided)
	fmt.Printf("%.3f\n", test.P)
	// Output: 0.020
}

func ExampleRates() {
	reference, other := stats.Proportion{Successes: 48, N: 80}, stats.Proportion{Successes: 56, N: 70}
	s, _ := stats.Rates([]stats.Rate{{Weight: -1, Proportion: reference}, {Weight: 1, Proportion: other}}, stats.Options{})
	fmt.Printf("%.3f\n", s.Interval)
	// Output: {0.052 0.334}
}

func ExampleUnpaired() {
	reference, other := []float64{1.2, 0.7, 2.1, 1.6, 1.1, 2.4}, []float64{5.1, 7.4, 3.2, 9.9}
	s, _ := stats.Unpaired(reference, other, stats.Design{}, stats.Options{Textbook: true})
	fmt.Printf("%.2f %.2f p = %.3f\n", s.Value, s.Interval, s.P)
	// Output: 4.88 {0.36 9.41} p = 0.041
}
