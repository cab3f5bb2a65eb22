package delimited

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/bits"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/grid"
	"github.com/sbstat/sbstat/internal/input/source"
)

// A dialect is a way of separating and quoting cells. A line ends in LF, CRLF or CR.
type dialect struct {
	delimiter byte
	backslash bool // a quote inside a quoted cell is \", as R's write.table has it, and not ""
}

// A field is where a cell lies in a buffer, without its quotes.
type field struct {
	start, end int
	escaped    bool // it holds escaped quotes
}

// A splitter cuts a buffer into records.
type splitter struct {
	dialect
	buf    []byte
	final  bool // the buffer ends where the input does
	pos    int
	lines  int     // line ends before pos
	strays int     // cells that open with a quote but are not quoted
	fields []field // of the last record
}

var (
	errShortBuffer = errors.New("the record goes on past the buffer")
	errOpenQuote   = errors.New(`a quoted cell starts in this row and is never closed; ` +
		`the file is cut short, or a " in a cell is not doubled`)
)

// next splits the record at pos and moves past it. After an error nothing has moved.
func (s *splitter) next() error {
	if s.nextSimple() {
		return nil
	}
	buf, i, lines := s.buf, s.pos, 1
	s.fields = s.fields[:0]
	for {
		start := i
		for s.delimiter == ' ' && i < len(buf) && buf[i] == ' ' {
			i, start = i+1, i+1
		}
		f, quoted := field{start: start}, false
		if i < len(buf) && (buf[i] == '"' || buf[i] == ' ') {
			var err error
			if f, i, quoted, err = s.quoted(start); err != nil {
				return err
			}
		}
		if quoted {
			lines += ascii.CountLines(buf[f.start:f.end])
		} else {
			i = s.cellEnd(start)
			f = field{start: start, end: i}
		}
		s.fields = append(s.fields, f)
		if len(s.fields) > source.MaxColumns {
			return source.ErrTooManyColumns
		}
		if i < len(buf) && buf[i] == s.delimiter {
			i++
			continue
		}
		if !s.final && (i == len(buf) || buf[i] == '\r' && i+1 == len(buf)) {
			return errShortBuffer
		}
		if i+1 < len(buf) && buf[i] == '\r' && buf[i+1] == '\n' {
			i++
		}
		s.pos, s.lines = min(i+1, len(buf)), s.lines+lines
		return nil
	}
}

// nextSimple is next for a line without quotes, which it takes eight bytes at a time. It declines
// any other, and the buffer's last.
func (s *splitter) nextSimple() bool {
	buf, start, fields := s.buf, s.pos, s.fields[:0]
	// One comparison finds quotes and line ends, with a few other bytes that are passed over below.
	const low7, belowHash = ^uint64(ascii.HighBits), (0x80 - '#') * ascii.LowBits
	delimiters := ascii.LowBits * uint64(s.delimiter)
	for at := start; at+9 <= len(buf) && len(fields) < source.MaxColumns-8 && s.delimiter != ' '; at += 8 {
		word := binary.LittleEndian.Uint64(buf[at:])
		other := word ^ delimiters
		found := ^((other&low7 + low7 | other) & (word&low7 + belowHash | word)) & ascii.HighBits
		for ; found != 0; found &= found - 1 {
			switch i := at + bits.TrailingZeros64(found)/8; buf[i] {
			case s.delimiter:
				fields, start = append(fields, field{start: start, end: i}), i+1
			case '\r', '\n':
				fields = append(fields, field{start: start, end: i})
				s.fields, s.pos, s.lines = fields, i+1, s.lines+1
				if buf[i] == '\r' && buf[i+1] == '\n' {
					s.pos++
				}
				return true
			case '"':
				return false
			}
		}
	}
	return false
}

// cellEnd finds the next delimiter or line end, eight bytes at a time.
func (s *splitter) cellEnd(i int) int {
	buf := s.buf
	for ; i+8 <= len(buf); i += 8 {
		word := binary.LittleEndian.Uint64(buf[i:])
		found := ascii.Matches(word, s.delimiter) | ascii.Matches(word, '\n') | ascii.Matches(word, '\r')
		if found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(buf) && !s.endsCell(buf[i]) {
		i++
	}
	return i
}

func (d dialect) endsCell(b byte) bool { return b == d.delimiter || b == '\n' || b == '\r' }

// quoted reads the cell at start if it is in quotes, and returns where it ends. A cell such as
// `"No," she said`, from a writer that never quotes, is not.
func (s *splitter) quoted(start int) (f field, end int, ok bool, err error) {
	buf, i := s.buf, s.skipPadding(start)
	if i == len(buf) || buf[i] != '"' {
		return f, 0, false, nil
	}
	f.start = i + 1
	for i = f.start; ; i++ {
		n := bytes.IndexByte(buf[i:], '"')
		if n < 0 && s.final {
			return f, 0, false, errOpenQuote
		}
		i += n
		if n < 0 || i+1 == len(buf) && !s.final {
			return f, 0, false, errShortBuffer
		}
		switch {
		case s.backslash && buf[i-1] == '\\':
			f.escaped = true
		case !s.backslash && i+1 < len(buf) && buf[i+1] == '"':
			f.escaped, i = true, i+1
		default:
			f.end, end = i, s.skipPadding(i+1)
			ok = end == len(buf) || s.endsCell(buf[end])
			if !ok {
				s.strays++
			}
			return f, end, ok, nil
		}
	}
}

func (s *splitter) skipPadding(i int) int {
	for s.delimiter != ' ' && i < len(s.buf) && s.buf[i] == ' ' {
		i++
	}
	return i
}

// cell returns a field's text, without padding. It may lie in the buffer.
func (s *splitter) cell(f field) []byte {
	cell := s.buf[f.start:f.end]
	if f.escaped {
		escape := `""`
		if s.backslash {
			escape = `\"`
		}
		cell = bytes.ReplaceAll(cell, []byte(escape), []byte(`"`))
	}
	return grid.Clean(cell)
}

// row returns the cells of the last record.
func (s *splitter) row() []string {
	row := make([]string, len(s.fields))
	for i, f := range s.fields {
		cell := s.buf[f.start:f.end]
		if needsCleaning(cell, true) {
			cell = s.cell(f)
		}
		row[i] = string(cell)
	}
	return row
}

// isBlank reports whether the last record holds nothing.
func (s *splitter) isBlank() bool {
	for _, f := range s.fields {
		if cell := s.buf[f.start:f.end]; ascii.IsPlain(cell) && cell[0] != '`' || !isFiller(s.cell(f)) {
			return false
		}
	}
	return true
}

// isFiller knows an empty cell, the Ctrl-Z with which DOS ends a file, and Markdown's fences.
func isFiller(cell []byte) bool {
	switch string(cell) {
	case "", "\x1a", "```", "```csv", "```tsv", "```text":
		return true
	}
	return false
}
