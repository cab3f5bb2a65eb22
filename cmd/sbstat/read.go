package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sbstat/sbstat/internal/fault"
	"github.com/sbstat/sbstat/internal/input"
	"github.com/sbstat/sbstat/internal/option"
	"github.com/sbstat/sbstat/internal/progress"
	"github.com/sbstat/sbstat/internal/shape"
	"github.com/sbstat/sbstat/internal/table"
)

// columns says how a command reads its input, beyond the columns that its flags name.
type columns struct {
	noWords bool // true/false and the like are not read as 1/0
	all     bool

	mayBeEmpty bool // a table without rows is no error
	// optional is read if the input has it. A flag that names it makes it needed, unless attach adds it.
	optional     string
	addsOptional bool
	attach       func(*table.Table) (*table.Table, error) // if set, changes the table before it is shaped
	// whole, if set, says whether the shaped table shows that all is needed.
	whole func(*table.Table) bool
}

// withTable reads the files and calls work with the shaped table. While work runs, c.files
// is open and c.meter is running.
func (c *common) withTable(paths []string, need columns, work func(*table.Table) error) (err error) {
	if _, typed := terminal(c.stdin); typed && len(paths) == 0 {
		return fault.Usage("name a file or pipe one in; see 'sbstat %s --help'", c.name)
	}
	if _, shown := terminal(c.stderr); shown {
		c.meter = progress.Start(c.stderr)
		defer c.meter.Stop()
	}
	if c.files, err = input.Open(paths, c.stdin, c.fileNames...); err != nil {
		return err
	}
	defer func() { _ = c.files.Close() }() // they were only read
	flags := slices.Concat(c.flags, c.Flags())
	shaped, err := shape.Read(c.source(need), c.shapeSpec(flags, need))
	if column, found := commaColumn(err, c.ClusterColumns()); found {
		c.Cluster, c.Crossed = column, ""
		shaped, err = shape.Read(c.source(need), c.shapeSpec(flags, need))
	}
	if err != nil {
		return err
	}
	t := shaped.Table
	switch {
	case shaped.Before == 0 && !need.mayBeEmpty:
		return located(paths, errors.New("there are no rows to analyse, only a header"))
	case t.Len() == 0 && !need.mayBeEmpty:
		why := cmp.Or(strings.Join(shaped.Misses, "; "), "no row meets all of its conditions")
		return located(paths, fmt.Errorf("--where keeps none of the %d rows: %s", shaped.Before, why))
	}
	c.notes = slices.Concat(c.notes, t.Notes)
	for _, message := range shaped.Misses {
		c.notes.Add("no_match", "%s: check --where", message)
	}
	c.used.notInReading, c.used.idleLet = t.Unused, shaped.Unused != nil
	c.used.reshaped = shaped.Made
	rename(flags, shaped.Columns)
	c.labels = shape.ShortLabels(t, slices.Concat(slices.Concat(shaped.Columns[:len(c.flags)]...), c.By))
	if err := t.CheckDoubts(cellColumns(flags, need, t)); err != nil {
		return err
	}
	return work(t)
}

// commaColumn finds the one column that a list of names spells, commas and all, given the error of reading
// them as several.
func commaColumn(failure error, names []string) (column string, found bool) {
	var unknown *table.UnknownColumnError
	if len(names) < 2 || !errors.As(failure, &unknown) {
		return "", false
	}
	for _, column := range unknown.Columns {
		if slices.EqualFunc(option.Split(column), names, table.SameName) {
			return column, true
		}
	}
	return "", false
}

// cellColumns returns the columns by which a command tells rows apart. A cluster only groups them.
func cellColumns(flags option.Set, need columns, t *table.Table) []string {
	if need.all && need.mayBeEmpty {
		return t.Names()
	}
	names := []string{need.optional}
	for _, f := range flags.Without("cluster", "where") {
		names = append(names, f.Columns()...)
	}
	return names
}

// rename has the command's spec name the columns that shaping made, as acc for 'acc_{alpha}'.
func rename(flags option.Set, made [][]string) {
	for i, f := range flags {
		if !slices.Equal(f.Columns(), made[i]) {
			f.Rename(made[i])
		}
	}
}

// shapeSpec gives each flag a role. Only the command's own may hold a pattern.
func (c *common) shapeSpec(flags option.Set, need columns) shape.Spec {
	spec := shape.Spec{Lets: c.lets, Where: c.Where, All: need.all}
	if need.whole != nil {
		spec.Whole = func(t *table.Table, made [][]string) bool {
			rename(flags, made)
			return need.whole(t)
		}
	}
	spec.FindUnit = !need.mayBeEmpty && len(c.Item) == 0 && c.Cluster == ""
	for i, f := range flags {
		role := shape.Role{Flag: f.Name, Columns: f.Columns(), Use: f.Use, Single: f.Single}
		role.Numeric = f.Use != table.Text
		role.Exact = i >= len(c.flags) || f.Rename == nil
		if role.Use == table.Outcome && need.noWords {
			role.Use = table.Number
		}
		if role.Use == table.Outcome && c.hasRates() {
			role.Use = table.Text // a published rate is judged by the digits that were printed
		}
		spec.Roles = append(spec.Roles, role)
	}
	return spec
}

// hasRates reports whether --n says that each row is a published rate.
func (c *common) hasRates() bool {
	n := c.flags.Find("n")
	return n != nil && n.IsSet()
}

// source reads the columns that shaping asks for, and the optional one if the input has it.
func (c *common) source(need columns) shape.Source {
	return func(r input.Request) (*table.Table, error) {
		r.Rows, r.Decimal = c.rows, c.decimal
		r.Progress = func(done, total int64) { c.meter.Set("reading", float64(done)/float64(total)) }
		named := r.Names(need.optional)
		if need.addsOptional || !named {
			r.Optional = need.optional
		}
		if need.optional != "" && !named {
			r.Columns = append(slices.Clip(r.Columns), input.Want{Name: need.optional})
		}
		read, err := c.files.Table(r)
		if err != nil || need.attach == nil {
			return read, err
		}
		t, err := need.attach(read)
		if err != nil {
			return nil, err
		}
		t.Reading = read.Reading
		return t, nil
	}
}

// located puts the input's name before an error in the data, unless it starts with a place already.
func located(paths []string, err error) error {
	var cell *table.CellError
	if fault.Code(err) != fault.CodeData || fault.HasPlace(err) || errors.As(err, &cell) {
		return err
	}
	names := slices.Clone(paths)
	if len(names) == 0 {
		names = []string{"-"}
	}
	for i, name := range names {
		if name == "-" {
			names[i] = "stdin"
		}
	}
	if len(names) > 3 {
		names = append(names[:2], fmt.Sprintf("and %d more", len(names)-2))
	}
	return fault.At(strings.Join(names, ", "), err)
}
