package shape

import (
	"regexp"
	resyntax "regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sbstat/sbstat/internal/numeric"
)

// A search is a regular expression, and some words of which every match has one. Go's engine takes many times as
// long to go through a reply as a search for those does, so it is shown only what lies around them.
type search struct {
	words *sieve // nil if none are known
	reach int    // the most bytes in a match
	// within[1][1] finds a match that has a character before it and one after, by which \b, ^ and $ are judged as
	// in the whole text. A 0 is for a stretch that reaches the text's start, or its end.
	within [2][2]*regexp.Regexp
}

// farthest is the reach of a pattern that has no bound, or none worth knowing.
const farthest = 1 << 10

func newSearch(pattern string) (s *search, err error) {
	s = &search{}
	if s.within[0][0], err = regexp.Compile(pattern); err != nil {
		return nil, err
	}
	tree, _ := resyntax.Parse(pattern, resyntax.Perl) // as Compile has
	if words := neededWords(tree); words != nil {
		s.words, s.reach = newSieve(words, true), reach(tree)
	}
	for k := 1; k < 4 && s.words != nil && s.reach < farthest; k++ {
		context := [2]string{"", "(?s:.)"}
		s.within[k/2][k%2], err = regexp.Compile(context[k/2] + "(?:" + tree.String() + ")" + context[k%2])
		if err != nil {
			s.reach = farthest // the pattern was at the library's limit
		}
	}
	return s, nil
}

func (s *search) matches(args ...any) (any, error) {
	text, whole := args[0].(string), s.within[0][0]
	const longS, kelvin = "\u017f", "\u212a" // (?i) takes them for an s and a k
	if s.words == nil || strings.Contains(text, longS) || strings.Contains(text, kelvin) {
		return whole.MatchString(text), nil
	}
	found, shown := false, 0
	s.words.until(text, func(end int) bool {
		if shown += 2 * s.reach; s.reach == farthest || shown > len(text) {
			found = whole.MatchString(text)
			return true
		}
		from, to := max(end-s.reach-utf8.UTFMax, 0), min(end+s.reach+utf8.UTFMax, len(text))
		for from > 0 && !utf8.RuneStart(text[from]) {
			from--
		}
		for to < len(text) && !utf8.RuneStart(text[to]) {
			to++
		}
		found = s.within[min(from, 1)][min(len(text)-to, 1)].MatchString(text[from:to])
		return found
	})
	return found, nil
}

// reach returns the most bytes that re can match in a text without the long s or the Kelvin sign, up to farthest.
func reach(re *resyntax.Regexp) (n int) {
	for _, part := range re.Sub {
		if re.Op == resyntax.OpConcat {
			n += reach(part)
		} else {
			n = max(n, reach(part))
		}
	}
	switch re.Op {
	case resyntax.OpLiteral:
		for _, r := range re.Rune {
			n += 1 + (utf8.UTFMax-1)*numeric.Count(r >= utf8.RuneSelf)
		}
	case resyntax.OpCharClass, resyntax.OpAnyChar, resyntax.OpAnyCharNotNL:
		n = utf8.UTFMax
	case resyntax.OpStar, resyntax.OpPlus:
		n = farthest
	case resyntax.OpRepeat:
		if n *= re.Max; re.Max < 0 {
			n = farthest
		}
	default:
	}
	return min(n, farthest)
}

// neededWords returns ASCII texts of which every match of re holds one, in some case, or nil.
func neededWords(re *resyntax.Regexp) (words []string) {
	switch re.Op {
	case resyntax.OpLiteral:
		if !slices.ContainsFunc(re.Rune, func(r rune) bool { return r >= utf8.RuneSelf }) {
			return []string{string(re.Rune)}
		}
	case resyntax.OpCapture, resyntax.OpPlus:
		return neededWords(re.Sub[0])
	case resyntax.OpAlternate:
		for _, branch := range re.Sub {
			some := neededWords(branch)
			if some == nil {
				return nil
			}
			words = append(words, some...)
		}
	case resyntax.OpConcat:
		for _, part := range re.Sub {
			if some := neededWords(part); shortest(some) > shortest(words) {
				words = some
			}
		}
	default:
	}
	return words
}

func shortest(words []string) int {
	if words == nil {
		return 0
	}
	return len(slices.MinFunc(words, func(a, b string) int { return len(a) - len(b) }))
}
