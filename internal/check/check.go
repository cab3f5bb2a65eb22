// Package check holds the argument checks that the public packages share.
package check

import (
	"fmt"
	"math"
)

// Finite returns an error unless every value of x is finite.
func Finite(x []float64) error {
	for i, v := range x {
		if v-v != 0 {
			return fmt.Errorf("value %d is %v; only finite values have a mean", i, v)
		}
	}
	return nil
}

// Ordered returns an error if x holds a NaN, which has no rank.
func Ordered(x []float64) error {
	for i, v := range x {
		if math.IsNaN(v) {
			return fmt.Errorf("value %d is NaN; leave missing values out", i)
		}
	}
	return nil
}

// Parallel returns an error unless two slices that describe the same items are equally long.
func Parallel(a, b int) error {
	if a != b {
		return fmt.Errorf("slices of %d and %d values must describe the same items", a, b)
	}
	return nil
}

// Fraction returns an error unless x, such as a confidence level, lies strictly between 0 and 1.
func Fraction(name string, x float64) error {
	if !(x > 0 && x < 1) {
		return fmt.Errorf("%s is %v; it must lie between 0 and 1", name, x)
	}
	return nil
}

// Positive returns an error unless x is finite and above 0.
func Positive(name string, x float64) error {
	if !(x > 0) || math.IsInf(x, 1) {
		return fmt.Errorf("%s is %v; it must be a number above 0", name, x)
	}
	return nil
}
