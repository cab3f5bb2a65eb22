package shape

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/sbstat/sbstat/internal/input/ascii"
)

// A lowerer is strings.ToLower at eight letters a step, which is several times as fast on long replies.
type lowerer struct{ buffer []byte }

// lower returns text in lower case, which is good until the next call.
func (l *lowerer) lower(text string) []byte {
	const fromA, pastZ = (0x80 - 'A') * ascii.LowBits, (0x7f - 'Z') * ascii.LowBits // they carry into the high bit
	rest, lowered := unsafe.Slice(unsafe.StringData(text), len(text)), l.buffer[:0]
	for len(rest) > 0 {
		for len(rest) >= 8 {
			word := binary.LittleEndian.Uint64(rest)
			if word&ascii.HighBits != 0 {
				break
			}
			capitals := (word + fromA) &^ (word + pastZ) & ascii.HighBits
			rest, lowered = rest[8:], binary.LittleEndian.AppendUint64(lowered, word|capitals>>2)
		}
		if r, size := utf8.DecodeRune(rest); size > 0 {
			rest, lowered = rest[size:], utf8.AppendRune(lowered, unicode.ToLower(r))
		}
	}
	l.buffer = lowered
	return lowered
}

// call stands in for the library's lower.
func (l *lowerer) call(args ...any) (any, error) {
	if text := args[0].(string); string(l.lower(text)) != text {
		return string(l.buffer), nil
	}
	return args[0], nil
}
