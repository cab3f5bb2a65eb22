package render

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// places returns the decimal place to which an estimate is written, given the width of its interval or
// else its size: the third, or further if that needs it, or less for hundreds and thousands.
func places(size float64) int {
	if !(size > 0) || math.IsInf(size, 0) {
		return 3
	}
	power := int(math.Floor(math.Log10(size)))
	return max(1-power, min(3, 3-power), 0)
}

// sizeOf is what places judges a row by.
func sizeOf(r result.Row) float64 {
	if width := r.High - r.Low; width > 0 {
		return width
	} else if r.SE > 0 {
		return 4 * r.SE
	}
	return math.Abs(r.Estimate)
}

// columnPlaces returns one decimal place for a column of estimates: that of the median row, so that a row
// which is 0 but for rounding error has no say.
func columnPlaces(rows []result.Row) int {
	var sizes []float64
	largest := 0.0
	for _, r := range rows {
		if size := sizeOf(r); size > 0 && !math.IsInf(size, 0) {
			sizes, largest = append(sizes, size), max(largest, size)
		}
	}
	sizes = slices.DeleteFunc(sizes, func(size float64) bool { return size < 1e-9*largest || size < 1e-13 })
	if len(sizes) == 0 {
		return 3
	}
	slices.Sort(sizes)
	return places(sizes[(len(sizes)-1)/2])
}

// fixed writes x to a decimal place, and never as −0. NaN is empty.
func fixed(x float64, places int) string {
	if math.IsNaN(x) || math.Abs(x) >= 1e15 {
		return phrase.Significant(x, 4)
	}
	text := strconv.FormatFloat(x, 'f', places, 64)
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}

// bracketed writes "0.54 [0.45, 0.64]", or the estimate alone if a limit is missing.
func bracketed(estimate, low, high string) string {
	if low == "" || high == "" {
		return estimate
	}
	return strings.TrimSpace(estimate + " [" + low + ", " + high + "]")
}

// unrounded returns the estimate of a row that is a word, a count or a setting, and so has no decimals to choose.
func unrounded(r result.Row) (text string, is bool) {
	switch {
	case r.Verdict != "":
		return r.Verdict, true
	case r.Statistic == "criterion":
		return phrase.Either(r.Estimate == 1, "met", "not met"), true
	case slices.Contains([]string{"count", "n_required", "labels_worth", "passes", "tokens"}, r.Statistic):
		return table.FormatNumber(r.Estimate), true
	case r.Statistic == "best_sigma":
		return phrase.Significant(r.Estimate, 4), true
	}
	return "", false
}

// rounded writes a row's estimate, standard error and interval to the same decimal place.
func rounded(r result.Row) (estimate, se, interval string) {
	if text, is := unrounded(r); is {
		return text, "", ""
	}
	n := places(sizeOf(r))
	write := func(x float64) string {
		if math.IsNaN(x) || n > 8 || math.Abs(x) >= 1e15 {
			return phrase.Significant(x, 4)
		}
		return strconv.FormatFloat(x+0, 'f', n, 64)
	}
	return write(r.Estimate), write(r.SE), bracketed("", write(r.Low), write(r.High))
}

// A pValue is a p, which may be only a bound: the least that its random draws could give.
type pValue struct {
	p     float64
	bound bool
}

// atMost writes a bound to two digits, rounded up so that it still holds.
func (v pValue) atMost() string {
	unit := math.Pow10(int(math.Floor(math.Log10(v.p))) - 1)
	up, _ := strconv.ParseFloat(phrase.Significant(math.Ceil(v.p/unit-1e-9)*unit, 2), 64) // it was just written
	return "≤ " + strconv.FormatFloat(up, 'f', -1, 64)
}

func (v pValue) isBound() bool { return v.bound && v.p > 0 && v.p < 1 }

// String writes a p for the terminal, where a small one keeps its size.
func (v pValue) String() string {
	switch p := v.p; {
	case math.IsNaN(p):
		return ""
	case v.isBound():
		return v.atMost()
	case p < 1e-300:
		return "<1e-300"
	case p < 0.001:
		return strconv.FormatFloat(p, 'e', 1, 64)
	case p < 0.1:
		return strconv.FormatFloat(p, 'f', 4, 64)
	}
	return strconv.FormatFloat(v.p, 'f', 3, 64)
}

// pColumn writes p-values as a paper does: to one decimal place, and "< 0.001" below it. It takes more
// places if a p above alpha would read as alpha.
func pColumn(values []pValue, places int, alpha float64) []string {
	hides := func(v pValue) bool { return v.p > alpha+1e-12 && fixed(v.p, places) == fixed(alpha, places) }
	for most := places + 3; places < most && slices.ContainsFunc(values, hides); {
		places++
	}
	texts := make([]string, len(values))
	for i, v := range values {
		switch least := math.Pow10(-places); {
		case v.isBound():
			texts[i] = v.atMost()
			if _, decimals, _ := strings.Cut(texts[i], "."); decimals != "" {
				texts[i] += strings.Repeat("0", max(places-len(decimals), 0))
			}
		case v.p < least*(1-1e-9):
			texts[i] = "< " + fixed(least, places)
		default:
			texts[i] = fixed(v.p, places)
		}
	}
	return texts
}
