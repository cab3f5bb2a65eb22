package grid

import (
	"errors"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/table"
)

// A Header knows its repeats among the rows, which joining files with cat leaves there.
type Header struct {
	names []string
	// At is the place of the first name. Most rows are passed by the first letter and length of that cell.
	At      int
	lengths [256]uint64
}

var errReordered = errors.New("the header comes again with its columns in another order, " +
	"as when unlike files are joined; " +
	"name the files themselves, and they are stacked by column name")

// NewHeader returns the Header of a table whose first rows are body. It knows no repeats if half its
// names are values too, as when the raters a and b give the grades a and b.
func NewHeader(names []string, body [][]string) *Header {
	h := &Header{names: trimRow(names), At: max(firstFilled(names), 0)}
	for _, name := range names {
		for _, spelling := range []string{name, strings.ToLower(name), strings.ToUpper(name)} {
			if name != "" {
				h.lengths[spelling[0]] |= 1 << (len(spelling) % 64)
			}
		}
	}
	if h.couldBeData(body) {
		clear(h.lengths[:])
	}
	return h
}

func (h *Header) couldBeData(body [][]string) bool {
	if !slices.ContainsFunc(h.names, func(name string) bool { return name != "" && !LooksNumeric(name) }) {
		return true
	}
	isValue := make(map[string]bool, len(h.names))
	for _, name := range h.names {
		isValue[name] = false
	}
	values := 0
	for _, row := range body {
		if h.equals(row) || h.isReordered(row) {
			continue
		}
		if len(h.names) == 1 && !isOutcome(row[0]) {
			return true // a lone column of words may well have its own name among them
		}
		for _, cell := range row {
			if !h.MayStart([]byte(cell)) { // it is no name
				continue
			}
			if seen, isName := isValue[cell]; isName && !seen {
				isValue[cell], values = true, values+1
			}
		}
	}
	return 2*values >= len(h.names)
}

func isOutcome(cell string) bool {
	_, ok := table.ParseOutcome(cell)
	return ok
}

func (h *Header) equals(row []string) bool {
	return slices.EqualFunc(h.names, trimRow(row), func(name, cell string) bool {
		return strings.EqualFold(name, cell) || name == unquoted(cell)
	})
}

// unquoted takes off the quotes of a first name, which after a BOM in mid-file were not taken for such.
func unquoted(cell string) string {
	return strings.Trim(cell, `"`)
}

func (h *Header) isReordered(row []string) bool {
	return slices.Contains(h.names, row[0]) &&
		slices.Equal(slices.Sorted(slices.Values(h.names)), slices.Sorted(slices.Values(trimRow(row))))
}

// MayStart reports, cheaply, whether a row whose cell at h.At is this one needs IsRepeat.
func (h *Header) MayStart(cell []byte) bool {
	return len(cell) > 0 && h.lengths[cell[0]]>>(len(cell)%64)&1 == 1
}

// IsRepeat reports whether a row is the header again. The same names in another order are an error.
func (h *Header) IsRepeat(row []string) (bool, error) {
	if h.At >= len(row) || !h.MayStart([]byte(unquoted(row[h.At]))) {
		return false, nil
	}
	if h.equals(row) {
		return true, nil
	}
	if h.isReordered(row) {
		return false, errReordered
	}
	return false, nil
}

// Without returns the rows that are no repeats.
func (h *Header) Without(rows [][]string) [][]string {
	return slices.DeleteFunc(slices.Clone(rows), func(row []string) bool {
		isRepeat, _ := h.IsRepeat(row) // the error comes when that row is read
		return isRepeat
	})
}
