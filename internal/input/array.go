package input

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sbstat/sbstat/internal/input/columnar"
	"github.com/sbstat/sbstat/internal/input/ndarray"
	"github.com/sbstat/sbstat/internal/input/source"
	"github.com/sbstat/sbstat/internal/table"
)

func sniffArray(src *source.Source) bool {
	return ndarray.Sniff(src.Head) || src.HasMember(func(name string) bool {
		return strings.HasSuffix(name, ".npy") || strings.HasSuffix(name, "/data.pkl")
	})
}

// An arrayColumn is a vector, or one column of a matrix.
type arrayColumn struct {
	array *ndarray.Array
	index []int // after the row's
}

// readArrayTable reads an array of one or two axes, whose columns are 0, 1 and so on.
func readArrayTable(src *source.Source, q *source.Query) (*source.Part, error) {
	file, err := ndarray.List(src.Name, io.NewSectionReader(src, 0, src.Size))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	file.AllowIntegers()
	header, columns, err := arrayColumns(file, q.Rows)
	if err != nil {
		return nil, err
	}
	rows := columns[0].array.Shape[0]
	p, err := q.Pick(header, 0)
	if err == nil {
		err = source.CheckMemory(rows, q.Work+8*int64(len(columns)))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name, err)
	}
	var read *ndarray.Array
	var at func(index ...int) any
	for k, c := range columns {
		if p.Columns[k] == nil {
			continue
		}
		if c.array != read {
			if at, err = c.array.Numbers(); err != nil {
				return nil, err
			}
			read = c.array
		}
		for index := slices.Concat([]int{0}, c.index); index[0] < rows; index[0]++ {
			addValue(p.Columns[k], at(index...))
		}
	}
	q.Places.AddRows(src.Name, 1, rows)
	return p, nil
}

// arrayColumns takes the named array. Without a name, several vectors of one length are the columns.
func arrayColumns(file *ndarray.File, name string) (header []string, columns []arrayColumn, err error) {
	if header = file.Names(); name == "" && len(header) > 1 {
		for _, name := range header {
			a, err := file.Array(name)
			if err == nil && len(a.Shape) == 1 && (columns == nil || a.Shape[0] == columns[0].array.Shape[0]) {
				columns = append(columns, arrayColumn{array: a})
			}
		}
		if len(columns) == len(header) {
			return header, columns, nil
		}
	}
	a, err := file.Array(name)
	switch {
	case err != nil:
		return nil, nil, err
	case len(a.Shape) == 1:
		return []string{"0"}, []arrayColumn{{array: a}}, nil
	case len(a.Shape) != 2 || a.Shape[1] == 0 || a.Shape[1] > source.MaxColumns:
		return nil, nil, fmt.Errorf("%s: the shape is %v, but a table has one axis, or two with up to %d columns; "+
			"pick a slice, as in '%[1]s[:,0]', or give it to probe with --activations", a, a.Shape, source.MaxColumns)
	}
	header, columns = nil, nil
	for j := range a.Shape[1] {
		header, columns = append(header, strconv.Itoa(j)), append(columns, arrayColumn{a, []int{j}})
	}
	return header, columns, nil
}

func addValue(c *table.Column, value any) {
	switch x := value.(type) {
	case float64:
		c.AddNumber(x)
	case float32:
		c.AddNumber(columnar.Widen(x))
	default:
		c.Add(fmt.Sprint(x)) // a float64 would round a long id
	}
}
