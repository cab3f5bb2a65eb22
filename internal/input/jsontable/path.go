package jsontable

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/pattern"
	"github.com/sbstat/sbstat/internal/table"
)

// A rowsPath is --rows, cut at its dots. A key may hold dots itself, so it can take up several
// segments: the fewest that match it.
type rowsPath struct {
	text  string
	names []string             // in braces
	steps [][]*pattern.Pattern // steps[i][k] is the segments from i to i+k, as one pattern
}

var segment = regexp.MustCompile(`(\{[^{}]*\}|[^.])*`)

func parsePath(text string) (*rowsPath, error) {
	const mostSegments = 40
	whole, err := pattern.Parse(text)
	if err != nil {
		return nil, fault.Usage("--rows %s: %w", text, err)
	}
	p := &rowsPath{text: text, names: whole.Names()}
	segments := segment.FindAllString(text, -1)
	if len(segments) > mostSegments {
		return nil, fault.Usage("--rows has more than %d parts, the limit", mostSegments)
	}
	for i := range segments {
		var step []*pattern.Pattern
		for end := i + 1; end <= len(segments); end++ {
			joined, err := pattern.Parse(strings.Join(segments[i:end], "."))
			if err != nil {
				return nil, fault.Usage("--rows %s: %w", text, err)
			}
			step = append(step, joined)
		}
		p.steps = append(p.steps, step)
	}
	return p, nil
}

// A branch is a member or an element that the path leads into.
type branch struct {
	source.Position
	key      string
	values   []string // of the names in the segments that it matched
	next     int      // the first segment after those
	isPlain  bool     // it is neither an object nor a list
	verbatim bool     // its key is those very segments, wildcards and all
}

// match tries a key, or an element's index, on the path from a segment on.
func (p *rowsPath) match(key string, from int) (b branch, ok bool) {
	for k, step := range p.steps[from][:min(len(p.steps[from]), 1+strings.Count(key, "."))] {
		values, ok := []string(nil), step.String() == key || step.String() == "*"
		if !ok || len(step.Names()) > 0 {
			values, ok = step.Match(key)
		}
		if ok {
			return branch{key: key, values: values, next: from + k + 1, verbatim: step.String() == key}, true
		}
	}
	return branch{}, false
}

// A walker follows a rowsPath through a file, and reads a table wherever it ends.
type walker struct {
	*reader
	path       *rowsPath
	captured   []*table.Column // one for each of the path's names
	numbers    []int32         // of each row within its table
	ends       int             // how often the path has ended
	barren     []string        // the matches of wildcards under which there are no rows
	companions []string

	// For a message: the furthest segment that was tried, and the keys that it was tried on.
	deepest int
	keys    []string
}

// A trail is what the way to a value gives to its rows.
type trail struct {
	above  *scope
	values []string // of the path's names so far
	number int      // for a table of one row: its place in the nearest list, or among the keys of a *
}

// readPath reads the tables at --rows.
func readPath(src *source.Source, q *source.Query, start source.Position) (*source.Part, error) {
	path, err := parsePath(q.Rows)
	if err != nil {
		return nil, err
	}
	w := &walker{reader: newReader(src, q, start), path: path}
	w.given = append(w.given, path.names...)
	for _, name := range path.names {
		w.captured = append(w.captured, table.NewColumn(name, table.Text, 0))
	}
	values := w.walkFile()
	if w.Err == nil && w.ends == 0 {
		return nil, w.leadsNowhere(start)
	}
	if w.ends > 1 && values == 1 && !pattern.Has(path.text) {
		w.Fail(fmt.Errorf("a second table has the path %q; rename one", path.text))
	}
	p, err := w.finish()
	if err != nil {
		return nil, err
	}
	p.Captured, p.Numbers = w.captured, w.numbers
	p.Barren, p.Companions = w.barren, w.companions
	return p, nil
}

// walkFile follows the path through each of the file's values, and counts them. JSON Lines is a list of
// its lines, which a path enters if it starts with a wildcard or a number; any other is followed in each line.
func (w *walker) walkFile() (values int) {
	first := w.path.steps[0][0]
	_, isWild := first.Match("0")
	_, err := strconv.Atoi(first.String())
	entersList := (isWild || err == nil) && w.isLines()
	for ; !w.AtEnd(); values++ {
		t := trail{number: values + 1}
		if entersList {
			w.enterElement(values, 0, t)
		} else {
			w.walk(0, t)
		}
	}
	return values
}

// isLines looks ahead for a second value. One line counts too, if the file's name and the path both say so.
func (w *walker) isLines() bool {
	start, isObject := w.Position(), w.Peek() == '{'
	defer w.MoveTo(start)
	w.Skip()
	isOneRow := isObject && w.Line == start.Line && namedAsLines(w.src.Name) && strings.HasPrefix(w.path.text, "*.")
	return isOneRow || !w.AtEnd()
}

