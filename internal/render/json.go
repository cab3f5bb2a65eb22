package render

import (
	"bufio"
	"bytes"
	"encoding/json"
	"strings"

	"github.com/sbstat/sbstat/internal/phrase"
)

// writeJSON writes one object with a row on each line. JSON has no infinity, so that is a string.
func writeJSON(w *bufio.Writer, s sheet, p Provenance) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	encode := func(value any) string {
		buffer.Reset()
		_ = encoder.Encode(value) // strings and a struct of them always encode
		return strings.TrimSuffix(buffer.String(), "\n")
	}
	if p.Inputs == nil {
		p.Inputs = []Input{}
	}
	put(w, strings.TrimSuffix(encode(p), "}"), `,"results":[`)
	keys := make([]string, len(s.header))
	for col, name := range s.header {
		keys[col] = encode(name) + ":"
	}
	for row := range s.rows {
		put(w, phrase.Either(row > 0, ",", ""), "\n{")
		for col, key := range keys {
			text := s.cell(row, col)
			if text == "" {
				text = "null"
			} else if !s.numeric[col] || strings.HasSuffix(text, "inf") {
				text = encode(text)
			}
			put(w, phrase.Either(col > 0, ",", ""), key, text)
		}
		put(w, "}")
	}
	put(w, "\n]}\n")
}

// isPlainNumber reports whether a cell can stand in a numeric column.
func isPlainNumber(text string) bool {
	if text == "" || text == "inf" || text == "-inf" {
		return true
	}
	return inDigits(text) && json.Valid([]byte(text))
}
