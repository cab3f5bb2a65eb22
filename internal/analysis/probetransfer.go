package analysis

import (
	"fmt"
	"slices"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/result"
	"github.com/sbstat/sbstat/internal/table"
)

const mostTransferred = 30

// ProbeTransfer holds a probe for each pair of a column's values.
type ProbeTransfer struct {
	Values []string
	Cells  [][]*ProbeResult // by the value fitted on, and then the value tested on
}

// Term names a cell.
func (t *ProbeTransfer) Term(train, test int) string {
	return cellTerm(t.Values[train], t.Values[test])
}

func (t *ProbeTransfer) rows() (rows []result.Row) {
	for train, cells := range t.Cells {
		for test, cell := range cells {
			for _, row := range cell.Rows() {
				if row.Term != "" {
					row.Term = ": " + row.Term
				}
				row.Term = t.Term(train, test) + row.Term
				rows = append(rows, row)
			}
		}
	}
	return rows
}

// transfer fits on each value of spec.Transfer and tests on each. With a split, every cell is fitted on one
// value's training rows and tested on one value's test rows. Without, a value is tested on itself by folds.
func transfer(t *table.Table, vectors Vectors, spec ProbeSpec, o Options) (*ProbeResult, error) {
	names, values, err := transferValues(t, spec)
	if err != nil {
		return nil, err
	}
	r := &ProbeResult{Spec: spec, Level: o.Level, Transfer: &ProbeTransfer{Values: names}}
	sides := slices.Repeat([]int{table.LeftOut}, t.Len())
	if spec.Split.Column != "" {
		if sides, err = t.Sides(spec.Split); err != nil {
			return nil, err
		}
	}
	progress, n := o.Progress, len(names)
	for train := range n {
		cells := make([]*ProbeResult, n)
		for step := range n { // a value's own cell comes first, since its direction serves the others
			test, cell := (train+step)%n, spec
			if step > 0 {
				cell.fitted = &cells[train].Direction
			}
			if step > 0 && spec.Split.Column == "" {
				cell.Split = table.Factor{Column: spec.Transfer, Reference: names[train], Other: names[test]}
			}
			if progress != nil {
				o.Progress = func(done, total int) { progress((train*n+step)*total+done, n*n*total) }
			}
			rows := t.Filter(func(i int) bool {
				return values[i] == train && sides[i] != 1 || values[i] == test && sides[i] != 0
			})
			if cells[test], err = probeOnce(rows, vectors, cell, o); err != nil {
				return nil, fmt.Errorf("%w (fitting on %s=%s and testing on %s)",
					err, spec.Transfer, names[train], names[test])
			}
		}
		r.Layer, r.Transfer.Cells = cells[train].Layer, append(r.Transfer.Cells, cells)
	}
	blank := indicesWhere(t.Len(), func(i int) bool { return values[i] == table.Missing })
	noteDropped(&r.Transfer.Cells[0][0].AUROC.Notes, len(blank), 0, "")
	return r, nil
}

// transferValues returns the column's values, and each row's place among them, or table.Missing. A value
// none of whose rows has a class is about something else, and is left out.
func transferValues(t *table.Table, spec ProbeSpec) (names []string, values []int, err error) {
	class, err := classes(t, spec.Label)
	if err != nil {
		return nil, nil, err
	}
	groups, err := t.Filter(func(i int) bool { return class[i] != table.LeftOut }).GroupBy([]string{spec.Transfer})
	if err != nil {
		return nil, nil, err
	}
	for _, g := range groups {
		if !table.IsMissingLabel(g.Values[0]) {
			names = append(names, g.Values[0])
		}
	}
	switch {
	case len(names) < 2:
		return nil, nil, fmt.Errorf("--transfer needs at least 2 values to compare, and column %q has %d; "+
			"check it and --where", spec.Transfer, len(names))
	case len(names) > mostTransferred:
		return nil, nil, fault.Usage("--transfer compares at most %d values, and column %q has %d; "+
			"pick some with --where, or use --holdout %[2]s", mostTransferred, spec.Transfer, len(names))
	}
	values, _, err = t.Arms(table.Factor{Column: spec.Transfer, Reference: names[0], Other: names[1], More: names[2:]})
	return names, values, err
}
