package xlsx

import (
	"bufio"
	"bytes"
	"errors"
	"html"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/sbstat/sbstat/internal/input/grid"
	"github.com/sbstat/sbstat/internal/input/source"
)

// An xmlReader steps from tag to tag, with limits on depth and size. A sheet is millions of tiny elements,
// on which encoding/xml more than doubles the time of a command.
type xmlReader struct {
	in    *bufio.Reader
	depth int

	text   []byte // before the tag
	tag    []byte // between its brackets
	name   []byte // without a prefix
	starts bool   // an element, as opposed to ending one
	cell   []byte // scratch space of value
}

var errXML = errors.New("its XML is malformed, or too deeply nested")

// until appends the bytes up to and including mark.
func (x *xmlReader) until(dst []byte, mark byte) ([]byte, error) {
	for {
		piece, err := x.in.ReadSlice(mark)
		if dst = append(dst, piece...); len(dst) > source.MaxCell {
			return nil, source.ErrLongCell
		}
		if err != bufio.ErrBufferFull { //nolint:errorlint // it is never wrapped
			return dst, err
		}
	}
}

// next moves to the next start or end of an element, and returns io.EOF after the last.
func (x *xmlReader) next() (err error) {
	if x.text = x.text[:0]; x.starts && x.tag[len(x.tag)-1] == '/' { // <a/> ends at once
		x.starts, x.depth = false, x.depth-1
		return nil
	}
	for isElement := false; !isElement; {
		if x.text, err = x.until(x.text, '<'); errors.Is(err, io.EOF) && x.depth == 0 {
			return io.EOF
		} else if err == nil {
			x.text = x.text[:len(x.text)-1]
			isElement, err = x.readTag()
		}
		if errors.Is(err, source.ErrLongCell) {
			return err
		} else if err != nil {
			return damagedWorkbook(err)
		}
	}
	if x.starts = x.tag[0] != '/'; x.starts {
		x.depth++
	} else {
		x.depth--
	}
	start, end := 0, 1
	for ; end < len(x.tag) && x.tag[end] > ' ' && x.tag[end] != '/'; end++ {
		if x.tag[end] == ':' {
			start = end + 1
		}
	}
	if x.name = bytes.TrimPrefix(x.tag[start:end], []byte("/")); x.depth < 0 || x.depth > source.MaxDepth {
		return damagedWorkbook(errXML)
	}
	return nil
}

// readTag reads past a <. What is no element is passed over, or in the case of CDATA added to the text.
func (x *xmlReader) readTag() (isElement bool, err error) {
	x.tag = x.tag[:0]
	for quote, seen := byte(0), 0; ; seen = len(x.tag) {
		if x.tag, err = x.until(x.tag, '>'); err != nil {
			return false, err
		}
		if first := x.tag[0]; first == '>' {
			return false, errXML
		} else if first == '!' || first == '?' {
			data, isData := bytes.CutPrefix(x.tag, []byte("![CDATA["))
			if data, ends := bytes.CutSuffix(data, []byte("]]>")); isData && ends {
				x.text = append(x.text, html.EscapeString(string(data))...)
				return false, nil
			}
			if !isData && (!bytes.HasPrefix(x.tag, []byte("!--")) || bytes.HasSuffix(x.tag, []byte("-->"))) {
				return false, nil
			}
			continue
		}
		for _, b := range x.tag[seen:] {
			if b == quote {
				quote = 0
			} else if quote == 0 && (b == '"' || b == '\'') {
				quote = b
			}
		}
		if quote == 0 { // and so the > is not within a value
			x.tag = x.tag[:len(x.tag)-1]
			return true, nil
		}
	}
}

func (x *xmlReader) is(name string) bool { return string(x.name) == name }

// attribute returns a value of the element that has just started, whatever its name's prefix.
func (x *xmlReader) attribute(name string) string {
	for rest := x.tag; ; {
		key, value, found := bytes.Cut(rest, []byte("="))
		if value = bytes.TrimSpace(value); !found || len(value) == 0 {
			return ""
		}
		value, rest, _ = bytes.Cut(value[1:], value[:1])
		before, named := bytes.CutSuffix(bytes.TrimSpace(key), []byte(name))
		if n := len(before); named && (n == 0 || before[n-1] <= ' ' || before[n-1] == ':') {
			return html.UnescapeString(string(value))
		}
	}
}

func (x *xmlReader) isSet(name string) bool {
	return x.attribute(name) == "1" || x.attribute(name) == "true"
}

// value reads to the end of the cell or shared string that has just started. It returns the text, and
// whether there is a formula.
func (x *xmlReader) value() (_ string, formula bool, _ error) {
	x.cell = x.cell[:0]
	for depth, phonetic := x.depth, false; x.depth >= depth; {
		if err := x.next(); err != nil {
			return "", false, err
		}
		switch {
		case x.is("rPh"):
			phonetic = x.starts
		case x.is("f"):
			formula = true
		case (x.is("v") || x.is("t")) && !x.starts && !phonetic:
			x.cell = append(x.cell, x.text...)
		}
		if len(x.cell) > source.MaxCell {
			return "", false, source.ErrLongCell
		}
	}
	text := x.cell
	if !utf8.Valid(text) {
		return "", false, damagedWorkbook(errXML)
	}
	if bytes.ContainsAny(text, "&\r") {
		text = []byte(html.UnescapeString(string(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))))
	}
	return string(grid.TrimPadding(unescapeCell(text))), formula, nil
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
