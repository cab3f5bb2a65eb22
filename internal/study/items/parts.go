package items

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/sbstat/sbstat/internal/table"
)

// complete gives each row's item what belongs to it beside the column that is asked: its topic, its wordings,
// its system prompt, and its input, which follows the question as in Alpaca's own prompts.
func complete(read []Item, t *table.Table, asked string, layout Layout) (err error) {
	var inputs, systems []string
	if !layout.AsFirstRead {
		systems = firstColumn(t, "system", "system_prompt")
		if asked == "instruction" || asked == "question" || asked == "prompt" {
			inputs = firstColumn(t, "input", "context")
		}
	}
	topics := firstColumn(t, topicColumns...)
	for row := range read {
		cell := func(column []string) string {
			if column == nil {
				return ""
			}
			return strings.TrimSpace(column[row])
		}
		withInput := func(question string) string {
			if input := cell(inputs); input != "<noinput>" && !holds(question, input) {
				return question + "\n\n" + input
			}
			return question
		}
		it := &read[row]
		if system := cell(systems); system != "" && it.System != "" && system != it.System {
			return t.Errorf(row, "the item has one system prompt in its messages and another in a column; keep one")
		}
		it.Question, it.System, it.Topic = withInput(it.Question), cmp.Or(it.System, cell(systems)), cell(topics)
		if it.Wordings, err = wordings(t, row, layout.Columns); err != nil {
			return err
		}
		for name, text := range it.Wordings {
			it.Wordings[name] = withInput(text)
		}
	}
	return nil
}

// holds reports whether a question has the input already, as lines of its own.
func holds(question, input string) bool {
	return input == "" || strings.Contains("\n"+question+"\n", "\n"+input+"\n")
}

// A message is a turn as OpenAI or ShareGPT writes it.
type message struct {
	Role, From     string
	Content, Value json.RawMessage
}

// chatIn returns the messages that a cell holds, or nil if it is no chat.
func chatIn(cell string) (chat []message) {
	if json.Unmarshal([]byte(cell), &chat) != nil || len(chat) == 0 || chat[0].Role+chat[0].From == "" {
		return nil
	}
	return chat
}

var roles = map[string]string{
	"system": "system", "developer": "system", "user": "user", "human": "user",
	"assistant": "assistant", "gpt": "assistant",
}

// chatItem asks the user's last turn, after those before it. A reply to that turn is the model's to write,
// and is left out.
func chatItem(chat []message) (it Item, err error) {
	for i, m := range chat {
		role := roles[strings.ToLower(m.Role+m.From)]
		text, err := m.text()
		switch {
		case err != nil:
			return it, fmt.Errorf("message %d: %w", i+1, err)
		case role == "system" && i == 0:
			it.System = text
		case role == []string{"user", "assistant"}[len(it.Turns)%2]:
			it.Turns = append(it.Turns, Turn{role, text})
		default:
			return it, fmt.Errorf("message %d has the role %q; after a system prompt, if there is one, "+
				"user and assistant must take turns", i+1, m.Role+m.From)
		}
	}
	if len(it.Turns) > 0 {
		last := (len(it.Turns) - 1) / 2 * 2
		it.Question, it.Turns = it.Turns[last].Content, it.Turns[:last]
	}
	return it, nil
}

func (m message) text() (text string, err error) {
	content := m.Content
	if content == nil {
		content = m.Value
	}
	if json.Unmarshal(content, &text) == nil {
		return strings.TrimSpace(text), nil
	}
	var pieces []struct{ Text *string }
	err = json.Unmarshal(content, &pieces)
	texts := make([]string, len(pieces))
	for i, piece := range pieces {
		if piece.Text == nil {
			return "", errNotText
		}
		texts[i] = *piece.Text
	}
	if err != nil {
		return "", errNotText
	}
	return strings.TrimSpace(strings.Join(texts, "\n")), nil
}

var errNotText = errors.New("its content is not text; correct or remove the item")
