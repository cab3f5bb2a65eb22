package jsontable

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/input/jsonscan"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/pattern"
	"github.com/sbstat/sbstat/internal/table"
)

// A finder looks through a document for the places that hold the most of the named columns.
type finder struct {
	*jsonscan.Scanner
	names []string
	most  int        // twice the number of names that those places hold, or 1 for bare lists
	held  []string   // the names that the first of them holds
	paths [][]string // with * for a list
}

// Suggest returns a sentence, to end an error with, that gives a --rows under which the request might
// find the absent column, or all its columns. It is empty if the file's shape suggests none.
func Suggest(src *source.Source, req source.Request, absent string) string {
	const mostBytes = 64 << 20 // an error should come at once
	if src.Size > mostBytes || !Sniff(src) {
		return ""
	}
	f := &finder{Scanner: jsonscan.At(src, source.Position{Line: 1}), names: req.NamedInData(src)}
	f.AtEnd()
	f.visit(nil)
	isLines := !f.AtEnd()
	if len(f.paths) == 0 {
		return ""
	}
	// A key makes a factor, such as a dose. Bare lists hold the outcome, whatever it has been called.
	name := "name"
	for _, want := range slices.Backward(req.Columns) {
		isOutcome := want.Use != table.Text || want.Name == valueColumn
		isLacking := slices.Contains(f.names, want.Name) && !slices.Contains(f.held, want.Name)
		if isLacking && !isOutcome && name != absent {
			name = want.Name
		}
	}
	isFound := slices.Contains(f.held, absent)
	path := generalise(f.paths, name)
	if isLines && path != "" {
		path = "*." + path
	}
	switch {
	case path == "" || path == req.Rows || !isFound && !strings.Contains(path, "{"):
		return ""
	case isFound:
		return fmt.Sprintf(". %q lies deeper in the file: try --rows '%s'", absent, path)
	case f.most == 1:
		return fmt.Sprintf(". To read the lists as one table, with the column value, try --rows '%s'", path)
	}
	return fmt.Sprintf(". To read the tables as one, with %q from their keys, try --rows '%s'", name, path)
}

// generalise returns a path that covers those of paths that are as long as the first.
func generalise(paths [][]string, name string) string {
	var texts []string
	for _, path := range paths {
		if len(path) == len(paths[0]) {
			texts = append(texts, strings.Join(path, "/"))
		}
	}
	// A path ends at a list of rows, and need not enter it.
	return strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(pattern.Guess(texts, name), "*"), "/"), "/", ".")
}

func (f *finder) visit(path []string) {
	switch f.Peek() {
	case '{':
		var held []string
		f.Members(func(key string) {
			i := slices.IndexFunc(f.names, func(name string) bool { return table.SameName(name, key) })
			if i >= 0 && f.Peek() != '{' {
				held = append(held, f.names[i])
			}
			// A / in a key would pass for a dot.
			f.visit(append(slices.Clip(path), strings.ReplaceAll(key, "/", "*")))
		})
		f.record(path, 2*len(held), held)
	case '[':
		f.Elements(func(i int) {
			switch {
			case i == 0 && !isPlain(f.Peek()):
				f.visit(append(slices.Clip(path), "*"))
				return
			case i == 2 && isPlain(f.Peek()): // two values are more often an interval
				f.record(path, 1, nil)
			}
			f.Skip()
		})
	default:
		f.Skip()
	}
}

func (f *finder) record(path []string, score int, held []string) {
	if score > f.most {
		f.most, f.held, f.paths = score, held, nil
	}
	if score > 0 && score == f.most && len(f.paths) < mostCandidates {
		f.paths = append(f.paths, path)
	}
}
