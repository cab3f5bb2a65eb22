package input

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/input/delimited"
	"github.com/sbstat/sbstat/internal/input/inspect"
	"github.com/sbstat/sbstat/internal/input/jsontable"
	"github.com/sbstat/sbstat/internal/input/markdown"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/input/xlsx"
)

// A format is one kind of file. A new one is a package, and a line in formats.
type format struct {
	// sniff reports whether src is of this format. The first that claims a file reads it.
	sniff func(src *source.Source) bool
	// read fills the columns that q picks, and records every row in q.Places. Its errors name src.
	read func(src *source.Source, q *source.Query) (*source.Part, error)
	// flags are those for reading that apply to it.
	flags []string
}

var formats = []format{
	{sniffColumnar, readColumnar, nil},
	{inspect.Sniff, inspect.Read, nil},
	{markdown.Sniff, markdown.Read, []string{"rows", "decimal"}},
	{jsontable.Sniff, jsontable.Read, []string{"rows"}},
	{sniffArray, readArrayTable, []string{"rows"}},
	{xlsx.Sniff, xlsx.Read, []string{"rows", "decimal"}},
}

// formatOf returns the format that claims src, or else delimited text.
func formatOf(src *source.Source) format {
	for _, f := range formats {
		if f.sniff(src) {
			return f
		}
	}
	return format{read: readDelimited, flags: []string{"decimal"}}
}

func read(src *source.Source, q *source.Query) (*source.Part, error) {
	if src.Size == 0 {
		return nil, fmt.Errorf("%s: the input is empty; check the step that wrote it", src.Name)
	}
	return formatOf(src).read(src, q)
}

// unusedFlags returns the flags for reading that apply to none of the inputs.
func (f *Files) unusedFlags() []string {
	unused := []string{"rows", "decimal"}
	for _, src := range f.sources {
		used := formatOf(src).flags
		unused = slices.DeleteFunc(unused, func(flag string) bool { return slices.Contains(used, flag) })
	}
	return unused
}

func readDelimited(src *source.Source, q *source.Query) (*source.Part, error) {
	if err := src.RefuseOthers(); err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, err)
	}
	return delimited.Read(src, q)
}
