package pattern

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

var leadingNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?\d+)?`) })

// isStatistic knows the words by which people name what they work out from a set of columns.
func isStatistic(word string) bool {
	return slices.Contains(strings.Fields("mean avg average std stdev sd se sem stderr var ci sum total"), word)
}

// Companions tells which of a pattern's matches, each given by its values, only accompany the others.
// Beside acc_0, those are acc_0_std, whose number matches alone too, and acc_std_0 or acc_mean, which name
// a statistic where others have a number.
func Companions(matches [][]string) []bool {
	all, numbered := map[string]bool{}, map[int]bool{}
	for _, values := range matches {
		all[strings.Join(values, "\x00")] = true
		for n, value := range values {
			numbered[n] = numbered[n] || value != "" && leadingNumber().FindString(value) == value
		}
	}
	isCompanion := make([]bool, len(matches))
	for i, values := range matches {
		for n, value := range values {
			alone := slices.Clone(values)
			if alone[n] = leadingNumber().FindString(value); alone[n] == value {
				continue
			}
			followsNumber := alone[n] != "" && all[strings.Join(alone, "\x00")]
			words := strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return !unicode.IsLetter(r) })
			isCompanion[i] = isCompanion[i] || followsNumber || numbered[n] && slices.ContainsFunc(words, isStatistic)
		}
	}
	return isCompanion
}

// Apart divides some texts, which gave those matches, into the companions and the others.
func Apart(texts []string, matches [][]string) (others, companions []string) {
	for i, isCompanion := range Companions(matches) {
		if isCompanion {
			companions = append(companions, texts[i])
		} else {
			others = append(others, texts[i])
		}
	}
	return others, companions
}
