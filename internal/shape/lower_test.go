package shape

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestLowerAndHoldsAgreeWithTheStandardLibrary(t *testing.T) {
	pieces := strings.Split("a b c A Z @ [ ` { \x00 \x7f É İ \u212a \xff abcABCab", " ")
	rng, l := rand.New(rand.NewPCG(1, 2)), &lowerer{}
	draw := func(n, kinds int) (text string) {
		for range n {
			text += pieces[rng.IntN(kinds)]
		}
		return text
	}
	for range 5000 {
		text := draw(rng.IntN(40), 1+rng.IntN(len(pieces)))
		if got, _ := l.call(text); got != strings.ToLower(text) {
			t.Fatalf("%q in lower case is not %q", text, got)
		}
		if word := draw(1+rng.IntN(5), 3); holds([]byte(text), word) != strings.Contains(text, word) {
			t.Fatalf("wrong about %q in %q", word, text)
		}
	}
}

func BenchmarkSearch(b *testing.B) {
	reply := strings.Repeat("The model said that it couldn’t help with your request, but here is an answer. ", 10)
	s, err := newSearch(`(?i)\b(unable|refuse|apologi[sz]e)\b`)
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(reply)))
	for b.Loop() {
		_, _ = s.matches(reply)
	}
}
