// Package ascii holds the small scans of text that several packages need.
package ascii

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"
)

// DigitRun returns the number of digits that text starts with.
func DigitRun[T string | []byte](text T) int {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// DecimalRun returns the length of the number such as 12 or -0.5 that text starts with, or 0. It reads a word at a
// time, and so finds none in the last eight bytes.
func DecimalRun(text []byte) int {
	start, hasPoint := 0, false
	if len(text) > 0 && text[0] == '-' {
		start = 1
	}
	for at := start; at+8 <= len(text); {
		others := NotDigits(binary.LittleEndian.Uint64(text[at:]) ^ '0'*LowBits)
		if at += bits.TrailingZeros64(others) / 8; others == 0 {
			continue
		}
		if at == start {
			break
		}
		if hasPoint || text[at] != '.' {
			return at
		}
		start, at, hasPoint = at+1, at+1, true
	}
	return 0
}

// NotDigits takes a word whose digits have been turned into their values. It sets bits of the first byte that is
// none, and of no earlier byte.
func NotDigits(word uint64) uint64 { return (word | (word + 6*LowBits)) & (0xf0 * LowBits) }

// InLiteral says which bytes may be in a number or a bare word.
var InLiteral = func() (in [256]bool) {
	for b := byte(0); b < 128; b++ {
		in[b] = b-'0' <= 9 || b|0x20-'a' < 26 || b == '-' || b == '+' || b == '.'
	}
	return in
}()

// IsExponent reports whether text is such as e-7.
func IsExponent(text []byte) bool {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return false
	}
	text = text[1:]
	if text[0] == '+' || text[0] == '-' {
		text = text[1:]
	}
	return len(text) > 0 && DigitRun(text) == len(text)
}

// CompareNaturally orders runs of digits by their value, so that part-2 comes before part-10.
func CompareNaturally(a, b string) int {
	x, y := a, b
	for x != "" && y != "" {
		m, n := DigitRun(x), DigitRun(y)
		order := cmp.Compare(x[0], y[0])
		if m > 0 && n > 0 {
			p, q := strings.TrimLeft(x[:m], "0"), strings.TrimLeft(y[:n], "0")
			order = cmp.Or(cmp.Compare(len(p), len(q)), strings.Compare(p, q))
		}
		if order != 0 {
			return order
		}
		x, y = x[max(m, 1):], y[max(n, 1):]
	}
	return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(a, b))
}

// HasPrefixFold is bytes.HasPrefix without regard to case.
func HasPrefixFold(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && bytes.EqualFold(b[:len(prefix)], []byte(prefix))
}

// IsPlain reports, cheaply, that a cell has neither padding nor a quote at its start, and no padding at its end.
func IsPlain(cell []byte) bool {
	return len(cell) > 0 && cell[0]-'(' <= '~'-'(' && cell[len(cell)-1]-'!' <= '~'-'!'
}

// View returns b as a string, which is good for as long as the bytes do not change.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Word returns the first eight bytes of a text, the first of them lowest.
func Word(text string) uint64 {
	return binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(text[:8]), 8))
}

// CountLines counts line feeds.
func CountLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }

// The lowest and the highest bit of each byte of a word.
const (
	LowBits  = 0x0101010101010101
	HighBits = 0x8080808080808080
)

// Matches sets the high bit of the first byte of word that equals b, and of no earlier byte.
func Matches(word uint64, b byte) uint64 {
	word ^= LowBits * uint64(b)
	return (word - LowBits) &^ word & HighBits
}
