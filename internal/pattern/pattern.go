// Package pattern finds values in paths, keys and column names. In a pattern, {name} matches one
// character or more and makes a column of them, * matches any text without a column, and all else
// stands for itself.
//
// Where a text can be split in several ways, a * takes as much as it can, and then the earlier name
// does. So *_{dose} and {model}_{dose} both find the dose 2 in llama_8b_2, and {arm}_* finds the arm
// base in base_run_1. But a name keeps a number whole if it can: coef{dose}.* finds 0.5 in coef0.5.csv,
// and *-{dose} finds -1 in run--1 and 1e-3 in run-1e-3.
//
// A pattern's own words match in any case, unless a name would then begin or end inside a word.
package pattern

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Pattern is safe for concurrent use.
type Pattern struct {
	text        string
	names       []string
	whole, tail [2]*regexp.Regexp // in the pattern's own case, and in any
}

var wildcard = regexp.MustCompile(`\*+|\{[^{}*/]+\}`)

// A stride is what a name grows by while a later * competes with it.
const stride = `(?:-?\d[\d\x01-\x05]*|\pL+|` + "\x00)"

var (
	number = regexp.MustCompile(`\d+(\.\d+)?[eE][-+]?\d+|\d+\.\d+`)
	hider  = strings.NewReplacer(".", "\x01", "e", "\x02", "E", "\x03", "-", "\x04", "+", "\x05")
)

// masked hides the marks inside numbers, at which a text must not be split if it can be elsewhere.
func masked(text string) string {
	if !strings.ContainsAny(text, ".eE") {
		return text
	}
	return number.ReplaceAllStringFunc(text, hider.Replace)
}

// Has reports whether text holds a {name} or a *, and so matches more than itself.
func Has(text string) bool { return wildcard.MatchString(text) }

// Parse reads a pattern. Its error does not repeat the pattern, which the caller names with its flag.
func Parse(text string) (*Pattern, error) {
	p := &Pattern{text: text}
	var source strings.Builder // with a NUL, which no argument can hold, for each "any character"
	end := 0
	for _, at := range wildcard.FindAllStringIndex(text, -1) {
		found := text[at[0]:at[1]]
		if end > 0 && at[0] == end && found[0] == '{' {
			return nil, fmt.Errorf("nothing shows where %s begins; put the text just before it in the pattern", found)
		}
		source.WriteString(literal(text[end:at[0]]))
		end = at[1]
		unsigned := ""
		if strings.HasPrefix(text[end:], "-{") { // of two hyphens, the second is a minus
			unsigned = "\x00*[^-/]|"
		}
		if found[0] == '*' {
			source.WriteString("(?:" + unsigned + "\x00*)")
			continue
		}
		name := strings.TrimSpace(found[1 : len(found)-1])
		if name == "" || slices.Contains(p.names, name) {
			return nil, fmt.Errorf("%s needs a name of its own; use * for a part that makes no column", found)
		}
		p.names = append(p.names, name)
		rest, _, _ := strings.Cut(text[end:], "/")
		if strings.Contains(rest, "*") {
			source.WriteString("(" + stride + "+?)")
		} else {
			source.WriteString("(" + unsigned + "\x00+)")
		}
	}
	source.WriteString(literal(text[end:]) + "$")

	for i, flags := range []string{"", "(?i)"} {
		var err error
		p.whole[i], err = regexp.Compile(flags + "^" + strings.ReplaceAll(source.String(), "\x00", "(?s:.)"))
		if err == nil {
			p.tail[i], err = regexp.Compile(flags + "(?:^|/)" + strings.ReplaceAll(source.String(), "\x00", "[^/]"))
		}
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

// literal returns the expression for a pattern's own text, whether or not the numbers in it are masked.
func literal(text string) string {
	return "(?:" + regexp.QuoteMeta(text) + "|" + regexp.QuoteMeta(masked(text)) + ")"
}

// String returns the pattern as it was written.
func (p *Pattern) String() string { return p.text }

// Names returns the names in braces, in order. The caller must not change the slice.
func (p *Pattern) Names() []string { return p.names }

// Stem returns the pattern's own words, joined by underscores: acc for acc_{alpha}.
func (p *Pattern) Stem() string {
	isBreak := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(wildcard.ReplaceAllString(p.text, " "), isBreak), "_")
}

// Match matches all of text, such as a key or a column's name, and returns a value for each name.
func (p *Pattern) Match(text string) (values []string, ok bool) { return match(p.whole, text) }

// MatchPath matches the end of a path, from the start of a file's or folder's name. No {name} or *
// reaches across a /, which also stands for Windows' separator.
func (p *Pattern) MatchPath(path string) (values []string, ok bool) {
	return match(p.tail, filepath.ToSlash(path))
}

func match(cases [2]*regexp.Regexp, text string) (values []string, ok bool) {
	splitsWord := func(at int) bool {
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at:])
		return unicode.IsLetter(before) && unicode.IsLetter(after)
	}
	for i, re := range cases {
		at := re.FindStringSubmatchIndex(masked(text))
		if at == nil {
			at = re.FindStringSubmatchIndex(text)
		}
		if at == nil || i > 0 && slices.ContainsFunc(at[2:], splitsWord) {
			continue
		}
		values = make([]string, 0, len(at)/2-1)
		for k := 2; k < len(at); k += 2 {
			values = append(values, text[at[k]:at[k+1]])
		}
		return values, true
	}
	return nil, false
}
