package shape

import (
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/sbstat/sbstat/internal/ascii"
)

// A lowerer is strings.ToLower at eight letters a step, which is several times as fast on long replies.
type lowerer struct{ buffer []byte }

// lower stands in for the library's. It allocates only for a text that has capitals.
func (l *lowerer) lower(args ...any) (any, error) {
	text := args[0].(string)
	const fromA, pastZ = (0x80 - 'A') * ascii.LowBits, (0x7f - 'Z') * ascii.LowBits // they carry into the high bit
	rest, lowered := unsafe.Slice(unsafe.StringData(text), len(text)), l.buffer[:0]
	for len(rest) > 0 {
		lowered = slices.Grow(lowered, len(rest))
		room, at := lowered[len(lowered):][:len(rest)], 0
		for ; at+8 <= len(rest); at += 8 {
			word := binary.LittleEndian.Uint64(rest[at : at+8])
			if word&ascii.HighBits != 0 {
				break
			}
			capitals := (word + fromA) &^ (word + pastZ) & ascii.HighBits
			binary.LittleEndian.PutUint64(room[at:at+8], word|capitals>>2)
		}
		rest, lowered = rest[at:], lowered[:len(lowered)+at]
		if r, size := utf8.DecodeRune(rest); size > 0 {
			rest, lowered = rest[size:], utf8.AppendRune(lowered, unicode.ToLower(r))
		}
	}
	if l.buffer = lowered; string(lowered) == text {
		return args[0], nil
	}
	return string(lowered), nil
}
