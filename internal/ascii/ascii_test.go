package ascii

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

func TestADecimalRunIsWhatItsExpressionMatches(t *testing.T) {
	decimal, random := regexp.MustCompile(`^-?\d+(\.\d*)?`), rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := make([]byte, random.IntN(24), 32)
		for i := range text {
			text[i] = "-.:/\xfa0123456789012345678901234567890"[random.IntN(5+random.IntN(32))]
		}
		want := decimal.Find(text)
		if len(want) > 0 && want[len(want)-1] == '.' {
			want = nil
		}
		if got := DecimalRun(text[:len(text)+8]); got != len(want) {
			t.Fatalf("%q: got %d", text, got)
		}
	}
}
