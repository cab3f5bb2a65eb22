package shape

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/vm/runtime"

	"github.com/sbstat/sbstat/internal/table"
)

// newConfig returns the library's settings, with the functions that it lacks, does not bound, or applies
// to bytes where a user counts characters.
func newConfig() *conf.Config {
	config := conf.CreateNew()
	config.MaxNodes = mostNodes
	config.ShortCircuit = false // a && b is missing if either is, whichever comes first
	for name, f := range map[string]func(float64) float64{"log": math.Log, "exp": math.Exp, "sqrt": math.Sqrt} {
		apply := func(args ...any) (any, error) { return f(runtime.ToFloat64(args[0])), nil }
		expr.Function(name, apply, new(func(any) float64))(config)
	}
	expr.Function("%", remainder, new(func(any, any) float64))(config)
	expr.Function("==", func(args ...any) (any, error) { return equal(args[0], args[1]), nil },
		new(func(any, any) bool))(config)
	expr.Function("in", among, new(func(any, any) bool))(config)
	expr.Function("truth", func(args ...any) (any, error) { return truthWord(asString(args[0])), nil },
		new(func(any) string))(config)
	expr.Function("string", func(args ...any) (any, error) { return asString(args[0]), nil },
		new(func(any) string))(config)
	expr.Function("lower", new(lowerer).lower, new(func(string) string))(config)
	expr.Function("lent lower", (&lowerer{lends: true}).lower, new(func(string) string))(config)
	expr.Function("replace", replace, new(func(string, string, string) string))(config)
	expr.Function("indexOf", indexOf, new(func(string, string) int))(config)
	expr.Function("slice", slice, new(func(any, any, any) any))(config)
	expr.Function("element", element, new(func(any, any) any))(config)
	return config
}

// remainder stands in for %, which the library defines for integers alone.
func remainder(args ...any) (any, error) {
	return math.Mod(runtime.ToFloat64(args[0]), runtime.ToFloat64(args[1])), nil
}

// equal stands in for == where a side's type shows only as it runs, as after ??. The library would call
// the text "1" and the number 1 unequal, and true and 1 too.
func equal(a, b any) bool {
	_, leftIsText := a.(string)
	_, rightIsText := b.(string)
	if leftIsText && rightIsText || a == nil || b == nil {
		return a == b
	}
	return table.MatchKey(table.Format(a)) == table.MatchKey(table.Format(b))
}

// among stands in for in, as equal does for ==.
func among(args ...any) (any, error) {
	return slices.ContainsFunc(args[1].([]any), func(value any) bool { return equal(args[0], value) }), nil
}

// truthWord gives one spelling to True, TRUE and 1, and one to their opposites.
func truthWord(text string) string {
	switch table.MatchKey(strings.TrimSpace(text)) {
	case "1":
		return "true"
	case "0":
		return "false"
	}
	return text
}

// asString writes a million as a cell would, where the library writes 1e+06.
func asString(value any) string {
	if x, isNumber := value.(float64); isNumber {
		return table.FormatNumber(x)
	}
	return fmt.Sprint(value)
}

// replace stands in for the library's, which would make text of any length.
func replace(args ...any) (any, error) {
	text, old, substitute := args[0].(string), args[1].(string), args[2].(string)
	if strings.Count(text, old)*(len(substitute)-len(old)) > max(0, mostText-len(text)) {
		return nil, fmt.Errorf("replace would make more than %d bytes of text", mostText)
	}
	return strings.ReplaceAll(text, old, substitute), nil
}

func indexOf(args ...any) (any, error) {
	before, _, found := strings.Cut(args[0].(string), args[1].(string))
	if !found {
		return -1, nil
	}
	return utf8.RuneCountInString(before), nil
}

// slice stands in for x[from:to].
func slice(args ...any) (any, error) {
	if text, isText := args[0].(string); isText {
		return string(runtime.Slice([]rune(text), args[1], args[2]).([]rune)), nil
	}
	return runtime.Slice(args[0], args[1], args[2]), nil
}

// element stands in for x[i]. Text that is too short gives none.
func element(args ...any) (any, error) {
	i := runtime.ToInt(args[1])
	if _, isText := args[0].(string); !isText {
		return runtime.Fetch(args[0], i), nil
	}
	if i == -1 {
		return slice(args[0], i, math.MaxInt)
	}
	return slice(args[0], i, i+1)
}
