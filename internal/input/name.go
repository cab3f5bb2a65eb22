package input

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input/jsontable"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/input/xlsx"
	"github.com/sbstat/sbstat/internal/pattern"
	"github.com/sbstat/sbstat/internal/table"
)

// namePatterns are those of --name. A file takes the first that matches it.
type namePatterns []*pattern.Pattern

func parseNames(texts []string) (patterns namePatterns, err error) {
	for _, text := range texts {
		p, err := pattern.Parse(strings.TrimPrefix(filepath.ToSlash(text), "./"))
		if err != nil {
			return nil, fault.Usage("--name %s: %w", text, err)
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}

func (patterns namePatterns) String() string {
	flags := make([]string, len(patterns))
	for i, p := range patterns {
		flags[i] = fmt.Sprintf("--name '%s'", p)
	}
	return strings.Join(flags, " or ")
}

// match returns the columns that a path gives. Without patterns, every path matches.
func (patterns namePatterns) match(path string) (columns []source.Constant, ok bool) {
	if len(patterns) == 0 {
		return nil, true
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute // so that a pattern can name the folder that the command is run in
	}
	for _, p := range patterns {
		if values, ok := p.MatchPath(path); ok {
			return append(captured(p, values), patterns.blanks()...), true
		}
	}
	return nil, false
}

// blanks returns an empty column for every name. Each gives way to a value from the file's own pattern.
func (patterns namePatterns) blanks() (columns []source.Constant) {
	for _, p := range patterns {
		for _, name := range p.Names() {
			columns = append(columns, source.Constant{Name: name})
		}
	}
	return columns
}

// settleKind reports whether each pattern ends in an extension, and so says what kind of file is meant.
func (patterns namePatterns) settleKind() bool {
	return len(patterns) > 0 && !slices.ContainsFunc(patterns, func(p *pattern.Pattern) bool {
		extension := filepath.Ext(p.String())
		return extension == "" || pattern.Has(extension)
	})
}

func captured(p *pattern.Pattern, values []string) (columns []source.Constant) {
	for i, value := range values {
		columns = append(columns, source.Constant{Name: p.Names()[i], Value: value, IsCaptured: true})
	}
	return columns
}

// A piece is what is read at one go: a source, or one of its sheets.
type piece struct {
	*source.Source
	rows string // in place of --rows
}

// pieces returns the sources, with each workbook once for each sheet that a pattern in --rows matches.
func (f *Files) pieces(rows string) (pieces []piece, err error) {
	for _, src := range f.sources {
		rows := cmp.Or(src.Pick, rows)
		if !pattern.Has(rows) || !xlsx.Sniff(src) {
			pieces = append(pieces, piece{src, rows})
			continue
		}
		sheets, err := matchSheets(src, rows)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", src.Name, err)
		}
		pieces = append(pieces, sheets...)
	}
	return pieces, nil
}

func matchSheets(src *source.Source, rows string) (pieces []piece, err error) {
	p, err := pattern.Parse(rows)
	if err != nil {
		return nil, fault.Usage("--rows %s: %w", rows, err)
	}
	names, err := xlsx.VisibleSheets(src)
	if err != nil || slices.Contains(names, rows) {
		return []piece{{src, rows}}, err
	}
	for _, name := range names {
		if values, ok := p.Match(name); ok {
			sheet := *src
			sheet.Name = fmt.Sprintf("%s, sheet %q", src.Name, name)
			sheet.Constants = slices.Concat(src.Constants, captured(p, values))
			pieces = append(pieces, piece{&sheet, name})
		}
	}
	if pieces == nil {
		return nil, fault.Usage("no sheet matches --rows %q; the sheets are %s", rows, table.List(names, 60))
	}
	return pieces, nil
}

// unknownColumn is the error for a column that no input has. If the shape of a typical file or the
// files' names seem to hold it, it ends with the flag to try.
func (f *Files) unknownColumn(parts []*source.Part, name string, req Request) error {
	header, _ := union(parts)
	typical := typicalParts(parts, req)
	hint := jsontable.Suggest(typical[0].Source, req, name)
	if guess := f.guessName(typical, name); hint == "" && guess != "" {
		hint = fmt.Sprintf(". If %q is in the files' names, try --name '%s'", name, guess)
	}
	return fmt.Errorf("%w%s", table.UnknownColumn(header, name), hint)
}

// typicalParts leaves out odd files, such as a summary. Files are alike if they have the same ones of the
// named columns, and the kind that has the most in all is typical.
func typicalParts(parts []*source.Part, req Request) (typical []*source.Part) {
	alike, named, most := map[string][]*source.Part{}, map[string]int{}, -1
	for _, p := range parts {
		names := slices.DeleteFunc(slices.Clone(p.Header), func(name string) bool {
			return !req.Names(name) || name == source.RowColumn
		})
		if isSummaryFile(p.Source) {
			names = nil
		}
		kind := strings.Join(names, "\n")
		alike[kind], named[kind] = append(alike[kind], p), named[kind]+len(names)
		if named[kind] >= most {
			typical, most = alike[kind], named[kind]
		}
	}
	return typical
}

// guessName returns a --name that would make the column, or nothing.
func (f *Files) guessName(parts []*source.Part, column string) string {
	if f.names != nil || pattern.Has(column) || strings.ContainsAny(column, "=<>") {
		return ""
	}
	paths := make([]string, len(parts))
	for i, p := range parts {
		paths[i] = filepath.ToSlash(p.Source.Name)
	}
	folders := strings.Split(pattern.Guess(paths, column), "/")
	first := slices.IndexFunc(folders, pattern.Has)
	if first < 0 {
		return ""
	}
	return strings.Join(folders[first:], "/")
}
