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
	glance  glance
}

// A glance rules out most of a text 32 bytes at a time, where the processor can. It looks at the lower half of four
// bytes, which are spread over the length of the shortest word. Those halves are the same in either case.
type glance struct {
	fits [4][16]byte // bit b is set if one of words[b] has that half at the place
	back [4]int      // how far each place is from a word's last byte, the farthest last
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
	for place := range s.glance.back {
		s.glance.back[place] = (shortest(words) - 1) * place / 3
	}
	for i, word := range words {
		for place, back := range s.glance.back {
			s.glance.fits[place][word[len(word)-1-back]%16] |= 1 << (i % 8)
		}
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

func (s *sieve) finds(text string) bool { return s.until(text, func(int) bool { return true }) }

// until tells enough where each word in a text ends, until it returns true, and reports whether it has.
func (s *sieve) until(text string, enough func(end int) bool) bool {
	for from := s.glance.back[3]; from < len(text); {
		var to int
		if from, to = s.glance.next(text, from); s.untilWithin(text, from, to, enough) {
			return true
		}
		from = to
	}
	return false
}

// untilWithin is until for the words whose last byte is in text[from:to]. It takes four letters a step, after which the
// state's upper four bytes say which words may end at each.
func (s *sieve) untilWithin(text string, from, to int, enough func(int) bool) bool {
	m, at, state := &s.misfits, 0, uint64(0)
	if from >= 4 {
		at, state = from-4, ^state
	}
	step := func(a, b, c, d byte) (possible uint32) {
		state = state<<32 | (m[a]<<24 | m[b]<<16 | m[c]<<8 | m[d])
		return ^uint32(state >> 32)
	}
	for text = text[:to]; at < len(text)-3; at += 4 {
		if possible := step(text[at], text[at+1], text[at+2], text[at+3]); possible != 0 &&
			s.confirms(text, at+4, possible, enough) {
			return true
		}
	}
	var last [4]byte
	return copy(last[:], text[at:]) > 0 && s.confirms(text, at+4, step(last[0], last[1], last[2], last[3]), enough)
}

// confirms compares the words that may end at end, or up to three letters before it.
func (s *sieve) confirms(text string, end int, possible uint32, enough func(int) bool) bool {
	for ; possible != 0; possible &= possible - 1 {
		bit := bits.TrailingZeros32(possible)
		end := end - bit/8
		for _, word := range s.words[bit%8] {
			if len(word) <= end && end <= len(text) && s.equal(text[end-len(word):end], word) && enough(end) {
				return true
			}
		}
	}
	return false
}
