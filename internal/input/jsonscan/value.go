package jsonscan

import (
	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/columnar"
	"github.com/sbstat/sbstat/internal/input/source"
)

// literal reads a number, true, false, null, NaN or an infinity, as it is written, after a Peek. The
// result is valid until the scanner's next call.
func (s *Scanner) literal() []byte {
	n := 0
	for {
		rest := s.buf[s.pos:]
		for n < len(rest) && inLiteral[rest[n]] {
			n++
		}
		if n < len(rest) || n > source.MaxCell || !s.fill() {
			break
		}
	}
	if s.Err != nil {
		return nil
	}
	word := s.buf[s.pos : s.pos+n]
	switch {
	case n > source.MaxCell:
		s.Fail(source.ErrLongCell)
	case isJSONNumber(word) || isJSONWord(word):
		s.pos += n
		return word
	case s.pos+n == len(s.buf):
		s.Fail(errCut)
	default:
		s.Unexpected("a value")
	}
	return nil
}

var inLiteral = func() (in [256]bool) {
	for b := byte(0); b < 128; b++ {
		in[b] = b-'0' <= 9 || b|0x20-'a' < 26 || b == '-' || b == '+' || b == '.'
	}
	return in
}()

func isJSONWord(word []byte) bool {
	switch string(word) {
	case "true", "false", "null", "NaN", "Infinity", "-Infinity":
		return true
	}
	return false
}

func isJSONNumber(word []byte) bool {
	if len(word) > 0 && word[0] == '-' {
		word = word[1:]
	}
	n := ascii.DigitRun(word)
	if n == 0 || n > 1 && word[0] == '0' {
		return false
	}
	word = word[n:]
	if len(word) > 0 && word[0] == '.' {
		n = ascii.DigitRun(word[1:])
		if n == 0 {
			return false
		}
		word = word[1+n:]
	}
	return len(word) == 0 || ascii.IsExponent(word)
}

// Skip passes over a value, and checks its syntax.
func (s *Scanner) Skip() {
	switch s.Peek() {
	case '{':
		for more := s.open('{'); more; more = s.next('}') {
			s.key()
			s.Skip()
		}
	case '[':
		for more := s.open('['); more; more = s.next(']') {
			s.Skip()
		}
	case '"':
		s.text(false)
	default:
		s.literal()
	}
}

// Cell reads a value as a table holds it: null and NaN are empty, a number is as it was written, and
// an array or an object is compact JSON. The result is valid until the scanner's next call.
func (s *Scanner) Cell() []byte {
	switch s.Peek() {
	case '"':
		return s.text(true)
	case '[', '{':
		return s.appendCompact(nil)
	}
	word := s.literal()
	switch string(word) {
	case "null", "NaN":
		return nil
	case "Infinity":
		return []byte("inf")
	case "-Infinity":
		return []byte("-inf")
	}
	return word
}

// appendCompact appends a value in a form that does not depend on how it was indented or escaped.
func (s *Scanner) appendCompact(dst []byte) []byte {
	switch bracket := s.Peek(); bracket {
	case '"':
		dst = columnar.AppendQuoted(dst, s.text(true))
	case '[', '{':
		closing := bracket + '}' - '{'
		dst = append(dst, bracket)
		for more := s.open(bracket); more; {
			if bracket == '{' {
				dst = append(columnar.AppendQuoted(dst, s.key()), ':')
			}
			dst = s.appendCompact(dst)
			more = s.next(closing)
			if more {
				dst = append(dst, ',')
			}
		}
		dst = append(dst, closing)
	default:
		dst = append(dst, s.literal()...)
	}
	if len(dst) > source.MaxCell {
		s.Fail(source.ErrLongCell)
	}
	return dst
}

// Members calls read for each member of an object, which must consume the value. It takes null for
// an empty object.
func (s *Scanner) Members(read func(key string)) {
	if s.Peek() == 'n' {
		s.Skip()
		return
	}
	for more := s.open('{'); more; more = s.next('}') {
		read(string(s.key()))
	}
}

// Elements is members for an array.
func (s *Scanner) Elements(read func(i int)) {
	if s.Peek() == 'n' {
		s.Skip()
		return
	}
	for i, more := 0, s.open('['); more; i, more = i+1, s.next(']') {
		read(i)
	}
}

// Flatten calls leaf, which must consume a value, for each value that is not an object, with its
// name as path.parent.child.
func (s *Scanner) Flatten(path []byte, leaf func(path []byte)) {
	if s.Peek() != '{' {
		leaf(path)
		return
	}
	if len(path) > 0 {
		path = append(path, '.')
	}
	for more := s.open('{'); more; more = s.next('}') {
		name := append(path, s.key()...) //nolint:gocritic // each member's name overwrites the last one's
		if len(name) > source.MaxName {
			s.Fail(source.ErrLongName)
		}
		if s.Peek() == '{' {
			s.Flatten(name, leaf)
		} else {
			leaf(name)
		}
	}
}