// walk follows the path from a segment on through the value at the scanner, and leaves the scanner after it.
func (w *walker) walk(from int, t trail) {
	if from == len(w.path.steps) {
		w.end(t)
		return
	}
	step := w.path.steps[from][0]
	isWild := step.String() == "*" || len(step.Names()) > 0
	switch w.Peek() {
	case '[':
		w.Elements(func(i int) {
			if isWild {
				t.number = i + 1
			}
			w.enterElement(i, from, t)
		})
	case '{':
		t.above = &scope{parent: t.above, Position: w.Position()}
		if isWild || strings.Contains(step.String(), "*") {
			w.enterMatching(from, t)
		} else {
			w.Members(func(key string) { w.enter(key, from, t) })
		}
	default:
		w.Skip()
	}
}

// try matches a key, and keeps a few of the deepest ones for a message.
func (w *walker) try(key string, from int) (branch, bool) {
	if from > w.deepest {
		w.deepest, w.keys = from, nil
	}
	if w.ends == 0 && from == w.deepest && len(w.keys) < 20 && !slices.Contains(w.keys, key) {
		w.keys = append(w.keys, key)
	}
	return w.path.match(key, from)
}

// enter walks through the value at the scanner if the path leads there by key, and otherwise skips it.
func (w *walker) enter(key string, from int, t trail) {
	b, ok := w.try(key, from)
	if !ok {
		w.Skip()
		return
	}
	w.walk(b.next, t.with(b))
}

// enterElement is enter for the element at an index of a list.
func (w *walker) enterElement(index, from int, t trail) {
	b, ok := w.try(strconv.Itoa(index), from)
	if !ok {
		w.Skip()
		return
	}
	if !w.yields(b, t) {
		w.barren = append(w.barren, "entry "+strconv.Itoa(index+1))
	}
}

// yields walks through a branch, and reports whether it has rows. If it has none, what is barren within
// it is forgotten, since the branch itself says more.
func (w *walker) yields(b branch, t trail) bool {
	rows, barren := w.n, len(w.barren)
	w.walk(b.next, t.with(b))
	if w.n == rows {
		w.barren = w.barren[:barren]
	}
	return w.n > rows
}

func (t trail) with(b branch) trail {
	t.values = append(slices.Clip(t.values), b.values...)
	return t
}

// enterMatching walks through the members of an object that a wildcard matches. It looks at them all
// first, since plain values beside tables are settings, such as the model's name, and not rows.
func (w *walker) enterMatching(from int, t trail) {
	var branches []branch
	w.Members(func(key string) {
		if b, ok := w.try(key, from); ok {
			b.Position, b.isPlain = w.Position(), isPlain(w.Peek())
			branches = append(branches, b)
		}
		w.Skip()
	})
	defer w.MoveTo(w.Position())
	branches = narrow(branches, func(b branch) bool { return b.verbatim })
	branches = narrow(branches, func(b branch) bool { return !b.isPlain })
	if len(branches) > 0 && branches[0].isPlain {
		t.above.isRow = func(key string) bool { _, ok := w.path.match(key, from); return ok }
	}
	matches := make([][]string, len(branches))
	for i, b := range branches {
		matches[i] = b.values
	}
	isCompanion := pattern.Companions(matches)
	for i, b := range branches {
		if isCompanion[i] {
			w.companions = append(w.companions, b.key)
			continue
		}
		if w.path.steps[from][0].String() == "*" {
			t.number = i + 1
		}
		w.MoveTo(b.Position)
		// A bare * may be a search among unlike members, but each value of a name was meant to have rows.
		if !w.yields(b, t) && len(b.values) > 0 {
			w.barren = append(w.barren, b.key)
		}
	}
}

// narrow keeps the items that are preferred, unless none is.
func narrow[T any](items []T, preferred func(T) bool) []T {
	if !slices.ContainsFunc(items, preferred) {
		return items
	}
	return slices.DeleteFunc(items, func(item T) bool { return !preferred(item) })
}

func isPlain(first byte) bool { return first != '{' && first != '[' }

// end reads the value at the scanner, at which the path has ended.
func (w *walker) end(t trail) {
	w.ends++
	first := w.n
	c := candidate{Position: w.Position(), shape: plainValue}
	switch w.Peek() {
	case '[':
		c.shape = objectArray
	case '{':
		c = surveyJSON(w.Scanner, w.q).root
	}
	c.above = t.above
	if isMany := w.table(c); isMany {
		t.number = 1
	}
	for row := range w.n - first {
		w.numbers = append(w.numbers, int32(t.number+row))
		for i, value := range t.values {
			w.captured[i].Add(value)
		}
	}
}

// leadsNowhere is the error for a path that has no end in the file.
func (w *walker) leadsNowhere(start source.Position) error {
	message := fmt.Sprintf("%s: there is no table at --rows %q", w.src.Name, w.path.text)
	if w.keys != nil {
		message += fmt.Sprintf(": %q matches none of %s", w.path.steps[w.deepest][0], table.List(w.keys, 20))
	}
	w.MoveTo(start)
	if tables := surveyJSON(w.Scanner, w.q).tables(); len(tables) > 0 {
		return fault.Usage("%s; the tables are %s", message, listPaths(tables))
	}
	return fault.Usage("%s; correct it, or leave the flag out", message)
}
