package input

import (
	"bytes"
	"fmt"
	"unicode"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/table"
)

func init() { register(format{sniffJSON, readJSON}) }

// wholeDocument is how --rows names the top level.
const wholeDocument = "."

func sniffJSON(src *source) bool {
	text := src.text()
	for startsRemark(text) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
		text = bytes.TrimSpace(text)
	}
	if len(text) == 0 || bytes.IndexByte(src.head[:min(len(src.head), 8)], 0) >= 0 {
		return false
	}
	// A CSV's header can start with a bracket too, as "[id],score" does.
	rest := bytes.TrimSpace(text[1:])
	isWord := len(rest) > 0 && unicode.IsLetter(rune(rest[0])) && !bytes.HasPrefix(rest, []byte("null"))
	return text[0] == '{' || text[0] == '[' && !isWord
}

// startsRemark reports whether text starts with a comment or a Markdown fence.
func startsRemark(text []byte) bool {
	return bytes.HasPrefix(text, []byte("#")) || bytes.HasPrefix(text, []byte("//")) || bytes.HasPrefix(text, []byte("``"))
}

// readJSON tells a document, JSON Lines and the evaluation logs apart by the first value.
func readJSON(src *source, q *query) (*part, error) {
	s := src.scanAt(position{line: 1})
	s.atEnd()
	if s.peek() == '[' && q.Rows == "" {
		return readShape(src, q, candidate{position: s.position(), shape: objectArray}, true)
	}
	v := surveyJSON(s, q.Rows)
	oneLine := s.line == v.root.line
	several := !s.atEnd()
	switch {
	case s.err != nil:
		return nil, s.failure(src.name)
	case several && q.Rows != "" && q.Rows != wholeDocument:
		return nil, fault.Usage("%s: each line of JSON Lines is a row, so there is no table for --rows to pick; name nested values as parent.child", src.name)
	case v.has("doc_id", "doc", "filtered_resps") && (several || q.Rows == ""):
		return readHarness(src, q)
	case several:
		return readJSONLines(src, q)
	case q.Rows != "":
	case v.has("eval", "plan") || v.has("eval", "version", "status"):
		return readInspectJSON(src, q)
	case v.has("version", "command", "results") && v.top["results"].shape == objectArray:
		return readShape(src, q, v.top["results"], false)
	case v.has("schema", "data") && v.top["data"].shape == objectArray: // pandas' orient="table"
		return readShape(src, q, v.top["data"], false)
	case oneLine && namedAsLines(src.name) && !v.holdsObjectArray():
		return readJSONLines(src, q) // one row, whose lists could pass for parallel arrays
	}
	c, err := v.choose(src.name)
	if err != nil {
		return nil, err
	}
	return readShape(src, q, c, false)
}

func namedAsLines(name string) bool { return kindOf(name) == ".jsonl" || kindOf(name) == ".ndjson" }

func (v *survey) holdsObjectArray() bool {
	tables := v.tables()
	return len(tables) == 1 && tables[0].shape == objectArray
}

// choose returns the table that --rows names, or the only one.
func (v *survey) choose(name string) (candidate, error) {
	tables := v.tables()
	paths := make([]string, len(tables))
	for i, c := range tables {
		if paths[i] = c.path; c.path == "" {
			paths[i] = wholeDocument
		}
	}
	switch {
	case len(v.chosen) == 1:
		return v.chosen[0], nil
	case len(v.chosen) > 1:
		return candidate{}, fmt.Errorf("%s:%d: a second table has the path %q; rename one", name, v.chosen[1].line, v.asked)
	case v.asked == "" && len(tables) == 1:
		return tables[0], nil
	case v.root.shape != noTable && (v.asked == wholeDocument || v.asked == "" && len(tables) == 0):
		return v.root, nil
	case v.asked == "" && len(tables) > 1:
		return candidate{}, fault.Usage("%s: there are several tables; pick one with --rows: %s", name, table.List(paths, 60))
	case v.asked != "" && len(tables) > 0:
		return candidate{}, fault.Usage("%s: there is no table at --rows %q; the tables are %s", name, v.asked, table.List(paths, 60))
	case v.asked != "" && v.root.shape != noTable:
		return candidate{}, fault.Usage("%s: there is no table at --rows %q; leave the flag out", name, v.asked)
	}
	return candidate{}, fmt.Errorf("%s: the JSON holds no table; write an array of objects, or an object of arrays", name)
}
