package source

import (
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/pattern"
	"github.com/sbstat/sbstat/internal/table"
)

// A Want names a column and says how it will be used.
type Want struct {
	Name string
	Use  table.Use
}

// A Request says what to read.
type Request struct {
	Columns  []Want   // no name is repeated
	Optional []string // those of Columns that are left out if no input has them
	All      bool     // read every column, as Text
	SameRows bool     // with All: the rows are those that Columns alone would give
	Rows     string   // --rows: which table of a nested file, or which sheet of a workbook
	Decimal  string   // --decimal: "point", "comma", or empty to tell from the content

	// IDs are further columns, read as IDUse where an input has them. They play no part in finding its table.
	IDs   []string
	IDUse table.Use

	// Progress, if set, is told how many bytes have been read. It is called from many goroutines.
	Progress func(done, total int64)

	Work          int64 // how many bytes the command needs for each row, beside its columns
	FindSummaries bool  // look for rows that sum up others, for table.CheckSummaries

	index *table.Index // of Columns
}

// Indexed returns the request ready for many questions on its Columns, which must not change afterwards.
func (r Request) Indexed() Request {
	names := make([]string, len(r.Columns))
	for i, want := range r.Columns {
		names[i] = want.Name
	}
	index := table.NewIndex(names)
	r.index = &index
	return r
}

// Whole returns the request for every column of the same rows.
func (r Request) Whole() Request {
	r.All, r.SameRows, r.Progress = true, r.SameRows || !r.All, nil
	return r
}

func (r Request) alike(column string) []int {
	if r.index == nil {
		r = r.Indexed()
	}
	return r.index.Alike(column)
}

// Names reports whether the request names a column.
func (r Request) Names(column string) bool { return r.alike(column) != nil }

// Reaches reports whether the request names a column, or one that is nested in it as column.child.
func (r Request) Reaches(column string) bool {
	return slices.ContainsFunc(r.Columns, func(w Want) bool {
		name, n := strings.TrimSpace(w.Name), len(column)
		return table.SameName(name, column) || len(name) > n && name[n] == '.' && strings.EqualFold(name[:n], column)
	})
}

// Use says whether, and how, the request might want a column of this name.
func (r Request) Use(name string) (use table.Use, wanted bool) {
	if r.All {
		return table.Text, true
	}
	for _, i := range r.alike(name) {
		if wanted && r.Columns[i].Use != use {
			return table.Text, true
		}
		use, wanted = r.Columns[i].Use, true
	}
	if !wanted && slices.ContainsFunc(r.IDs, func(id string) bool { return table.SameName(id, name) }) {
		return r.IDUse, true
	}
	return use, wanted
}

// ForLog returns the request with the columns of a log's samples among its IDs, if it has any.
func (r Request) ForLog(sample []string) Request {
	if r.IDs != nil {
		r.IDs, r.IDUse = slices.Concat(r.IDs, sample), table.Text
	}
	return r
}

// The built-in columns, which give way to the data's own.
const (
	FileColumn = "file" // each row's path, as it was typed
	RowColumn  = "row"  // its number within its file and table, from 1
)

// A Constant is a column with one value for a whole source.
type Constant struct {
	Name, Value string
	IsCaptured  bool // it comes from --name, and not from a folder named key=value
}

// NamedInData returns the request's columns, but for those that need not come from the source's content.
func (r Request) NamedInData(src *Source) (names []string) {
	others := table.NewIndex(slices.Concat(src.GivenNames(), []string{RowColumn}, r.Optional))
	for _, want := range r.Columns {
		if others.Alike(want.Name) == nil {
			names = append(names, want.Name)
		}
	}
	return names
}

// Fit returns how many of the flags' names stand for a column of the header. A name can be a pattern, as
// acc_{alpha}, or go on with a condition, as reply=refusal; those are resolved once the table is chosen.
func Fit(names, header []string) (n int) {
	index := table.NewIndex(header)
	for _, name := range names {
		stem := name
		if end := strings.IndexAny(name, "=<>!"); end > 0 {
			stem = name[:end]
		}
		fits := index.Alike(name) != nil || index.Alike(stem) != nil
		if !fits && pattern.Has(stem) {
			wide, err := pattern.Parse(stem) // a wrong one is reported where it is used
			fits = err == nil && slices.ContainsFunc(header, func(c string) bool { _, ok := wide.Match(c); return ok })
		}
		if fits {
			n++
		}
	}
	return n
}

// GivenNames returns the columns that a source has by its path.
func (src *Source) GivenNames() []string {
	names := []string{FileColumn}
	for _, c := range src.Constants {
		names = append(names, c.Name)
	}
	return names
}
