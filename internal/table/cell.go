package table

import (
	"math"
	"strconv"
	"strings"
)

// IsMissing reports whether text is one of the ways in which pandas, R, Excel and databases write
// that there is no value.
func IsMissing(text string) bool {
	if len(text) > len("#value!") {
		return false
	}
	switch strings.ToLower(text) {
	case "", "na", "n/a", "nan", "-nan", "none", "null", "<na>", "#n/a", "#div/0!", "#num!", "#value!":
		return true
	}
	return false
}

// ParseNumber reads a cell as a number. A missing value is NaN. Infinities, a Unicode minus and a
// percent sign ("45%" is 0.45) are understood. Hexadecimal, digit separators and numbers too large
// for a float64 are not.
func ParseNumber(text string) (x float64, ok bool) {
	if x, ok := parseShort(text); ok {
		return x, true
	}
	text = strings.TrimSpace(text)
	if IsMissing(text) {
		return math.NaN(), true
	}
	if first := text[0] | 0x20; first-'a' < 26 && (first != 'i' || len(text) > len("infinity")) {
		return 0, false // which spares a long reply the rest
	}
	text = strings.Replace(strings.Replace(text, "−", "-", 2), "∞", "inf", 1)
	if digits, percent := strings.CutSuffix(text, "%"); percent {
		// Moving the point in the text rounds once, where dividing by 100 would round twice.
		return parseDecimal(strings.TrimSpace(digits) + "e-2")
	}
	return parseDecimal(text)
}

func parseDecimal(text string) (float64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && !strings.ContainsAny(text, "_xX")
}

// ParseOutcome is ParseNumber, and also reads true/false, yes/no and C/I as 1/0.
func ParseOutcome(text string) (x float64, ok bool) {
	if text != "" && text[0] > '9' || strings.HasPrefix(text, " ") {
		word := strings.TrimSpace(text)
		for i, known := range [...]string{"false", "true", "no", "yes", "i", "c"} {
			if len(word) == len(known) && strings.EqualFold(word, known) {
				return float64(i % 2), true
			}
		}
	}
	return ParseNumber(text)
}

// FormatNumber writes x in the shortest form that reads back as x. NaN is empty.
func FormatNumber(x float64) string { return string(AppendNumber(make([]byte, 0, 32), x)) }

// AppendNumber appends what FormatNumber returns.
func AppendNumber(text []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return text
	case x == 0:
		return append(text, '0')
	case math.IsInf(x, 1):
		return append(text, "inf"...)
	case math.IsInf(x, -1):
		return append(text, "-inf"...)
	case size < 1e-5 || size >= 1e21:
		return strconv.AppendFloat(text, x, 'e', -1, 64)
	}
	if short, ok := appendShort(text, x); ok {
		return short
	}
	return strconv.AppendFloat(text, x, 'f', -1, 64)
}
