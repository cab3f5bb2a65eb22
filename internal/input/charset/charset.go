// Package charset turns the bytes that editors and spreadsheets save into UTF-8. Tables, a study's
// items and study.toml are all decoded here.
package charset

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// BOM is the byte-order mark, in UTF-8.
const BOM = "\ufeff"

// Decode returns a whole file as UTF-8, with Unix line ends and no byte-order mark.
func Decode(data []byte) []byte {
	if wide, _ := Wide(data); wide != nil {
		data, _ = wide.NewDecoder().Bytes(data) // it replaces what it cannot read
	}
	return UTF8(Lines(data))
}

// Lines returns text with Unix line ends, and without UTF-8's byte-order mark.
func Lines(text []byte) []byte {
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte(BOM)), []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
}

// UTF8 returns text itself if it is valid UTF-8. Anything else is taken for Windows-1252, which is
// what Excel saves as CSV in western locales.
func UTF8(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	decoded, _ := charmap.Windows1252.NewDecoder().Bytes(text) // every byte has a reading
	return decoded
}

// Wide returns the encoding of a file that starts with head, and the bytes in its unit, if it is
// UTF-16 or UTF-32. Otherwise the encoding is nil.
func Wide(head []byte) (wide encoding.Encoding, unit int64) {
	switch {
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), 4
	case bytes.HasPrefix(head, []byte("\xff\xfe")), opensInASCII(head, 0):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), 2
	case bytes.HasPrefix(head, []byte("\xfe\xff")), opensInASCII(head, 1):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM), 2
	}
	return nil, 1
}

// opensInASCII knows UTF-16 without a mark by its first character, whose low byte is at low. A binary
// format that starts with a small length differs in that two zero bytes follow.
func opensInASCII(head []byte, low int) bool {
	return len(head) >= 8 && head[1-low] == 0 && '\t' <= head[low] && head[low] <= '~' && head[2]|head[3] != 0
}

// Strict is Decode for a file whose every character counts. Unless a byte-order mark says otherwise it must
// be UTF-8. If it is not, badLine is the first line that is at fault, from 1.
func Strict(data []byte) (text []byte, badLine int) {
	// With a mark the decoder replaces what it cannot read, and so UTF-8's own is taken off first.
	text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), bytes.TrimPrefix(data, []byte(BOM)))
	text = Lines(text)
	for line := range bytes.Lines(text) {
		badLine++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return nil, badLine
		}
	}
	return text, 0
}
