package shape

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	kit "github.com/sbstat/sbstat/internal/testkit"
)

func TestLowerAndTheSieveAgreeWithTheStandardLibrary(t *testing.T) {
	pieces := strings.Split("a b c A Z @ [ ` { \x00 \x7f É İ \u212a \xff abcABCab", " ")
	rng, l := rand.New(rand.NewPCG(1, 2)), &lowerer{}
	draw := func(n, kinds int) (text string) {
		for range n {
			text += pieces[rng.IntN(kinds)]
		}
		return text
	}
	for i := range 1500 {
		text := draw(rng.IntN(100), 1+rng.IntN(len(pieces)))
		if got, _ := l.lower(text); got != strings.ToLower(text) {
			t.Fatalf("%q in lower case is not %q", text, got)
		}
		if i%5 > 0 {
			continue
		}
		words := kit.Map(make([]int, 1+rng.IntN(12)), func(int) string { return draw(1+rng.IntN(12), 5+rng.IntN(6)) })
		s, exact := newSieve(words, true), newSieve(words, false)
		for range 20 {
			text := draw(rng.IntN(1<<rng.IntN(8)), 2) + strings.ToUpper(words[rng.IntN(len(words))][rng.IntN(2):]) + draw(rng.IntN(1<<rng.IntN(8)), 2)
			holds := func(word string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(word)) }
			holdsExactly := func(word string) bool { return strings.Contains(text, word) }
			if s.finds(text) != slices.ContainsFunc(words, holds) || exact.finds(text) != slices.ContainsFunc(words, holdsExactly) {
				t.Fatalf("wrong about %q in %q", words, text)
			}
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
