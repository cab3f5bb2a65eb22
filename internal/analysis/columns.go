package analysis

import (
	"math"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/memory"
	"github.com/sbstat/sbstat/internal/numeric"
	"github.com/sbstat/sbstat/internal/table"
)

// checkItem refuses a design of n cells that has no way to match rows across them.
func checkItem(u table.Unit, n int) error {
	if n > 1 && len(u.Item) == 0 {
		return fault.Usage("--item is needed: name the column that says which rows are the same item")
	}
	return nil
}

// cross combines two ways of placing rows into one, in which the inner, of n cells, varies fastest.
func cross(outer, inner []int, n int) []int {
	cells := memory.Zeros[int](len(outer))
	for i := range cells {
		switch {
		case outer[i] == table.LeftOut || inner[i] == table.LeftOut:
			cells[i] = table.LeftOut
		case outer[i] < 0 || inner[i] < 0:
			cells[i] = table.Missing
		default:
			cells[i] = outer[i]*n + inner[i]
		}
	}
	return cells
}

// steps reads a column of doses or σ. It returns the distinct values in order, and each row's index
// among them or table.Missing.
func steps(t *table.Table, name string) (values []float64, cells []int, err error) {
	column, err := t.Numbers(name)
	if err != nil {
		return nil, nil, err
	}
	values = slices.DeleteFunc(slices.Clone(column), math.IsNaN)
	slices.Sort(values)
	values = slices.Compact(values)
	cells = memory.Zeros[int](len(column))
	for i, v := range column {
		cells[i], _ = slices.BinarySearch(values, v)
		switch {
		case math.IsNaN(v):
			cells[i] = table.Missing
		case math.IsInf(v, 0):
			return nil, nil, t.BadCell(i, name, "a dose or σ must be finite; drop the row with --where")
		}
	}
	return values, cells, nil
}

// classes reads a label, with or without its two values named. A row gets 0 or 1, table.LeftOut or
// table.Missing.
func classes(t *table.Table, label table.Factor) ([]int, error) {
	if label.Reference != "" || label.Other != "" {
		return t.Sides(label)
	}
	classOf, codes, err := plainClasses(t, label.Column)
	if err != nil {
		return nil, err
	}
	all := memory.Zeros[int](len(codes))
	for i, code := range codes {
		all[i] = classOf[code]
	}
	return all, nil
}

// plainClasses reads a label of 0/1 or its synonyms: row i is in classOf[codes[i]].
func plainClasses(t *table.Table, name string) (classOf []int, codes []int32, err error) {
	levels, codes, err := t.Levels(name)
	if err != nil {
		return nil, nil, err
	}
	classOf = make([]int, len(levels))
	for l, level := range levels {
		switch x, ok := table.ParseOutcome(level); {
		case ok && math.IsNaN(x):
			classOf[l] = table.Missing
		case ok && (x == 0 || x == 1):
			classOf[l] = int(x)
		default:
			return nil, nil, t.BadCell(slices.Index(codes, int32(l)), name,
				"%s is not 0/1, true/false or yes/no; "+
					"the values are %s, so name the classes with --label %s=NEGATIVE,POSITIVE",
				table.List(levels[l:l+1], 1), table.List(levels, 12), name)
		}
	}
	return classOf, codes, nil
}

// changesOf returns after − before for each item.
func changesOf(before, after []float64) []float64 {
	changes := memory.Zeros[float64](len(after))
	for i := range changes {
		changes[i] = numeric.Difference(before[i], after[i])
	}
	return changes
}

// anyChange reports whether a value that is present differs from 0.
func anyChange(changes []float64) bool {
	return slices.ContainsFunc(changes, func(d float64) bool { return math.Abs(d) > 0 })
}

// sameSigma is the share by which a σ may differ from one that was typed, which allows for its having
// been stored in 32 bits.
const sameSigma = 1e-6
