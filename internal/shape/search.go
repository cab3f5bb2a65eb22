package shape

import (
	"regexp"
	resyntax "regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A search is a regular expression, and some words of which every match has one. Go's engine takes many
// times as long to go through a reply as a search for those does, and most replies have none.
type search struct {
	*regexp.Regexp
	words *sieve // nil if none are known
}

func newSearch(pattern string) (*search, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	tree, _ := resyntax.Parse(pattern, resyntax.Perl) // as Compile has
	s := &search{Regexp: re}
	if words := neededWords(tree); words != nil {
		s.words = newSieve(words, true)
	}
	return s, nil
}

func (s *search) matches(args ...any) (any, error) {
	text := args[0].(string)
	const longS, kelvin = "\u017f", "\u212a" // (?i) takes them for an s and a k
	possible := s.words == nil || s.words.finds(text) || strings.Contains(text, longS) || strings.Contains(text, kelvin)
	return possible && s.MatchString(text), nil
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
