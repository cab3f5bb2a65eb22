package jsonscan

import (
	"bytes"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/columnar"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/numeric"
)

// literal reads a number, true, false, null, NaN or an infinity, as it is written, after a Peek. The
// result is valid until the scanner's next call.
func (s *Scanner) literal() []byte {
	rest := s.buf[s.pos:]
	n := ascii.DecimalRun(rest)
	if n > 0 && n <= source.MaxCell && !ascii.InLiteral[rest[n]] && !hasLeadingZero(rest) { // as most are
		s.pos += n
		return rest[:n]
	}
	for {
		rest := s.buf[s.pos:]
		for n < len(rest) && ascii.InLiteral[rest[n]] {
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

func isJSONWord(word []byte) bool {
	switch string(word) {
	case "true", "false", "null", "NaN", "Infinity", "-Infinity":
		return true
	}
	return false
}

func isJSONNumber(word []byte) bool {
	digits := bytes.TrimPrefix(word, []byte("-"))
	n := ascii.DigitRun(digits)
	if n == 0 || n > 1 && hasLeadingZero(word) {
		return false
	}
	rest := digits[n:]
	if len(rest) > 0 && rest[0] == '.' {
		n = ascii.DigitRun(rest[1:])
		if n == 0 {
			return false
		}
		rest = rest[1+n:]
	}
	return len(rest) == 0 || ascii.IsExponent(rest)
}

// hasLeadingZero takes a number that has two more bytes after any sign. Signs and zeros are as good as random, so it
// has no branch.
func hasLeadingZero(number []byte) bool {
	at := numeric.Count(number[0] == '-')
	return (uint16(number[at])<<8|uint16(number[at+1]))-('0'<<8|'0') <= 9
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
		rest := s.buf[s.pos+1:]
		if n := textRun(rest, 0); n < len(rest) && rest[n] == '"' { // as most are
			s.pos += n + len(`""`)
		} else {
			s.text(false)
		}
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
		s.flattenMember(path, leaf)
	}
}

// flattenMember is Flatten for the member at the scanner. path is empty or ends in its dot.
func (s *Scanner) flattenMember(path []byte, leaf func(path []byte)) {
	name := append(path, s.key()...) //nolint:gocritic // each member's name overwrites the last one's
	if len(name) > source.MaxName {
		s.Fail(source.ErrLongName)
	}
	s.Flatten(name, leaf)
}
