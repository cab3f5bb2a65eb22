// Package jsonscan reads JSON as a stream, and collects its values into columns. The formats that
// are written in JSON build on it.
package jsonscan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/charset"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/numeric"
)

// A Scanner reads JSON from a stream, with Python's NaN and Infinity, and keeps nothing of what it
// skips. Its first error sticks: from then on it behaves as at the end of the input.
//
// The members of an object, like the elements of an array, are read by
//
//	for more := s.open('{'); more; more = s.next('}') { key := s.key(); … }
type Scanner struct {
	src     *source.Source // set by At
	r       io.Reader      // nil once it has ended
	buf     []byte
	pos     int
	base    int64 // the offset of buf in the source
	Line    int   // the line at pos
	Depth   int
	Err     error
	keyBuf  []byte
	textBuf []byte
}

const scanBuffer = 64 << 10

var errCut = errors.New("the JSON ends in the middle of a value; the file is cut short, so copy it again")

// At returns a scanner of src from a position.
func At(src *source.Source, at source.Position) *Scanner {
	s := &Scanner{}
	s.Reset(io.NewSectionReader(src, at.Offset, src.Size-at.Offset), at)
	s.src = src
	return s
}

// MoveTo moves a scanner that At made to another value. Within the buffer, that reads nothing.
func (s *Scanner) MoveTo(at source.Position) {
	if s.Err != nil {
		return
	}
	if at.Offset < s.base || at.Offset > s.base+int64(len(s.buf)) {
		s.r = io.NewSectionReader(s.src, at.Offset, s.src.Size-at.Offset)
		s.buf, s.base = s.buf[:0], at.Offset
	}
	s.pos, s.Line = int(at.Offset-s.base), at.Line
}

// Reset points the scanner at r, which starts at the given position, and keeps its buffers.
func (s *Scanner) Reset(r io.Reader, at source.Position) {
	*s = Scanner{r: r, buf: s.buf[:0], base: at.Offset, Line: at.Line, keyBuf: s.keyBuf, textBuf: s.textBuf}
}

// Position returns where the next value starts.
func (s *Scanner) Position() source.Position {
	s.Peek()
	return source.Position{Offset: s.Offset(), Line: s.Line}
}

// Offset returns how far the scanner has come in its source.
func (s *Scanner) Offset() int64 { return s.base + int64(s.pos) }

// Fail stops the scanner with err, unless it has stopped already.
func (s *Scanner) Fail(err error) {
	if s.Err == nil {
		s.Err, s.r, s.pos = err, nil, len(s.buf)
	}
}

// Failure returns the error, if any, with its place in the named file.
func (s *Scanner) Failure(name string) error {
	if s.Err == nil {
		return nil
	}
	return fmt.Errorf("%s:%d: %w", name, s.Line, s.Err)
}

// Unexpected fails with what is at pos, where something else was due.
func (s *Scanner) Unexpected(due string) {
	s.ensure(16)
	found := s.buf[s.pos:min(s.pos+16, len(s.buf))]
	if len(found) == 0 {
		s.Fail(errCut)
		return
	}
	remedy := "mend the file or write it again"
	switch found[0] {
	case '\'':
		remedy = "JSON has double quotes, so write the file with json.dump and not with print or str"
	case '/', '#':
		remedy = "remove the comments inside it"
	case '}', ']':
		remedy = "look for a trailing comma or a bracket without a partner"
	}
	s.Fail(fmt.Errorf("the JSON has %q where it needs %s; %s", found, due, remedy))
}

// fill drops what is before pos and reads more. It reports whether there was any.
func (s *Scanner) fill() bool {
	if s.r == nil {
		return false
	}
	kept := copy(s.buf, s.buf[s.pos:])
	s.base, s.pos = s.base+int64(s.pos), 0
	s.buf = slices.Grow(s.buf[:kept], max(kept, min(2*cap(s.buf)+source.HeadSize, scanBuffer)))
	n, err := io.ReadAtLeast(s.r, s.buf[kept:cap(s.buf)], 1)
	s.buf = s.buf[:kept+n]
	if errors.Is(err, io.EOF) {
		s.r = nil
	} else if err != nil {
		s.Fail(fmt.Errorf("the data is damaged (%w); copy the file again", err))
	}
	return err == nil
}

