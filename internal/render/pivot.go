package render

import (
	"cmp"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/table"
)

// These bound a pivot, since one on a column of ids would make a vast table of almost nothing.
const mostSpread, mostCells = 1000, 20_000_000

// spread gives each value of the pivot a column. For programs, an interval's limits get two more, as V_ci_low
// and V_ci_high.
func (a *arrangement) spread() (sheet, error) {
	pivot := a.header[a.pivot]
	levels, column := a.pivotLevels()
	if len(levels) > mostSpread {
		return sheet{}, fault.Usage("--pivot %s would make %d columns, and %d is the most; pivot on a column of "+
			"fewer values", pivot, len(levels), mostSpread)
	}
	rowOf, rows := a.t.Combinations(a.shown...)
	if rows*len(levels) > mostCells {
		return sheet{}, fault.Usage("--pivot %s would make over %d cells; choose fewer --columns", pivot, mostCells)
	}
	firsts := make([]int, 0, rows)             // of each new row, the first row of the table that it holds
	sources := make([]int32, rows*len(levels)) // by new row and then level, 1 + the row of the table
	for row, i := range rowOf {
		if i == len(firsts) {
			firsts = append(firsts, row)
		}
		source := &sources[i*len(levels)+column[row]]
		if *source > 0 {
			return sheet{}, a.errTwice(int(*source-1), row)
		}
		*source = int32(row + 1)
	}

	names, values := a.project(a.shown), a.project(a.values)
	s := sheet{header: slices.Clone(names.header), numeric: slices.Clone(names.numeric), rows: len(firsts)}
	for _, level := range levels {
		name := a.label(level)
		if name == "" || slices.Contains(names.header, name) {
			name = pivot + "=" + name
		}
		s.header, s.numeric = append(s.header, name), append(s.numeric, values.numeric...)
		for _, limit := range values.header[1:] {
			s.header = append(s.header, name+"_"+limit)
		}
	}
	s.cell = func(row, col int) string {
		if col < len(names.header) {
			return names.cell(firsts[row], col)
		}
		col -= len(names.header)
		if source := sources[row*len(levels)+col/len(values.header)]; source > 0 {
			return values.cell(int(source-1), col%len(values.header))
		}
		return ""
	}
	return s, nil
}

// pivotLevels returns the pivot's values, in numeric order or else as first seen, and each row's place among them.
func (a *arrangement) pivotLevels() (levels []string, places []int) {
	var order []int
	ids, _ := a.t.Combinations(a.pivot)
	for row, id := range ids {
		if id == len(levels) {
			levels, order = append(levels, table.GroupKey(a.t.Cell(row, a.pivot))), append(order, id)
		}
	}
	if a.numbers[a.pivot]() {
		number := func(id int) float64 { x, _ := table.ParseNumber(levels[id]); return x }
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(number(a), number(b)) })
	}
	placeOf := make([]int, len(order))
	for place, id := range order {
		placeOf[id] = place
	}
	return numeric.Pick(levels, order), numeric.Pick(placeOf, ids)
}

// errTwice refuses two rows for one cell, and names what tells them apart.
func (a *arrangement) errTwice(first, second int) error {
	filling := numeric.Pick(a.header, a.values)
	differ := slices.DeleteFunc(a.t.Differing(first, second), func(name string) bool {
		found := a.own && slices.Index(a.header, name) >= slices.Index(a.header, "estimate")
		return found || slices.Contains(filling, name)
	})
	remedy := "to spread their means, pipe in `sbstat mean --by`"
	if len(differ) > 0 {
		remedy = "they differ in " + table.List(differ, 5) + ": add that to --columns, or choose with --where"
	}
	return a.t.Errorf(second, "this row and %s would fill the same cell with %q; %s",
		a.t.Place(first), filling[0], remedy)
}
