package table

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/sbstat/sbstat/internal/ascii"
	"github.com/sbstat/sbstat/internal/numeric"
)

// mostFives is the highest power of five that fits in 63 bits.
const mostFives = 27

// A powerOfFive is a number from 2⁶³ to 2⁶⁴, times 2^−shift.
type powerOfFive struct {
	value      uint64
	shift      int
	reciprocal uint64 // just under 2¹²⁷/value
}

var powersOfFive = func() (powers [mostFives + 1]powerOfFive) {
	power := uint64(1)
	for i := range powers {
		shift := bits.LeadingZeros64(power)
		reciprocal, _ := bits.Div64(math.MaxInt64, math.MaxUint64, power<<shift)
		powers[i] = powerOfFive{power << shift, shift, reciprocal}
		power *= 5
	}
	return powers
}()

var powersOfTen = [8]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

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
		exponent += written
		if !ok {
			return 0, false
		}
	}
	if exponent < -mostFives || exponent > mostFives {
		return 0, false
	}
	return math.Float64frombits(sign | scale(digits, exponent)), true
}

// parseWord reads a cell in one step if it has up to eight digits and points after any sign, as most ids, counts and
// rounded measurements do. word is the eight bytes that end with it. Both parts of the quotient are exact, so it is
// rounded correctly.
func parseWord(word uint64, first byte, n int) (float64, bool) {
	sign := numeric.Count(first == '-')
	if n -= sign; uint(n-1) >= 8 {
		return 0, false
	}
	word = (word ^ '0'*ascii.LowBits) & (math.MaxUint64 << ((64 - 8*n) & 63))
	var x float64
	if others := ascii.NotDigits(word); others == 0 {
		x = float64(int64(wordValue(word)))
	} else {
		at := bits.TrailingZeros64(others) & 56
		whole := word & (1<<at - 1)
		if word ^= ('.' ^ '0') << at; word>>at&0xff != 0 || ascii.NotDigits(word) != 0 || n == 1 {
			return 0, false
		}
		x = float64(int64(wordValue(word^whole|whole<<8))) / float64(int64(powersOfTen[7-at/8]))
	}
	return math.Float64frombits(uint64(sign)<<63 | math.Float64bits(x)), true
}

// appendDigits reads the run of digits at i onto the end of n, eight at a time while it can.
func appendDigits(n uint64, text string, i int) (uint64, int) {
	for ; i+8 <= len(text); i += 8 {
		word := digitWord(text[i : i+8])
		if ascii.NotDigits(word) != 0 {
			break
		}
		n = 1e8*n + wordValue(word)
	}
	// How many digits are left is as good as random, so a loop over them would be mispredicted. The
	// text's last word holds them, after some bytes that the mask turns into leading zeros.
	if left := len(text) - i; uint(left) < 8 && len(text) >= 8 {
		word := digitWord(text[len(text)-8:]) &^ (math.MaxUint64 >> (8 * left))
		if ascii.NotDigits(word) == 0 {
			return powersOfTen[left]*n + wordValue(word), len(text)
		}
	}
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		n = 10*n + uint64(text[i]-'0')
	}
	return n, i
}

// digitWord returns eight bytes, the first of them lowest, with each digit turned into its value.
func digitWord(s string) uint64 { return ascii.Word(s) ^ '0'*ascii.LowBits }

// wordValue joins eight digits into pairs, the pairs into fours, and those into one number.
func wordValue(word uint64) uint64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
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
	five := &powersOfFive[max(exponent, -exponent)]
	shift := bits.LeadingZeros64(n)
	n <<= shift & 63
	var top, rest uint64
	if exponent >= 0 {
		top, rest = bits.Mul64(n, five.value)
		exponent += 64 - shift - five.shift
	} else {
		// Multiplying is faster than dividing, and falls short by less than 2. That can change the
		// rounding only where the last bits are about to carry.
		top, _ = bits.Mul64(n, five.reciprocal)
		rest = 1
		if top&0x1ff >= 0x1fe {
			top, rest = bits.Div64(n>>1, n<<63, five.value)
		}
		exponent += five.shift - shift - 63
	}
	// The value is now top × 2^exponent. Its bits below the 53 kept decide the rounding, ties to even.
	spare := ^top >> 63
	top, exponent = top<<spare, exponent-int(spare)
	mantissa, below := top>>11, top&0x7ff|min(rest, 1)
	mantissa += (below + 0x3ff + mantissa&1) >> 11
	// The mantissa's leading bit, and any carry from rounding, add to the exponent's field.
	return uint64(exponent+63+1022)<<52 + mantissa
}

// appendShort is the inverse of parseShort for a number below ten million that has at most eight decimals, as counts
// and rounded measurements do. No two decimals of 15 digits share a float64, so one that reads as x is its
// shortest form. It declines any other number.
func appendShort(text []byte, x float64) ([]byte, bool) {
	size := math.Abs(x)
	n := int64(size*1e8 + 0.5)
	if size >= 1e7 || float64(n)/1e8 != size {
		return text, false
	}
	// The sign is as good as random, so it is kept out of the branches.
	text = append(text, '-')[:len(text)+int(math.Float64bits(x)>>63)]
	if whole := n / 1e8; whole < 10 {
		text = append(text, '0'+byte(whole))
	} else {
		text = strconv.AppendInt(text, whole, 10)
	}
	if decimals := wordOf(uint64(n % 1e8)); decimals != 0 {
		text = binary.LittleEndian.AppendUint64(append(text, '.'), decimals|'0'*ascii.LowBits)
		text = text[:len(text)-bits.LeadingZeros64(decimals)/8]
	}
	return text, true
}

// wordOf is the inverse of wordValue. It splits n into fours, those into pairs, and the pairs into digits.
func wordOf(n uint64) uint64 {
	word := n/10000 | n%10000<<32
	high := word * 10486 >> 20 & 0x0000007f0000007f // each over 100
	word = high | (word-100*high)<<16
	high = word * 103 >> 10 & 0x000f000f000f000f // each over 10
	return high | (word-10*high)<<8
}
