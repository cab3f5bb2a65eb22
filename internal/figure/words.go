package figure

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
)

// rounded writes x to the given decimal place, with a true minus sign.
func rounded(x float64, decimals int) string {
	var s string
	switch {
	case math.IsNaN(x):
		return phrase.Undefined
	case math.IsInf(x, 0):
		s = map[bool]string{true: "∞", false: "-∞"}[x > 0]
	case decimals > 6 || math.Abs(x) >= 1e7:
		s = strconv.FormatFloat(x, 'g', 3, 64)
	default:
		s = strconv.FormatFloat(x, 'f', max(decimals, 0), 64)
	}
	if x == 0 {
		s = strings.TrimPrefix(s, "-")
	}
	return phrase.Minus(s)
}

// plain writes a setting, such as a dose or a margin, to four digits at most.
func plain(x float64) string { return phrase.Minus(phrase.Significant(x, 4)) }

// decimalsFor shows the smallest half-width to two digits, and proportions to three places at least.
func decimalsFor(rows ...result.Row) int {
	narrowest, largest := math.Inf(1), 0.0
	for _, r := range rows {
		if half := (r.High - r.Low) / 2; half > 0 {
			narrowest = min(narrowest, half)
		}
		if size := math.Abs(r.Estimate); size < math.Inf(1) {
			largest = max(largest, size)
		}
	}
	if math.IsInf(narrowest, 1) {
		narrowest = largest / 10
	}
	if narrowest == 0 {
		return 3
	}
	decimals := 1 - int(math.Floor(math.Log10(narrowest)))
	if largest <= 1 {
		return max(decimals, 3)
	}
	return decimals
}

// bracketed writes "0.542 [0.445, 0.637]".
func bracketed(r result.Row, decimals int) string {
	s := rounded(r.Estimate, decimals)
	if hasInterval(r) {
		s += fmt.Sprintf(" [%s, %s]", rounded(r.Low, decimals), rounded(r.High, decimals))
	}
	return phrase.Unbroken(s)
}

// stated writes "κ = 0.220 (95% CI 0.130 to 0.310)".
func stated(name string, r result.Row, level float64) string {
	return statedTo(decimalsFor(r), name, r, level)
}

func statedTo(decimals int, name string, r result.Row, level float64) string {
	if math.IsNaN(r.Estimate) {
		return name + " is undefined"
	}
	s := name + phrase.Unbroken(" = "+rounded(r.Estimate, decimals))
	if hasInterval(r) {
		interval := fmt.Sprintf("(%s %s to %s)",
			phrase.Interval(level), rounded(r.Low, decimals), rounded(r.High, decimals))
		s += " " + phrase.Unbroken(interval)
	}
	return s
}

// sentenceOf lists figures, and leaves the case of the first as it is.
func sentenceOf(parts ...string) string { return phrase.Joined(", ", parts...) + "." }

// pValue is empty if the row has no p.
func pValue(r result.Row) string {
	if math.IsNaN(r.P) {
		return ""
	}
	write := func(p float64) string {
		if r.PBound && p < 1 {
			return strings.Replace(phrase.UnbrokenP(p), "=", "≤", 1)
		}
		return phrase.UnbrokenP(p)
	}
	if r.PAdjusted > r.P {
		return write(r.P) + " (adjusted, " + write(r.PAdjusted) + ")"
	}
	return write(r.P)
}

func size(n float64) string { return phrase.Unbroken("n = " + count(n)) }

// count writes a whole number in groups of three digits.
func count(n float64) string {
	s := strconv.FormatFloat(n, 'f', 0, 64)
	for i := len(s) - 3; i > 0; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// symbols are the usual ways to print some names of columns and statistics.
var symbols = map[string]string{
	"alpha": "α", "sigma": "σ", "rho": "ρ", "kappa": "κ", "phi": "φ",
	"auroc": "AUROC", "mde": "MDE", "kl": "KL", "ac1": "AC1",
}

// spoken turns a name such as "gap_label" into words. One with capitals or signs is left as it is.
func spoken(name string) string {
	if len(name) < 2 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		return name
	}
	words := strings.Split(name, "_")
	for i, word := range words {
		words[i] = cmp.Or(symbols[word], word)
	}
	return phrase.Joined(" ", words...)
}

// Heading is a name in words, for the start of a label.
func Heading(name string) string {
	if len(name) > 1 && name == strings.ToLower(name) {
		return phrase.Capital(spoken(name))
	}
	return name
}

// byColumns writes " by layer, model and task", or nothing for no columns.
func byColumns(columns []string) string {
	var names []string
	for _, column := range columns {
		names = append(names, spoken(column))
	}
	if n := len(names); n > 1 {
		return " by " + strings.Join(names[:n-1], ", ") + " and " + names[n-1]
	} else if n == 1 {
		return " by " + names[0]
	}
	return ""
}

// withIntervals ends a caption's first sentence.
func withIntervals(level float64) string { return ", with " + phrase.Interval(level) + "s." }

// typeset gives prose a printer's apostrophes and quotes, and keeps "p = 0.2" on one line.
func typeset(text string) string {
	for strings.Count(text, `"`) >= 2 {
		text = strings.Replace(strings.Replace(text, `"`, "“", 1), `"`, "”", 1)
	}
	return strings.NewReplacer("'", "’", " -0", " −0", " = ", phrase.Unbroken(" = ")).Replace(text)
}

// signed sets the minus sign of a cell that is a number.
func signed(cell string) string {
	if isNumber(cell) {
		return phrase.Minus(cell)
	}
	return cell
}

// contrast sets the minus sign in a term such as "B - A".
func contrast(term string) string {
	if first, second, found := strings.Cut(term, " - "); found {
		return signed(first) + " − " + strings.NewReplacer(" - ", " − ", "(-", "(−").Replace(second)
	}
	return term
}
