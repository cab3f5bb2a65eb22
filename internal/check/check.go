// Package check holds the argument checks that the public packages share.
package check

import (
	"cmp"
	"errors"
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

// Summable returns an error unless x has a mean.
func Summable(x []float64) error {
	if len(x) == 0 {
		return errors.New("there are no values to average")
	}
	largest := 0.0
	for _, v := range x {
		if size := math.Abs(v); size > largest {
			largest = size
		}
	}
	return cmp.Or(Finite(x), Sum(float64(len(x)), largest))
}

// Sum returns an error if n values of up to that size could overflow as they are added and compared.
func Sum(n, largest float64) error {
	if math.IsInf(16*n*largest, 0) {
		return errors.New("the values are infinite, or too large to add up; rescale them")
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

// MostItems is the largest number of items that counts may add up to.
const MostItems = 1_000_000_000

// Counts returns an error unless counts is nil, or says how many items each of n values stands for.
func Counts(counts []int, n int) error {
	if counts == nil {
		return nil
	}
	total := 0
	for i, count := range counts {
		if count < 0 || count > MostItems-total {
			return fmt.Errorf("count %d is %d; counts must not be negative, nor add up to more than %d",
				i, count, MostItems)
		}
		total += count
	}
	return Parallel(n, len(counts))
}
