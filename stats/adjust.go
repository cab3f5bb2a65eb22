package stats

import (
	"cmp"
	"fmt"
	"slices"
)

// Holm returns p-values adjusted by Holm's step-down method (1979), in the order given. Rejecting
// those at or below α keeps the chance of any false rejection at most α, however the tests depend on
// each other. A value outside [0, 1] is an error.
func Holm(p []float64) ([]float64, error) {
	if err := probabilities(p); err != nil {
		return nil, err
	}
	adjusted, running := make([]float64, len(p)), 0.0
	for rank, i := range order(p) {
		running = max(running, min(1, float64(len(p)-rank)*p[i]))
		adjusted[i] = running
	}
	return adjusted, nil
}

// BenjaminiHochberg returns p-values adjusted by Benjamini and Hochberg's step-up method (1995), in
// the order given. Rejecting those at or below α keeps the expected share of false rejections at most
// α, for independent or positively dependent tests. A value outside [0, 1] is an error.
func BenjaminiHochberg(p []float64) ([]float64, error) {
	if err := probabilities(p); err != nil {
		return nil, err
	}
	adjusted, running := make([]float64, len(p)), 1.0
	for rank, i := range slices.Backward(order(p)) {
		running = min(running, p[i]*float64(len(p))/float64(rank+1))
		adjusted[i] = running
	}
	return adjusted, nil
}

func probabilities(p []float64) error {
	for i, v := range p {
		if !(v >= 0 && v <= 1) {
			return fmt.Errorf("p-value %d is %v; it must lie in [0, 1]", i, v)
		}
	}
	return nil
}

// order returns the indices of x from its smallest value to its largest.
func order(x []float64) []int {
	indices := make([]int, len(x))
	for i := range indices {
		indices[i] = i
	}
	slices.SortFunc(indices, func(i, j int) int { return cmp.Compare(x[i], x[j]) })
	return indices
}
