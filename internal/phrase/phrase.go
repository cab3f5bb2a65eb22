// Package phrase writes numbers and clauses for people, so that notes, verdicts, figures and reports
// never give one number in two ways.
package phrase

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xrash/smetrics"

	"github.com/sbstat/sbstat/internal/table"
)

// Undefined stands in a sentence for a number that is NaN.
const Undefined = "undefined"

// Significant writes x to at most that many significant digits, as a flag or a cell would hold it.
// NaN is empty.
func Significant(x float64, digits int) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64) // it reads what was just written
	return table.FormatNumber(x)
}

// Short writes x to three significant digits, for a message that may be copied into a command.
func Short(x float64) string { return cmp.Or(Significant(x, 3), "NaN") }

// Figures is Short with a true minus sign, for prose.
func Figures(x float64) string { return cmp.Or(Minus(Significant(x, 3)), Undefined) }

// Minus sets the minus signs of a number.
func Minus(number string) string { return strings.ReplaceAll(number, "-", "−") }

// Percent writes a measured share to a tenth of a percent.
func Percent(share float64) string {
	if math.IsNaN(share) {
		return Undefined
	}
	return Figures(math.Round(1000*share)/10) + "%"
}

// ExactPercent writes a share that was chosen, such as a level or a power, with all its digits.
func ExactPercent(share float64) string { return Significant(100*share, 10) + "%" }

// Interval names the intervals of a level, as in "95% CI".
func Interval(level float64) string { return ExactPercent(level) + " CI" }

// Points writes a difference of shares in percentage points, with its sign and without the unit.
func Points(difference float64) string {
	if difference > 0 {
		return "+" + Figures(100*difference)
	}
	return Figures(100 * difference)
}

// PValue writes "p = 0.0504" or "p < 0.001".
func PValue(p float64) string {
	text := Short(p)
	switch {
	case math.IsNaN(p):
		return "no p-value"
	case p < 0.001:
		return "p < 0.001"
	case len(text) > len("0.2"):
		return "p = " + text
	}
	return fmt.Sprintf("p = %.2f", p)
}

// Counted writes "1 row" or "2 rows".
func Counted[N int | float64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(int(n)) + " " + noun
}

// Group names a group by its columns and their values, as in "layer=12, model=a". Saved directions
// store this text and are found by it, so its form must not change.
func Group(by, values []string) string {
	parts := make([]string, len(values))
	for i, value := range values {
		parts[i] = by[i] + "=" + value
	}
	return strings.Join(parts, ", ")
}

// Joined is strings.Join without the parts that are empty.
func Joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), separator)
}

// Nearest returns the choice that word is most likely a slip for, or nothing.
func Nearest(word string, choices []string) (nearest string) {
	closest := 0.8 // Jaro-Winkler similarity; below this, a guess misleads more than it helps
	for _, choice := range choices {
		similarity := smetrics.JaroWinkler(word, choice, 0.7, 4)
		if similarity > closest {
			nearest, closest = choice, similarity
		}
	}
	return nearest
}

// Unbroken keeps a phrase on one line.
func Unbroken(s string) string { return strings.ReplaceAll(s, " ", "\u00a0") }

var plainWord = regexp.MustCompile(`^(a|[a-z][a-z-]+)([ ,]|$)`)

// Capital gives s a capital, unless it starts with a symbol, a path or a setting.
func Capital(s string) string {
	if plainWord.MatchString(s) {
		return strings.ToUpper(s[:1]) + s[1:]
	}
	return s
}

// Sentence joins clauses by semicolons, and gives them a capital and a full stop. It is empty if they all are.
func Sentence(clauses ...string) string {
	text := Joined("; ", clauses...)
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(Capital(text), ".") + "."
}

// Listed writes "a, b and c".
func Listed[T any](values []T) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = fmt.Sprint(v)
	}
	last := len(texts) - 1
	if last < 1 {
		return strings.Join(texts, "")
	}
	return strings.Join(texts[:last], ", ") + " and " + texts[last]
}

// Either returns a if first is true, and otherwise b.
func Either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// Breakable undoes Unbroken, for text that goes into a cell or is wrapped by a terminal.
func Breakable(s string) string { return strings.ReplaceAll(s, "\u00a0", " ") }
