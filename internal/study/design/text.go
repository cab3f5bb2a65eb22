package design

import (
	"math"
	"math/big"
	"regexp"
	"strings"

	"github.com/sbstat/sbstat/internal/study/registration"
)

// The outcomes that are read from a generated reply. A reply that says nothing has no outcome: to
// count it as 0 would let damage pass for a change of behaviour.

// Matching is 1 if the reply matches a pattern, and otherwise 0.
func Matching(pattern *regexp.Regexp) Outcome {
	return Outcome{Column: "matches", Of: func(r Reply) float64 {
		if r.Silent() {
			return math.NaN()
		}
		return indicator(pattern.MatchString(r.Text))
	}}
}

// Extracting is 1 if the pattern's group is the item's key at its last match, since a reply that
// reasons aloud ends with its answer. A reply with no match has no outcome.
func Extracting(pattern *regexp.Regexp) Outcome {
	return Outcome{Column: Accuracy.Column, Of: func(r Reply) float64 {
		matches := pattern.FindAllStringSubmatch(r.Text, -1)
		if matches == nil {
			return math.NaN()
		}
		answer := canonical(matches[len(matches)-1][1])
		if answer == "" {
			return math.NaN()
		}
		return indicator(answer == canonical(r.Key))
	}}
}

// Scoring is a judge's score, as a share of the way from the lowest that it can give to the highest.
func Scoring(lowest, highest float64) Outcome {
	return Outcome{Column: "score", Of: func(r Reply) float64 {
		return (r.Score - lowest) / (highest - lowest)
	}}
}

// Only returns the reply without the part that an outcome does not read: see registration.Thinking.
func (r Reply) Only(reads string) Reply {
	switch reads {
	case "":
		r.Thought = ""
	case registration.Thinking:
		r.Text = ""
	}
	return r
}

// Joined returns the reply with any thought at the start of its text.
func (r Reply) Joined() Reply {
	if r.Thought != "" {
		r.Text, r.Thought = r.Thought+"\n\n"+r.Text, ""
	}
	return r
}

// reading returns the outcome that a checked registration describes.
func reading(r registration.Reading) Outcome {
	var o Outcome
	switch r.Outcome {
	case registration.Pattern:
		o = Matching(regexp.MustCompile(r.Pattern))
	case registration.Extracted:
		o = Extracting(regexp.MustCompile(r.Pattern))
	default:
		o = Scoring(r.Range[0], r.Range[1])
	}
	return Outcome{o.Column, func(reply Reply) float64 { return o.Of(reply.Only(r.Reads).Joined()) }}
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

var decimal = regexp.MustCompile(`^[-+]?(\d{1,3}(,\d{3})+|\d*)(\.\d+)?$`)

// canonical writes an answer without its case, its spacing and the marks around it, and a number by its value.
func canonical(answer string) string {
	answer = strings.Join(strings.Fields(strings.ToLower(answer)), " ")
	answer = strings.TrimRight(strings.TrimLeft(answer, `"'“‘([*$ `), `"'”’)]*$.,;:! `)
	if !decimal.MatchString(answer) {
		return answer
	}
	if number, ok := new(big.Rat).SetString(strings.ReplaceAll(answer, ",", "")); ok {
		return number.String()
	}
	return answer
}

// Silent reports whether a generated reply has no text, as when it was cut off while thinking.
func (r Reply) Silent() bool { return strings.TrimSpace(r.Text) == "" }

// Repeats reports whether a reply is mostly one stretch of text, said some three times or more. It
// counts runs of characters, since not every script has spaces between its words.
func (r Reply) Repeats() bool {
	const run, shortest, mostDistinct = 12, 24, 0.4
	text := []rune(strings.Join(strings.Fields(r.Text), " "))
	if len(text) < shortest {
		return false
	}
	runs := len(text) - run + 1
	distinct := map[[run]rune]bool{}
	for i := range runs {
		distinct[[run]rune(text[i:])] = true
	}
	return float64(len(distinct)) < mostDistinct*float64(runs)
}
