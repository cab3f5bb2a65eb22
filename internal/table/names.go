package table

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
)

// Resolve returns the index of the column that a user means by name: the one spelled the same, or
// else the only one that differs in case and padding alone. It returns -1 if there is none, and an
// error if there are several.
func Resolve(columns []string, name string) (int, error) {
	var exact, loose []int
	for i, column := range columns {
		if column == name {
			exact = append(exact, i)
		} else if SameName(column, name) {
			loose = append(loose, i)
		}
	}
	return onlyOne(name, exact, loose)
}

func onlyOne(name string, exact, loose []int) (int, error) {
	if exact == nil {
		exact = loose
	}
	switch len(exact) {
	case 0:
		return -1, nil
	case 1:
		return exact[0], nil
	}
	return -1, fmt.Errorf("columns %d and %d are both named %q; rename one", exact[0]+1, exact[1]+1, name)
}

// An Index resolves many names among the same columns, of which there may be 100,000.
type Index struct {
	places []int          // 0, 1, 2, …
	first  map[string]int // with each LooseName
	// These are only for the columns that share their LooseName, by it and by their own.
	loose, exact map[string][]int
}

// NewIndex returns the index of columns.
func NewIndex(columns []string) Index {
	x := Index{make([]int, len(columns)), make(map[string]int, len(columns)), map[string][]int{}, map[string][]int{}}
	for i, column := range columns {
		x.places[i] = i
		key := LooseName(column)
		first, isShared := x.first[key]
		if !isShared {
			x.first[key] = i
			continue
		}
		if x.loose[key] == nil {
			x.loose[key], x.exact[columns[first]] = []int{first}, []int{first}
		}
		x.loose[key], x.exact[column] = append(x.loose[key], i), append(x.exact[column], i)
	}
	return x
}

// Resolve is the function Resolve.
func (x Index) Resolve(name string) (int, error) { return onlyOne(name, x.exact[name], x.Alike(name)) }

// Alike returns the columns that are the SameName as name.
func (x Index) Alike(name string) []int {
	key := LooseName(name)
	if several := x.loose[key]; several != nil {
		return several
	}
	if i, ok := x.first[key]; ok {
		return x.places[i : i+1 : i+1]
	}
	return nil
}

// LooseName is a name without its case and padding.
func LooseName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// SameName reports whether two names differ in case and padding at most.
func SameName(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }

// An UnknownColumnError says that Name is none of the Columns.
type UnknownColumnError struct {
	Name    string
	Columns []string
}

func (e *UnknownColumnError) Error() string {
	return fmt.Sprintf("no column %q; the columns are %s", e.Name, List(e.Columns, 60))
}

// UnknownColumn is the usage error for a name that Resolve did not find.
func UnknownColumn(columns []string, name string) error {
	return fault.Usage("%w", &UnknownColumnError{name, columns})
}

// List quotes up to most values for a message.
func List(values []string, most int) string {
	quoted := make([]string, min(len(values), most))
	for i := range quoted {
		quoted[i] = strconv.Quote(clip(values[i]))
	}
	list := strings.Join(quoted, ", ")
	if len(values) > most {
		list += fmt.Sprintf(" and %d more", len(values)-most)
	}
	return list
}
