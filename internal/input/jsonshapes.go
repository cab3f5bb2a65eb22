package input

import (
	"fmt"
	"slices"
)

// indexColumn holds the keys of a table whose rows are keyed.
const indexColumn = "index"

// A shapeReader reads one table of a JSON document.
type shapeReader struct {
	*scanner
	*records
	src  *source
	q    *query
	n    int   // rows so far
	told int64 // the offset up to which progress was reported
}

// readShape reads the table c. If it is the last thing due, nothing may follow it.
func readShape(src *source, q *query, c candidate, last bool) (*part, error) {
	r := &shapeReader{scanner: src.scanAt(c.position), records: newRecords(q.Request), src: src, q: q}
	switch c.shape {
	case objectArray:
		r.elements(func(int) { r.objectRow() })
	case parallelList:
		r.parallelArrays(c.rows)
	case splitFrame:
		r.splitFrame(c.position)
	case keyedColumns:
		r.keyedColumns()
	case keyedRows:
		r.members(func(key string) {
			r.setKey(key, r.n)
			r.objectRow()
		})
	default:
		r.objectRow()
	}
	if last {
		r.end()
	}
	if r.err != nil {
		return nil, r.failure(src.name)
	}
	if c.shape == keyedRows || c.shape == keyedColumns {
		r.nameKeys()
	}
	return r.part(src, r.n)
}

// startRow records that a row starts at the scanner, and returns its index. Where rows share a line,
// the row's number is the better guide.
func (r *shapeReader) startRow() int {
	at := r.position()
	if at.line > 1 {
		r.q.places.AddLines(r.src.name, at.line, 1)
	} else {
		r.q.places.AddRows(r.src.name, r.n+1, 1)
	}
	if at.offset-r.told > chunkSize {
		r.q.advance(at.offset - r.told)
		r.told = at.offset
	}
	r.n++
	return r.n - 1
}

func (r *shapeReader) objectRow() {
	switch r.peek() {
	case '{':
		r.read(r.scanner, "", r.startRow())
	case 'n': // a null is a row in which everything is missing
		r.startRow()
		r.skip()
	default:
		r.unexpected("a row, which is an object of names and values")
	}
}

// keyName stands for indexColumn until it is known whether the data has a column of that name.
const keyName = indexColumn + "\n"

func (r *shapeReader) setKey(key string, row int) {
	if err := r.set(r.slot([]byte(keyName)), row, []byte(key)); err != nil {
		r.fail(err)
	}
}

func (r *shapeReader) nameKeys() {
	if keys := r.byName[keyName]; keys != nil && r.byName[indexColumn] == nil {
		keys.name = indexColumn
	} else {
		r.slots = slices.DeleteFunc(r.slots, func(s *slot) bool { return s == keys })
	}
}

// parallelArrays reads arrays of n values as columns, and repeats the values beside them.
func (r *shapeReader) parallelArrays(n int) {
	r.n, r.cells = n, n // so many cells are sure to come, even after the repeated ones
	r.q.places.AddRows(r.src.name, 1, n)
	counter := r.src.scanAt(r.position())
	lengths := map[string]int{}
	counter.flatten(nil, func(name []byte) {
		if counter.peek() != '[' {
			counter.skip()
			return
		}
		length := 0
		counter.elements(func(int) { length++; counter.skip() })
		lengths[string(name)] = length
	})
	r.flatten(nil, func(path []byte) {
		name := string(path)
		switch length, isArray := lengths[name]; {
		case length == n && r.peek() == '[':
			r.elements(func(row int) { r.read(r.scanner, name, min(row, n-1)) })
		case r.slot(path).column == nil:
			r.skip()
		case isArray && (r.req.names(name) || 2*length > n):
			r.fail(fmt.Errorf("column %q has %d values and the others %d; give every array one value for each row, with null where it is missing", name, length, n))
		default:
			r.repeat(r.slot(path), r.cell())
		}
	})
}

func (r *shapeReader) repeat(s *slot, cell []byte) {
	for row := 0; row < r.n && r.err == nil; row++ {
		if err := r.set(s, row, cell); err != nil {
			r.fail(err)
		}
		r.cells-- // a repeated cell is not one that the file gives
	}
}

// splitFrame reads pandas' orient="split".
func (r *shapeReader) splitFrame(start position) {
	var names []string
	header := r.src.scanAt(start)
	header.members(func(key string) {
		if key != "columns" {
			header.skip()
			return
		}
		header.elements(func(int) {
			if names = append(names, string(header.cell())); len(names) > maxColumns {
				header.fail(errTooManyColumns)
			}
		})
	})
	if header.err != nil {
		r.fail(header.err)
	}
	var index []string
	r.members(func(key string) {
		switch {
		case key == "data":
			r.elements(func(int) { r.arrayRow(names) })
		case key == indexColumn && r.peek() == '[' && !slices.Contains(names, key) && r.slot([]byte(key)).column != nil:
			r.elements(func(int) { index = append(index, string(r.cell())) })
		default:
			r.skip()
		}
	})
	if index != nil && len(index) != r.n {
		r.fail(fmt.Errorf("the index has %d values and the data %d rows; write the file again", len(index), r.n))
	}
	for row := 0; row < len(index) && r.err == nil; row++ {
		if err := r.set(r.slot([]byte(indexColumn)), row, []byte(index[row])); err != nil {
			r.fail(err)
		}
	}
}

func (r *shapeReader) arrayRow(names []string) {
	row, n := r.startRow(), 0
	r.elements(func(i int) {
		if n++; i < len(names) {
			r.read(r.scanner, names[i], row)
		} else {
			r.skip()
		}
	})
	if n != len(names) {
		r.fail(fmt.Errorf("row %d has %d values and there are %d columns; write the file again", row+1, n, len(names)))
	}
}

// keyedColumns reads what pandas' to_json writes by default. Every column has the same keys, in
// the same order.
func (r *shapeReader) keyedColumns() {
	var keys []string
	first := true
	r.members(func(name string) {
		row := 0
		r.members(func(key string) {
			if first {
				keys = append(keys, key)
				r.setKey(key, row)
			} else if row >= len(keys) || key != keys[row] {
				r.fail(fmt.Errorf(`column %q has its rows in another order than the first column; write the file with orient="records"`, name))
			}
			r.read(r.scanner, name, row)
			row++
		})
		first = false
	})
	r.n = len(keys)
	r.q.places.AddRows(r.src.name, 1, r.n)
}
