package shape

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/parallel"
	"github.com/sbstat/sbstat/internal/table"
)

// values is a column as an expression sees it: numbers if all its cells read as numbers, and otherwise text.
type values struct {
	numbers []float64

	// A column that was read as numbers has none of these.
	codes  []int32  // each row's index in the two below
	texts  []string // empty for a missing cell
	truths []bool   // nil unless every cell is true or false
	why    string   // shows the first cell that is no number
	mixed  bool     // some of its text is numbers

	storedAsText bool
	hasLongIDs   bool // whole numbers that a float64 would round
}

// written is a cell that reads as a number, in its own spelling.
type written string

// A cursor is the row that an expression is being evaluated on.
type cursor struct {
	row     int
	missing bool // a cell that it has read was missing
}

// suspend clears the record of a missing cell, and returns it for resume.
func (at *cursor) suspend(...any) (any, error) {
	before := at.missing
	at.missing = false
	return before, nil
}

// resume takes what suspend returned and a value that was computed since. It returns the value, or nil
// if that is missing, so that only the cells which were read before still count against the result.
func (at *cursor) resume(args ...any) (any, error) {
	before, value := args[0].(bool), args[1]
	x, isNumber := value.(float64)
	if at.missing || isNumber && math.IsNaN(x) {
		value = nil
	}
	at.missing = before
	return value, nil
}

// defined returns its argument, and records it as missing if it is NaN.
func (at *cursor) defined(args ...any) (any, error) {
	if x, isNumber := args[0].(float64); isNumber && math.IsNaN(x) {
		at.missing = true
	}
	return args[0], nil
}

func valuesOf(t *table.Table, name string) (*values, error) {
	col, err := table.Resolve(t.Names(), name)
	if col < 0 {
		return nil, cmp.Or(err, table.UnknownColumn(t.Names(), name))
	}
	v := &values{storedAsText: t.StoredAsText(col)}
	numbers, notNumbers := t.Numbers(name)
	if notNumbers == nil && slices.ContainsFunc(numbers, func(x float64) bool { return !math.IsNaN(x) }) {
		v.numbers = numbers
		v.hasLongIDs = slices.ContainsFunc(numbers, func(x float64) bool { return math.Abs(x) >= 1<<53 })
		if !t.KeepsText(col) {
			return v, nil
		}
	}
	levels, codes := t.Coded(col)
	if !t.KeepsText(col) {
		levels, codes, _ = t.Levels(name)
	}
	v.codes, v.texts, v.truths = codes, memory.Zeros[string](len(levels)), make([]bool, len(levels))
	odd := -1
	for l, k := range kindsOf(levels, v.numbers != nil) {
		if k == missingCell {
			continue
		}
		v.texts[l] = levels[l]
		if k != trueCell && k != falseCell {
			v.truths = nil
		} else if v.truths != nil {
			v.truths[l] = k == trueCell
		}
		if v.numbers != nil {
			continue
		}
		v.mixed = v.mixed || k == numberCell
		if k != numberCell && odd < 0 {
			odd = l
		}
	}
	if odd < 0 && notNumbers != nil { // each cell is a number, but only some have a percent sign
		return nil, notNumbers
	}
	if odd >= 0 {
		name, cell := inExpression(name), table.List(levels[odd:odd+1], 1)
		v.why = fmt.Sprintf("%s is text, since %s has %s", name, t.Place(slices.Index(codes, int32(odd))), cell)
		if v.mixed {
			v.why += fmt.Sprintf("; to keep its numbers, first use --let %s",
				option.Quote(fmt.Sprintf("x=%s == %s ? nil : float(%[1]s)", name, cell)))
		}
	}
	return v, nil
}

// A cellKind is what a text reads as.
type cellKind uint8

const (
	textCell cellKind = iota
	missingCell
	trueCell
	falseCell
	numberCell
)

// kindsOf works on every core, since there may be a text for each row. areNumbers spares it the parsing.
func kindsOf(texts []string, areNumbers bool) []cellKind {
	kinds := make([]cellKind, len(texts))
	parallel.For(len(texts)/pieceRows+1, func(k int) {
		for i := k * pieceRows; i < min((k+1)*pieceRows, len(texts)); i++ {
			if text := texts[i]; len(text) > 10 && text[0]|0x20-'a' < 26 && max(text[9], text[10])-'!' < 94 {
				continue // no other kind starts with a letter and is so long; the end of a reply is not in the cache
			}
			switch word := strings.TrimSpace(texts[i]); {
			case table.IsMissingLabel(word):
				kinds[i] = missingCell
			case strings.EqualFold(word, "true"):
				kinds[i] = trueCell
			case strings.EqualFold(word, "false"):
				kinds[i] = falseCell
			case areNumbers:
				kinds[i] = numberCell
			default:
				if _, ok := table.ParseNumber(word); ok {
					kinds[i] = numberCell
				}
			}
		}
	})
	return kinds
}

// oncePerText wraps an evaluation that reads no other column, so that it runs once for each distinct text.
func (v *values) oncePerText(at *cursor, run func() (any, error)) func() (any, error) {
	const mostTexts = 1 << 16
	if v.codes == nil || len(v.texts) > mostTexts {
		return run
	}
	results := make([]any, len(v.texts))
	return func() (result any, err error) {
		code := v.codes[at.row]
		if results[code] == nil {
			results[code], err = run()
		}
		return results[code], err
	}
}

// reader returns the function that gives the cell under the cursor, and a function of the type that it
// has. The cursor records a missing cell.
func (v *values) reader(at *cursor, context context) (read func(...any) (any, error), signature any) {
	var standIn any // lets the evaluation go on to its end, where the result is dropped
	text := func() string { return v.texts[v.codes[at.row]] }
	cell := func() any {
		if text() == "" {
			return nil
		}
		return text()
	}
	keepsSpelling := v.codes != nil && (context == passed || context == compared && (v.storedAsText || v.hasLongIDs))
	switch {
	case v.numbers != nil && keepsSpelling:
		signature = new(func() any)
		cell = func() any {
			switch x := v.numbers[at.row]; {
			case math.IsNaN(x):
				return nil
			case strings.HasSuffix(text(), "%"): // it could end up beside numbers that have no sign
				return x
			case v.storedAsText:
				return text()
			}
			return written(text())
		}
	case v.numbers != nil && (context != asText || v.codes == nil):
		standIn, signature = 1.0, new(func() float64)
		cell = func() any {
			if x := v.numbers[at.row]; !math.IsNaN(x) {
				return x
			}
			return nil
		}
	case !slices.ContainsFunc(v.texts, func(text string) bool { return text != "" }):
		signature = new(func() any) // nothing shows what an empty column would have held
	case v.truths != nil && context != asText:
		standIn, signature = false, new(func() bool)
		cell = func() any {
			if text() == "" {
				return nil
			}
			return v.truths[v.codes[at.row]]
		}
	default:
		standIn, signature = "0", new(func() string)
	}
	return func(...any) (any, error) {
		if value := cell(); value != nil {
			return value, nil
		}
		at.missing = true
		return standIn, nil
	}, signature
}
