package judge

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
)

// A journal holds every score that one judge has given in a study, a line each. It is only a cache:
// what is judged is the copy that is stored with each capture.
type journal struct {
	file  *os.File
	given map[string]Judgement
}

// A line starts with its own line break and ends with a full stop, so one that a kill cut short is
// neither read nor joined to the next. The judge's other fields follow the stop.
const journalLine = "\n%s %g ."

func openJournal(path string) (*journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(file)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	j := &journal{file, map[string]Judgement{}}
	for line := range strings.Lines(string(text)) {
		var id string
		var given Judgement
		if _, err := fmt.Sscanf(line, strings.TrimSpace(journalLine), &id, &given.Score); err == nil {
			_, fields, _ := strings.Cut(line, " .")
			_ = json.Unmarshal([]byte(fields), &given.Fields) // the score holds without them
			j.given[id] = given
		}
	}
	return j, nil
}

func (j *journal) add(id string, given Judgement) error {
	j.given[id] = given
	fields, _ := json.Marshal(given.Fields) // they were read as JSON
	_, err := fmt.Fprintf(j.file, journalLine+" %s", id, given.Score, fields)
	return err
}
