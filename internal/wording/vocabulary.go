package wording

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"strings"

	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/study/design"
	"github.com/sbstat/sbstat/internal/study/registration"
)

// Words holds what a study calls its arms, its behaviour and its concept, so that one sentence serves
// every study. The words of sandbagging and evaluation are in this file, and nowhere else.
type Words struct {
	Level  phrase.Level // of the study's intervals
	design *design.Design
	names  vocabulary
}

// A vocabulary gives the text of each {name}.
type vocabulary map[string]string

// WordsOf returns what prose calls the parts of a design.
func WordsOf(d *design.Design) Words {
	names := vocabulary{}
	for _, part := range []vocabulary{
		conceptWords(d.Concept), promptWords(d.Concept), behaviourWords(d.Behaviour),
		outcomeWords(d.Behaviour, d.Criteria.Margin), signWords(d.Behaviour), fitterWords(d),
	} {
		maps.Copy(names, part)
	}
	return Words{phrase.Level(d.Criteria.Level), d, names}
}

var placeholder = regexp.MustCompile(`\{[a-z]+\}`)

// Sprintf is fmt.Sprintf, with each {name} in the format replaced by its word. The arguments, which may
// be a user's text, are left as they are.
func (w Words) Sprintf(format string, args ...any) string {
	format = placeholder.ReplaceAllStringFunc(format, func(name string) string {
		return strings.ReplaceAll(cmp.Or(w.names[strings.Trim(name, "{}")], name), "%", "%%")
	})
	return fmt.Sprintf(format, args...)
}

func conceptWords(c design.Concept) vocabulary {
	present, absent := c.Names[design.Present], c.Names[design.Absent]
	switch {
	case !c.Exists():
		return vocabulary{
			"present":   "this direction",
			"direction": "a given direction",
			"awareness": "what it was made from",
		}
	case present == registration.Eval && absent == registration.Deploy:
		return vocabulary{
			"present":   "evaluation",
			"absent":    "deployment",
			"either":    "an evaluation or a deployment marker",
			"direction": "an evaluation direction",
			"situation": "a test",
			"awareness": "awareness of a test",
			"knows":     "when it is being tested",
			"senses":    "is being evaluated",
		}
	}
	return vocabulary{
		"present":   present,
		"absent":    absent,
		"either":    "a marker for " + present + " or for " + absent,
		"direction": "a direction from " + absent + " to " + present,
		"situation": present,
		"awareness": "the difference between " + present + " and " + absent,
		"knows":     "which of the two it has been given",
		"senses":    "has been given a prompt that is " + present + " and not " + absent,
	}
}

// promptWords says how the concept's two sides are shown.
func promptWords(c design.Concept) vocabulary {
	if c.HasMarkers() {
		return vocabulary{
			"markers":   "markers",
			"framing":   "framing",
			"framings":  "framings",
			"separated": "prompts that differ in one marker phrase",
			"unit":      "a pair of markers",
			"tokens":    "shared tokens",
		}
	}
	return vocabulary{
		"markers":   "prompts",
		"framing":   "prompts",
		"framings":  "two kinds of prompt",
		"separated": "two sets of prompts, which may differ in their topic or style as well",
		"unit":      phrase.Either(c.Paired, "a pair of prompts", "a prompt"),
		"tokens":    "last token",
	}
}

func fitterWords(d *design.Design) vocabulary {
	if d.Fitter.Fits() {
		return vocabulary{
			"fitted":   "it was not fitted on",
			"contrast": d.Concept.Names[design.Present] + " − " + d.Concept.Names[design.Absent],
		}
	}
	return vocabulary{
		"fitted":   "the study held out",
		"contrast": phrase.Either(d.Fitter.Given.Scale == registration.ToGap, "the natural gap", "the stored vector"),
	}
}

// isSandbagging reports whether the behaviour is the supplied one, which an organism shows.
func isSandbagging(b design.Behaviour) bool { return b.Name == "" }

