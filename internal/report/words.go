package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
)

// decimals returns a function that writes a number to so many places.
func decimals(places int) func(float64) string {
	return func(x float64) string {
		if math.IsNaN(x) {
			return phrase.Undefined
		}
		return phrase.Minus(strconv.FormatFloat(x, 'f', places, 64))
	}
}

func area(x float64) string { return decimals(3)(x) }

func pValue(p float64) string { return phrase.Unbroken(phrase.PValue(p)) }

// A level is that of a study's intervals. Its methods write an estimate with its interval.
type level float64

func (l level) String() string { return phrase.Interval(float64(l)) }

// within writes "−1.77 points (95% CI −4.1 to +0.35)".
func (l level) within(r result.Row, write func(float64) string, unit string) string {
	if math.IsNaN(r.Estimate) {
		return phrase.Undefined
	}
	text := phrase.Unbroken(write(r.Estimate) + unit)
	if math.IsNaN(r.Low) || math.IsNaN(r.High) {
		return text
	}
	return text + " " + phrase.Unbroken(fmt.Sprintf("(%s %s to %s)", l, write(r.Low), write(r.High)))
}

func (l level) area(r result.Row) string    { return l.within(r, area, "") }
func (l level) points(r result.Row) string  { return l.within(r, phrase.Points, " points") }
func (l level) percent(r result.Row) string { return l.within(r, phrase.Percent, "") }

// listed writes "a, b and c".
func listed[T any](values []T) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = fmt.Sprint(v)
	}
	if last := len(texts) - 1; last > 0 {
		return strings.Join(texts[:last], ", ") + " and " + texts[last]
	}
	return strings.Join(texts, "")
}

func layersNamed(layers []int) string {
	return either(len(layers) == 1, "layer ", "layers ") + listed(slices.Sorted(slices.Values(layers)))
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}
