package shape

import (
	"math/bits"
	"strings"
)

// A sieve finds any of some words in one pass over a text. It is the shift-or algorithm on the last five bytes of
// each, with the words dealt to the eight bits of a byte. strings.Contains stops at each of a word's first letter,
// which in prose is nearly everywhere.
type sieve struct {
	equal func(a, b string) bool
	words [8][]string
	// Bit b of byte p is set in misfits[c] unless one of words[b] may have c at place p of the five.
	misfits [256]uint64
}

const sievePlaces = 5

// newSieve takes words that are not empty, and in ASCII if their case is not to count.
func newSieve(words []string, anyCase bool) *sieve {
	s := &sieve{equal: func(a, b string) bool { return a == b }}
	if anyCase {
		s.equal = strings.EqualFold
	}
	for c := range s.misfits {
		s.misfits[c] = 1<<(8*sievePlaces) - 1
	}
	for i, word := range words {
		s.words[i%8] = append(s.words[i%8], word)
		for place := range sievePlaces {
			at := len(word) - sievePlaces + place
			for c := range s.misfits {
				if at < 0 || s.equal(string(rune(c)), string(rune(word[at]))) {
					s.misfits[c] &^= 1 << (8*place + i%8)
				}
			}
		}
	}
	return s
}

// finds takes four letters a step. The state's upper four bytes then say which words may end at each.
func (s *sieve) finds(text string) bool {
	m, state := &s.misfits, uint64(0)
	step := func(a, b, c, d byte) (possible uint32) {
		state = state<<32 | (m[a]<<24 | m[b]<<16 | m[c]<<8 | m[d])
		return ^uint32(state >> 32)
	}
	at := 0
	for ; at < len(text)-3; at += 4 {
		if possible := step(text[at], text[at+1], text[at+2], text[at+3]); possible != 0 &&
			s.confirms(text, at+4, possible) {
			return true
		}
	}
	var last [4]byte
	copy(last[:], text[at:])
	return s.confirms(text, at+4, step(last[0], last[1], last[2], last[3]))
}

// confirms compares the words that may end at end, or up to three letters before it.
func (s *sieve) confirms(text string, end int, possible uint32) bool {
	for ; possible != 0; possible &= possible - 1 {
		bit := bits.TrailingZeros32(possible)
		end := end - bit/8
		for _, word := range s.words[bit%8] {
			if len(word) <= end && end <= len(text) && s.equal(text[end-len(word):end], word) {
				return true
			}
		}
	}
	return false
}
