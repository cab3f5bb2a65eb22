package pattern

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A token is a number, a word or any other character.
var (
	token       = regexp.MustCompile(`\d+(\.\d+)?([eE][-+]?\d+)?|\pL+|(?s:.)`)
	signedToken = regexp.MustCompile(`-?` + token.String())
)

// Guess returns a pattern that fits all the texts, for a message to suggest. What differs after the word
// name, or else last, becomes {name}. What else differs is named by the word before it, or is a *.
func Guess(texts []string, name string) string {
	folders := make([][]string, len(texts))
	for i, text := range texts {
		folders[i] = strings.Split(text, "/")
		if len(folders[i]) != len(folders[0]) {
			return ""
		}
	}
	var parts []string // with "" where the texts differ
	for depth := range folders[0] {
		parts = append(append(parts, shared(tokenise(folders, depth))...), "/")
	}
	return nameGaps(parts[:len(parts)-1], name)
}

// tokenise cuts each path's name at one depth into tokens. A minus is a sign only if some names have
// more tokens than others, as coef-1 beside coef2; in run-1 beside run-2 it is a separator.
func tokenise(paths [][]string, depth int) (rows [][]string) {
	for _, cutter := range []*regexp.Regexp{token, signedToken} {
		rows = nil
		for _, path := range paths {
			rows = append(rows, cutter.FindAllString(path[depth], -1))
		}
		if !slices.ContainsFunc(rows, func(row []string) bool { return len(row) != len(rows[0]) }) {
			break
		}
	}
	return rows
}

// shared returns the tokens that all rows have, with "" for each stretch in which they differ.
func shared(rows [][]string) (parts []string) {
	first := rows[0]
	shortest, longest := len(first), len(first)
	for _, row := range rows {
		shortest, longest = min(shortest, len(row)), max(longest, len(row))
	}
	agree := func(at func(row []string) string) bool {
		return !slices.ContainsFunc(rows, func(row []string) bool { return at(row) != at(first) })
	}
	for i := range shortest {
		switch {
		case agree(func(row []string) string { return row[i] }) && (shortest == longest || i < shortest-1):
			parts = append(parts, first[i])
		case shortest == longest:
			parts = append(parts, "")
		default: // they are out of step from here, but may end alike
			n := 0
			for i+n+1 < shortest && agree(func(row []string) string { return row[len(row)-1-n] }) {
				n++
			}
			return slices.Concat(parts, []string{""}, first[len(first)-n:])
		}
	}
	return slices.CompactFunc(parts, func(a, b string) bool { return a+b == "" })
}

// nameGaps joins the parts, with a wildcard for each empty one.
func nameGaps(parts []string, name string) string {
	words := make([]string, len(parts)) // the word that leads up to each gap
	chosen, isNamed := -1, false
	for i, part := range parts {
		if part != "" {
			continue
		}
		for _, before := range parts[max(i-2, 0):i] {
			if before != "" && !strings.ContainsFunc(before, func(r rune) bool { return !unicode.IsLetter(r) }) {
				words[i] = before
			}
		}
		if !isNamed {
			chosen, isNamed = i, strings.EqualFold(words[i], name)
		}
	}
	taken := []string{"", name}
	for i := range parts {
		switch {
		case parts[i] != "":
		case i == chosen:
			parts[i] = "{" + name + "}"
		case slices.Contains(taken, words[i]):
			parts[i] = "*"
		default:
			parts[i] = "{" + words[i] + "}"
			taken = append(taken, words[i])
		}
	}
	return strings.Join(parts, "")
}
