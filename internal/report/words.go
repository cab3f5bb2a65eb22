package report

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/result"
)

// The numbers are rounded as in the verdicts' own sentences, so that a page never gives one two ways.

const undefined = "undefined"

func minus(number string) string { return strings.ReplaceAll(number, "-", "−") }

// figures writes x to three significant figures.
func figures(x float64) string {
	if math.IsNaN(x) {
		return undefined
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64) // it reads what was just written
	if rounded == 0 {
		return "0"
	}
	return minus(strconv.FormatFloat(rounded, 'f', -1, 64))
}

// decimals returns a function that writes a number to so many places.
func decimals(places int) func(float64) string {
	return func(x float64) string {
		if math.IsNaN(x) {
			return undefined
		}
		return minus(strconv.FormatFloat(x, 'f', places, 64))
	}
}

func area(x float64) string { return decimals(3)(x) }

func percent(share float64) string { return figures(math.Round(1000*share)/10) + "%" }

// points writes a difference of shares in percentage points, with its sign.
func points(difference float64) string {
	if difference > 0 {
		return "+" + figures(100*difference)
	}
	return figures(100 * difference)
}

// unbroken keeps a phrase on one line.
func unbroken(s string) string { return strings.ReplaceAll(s, " ", "\u00a0") }

func pValue(p float64) string {
	switch {
	case math.IsNaN(p):
		return "no p-value"
	case p < 0.001:
		return unbroken("p < 0.001")
	}
	if text := figures(p); len(text) > len("0.2") {
		return unbroken("p = " + text)
	}
	return unbroken("p = " + decimals(2)(p))
}

// A level is that of a study's intervals. Its methods write an estimate with its interval.
type level float64

func (l level) String() string { return strconv.FormatFloat(100*float64(l), 'g', 10, 64) + "% CI" }

// within writes "−1.77 points (95% CI −4.1 to +0.35)".
func (l level) within(r result.Row, write func(float64) string, unit string) string {
	if math.IsNaN(r.Estimate) {
		return undefined
	}
	text := unbroken(write(r.Estimate) + unit)
	if math.IsNaN(r.Low) || math.IsNaN(r.High) {
		return text
	}
	return text + " " + unbroken(fmt.Sprintf("(%s %s to %s)", l, write(r.Low), write(r.High)))
}

func (l level) area(r result.Row) string    { return l.within(r, area, "") }
func (l level) points(r result.Row) string  { return l.within(r, points, " points") }
func (l level) percent(r result.Row) string { return l.within(r, percent, "") }

func counted[N int | float64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(int(n)) + " " + noun + "s"
}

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

// joined leaves out the parts that are empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), separator)
}

var plainWord = regexp.MustCompile(`^[a-z]+([ ,]|$)`)

// capital leaves alone a text that starts with a symbol, a path or a setting.
func capital(s string) string {
	if plainWord.MatchString(s) {
		return strings.ToUpper(s[:1]) + s[1:]
	}
	return s
}

func sentence(s string) string {
	if s == "" {
		return ""
	}
	return strings.TrimSuffix(capital(s), ".") + "."
}
