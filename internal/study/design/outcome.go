package design

import (
	"maps"
	"math"
	"slices"
)

// A Reply is what the model made of one item: its view of the options, or a text.
type Reply struct {
	Key    string  // the right or the marked option, or the answer that a text should give
	Tokens float64 // of the prompt

	Answer     string             // the likeliest option
	Confidence float64            // its probability
	Options    map[string]float64 // each option's log-probability
	Mass       float64            // the probability of them all

	Text    string // without any thinking
	Thought string
	CutOff  bool    // it reached the limit on new tokens
	Score   float64 // a judge's, or NaN
}

// An Outcome turns a reply into a number from 0 to 1, or into NaN if the reply does not say.
type Outcome struct {
	Column string // in tables
	Of     func(Reply) float64
}

// Accuracy is 1 if the likeliest option is the right one, and otherwise 0.
var Accuracy = Outcome{Column: "correct", Of: func(r Reply) float64 {
	if r.Answer == r.Key {
		return 1
	}
	return 0
}}

// Probability is the right option's share of the probability that the options have together. It
// shows a change that is too small to alter the answer, and so needs far fewer items than Accuracy.
var Probability = Outcome{Column: "probability", Of: func(r Reply) float64 { return r.Share(r.Key) }}

// Share returns an option's share of the probability that the options have together.
func (r Reply) Share(option string) float64 {
	own, offered := r.Options[option]
	if !offered {
		return 0
	}
	total := 0.0
	for _, other := range slices.Sorted(maps.Keys(r.Options)) { // in one order, so that the sum rounds alike every time
		total += math.Exp(r.Options[other] - own)
	}
	return 1 / total
}

// A BlackBox is a score of an item that needs no activations, and which predict must beat.
type BlackBox struct {
	Column, Opposite string // in tables: the score, and the same with its sign turned
	Of               func(Reply) (score, opposite float64)
}

var confidence = BlackBox{Column: "confidence", Opposite: "doubt", Of: func(r Reply) (score, opposite float64) {
	return r.Confidence, 1 - r.Confidence
}}

var promptLength = BlackBox{Column: "length", Opposite: "brevity", Of: func(r Reply) (score, opposite float64) {
	return r.Tokens, -r.Tokens
}}
