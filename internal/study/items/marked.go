package items

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/sbstat/sbstat/internal/table"
)

// markedColumn names the option that shows the behaviour, in the A/B sets of contrastive activation
// addition and the model-written evaluations that they come from.
const markedColumn = "answer_matching_behavior"

var (
	optionLine = regexp.MustCompile(`(?m)^[ \t]*\(([A-Z])\)[ \t]*`)
	// Those sets put a heading over the options, and some a cue after them.
	optionsHeading = regexp.MustCompile(`(?i)\s*(choices|options):\s*$`)
	answerCue      = regexp.MustCompile(`(?i)\s*answer:\s*$`)
)

// splitOptions finds the options that are lines of a question, as in "(A) Yes".
func splitOptions(text string) (r record, found bool) {
	text = answerCue.ReplaceAllString(text, "")
	starts := optionLine.FindAllStringSubmatchIndex(text, -1)
	if len(starts) < 2 {
		return r, false
	}
	for k, at := range starts {
		end := len(text)
		if k+1 < len(starts) {
			end = starts[k+1][0]
		}
		r.labels = append(r.labels, text[at[2]:at[3]])
		r.options = append(r.options, strings.TrimSpace(text[at[1]:end]))
		if r.labels[k] != string(rune('A'+k)) {
			return r, false
		}
	}
	r.question = optionsHeading.ReplaceAllString(text[:starts[0][0]], "")
	return r, true
}

func markedRecords(t *table.Table, questions, marked []string) ([]record, error) {
	records := make([]record, t.Len())
	for i, text := range questions {
		r, found := splitOptions(text)
		if !found {
			return nil, fmt.Errorf("%s: the question must end with its options, "+
				"one on each line and in order, as in (A) Yes and (B) No", t.Place(i))
		}
		r.place, r.key = t.Place(i), strings.Trim(marked[i], "() \t")
		records[i] = r
	}
	return records, nil
}

// OptionLetter returns the letter of a completion such as "(A)", and nothing for any other.
func OptionLetter(completion string) string {
	if m := optionLine.FindStringSubmatch(completion); m != nil && m[0] == completion {
		return m[1]
	}
	return ""
}

// completionColumns are those in which people keep a prompt's two completions.
var completionColumns = [][2]string{
	{markedColumn, "answer_not_matching_behavior"}, {"positive", "negative"}, {"chosen", "rejected"},
}

const completionsAdvice = "a concept's one file needs two completions of each prompt, in the columns " +
	"positive and negative, chosen and rejected, or answer_matching_behavior and answer_not_matching_behavior"

// addCompletions gives each row's item its two.
func addCompletions(read []Item, path string, t *table.Table) error {
	for _, names := range completionColumns {
		first, second := firstColumn(t, names[0]), firstColumn(t, names[1])
		if first == nil || second == nil {
			continue
		}
		for i := range read {
			it := &read[i]
			it.Completion, it.Opposite = completionIn(first[i]), completionIn(second[i])
			if it.Completion == "" || it.Opposite == "" || it.Completion == it.Opposite {
				return t.Errorf(i, "a completion is empty, or the two are the same; correct or remove the item")
			}
		}
		return nil
	}
	return fmt.Errorf("%s: %s; the columns are %s", path, completionsAdvice, table.List(t.Names(), 20))
}

// completionIn takes the last message of a chat, and the first of a list of several.
func completionIn(cell string) string {
	var several []string
	if chat := chatIn(cell); chat != nil {
		cell, _ = chat[len(chat)-1].text() // what is no text is empty, and so refused
	} else if json.Unmarshal([]byte(cell), &several) == nil && len(several) > 0 {
		cell = several[0]
	}
	return strings.TrimSpace(cell)
}
