// Package markdown reads the tables of a Markdown page.
package markdown

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input/charset"
	"github.com/sbstat/sbstat/internal/input/grid"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

// mostBytes bounds a page, whose syntax tree takes some hundred bytes for each cell.
const mostBytes = 4 << 20

// Sniff reports whether src has a table's rule, such as |---|---|, on a line of its own.
func Sniff(src *source.Source) bool {
	return src.HasLine("|", func(line []byte) bool {
		isDrawn := bytes.Contains(line, []byte("--")) || line[0] == '|' // where -|- may be two missing cells
		return len(bytes.Trim(line, "|-: \t")) == 0 && bytes.ContainsRune(line, '-') && isDrawn
	})
}

// A found is a table of the page.
type found struct {
	rows  [][]string // the header first
	lines []int
	err   error // which matters only if the table is chosen
}

// Read reads the table that --rows numbers, or else the one that has the named columns.
func Read(src *source.Source, q *source.Query) (*source.Part, error) {
	if src.Size > mostBytes {
		return nil, fmt.Errorf("%s: the Markdown is longer than %s, the limit; save the table as CSV",
			src.Name, source.ByteSize(mostBytes))
	}
	page, err := src.Bytes(0, src.Size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, err)
	}
	t, err := choose(tablesIn(page), src, q)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, err)
	}
	if t.err != nil {
		return nil, fmt.Errorf("%s:%w", src.Name, t.err)
	}
	l := grid.LayoutFrom(t.rows, 0)
	p, err := q.Pick(l.Header, len(t.rows))
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", src.Name, t.lines[0], err)
	}
	columns, err := grid.Columns(p, l, t.rows[1:], '|', q.Decimal)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, err)
	}
	for i, row := range t.rows[1:] {
		if isRepeat, _ := l.Repeats.IsRepeat(row); isRepeat || grid.IsRule(row) || grid.Filled(row) == 0 {
			continue
		}
		q.Places.AddLines(src.Name, t.lines[i+1], 1)
		for _, column := range columns {
			cell := []byte(row[column.Cell])
			if column.Notation != grid.AsWritten {
				if cell, err = column.Normalise(nil, cell); err != nil {
					return nil, fmt.Errorf("%s:%d: %w", src.Name, t.lines[i+1], err)
				}
			}
			column.AddBytes(cell)
		}
	}
	return p, nil
}

func choose(all []found, src *source.Source, q *source.Query) (found, error) {
	if len(all) == 0 {
		return found{}, errors.New("the Markdown has no table; a header needs as many cells as the rule below it, " +
			"and must not be indented as code")
	}
	if n, err := strconv.Atoi(q.Rows); err == nil && n >= 1 && n <= len(all) {
		return all[n-1], nil
	}
	var best []int
	most, names := 0, q.NamedInData(src)
	for i, t := range all {
		if fit := source.Fit(names, t.rows[0]); fit > most && q.Rows == "" {
			best, most = []int{i}, fit
		} else if fit == most {
			best = append(best, i)
		}
	}
	if len(best) == 1 && q.Rows == "" {
		return all[best[0]], nil
	}
	var choices []string
	for i, t := range all[:min(len(all), 20)] {
		choices = append(choices, fmt.Sprintf("%d (line %d: %s)", i+1, t.lines[0], table.List(t.rows[0], 4)))
	}
	return found{}, fault.Usage("pick a table of the page with --rows N, from %s", strings.Join(choices, ", "))
}

func tablesIn(data []byte) (all []found) {
	var page []byte
	for line := range bytes.Lines(charset.Lines(data)) {
		if fence := bytes.TrimSpace(line); bytes.HasPrefix(fence, []byte("```")) { // a table is often pasted in one
			line = []byte("\n")
		}
		page = append(page, charset.UTF8(line)...)
	}
	p := parser.NewParser(
		parser.WithBlockParsers(parser.DefaultBlockParsers()...),
		parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 200)),
	)
	line, counted := 1, 0
	_ = ast.Walk(p.Parse(text.NewReader(page)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node.Kind() != tables.KindTable {
			return ast.WalkContinue, nil
		}
		var t found
		for row := node.FirstChild(); row != nil; row = row.NextSibling() {
			start := max(counted, row.FirstChild().Pos())
			line, counted = line+bytes.Count(page[counted:start], []byte("\n")), start
			t.add(row, page, line)
		}
		all = append(all, t)
		return ast.WalkSkipChildren, nil
	})
	return all
}

// add checks the number of a row's cells, since Markdown pads or cuts it in silence. A line without
// any | is a caption.
func (t *found) add(row ast.Node, page []byte, line int) {
	var cells []string
	given, end := 0, 0
	for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
		cells = append(cells, string(grid.TrimPadding([]byte(textOf(cell, page)))))
		if cell.Lines().Len() > 0 {
			given, end = given+1, cell.Lines().At(0).Stop
		}
	}
	rest, _, _ := bytes.Cut(page[end:], []byte("\n"))
	isCaption := given == 1 && len(bytes.TrimSpace(rest)) == 0 && page[max(row.Pos(), 0)] != '|'
	switch {
	case isCaption && t.rows != nil && len(cells) > 1:
		return
	case t.err != nil:
	case given < len(cells):
		t.err = fmt.Errorf("%d: the row has %d of the header's %d cells; complete it or remove it",
			line, given, len(cells))
	case len(bytes.Trim(rest, "| \t")) > 0:
		t.err = fmt.Errorf(`%d: the row has more cells than the header; write a | within a cell as \|`, line)
	}
	t.rows, t.lines = append(t.rows, cells), append(t.lines, line)
}

// textOf returns a cell without its emphasis, links and escapes. What looks like HTML is kept, as it is
// more often a token such as <eos>.
func textOf(node ast.Node, page []byte) string {
	switch n := node.(type) {
	case *ast.Text:
		if n.IsRaw() {
			return strings.ReplaceAll(string(n.Value(page)), `\|`, "|")
		}
		plain := util.UnescapePunctuations(n.Value(page))
		return string(util.ResolveEntityNames(util.ResolveNumericReferences(plain)))
	case *ast.RawHTML:
		return string(n.Segments.Value(page))
	case *ast.AutoLink:
		return string(n.Label(page))
	}
	var parts []string
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		parts = append(parts, textOf(child, page))
	}
	return strings.Join(parts, "")
}
