// Package shape does to a table what a user would otherwise write a script for. In this order, it
//
//  1. adds the columns of --let,
//  2. turns the columns that match a pattern, as in --outcome 'acc_{alpha}', into rows,
//  3. adds the column of an outcome that is written COL=V[,V], and
//  4. keeps the rows that meet --where.
//
// A --let that needs a column of step 2 waits for it, with those that follow it.
package shape

import (
	"errors"
	"slices"

	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/table"
)

// A Spec is what a command asks of its input.
type Spec struct {
	Roles []Role
	Lets  []Let
	Where []table.Condition
	All   bool // read every column, as text

	// Whole, if set, is shown the table before Where and each Role's columns in it, and says whether All
	// is needed after all.
	Whole func(t *table.Table, columns [][]string) bool
	// Work is how many bytes the command needs for each row, beside its columns.
	Work int64
	// FindUnit says that the user has named no items, so that the table needs its Unit.
	FindUnit bool
}

// A Role is the columns that one flag names.
type Role struct {
	Flag    string
	Columns []string
	Use     table.Use
	Numeric bool // they stand for numbers, however they are read, and so may be COL=V
	Exact   bool // they are never patterns or COL=V
	Single  bool // the flag takes one, so the commas of COL=V,V have not been split
}

// Shaped is a table that is ready for a command.
type Shaped struct {
	Table   *table.Table // its Notes include those on the shaping
	Columns [][]string   // for each Role, the names of its columns in Table
	Before  int          // how many rows there were before Where
	Misses  []string     // what may be mistyped in Where
	Unused  []string     // the columns of Lets that nothing needs
	Made    bool         // a Role held a pattern or COL=V
}

// Read reads a table and shapes it.
func Read(source input.Reader, spec Spec) (*Shaped, error) {
	p, t, err := planAndRead(source, spec)
	if err != nil {
		return nil, p.explain(err)
	}
	if t, err = p.apply(t); err != nil {
		return nil, err
	}
	var columns [][]string
	for _, role := range p.Roles {
		columns = append(columns, role.Columns)
	}
	if spec.Whole != nil && spec.Whole(t, columns) {
		if t, err = t.Whole(); err != nil {
			return nil, err
		}
	}
	kept, misses, err := t.Where(spec.Where)
	if err != nil {
		return nil, err
	}
	if misses != nil {
		misses = append(misses, whereHints(t, spec.Where)...)
	}
	if err := p.refuseMargins(kept); err != nil {
		return nil, err
	}
	made := p.long != nil || p.indicators != nil
	return &Shaped{Table: kept, Columns: columns, Before: t.Len(), Misses: misses, Unused: p.unused(), Made: made}, nil
}

// planAndRead first takes every name for a column's, since an exact name wins. That is also all that a
// command without shaping pays for.
func planAndRead(source input.Reader, spec Spec) (*plan, *table.Table, error) {
	literal := &plan{Spec: spec, early: spec.Lets}
	t, err := literal.read(source)
	if err == nil || !slices.ContainsFunc(spec.Roles, Role.mayBeShaped) {
		return literal, t, err
	}
	header, err := headerOf(source, err)
	if err != nil {
		return literal, nil, err
	}
	p, err := interpret(spec, header)
	if err != nil {
		return literal, nil, err
	}
	t, err = p.read(source)
	return p, t, err
}

// headerOf returns the input's columns, which the error of a reading that failed may already hold.
func headerOf(source input.Reader, failure error) ([]string, error) {
	var unknown *table.UnknownColumnError
	if errors.As(failure, &unknown) {
		return unknown.Columns, nil
	}
	t, err := source(input.Request{All: true})
	if err != nil {
		return nil, failure
	}
	return t.Names(), nil
}

// read reads what the plan needs. A column that an expression seems to use as a number is read as one,
// which is far faster, and is read again if it turns out to be text.
func (p *plan) read(source input.Reader) (*table.Table, error) {
	wants := p.wants()
	request := input.Request{Columns: wants, All: p.All, IDs: p.ids(), IDUse: table.Key, Work: p.work()}
	t, err := source(request)
	if err != nil {
		return nil, err
	}
	again := false
	for i, want := range wants {
		if want.Use != table.Number || p.letOf(want.Name) == nil {
			continue
		}
		if _, err := t.Numbers(want.Name); err != nil {
			wants[i].Use, again = table.Text, true
		}
	}
	if again {
		return source(request)
	}
	return t, nil
}

// work counts a column of text for each --let.
func (p *plan) work() int64 { return p.Work + 64*int64(len(p.Lets)) }

// apply takes the table as it was read through every step but Where.
func (p *plan) apply(read *table.Table) (*table.Table, error) {
	t, err := addLets(read, p.early)
	if err == nil && p.FindUnit {
		t = p.withUnit(t)
	}
	if err == nil && p.long != nil {
		t, err = p.long.apply(t, p.letOrWhereNames, p.work())
	}
	if err == nil {
		t, err = addLets(t, p.late)
	}
	for _, in := range p.indicators {
		if err == nil {
			t, err = in.apply(t)
		}
	}
	if err != nil || t == read || read.Whole == nil {
		return t, err
	}
	readWhole := read.Whole // which lets go of a wide table's columns
	t.Whole = func() (*table.Table, error) {
		whole, err := readWhole()
		if err != nil {
			return nil, err
		}
		return p.apply(whole)
	}
	return t, nil
}
