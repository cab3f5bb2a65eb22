package xlsx

import (
	"bytes"
	"errors"
	"html"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/input/grid"
	"github.com/sbstat/sbstat/internal/input/source"
)

// An xmlReader steps from tag to tag, with limits on depth and size. A sheet is millions of tiny elements,
// on which encoding/xml more than doubles the time of a command.
type xmlReader struct {
	in    io.Reader
	err   error // of in; it counts once the buffer has been read
	buf   []byte
	pos   int
	depth int

	text   []byte // before the tag
	tag    []byte // between its brackets; it lies in the buffer
	name   []byte // without a prefix
	starts bool   // an element, as opposed to ending one
	cell   []byte // scratch space of value
}

var errXML = errors.New("its XML is malformed, or too deeply nested")

// fill drops what is before pos, and reads more.
func (x *xmlReader) fill() error {
	if x.err != nil {
		return x.err
	}
	kept := len(x.buf) - x.pos
	if x.pos > 0 {
		copy(x.buf, x.buf[x.pos:])
	}
	x.buf, x.pos = slices.Grow(x.buf[:kept], kept+1), 0
	n, err := io.ReadAtLeast(x.in, x.buf[kept:cap(x.buf)], 1)
	x.buf, x.err = x.buf[:kept+n], err
	return err
}

// next moves to the next start or end of an element, and returns io.EOF after the last.
func (x *xmlReader) next() (err error) {
	if x.text = x.text[:0]; x.starts && x.tag[len(x.tag)-1] == '/' { // <a/> ends at once
		x.starts, x.depth = false, x.depth-1
		return nil
	}
	for isElement := false; !isElement; {
		if err = x.readText(); err == nil {
			isElement, err = x.readTag()
		} else if errors.Is(err, io.EOF) && x.depth == 0 {
			return io.EOF
		}
		if err != nil && errors.Is(err, source.ErrLongCell) {
			return err
		} else if err != nil {
			return damagedWorkbook(err)
		}
	}
	tag, start, end := x.tag, 0, 1
	if x.starts = tag[0] != '/'; x.starts {
		x.depth++
	} else {
		x.depth, start = x.depth-1, 1
	}
	for ; end < len(tag) && tag[end] > ' ' && tag[end] != '/'; end++ {
		if tag[end] == ':' {
			start = end + 1
		}
	}
	if x.name = tag[start:end]; x.depth < 0 || x.depth > source.MaxDepth {
		return damagedWorkbook(errXML)
	}
	return nil
}

// readText adds to the text what comes before the next <, and moves past that.
func (x *xmlReader) readText() error {
	if x.pos < len(x.buf) && x.buf[x.pos] == '<' {
		x.pos++
		return nil
	}
	for {
		end := bytes.IndexByte(x.buf[x.pos:], '<')
		found := end >= 0
		if !found {
			end = len(x.buf) - x.pos
		}
		if x.text, x.pos = append(x.text, x.buf[x.pos:x.pos+end]...), x.pos+end; len(x.text) >= source.MaxCell {
			return source.ErrLongCell
		}
		if found {
			x.pos++
			return nil
		}
		if err := x.fill(); err != nil {
			return err
		}
	}
}

// readTag reads past a <. What is no element is passed over, or in the case of CDATA added to the text.
func (x *xmlReader) readTag() (isElement bool, err error) {
	for quote, n := byte(0), 0; ; {
		rest := x.buf[x.pos:min(len(x.buf), x.pos+source.MaxCell)]
		isElement = len(rest) == 0 || rest[0] != '!' && rest[0] != '?'
		for ; n < len(rest); n++ {
			switch b := rest[n]; {
			case !isMark[b]:
			case b == quote:
				quote = 0
			case quote != 0: // a > may lie within a value
			case b != '>':
				if isElement {
					quote = b
				}
			case n == 0:
				return false, errXML
			case isElement || x.passOver(rest[:n+1]):
				x.tag, x.pos = rest[:n], x.pos+n+1
				return isElement, nil
			}
		}
		if n == source.MaxCell {
			return false, source.ErrLongCell
		}
		if err := x.fill(); err != nil {
			return false, err
		}
	}
}

var isMark = [256]bool{'"': true, '\'': true, '>': true}

// passOver reports whether a tag that is no element is whole, up to its >. If it is CDATA, it then joins the text.
func (x *xmlReader) passOver(tag []byte) bool {
	data, isData := bytes.CutPrefix(tag, []byte("![CDATA["))
	if !isData {
		return !bytes.HasPrefix(tag, []byte("!--")) || bytes.HasSuffix(tag, []byte("-->"))
	}
	data, ends := bytes.CutSuffix(data, []byte("]]>"))
	if ends {
		x.text = append(x.text, html.EscapeString(string(data))...)
	}
	return ends
}

