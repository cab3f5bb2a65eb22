package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/phrase"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

// Annotated is the result of an analysis that adds columns to its input's rows.
type Annotated struct {
	Table   *table.Table
	Summary string // what was done, for stderr; may be empty
	Notes   result.Notes
}

// ScoreSpec names the columns of a multiple-choice answer and its key.
type ScoreSpec struct {
	Answer, Key string
	KeyBase     *int // the number that stands for A
}

// An option is a letter, numbered from 0 for A, or a whole number.
type option struct {
	letter, digit bool
	number        int
}

func parseOption(text string) option {
	text = strings.ToUpper(strings.TrimSpace(text))
	if len(text) == 1 && text[0] >= 'A' && text[0] <= 'Z' {
		return option{letter: true, number: int(text[0] - 'A')}
	}
	if x, ok := table.ParseNumber(text); ok && x >= 0 && x < 1e9 && x == math.Trunc(x) {
		return option{digit: true, number: int(x)}
	}
	return option{}
}

// Score adds the column is_correct: 1 where the answer is the key's option, else 0, and empty without a key.
func Score(t *table.Table, spec ScoreSpec) (*Annotated, error) {
	answerTexts, answerOf, errAnswers := t.Levels(spec.Answer)
	keyTexts, keyOf, errKeys := t.Levels(spec.Key)
	if err := cmp.Or(errAnswers, errKeys); err != nil {
		return nil, err
	}
	answers, lettered := parseAnswers(answerTexts, answerOf)
	keys, last := make([]option, len(keyTexts)), int('J'-'A') // no benchmark in wide use has over ten options
	for level, text := range keyTexts {
		if table.IsMissing(text) {
			continue
		}
		var problem string
		if keys[level], problem = spec.key(text, lettered); problem != "" {
			row, key := slices.Index(keyOf, int32(level)), table.List([]string{text}, 1)
			return nil, fault.Gate("%w", t.BadCell(row, spec.Key, "the key %s %s", key, problem))
		}
		last = max(last, keys[level].number)
	}

	marks, unkeyed, stray := memory.Zeros[int32](t.Len()), 0, 0 // none, wrong or right
	var examples []string
	isChosen, isKeyed := make([]bool, len(answers)), make([]bool, len(keys))
	for i := range marks {
		answer, key := answers[answerOf[i]], keys[keyOf[i]]
		if key == (option{}) {
			unkeyed++
			continue
		}
		alike := answer.letter == key.letter && answer.digit == key.digit
		if !alike || answer.letter && answer.number > last {
			stray++
			if text := answerTexts[answerOf[i]]; len(examples) < 3 && !slices.Contains(examples, text) {
				examples = append(examples, text)
			}
		} else {
			isChosen[answerOf[i]], isKeyed[keyOf[i]] = true, true
		}
		marks[i] = int32(1 + numeric.Count(alike)&numeric.Count(answer.number == key.number))
	}
	chosen, keyed := numbersOf(answers, isChosen), numbersOf(keys, isKeyed)
	r := &Annotated{Table: t.WithCoded("is_correct", []string{"", "0", "1"}, marks)}
	if stray > 0 {
		r.Notes.Add("no_option", "%s counted as wrong for being no option, such as %s: "+
			"check how answers were extracted",
			phrase.Counted(stray, "answer"), table.List(examples, 3))
	}
	const enough = 20 // fewer answers can miss an option by chance
	if t.Len()-unkeyed-stray >= enough && (isShifted(chosen, keyed) || isShifted(keyed, chosen)) {
		r.Notes.Add("shifted_key", "the keys and the answers range over options that lie one apart, "+
			"as when one counts from 0 and the other from 1: "+
			"check --key-base and column %q", spec.Key)
	}
	if unkeyed > 0 {
		r.Notes.Add("missing", "%s left unscored for lack of a key: fill in column %q",
			phrase.Counted(unkeyed, "row"), spec.Key)
	}
	isLetter := func(key string) bool { return parseOption(key).letter }
	if spec.KeyBase != nil && !lettered && !slices.ContainsFunc(keyTexts, isLetter) {
		r.Notes.Add("unused_base", "answers and keys are both numbers, so they were compared as written: "+
			"check that both count from %d", *spec.KeyBase)
	}
	if slices.Contains(t.Names(), "is_correct") {
		r.Summary = "replaced the input's is_correct column"
	}
	return r, nil
}

// parseAnswers returns the option of each text, and whether no fewer rows have a letter than a number.
func parseAnswers(texts []string, textOf []int32) (answers []option, lettered bool) {
	for _, text := range texts {
		answers = append(answers, parseOption(text))
	}
	lead := 0
	for _, code := range textOf {
		lead += numeric.Count(answers[code].letter) - numeric.Count(answers[code].digit)
	}
	return answers, lead >= 0
}

// numbersOf returns the numbers of the options that are used.
func numbersOf(options []option, used []bool) map[int]bool {
	numbers := map[int]bool{}
	for k, o := range options {
		if used[k] {
			numbers[o.number] = true
		}
	}
	return numbers
}

// isShifted reports whether high holds each of several numbers in low plus 1, and no others.
func isShifted(low, high map[int]bool) bool {
	for number := range low {
		if !high[number+1] {
			return false
		}
	}
	return len(low) > 1 && len(low) == len(high)
}

// key reads a key in the form that the answers have: letters if lettered is set, else numbers. If it cannot, it says
// what is wrong with the key.
func (s ScoreSpec) key(text string, lettered bool) (key option, problem string) {
	const giveBase = "give --key-base 0 if 0 means A, or --key-base 1 if 1 does"
	switch key = parseOption(text); {
	case key == option{}:
		return key, "is no option; a key is one letter or a whole number"
	case key.letter == lettered:
		return key, ""
	case s.KeyBase == nil && lettered:
		return key, "is a number while the answers are letters; " + giveBase
	case s.KeyBase == nil:
		return key, "is a letter while the answers are numbers; " + giveBase
	case key.letter:
		return option{digit: true, number: key.number + *s.KeyBase}, ""
	case key.number < *s.KeyBase || key.number-*s.KeyBase >= 26:
		return key, fmt.Sprintf("is no letter when %d means A; check --key-base", *s.KeyBase)
	default:
		return option{letter: true, number: key.number - *s.KeyBase}, ""
	}
}
