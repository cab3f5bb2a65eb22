package plots

import (
	"math"
	"strconv"
	"strings"
)

// A tick without a label is a minor one.
type tick struct {
	value float64
	label string
}

// ticks returns round ticks for an axis of the given length. room says how much of the axis a label needs.
func (s *scale) ticks(length float64, room func(label string) float64) (ticks []tick) {
	unit := s.unit()
	low, high := s.low*unit, s.high*unit
	if s.log {
		low, high = s.low+math.Log10(unit), s.high+math.Log10(unit)
		ticks = logTicks(low, high, length, room)
		low, high = math.Pow(10, low), math.Pow(10, high)
	}
	if ticks == nil {
		slack := 1e-9 * (high - low) // a Range often ends on a tick
		ticks = linearTicks(low-slack, high+slack, s.whole, length, room)
	}
	for i := range ticks {
		ticks[i].value /= unit
	}
	return ticks
}

// A step is digit × 10^exponent, where digit is 1, 2 or 5.
type step struct{ digit, exponent int }

// stepAbove returns the smallest step that is at least size.
func stepAbove(size float64) step {
	s := step{1, int(math.Floor(math.Log10(size))) - 1}
	for s.times(1) < size*(1-1e-9) {
		s = s.next()
	}
	return s
}

func (s step) next() step {
	switch s.digit {
	case 1:
		return step{2, s.exponent}
	case 2:
		return step{5, s.exponent}
	}
	return step{1, s.exponent + 1}
}

// times divides by a power of ten where it can, so that 3 × 0.1 is the float nearest to 0.3.
func (s step) times(k float64) float64 {
	if s.exponent < 0 {
		return k * float64(s.digit) / math.Pow10(-s.exponent)
	}
	return k * float64(s.digit) * math.Pow10(s.exponent)
}

// linearTicks returns the finest round ticks, at most ten, whose labels have air between them. It
// does without the air if that would leave fewer than three.
func linearTicks(low, high float64, whole bool, length float64, room func(string) float64) []tick {
	finest := (high - low) / 9
	if whole {
		finest = max(finest, 1)
	}
	const air = 7
	var finer, tight []tick
	for s := stepAbove(finest); ; s = s.next() {
		var ticks []tick
		need := 0.0
		for k := math.Ceil(low / s.times(1)); s.times(k) <= high; k++ {
			label := tickLabel(s.times(k), s.exponent, max(-low, high))
			ticks, need = append(ticks, tick{s.times(k), label}), max(need, room(label))
		}
		spacing := length * (s.times(1) / (high - low))
		switch {
		case len(ticks) < 3 && tight != nil:
			return tight
		case len(ticks) < 2 && finer != nil:
			return []tick{finer[0], finer[len(finer)-1]} // one tick would give no scale
		case len(ticks) < 3 || need+air <= spacing:
			return ticks
		case need <= spacing:
			tight = ticks
		}
		finer = ticks
	}
}

// tickLabel writes v down to the digit of 10^exponent, on an axis that reaches largest.
func tickLabel(v float64, exponent int, largest float64) string {
	if v == 0 {
		v = 0 // never −0
	}
	if largest >= 1e-3 && largest < 1e6 {
		return strings.Replace(strconv.FormatFloat(v, 'f', max(-exponent, 0), 64), "-", "−", 1)
	}
	if v == 0 {
		return "0"
	}
	power := int(math.Floor(math.Log10(largest)))
	digits := strconv.FormatFloat(v/math.Pow10(power), 'f', max(power-exponent, 0), 64)
	return strings.Replace(digits, "-", "−", 1) + "×" + powerOfTen(power)
}

func powerOfTen(power int) string {
	return "10" + strings.Map(func(r rune) rune {
		if r == '-' {
			return '⁻'
		}
		return []rune(superscripts)[r-'0']
	}, strconv.Itoa(power))
}

// logTicks labels the powers of ten between 10^low and 10^high, and 2 and 5 times them if there
// are fewer than two. It returns nil if even that makes fewer than two labels.
func logTicks(low, high, length float64, room func(string) float64) []tick {
	label := func(digit, power int) string {
		switch {
		case low >= -3 && high < 5:
			return strconv.FormatFloat(step{digit, power}.times(1), 'f', -1, 64)
		case digit == 1:
			return powerOfTen(power)
		}
		return strconv.Itoa(digit) + "×" + powerOfTen(power)
	}
	first, last := max(int(math.Floor(low)), -307), min(int(math.Floor(high)), 307)
	decade := length / (high - low)
	every := int(math.Ceil(max(room(label(1, first)), room(label(1, last))) / decade))
	between := math.Floor(high)-math.Ceil(low) < 1

	var ticks []tick
	labels := 0
	for power := first; power <= last; power++ {
		for digit := 1; digit <= 9; digit++ {
			t := tick{value: step{digit, power}.times(1)}
			at := math.Log10(t.value)
			switch {
			case at < low || at > high:
				continue
			case digit == 1 && power%every == 0, between && (digit <= 2 || digit == 5):
				t.label = label(digit, power)
				labels++
			case digit > 1 && decade < 25, decade < 3:
				continue
			}
			ticks = append(ticks, t)
		}
	}
	if labels < 2 && between {
		return nil
	}
	return ticks
}
