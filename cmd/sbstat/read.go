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
	asItIs     bool // nor are rows that would be counted twice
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
	read, err := c.joined(c.source(need), paths)
	if err != nil {
		return err
	}
	flags := slices.Concat(c.flags, c.Flags())
	read = withOptional(read, need)
	shaped, err := shape.Read(read, c.shapeSpec(flags, need))
	if column, found := commaColumn(err, c.ClusterColumns()); found {
		c.Cluster, c.Crossed = column, ""
		shaped, err = shape.Read(read, c.shapeSpec(flags, need))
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
	for _, name := range c.By {
		if first, other, found := t.Respelt(name); found {
			c.notes.Add("respelt", "%s=%q and %q are one group: if they differ, tell them apart with --let",
				name, first, other)
		}
	}
	if err := cmp.Or(t.CheckSummaries(c.By), t.CheckCopies(cellColumns(flags, need, t))); err != nil && !need.asItIs {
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

// The bytes that the most demanding analyses need for each row, without and with items to align.
const workPerRow, workPerItem = 80, 200

// shapeSpec gives each flag a role. Only the command's own may hold a pattern.
func (c *common) shapeSpec(flags option.Set, need columns) shape.Spec {
	spec := shape.Spec{Lets: c.lets, Where: c.Where, All: need.all, Work: workPerRow}
	if len(c.Item) > 0 || c.Cluster != "" {
		spec.Work = workPerItem
	}
	if need.whole != nil {
		spec.Whole = func(t *table.Table, made [][]string) bool {
			rename(flags, made)
			return need.whole(t)
		}
	}
	spec.FindUnit = !need.mayBeEmpty && len(c.Item) == 0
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

// source reads the files that the command is given.
func (c *common) source(need columns) input.Reader {
	return func(r input.Request) (*table.Table, error) {
		r.Rows, r.Decimal, r.FindSummaries = c.rows, c.decimal, !need.asItIs
		r.Progress = func(done, total int64) { c.meter.Set("reading", float64(done)/float64(total)) }
		return c.files.Table(r)
	}
}

// joined adds the files of --join to what read reads. They are closed with the command's own.
func (c *common) joined(read input.Reader, paths []string) (input.Reader, error) {
	if len(c.on) > 1 && len(c.on) != len(c.joins) {
		return nil, fault.Usage("give --on once for all of --join, or once for each")
	}
	for i, path := range c.joins {
		if path == "-" && (len(paths) == 0 || slices.Contains(paths, path)) {
			return nil, fault.Usage("stdin (-) holds the table, and cannot be joined to it too")
		}
		files, err := c.files.OpenBeside(path, c.stdin)
		if err != nil {
			return nil, err
		}
		join := input.Join{Path: path, Read: func(r input.Request) (*table.Table, error) {
			r.Decimal = c.decimal
			return files.Table(r)
		}}
		if truth := c.flags.Find("truth"); truth != nil && truth.IsSet() {
			join.Sampled = truth.Columns()[0]
		}
		if c.on != nil {
			join.On = option.Split(c.on[min(i, len(c.on)-1)])
		}
		read = join.To(read)
	}
	return read, nil
}

// withOptional also reads the optional column if the input has it, and attaches what the command adds.
func withOptional(read input.Reader, need columns) input.Reader {
	return func(r input.Request) (*table.Table, error) {
		named := r.Names(need.optional)
		if need.optional != "" && (need.addsOptional || !named) {
			r.Optional = []string{need.optional}
		}
		if need.optional != "" && !named {
			r.Columns = append(slices.Clip(r.Columns), input.Want{Name: need.optional})
		}
		t, err := read(r)
		if err != nil || need.attach == nil {
			return t, err
		}
		attached, err := need.attach(t)
		if err != nil {
			return nil, err
		}
		attached.Reading = t.Reading
		return attached, nil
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
