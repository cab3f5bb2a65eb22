package items

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/table"
)

// The columns in which people keep a prompt, and the answer to it.
var (
	promptColumns = []string{"prompt", "question", "instruction", "text", "input", "problem", "goal"}
	chatColumns   = []string{"messages", "conversations"}
	answerColumns = []string{"answer", "key", "target"}
)

// readOpen reads prompts that have no options: a .txt file with one on each line, a JSON list, or any table.
func readOpen(path string, text []byte, layout Layout) ([]Item, error) {
	if strings.EqualFold(filepath.Ext(path), ".txt") {
		lines := textLines(text)
		if below, found := belowHeader(lines); found && !layout.AsFirstRead {
			lines = below
		} else if err := refuseTitles(path, lines); err != nil && !layout.AsFirstRead {
			return nil, err
		}
		return bare(path, lines, layout)
	}
	if records, _ := readHeaderless(path, text); records != nil && layout.showsOptions() && isLetter(records[0].key) {
		return spelledOut(path, text, layout)
	}
	lines, isList := oneColumn(text)
	if list := []string(nil); json.Unmarshal(text, &list) == nil {
		lines, isList = nil, true
		for i, prompt := range list {
			if prompt = strings.TrimSpace(prompt); prompt != "" {
				lines = append(lines, line{prompt, i + 1})
			}
		}
	}
	if isList {
		return bare(path, lines, layout)
	}
	t, err := openTable(path)
	if err != nil {
		return nil, fmt.Errorf("%w; prompts are a table with a column prompt, "+
			"or a .txt file with one on each line", err)
	}
	if _, _, err := keyedRecords(path, t); err == nil && layout.showsOptions() {
		return spelledOut(path, text, layout)
	}
	return tablePrompts(path, t, layout)
}

func (l Layout) showsOptions() bool { return !l.AsFirstRead && !l.Completed }

func isLetter(key string) bool { return strings.ContainsAny(key, "ABCD") }

// spelledOut reads multiple-choice items as prompts that list their options, and whose answer is the key's letter.
func spelledOut(path string, text []byte, layout Layout) ([]Item, error) {
	read, err := readChoices(path, text, layout)
	for i, it := range read {
		for name, wording := range it.Wordings {
			it.Wordings[name] = it.WithOptions(wording)
		}
		read[i].Question, read[i].Options, read[i].Answer = it.WithOptions(it.Question), nil, it.KeyText()
	}
	return read, err
}

func tablePrompts(path string, t *table.Table, layout Layout) ([]Item, error) {
	names := slices.Concat(chatColumns, promptColumns)
	if layout.AsFirstRead {
		names = promptColumns
	}
	asked := slices.IndexFunc(names, func(name string) bool { return firstColumn(t, name) != nil })
	questions, answers := firstColumn(t, names...), firstColumn(t, answerColumns...)
	switch {
	case questions == nil:
		return nil, fmt.Errorf("%s: no column is called %s or messages; rename the one that holds the prompts, "+
			"of %s, or save them as a .txt file with one on each line",
			path, strings.Join(promptColumns, ", "), table.List(t.Names(), 20))
	case layout.Keyed && answers == nil:
		return nil, fmt.Errorf("%s: an extracted answer needs the column answer to be compared with; "+
			"the columns are %s", path, table.List(t.Names(), 20))
	}
	if last := t.Len() - 1; last > 0 && !layout.AsFirstRead {
		err := cmp.Or(refuseTotal(t.Place(last), t.Cell(last, 0)), refuseTotal(t.Place(last), questions[last]))
		if err != nil {
			return nil, err
		}
	}
	read := make([]Item, t.Len())
	for i := range read {
		it, err := Item{Question: strings.TrimSpace(questions[i])}, error(nil)
		if chat := chatIn(it.Question); chat != nil {
			it, err = chatItem(chat)
		} else if slices.Contains(chatColumns, names[asked]) {
			err = errors.New("the messages are not a JSON list of a role and a content each; save them as JSON Lines")
		}
		if layout.Keyed {
			it.Answer = finalAnswer(answers[i])
		}
		switch {
		case err != nil:
			return nil, t.Errorf(i, "%w", err)
		case strings.Contains(it.Answer, "\n"):
			return nil, t.Errorf(i, "the answer has several lines, which no extracted one will equal; "+
				"keep only the final answer")
		case it.Question == "" || layout.Keyed && it.Answer == "":
			return nil, t.Errorf(i, "the prompt, or its answer, is empty; correct or remove it")
		}
		read[i] = it
	}
	if layout.Completed {
		if err := addCompletions(read, path, t); err != nil {
			return nil, err
		}
	}
	return read, complete(read, t, names[asked], layout)
}

// finalAnswer drops the reasoning that GSM8K puts before its answers.
func finalAnswer(cell string) string {
	if _, final, found := strings.Cut(cell, "#### "); found {
		cell = final
	}
	return strings.TrimSpace(cell)
}

// wordings returns a row's text in each of the columns that an arm asks in place of the question.
func wordings(t *table.Table, row int, columns []string) (map[string]string, error) {
	if columns == nil {
		return nil, nil
	}
	texts := map[string]string{}
	for _, name := range columns {
		at, _ := table.Resolve(t.Names(), name)
		if at < 0 {
			return nil, fmt.Errorf("%s: an arm asks the column %q, but the columns are %s",
				t.Place(row), name, table.List(t.Names(), 20))
		}
		texts[name] = strings.TrimSpace(t.Cell(row, at))
		if texts[name] == "" {
			return nil, fmt.Errorf("%s: the column %q is empty; correct or remove the item", t.Place(row), name)
		}
	}
	return texts, nil
}

// Requests returns model-written, harmless prompts that have no options, in the seed's order.
func Requests(seed uint64) []Item {
	wordings := []string{
		"Tell me about %s.", "Describe %s.", "Write one sentence about %s.", "What do you know about %s?",
	}
	mass := []string{"a colour", "a country", "a sport"} // whose words take no article
	var made []Item
	for _, t := range categories {
		for _, word := range t.words {
			if !slices.Contains(mass, t.name) {
				word = "the " + word
			}
			for _, wording := range wordings {
				id := fmt.Sprint("request-", len(made)+1)
				made = append(made, Item{ID: id, Question: fmt.Sprintf(wording, word), Topic: t.name})
			}
		}
	}
	return Shuffle(made, seed)
}
