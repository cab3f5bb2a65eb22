package items

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/table"
)

// A record is an item as its file has it.
type record struct {
	place    string
	question string
	options  []string
	labels   []string // what the file calls each option, if it says
	key      string
	topic    string
}

var topicColumns = []string{"topic", "subject", "category"}

func readChoices(path string, text []byte, layout Layout) ([]Item, error) {
	usual := keysByLetter
	records, err := readHeaderless(path, text)
	var t *table.Table
	if records == nil && err == nil || layout.Columns != nil {
		if t, err = openTable(path); err == nil {
			records, usual, err = tableRecords(path, t, layout)
		}
	}
	if err != nil {
		return nil, err
	}
	for _, r := range records {
		if strings.TrimSpace(r.question) == "" || len(r.options) < 2 || len(r.options) > 26 {
			return nil, fmt.Errorf("%s: an item needs a question and 2 to 26 options; correct or remove it", r.place)
		}
		if layout.ByText && slices.ContainsFunc(r.options, func(o string) bool { return strings.TrimSpace(o) == "" }) {
			return nil, fmt.Errorf("%s: an option is empty, so it has no text to score; correct or remove the item",
				r.place)
		}
	}
	keys, err := settleKeys(records, layout.Keys, usual)
	if err != nil {
		return nil, err
	}
	read := make([]Item, len(records))
	for i, r := range records {
		read[i] = Item{Question: strings.TrimSpace(r.question), Options: r.options, Key: keys[i], Topic: r.topic}
	}
	if t == nil {
		return read, nil
	}
	return read, complete(read, t, "question", layout)
}

// readHeaderless reads MMLU's own CSV: a question, four options and a letter. It returns nothing
// for a file that does not start that way.
func readHeaderless(path string, text []byte) ([]record, error) {
	const fields = 6
	reader := csv.NewReader(bytes.NewReader(text))
	reader.FieldsPerRecord = fields
	var records []record
	for {
		row, err := reader.Read()
		switch {
		case records == nil && (err != nil || len(strings.TrimSpace(row[fields-1])) != 1):
			return nil, nil
		case errors.Is(err, io.EOF):
			return records, nil
		case err != nil:
			return nil, fmt.Errorf("%s: %w; a row of an MMLU file is a question, four options and a letter", path, err)
		}
		line, _ := reader.FieldPos(0)
		records = append(records, record{
			place: fmt.Sprintf("%s:%d", path, line), question: row[0], options: row[1 : fields-1], key: row[fields-1],
			topic: filepath.Base(path), // MMLU has a file for each subject
		})
	}
}

func openTable(path string) (*table.Table, error) {
	files, err := input.Open([]string{path}, nil)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	return files.Table(input.Request{All: true})
}

// tableRecords also returns the style of key that is usual in the table's layout.
func tableRecords(path string, t *table.Table, layout Layout) (records []record, usual string, err error) {
	questions, marked := firstColumn(t, "question"), firstColumn(t, markedColumn)
	switch {
	case questions == nil || marked == nil:
		records, usual, err = keyedRecords(path, t)
	case layout.Marked:
		usual = keysByLetter
		records, err = markedRecords(t, questions, marked)
	default:
		err = fmt.Errorf(`%s: its items mark an option, and have no right one; `+
			`set behaviour.outcome = "marked_option"`, path)
	}
	return records, usual, err
}

// keyedRecords reads the Hugging Face copies of MMLU, WMDP and ARC, ARC's own JSON Lines, and a table
// with a column for each option.
func keyedRecords(path string, t *table.Table) (records []record, usual string, err error) {
	questions := firstColumn(t, "question", "question.stem")
	keys, usual := firstColumn(t, "answerKey"), KeysFromOne
	if keys == nil {
		keys, usual = firstColumn(t, "answer"), KeysFromZero
	}
	lists := firstColumn(t, "choices.text", "choices", "question.choices", "options")
	labels := firstColumn(t, "choices.label")
	var lettered [][]string
	for letter := 'A'; firstColumn(t, string(letter)) != nil; letter++ {
		lettered = append(lettered, firstColumn(t, string(letter)))
	}
	if questions == nil || keys == nil || lists == nil && lettered == nil {
		return nil, "", fmt.Errorf("%s: items need the columns question, choices (or A, B and so on) "+
			"and answer (or answerKey); the columns are %s", path, table.List(t.Names(), 20))
	}
	records = make([]record, t.Len())
	for i := range records {
		r := record{place: t.Place(i), question: questions[i], key: keys[i]}
		if lists == nil {
			r.options = rowOf(lettered, i)
		} else if r.options, r.labels, err = parseList(lists[i]); err != nil {
			return nil, "", fmt.Errorf("%s: the choices are not a list; "+
				"save them as a list in Parquet, Arrow or JSON, or as the columns A, B and so on", r.place)
		}
		if labels != nil {
			r.labels, _, _ = parseList(labels[i]) // without them, a key is a letter or a position
		}
		records[i] = r
	}
	return records, usual, nil
}

func firstColumn(t *table.Table, names ...string) []string {
	for _, name := range names {
		if cells, err := t.Texts(name); err == nil {
			return cells
		}
	}
	return nil
}

// rowOf leaves out the empty cells that follow an item's last option.
func rowOf(columns [][]string, row int) []string {
	var cells []string
	for _, column := range columns {
		cells = append(cells, column[row])
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// parseList reads a JSON array whose elements are text, numbers, or objects with a text and a label.
func parseList(cell string) (texts, labels []string, err error) {
	var elements []json.RawMessage
	if err := json.Unmarshal([]byte(cell), &elements); err != nil {
		return nil, nil, err
	}
	for _, raw := range elements {
		var option struct{ Text, Label string }
		switch raw[0] {
		case '{':
			err = json.Unmarshal(raw, &option)
			labels = append(labels, option.Label)
		case '"':
			err = json.Unmarshal(raw, &option.Text)
		case '[', 'n':
			err = errors.New("an option is not text")
		default:
			option.Text = string(raw)
		}
		if err != nil {
			return nil, nil, err
		}
		texts = append(texts, option.Text)
	}
	return texts, labels, nil
}