// ensure reports whether n bytes are left, and puts them in the buffer.
func (s *Scanner) ensure(n int) bool {
	for len(s.buf)-s.pos < n {
		if !s.fill() {
			return false
		}
	}
	return true
}

// Peek skips white space and returns the next byte, which is 0 at the end.
func (s *Scanner) Peek() byte {
	if s.pos < len(s.buf) && s.buf[s.pos] > ' ' {
		return s.buf[s.pos]
	}
	return s.skipSpace()
}

// sees reports whether b is at pos. It spares most calls of Peek, which is too long to be inlined.
func (s *Scanner) sees(b byte) bool { return uint(s.pos) < uint(len(s.buf)) && s.buf[s.pos] == b }

func (s *Scanner) skipSpace() byte {
	for s.pos < len(s.buf) || s.fill() {
		switch b := s.buf[s.pos]; b {
		case '\n':
			s.Line++
		case ' ', '\t', '\r':
		default:
			return b
		}
		s.pos++
	}
	return 0
}

// AtEnd reports whether no value is left. It passes a BOM, which files that were joined have between
// their values, DOS's Ctrl-Z, and lines of comment.
func (s *Scanner) AtEnd() bool {
	for {
		switch b := s.Peek(); {
		case b == charset.BOM[0] && s.ensure(len(charset.BOM)) && bytes.HasPrefix(s.buf[s.pos:], []byte(charset.BOM)):
			s.pos += len(charset.BOM)
		case b == 0x1a:
			s.pos++
		case b != '{' && s.ensure(2) && StartsRemark(s.buf[s.pos:]):
			s.SkipLine(math.MaxInt64)
		default:
			return s.pos == len(s.buf)
		}
	}
}

// End fails unless the input is at its end.
func (s *Scanner) End() {
	if !s.AtEnd() {
		s.Unexpected("the end of the file")
	}
}

// open enters an object or an array, and reports whether it has anything in it.
func (s *Scanner) open(bracket byte) bool {
	if s.Peek() != bracket {
		s.Unexpected(map[byte]string{'{': "an object", '[': "an array"}[bracket])
		return false
	}
	s.pos++
	if s.Peek() == bracket+'}'-'{' { // ] is as far from [
		s.pos++
		return false
	}
	s.Depth++
	if s.Depth > source.MaxDepth {
		s.Fail(fmt.Errorf("the JSON is nested more than %d deep, the limit; flatten it", source.MaxDepth))
	}
	return s.Err == nil
}

// next moves to the next member or element, or past the closing bracket if there is none.
func (s *Scanner) next(bracket byte) bool {
	switch {
	case s.sees(',') || s.Peek() == ',':
		s.pos++
		return true
	case s.sees(bracket):
		s.pos++
		s.Depth--
	default:
		s.Unexpected("a comma or " + string(bracket))
	}
	return false
}

// key reads a member's name and colon. The name is valid until the scanner's next call.
func (s *Scanner) key() []byte {
	if s.sees('"') || s.Peek() == '"' { // most names are ASCII without escapes, and need no copy
		rest := s.buf[s.pos+1:]
		if n := textRun(rest, ascii.HighBits); n+1 < min(len(rest), scanBuffer) && rest[n] == '"' && rest[n+1] == ':' {
			s.pos += n + len(`"":`)
			return rest[:n]
		}
	}
	s.keyBuf = append(s.keyBuf[:0], s.text(true)...)
	if s.Peek() != ':' {
		s.Unexpected("a colon")
		return nil
	}
	s.pos++
	return s.keyBuf
}

// passKey moves past a member's name and colon if they are spelt as key, and its value is no object.
func (s *Scanner) passKey(key string) bool {
	rest := s.buf[s.pos:]
	if len(rest) < len(key)+3 || key == "" {
		return false
	}
	start := numeric.Count(rest[0] == ' ') // which Python puts after a comma and after a colon
	end := start + len(key)
	if string(rest[start:end]) != key {
		return false
	}
	if end += numeric.Count(rest[end] == ' '); rest[end] <= ' ' || rest[end] == '{' {
		return false
	}
	s.pos += end
	return true
}