func (x *xmlReader) is(name string) bool { return string(x.name) == name }

// cutAttribute returns the first attribute in the rest of a tag, without its name's prefix, and what follows it.
// The name is nil if there is none.
func cutAttribute(tag []byte) (name, value, rest []byte) {
	i, start, end := 0, 0, 0
	for ; i < len(tag) && tag[i] != '='; i++ {
		if tag[i] <= ' ' {
			continue
		}
		if tag[i] == ':' {
			start = i + 1
		} else if end < i {
			start = i
		}
		end = i + 1
	}
	i++
	for i < len(tag) && tag[i] <= ' ' {
		i++
	}
	if i >= len(tag) {
		return nil, nil, nil
	}
	closing, escaped := i+1, false
	for ; closing < len(tag) && tag[closing] != tag[i]; closing++ {
		escaped = escaped || tag[closing] == '&'
	}
	if value = tag[i+1 : closing]; escaped {
		value = []byte(html.UnescapeString(string(value)))
	}
	return tag[start:end], value, tag[min(closing+1, len(tag)):]
}

// attribute returns a value of the element that has just started, whatever its name's prefix.
func (x *xmlReader) attribute(wanted string) string {
	for name, value, rest := cutAttribute(x.tag); name != nil; name, value, rest = cutAttribute(rest) {
		if string(name) == wanted {
			return string(value)
		}
	}
	return ""
}

func (x *xmlReader) isSet(name string) bool {
	return x.attribute(name) == "1" || x.attribute(name) == "true"
}

// value reads to the end of the cell or shared string that has just started. It returns the text, which is
// good until the next call, and whether there is a formula.
func (x *xmlReader) value() (text []byte, formula bool, _ error) {
	x.cell = x.cell[:0]
	for depth, phonetic := x.depth, false; x.depth >= depth; {
		if err := x.next(); err != nil {
			return nil, false, err
		}
		switch string(x.name) {
		case "rPh":
			phonetic = x.starts
		case "f":
			formula = true
		case "v", "t":
			if !x.starts && !phonetic {
				x.cell = append(x.cell, x.text...)
			}
		}
		if len(x.cell) > source.MaxCell {
			return nil, false, source.ErrLongCell
		}
	}
	text = x.cell
	if slices.ContainsFunc(text, func(b byte) bool { return b == '&' || b == '\r' || b == '_' || b >= utf8.RuneSelf }) {
		if !utf8.Valid(text) {
			return nil, false, damagedWorkbook(errXML)
		}
		lines := bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		text = unescapeCell([]byte(html.UnescapeString(string(lines))))
	}
	return grid.TrimPadding(text), formula, nil
}

// plainCell reads the next element in one step if it is a number or a shared text as every program writes them:
// <c r="A1" t="s"><v>12</v></c>. The cell lies in the buffer.
func (x *xmlReader) plainCell(c *storedCell) bool {
	rest := x.buf[x.pos:]
	if len(rest) < 2 || string(rest[:2]) != "<c" || x.starts && x.tag[len(x.tag)-1] == '/' {
		return false
	}
	run := func(at int) int {
		for at < len(rest) && ascii.InLiteral[rest[at]] {
			at++
		}
		return at
	}
	at := len("<c")
	for *c = (storedCell{}); at+4 < len(rest) && rest[at] == ' ' && string(rest[at+2:at+4]) == `="`; at++ {
		name, start := rest[at+1], at+4
		if at = run(start); at == len(rest) || rest[at] != '"' || !ascii.InLiteral[name] {
			return false
		}
		c.set(name, rest[start:at])
	}
	const opens, closes = "><v>", "</v></c>"
	start := at + len(opens)
	end := run(start)
	if end+len(closes) > len(rest) || string(rest[at:start]) != opens || string(rest[end:end+len(closes)]) != closes {
		return false
	}
	c.value, x.pos = rest[start:end], x.pos+end+len(closes)
	return true
}

// unescapeCell decodes _x000D_, which is how a workbook holds characters that XML cannot.
func unescapeCell(text []byte) []byte {
	plain := text[:0]
	for i := 0; i < len(text); i++ {
		if rest := text[i:]; len(rest) >= 7 && string(rest[:2]) == "_x" && rest[6] == '_' {
			if r, err := strconv.ParseUint(string(rest[2:6]), 16, 16); err == nil {
				plain, i = utf8.AppendRune(plain, rune(r)), i+6
				continue
			}
		}
		plain = append(plain, text[i])
	}
	return plain
}
