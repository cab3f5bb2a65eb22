package shape

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"regexp"
	resyntax "regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sbstat/sbstat/internal/input/ascii"
)

// A search is a regular expression, and some words of which every match has one. Go's engine takes many
// times as long to go through a reply as a search for those does, and most replies have none.
type search struct {
	*regexp.Regexp
	words []string // in lower case; nil if none are known
	lowerer
}

func newSearch(pattern string) (*search, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	tree, _ := resyntax.Parse(pattern, resyntax.Perl) // as Compile has
	return &search{Regexp: re, words: neededWords(tree)}, nil
}

func (s *search) matches(args ...any) (any, error) {
	text := args[0].(string)
	if s.words != nil && !strings.Contains(text, "ſ") { // (?i) takes the long s for an s, and lower case does not
		lowered := s.lower(text)
		if !slices.ContainsFunc(s.words, func(word string) bool { return holds(lowered, word) }) {
			return false, nil
		}
	}
	return s.MatchString(text), nil
}

// holds is bytes.Contains for a word that is not empty. It looks for the first and last letters together, at eight
// places a step. The library looks for the first alone, which in prose is nearly everywhere.
func holds(text []byte, word string) bool {
	last := len(word) - 1
	firsts, lasts := ascii.LowBits*uint64(word[0]), ascii.LowBits*uint64(word[last])
	at := 0
	for ; at+last+8 <= len(text); at += 8 {
		starts, ends := text[at:at+8], text[at+last:at+last+8]
		differ := binary.LittleEndian.Uint64(starts) ^ firsts | (binary.LittleEndian.Uint64(ends) ^ lasts)
		for found := ascii.Matches(differ, 0); found != 0; found &= found - 1 {
			if start := at + bits.TrailingZeros64(found)/8; string(text[start:start+len(word)]) == word {
				return true
			}
		}
	}
	return bytes.Contains(text[at:], []byte(word))
}

// neededWords returns ASCII texts of which every match of re holds one, in some case, or nil.
func neededWords(re *resyntax.Regexp) (words []string) {
	switch re.Op {
	case resyntax.OpLiteral:
		if !slices.ContainsFunc(re.Rune, func(r rune) bool { return r >= utf8.RuneSelf }) {
			return []string{strings.ToLower(string(re.Rune))}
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