// textRun returns the length of the text at the start of buf that needs no decoding. It also ends at a byte that
// has a bit of stop, which is 0 or ascii.HighBits.
func textRun(buf []byte, stop uint64) int {
	i := 0
	for ; i+8 <= len(buf); i += 8 {
		word := binary.LittleEndian.Uint64(buf[i:])
		found := ascii.Matches(word, '"') | ascii.Matches(word, '\\') | ascii.Matches(word, '\n') | word&stop
		if found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(buf) && buf[i] != '"' && buf[i] != '\\' && buf[i] != '\n' && buf[i]&byte(stop) == 0 {
		i++
	}
	return i
}

// text reads a string. If it is to be kept, the result is valid until the scanner's next call.
func (s *Scanner) text(keep bool) []byte {
	if !s.sees('"') && s.Peek() != '"' {
		s.Unexpected("a name in double quotes")
		return nil
	}
	s.pos++
	s.textBuf = s.textBuf[:0]
	for s.Err == nil {
		n := textRun(s.buf[s.pos:], 0)
		run := s.buf[s.pos : s.pos+n]
		s.pos += n
		closed := s.pos < len(s.buf) && s.buf[s.pos] == '"'
		if keep && (!closed || len(s.textBuf) > 0) {
			s.textBuf = append(s.textBuf, run...)
			run = s.textBuf
		}
		switch {
		case keep && len(run) > source.MaxCell:
			s.Fail(source.ErrLongCell)
		case closed:
			s.pos++
			if keep {
				return charset.UTF8(run)
			}
			return run
		case s.pos == len(s.buf):
			if !s.fill() {
				s.Fail(errCut)
			}
		case s.buf[s.pos] == '\n':
			s.Fail(errors.New(`a string is not closed on its line; ` +
				`the line is cut short, or a line break is not written as \n`))
		default:
			if r := s.escape(); keep {
				s.textBuf = utf8.AppendRune(s.textBuf, r)
			}
		}
	}
	return nil
}

// escape reads the escape sequence at pos. Half a surrogate pair is left for utf8 to replace.
func (s *Scanner) escape() rune {
	if !s.ensure(2) {
		s.Fail(errCut)
		return 0
	}
	if i := bytes.IndexByte([]byte(`n"\t/rbf`), s.buf[s.pos+1]); i >= 0 {
		s.pos += 2
		return rune("\n\"\\\t/\r\b\f"[i])
	}
	r, ok := s.codeUnit()
	if !ok {
		s.Unexpected(`an escape such as \\ or \u00e9`)
		return 0
	}
	s.pos += len(`\u0000`)
	if utf16.IsSurrogate(r) {
		low, _ := s.codeUnit()
		r = utf16.DecodeRune(r, low)
		if r != utf8.RuneError {
			s.pos += len(`\u0000`)
		}
	}
	return r
}

func (s *Scanner) codeUnit() (rune, bool) {
	if !s.ensure(len(`\u0000`)) || string(s.buf[s.pos:s.pos+2]) != `\u` {
		return 0, false
	}
	unit, err := strconv.ParseUint(string(s.buf[s.pos+2:s.pos+6]), 16, 16)
	return rune(unit), err == nil
}

// StartsRemark reports whether text starts with a comment or a Markdown fence.
func StartsRemark(text []byte) bool {
	return bytes.HasPrefix(text, []byte("#")) || bytes.HasPrefix(text, []byte("//")) ||
		bytes.HasPrefix(text, []byte("``"))
}

// SkipLine moves to the next line end, and reports whether there is one before limit.
func (s *Scanner) SkipLine(limit int64) bool {
	for s.Offset() < limit && s.ensure(1) {
		if n := bytes.IndexByte(s.buf[s.pos:], '\n'); n >= 0 {
			s.pos += n
			return true
		}
		s.pos = len(s.buf)
	}
	return false
}
