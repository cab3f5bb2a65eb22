package table

import (
	"math"
	"math/bits"
)

// mostFives is the highest power of five that fits in 63 bits.
const mostFives = 27

var powersOfFive = func() (powers [mostFives + 1]uint64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 5 * powers[i-1]
	}
	return powers
}()

// parseShort reads a decimal of at most 19 significant digits and a modest exponent, which is nearly
// every number that a program writes, to the same bits as strconv.ParseFloat and in half the time.
// It declines anything else.
func parseShort(text string) (float64, bool) {
	if text == "" {
		return 0, false
	}
	// The sign is as good as random, so it is kept out of the branches.
	i := 0
	if text[0] == '-' {
		i = 1
	}
	sign, start := uint64(i)<<63, i
	var digits uint64
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		digits = 10*digits + uint64(text[i]-'0')
	}
	count, exponent := i-start, 0
	if i < len(text) && text[i] == '.' {
		point := i + 1
		digits, i = appendDigits(digits, text, point)
		count, exponent = count+i-point, point-i
	}
	if count == 0 || count > 19 && count-leadingZeros(text[start:i]) > 19 {
		return 0, false
	}
	if i < len(text) {
		written, ok := parseExponent(text[i:])
		if exponent += written; !ok {
			return 0, false
		}
	}
	if exponent < -mostFives || exponent > mostFives {
		return 0, false
	}
	return math.Float64frombits(sign | scale(digits, exponent)), true
}

// appendDigits reads the run of digits at i onto the end of n, eight at a time while it can.
func appendDigits(n uint64, text string, i int) (uint64, int) {
	const ones = 0x0101010101010101
	for ; i+8 <= len(text); i += 8 {
		s := text[i : i+8]
		word := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		word ^= '0' * ones
		if (word|(word+6*ones))&(0xf0*ones) != 0 {
			break // some byte is above 9
		}
		word = (10*word + word>>8) & 0x00ff00ff00ff00ff
		word = (100*word + word>>16) & 0x0000ffff0000ffff
		n = 1e8*n + (10000*word+word>>32)&0xffffffff
	}
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		n = 10*n + uint64(text[i]-'0')
	}
	return n, i
}

func leadingZeros(text string) (n int) {
	for i := 0; i < len(text) && (text[i] == '0' || text[i] == '.'); i++ {
		if text[i] == '0' {
			n++
		}
	}
	return n
}

// parseExponent reads all of text as an exponent of up to three digits, such as e-05.
func parseExponent(text string) (int, bool) {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return 0, false
	}
	start, sign := 1, 1
	switch text[1] {
	case '-':
		start, sign = 2, -1
	case '+':
		start = 2
	}
	n, end := appendDigits(0, text, start)
	return sign * int(n), end == len(text) && end > start && end-start <= 3
}

// scale returns the bits of the float64 nearest to n × 10^exponent. Since 10^e is 5^e × 2^e, one
// 128-bit product or quotient gives the leading 63 or 64 bits, and whether any others are set.
func scale(n uint64, exponent int) uint64 {
	if n == 0 {
		return 0
	}
	five := powersOfFive[max(exponent, -exponent)]
	shiftN, shiftFive := bits.LeadingZeros64(n), bits.LeadingZeros64(five)
	n, five = n<<shiftN, five<<shiftFive
	var top, rest uint64
	if exponent >= 0 {
		top, rest = bits.Mul64(n, five)
		exponent += 64 - shiftN - shiftFive
	} else {
		top, rest = bits.Div64(n>>1, n<<63, five)
		exponent += shiftFive - shiftN - 63
	}
	// The value is now top × 2^exponent. Its bits below the 53 kept decide the rounding, ties to even.
	spare := bits.LeadingZeros64(top)
	top, exponent = top<<spare, exponent-spare
	mantissa, below := top>>11, top&0x7ff|min(rest, 1)
	mantissa += (below + 0x3ff + mantissa&1) >> 11
	// The mantissa's leading bit, and any carry from rounding, add to the exponent's field.
	return uint64(exponent+63+1022)<<52 + mantissa
}