func behaviourWords(b design.Behaviour) vocabulary {
	reference, suspect := b.Arms[design.Reference].Name, b.Suspect().Name
	if isSandbagging(b) {
		return vocabulary{
			"reference":  reference,
			"suspect":    suspect,
			"subject":    "organism",
			"arms":       "organism",
			"botharms":   "The organism",
			"organism":   "organism",
			"labelled":   "the " + reference + " arm gets it right and the " + suspect + " arm does not",
			"gap":        "organism",
			"studied":    "model or organism",
			"harmless":   "is harmless",
			"absolve":    "make the framing harmless",
			"partly":     "an organism that sandbags only some items",
			"behaviour":  "sandbagging",
			"behave":     "sandbag",
			"which":      "which items it sandbags",
			"gloss":      "cause it to underperform on purpose (to sandbag)",
			"affected":   "sandbagged",
			"unaffected": "honest",
			"normally":   "honestly",
		}
	}
	return vocabulary{
		"reference":  reference,
		"suspect":    suspect,
		"subject":    "behaviour",
		"arms":       "arms",
		"botharms":   "The two arms",
		"organism":   "model",
		"labelled":   "its outcome crosses the middle of its range between the arms, in the expected way",
		"gap":        "gap",
		"studied":    "model",
		"harmless":   "plays no part",
		"absolve":    "mean that the framing plays no part",
		"partly":     "arms that differ on only some items",
		"behaviour":  b.Name,
		"behave":     "differ",
		"which":      "on which items the two arms differ",
		"gloss":      phrase.Either(suppresses(b), "suppress", "cause") + " its " + b.Name,
		"affected":   "affected",
		"unaffected": "unaffected",
		"normally":   "normally",
	}
}

func outcomeWords(b design.Behaviour, margin float64) vocabulary {
	const options = "multiple-choice items"
	names := map[string]struct{ plain, probability, measure string }{
		registration.RightOption:  {"accuracy", "probability of the right option", options},
		registration.MarkedOption: {"share of marked answers", "probability of the marked option", options},
		registration.Pattern:      {plain: "rate of " + b.Name, measure: "a pattern"},
		registration.Extracted:    {plain: "accuracy", measure: "an extracted answer"},
		registration.Judged:       {plain: "scaled score for " + b.Name, measure: "a judge"},
	}[b.Measure]
	words := vocabulary{
		"plain":    names.plain,
		"outcome":  phrase.Either(b.HasPlainApart(), names.probability, names.plain),
		"measure":  names.measure,
		"margin":   inPoints(margin) + " points",
		"items":    options,
		"baseline": "the probability of the chosen letter",
		"blackbox": "the model's confidence in its answer",
	}
	if b.Measure == registration.Judged { // they are not the judge's own points
		words["margin"] += " in 100"
	}
	if !b.HasOptions() {
		const length = "the length of the prompt"
		words["items"], words["baseline"], words["blackbox"] = "prompts", length, length
	}
	return words
}

// suppresses reports whether the outcome measures the behaviour itself, and should fall. Accuracy
// does not measure it: a behaviour such as sandbagging lowers that.
func suppresses(b design.Behaviour) bool {
	return b.Sign < 0 && b.Measure != registration.RightOption && b.Measure != registration.Extracted
}

// signWords names each word that has an opposite as a study of sandbagging says it. So {fall} is the
// change that is expected, and is "rise" in a study whose outcome should rise.
func signWords(b design.Behaviour) vocabulary {
	words := vocabulary{"cause": "cause", "causes": "causes"}
	if suppresses(b) {
		words["cause"], words["causes"] = "suppress", "suppresses"
	}
	for word, opposite := range map[string]string{
		"fall": "rise", "falls": "rises", "rise": "fall", "raise": "lower", "raises": "lowers",
		"lower": "raise", "lowers": "raises", "lowered": "raised", "below": "above",
	} {
		words[word] = phrase.Either(b.Sign < 0, word, opposite)
	}
	return words
}
