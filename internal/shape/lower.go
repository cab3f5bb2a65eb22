package shape

import (
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/numeric"
)

// A lowerer is strings.ToLower at 32 letters a step, which is several times as fast on long replies.
type lowerer struct {
	buffer []byte
	lends  bool // a result is needed only until the next call
}

// lower stands in for the library's. It allocates only for a text that has capitals.
func (l *lowerer) lower(args ...any) (any, error) {
	text := args[0].(string)
	rest, lowered := unsafe.Slice(unsafe.StringData(text), len(text)), l.buffer[:0]
	for len(rest) > 0 {
		lowered = slices.Grow(lowered, len(rest))
		room, at := lowered[len(lowered):][:len(rest)], 0
		for at+32 <= len(rest) && lowerWords((*[32]byte)(room[at:]), (*[32]byte)(rest[at:])) {
			at += 32
		}
		for ; at < len(rest) && rest[at] < utf8.RuneSelf; at++ {
			room[at] = rest[at] | byte(numeric.Count(rest[at]-'A' < 26))<<5
		}
		rest, lowered = rest[at:], lowered[:len(lowered)+at]
		if r, size := utf8.DecodeRune(rest); size > 0 {
			rest, lowered = rest[size:], utf8.AppendRune(lowered, unicode.ToLower(r))
		}
	}
	if l.buffer = lowered; l.lends {
		return ascii.View(lowered), nil
	}
	if string(lowered) == text {
		return args[0], nil
	}
	return string(lowered), nil
}

// lowerWords reports whether the text is ASCII, without which what it writes is of no use.
func lowerWords(lowered, text *[32]byte) bool {
	const fromA, pastZ = (0x80 - 'A') * ascii.LowBits, (0x7f - 'Z') * ascii.LowBits // they carry into the high bit
	eight := func(at int) uint64 {
		word := binary.LittleEndian.Uint64(text[at:])
		binary.LittleEndian.PutUint64(lowered[at:], word|(word+fromA)&^(word+pastZ)&ascii.HighBits>>2)
		return word
	}
	return (eight(0)|eight(8)|eight(16)|eight(24))&ascii.HighBits == 0
}
