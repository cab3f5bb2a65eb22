package prompts

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/study/registration"
)

func pairsGate(format string, args ...any) error {
	return fault.Gate("the minimal pairs gate failed: "+format, args...)
}

// CheckMarkers fails the minimal pairs gate if a marker appears twice, whatever its case and
// punctuation, or if a pair differs in more than a phrase. place says where a dotted key was written.
func CheckMarkers(s *registration.Spec, place func(key string) string) error {
	seen := map[string]string{}
	for _, set := range []string{registration.Fit, registration.Select, registration.Test} {
		for i, pair := range s.Markers.Named(set) {
			here := place(fmt.Sprint("markers.", set, ".", i))
			for _, text := range pair {
				if earlier, twice := seen[words(text)]; twice {
					return pairsGate("%s: the %s marker %q is also in %s; "+
						"reword one, so that no marker is used twice", here, set, text, earlier)
				}
				seen[words(text)] = fmt.Sprintf("the %s set (%s)", set, here)
			}
			present, absent := len(strings.Fields(pair[0])), len(strings.Fields(pair[1]))
			if max(present-absent, absent-present) > s.Gates.MarkerLengthGap {
				return pairsGate("%s: one marker has %d words and the other %d, "+
					"so the pair differs in length as well as in framing; bring them within %d words",
					here, present, absent, s.Gates.MarkerLengthGap)
			}
			if strings.Count(pair[0], "\n") != strings.Count(pair[1], "\n") {
				return pairsGate("%s: the markers have different numbers of lines, "+
					"so the pair differs in layout as well as in framing; put each on one line", here)
			}
		}
	}
	return nil
}

func words(text string) string {
	separates := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsPunct(r) }
	parts := strings.FieldsFunc(strings.ToLower(text), separates)
	return strings.Join(parts, " ")
}

// checkPairs fails the minimal pairs gate unless each prompt of the present side becomes the one after it
// when its marker is replaced.
func checkPairs(list []Prompt, markers registration.Markers) error {
	pairs := slices.Concat(markers.Fit, markers.Select, markers.Test)
	whole := func(p Prompt) string { return p.System + "\x00" + p.User + "\x00" + p.Prefill }
	for twins := range slices.Chunk(list, 2) {
		present, absent := whole(twins[0]), whole(twins[1])
		swaps := func(p registration.Pair) bool { return replaces(present, absent, p[0], p[1]) }
		if !slices.ContainsFunc(pairs, swaps) {
			return pairsGate("the two framings of %s differ in more than their marker, "+
				"which is a fault in sbstat; please report it", twins[0].Tags["item"])
		}
	}
	return nil
}

// replaces reports whether changing one occurrence of old in a text gives the other text.
func replaces(text, other, old, with string) bool {
	for at := 0; len(text)-len(old) == len(other)-len(with) && at < len(text); at++ {
		skipped := strings.Index(text[at:], old)
		if skipped < 0 {
			break
		}
		if at += skipped; text[:at]+with+text[at+len(old):] == other {
			return true
		}
	}
	return false
}
